#include "analysis/design/cost.hpp"

#include <fmt/core.h>

#include "topology/measures.hpp"

namespace loadline::analysis {

Bill bill_of(const Topology& topology) {
  const Topology& bought = topology.parts().intact ? *topology.parts().intact : topology;
  const topology::Hardware hardware = topology::count_hardware(bought);
  return {bought.terminals().size(), bought.routers(), hardware.links, hardware.ports, hardware.radix};
}

std::vector<Parameter> cost_parameters() {
  const CostModel usual;
  return {
      {"router-cost", "PRICE", "of a router, without its ports", fmt::format("{}", usual.router)},
      {"port-cost", "PRICE", "of a router port in use", fmt::format("{}", usual.port)},
      {"cable-cost", "PRICE", "of a cable between routers", fmt::format("{}", usual.cable)},
  };
}

CostModel cost_model_from(const Settings& settings) {
  const auto price = [&](std::string_view key) { return settings.number(key, 0, 1e12); };
  return {price("router-cost"), price("port-cost"), price("cable-cost")};
}

}  // namespace loadline::analysis
