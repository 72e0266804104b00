#pragma once

#include "core/tables/headings.hpp"
#include "topology/formats/list_rows.hpp"

namespace loadline::topology {

/// Which rows of a list are links, and what their columns hold.
struct LinkColumns {
  std::vector<std::string> headings;  ///< Empty if the list has no header.
  std::size_t header_line = 0;        ///< The last line above the links: a header, a title or counts.
  ColumnPair ends = {0, 1};
};

/// Throws InputError, naming the key that settles it, if a row or a column could be read in two ways.
LinkColumns find_link_columns(const TextTable& table, ListRows rows, const Drawing& drawing);

}  // namespace loadline::topology
