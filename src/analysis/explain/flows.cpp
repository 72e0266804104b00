#include "analysis/explain/flows.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "loadline/splits.hpp"

namespace loadline::analysis {

Flow named_flow(const Topology& topology, const std::string& text) {
  const auto router_called = [&](std::string_view name) {
    RouterId router = 0;
    while (router < topology.routers() && topology.router_name(router) != trimmed(name)) ++router;
    return router;
  };
  // A router's own name may hold a comma.
  for (std::size_t comma = text.find(','); comma != std::string::npos; comma = text.find(',', comma + 1)) {
    const Flow flow{router_called(text.substr(0, comma)), router_called(text.substr(comma + 1))};
    if (std::max(flow.source, flow.destination) < topology.routers()) return flow;
  }
  const auto names = split(text, ',');
  if (names.size() != 2) refuse("‹flow›: '{}' is not two routers; write SOURCE,DESTINATION, such as 0,5", text);
  refuse("‹flow›: no router is called '{}'; the routers run from '{}' to '{}'",
         trimmed(names[router_called(names[0]) < topology.routers() ? 1 : 0]), topology.router_name(0),
         topology.router_name(topology.routers() - 1));
}

std::size_t chosen_flow(const Topology& topology, const Throughput& result, const std::optional<Flow>& named) {
  const auto flows = result.splits->flows();
  if (named) {
    const auto found = std::ranges::find_if(flows, [&](const Flow& flow) {
      return flow.source == named->source && flow.destination == named->destination;
    });
    if (found != flows.end()) return found - flows.begin();
    const auto same_source = std::ranges::find(flows, named->source, &Flow::source);
    const Flow& example = same_source == flows.end() ? flows[0] : *same_source;
    refuse(
        "‹flow›: no traffic crosses the network from router {} to router {}; name a pair that has some, such as {},{}",
        topology.router_name(named->source), topology.router_name(named->destination),
        topology.router_name(example.source), topology.router_name(example.destination));
  }
  std::vector<double> costs = result.splits->costs(result.prices);
  for (std::size_t flow = 0; flow < flows.size(); ++flow) costs[flow] *= flows[flow].rate;
  const double nearly_most = 0.999 * std::ranges::max(costs);
  std::vector<std::size_t> costliest;
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    if (costs[flow] >= nearly_most) costliest.push_back(flow);
  }
  std::ranges::sort(costliest, {},
                    [&](std::size_t flow) { return std::pair(flows[flow].source, flows[flow].destination); });
  // A flow that takes both kinds of path shows more than one that keeps to either.
  constexpr std::size_t most_tried = 32;
  const auto splits = [&](std::size_t flow) {
    double minimal = 0;
    for (const BundleShare& bundle : result.splits->bundles(flow))
      minimal += bundle.kind == PathKind::minimal ? bundle.share : 0;
    return minimal > 0.01 && minimal < 0.99;
  };
  const auto tried = std::span(costliest).first(std::min(costliest.size(), most_tried));
  const auto found = std::ranges::find_if(tried, splits);
  return found == tried.end() ? costliest.front() : *found;
}

}  // namespace loadline::analysis
