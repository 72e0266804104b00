// BookSim's anynet: "router R" or "node N", then what it joins, each with an optional latency in cycles.
#include "topology/formats/assemble.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

using Words = std::span<const std::string_view>;

/// Takes a number from 0 up off the front of `rest`, if one is there.
std::optional<std::int64_t> take_count(Words& rest) {
  const auto number = rest.empty() ? std::nullopt : parse_integer(rest[0]);
  if (number < 0) return std::nullopt;
  rest = rest.subspan(1);
  return number;
}

NodeIndex take_end(Words& rest, Drawing& drawing) {
  const std::string kind = lower_case(rest[0]);
  if (kind != "router" && kind != "node")
    drawing.reject("found {} where 'router' or 'node' belongs; correct it", excerpt(kind));
  const auto number = take_count(rest = rest.subspan(1));
  if (!number) drawing.reject("'{}' lacks its number; give one from 0 up, or check that the file is whole", kind);
  const NodeIndex index = drawing.node(fmt::format("{} {}", kind, *number));
  drawing.nodes[index].label = std::to_string(*number);
  drawing.nodes[index].host = kind == "node";
  return index;
}

/// Where the routers' lines list every link from both ends, a router with no line shows that the file was cut short.
void require_every_line(const Drawing& drawing) {
  constexpr std::size_t least_evidence = 6;
  const auto twins = find_twins(drawing);
  if (twins.size() - std::ranges::count(twins, no_twin) < least_evidence) return;
  for (const DrawnEdge& edge : drawing.edges) {
    if (!edge.arrow || drawing.nodes[edge.to].declared) continue;
    drawing.refuse_at(edge.line,
                      "{} has no line of its own, though other links are listed from both ends; check that the file is "
                      "whole, or give links=both-ways to read it as it is",
                      drawing.nodes[edge.to].id);
  }
}

}  // namespace

void read_anynet(std::string_view text, Drawing& drawing) {
  constexpr std::int64_t longest = 1'000'000;
  drawing.arrows = Arrows::both_ends;
  drawing.one_way_latencies = true;
  drawing.assume("parallel", "false");  // BookSim keeps one link between two routers, however often it is named.
  const bool uses_latencies = drawing.key("latency") != "none";
  const auto id = [&](NodeIndex node) { return drawing.nodes[node].id; };
  std::unordered_map<NodeIndex, NodeIndex> router_of;
  const auto join = [&](NodeIndex router, NodeIndex other, std::int64_t latency) {
    if (drawing.nodes[router].host) std::swap(router, other);
    if (drawing.nodes[router].host) drawing.reject("a node is joined to a node; join each to a router");
    if (latency > longest)
      drawing.reject("the latency is {}; give a number of cycles up to the limit of {}", latency, longest);
    const bool is_host = drawing.nodes[other].host;
    if (is_host && latency > 1) {
      drawing.leave_open(&Unknowns::latencies, drawing.line,
                         "the link of {} takes {} cycles, and a terminal's own link has no latency of its own here; "
                         "remove that number, or ignore the file's latencies with latency=none",
                         id(other), latency);
    }
    if (is_host && !router_of.try_emplace(other, router).second) {
      if (router_of[other] == router) return;
      drawing.reject("{} is joined to both {} and {}; keep one", id(other), id(router_of[other]), id(router));
    }
    DrawnEdge& edge = drawing.add_edge(router, other);
    edge.latency = latency;
    edge.arrow = !is_host;
  };
  drawing.read_lines(text, [&](std::string_view line) {
    const std::vector<std::string_view> all = words(line.substr(0, line.find_first_of("#/")));
    // A title may speak of routers and nodes, but does not number them.
    if (all.empty() || comment_text(line) || (drawing.nodes.empty() && !R"((router|node)\W*\d)"_re.search(line)))
      return;
    Words rest = all;
    const NodeIndex head = take_end(rest, drawing);
    drawing.nodes[head].declared = true;
    while (!rest.empty()) {
      const NodeIndex other = take_end(rest, drawing);
      join(head, other, take_count(rest).value_or(0) * (uses_latencies ? 1 : 0));
    }
  });
  if (!drawing.keys.given("links")) require_every_line(drawing);
  if (std::ranges::any_of(drawing.edges, [](const DrawnEdge& edge) { return edge.arrow && edge.latency > 0; }))
    drawing.note("The number after a neighbour is that channel's latency in cycles, not a capacity.");
}

}  // namespace loadline::topology
