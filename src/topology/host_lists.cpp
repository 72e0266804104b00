#include "topology/host_lists.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline::topology {
namespace {

constexpr std::size_t most_expanded_names = 1'000'000;
constexpr std::size_t most_expanded_letters = 32 * most_expanded_names;
constexpr std::size_t longest_host_name = 255;

/// The pieces between the commas that are not in brackets.
std::vector<std::string_view> patterns_in(std::string_view list) {
  std::vector<std::string_view> patterns;
  bool in_brackets = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] == '[' || list[at] == ']')) in_brackets = list[at] == '[';
    if (at < list.size() && (in_brackets || list[at] != ',')) continue;
    if (at > start) patterns.push_back(list.substr(start, at - start));
    start = at + 1;
  }
  return patterns;
}

struct HostRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::size_t width = 0;
};
struct HostPiece {
  std::string_view text;
  std::vector<HostRange> ranges;  // What follows the text; none at the pattern's end.
};

[[noreturn]] void refuse_pattern(std::string_view text, const std::string& place) {
  refuse("{}: {} is not a list of names; write one like node[01-16,20]", place, excerpt(text));
}

HostRange parse_range(std::string_view text, const std::string& place) {
  constexpr std::size_t most_digits = 18;
  const auto ends = split(trimmed(text), '-');
  const auto first = parse_integer(ends.front());
  const auto last = parse_integer(ends.back());
  if (ends.size() > 2 || !first || !last || *first > *last ||
      std::max(ends[0].size(), ends.back().size()) > most_digits) {
    refuse_pattern(text, place);
  }
  return {*first, *last, ends[0].size()};
}

std::vector<HostPiece> parse_pattern(std::string_view pattern, const std::string& place) {
  std::vector<HostPiece> pieces;
  for (std::string_view rest = pattern; !rest.empty();) {
    const auto open = rest.find('[');
    const auto close = rest.find(']');
    if (close < open || (open != rest.npos && close == rest.npos)) refuse_pattern(pattern, place);
    HostPiece& piece = pieces.emplace_back(HostPiece{rest.substr(0, open)});
    if (open == rest.npos) break;
    for (const std::string_view text : split(rest.substr(open + 1, close - open - 1), ',')) {
      piece.ranges.push_back(parse_range(text, place));
    }
    rest.remove_prefix(close + 1);
  }
  return pieces;
}

void add_names(const std::string& start, std::span<const HostPiece> pieces, std::vector<std::string>& names) {
  if (pieces.empty() || pieces[0].ranges.empty()) {
    names.push_back(pieces.empty() ? start : start + std::string(pieces[0].text));
    return;
  }
  for (const HostRange& range : pieces[0].ranges) {
    for (auto number = range.first; number <= range.last; ++number) {
      add_names(fmt::format("{}{}{:0{}}", start, pieces[0].text, number, range.width), pieces.subspan(1), names);
    }
  }
}

}  // namespace

void HostLists::check(std::string_view list, const std::string& place) {
  for (const std::string_view pattern : patterns_in(list)) {
    double names = 1;
    std::size_t length = 0;
    for (const auto& [text, ranges] : parse_pattern(pattern, place)) {
      length += text.size();
      if (ranges.empty()) break;
      double choices = 0;
      for (const HostRange& range : ranges) choices += static_cast<double>(range.last - range.first + 1);
      names *= choices;
      length += std::ranges::max(ranges, {}, &HostRange::width).width;
    }
    if (length > longest_host_name) {
      refuse("{}: {} is past the limit of {} characters a name; shorten it", place, excerpt(pattern),
             longest_host_name);
    }
    names_ += names;
    letters_ += names * static_cast<double>(length);
    if (names_ > most_expanded_names || letters_ > most_expanded_letters) {
      refuse("{}: {} takes the file past the limit of {} names or {} characters; check the range", place,
             excerpt(pattern), most_expanded_names, most_expanded_letters);
    }
  }
}

std::vector<std::string> HostLists::expand(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view pattern : patterns_in(list)) add_names("", parse_pattern(pattern, ""), names);
  return names;
}

}  // namespace loadline::topology
