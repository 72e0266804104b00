// The LP of the oblivious routing whose worst permutation is best.
//
// Each pair of routers sends one unit of *flow*. A channel's worst load is a heaviest matching of senders to receivers.
// By duality that is the least sum of *covers*, one for each terminal as a sender and one as a receiver, such that a
// pair's two covers add up to its flow on the channel. Some optimum has all the network's symmetries, so the LP needs
// only one pair, one cover and one channel of each orbit.
#pragma once

#include <array>
#include <optional>

#include "analysis/improve/symmetry.hpp"
#include "analysis/worst_case/hosts.hpp"
#include "loadline/splits.hpp"
#include "lp/halpern.hpp"

namespace loadline::analysis {

struct ObliviousRouting {
  std::vector<std::vector<ChancePath>> paths;  ///< For one pair of each orbit.
  double throughput = 0;                       ///< No permutation saturates the fabric at a lower load.
  double stretch = 1;
  std::size_t all_paths = 0;  ///< Of all pairs.
};

/// A proved limit on every oblivious routing: per_load / throughput + per_stretch * stretch >= least.
struct TradeOffBound {
  double per_load = 0, per_stretch = 0, least = 0;
};

class ObliviousLp {
 public:
  /// `hosts` must be on two routers or more. Throws InputError, with the LP's size, if that is past the limit.
  ObliviousLp(const Topology& network, const Hosts& hosts);

  std::size_t flow_variables() const { return pairs_.size() * channels_; }
  /// Each sets the objective, and keeps the present point as the start.
  void maximise_throughput(double most_stretch);
  void minimise_stretch(double throughput);
  /// One step of PDHG, with diagonal step sizes.
  void step();

  /// Rounds the present point to a routing that keeps to the limit on the stretch.
  ObliviousRouting routing() const;
  /// What the present dual point proves.
  TradeOffBound bound() const;
  /// The paths between two different routers, which are given by their positions in `hosts`.
  std::vector<ChancePath> paths(const ObliviousRouting& routing, std::uint32_t source, std::uint32_t destination) const;

 private:
  struct Pair {
    RouterId source = 0, destination = 0;
    std::uint32_t router_pairs = 0;  ///< In its orbit.
    double terminal_pairs = 0;
    std::vector<std::array<std::uint32_t, 2>> covers;  ///< On each channel, the sender's and the receiver's.
    std::vector<ChannelId> shortest;
  };
  struct Cover {
    std::uint32_t channel_orbit = 0;
    double copies = 0;  ///< In its whole orbit.
  };
  /// Where each kind of variable starts in a point, after the flows. A cover's `earnings` are the sum of the prices of
  /// its pairs.
  struct Layout {
    std::size_t covers = 0, utilisation = 0;
    std::size_t potentials = 0, prices = 0, earnings = 0, channel_prices = 0, hop_price = 0;
  };

  void reduce(const Hosts& hosts);
  void choose_steps();
  void step_pair(std::size_t index, std::span<const double> covers, std::span<double> outflows, double& hops);
  double worst_utilisation(const ObliviousRouting& routing) const;

  Topology network_;
  std::size_t hosts_, channels_;
  double terminals_, unit_ = 0, least_hops_ = 0;
  std::vector<double> capacities_;  ///< In `unit_`, which is their mean.
  std::vector<Symmetry> symmetries_;
  Orbits pair_orbits_, channel_orbits_;
  std::vector<std::uint32_t> pair_of_orbit_;
  std::vector<Pair> pairs_;
  std::vector<Cover> covers_;

  Layout at_;
  std::vector<double> steps_;
  std::optional<lp::Halpern> iteration_;
  double most_stretch_ = HUGE_VAL;
  bool minimises_stretch_ = false;
};

}  // namespace loadline::analysis
