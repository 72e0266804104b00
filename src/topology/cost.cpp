#include "topology/cost.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "topology/hosts.hpp"
#include "topology/links.hpp"
#include "topology/search.hpp"

namespace loadline::topology {
namespace {

/// In metres. The slack is what a cable needs inside the racks at its ends.
constexpr double rack_width = 0.6, row_pitch = 2.4, cable_slack = 2;

/// Routers stand in the order of their hosts' numbers, and one with no hosts amid its neighbours that are nearer to
/// some.
std::vector<RouterId> floor_order(const Topology& network, const HostPorts& hosts) {
  std::vector<double> sums(network.routers()), counts(network.routers());
  std::vector<RouterId> order;
  for (const Port& port : hosts.all()) {
    sums[port.router] += port.host;
    if (++counts[port.router] == 1) order.push_back(port.router);
  }
  const auto place = [&](RouterId router) { return counts[router] > 0 ? sums[router] / counts[router] : HUGE_VAL; };
  BreadthFirst search(network.routers());
  for (const RouterId router : search.restart(network, order)) {
    for (const RouterId next : network.successors(router)) {
      if (search.hops[next] <= search.hops[router]) continue;
      sums[next] += place(router);
      ++counts[next];
    }
  }
  order.resize(network.routers());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](RouterId router) { return hosts.is_scale_up(router); });
  std::ranges::stable_sort(order, {}, place);
  return order;
}

/// A router takes a slot, and so does each of its terminals. A router, or a dragonfly's group, that does not fit in the
/// rest of a rack starts the next.
std::vector<std::uint32_t> racks_of_routers(const Topology& network, std::uint32_t rack_slots) {
  std::vector<std::uint32_t> slots(network.routers(), 1), racks(network.routers());
  for (const Terminal& terminal : network.terminals()) ++slots[terminal.router];
  const std::uint32_t group = network.parts().group_size;
  const std::uint32_t planes = network.parts().copies ? network.parts().copies->planes : 1;
  std::uint64_t used = 0;
  for (const RouterId router : floor_order(network, HostPorts(network.parts()))) {
    const bool starts_group = group > 0 && router % group == 0 && slots[router] > 1;
    const std::uint64_t needed = starts_group ? std::uint64_t{group} * (slots[router] + planes - 1) : slots[router];
    if (const auto filled = used % rack_slots; filled > 0 && filled + needed > rack_slots) used += rack_slots - filled;
    racks[router] = used / rack_slots;
    used += slots[router];
  }
  return racks;
}

struct CostOption {
  const char* name;
  const char* value_name;
  const char* help;
  double CostModel::*member;
};

constexpr CostOption cost_options[] = {
    {"router-cost", "PRICE", "of a router, without its ports", &CostModel::router},
    {"port-cost", "PRICE", "of a router port in use", &CostModel::port},
    {"copper-cost", "PRICE", "of a copper cable of capacity 1, without its length", &CostModel::copper},
    {"copper-metre-cost", "PRICE", "of each metre of it", &CostModel::copper_metre},
    {"optical-cost", "PRICE", "of an optical cable of capacity 1, without its length", &CostModel::optical},
    {"optical-metre-cost", "PRICE", "of each metre of it", &CostModel::optical_metre},
    {"copper-reach", "METRES", "longer cables are optical", &CostModel::copper_reach},
    {"router-watts", "W", "the power of a router, without its ports", &CostModel::router_watts},
    {"port-watts", "W", "the power of a router port of capacity 1", &CostModel::port_watts},
    {"optical-watts", "W", "the power of an optical cable of capacity 1", &CostModel::optical_watts},
};

const Topology& as_bought(const Topology& network) {
  return network.parts().intact ? *network.parts().intact : network;
}

}  // namespace

Parameter rack_parameter() {
  return whole_number(1, 1e9,
                      {"rack", "N", "the routers and terminals that a rack holds together, which sets cables' lengths",
                       std::to_string(usual_rack_slots)});
}

