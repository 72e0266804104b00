#include "core/tables/table.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

constexpr std::size_t rows_searched_for_header = 100;

/// Takes a quoted cell off the front of `rest`, as RFC 4180 does, except that a quote which does not end the cell is
/// text. The cell may run on into the lines `below`. False if it never closes.
bool take_quoted(std::string_view& rest, char separator, Lines* below, std::string& cell) {
  for (rest.remove_prefix(1);;) {
    const std::size_t quote = rest.find('"');
    cell += rest.substr(0, quote);
    if (quote == rest.npos) {
      rest = {};
      if (below == nullptr || !below->next()) return false;
      rest = below->text();
      cell += '\n';
      continue;
    }
    rest.remove_prefix(quote + 1);
    const std::size_t next = rest.find_first_not_of(separator == ' ' ? "" : " ");
    if (next == rest.npos || rest[next] == separator) return true;
    cell += '"';
    if (rest.starts_with('"')) rest.remove_prefix(1);
  }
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

}  // namespace

TextTable::TextTable(std::string name, std::string_view text) : name_(std::move(name)) {
  require_text(name_, text);
  split_rows(with_plain_spaces(text));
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

void TextTable::split_rows(std::string text) {
  separator_ = find_separator(text);
  if (separator_ == ' ') std::ranges::replace(text, '\t', ' ');
  for (Lines lines(text); lines.next();) {
    const auto comment = comment_text(lines.text());
    if (comment && std::max(rows_.size(), top_comments_.size()) >= rows_searched_for_header) continue;
    // A stray quote in a comment must not swallow the lines below it.
    const Row row = split_row(comment.value_or(lines.text()), lines.number(), comment ? nullptr : &lines);
    if (row.size() > 0) (comment ? top_comments_ : rows_).push_back(row);
  }
}

Row TextTable::split_row(std::string_view rest, std::size_t line, Lines* below) {
  Row row;
  row.table_ = this;
  row.first_cell_ = starts_.size() - 1;
  row.line_ = line;
  for (std::string quoted; !rest.empty(); quoted.clear()) {
    while (rest.starts_with(' ') || (rest.starts_with('\t') && separator_ != '\t')) rest.remove_prefix(1);
    if (separator_ == ' ' && opens_comment(rest)) break;
    if (rest.starts_with('"') && !take_quoted(rest, separator_, below, quoted) && below != nullptr)
      refuse("{}: a quote opens here and never closes; close it", row.place());
    const std::size_t end = std::min(rest.find(separator_, bracketed_length(rest)), rest.size());
    std::string_view cell = trimmed(quoted.empty() ? rest.substr(0, end) : quoted);
    rest.remove_prefix(std::min(end + 1, rest.size()));
    // A name may hold a hash sign, but a number does not.
    if (const auto hash = cell.find(" #"); hash != cell.npos && parse_number(trimmed(cell.substr(0, hash)))) {
      cell = trimmed(cell.substr(0, hash));
      rest = {};
    }
    if (separator_ == ' ' && cell.empty()) continue;
    letters_ += cell;
    starts_.push_back(letters_.size());
    if (!cell.empty()) row.size_ = starts_.size() - 1 - row.first_cell_;
  }
  return row;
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
  return find_header_by([&](const Row& row) -> std::optional<std::vector<std::size_t>> {
    std::vector<std::size_t> columns;
    for (const Headings& headings : wanted) {
      const auto column = find_column(row, headings);
      if (!column) return std::nullopt;
      columns.push_back(*column);
    }
    for (const std::size_t column : columns) require_one_column(row, column);
    return columns;
  });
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
