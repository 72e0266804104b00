#include "topology/formats/property_graph.hpp"

#include "topology/hosts.hpp"

namespace loadline::topology {

PropertyGraph::PropertyGraph(const Topology& network, bool keeps_structure, bool keeps_host_names)
    : parts_(network.parts()),
      structure_(keeps_structure ? structure_of(network) : Properties()),
      slots_(network),
      draws_hosts_(
          keeps_host_names || network.has_extra_ports() || !parts_.failed_ports.empty() ||
          !std::ranges::is_sorted(parts_.terminals, {}, &Terminal::router) ||
          std::ranges::any_of(parts_.terminals, [](const Terminal& terminal) { return terminal.speed != 1; })) {}

Properties PropertyGraph::of_graph() const {
  Properties all = {{"loadline_format", parts_.extra_ports.empty() ? "1" : "2"},
                    {"link_classes", joined(parts_.link_classes, ",")}};
  if (parts_.gbps) all.emplace_back("gbps", fmt::format("{}", *parts_.gbps));
  if (parts_.relay) all.emplace_back("relay", "true");
  if (parts_.unused_ports > 0) all.emplace_back("unused_ports", std::to_string(parts_.unused_ports));
  all.insert(all.end(), structure_.begin(), structure_.end());
  return all;
}

Properties PropertyGraph::of_router(RouterId router) const {
  Properties all;
  if (!draws_hosts_) all.emplace_back("terminals", std::to_string(slots_.on(router).size()));
  if (structure_.empty()) return all;
  if (!parts_.levels.empty()) all.emplace_back("level", std::to_string(parts_.levels[router]));
  if (parts_.copies) return all;
  if (parts_.group_size > 0) all.emplace_back("group", std::to_string(router / parts_.group_size));
  const std::optional<Grid>& grid = parts_.grid ? parts_.grid : parts_.twisted_grid;
  if (!grid) return all;
  std::vector<std::string> coordinates;
  for (const std::uint32_t size : grid->sizes) {
    coordinates.push_back(std::to_string(router % size));
    router /= size;
  }
  all.emplace_back("coordinates", joined(coordinates, ","));
  return all;
}

Properties PropertyGraph::of_channel(const Channel& channel) const {
  Properties all = {{"capacity", fmt::format("{}", channel.capacity)}};
  if (parts_.link_classes.size() > 1) all.emplace_back("link_class", parts_.link_classes[channel.link_class]);
  if (channel.latency > 0) all.emplace_back("latency_cycles", std::to_string(channel.latency));
  if (channel.length > 0) all.emplace_back("length", fmt::format("{:.10g}", channel.length));
  return all;
}

Properties PropertyGraph::of_host(TerminalId host) const {
  Properties all = {{"type", "host"}};
  if (!parts_.nodes.empty() && parts_.nodes[host] != no_node)
    all.emplace_back("node", std::to_string(parts_.nodes[host]));
  return all;
}

std::vector<Port> PropertyGraph::ports() const {
  std::vector<Port> working;
  if (!draws_hosts_) return working;
  const HostPorts all(parts_);
  for (TerminalId id = 0; id < all.all().size(); ++id) {
    if (!std::ranges::binary_search(parts_.failed_ports, id)) working.push_back(all.port(id));
  }
  return working;
}

const char* property_type(std::string_view key) {
  if (key == "capacity" || key == "gbps" || key == "length") return "double";
  return "loadline_format|unused_ports|group_size|copy_routers|terminals|level|group|node|latency_cycles"_re.match(key)
             ? "long"
             : "string";
}

}  // namespace loadline::topology
