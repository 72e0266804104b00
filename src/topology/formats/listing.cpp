// Whether a file's edges are links, halves of links or one-way channels.
#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/tables/lines.hpp"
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

struct Tally {
  std::size_t paired = 0;
  std::size_t lone = 0;
  const DrawnEdge* first_lone = nullptr;
  const DrawnEdge* lone_between_routers = nullptr;
};

Tally tally_arrows(const Drawing& drawing, const std::vector<std::uint32_t>& twins) {
  Tally tally;
  for (std::size_t at = 0; at < twins.size(); ++at) {
    if (twins[at] != no_twin) {
      ++tally.paired;
    } else if (const DrawnEdge& edge = drawing.edges[at]; edge.arrow) {
      if (tally.lone++ == 0) tally.first_lone = &edge;
      if (!drawing.has_host(edge)) tally.lone_between_routers = &edge;
    }
  }
  return tally;
}

LinkListing habitual_listing(Drawing& drawing, const Tally& tally) {
  constexpr std::size_t most_paired_for_each_lone = 4;
  if (tally.lone == 0) return tally.paired == 0 ? LinkListing::once : LinkListing::both_ways;
  const bool has_directions = drawing.arrows == Arrows::declared || drawing.arrows == Arrows::drawn;
  if (has_directions && tally.lone_between_routers != nullptr && arrows_reach_everywhere(drawing))
    return LinkListing::directed;
  if (const DrawnEdge* lone = tally.lone_between_routers; lone != nullptr && drawing.arrows == Arrows::declared) {
    drawing.leave_open(&Unknowns::links, lone->line,
                       "the edge from {} is directed, but by its directions the graph is not connected; give "
                       "links=directed if they are meant, or links=both-ways if every link runs both ways",
                       drawing.ends(*lone));
  }
  if (tally.paired == 0) return LinkListing::once;
  if (drawing.arrows != Arrows::plain) return LinkListing::both_ways;
  if (tally.paired > most_paired_for_each_lone * tally.lone) {
    drawing.refuse_at(tally.first_lone->line,
                      "most links are listed both ways, but not {}; check that the file is whole, or give "
                      "links=both-ways (a pair of entries is one link), links=once (it is two) or links=directed",
                      drawing.ends(*tally.first_lone));
  }
  return LinkListing::once;
}

std::string listing_note(LinkListing listing, const Tally& tally, Arrows arrows) {
  if (listing == LinkListing::directed) {
    return "Each entry was taken as a one-way channel; links=both-ways makes each a two-way link.";
  }
  if (tally.paired == 0) {
    const bool may_be_one_way = tally.lone > 0 && arrows != Arrows::both_ends;
    return fmt::format("Each link is listed once and runs both ways{}.",
                       may_be_one_way ? "; links=directed takes each entry as a one-way channel" : "");
  }
  const std::string pairs = counted(tally.paired / 2, "pair");
  if (listing == LinkListing::once) {
    return fmt::format("Entries listed both ways ({}) were each taken as a link; links=both-ways takes a pair as one.",
                       pairs);
  }
  const std::string rest = tally.lone == 0 ? "" : fmt::format(", and {} listed once run both ways", tally.lone);
  return fmt::format(
      "Links listed both ways were taken as one ({} of entries){}; links=once takes each entry as a link.", pairs,
      rest);
}

}  // namespace

std::vector<std::uint32_t> find_twins(const Drawing& drawing) {
  const auto& edges = drawing.edges;
  std::vector<std::uint32_t> order;
  for (std::uint32_t at = 0; at < edges.size(); ++at) {
    if (edges[at].arrow || drawing.options.links) order.push_back(at);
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
  const Tally tally = tally_arrows(drawing, twins);
  const LinkListing listing = drawing.options.links ? *drawing.options.links : habitual_listing(drawing, tally);
  drawing.notes.push_back(listing_note(listing, tally, drawing.arrows));
  return listing;
}

}  // namespace loadline::topology
