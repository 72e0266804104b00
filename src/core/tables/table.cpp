#include "core/tables/table.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <utility>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/separator.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

constexpr std::size_t rows_searched_for_header = 100;

/// Web pages and spreadsheets leave these.
void replace_no_break_spaces(std::string& line) {
  if (line.find_first_of("\xC2\xE2") == std::string::npos) return;
  boost::replace_all(line, "\xC2\xA0", " ");
  boost::replace_all(line, "\xE2\x80\xAF", " ");
}

/// The length of the tuple or dictionary that starts the text, which is one cell whatever separators it holds; or 0.
std::size_t bracketed_length(std::string_view text) {
  constexpr std::size_t longest = 2000;
  int depth = 0;
  for (std::size_t at = 0; at < std::min(text.size(), longest); ++at) {
    depth += text[at] == '(' || text[at] == '{' ? 1 : text[at] == ')' || text[at] == '}' ? -1 : 0;
    if (depth <= 0) return at == 0 ? 0 : at + 1;
  }
  return 0;
}

/// Whether a spreadsheet that did not know the separator has saved each whole line as one cell.
bool holds_whole_lines(std::span<const Row> rows) {
  if (rows.empty() || !std::ranges::all_of(rows, [](const Row& row) { return row.size() == 1; })) return false;
  const std::string_view last = rows.back()[0];
  return last.find_first_not_of("0123456789.eE+-,;\t ") == last.npos && last.find_first_of(",;\t ") != last.npos;
}

std::optional<std::vector<std::size_t>> find_columns(const Row& row, const std::vector<Headings>& wanted) {
  std::vector<std::size_t> columns;
  for (const Headings& headings : wanted) {
    const auto column = find_column(row, headings);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  for (const std::size_t column : columns) require_one_column(row, column);
  return columns;
}

}  // namespace

/// Cuts lines into cells as RFC 4180 does, and stores them in the table. A quote that neither opens nor closes a cell
/// is text.
class TextTable::Splitter {
 public:
  explicit Splitter(TextTable& table) : table_(table) {}

  /// Whether a quoted cell runs on into the next line.
  bool inside_quotes() const { return !complete_; }
  const Row& row() const { return row_; }

  void add_line(std::string_view line, std::size_t number) {
    if (complete_) start_row(number);
    line_.assign(line).push_back('\n');
    replace_no_break_spaces(line_);
    if (table_.separator_ == ' ') std::ranges::replace(line_, '\t', ' ');
    for (std::size_t at = 0; at < line_.size(); ++at) {
      const std::size_t bracketed =
          place_ == Place::before_cell ? bracketed_length(std::string_view(line_).substr(at)) : 0;
      cell_.append(line_, at, bracketed);
      if (bracketed > 0) place_ = Place::plain;
      add_letter(line_[at += bracketed]);
    }
  }

  /// A stray quote in a comment must not swallow the lines below it.
  void end_row() {
    if (!std::exchange(complete_, true)) end_cell();
  }

 private:
  enum class Place { before_cell, plain, quoted, after_quote };

  void add_letter(char letter) {
    const bool is_blank = letter == ' ' || letter == '\t';
    if (place_ != Place::quoted && (letter == table_.separator_ || letter == '\n')) {
      end_cell();
      complete_ = letter == '\n';
    } else if (letter == '"' &&
               (place_ == Place::before_cell || (place_ == Place::after_quote && cell_.back() == '"'))) {
      place_ = Place::quoted;
    } else {
      cell_ += letter;
      if (is_blank) return;
      const bool is_plain = place_ == Place::before_cell || place_ == Place::plain;
      place_ = is_plain ? Place::plain : letter == '"' ? Place::after_quote : Place::quoted;
    }
  }

  void end_cell() {
    if (place_ == Place::after_quote) cell_.resize(cell_.rfind('"'));
    add_cell(trimmed(cell_));
    cell_.clear();
    place_ = Place::before_cell;
  }

  void start_row(std::size_t line) {
    row_.table_ = &table_;
    row_.first_cell_ = table_.starts_.size() - 1;
    row_.size_ = 0;
    row_.line_ = line;
    complete_ = in_comment_ = false;
  }

  void add_cell(std::string_view cell) {
    if (table_.separator_ == ' ') in_comment_ = in_comment_ || opens_comment(cell);
    if (in_comment_ || (table_.separator_ == ' ' && cell.empty())) return;
    // A name may hold a hash sign, but a number does not.
    if (const auto hash = cell.find(" #"); hash != cell.npos && parse_number(trimmed(cell.substr(0, hash)))) {
      cell = trimmed(cell.substr(0, hash));
      in_comment_ = true;
    }
    table_.letters_ += cell;
    table_.starts_.push_back(table_.letters_.size());
    if (!cell.empty()) row_.size_ = table_.starts_.size() - 1 - row_.first_cell_;
  }

