#pragma once

#include <array>
#include <cstdint>

#include "core/random.hpp"

namespace loadline::latency {

/// One channel's queue under an adaptive routing: a birth-death chain whose arrivals fall as it grows, because routers
/// see it and take other paths. Lengths are in packets, and times in the cycles that one packet keeps the channel.
class SteeredQueue {
 public:
  /// Lengths up to 8 are kept apart; from there each range is a quarter wider than the last.
  static constexpr std::uint32_t ranges = 32;

  struct Length {
    std::uint32_t range = 0;
    std::uint32_t packets = 0;
  };

  /// What sets the chain's rates, apart from the routers' choices.
  struct Service {
    double load = 0;    ///< The utilisation that one unit of counted weight stands for.
    double spread = 1;  ///< Half the variance that a busy channel's queue gains in a unit of time.
    double lone = 1;    ///< The speed of a packet that has the channel to itself.
  };

  SteeredQueue() { up_to_.fill(2); }

  Length draw(Random& random) const;
  /// Counts a packet whose router saw the queue at that length.
  void count_look(Length seen, float weight);
  /// Counts one that then chose the channel, and will join the queue after `delay`.
  void count_choice(Length seen, float weight, float delay);
  /// Replaces the chances with the stationary ones for the choices counted so far. `prior_weight` is the weight of one
  /// packet.
  void balance(const Service& service, float prior_weight);

  double utilisation() const { return utilisation_; }
  /// The mean length that an arriving packet finds.
  double found() const { return found_; }
  /// The arrivals at that length, relative to their mean; none past the longest that it reaches.
  float inflow(std::uint32_t packets) const;
  /// Whether it has outgrown the ranges.
  bool overflows() const { return reach_ == ranges && up_to_[ranges - 2] < 0.99F; }

 private:
  struct Range {
    float looks = 0;
    float choices = 0;
  };

  std::uint32_t reach_ = 1;  // The ranges that have any chance.
  std::uint32_t seen_ = 1;   // The ranges up to the longest that was looked at.
  float relaxation_ = 1;     // The time in which the queue forgets its length.
  float remembered_ = 0;     // The choices, each times the correlation of the length it saw with the one it finds,
  float delays_ = 0;         // and those times their delays.
  float utilisation_ = 0;
  float found_ = 0;
  // Apart, since each look at a queue reads the first and writes the second, and mostly their first few entries.
  std::array<float, ranges> up_to_;  // The chance of this range or a shorter one; above 1 from the last that has any.
  std::array<Range, ranges> ranges_;
  std::array<float, ranges> arrivals_{};
};

}  // namespace loadline::latency
