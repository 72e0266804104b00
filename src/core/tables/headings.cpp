#include "core/tables/headings.hpp"

#include <algorithm>
#include <utility>

#include "core/regex/regex.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

constexpr std::size_t no_fit = 1'000'000;

/// `no_fit` or more unless the text is only nouns. Of two headings for one end, that with the lower rank wins.
std::size_t noun_rank(std::string_view text) {
  constexpr std::string_view nouns[] = {"id",      "name", "side",   "endpoint", "end",    "terminal", "device", "node",
                                        "host",    "rank", "server", "system",   "vertex", "gpu",      "nic",    "pe",
                                        "process", "proc", "task",   "router",   "switch", "tor",      "rack"};
  if (text.empty()) return 0;
  const auto noun = std::ranges::find_if(nouns, [&](std::string_view one) { return text.starts_with(one); });
  return noun == std::end(nouns) ? no_fit : noun - nouns + 1 + noun_rank(text.substr(noun->size()));
}

std::optional<std::size_t> find_end(std::span<const std::string> keys, std::string_view side_words) {
  std::optional<std::size_t> found;
  std::size_t best = no_fit;
  for (const std::string_view word : split(side_words, ' ')) {
    for (std::size_t column = 0; column < keys.size(); ++column) {
      const std::string_view key = keys[column];
      if (key.empty()) continue;
      for (const std::size_t at : {key.find(word), key.rfind(word)}) {
        const auto rank =
            at == key.npos ? no_fit : noun_rank(key.substr(0, at)) + noun_rank(key.substr(at + word.size()));
        if (rank < std::exchange(best, std::min(best, rank))) found = column;
      }
    }
  }
  return found;
}

}  // namespace

std::optional<ColumnPair> find_ends(const Row& header, std::span<const SideWords> sides) {
  constexpr std::size_t widest_header = 500;
  constexpr std::size_t longest_heading = 40;
  std::vector<std::string> keys(header.size() <= widest_header ? header.size() : 0);
  for (std::size_t column = 0; column < keys.size(); ++column) {
    const std::string_view cell = header[column];
    const bool is_data = cell.size() > longest_heading || parse_number(cell) || cell.starts_with('(');
    if (!is_data && !is_index_heading(cell)) keys[column] = heading_key(cell);
  }
  for (const auto& [first, second] : sides) {
    const auto from = find_end(keys, first);
    if (!from) continue;
    std::vector<std::string> others = keys;
    others[*from].clear();
    if (const auto to = find_end(others, second)) return ColumnPair{*from, *to};
  }
  return std::nullopt;
}

bool is_index_heading(std::string_view heading) {
  return heading.empty() ||
         "id|index|idx|no|nr|number|row|(edge|link|cable)(id)?|unnamed0"_re.match(heading_key(heading));
}

bool is_listed(std::string_view word, std::string_view list) { return std::ranges::count(split(list, ' '), word) > 0; }

}  // namespace loadline
