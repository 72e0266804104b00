#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/tables/table.hpp"
#include "topology/formats/options.hpp"

namespace loadline::topology {

using ColumnPair = std::array<std::size_t, 2>;

/// A table of links, and what its header or the user says that its columns hold.
struct LinkColumns {
  std::optional<Row> header;
  std::vector<Row> body;
  ColumnPair ends{};
  std::optional<ColumnPair> ports;
  bool only_for_links = false;  ///< False for a header such as "id,a,b", which could also head lists of neighbours.
  std::optional<std::string> doubt;  ///< The refusal for a header that does not say which columns are the ends.
};

/// Empty if the rows are plain, "router router [capacity]", with or without headings that say no more than that.
/// Throws InputError if the user names columns that the table lacks.
std::optional<LinkColumns> find_link_columns(const TextTable& table, const ReadOptions& options);

}  // namespace loadline::topology
