#pragma once

#include <vector>

#include "core/random.hpp"
#include "loadline/traffic.hpp"
#include "sim/state.hpp"

namespace loadline::sim {

/// Draws the destinations of a demand's packets. Safe to share between threads.
class Destinations {
 public:
  explicit Destinations(const Demand& demand);
  /// `sender` must have traffic.
  TerminalId draw(TerminalId sender, Random& random) const;

 private:
  struct Range {
    double cumulative_rate;
    TerminalRange receivers;
  };
  std::vector<std::size_t> first_range_;
  std::vector<Range> ranges_;
};

/// The creation times of a Bernoulli source's packets. They are drawn as the packets are taken, so a source's queue
/// needs no memory however long it grows.
class BernoulliClock {
 public:
  /// A rate above one packet per cycle makes several trials a cycle.
  BernoulliClock(double packets_per_cycle, Random random) : random_(random) { restart(packets_per_cycle, 0); }

  /// Drops the packets that wait, and starts again at cycle `now`.
  void restart(double packets_per_cycle, Cycle now);
  /// When the packet at the front of the queue is created.
  Cycle next() const { return next_; }
  std::uint64_t taken() const { return taken_; }
  void take() {
    ++taken_;
    draw();
  }

 private:
  void draw();

  Random random_;
  double trials_per_cycle_ = 1;
  double failure_chance_ = 1;
  double gap_scale_ = 0;
  double trial_ = -1;
  Cycle next_ = never;
  std::uint64_t taken_ = 0;
};

}  // namespace loadline::sim
