#pragma once

#include <memory>
#include <span>
#include <vector>

#include "latency/routes.hpp"
#include "latency/steered_queue.hpp"
#include "sim/fabric.hpp"

// From here on, a link stands for all of its orbit, and has the orbit's number.
namespace loadline::latency {

/// A row for each link, with an entry for each count of its VCs from none to all.
class ByCount {
 public:
  ByCount(std::size_t links, std::uint32_t vcs) : width_(vcs + 1), values_(width_ * links) {}

  std::span<float> operator[](LinkId link) { return {&values_[link * width_], width_}; }
  std::span<const float> operator[](LinkId link) const { return {&values_[link * width_], width_}; }

 private:
  std::size_t width_;
  std::vector<float> values_;
};

/// How long packets keep their VCs.
struct Holding {
  ByCount releases;  ///< VCs freed per cycle, when that many are held.
  ByCount inflow;    ///< In proportion to the rate at which heads come, when that many are held.
};

/// How likely a head is to wait when it requests a VC, and for how long.
struct Blocking {
  float blocked = 0;  ///< The chance that every VC that would do is held.
  float wait = 0;     ///< Mean cycles until it gets one, if so.
  float odds = 1;     ///< How much likelier this hop is than in the empty network in which routes were drawn.
};

/// The mean wait of a blocked head for one of `vcs` that together come free at the rate `releases`, of which earlier
/// waiters take `waiter_rate`. Packets are of one length, so it is the least of `vcs` uniform remainders.
inline float wait_when_blocked(float vcs, float releases, float waiter_rate) {
  return vcs / (vcs + 1) / (releases - waiter_rate);
}

/// The occupancy of the VCs at one load.
class Allocation {
 public:
  Allocation(std::size_t links, std::uint32_t vcs) : rates(links), drained(links), held(links, vcs) {}
  virtual ~Allocation() = default;

  /// One iteration toward the occupancy that `holding` implies. False if some queue for VCs grows without end.
  virtual bool update(const Holding& holding) = 0;

  std::vector<float> rates;           ///< Packets per cycle on each link, divided by its capacity.
  std::vector<float> drained;         ///< The share of them whose VC is not reused before its buffer is empty.
  ByCount held;                       ///< The chance of each count.
  std::vector<Blocking> blocking_of;  ///< For each request.
};

/// The part of the model of one routing and demand that does not depend on the load. It refers to the fabric and the
/// demand.
class Plan {
 public:
  Plan(const Fabric& network, const Demand& traffic, bool merge)
      : fabric(network), demand(traffic), orbits(fabric, demand, merge) {}
  virtual ~Plan() = default;
  /// An empty network that is about to get `load`.
  virtual std::unique_ptr<Allocation> start(double load) const = 0;

  std::size_t links() const { return orbits.links().size(); }

  const Fabric& fabric;
  const Demand& demand;
  Orbits orbits;
  Routes routes;
  std::vector<double> loads;  ///< Flits per cycle on each link when the busiest sender offers 1, before any adaptation.
};

/// Duato's routing on an intact torus or mesh. Null if `deadline` stops it.
std::unique_ptr<Plan> adaptive_plan(const Fabric& fabric, const Demand& demand, std::uint64_t seed,
                                    const Deadline& deadline);

/// What a routing does to each channel.
struct ChannelUse {
  std::vector<double> loads;             ///< Flits per cycle when the busiest sender offers 1.
  std::span<const SteeredQueue> queues;  ///< Those by which it chooses, if it does. The plan refers to them.
};

/// A routing whose path is fixed at the source. Null if `deadline` stops it.
std::unique_ptr<Plan> fixed_plan(const Fabric& fabric, const Demand& demand, const sim::RouteRules& rules,
                                 ChannelUse use, std::uint64_t seed, const Deadline& deadline);

}  // namespace loadline::latency
