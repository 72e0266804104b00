#include "throughput/router_cut.hpp"

#include <algorithm>
#include <array>

#include "core/deadline.hpp"

namespace loadline::throughput {

RouterCut tightest_router_cut(const Topology& topology, const traffic::RouterTraffic& traffic) {
  struct Cut {
    double rate = 0, capacity = 0;
    double utilisation() const { return rate > 0 ? rate / capacity : 0; }
  };
  std::array<std::vector<Cut>, 2> cuts;  // Out of each router, and into it.
  cuts.fill(std::vector<Cut>(topology.routers()));
  for (const Channel& channel : topology.channels()) {
    cuts[0][channel.from].capacity += channel.capacity;
    cuts[1][channel.to].capacity += channel.capacity;
  }
  std::vector<Flow> flows;
  for (RouterId destination = 0; destination < topology.routers(); ++destination) {
    check_stop();
    traffic.flows_into(destination, flows);
    for (const Flow& flow : flows) {
      cuts[0][flow.source].rate += flow.rate;
      cuts[1][destination].rate += flow.rate;
    }
  }
  const auto tightest = [&](std::size_t side) {
    return std::ranges::max(cuts[side], {}, &Cut::utilisation).utilisation();
  };
  const std::size_t side = tightest(1) > tightest(0) * (1 + 1e-10) ? 1 : 0;
  const double least = tightest(side) * (1 - 1e-10);
  Cut all;
  for (const Cut& cut : cuts[side]) {
    if (cut.utilisation() >= least) all = {all.rate + cut.rate, all.capacity + cut.capacity};
  }
  RouterCut result{all.utilisation()};
  for (const Channel& channel : topology.channels())
    result.prices.push_back(cuts[side][side == 0 ? channel.from : channel.to].utilisation() >= least ? 1 / all.capacity
                                                                                                     : 0);
  return result;
}

}  // namespace loadline::throughput
