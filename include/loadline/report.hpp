#pragma once

#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "loadline/traffic.hpp"

namespace loadline {

/// One value of a result. The default is "none": null in JSON, empty in CSV.
struct Cell {
  std::variant<std::monostate, bool, std::int64_t, double, std::string> value;

  Cell() = default;
  Cell(bool truth) : value(truth) {}
  template <std::integral Integer>
  Cell(Integer whole) : value(static_cast<std::int64_t>(whole)) {}
  Cell(double number) : value(number) {}
  Cell(std::string text) : value(std::move(text)) {}
  Cell(const char* text) : value(std::string(text)) {}
  template <class Value>
  Cell(const std::optional<Value>& maybe) : Cell(maybe ? Cell(*maybe) : Cell()) {}

  bool is_none() const { return value.index() == 0; }
  bool is_number() const {
    return std::holds_alternative<std::int64_t>(value) || std::holds_alternative<double>(value);
  }
  /// These throw std::bad_variant_access for a value of another type. A whole number is also a number.
  bool truth() const { return std::get<bool>(value); }
  std::int64_t integer() const { return std::get<std::int64_t>(value); }
  double number() const { return std::holds_alternative<double>(value) ? std::get<double>(value) : integer(); }
  const std::string& text() const { return std::get<std::string>(value); }
};

struct Column {
  std::string key;      ///< In JSON and CSV.
  std::string heading;  ///< For people; empty leaves the column out of the text.
};

/// In JSON, an array of objects under `key`.
struct Table {
  std::string key;
  std::string title;  ///< For people; empty leaves the table out of the text.
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  std::size_t rows_shown = SIZE_MAX;  ///< A terminal shows only the first so many.
  std::size_t rows_dropped = 0;       ///< Further rows, which were too many to keep.

  /// The title over the first `rows_visible` rows, with "(8 of 72)" after it if there are more.
  std::string title_over(std::size_t rows_visible) const;

  /// Throws std::out_of_range if there is no such row or column.
  const Cell& at(std::size_t row, std::string_view column) const;
};

struct Field {
  std::string key;
  std::string label;  ///< For people; empty leaves the field out of the text.
  Cell value;
  std::string unit;
  bool is_listing = false;  ///< Lines of text, which people see as they are, below the label if there is one.

  /// The value and its unit, as people read them.
  std::string text() const;
};

enum class Outcome {
  done,
  stopped,       ///< By a time limit or an interrupt. The report holds what was established.
  disagreement,  ///< `check` found the LP and the simulator further apart than the tolerance.
};

/// A command's result, said once and rendered as text or JSON, in the order in which it was added.
class Report {
 public:
  using Item = std::variant<Field, Table, std::string>;

  Report& field(std::string key, std::string label, Cell value, std::string unit = {});
  Report& listing(std::string key, std::string label, std::string lines);
  Report& table(Table table);
  /// A sentence. JSON gathers them under "notes".
  Report& note(std::string_view sentence);
  Report& notes(std::span<const std::string> sentences);
  Report& stopped_if(bool stopped);

  std::span<const Item> items() const { return items_; }
  /// Whether a field or a table has this key, which is its key in JSON.
  bool has(std::string_view key) const;
  /// These throw std::out_of_range if there is no such key.
  const Cell& at(std::string_view key) const;
  const Table& table_at(std::string_view key) const;
  std::vector<std::string> notes() const;

  Outcome outcome = Outcome::done;
  /// What the command built, if it is about one network or one matrix. These are not rendered.
  std::optional<Topology> network;
  std::shared_ptr<const Demand> demand;
  /// If it solved one LP: each channel's flits per cycle at the throughput, and its price.
  std::vector<double> loads;
  std::vector<double> prices;

 private:
  std::vector<Item> items_;
};

/// As people read it: five significant digits, "yes" and "no", and "-" for none.
std::string cell_text(const Cell& cell);

void write_text(std::ostream& out, const Report& report);
void write_json(std::ostream& out, const Report& report);
/// Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void write_csv(std::ostream& out, const Table& table);

}  // namespace loadline
