#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace loadline {

class Lines;
class TextTable;

/// A view of one row, valid while its `TextTable` lives. Cells are unquoted and trimmed, and empty ones at the end
/// dropped.
class Row {
 public:
  std::size_t size() const { return size_; }
  /// Empty past the row's end.
  std::string_view operator[](std::size_t column) const;
  std::size_t line() const { return line_; }
  /// "FILE:LINE", to start a message.
  std::string place() const;

  /// Empty unless the cell is a finite number, which may have a decimal comma, thousands marks or a percent sign.
  /// Throws InputError for a number such as 1,234 if no other cell of the table shows what its mark means.
  std::optional<double> try_number(std::size_t column) const;
  /// These throw InputError, naming the place and `what` the cell holds, if it is missing or something else.
  double number(std::size_t column, std::string_view what) const;
  std::int64_t integer(std::size_t column, std::string_view what, std::int64_t least, std::int64_t most) const;

 private:
  friend class TextTable;
  const TextTable* table_ = nullptr;
  std::uint32_t first_cell_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t line_ = 0;
};

/// The names that a column goes by, each as `heading_key` gives it.
using Headings = std::vector<std::string_view>;

/// Lower-case letters and digits only, without a unit in brackets: "Time_Avg (us)" gives "timeavg".
std::string heading_key(std::string_view heading);
/// The column whose heading comes earliest in `headings`.
std::optional<std::size_t> find_column(const Row& header, const Headings& headings);
/// Throws InputError if a later column has the same heading.
void require_one_column(const Row& header, std::size_t column);

struct Header {
  Row row;
  std::vector<std::size_t> columns;  ///< Where each wanted column is.
  std::vector<Row> body;             ///< The rows below it, without repeats of the header.
};

/// Delimited text as people save it: cells parted by commas, semicolons, tabs, bars or blanks, with quotes, any line
/// ends, empty rows and comment lines (`#`, `%` or `//`).
class TextTable {
 public:
  /// `name` is the file's name for messages. Throws InputError if `text` is not text or a quote is never closed.
  TextTable(std::string name, std::string_view text);
  TextTable(const TextTable&) = delete;
  TextTable& operator=(const TextTable&) = delete;

  const std::string& name() const { return name_; }
  /// A space stands for any run of blanks.
  char separator() const { return separator_; }
  /// Every row that is neither empty nor a comment; titles and the header are among them.
  std::span<const Row> rows() const { return rows_; }

  /// The first row near the top, a comment or not, that has all the `wanted` columns. Rows above it are titles.
  std::optional<Header> find_header(const std::vector<Headings>& wanted) const;
  /// The same for the first row in which `find` finds the columns that it wants.
  std::optional<Header> find_header_by(
      const std::function<std::optional<std::vector<std::size_t>>(const Row&)>& find) const;

 private:
  friend class Row;
  /// What parts the cells in most of the text's first lines.
  static char find_separator(std::string_view text);
  void split_rows(std::string text);
  Row split_row(std::string_view rest, std::size_t line, Lines* below);
  /// Drops the empty columns to the left of a spreadsheet's table.
  void drop_margin();
  void learn_number_marks();

  std::string name_;
  char separator_ = ' ';
  std::string letters_;                      // Every cell's text, end to end.
  std::vector<std::uint32_t> starts_ = {0};  // Where each cell starts in `letters_`.
  std::vector<Row> rows_;
  std::vector<Row> top_comments_;
  bool shows_decimal_comma_ = false;
  bool shows_decimal_point_ = false;
};

}  // namespace loadline
