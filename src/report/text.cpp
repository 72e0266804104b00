#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "loadline/report.hpp"

namespace loadline {
namespace {

/// Names come from users' files, and must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7f; }, '?');
  return text;
}

void write_table(std::ostream& out, const Table& table) {
  const auto rows = std::span(table.rows).first(std::min(table.rows.size(), table.rows_shown));
  std::vector<std::string> lines(rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].heading.empty()) continue;
    std::vector<std::string> texts{printable(table.columns[column].heading)};
    bool is_text = false;
    for (const auto& row : rows) {
      texts.push_back(printable(cell_text(row[column])));
      is_text |= std::holds_alternative<std::string>(row[column].value);
    }
    const std::size_t width = std::ranges::max(texts, {}, &std::string::size).size();
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] +=
          is_text ? fmt::format("  {:<{}}", texts[line], width) : fmt::format("  {:>{}}", texts[line], width);
    }
  }
  out << printable(table.title_over(rows.size())) << '\n';
  for (const std::string& line : lines) out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
}

bool is_shown(const Report::Item& item) {
  if (const auto* field = std::get_if<Field>(&item)) return !field->label.empty() || field->is_listing;
  if (const auto* table = std::get_if<Table>(&item)) return !table->title.empty() && !table->rows.empty();
  return true;
}

}  // namespace

std::string cell_text(const Cell& cell) {
  if (const auto* truth = std::get_if<bool>(&cell.value)) return *truth ? "yes" : "no";
  if (const auto* whole = std::get_if<std::int64_t>(&cell.value)) return std::to_string(*whole);
  if (const auto* text = std::get_if<std::string>(&cell.value)) return *text;
  const auto* number = std::get_if<double>(&cell.value);
  if (number == nullptr) return "-";
  const bool long_but_readable = std::abs(*number) >= 99999.5 && std::abs(*number) < 1e12;
  return long_but_readable ? fmt::format("{:.0f}", *number) : fmt::format("{:.5g}", *number);
}

std::string Field::text() const { return cell_text(value) + (unit.empty() || value.is_none() ? "" : " " + unit); }

void write_text(std::ostream& out, const Report& report) {
  std::size_t label_width = 0;
  for (const auto& item : report.items()) {
    const auto* field = std::get_if<Field>(&item);
    if (field != nullptr && !field->is_listing) label_width = std::max(label_width, field->label.size());
  }
  const Report::Item* previous = nullptr;
  for (const auto& item : report.items()) {
    if (!is_shown(item)) continue;
    if (previous != nullptr && (previous->index() != item.index() || std::holds_alternative<Table>(item))) out << '\n';
    previous = &item;
    const auto* field = std::get_if<Field>(&item);
    if (field != nullptr && field->is_listing) {
      out << printable(field->label + (field->label.empty() ? "" : "\n") + field->value.text());
      if (!field->value.text().ends_with('\n')) out << '\n';
    } else if (field != nullptr) {
      out << printable(fmt::format("{:<{}}  {}\n", field->label, label_width, field->text()));
    } else if (const auto* table = std::get_if<Table>(&item)) {
      write_table(out, *table);
    } else {
      out << printable(std::get<std::string>(item)) << '\n';
    }
  }
}

}  // namespace loadline
