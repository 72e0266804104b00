#pragma once

#include <unordered_map>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::traffic {

/// A file's traffic, before its ends are looked up in the network. A rate's ends are places in `ends`, or if that is
/// empty, a row and a column from 0. A table states no size, and has 0 ranks.
struct ListedTraffic : TrafficMatrix {
  /// A name or number as the file spells it, and the first line that has it.
  struct End {
    std::string text;
    std::size_t line = 0;
  };
  std::vector<End> ends;
  std::unordered_map<std::string, std::uint32_t> places;
  bool may_be_larger = false;  ///< Whether `ranks` is only the highest that occurs, plus one.
  bool states_level = false;   ///< Whether the file says what its ends are.

  /// Adds the end if it is new.
  std::uint32_t end_named(std::string_view name, std::size_t line) {
    const auto [entry, is_new] = places.try_emplace(std::string(name), ends.size());
    if (is_new) ends.push_back({entry->first, line});
    return entry->second;
  }
};

/// One pair a row. `rate_heading`, if not empty, names the column of rates.
ListedTraffic read_sparse_table(const TextTable& table, std::string_view rate_heading);
/// One sender a row, with or without a row and a column of labels.
ListedTraffic read_dense_matrix(const TextTable& table);
/// Throws InputError if the table could be either.
bool is_dense_matrix(const TextTable& table);
ListedTraffic read_matrix_market(std::string_view text, const std::string& path);
/// The demands of an SNDlib network, in the native form or XML.
ListedTraffic read_sndlib(std::string_view text, const std::string& path);

bool is_monitoring_output(std::string_view text);
/// The sum of what Open MPI's monitoring wrote to `files`, of which the first holds `text`.
ListedTraffic read_monitoring(std::span<const std::string> files, std::string text, const Settings& settings);

/// A cell's rate. Throws InputError unless it is finite and not negative.
double rate_in(const Row& row, std::size_t column);

/// Looks the ends up in the network, by the `level` and `ids` of `settings`.
TrafficMatrix resolve_traffic(ListedTraffic listed, const Settings& settings, const Topology& topology,
                              bool gave_placement);

}  // namespace loadline::traffic
