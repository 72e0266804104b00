#include <fmt/core.h>

#include <iomanip>
#include <ostream>

#include "loadline/report.hpp"

namespace loadline {
namespace {

void write_csv_cell(std::ostream& out, const Cell& cell) {
  if (const auto* truth = std::get_if<bool>(&cell.value)) out << (*truth ? "true" : "false");
  if (const auto* whole = std::get_if<std::int64_t>(&cell.value)) out << *whole;
  if (const auto* number = std::get_if<double>(&cell.value)) out << fmt::format("{}", *number);
  if (const auto* text = std::get_if<std::string>(&cell.value)) {
    const std::string inert = text->find_first_of("=+-@\t\r") == 0 ? "'" + *text : *text;
    if (inert.find_first_of(",;\t\"\r\n") == std::string::npos) {
      out << inert;
    } else {
      out << std::quoted(inert, '"', '"');
    }
  }
}

}  // namespace

void write_csv(std::ostream& out, const Table& table) {
  const auto write_row = [&](const std::vector<Cell>& row) {
    for (const Cell& cell : row) write_csv_cell(out << (&cell == row.data() ? "" : ","), cell);
    out << '\n';
  };
  std::vector<Cell> header;
  header.reserve(table.columns.size());
  for (const Column& column : table.columns) header.emplace_back(column.key);
  write_row(header);
  for (const auto& row : table.rows) write_row(row);
}

}  // namespace loadline
