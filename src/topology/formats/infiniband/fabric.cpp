// From the cables that a dump lists to a fabric with a fixed numbering.
#include "topology/formats/assemble.hpp"

namespace loadline::topology {
namespace {

/// A cable runs at the lower of its ends' speeds. An end that knows its speed speaks for one that does not.
void pair_ends(Drawing& drawing) {
  const auto knowledge = [](Speed speed) { return std::tuple(speed.unit, speed.value > 0, -speed.value); };
  const auto twins = find_twins(drawing);
  for (std::size_t at = 0; at < twins.size(); ++at) {
    DrawnEdge& edge = drawing.edges[at];
    if (edge.from == edge.to) continue;
    if (twins[at] == no_twin)
      drawing.refuse_at(edge.line, "the cable from {} is not listed from its other end; check that the file is whole",
                        drawing.ends(edge));
    edge.speed = std::ranges::max(edge.speed, drawing.edges[twins[at]].speed, {}, knowledge);
  }
}

void settle_unknown_rates(Drawing& drawing, std::string_view tool) {
  constexpr double usual_lanes = 4;
  const std::string key = drawing.key("rate");
  const auto given = parse_physical_speed(key);
  if (!key.empty() && !given)
    drawing.refuse_at(0, "rate={} is no rate; give one such as NDR, or the speed of a 4x link, as in 400Gbps", key);
  const auto has = [&](Speed::Unit unit) {
    return std::ranges::any_of(drawing.edges, [&](const DrawnEdge& edge) { return edge.speed.unit == unit; });
  };
  const bool knows_some = has(Speed::Unit::gigabits);
  if (drawing.key("capacity") == "none" || !has(Speed::Unit::unknown)) return;
  for (DrawnEdge& edge : drawing.edges) {
    if (edge.speed.unit != Speed::Unit::unknown) continue;
    if (edge.speed.value == 0) {
      drawing.leave_open(&Unknowns::speeds, edge.line,
                         "the width of the cable from {} is unknown; dump the fabric with a newer {}, or ignore all "
                         "speeds with capacity=none",
                         drawing.ends(edge), tool);
    } else if (given) {
      edge.speed = {edge.speed.value * given->value / usual_lanes, Speed::Unit::gigabits};
    } else if (knows_some) {
      drawing.leave_open(&Unknowns::speeds, edge.line,
                         "the rate of the cable from {} is shown as ???, which means that it is newer than {}, while "
                         "other rates are known; give it with a key such as rate=NDR",
                         drawing.ends(edge), tool);
    }
  }
  if (!drawing.parts.unknown.speeds.empty()) {
    for (DrawnEdge& edge : drawing.edges) edge.speed = {};
  } else if (given) {
    drawing.note("Cables of unknown rate were taken as {}.", key);
  } else {
    drawing.note("Every rate is unknown, so the cables' widths give their capacities.");
  }
}

/// Text that sorts "n2" before "n10": each number loses its leading zeros and gains its length in front.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    std::string_view number = name.substr(0, name.find_first_not_of("0123456789"));
    if (number.empty()) key += name.front();
    name.remove_prefix(std::max<std::size_t>(number.size(), 1));
    if (number.empty()) continue;
    number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
    key += fmt::format("{:04}{}", number.size(), number);
  }
  return key;
}

void rank_naturally(Drawing& drawing) {
  std::vector<std::tuple<std::string, std::uint64_t, std::string_view, NodeIndex>> keys;
  keys.reserve(drawing.nodes.size());
  for (const DrawnNode& node : drawing.nodes) {
    keys.emplace_back(natural_key(node.label.empty() ? node.id : node.label), UINT64_MAX, node.id, keys.size());
  }
  // Some tools give only the GUIDs of an adapter's ports, so the lowest of those stands for it in all of them.
  for (const auto& [port, address] : drawing.addresses) {
    std::uint64_t& guid = std::get<1>(keys[port >> 32]);
    guid = std::min(guid, address.guid);
  }
  std::ranges::sort(keys);
  drawing.ranks.resize(keys.size());
  for (std::uint32_t rank = 0; rank < keys.size(); ++rank) drawing.ranks[std::get<3>(keys[rank])] = rank;
}

/// A link is the nth channel one way and the nth back, so both switches must list their cables in the same order.
void line_up_parallel_cables(Drawing& drawing) {
  const std::vector<DrawnEdge> edges = drawing.edges;
  std::vector<std::uint32_t> places;
  for (std::uint32_t at = 0; at < edges.size(); ++at) {
    if (drawing.ranks[edges[at].from] > drawing.ranks[edges[at].to] && !drawing.has_host(edges[at]))
      places.push_back(at);
  }
  std::vector<std::uint32_t> cables = places;
  std::ranges::sort(places, {}, [&](auto at) { return std::tuple(edges[at].from, edges[at].to, at); });
  std::ranges::sort(cables, {}, [&](auto at) { return std::tuple(edges[at].from, edges[at].to, edges[at].to_port); });
  for (std::size_t at = 0; at < places.size(); ++at) drawing.edges[places[at]] = edges[cables[at]];
}

}  // namespace

void settle_fabric(Drawing& drawing, std::string_view tool) {
  drawing.require_declared();
  pair_ends(drawing);
  if (drawing.nodes.empty()) drawing.refuse_at(0, "the file describes no switch; save {}'s whole output", tool);
  settle_unknown_rates(drawing, tool);
  drawing.arrows = Arrows::both_ends;
  rank_naturally(drawing);
  // Hosts come first, so that their own ports, and not those of the switches, number their terminals.
  std::ranges::sort(drawing.edges, {}, [&](const DrawnEdge& edge) {
    return std::tuple(!drawing.nodes[edge.from].host, drawing.ranks[edge.from], edge.from_port);
  });
  line_up_parallel_cables(drawing);
}

}  // namespace loadline::topology
