#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/deadline.hpp"
#include "latency/orbits.hpp"
#include "routing/grid_ports.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::latency {

/// A link that brings a head closer.
struct Option {
  std::uint32_t link = 0;  ///< Its orbit.
  std::uint32_t port = 0;  ///< Twice its axis, and one more if it leads backward.
  float escape = 0;        ///< The share of the heads whose escape VC is on it.
};

/// What a head may do at one orbit of routers. All destinations that leave it the same choice share one.
struct Situation {
  std::uint32_t first_option = 0;
  std::uint32_t options = 0;
};

/// The choices of Duato's routing on an intact torus or mesh. It refers to the fabric and the orbits.
class Choices {
 public:
  /// Throws InputError if there are too many pairs of a router and an orbit. It is incomplete if `deadline` stops it.
  Choices(const Fabric& fabric, const Demand& demand, const Orbits& orbits, const Deadline& deadline);

  std::span<const Situation> situations() const { return situations_; }
  std::span<const Option> options() const { return options_; }
  std::span<const Option> options_of(const Situation& situation) const {
    return options().subspan(situation.first_option, situation.options);
  }
  /// The two routers must differ, and some traffic must be able to be in that situation.
  const Situation& at(RouterId router, RouterId destination) const;
  ChannelId channel(RouterId router, const Option& option) const {
    return ports_.step(router, ports_.axes()[option.port / 2], option.port % 2 == 0);
  }

  std::uint32_t escape_vcs() const { return ports_.kind() == Grid::Kind::mesh ? 1 : 2; }
  /// For each orbit of links, the share of the escaping heads that request the more used of its escape VCs.
  float first_escape_share(std::uint32_t link) const { return first_escape_share_[link]; }

  /// The flits per cycle that come into each situation at load 1, if each option is taken with its entry of `chances`.
  std::vector<float> arrivals(std::span<const float> chances) const;

 private:
  /// A router that some traffic to one destination may pass.
  struct Visit {
    RouterId router = 0;
    std::uint32_t situation = 0;
    float starting = 0;  ///< The traffic that starts there.
  };

  /// Bit 0: the way forward brings a head closer along the axis; bit 1: the way back does.
  unsigned ways(std::uint32_t size, std::uint32_t from, std::uint32_t to) const;
  std::uint64_t key_of(RouterId router, RouterId destination) const;
  std::uint32_t add_situation(RouterId router, RouterId destination);
  std::vector<RouterId> farthest_first(RouterId destination) const;
  void add_visits(RouterId destination, std::span<const Flow> flows);
  void find_escape_shares(const traffic::RouterTraffic& traffic);

  const Orbits& orbits_;
  routing::GridPorts ports_;
  RouterId routers_;
  std::size_t port_count_;
  std::vector<std::uint32_t> positions_;  // By router, then axis.
  std::vector<RouterId> neighbours_;      // By router, then port.
  std::unordered_map<std::uint64_t, std::uint32_t> known_;
  std::vector<Situation> situations_;
  std::vector<Option> options_;
  std::vector<std::vector<Visit>> visits_;  // For one destination of each orbit.
  std::vector<float> first_escape_share_;
};

}  // namespace loadline::latency
