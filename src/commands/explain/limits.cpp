
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "commands/explain/sections.hpp"
#include "traffic/ports.hpp"

namespace loadline::commands {
namespace {

struct PartLimit {
  std::string key;
  std::string noun;
  double throughput = HUGE_VAL;
  std::string first_full;
};

}  // namespace

void Narrator::tell_limits() const {
  const std::optional<double> unit = topology.parts().gbps;
  if (!topology.has_extra_ports() && !unit) return;
  constexpr double rounding = 1 + 1e-9;
  std::vector<PartLimit> limits{
      {"network", "the network", fabric.fabric_throughput.value_or(HUGE_VAL),
       fabric.bottlenecks.empty() ? "" : topology::cable_name(topology, fabric.bottlenecks[0])},
      {"nic", "a NIC"},
      {"scale-up", "the scale-up switch"}};
  const topology::HostPorts hosts(topology.parts());
  const traffic::PortTraffic ports = traffic::on_ports(topology, workload.demand);
  for (TerminalId id = 0; id < hosts.all().size(); ++id) {
    const double received = ports.demand.received()[id];
    const double busier = std::max(received, ports.demand.sent()[id]);
    PartLimit& limit = limits[hosts.is_scale_up(hosts.port(id).router) ? 2 : 1];
    if (busier == 0 || hosts.port(id).speed / busier * rounding >= limit.throughput) continue;
    limit.throughput = hosts.port(id).speed / busier;
    limit.first_full = ports.topology.terminal_name(id) + (received * rounding >= busier ? ", receiving" : ", sending");
  }
  std::erase_if(limits, [](const PartLimit& limit) { return limit.throughput == HUGE_VAL; });
  std::ranges::stable_sort(limits, {}, [](const PartLimit& limit) { return static_cast<float>(limit.throughput); });

  Table table{"limits", "The busiest sender's load at which each part is full"};
  for (const PartLimit& limit : limits) {
    add_row(table, {{"part", "part", limit.key},
                    {"throughput", "flits per cycle", limit.throughput},
                    {"gbps", unit ? "Gb/s" : "", unit ? limit.throughput * *unit : Cell()},
                    {"first_full", "first to fill", limit.first_full}});
  }
  const auto at = [&](const PartLimit& limit) {
    return unit ? fmt::format("{}, at {:.4g} Gb/s", limit.noun, limit.throughput * *unit)
                : fmt::format("{}, at {:.4g} flits per cycle", limit.noun, limit.throughput);
  };
  report.field("limiting_part", "", limits[0].key).table(std::move(table));
  report.note(fmt::format("The limit is {} for the busiest sender.{}", at(limits[0]),
                          limits.size() > 1 ? fmt::format(" The next is {}.", at(limits[1])) : ""));
}

}  // namespace loadline::commands
