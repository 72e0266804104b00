#pragma once

#include "core/tables/headings.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"

// What the readers of edge lists and adjacency lists share.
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
NodeIndex listed_node(std::string_view name, Drawing& drawing);

/// Which rows of an edge list are links, and what their columns hold.
struct LinkColumns {
  std::vector<std::string> headings;  ///< Empty if the list has no header.
  std::size_t header_line = 0;        ///< The last line above the links: a header, a title or counts.
  ColumnPair ends = {0, 1};
};

/// Throws InputError, naming the key that settles it, if a row or a column could be read in two ways.
LinkColumns find_link_columns(const TextTable& table, ListRows rows, const Drawing& drawing);

}  // namespace loadline::topology
