#pragma once

#include <array>

#include "latency/allocation.hpp"
#include "latency/levels.hpp"

namespace loadline::latency {

/// How the other links of their routes affect the packets on one link, weighted by their traffic.
struct RouteEffects {
  float weight = 0;
  Levels elsewhere{};  ///< The crowding on their other links that slows them here.
  float cycles_alone = 0;
  float stalled = 0;  ///< Cycles for which they hold a VC here while their head waits further on.
};

/// How the packets that hold a link's VCs share its cycles. It refers to the plan.
class Sharing {
 public:
  explicit Sharing(const Plan& plan);

  std::size_t levels() const { return levels_; }
  float slowdown(std::size_t level) const { return slowdowns_[level]; }

  /// Finds how long each link's VCs are held, if its packets are slowed by `effects`.
  const Holding& find_holding(std::span<const RouteEffects> effects, const Allocation& allocation);
  /// Finds each link's crowding, once `allocation` has been updated with those holding times.
  void find_crowding(const Allocation& allocation);

  const Levels& crowding(LinkId link) const { return links_[link].crowding; }
  /// The mean count of packets whose flits are crossing the link.
  float moving(LinkId link) const { return links_[link].moving; }
  /// The mean cycles for which each of them does, or 0 in an empty network.
  float passage(LinkId link) const { return links_[link].passage; }

 private:
  struct Link {
    Levels crowding{};
    float moving = 0;
    float passage = 0;
    float idle = 0;  ///< How long a VC is held with no flit to send, in units of a lone packet's passage.
    std::span<const Feed> feeds;
  };

  float inflow_beside(LinkId link, std::uint32_t moving) const;
  void share_cycles(LinkId link, const Levels& elsewhere, float alone);
  template <class Use>
  void for_each_split(LinkId link, std::uint32_t held, const Use& use) const;
  void find_releases(LinkId link, float alone);
  void thin_inflow(LinkId link);
  void find_arrival_correlation(LinkId link, std::span<const float> held);

  const Plan& plan_;
  std::uint32_t vcs_;
  float flits_;
  std::size_t levels_;
  std::array<float, most_levels> slowdowns_{};
  std::vector<Link> links_;
  Holding holding_;
  // By link, and then by a count of moving packets.
  std::vector<double> weights_;  // The product form's term for them.
  ByCount level_of_;             // The speed level that they allow each other, which may be fractional.
  /// How likely a packet that gets a VC is to find so many given others there, relative to a Poisson stream's.
  ByCount correlation_;
};

}  // namespace loadline::latency
