#pragma once

#include <vector>

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::analysis {

/// What a buyer pays for, which failures do not change.
struct Bill {
  std::size_t terminals = 0;
  std::size_t routers = 0;
  std::size_t cables = 0;  ///< Between routers.
  std::size_t ports = 0;   ///< In use on routers, those of terminals included.
  std::size_t radix = 0;   ///< The ports in use on the fullest router.

  bool operator==(const Bill&) const = default;
};

Bill bill_of(const Topology& topology);

/// Prices in any one unit. A cable's length plays no part.
struct CostModel {
  double router = 10;
  double port = 1;
  double cable = 1;

  double of(const Bill& bill) const { return router * bill.routers + port * bill.ports + cable * bill.cables; }
};

/// router-cost, port-cost, cable-cost.
std::vector<Parameter> cost_parameters();
CostModel cost_model_from(const Settings& settings);

}  // namespace loadline::analysis
