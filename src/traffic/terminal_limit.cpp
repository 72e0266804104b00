#include "traffic/terminal_limit.hpp"

#include <algorithm>

#include "traffic/ports.hpp"

namespace loadline::traffic {

TerminalLimit terminal_limit(const Topology& network, const Demand& between_hosts) {
  const PortTraffic ports = on_ports(network, between_hosts);
  const auto most_utilised = [&](std::span<const double> rates) {
    std::pair<double, TerminalId> most;
    for (TerminalId terminal = 0; terminal < rates.size(); ++terminal) {
      const double utilisation = rates[terminal] / ports.topology.terminals()[terminal].speed;
      if (utilisation > most.first * (1 + 1e-9)) most.second = terminal;
      most.first = std::max(most.first, utilisation);
    }
    return most;
  };
  const auto [ejection, receiver] = most_utilised(ports.demand.received());
  const auto [injection, sender] = most_utilised(ports.demand.sent());
  const bool ejects = ejection >= injection * (1 - 1e-9);
  // The sending side is exact, so it gives the figure unless the other is larger by more than rounding.
  return {1 / (ejection > injection * (1 + 1e-12) ? ejection : injection), ejects ? receiver : sender, ejects};
}

}  // namespace loadline::traffic
