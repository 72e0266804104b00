#pragma once

#include <span>
#include <string>

#include "core/tables/table.hpp"
#include "topology/formats/drawing.hpp"

// The rows of a list that has no known header.
namespace loadline::topology {

/// A row's two names, and the column after them.
struct ListedLink {
  const Row* row = nullptr;
  std::string from;
  std::string to;
  std::size_t rest = 0;
  std::optional<std::string> in_tuple;  ///< Where the row is one tuple, "(a, b, 2)", what follows the names in it.
  std::uint32_t from_port = 0;
  std::uint32_t to_port = 0;
};

/// Reads a name that starts at `column`, and moves past it. NetworkX writes a grid's nodes as "(0, 1)".
std::string take_name(const Row& row, std::size_t& column);

/// Reads "a b", "a -> b", "a -- b;", "0-1" and "(a, b)". `to` is empty if the row has one name.
ListedLink split_link(const Row& row);

/// The cells from `column` on, parted by `separator`.
std::string cells_from(const Row& row, std::size_t column, char separator = ' ');

/// How many of the first rows are titles or an unknown header.
std::size_t count_titles(std::span<const ListedLink> links);

/// How many of the first rows are not links, but titles, an unknown header or counts.
/// Throws InputError for counts that the rows below do not bear out.
std::size_t count_rows_above_links(std::span<const ListedLink> links, Drawing& drawing);

}  // namespace loadline::topology
