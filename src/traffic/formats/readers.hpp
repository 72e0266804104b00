#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/tables/table.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::traffic {

/// A file's entries, before their ends are looked up in the network.
struct ListedTraffic {
  struct Entry {
    std::uint32_t source = 0;  ///< Index into `ends`, or if that is empty, the row and column from 0.
    std::uint32_t destination = 0;
    double rate = 0;
  };
  /// A name or number as the file spells it, and the first line that has it.
  struct End {
    std::string text;
    std::size_t line = 0;
  };
  std::vector<Entry> entries;
  std::vector<End> ends;
  std::uint32_t side = 0;                     ///< Of a matrix; 0 for a table, which states no size.
  bool may_be_larger = false;                 ///< Whether `side` is only the highest rank that occurs, plus one.
  std::optional<TrafficMatrix::Level> level;  ///< Where the file says what its ends are.
  std::uint32_t missing_ranks = 0;            ///< Those whose own monitoring file was not read.
  std::vector<std::string> notes;
};

/// Adds each new name to `listed.ends`. The names must outlive it.
class EndIndex {
 public:
  explicit EndIndex(ListedTraffic& listed) : listed_(listed) {}

  std::uint32_t of(std::string_view name, std::size_t line);
  /// Throws InputError if the cell is empty.
  std::uint32_t of(const Row& row, std::size_t column, std::string_view what);

 private:
  ListedTraffic& listed_;
  std::unordered_map<std::string_view, std::uint32_t> index_;
};

/// One pair a row. `rate_heading`, if not empty, names the column of rates.
ListedTraffic read_sparse_table(const TextTable& table, std::string_view rate_heading);
/// One sender a row, with or without a row and a column of labels.
ListedTraffic read_dense_matrix(const TextTable& table);
/// Throws InputError if the table could be either.
bool is_dense_matrix(const TextTable& table);
ListedTraffic read_matrix_market(const TextTable& table, std::string_view banner);

bool is_sndlib(std::string_view text);
/// The demands of an SNDlib network, in the native form or XML.
ListedTraffic read_sndlib(std::string_view text, const std::string& path);

bool is_monitoring_output(std::string_view text);
/// What Open MPI's monitoring printed. `rate` is empty, "bytes" or "messages".
ListedTraffic read_monitoring(std::string_view text, const std::string& path, std::string_view rate);
/// The sum of the `traffic_files` of `path`.
ListedTraffic read_monitoring_files(const std::string& path, std::span<const std::string> files, std::string_view rate);

/// A cell's rate. Throws InputError unless it is finite and not negative.
double rate_in(const Row& row, std::size_t column);

/// Looks the ends up in the network, by the `level` and `ids` of `settings`.
TrafficMatrix resolve_traffic(ListedTraffic listed, const Settings& settings, const Topology& topology,
                              bool gave_placement);

/// `read_traffic` for a text that has already been read.
TrafficMatrix parse_traffic(std::string_view text, const Settings& settings, const Topology& topology,
                            bool gave_placement);

}  // namespace loadline::traffic
