// Which of a drawing's nodes are hosts, and which are left out.
#include <utility>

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

}  // namespace

std::vector<DrawnEdge> leave_out_services(Drawing& drawing) {
  for (DrawnNode& node : drawing.nodes) {
    // SHARP's aggregation node is inside a switch, and is listed as an adapter.
    if (node.host && !drawing.ours && "aggregation node|(mellanox|nvidia) .*aggregation node.*"_re.match(node.label))
      node.service = Service::aggregation_node;
  }
  for (const auto& [service, noun] : {std::pair(Service::aggregation_node, "SHARP aggregation node"),
                                      std::pair(Service::subnet_router, "subnet router")}) {
    const auto count = std::ranges::count(drawing.nodes, service, &DrawnNode::service);
    if (count > 0) drawing.note("Left out {}, as no job runs there.", counted(count, noun));
  }
  const auto serves = [&](NodeIndex node) { return drawing.nodes[node].service != Service::none; };
  std::vector<DrawnEdge> cables;
  for (const DrawnEdge& edge : drawing.edges) {
    if (serves(edge.from) && !drawing.nodes[edge.to].host) cables.push_back(edge);
  }
  std::erase_if(drawing.edges, [&](const DrawnEdge& edge) { return serves(edge.from) || serves(edge.to); });
  return cables;
}

std::string choose_hosts(Drawing& drawing) {
  const std::string key = drawing.key("hosts");
  const Match given = R"((.*?)(?:(?:^|\+)(ports|forward))?)"_re.match(key);
  const std::string_view which = given[1];
  for (DrawnNode& node : drawing.nodes) {
    if (which.empty()) break;
    node.host = which != "none" && (node.id.starts_with(which) || node.label.starts_with(which));
    node.takes_p = false;
    node.terminals.reset();
  }
  if (which == "leaves") mark_leaves_as_hosts(drawing);
  if (key.empty() || which == "none" || std::ranges::any_of(drawing.nodes, &DrawnNode::host))
    return lower_case(given[2]);
  if (!which.empty())
    drawing.reject("hosts={} fits no node; give the start of the hosts' names, leaves or none", which);
  drawing.reject(
      "hosts={0} fits no node, as the file marks none as a host; give the start of the hosts' names too, as in "
      "hosts=gpu+{0}",
      key);
}

void let_hosts_forward(Drawing& drawing) {
  std::vector<std::string>& classes = drawing.parts.link_classes;
  if (std::ranges::count(classes, "host") == 0) classes.emplace_back("host");
  for (DrawnEdge& edge : drawing.edges) {
    if (drawing.has_host(edge)) edge.link_class = std::ranges::find(classes, "host") - classes.begin();
  }
  for (DrawnNode& node : drawing.nodes) {
    node.forwards = std::exchange(node.host, false);
    node.takes_p = node.takes_p || node.forwards;
    node.terminals = node.terminals.value_or(0);
  }
  drawing.note("{} became routers, whose terminals are as fast as all their cables together.",
               counted(std::ranges::count(drawing.nodes, true, &DrawnNode::forwards), "host"));
}

}  // namespace loadline::topology
