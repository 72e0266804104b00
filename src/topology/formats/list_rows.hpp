#pragma once

#include <span>
#include <string>

#include "core/tables/table.hpp"
#include "topology/formats/drawing.hpp"

// The rows of an edge list that has no known header.
namespace loadline::topology {

/// A row's two names, and the column after them.
struct ListedLink {
  const Row* row = nullptr;
  std::string from;
  std::string to;
  std::size_t rest = 0;
};

/// Reads "a b", "a -> b", "a -- b;", "0-1" and "(a, b)". `to` is empty if the row has one name.
ListedLink split_link(const Row& row);

/// The cells from `column` on, parted by spaces.
std::string cells_from(const Row& row, std::size_t column);

/// How many of the first rows are not links, but titles, an unknown header or counts.
/// Throws InputError for counts that the rows below do not bear out.
std::size_t count_rows_above_links(std::span<const ListedLink> links, Drawing& drawing);

}  // namespace loadline::topology
