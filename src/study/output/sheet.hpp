#pragma once

#include <set>

#include "study/store/record.hpp"

namespace loadline::study {

/// A study as one tidy table, with a row for each case.
struct Sheet {
  Table table;
  /// The keys of the scenario's columns that take more than one value.
  std::vector<std::string> axes;
  /// The keys of the columns, such as `topology_q`, for a parameter that varies inside a spec.
  std::vector<std::string> inner_axes;
  std::set<std::string> routings_with_models;
  /// For each topology, a row that describes the network, which a pending row does not.
  std::map<std::string, std::size_t> built_rows;
};

/// Times are left out, so that every way of running a study gives the same table.
Sheet make_sheet(std::span<const Record> records);

/// The scenario's columns alone.
Table list_cases(std::span<const Record> records);

void add_column(Table& table, Column column, std::span<const Record> records,
                const std::function<Cell(const Record&)>& cell_of);

/// From people; CSV keeps them.
void hide_empty_columns(Table& table);

/// `spec` with a star for the value of `key`.
std::string spec_without(const std::string& written, std::string_view key);

}  // namespace loadline::study
