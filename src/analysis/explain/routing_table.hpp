#pragma once

#include "analysis/explain/what_if.hpp"

namespace loadline::analysis {

/// The routings and the patterns of the textbooks' tables, as far as they fit the network.
std::vector<Routing> classic_routings(const Topology& topology);
std::vector<std::string> classic_patterns(const Topology& topology);

struct TableRow {
  std::string pattern;
  std::vector<Trial> by_routing;
  std::vector<std::string> notes;  ///< About its traffic.
};

/// Solves the fabric under every pattern and routing; `worst-case` is each routing's own. `scenario` gives the other
/// options. Throws InputError if a pattern or a routing does not fit.
std::vector<TableRow> routing_table(const Topology& topology, Scenario scenario, std::span<const std::string> patterns,
                                    std::span<const Routing> routings, const Deadline& deadline);

}  // namespace loadline::analysis
