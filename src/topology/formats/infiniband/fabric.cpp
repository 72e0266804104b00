#include "topology/formats/infiniband/fabric.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <numeric>
#include <tuple>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

constexpr double usual_lanes = 4;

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

/// A link is the nth channel one way and the nth back, so both switches must list their cables in the same order.
void line_up_parallel_cables(Drawing& drawing) {
  const std::vector<DrawnEdge> edges = drawing.edges;
  std::vector<std::uint32_t> places;
  for (std::uint32_t at = 0; at < edges.size(); ++at) {
    const auto [from, to] = std::pair(edges[at].from, edges[at].to);
    if (from > to && !drawing.nodes[from].host && !drawing.nodes[to].host) places.push_back(at);
  }
  std::vector<std::uint32_t> cables = places;
  std::ranges::sort(places, {}, [&](auto at) { return std::tuple(edges[at].from, edges[at].to, at); });
  std::ranges::sort(cables, {}, [&](auto at) { return std::tuple(edges[at].from, edges[at].to, edges[at].to_port); });
  for (std::size_t at = 0; at < places.size(); ++at) drawing.edges[places[at]] = edges[cables[at]];
}

}  // namespace

std::uint64_t hexadecimal(std::string_view text) {
  if (text.size() > 2 && (text[1] == '-' || text[1] == 'x' || text[1] == 'X')) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return end == text.data() + text.size() || *end == '(' ? value : 0;
}

std::uint16_t lid_number(std::string_view text) {
  const auto number = parse_integer(text).value_or(0);
  return number > 0 && number <= 0xffff ? number : 0;
}

std::string_view outermost_quoted(std::string_view text, char quote) {
  const auto start = text.find(quote);
  const auto end = text.rfind(quote);
  return start == end ? std::string_view() : trimmed(text.substr(start + 1, end - start - 1));
}

Speed link_speed(std::string_view width, std::string_view rate) {
  // The whole gigabaud of a lane, as iblinkinfo and OpenSM write them.
  constexpr std::pair<int, std::string_view> signalling[] = {
      {2, "sdr"},  {5, "ddr"},   {10, "qdr"},  {14, "fdr"},  {25, "edr"},  {50, "hdr"},
      {53, "hdr"}, {100, "ndr"}, {106, "ndr"}, {200, "xdr"}, {212, "xdr"},
  };
  const auto gigabaud = parse_integer(rate.substr(0, rate.find('.')));
  for (const auto& [number, name] : signalling) {
    if (gigabaud == number) rate = name;
  }
  const auto lanes = parse_integer(width.substr(0, width.find_first_of("xX"))).value_or(0);
  if (lanes <= 0) return {0, Speed::Unit::unknown};
  return parse_physical_speed(fmt::format("{}x{}", lanes, rate))
      .value_or(Speed{static_cast<double>(lanes), Speed::Unit::unknown});
}

void ListedFabric::read_lines(std::string_view text, const std::function<void(std::string_view)>& read) {
  // Mail and web pages turn a dump's blanks into no-break spaces.
  const std::string plain = boost::replace_all_copy(std::string(text), "\xC2\xA0", " ");
  for (Lines lines(plain); lines.next();) {
    line = lines.number();
    if (const auto content = trimmed(lines.text()); !content.empty()) read(content);
  }
}

std::uint32_t ListedFabric::port_number(std::optional<std::string_view> text) const {
  const auto number = text ? parse_integer(*text) : std::nullopt;
  if (!number || *number < 0 || *number > 65535) refuse_cut_line();
  return *number;
}

void ListedFabric::refuse_cut_line() const {
  listed.refuse_at(line, "this is not a whole line of {}'s output; check that the file is whole", tool_);
}

NodeIndex ListedFabric::describe(const DrawnNode& node, std::uint32_t port, Subnet::Address address) {
  const NodeIndex index = listed.node(node.id, line);
  DrawnNode& kept = listed.nodes[index];
  kept.declared = true;
  kept.label = node.label;
  kept.host = node.host;
  kept.service = node.service;
  listed.addresses[port_key(index, node.host ? port : 0)] = address;
  return index;
}

void ListedFabric::add_cable(NodeIndex from, std::uint32_t from_port, NodeIndex to, std::uint32_t to_port,
                             Speed speed) {
  if (const auto [earlier, is_new] = line_of_port_.try_emplace(port_key(from, from_port), line); !is_new) {
    listed.refuse_at(line, "port {} of {} already has a cable, on line {}; keep one", from_port,
                     excerpt(listed.nodes[from].id), earlier->second);
  }
  DrawnEdge& edge = listed.add_edge(from, to, line);
  edge.from_port = from_port;
  edge.to_port = to_port;
  edge.speed = speed;
}

