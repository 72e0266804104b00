// Whether a file's edges are links, halves of links or one-way channels.
#include "topology/formats/assemble.hpp"
#include "topology/reach.hpp"

namespace loadline::topology {
namespace {

/// The same for an arrow and the arrow back.
auto cable_of(const DrawnEdge& edge) {
  return edge.from < edge.to ? std::tuple(edge.from, edge.to, edge.from_port, edge.to_port)
                             : std::tuple(edge.to, edge.from, edge.to_port, edge.from_port);
}

bool arrows_reach_everywhere(const Drawing& drawing) {
  TopologyParts parts{.routers = static_cast<RouterId>(drawing.nodes.size())};
  for (const DrawnEdge& edge : drawing.edges) {
    parts.channels.push_back({edge.from, edge.to});
    if (!edge.arrow || drawing.has_host(edge)) parts.channels.push_back({edge.to, edge.from});
  }
  return Reach(Topology(std::move(parts))).islands() == 1;
}

/// `lone` are the arrows that have none running back, and `paired` counts the others.
LinkListing habitual_listing(Drawing& drawing, const std::vector<DrawnEdge>& lone, std::size_t paired) {
  constexpr std::size_t most_paired_for_each_lone = 4;
  const auto link = std::ranges::find_if(lone, [&](const DrawnEdge& edge) { return !drawing.has_host(edge); });
  if (link != lone.end() && (drawing.arrows == Arrows::declared || drawing.arrows == Arrows::drawn)) {
    if (arrows_reach_everywhere(drawing)) return LinkListing::directed;
    if (drawing.arrows == Arrows::declared) {
      drawing.leave_open(&Unknowns::links, link->line,
                         "the edge from {} is directed, but by its directions the graph is not connected; give "
                         "links=directed if they are meant, or links=both-ways if every link runs both ways",
                         drawing.ends(*link));
    }
  }
  if (paired > 0 && (lone.empty() || drawing.arrows != Arrows::plain)) return LinkListing::both_ways;
  if (paired <= most_paired_for_each_lone * lone.size()) return LinkListing::once;
  drawing.refuse_at(lone[0].line,
                    "most links are listed both ways, but not {}; check that the file is whole, or give "
                    "links=both-ways (a pair of entries is one link), links=once (it is two) or links=directed",
                    drawing.ends(lone[0]));
}

}  // namespace

std::vector<std::uint32_t> find_twins(const Drawing& drawing) {
  const auto& edges = drawing.edges;
  const bool pairs_all = drawing.keys.given("links");
  std::vector<std::uint32_t> order;
  for (std::uint32_t at = 0; at < edges.size(); ++at) {
    if (edges[at].arrow || pairs_all) order.push_back(at);
  }
  const auto runs_back = [&](std::uint32_t at) { return edges[at].from > edges[at].to; };
  std::ranges::sort(order, {}, [&](std::uint32_t at) { return std::tuple(cable_of(edges[at]), runs_back(at), at); });
  std::vector<std::uint32_t> twins(edges.size(), no_twin);
  for (auto first = order.begin(); first != order.end();) {
    const auto cable = cable_of(edges[*first]);
    const auto end = std::find_if(first, order.end(), [&](std::uint32_t at) { return cable_of(edges[at]) != cable; });
    const auto first_back = std::find_if(first, end, runs_back);
    for (auto back = first_back; first != first_back && back != end; ++first, ++back) {
      twins[*first] = *back;
      twins[*back] = *first;
    }
    first = end;
  }
  return twins;
}

LinkListing choose_listing(Drawing& drawing, const std::vector<std::uint32_t>& twins) {
  constexpr Choice<LinkListing> listings[] = {
      {"once", LinkListing::once}, {"both-ways", LinkListing::both_ways}, {"directed", LinkListing::directed}};
  std::vector<DrawnEdge> lone;
  for (std::size_t at = 0; at < twins.size(); ++at) {
    if (twins[at] == no_twin && drawing.edges[at].arrow) lone.push_back(drawing.edges[at]);
  }
  const std::size_t paired = twins.size() - std::ranges::count(twins, no_twin);
  const LinkListing listing =
      drawing.keys.given("links") ? drawing.keys.choice("links", listings) : habitual_listing(drawing, lone, paired);
  const std::string pairs = counted(paired / 2, "pair");
  if (listing == LinkListing::directed) {
    drawing.note("Each entry was taken as a one-way channel; links=both-ways makes each a two-way link.");
  } else if (paired == 0) {
    const bool may_be_one_way = !lone.empty() && drawing.arrows != Arrows::both_ends;
    drawing.note("Each link is listed once and runs both ways{}.",
                 may_be_one_way ? "; links=directed takes each entry as a one-way channel" : "");
  } else if (listing == LinkListing::once) {
    drawing.note("Entries listed both ways ({}) were each taken as a link; links=both-ways takes a pair as one.",
                 pairs);
  } else {
    drawing.note("Links listed both ways were taken as one ({} of entries){}; links=once takes each entry as a link.",
                 pairs, lone.empty() ? "" : fmt::format(", and {} listed once run both ways", lone.size()));
  }
  return listing;
}

}  // namespace loadline::topology
