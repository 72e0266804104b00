// Which of a drawing's nodes are hosts, and which are left out.
#include <algorithm>
#include <utility>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"

namespace loadline::topology {
namespace {

void mark_leaves_as_hosts(Drawing& drawing) {
  constexpr NodeIndex none = ~NodeIndex{0};
  constexpr NodeIndex several = none - 1;
  std::vector<NodeIndex> neighbour(drawing.nodes.size(), none);
  const auto meet = [&](NodeIndex node, NodeIndex other) {
    neighbour[node] = neighbour[node] == none || neighbour[node] == other ? other : several;
  };
  for (const DrawnEdge& edge : drawing.edges) {
    meet(edge.from, edge.to);
    meet(edge.to, edge.from);
  }
  for (NodeIndex node = 0; node < neighbour.size(); ++node) drawing.nodes[node].host = neighbour[node] < several;
}

/// SHARP's aggregation node is inside a switch, and is listed as an adapter.
bool describes_aggregation_node(std::string_view label) {
  const std::string text = lower_case(label);
  const bool by_maker = text.starts_with("mellanox ") || text.starts_with("nvidia ");
  return text == "aggregation node" || (by_maker && text.find("aggregation node") != text.npos);
}

}  // namespace

std::vector<DrawnEdge> leave_out_services(Drawing& drawing) {
  for (DrawnNode& node : drawing.nodes) {
    if (node.host && !drawing.ours && describes_aggregation_node(node.label)) node.service = Service::aggregation_node;
  }
  for (const auto& [service, noun] : {std::pair(Service::aggregation_node, "SHARP aggregation node"),
                                      std::pair(Service::subnet_router, "subnet router")}) {
    const auto count = std::ranges::count(drawing.nodes, service, &DrawnNode::service);
    if (count > 0) drawing.notes.push_back(fmt::format("Left out {}, as no job runs there.", counted(count, noun)));
  }
  const auto serves = [&](NodeIndex node) { return drawing.nodes[node].service != Service::none; };
  std::vector<DrawnEdge> cables;
  for (const DrawnEdge& edge : drawing.edges) {
    if (serves(edge.from) && !drawing.nodes[edge.to].host) cables.push_back(edge);
  }
  std::erase_if(drawing.edges, [&](const DrawnEdge& edge) { return serves(edge.from) || serves(edge.to); });
  return cables;
}

void choose_hosts(Drawing& drawing) {
  const std::string& hosts = drawing.options.hosts;
  for (DrawnNode& node : drawing.nodes) {
    if (hosts.empty()) break;
    node.host = hosts != "none" && (node.id.starts_with(hosts) || node.label.starts_with(hosts));
    node.terminals.reset();
  }
  if (hosts == "leaves") mark_leaves_as_hosts(drawing);
  if (hosts == "none" || std::ranges::any_of(drawing.nodes, &DrawnNode::host)) return;
  if (!hosts.empty()) {
    drawing.refuse_at(0, "hosts={} fits no node; give the start of the hosts' names, leaves or none", hosts);
  }
  if (drawing.options.host_cables != HostCables::one_host) {
    drawing.refuse_at(0,
                      "hosts={0} fits no node, as the file marks none as a host; give the start of the hosts' names "
                      "too, as in hosts=gpu+{0}",
                      drawing.options.host_cables == HostCables::forward ? "forward" : "ports");
  }
}

void let_hosts_forward(Drawing& drawing) {
  std::vector<std::string>& classes = drawing.link_classes;
  if (classes.empty()) classes.emplace_back("link");
  if (std::ranges::count(classes, "host") == 0) classes.emplace_back("host");
  const auto host_class = static_cast<std::uint16_t>(std::ranges::find(classes, "host") - classes.begin());
  for (DrawnEdge& edge : drawing.edges) {
    if (drawing.has_host(edge)) edge.link_class = host_class;
  }
  for (DrawnNode& node : drawing.nodes) {
    node.forwards = std::exchange(node.host, false);
    node.terminals = node.forwards ? drawing.options.terminals_each.value_or(1) : node.terminals.value_or(0);
  }
  drawing.options.terminals_each.reset();
  drawing.notes.push_back(fmt::format("{} became routers, whose terminals are as fast as all their cables together.",
                                      counted(std::ranges::count(drawing.nodes, true, &DrawnNode::forwards), "host")));
}

}  // namespace loadline::topology
