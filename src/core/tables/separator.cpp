// What parts the cells of a table.
#include <algorithm>
#include <set>

#include "core/regex/regex.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

/// The line with each stretch in quotes or brackets as one letter, and without a comment at its end.
std::string outline(std::string_view line) {
  constexpr int deepest_brackets = 4;
  std::string kept(line);
  for (int depth = 0; depth < deepest_brackets; ++depth) kept = R"("[^"]*"?|[({][^(){}]*[)}])"_re.replace(kept, "x");
  return std::string(trimmed(kept.substr(0, kept.find(" #"))));
}

/// Whether the commas are inside words, as in the coordinates "0,1 2,1", the decimal "a b 0,5" or Rocketfuel's names,
/// "Perth,+Australia".
bool has_only_inner_commas(std::string_view line) {
  const Regex& whole = R"([^,]*(,\+.*)?|[-+]?[\d.]+(e[-+]?\d+)?(,[-+]?[\d.]+(e[-+]?\d+)?|(,\d{3}){2,6}))"_re;
  const auto pieces = words(line);
  return pieces.size() > 1 &&
         std::ranges::all_of(pieces, [&](std::string_view word) { return whole.match(word).found; });
}

char separator_of_line(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  // Tabs and spaces may both part numbers.
  if (has("\t") && !has(",\t") && !has(";\t"))
    return R"((^|\t) *[\d.]+ +[\d.][\d. ]*(\t|$))"_re.search(line) ? ' ' : '\t';
  if (line.find(';') < line.size() - 1) return ';';
  if (has(",") && !has_only_inner_commas(line)) return ',';
  return has("|") && !has("=") ? '|' : ' ';
}

}  // namespace

char TextTable::find_separator(std::string_view text) {
  constexpr std::size_t lines_sampled = 200;
  constexpr std::size_t letters_sampled = 1000;
  // Titles come first and seldom hold numbers, so they count for less and lose a tie.
  constexpr std::size_t mark_votes = 4;
  constexpr std::size_t number_votes = 3;
  constexpr std::size_t word_votes = 1;
  std::array<std::size_t, 128> votes{};
  char best = ' ';
  std::size_t sampled = 0;
  std::set<std::size_t> widths;
  std::set<bool> gaps;
  for (Lines lines(text); sampled < lines_sampled && lines.next();) {
    const std::string line = comment_text(lines.text()) ? "" : outline(lines.text().substr(0, letters_sampled));
    if (line.find_first_of(",;|\t ") == line.npos) continue;
    const char vote = separator_of_line(line);
    votes[vote] += vote != ' ' ? mark_votes : R"(\d)"_re.search(line) ? number_votes : word_votes;
    if (votes[vote] >= votes[best]) best = vote;
    ++sampled;
    if (vote != '\t') continue;
    widths.insert(words(line).size());
    gaps.insert(line.find("\t\t") != line.npos);
  }
  // Two tabs enclose a spreadsheet's empty cell if some row is fuller. Otherwise they only line the columns up.
  return best == '\t' && gaps.contains(true) && (widths.size() == 1 || !gaps.contains(false)) ? ' ' : best;
}

}  // namespace loadline