  TextTable& table_;
  std::string line_;
  std::string cell_;
  Place place_ = Place::before_cell;
  Row row_;
  bool complete_ = true;
  bool in_comment_ = false;
};

TextTable::TextTable(std::string name, std::string_view text) : name_(std::move(name)) {
  require_text(name_, text);
  split_rows(text);
  if (holds_whole_lines(rows_)) {
    std::string unwrapped;
    std::size_t line = 1;
    for (const Row& row : std::exchange(rows_, {})) {
      unwrapped.append(row.line() - std::exchange(line, row.line()), '\n').append(row[0]);
    }
    split_rows(unwrapped);
  }
  drop_margin();
  learn_number_marks();
}

void TextTable::split_rows(std::string_view text) {
  separator_ = find_separator(text);
  Splitter splitter(*this);
  for (Lines lines(text); lines.next();) {
    const bool new_row = !splitter.inside_quotes();
    if (new_row && trimmed(lines.text()).empty()) continue;
    if (const auto comment = new_row ? comment_text(lines.text()) : std::nullopt) {
      if (comment->empty() || std::max(rows_.size(), top_comments_.size()) >= rows_searched_for_header) continue;
      splitter.add_line(*comment, lines.number());
      splitter.end_row();
      top_comments_.push_back(splitter.row());
      continue;
    }
    splitter.add_line(lines.text(), lines.number());
    if (!splitter.inside_quotes() && splitter.row().size() > 0) rows_.push_back(splitter.row());
  }
  if (splitter.inside_quotes()) refuse("{}: a quote opens here and never closes; close it", splitter.row().place());
}

void TextTable::drop_margin() {
  std::uint32_t margin = ~std::uint32_t{0};
  for (const Row& row : rows_) {
    std::uint32_t empty = 0;
    while (empty < margin && row[empty].empty()) ++empty;
    margin = empty;
    if (margin == 0) return;
  }
  // In a matrix whose zeros are left empty, the first column may be all zeros.
  const bool may_be_matrix = std::ranges::all_of(rows_, [&](const Row& row) { return row.size() <= rows_.size(); });
  if (may_be_matrix && std::ranges::any_of(rows_, [&](const Row& row) { return row[margin].empty(); })) return;
  for (Row& row : rows_) {
    row.first_cell_ += margin;
    row.size_ -= margin;
  }
}

std::optional<Header> TextTable::find_header(const std::vector<Headings>& wanted) const {
  return find_header_by([&](const Row& row) { return find_columns(row, wanted); });
}

std::optional<Header> TextTable::find_header_by(
    const std::function<std::optional<std::vector<std::size_t>>(const Row&)>& find) const {
  std::vector<Row> candidates(rows_.begin(), rows_.begin() + std::min(rows_.size(), rows_searched_for_header));
  // A comment is a header only if it is as wide as the row below it; a sentence may happen to hold the same words.
  for (const Row& comment : top_comments_) {
    const auto below = std::ranges::upper_bound(rows_, comment.line(), {}, &Row::line);
    if (below != rows_.end() && below->size() == comment.size()) candidates.push_back(comment);
  }
  for (const Row& row : candidates) {
    auto columns = find(row);
    if (!columns) continue;
    Header header{row, std::move(*columns), {}};
    const auto repeats = [&](const Row& other) {
      return std::ranges::all_of(header.columns, [&](std::size_t column) { return other[column] == row[column]; });
    };
    std::remove_copy_if(std::ranges::upper_bound(rows_, row.line(), {}, &Row::line), rows_.end(),
                        std::back_inserter(header.body), repeats);
    return header;
  }
  return std::nullopt;
}

std::string_view Row::operator[](std::size_t column) const {
  if (column >= size_) return {};
  const std::uint32_t start = table_->starts_[first_cell_ + column];
  return {table_->letters_.data() + start, table_->starts_[first_cell_ + column + 1] - start};
}

std::string Row::place() const { return fmt::format("{}:{}", table_->name_, line_); }

std::string heading_key(std::string_view heading) {
  std::string key = lower_case(heading.substr(0, heading.find_first_of("([", 1)));
  std::erase_if(key, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return key;
}

void require_one_column(const Row& header, std::size_t column) {
  const std::string heading = lower_case(header[column]);
  for (std::size_t other = column + 1; other < header.size(); ++other) {
    if (lower_case(header[other]) != heading) continue;
    refuse("{}: columns {} and {} are both headed {}; rename one", header.place(), column + 1, other + 1,
           excerpt(heading));
  }
}

std::optional<std::size_t> find_column(const Row& header, const Headings& headings) {
  std::optional<std::size_t> found;
  auto best = headings.end();
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto match = std::find(headings.begin(), best, heading_key(header[column]));
    if (match == best) continue;
    best = match;
    found = column;
  }
  return found;
}

}  // namespace loadline
