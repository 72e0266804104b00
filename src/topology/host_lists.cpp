#include "topology/host_lists.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline::topology {

std::vector<std::string> HostLists::expand(std::string_view list, const std::string& place) {
  constexpr std::size_t most_names = 1'000'000;
  constexpr std::size_t most_letters = 32 * most_names;
  constexpr std::size_t longest_name = 255;
  const auto require_form = [&](bool holds, std::string_view text) {
    if (!holds) refuse("{}: {} is not a list of names; write one like node[01-16,20]", place, excerpt(text));
  };
  const auto require_room = [&](double names, double length) {
    if (length > longest_name)
      refuse("{}: {} is past the limit of {} characters a name; shorten it", place, excerpt(list), longest_name);
    if (names_ + names <= most_names && letters_ + names * length <= most_letters) return;
    refuse("{}: {} takes the file past the limit of {} names or {} characters; check the range", place, excerpt(list),
           most_names, most_letters);
  };
  std::vector<std::string> all;
  std::vector<std::string> names = {""};  // Those of the current pattern, so far.
  const std::string closed = std::string(list) + ',';
  for (const Match& piece : R"(([^\[\],]*)(?:\[([^\[\]]*)\]|(.)))"_re.search_all(closed)) {
    require_room(names.size(), names[0].size() + piece[1].size());
    for (std::string& name : names) name += piece[1];
    if (!piece[3].empty()) {
      require_form(piece[3] == ",", list);
      names_ += names.size();
      letters_ += names.size() * names[0].size();
      if (!names[0].empty()) std::ranges::move(names, std::back_inserter(all));
      names = {""};
      continue;
    }
    std::vector<std::string> numbers;
    for (const std::string_view text : split(piece[2], ',')) {
      const Match range = R"(\s*(\d{1,18})(?:-(\d{1,18}))?\s*)"_re.match(text);
      const std::int64_t first = parse_integer(range[1]).value_or(0);
      const std::int64_t last = parse_integer(range[2]).value_or(first);
      require_form(range && first <= last, text);
      require_room(1.0 * names.size() * (numbers.size() + last - first + 1), names[0].size() + range[1].size());
      for (auto number = first; number <= last; ++number)
        numbers.push_back(fmt::format("{:0{}}", number, range[1].size()));
    }
    for (const std::string& start : std::exchange(names, {})) {
      for (const std::string& number : numbers) names.push_back(start + number);
    }
  }
  return all;
}

}  // namespace loadline::topology
