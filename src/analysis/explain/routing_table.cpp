#include "analysis/explain/routing_table.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/worst_case/worst_case.hpp"

namespace loadline::analysis {

std::vector<Routing> classic_routings(const Topology& topology) {
  using enum Routing;
  if (is_whole_torus(topology)) return {min, valiant, romm, rlb, min_adaptive, ugal, optimal};
  return {min, valiant, min_adaptive, ugal, optimal};
}

std::vector<std::string> classic_patterns(const Topology& topology) {
  if (!topology.parts().grid) return {"uniform", "permutation", "bit-complement", "adversarial", "worst-case"};
  std::vector<std::string> patterns = {"nearest-neighbor", "uniform", "bit-complement"};
  const std::size_t side = std::lround(std::sqrt(topology.terminals().size()));
  if (side * side == topology.terminals().size()) patterns.emplace_back("transpose");
  patterns.insert(patterns.end(), {"tornado:dims=1", "worst-case"});
  return patterns;
}

std::vector<TableRow> routing_table(const Topology& topology, Scenario scenario, std::span<const std::string> patterns,
                                    std::span<const Routing> routings, const Deadline& deadline) {
  std::vector<TableRow> rows;
  for (const std::string& pattern : patterns) {
    TableRow& row = rows.emplace_back(TableRow{pattern});
    scenario.traffic = pattern;
    std::optional<Demand> demand;
    for (const Routing routing : routings) {
      scenario.options.routing = routing;
      if (!demand || is_worst_case(pattern)) demand = build_demand(topology, scenario, deadline.remaining());
      row.by_routing.push_back(try_fabric(topology, *demand, scenario.options, deadline));
      if (!row.by_routing.back().refusal.empty()) throw InputError(row.by_routing.back().refusal);
      for (const std::string& note : demand->notes()) {
        if (std::ranges::count(row.notes, note) == 0) row.notes.push_back(note);
      }
    }
  }
  return rows;
}

}  // namespace loadline::analysis
