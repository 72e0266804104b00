#include "core/tables/separator.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

bool is_plain_number(std::string_view text) { return parse_number(text).has_value(); }

/// The line with each stretch in quotes or brackets as one letter, and without a comment at its end.
std::string outline(std::string_view line) {
  std::string kept;
  bool quoted = false;
  std::size_t depth = 0;
  for (const char letter : line) {
    const bool outside = !quoted && depth == 0;
    if (outside && letter == '#' && kept.ends_with(' ')) break;
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == '(' || letter == '{')) ++depth;
    if (!quoted && (letter == ')' || letter == '}') && depth > 0) --depth;
    if (outside) kept += quoted || depth > 0 ? 'x' : letter;
  }
  return std::string(trimmed(kept));
}

/// Whether the commas are inside words, as in the coordinates "0,1 2,1", the decimal "a b 0,5" or Rocketfuel's names,
/// "Perth,+Australia".
bool has_only_inner_commas(std::string_view line) {
  const auto pieces = words(line);
  const auto is_whole = [](std::string_view word) {
    const auto parts = split(word, ',');
    if (parts.size() == 1 || parts[1].starts_with('+')) return true;
    const bool thousands = std::all_of(parts.begin() + 1, parts.end(), [](auto part) { return part.size() == 3; });
    return (parts.size() == 2 || thousands) && std::ranges::all_of(parts, is_plain_number);
  };
  return pieces.size() > 1 && std::ranges::all_of(pieces, is_whole);
}

/// Whether tabs and spaces both part numbers.
bool mixes_blanks(std::string_view line) {
  return std::ranges::any_of(split(line, '\t'), [](std::string_view cell) {
    const auto pieces = words(cell);
    return pieces.size() > 1 && std::ranges::all_of(pieces, is_plain_number);
  });
}

char separator_of_line(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has("\t") && !has(",\t") && !has(";\t")) return mixes_blanks(line) || has("\t\t") ? ' ' : '\t';
  if (line.find(';') < line.size() - 1) return ';';
  if (has(",") && !has_only_inner_commas(line)) return ',';
  return has("|") && !has("=") ? '|' : ' ';
}

/// Tells a spreadsheet's tabs, two of which enclose an empty cell, from tabs that only line the columns up.
class TabCount {
 public:
  void add(std::string_view line) {
    const auto tabs = std::ranges::count(line, '\t');
    if (tabs == 0) return;
    even_ = even_ && (tabs_ == 0 || tabs == tabs_) && !mixes_blanks(line);
    tabs_ = tabs;
    const std::size_t found = words(line).size();
    even_words_ = even_words_ && (words_ == 0 || found == words_);
    words_ = found;
    has_full_row_ = has_full_row_ || line.find("\t\t") == std::string_view::npos;
    has_gap_ = has_gap_ || line.find("\t\t") != std::string_view::npos;
  }
  bool encloses_empty_cells() const { return even_ && has_full_row_ && has_gap_; }
  bool lines_up_columns() const { return !even_ && even_words_ && has_gap_; }

 private:
  std::ptrdiff_t tabs_ = 0;
  std::size_t words_ = 0;
  bool even_ = true;
  bool even_words_ = true;
  bool has_full_row_ = false;
  bool has_gap_ = false;
};

}  // namespace

bool opens_comment(std::string_view text) {
  constexpr std::string_view failed_formulas[] = {"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"};
  if (!text.starts_with('#')) return text.starts_with("//");
  return std::ranges::none_of(failed_formulas, [&](std::string_view error) { return text.starts_with(error); });
}

std::optional<std::string_view> comment_text(std::string_view line) {
  line = trimmed(line);
  // A spreadsheet puts quotes round a comment that holds its separator.
  if (line.starts_with("\"# ") || line.starts_with("\"%%") || line.starts_with("\"% ")) line.remove_prefix(1);
  if (line.starts_with("```") || (line.size() == 5 && line.starts_with("sep="))) return "";
  if (!opens_comment(line) && !line.starts_with('%')) return std::nullopt;
  return trimmed(line.substr(std::min(line.find_first_not_of(line[0]), line.size())));
}

char find_separator(std::string_view text) {
  constexpr std::size_t lines_sampled = 200;
  constexpr std::size_t letters_sampled = 4000;
  // Titles come first and seldom hold numbers, so they count for less and lose a tie.
  constexpr std::size_t mark_votes = 4;
  constexpr std::size_t number_votes = 3;
  constexpr std::size_t word_votes = 1;
  std::array<std::size_t, 128> votes{};
  char best = ' ';
  std::size_t sampled = 0;
  TabCount tabs;
  for (Lines lines(text); sampled < lines_sampled && lines.next();) {
    if (comment_text(lines.text())) continue;
    const std::string line = outline(lines.text().substr(0, letters_sampled));
    if (line.find_first_of(",;|\t ") == std::string::npos) continue;
    tabs.add(lines.text().substr(0, letters_sampled));
    const char vote = separator_of_line(line);
    votes[vote] += vote != ' ' ? mark_votes : has_digit(line) ? number_votes : word_votes;
    if (votes[vote] >= votes[best]) best = vote;
    ++sampled;
  }
  if (best == '\t' && tabs.lines_up_columns()) return ' ';
  return best == ' ' && tabs.encloses_empty_cells() ? '\t' : best;
}

}  // namespace loadline