std::vector<double> cable_lengths(const Topology& network, std::uint32_t rack_slots) {
  if (network.channels().empty()) return {};
  const std::vector<std::uint32_t> racks = racks_of_routers(as_bought(network), rack_slots);
  // The floor is about square, and every second row runs backwards, so that consecutive racks are neighbours.
  const int in_row = std::ceil(std::sqrt((std::ranges::max(racks) + 1) * row_pitch / rack_width) - 1e-9);
  const auto row = [&](int rack) { return rack / in_row; };
  const auto column = [&](int rack) { return row(rack) % 2 == 0 ? rack % in_row : in_row - 1 - rack % in_row; };
  std::vector<double> lengths;
  for (const Channel& channel : network.channels()) {
    if (channel.length == unclear_length) {
      refuse(
          "{}: the length of the link {} is not plainly a number of m, cm, km or ft; correct it, or give length=none",
          network.parts().name, network.channel_name(lengths.size()));
    }
    const int from = racks[channel.from], to = racks[channel.to];
    const double apart = rack_width * std::abs(column(from) - column(to)) + row_pitch * std::abs(row(from) - row(to));
    lengths.push_back(channel.length > 0 ? channel.length : cable_slack + apart);
  }
  return lengths;
}

CostModel CostModel::at_speed_of(const Topology& network) const {
  CostModel model = *this;
  if (!gbps) model.gbps = network.parts().gbps;
  return model;
}

Cost CostModel::of(const Topology& network) const {
  const Topology& bought = as_bought(network);
  const double unit = gbps && bought.parts().gbps ? *bought.parts().gbps / *gbps : 1;
  Cost cost{router * bought.routers(), router_watts * bought.routers()};
  const std::vector<double> lengths = cable_lengths(bought);
  for (const auto [forth, one_back] : links_of(bought)) {
    const ChannelId back = one_back == no_channel ? forth : one_back;
    const double speed = unit * std::max(bought.channels()[forth].capacity, bought.channels()[back].capacity);
    const double metres = std::max(lengths[forth], lengths[back]);
    const bool is_optical = metres > copper_reach * (1 + 1e-9);
    const double by_kind = is_optical ? optical + optical_metre * metres : copper + copper_metre * metres;
    cost.price += 2 * port + cable.value_or(speed * by_kind);
    cost.watts += speed * (2 * port_watts + (is_optical ? optical_watts : 0));
    cost.optical_cables += is_optical ? 1 : 0;
    cost.metres += metres;
  }
  const HostPorts hosts(bought.parts());
  for (const Port& own : hosts.all()) {
    if (hosts.is_scale_up(own.router)) continue;
    cost.price += port;
    cost.watts += unit * own.speed * port_watts;
  }
  // Equal networks must cost the same, in whichever order their cables were added up.
  cost.price = *parse_number(fmt::format("{:.10g}", cost.price));
  return cost;
}

std::string CostModel::note() const {
  const std::string start = fmt::format("Cost is {} per router and {} per router port in use.", router, port);
  if (cable) return fmt::format("{} A cable between routers costs {}.", start, *cable);
  return fmt::format(
      "{} A cable of {} costs {} + {} per metre up to {} m (copper), and {} + {} per metre beyond (optical).", start,
      gbps ? fmt::format("{:g} Gb/s", *gbps) : "capacity 1", copper, copper_metre, copper_reach, optical,
      optical_metre);
}

std::vector<Parameter> cost_parameters() {
  std::vector<Parameter> parameters;
  for (const auto& [name, value_name, help, member] : cost_options)
    parameters.push_back(real_number(0, 1e12, {name, value_name, help, fmt::format("{}", CostModel().*member)}));
  parameters.insert(
      parameters.begin() + 2,
      real_number(0, 1e12, {"cable-cost", "PRICE", "of any cable between routers, in place of the next four"}));
  return parameters;
}

CostModel cost_model_from(const Settings& settings) {
  CostModel model;
  for (const CostOption& option : cost_options) model.*option.member = settings.number(option.name);
  if (!settings.given("cable-cost")) return model;
  model.cable = settings.number("cable-cost");
  for (const char* name : {"copper-cost", "copper-metre-cost", "optical-cost", "optical-metre-cost"}) {
    if (settings.given(name))
      refuse("‹cable-cost› is one price for every cable, so ‹{}› has no use; give only one", name);
  }
  return model;
}

}  // namespace loadline::topology
