#pragma once

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

/// How the groups of a dragonfly or a Dragonfly+ are wired to each other.
class GlobalLinks {
 public:
  /// g, arrangement, local and global. `ports` names the product that counts a group's global ports.
  static std::vector<Parameter> parameters(const std::string& ports);

  /// `routers` of each group have h global ports each. Throws InputError if they cannot reach every other group.
  GlobalLinks(const Settings& settings, std::uint32_t routers);

  std::uint32_t groups() const { return groups_; }
  double channels() const { return static_cast<double>(groups_) * wired_; }
  std::uint64_t unused_ports() const { return groups_ * (std::uint64_t{routers_} * ports_each_ - wired_); }
  /// Adds one router's global channels, in the order of its ports. The routers that have such ports are numbered group
  /// by group from `first`.
  void add_channels(TopologyParts& parts, RouterId router, RouterId first) const;

 private:
  enum class Arrangement { absolute, relative, circulant };
  struct Port {
    std::uint32_t group = 0;
    std::uint32_t number = 0;
  };
  /// The other end of a port, within one round of `groups - 1` ports.
  Port far_end(Port near) const;

  std::uint32_t routers_;
  std::uint32_t ports_each_;
  std::uint32_t groups_;
  std::uint64_t wired_;
  Arrangement arrangement_;
  double capacity_;
};

/// The setting `local` or `global`.
double capacity_setting(const Settings& settings, std::string_view key);

}  // namespace loadline::topology