// A cable runs at the lower of its ends' speeds. An end that knows its speed speaks for one that does not.
void ListedFabric::pair_ends() {
  const auto knowledge = [](Speed speed) { return std::tuple(speed.unit, speed.value > 0, -speed.value); };
  const auto twins = find_twins(listed);
  for (std::size_t at = 0; at < twins.size(); ++at) {
    DrawnEdge& edge = listed.edges[at];
    if (edge.from == edge.to) continue;
    if (twins[at] == no_twin) {
      listed.refuse_at(edge.line, "the cable from {} is not listed from its other end; check that the file is whole",
                       listed.ends(edge));
    }
    edge.speed = std::ranges::max(edge.speed, listed.edges[twins[at]].speed, {}, knowledge);
  }
}

void ListedFabric::settle_unknown_rates(Drawing& drawing) {
  const std::string& key = drawing.options.rate;
  const auto given = parse_physical_speed(key);
  if (!key.empty() && !given) {
    listed.refuse_at(0, "rate={} is no rate; give one such as NDR, or the speed of a 4x link, as in 400Gbps", key);
  }
  const auto has = [](Speed::Unit unit) { return [unit](const DrawnEdge& edge) { return edge.speed.unit == unit; }; };
  const bool knows_some = std::ranges::any_of(listed.edges, has(Speed::Unit::gigabits));
  if (drawing.options.capacity == "none" || std::ranges::none_of(listed.edges, has(Speed::Unit::unknown))) return;
  for (DrawnEdge& edge : listed.edges) {
    if (edge.speed.unit != Speed::Unit::unknown) continue;
    if (edge.speed.value == 0) {
      drawing.leave_open(&Unknowns::speeds, edge.line,
                         "the width of the cable from {} is unknown; dump the fabric with a newer {}, or ignore all "
                         "speeds with capacity=none",
                         listed.ends(edge), tool_);
    } else if (given) {
      edge.speed = {edge.speed.value * given->value / usual_lanes, Speed::Unit::gigabits};
    } else if (knows_some) {
      drawing.leave_open(&Unknowns::speeds, edge.line,
                         "the rate of the cable from {} is shown as ???, which means that it is newer than {}, while "
                         "other rates are known; give it with a key such as rate=NDR",
                         listed.ends(edge), tool_);
    }
  }
  if (!drawing.unknown.speeds.empty()) {
    for (DrawnEdge& edge : listed.edges) edge.speed = {};
    return;
  }
  drawing.notes.push_back(given ? fmt::format("Cables of unknown rate were taken as {}.", key)
                                : "Every rate is unknown, so the cables' widths give their capacities.");
}

std::vector<NodeIndex> ListedFabric::natural_order() const {
  // Some tools give only the GUIDs of an adapter's ports, so the lowest of those stands for it in all of them.
  std::vector<std::tuple<std::string, std::uint64_t, std::string_view>> keys;
  keys.reserve(listed.nodes.size());
  for (const DrawnNode& node : listed.nodes)
    keys.emplace_back(natural_key(node.label.empty() ? node.id : node.label), UINT64_MAX, node.id);
  for (const auto& [port, address] : listed.addresses) {
    std::uint64_t& guid = std::get<1>(keys[port >> 32]);
    guid = std::min(guid, address.guid);
  }
  std::vector<NodeIndex> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](NodeIndex one, NodeIndex other) { return keys[one] < keys[other]; });
  return order;
}

void ListedFabric::assemble(Drawing& drawing) {
  listed.require_declared("node");
  pair_ends();
  if (listed.nodes.empty()) listed.refuse_at(0, "the file describes no switch; save {}'s whole output", tool_);
  settle_unknown_rates(drawing);

  drawing.arrows = Arrows::both_ends;
  std::vector<NodeIndex> renumbered(listed.nodes.size());
  for (const NodeIndex node : natural_order()) {
    renumbered[node] = drawing.node(listed.nodes[node].id, listed.nodes[node].line);
    drawing.nodes[renumbered[node]] = listed.nodes[node];
  }
  for (const auto& [port, address] : listed.addresses)
    drawing.addresses[port_key(renumbered[port >> 32], static_cast<std::uint32_t>(port))] = address;
  for (DrawnEdge edge : listed.edges) {
    if (std::uint32_t& free_ports = switch_ports[edge.from]; free_ports > 0) --free_ports;
    edge.from = renumbered[edge.from];
    edge.to = renumbered[edge.to];
    drawing.edges.push_back(edge);
  }
  for (const auto& [node, free_ports] : switch_ports) drawing.unused_ports += free_ports;
  // Hosts come first, so that their own ports, and not those of the switches, number their terminals.
  std::ranges::sort(drawing.edges, {}, [&](const DrawnEdge& edge) {
    return std::tuple(!drawing.nodes[edge.from].host, edge.from, edge.from_port);
  });
  line_up_parallel_cables(drawing);
}

std::optional<Reader> infiniband_format(std::string_view line) {
  if (is_subnet_list_line(line)) return read_subnet_list;
  if (is_iblinkinfo_line(line)) return read_iblinkinfo;
  if (is_ibnetdiscover_line(line)) return read_ibnetdiscover;
  return std::nullopt;
}

}  // namespace loadline::topology
