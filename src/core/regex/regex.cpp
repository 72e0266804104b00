// Boost.Xpressive needs no compiled library and, unlike std::regex, no stack for a run of characters. Only this file
// includes it, as it is slow to compile.
#include "core/regex/regex.hpp"

#include <boost/xpressive/xpressive_dynamic.hpp>

namespace loadline {
namespace {

namespace xpressive = boost::xpressive;

// It keeps its buffers from one call to the next.
thread_local xpressive::cmatch last_groups;

Match match_from(bool found, const xpressive::cmatch& groups) {
  Match match{found};
  for (std::size_t at = 0; found && at < groups.size(); ++at) {
    if (groups[at].matched) match.groups.at(at) = {groups[at].first, groups[at].second};
  }
  return match;
}

}  // namespace

struct Regex::Compiled : xpressive::cregex {};

Regex::Regex(const char* pattern)
    : compiled_(new Compiled{xpressive::cregex::compile(pattern, xpressive::regex_constants::icase)}) {}

Match Regex::match(std::string_view text) const {
  return match_from(regex_match(text.data(), text.data() + text.size(), last_groups, *compiled_), last_groups);
}

Match Regex::search(std::string_view text) const {
  return match_from(regex_search(text.data(), text.data() + text.size(), last_groups, *compiled_), last_groups);
}

std::vector<Match> Regex::search_all(std::string_view text) const {
  std::vector<Match> all;
  for (xpressive::cregex_iterator next(text.data(), text.data() + text.size(), *compiled_), end; next != end; ++next)
    all.push_back(match_from(true, *next));
  return all;
}

std::string Regex::replace(std::string_view text, const char* replacement) const {
  std::string result;
  regex_replace(std::back_inserter(result), text.data(), text.data() + text.size(), *compiled_, replacement);
  return result;
}

}  // namespace loadline
