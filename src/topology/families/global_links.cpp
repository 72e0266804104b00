#include "topology/families/global_links.hpp"

#include <algorithm>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "topology/building.hpp"

namespace loadline::topology {

std::vector<Parameter> GlobalLinks::parameters(const std::string& ports) {
  return {{"g", "N", "groups; " + ports + "+1 unless given"},
          {"arrangement", "NAME", "absolute, relative or circulant", "absolute"},
          {"local", "X", "capacity of a local channel", "1"},
          {"global", "X", "capacity of a global channel", "1"}};
}

double capacity_setting(const Settings& settings, std::string_view key) { return settings.number(key, 1e-6, 1e6); }

GlobalLinks::GlobalLinks(const Settings& settings, std::uint32_t routers)
    : routers_(routers), ports_each_(count_setting(settings, "h")), capacity_(capacity_setting(settings, "global")) {
  static constexpr Choice<Arrangement> arrangements[] = {
      {"absolute", Arrangement::absolute}, {"relative", Arrangement::relative}, {"circulant", Arrangement::circulant}};
  arrangement_ = settings.choice("arrangement", arrangements);
  const std::uint64_t ports = std::uint64_t{routers} * ports_each_;
  groups_ = count_setting(settings, "g", ports + 1);
  if (groups_ < 2 || groups_ > ports + 1) {
    refuse("{} is {}, but a group's {} global ports must reach every other group; give g from 2 to {}",
           settings.place("g"), groups_, ports, ports + 1);
  }
  wired_ = ports / (groups_ - 1) * (groups_ - 1);
}

GlobalLinks::Port GlobalLinks::far_end(Port near) const {
  const auto [i, k] = near;
  if (arrangement_ == Arrangement::absolute) return k < i ? Port{k, i - 1} : Port{k + 1, i};
  if (arrangement_ == Arrangement::relative) return {(i + k + 1) % groups_, groups_ - 2 - k};
  const std::uint32_t ahead = k % 2 == 0 ? k / 2 + 1 : groups_ - (k / 2 + 1);
  return {(i + ahead) % groups_, (k ^ 1) == groups_ - 1 ? k : k ^ 1};
}

void GlobalLinks::add_channels(TopologyParts& parts, RouterId router, RouterId first) const {
  check_stop();
  const std::uint64_t first_port = std::uint64_t{(router - first) % routers_} * ports_each_;
  for (std::uint64_t port = first_port; port < std::min(first_port + ports_each_, wired_); ++port) {
    const auto k = static_cast<std::uint32_t>(port % (groups_ - 1));
    const Port far = far_end({(router - first) / routers_, k});
    const auto far_router = static_cast<RouterId>((port - k + far.number) / ports_each_);
    parts.channels.push_back({router, first + far.group * routers_ + far_router, capacity_, 1});
  }
}

}  // namespace loadline::topology
