#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/tables/table.hpp"
#include "topology/formats/drawing.hpp"

namespace loadline::topology {

/// A row of a list without its punctuation: "a -> b;", "a-b" of two numbers and "(a, b)" all have the cells a and b.
struct ListRow {
  std::size_t size() const { return cells.size(); }
  /// Empty past the row's end.
  std::string_view operator[](std::size_t column) const { return column < size() ? cells[column] : std::string_view(); }
  std::size_t line() const { return row->line(); }

  const Row* row = nullptr;
  std::vector<std::string> cells;
};
using ListRows = std::span<const ListRow>;

/// With `as_written`, as for our own files, punctuation is part of a name.
std::vector<ListRow> list_rows(const TextTable& table, bool as_written = false);

/// One node for 7, 07 and the 7.0 of spreadsheets, and one for a tuple with or without spaces.
NodeIndex listed_node(std::string_view name, std::size_t line, Drawing& drawing);

}  // namespace loadline::topology
