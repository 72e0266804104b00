#pragma once

#include <array>
#include <span>

#include "core/tables/table.hpp"

// The headings of tables whose rows are pairs: links, or traffic.
namespace loadline {

using ColumnPair = std::array<std::size_t, 2>;

/// The words that tell a pair's two ends apart, each a list with spaces. A leading space lists the empty word.
using SideWords = std::array<std::string_view, 2>;
inline constexpr SideWords sender_and_receiver = {"source src from sender send origin tx",
                                                  "target dst to destination dest receiver recv rx"};

/// The columns headed by the first of `sides` that the row has, alone or with nouns, as in "src_rank" or "A-End
/// Device".
std::optional<ColumnPair> find_ends(const Row& header, std::span<const SideWords> sides);

/// Whether the column holds the rows' own numbers. pandas and R leave its heading empty.
bool is_index_heading(std::string_view heading);

/// Whether `word` is in a list with spaces.
bool is_listed(std::string_view word, std::string_view list);

}  // namespace loadline
