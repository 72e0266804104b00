#pragma once

#include <optional>

#include "sim/experiment.hpp"
#include "sim/link_trends.hpp"
#include "sim/statistics.hpp"

namespace loadline::sim {

/// Cycles and packets are for 1-flit packets, and grow with the square root of a packet's flits.
struct ScheduleParameters {
  double flit_hop_budget = 20e6;
  double shortest_cycles = 4'500;
  double longest_cycles = 30'000;
  double least_crossings = 40;   ///< Of the empty network.
  double ample_crossings = 100;  ///< Within the budget.
  double enough_packets = 10'000;
  double slow_load = 0.3;  ///< Below it, a search's runs are longer in proportion.
  double window_ratio = 3;
  double first_part = 1.0 / 27;  ///< Of the full length, at which the first window ends.

  double thin_link_packets = 15'000;      ///< A busy link should have room for so many, within the budget.
  double least_thin_link_packets = 3000;  ///< And a full one for so many, within several budgets.
  double thin_link_budgets = 5;
  double idle_terminal_cost = 0.02;  ///< In flit-hops a cycle.
  double idle_cycle_cost = 1;

  double local_routing_lengths = 8;  ///< How long a routing that sees only its own queues may take to divert.
  /// A routing that sees all queues steers by their differences, which take longer to build up in a larger network. A
  /// run goes on to so many lengths if its shortfall is below the first of these, and fell by the second in a window.
  double steering_lengths = 2;
  double settling_shortfall = 0.04;
  double settling_decay = 0.75;
  double provisional_part = 0.3;  ///< From here, a search may set a run aside that looks carried.
  double least_latency_part = 0.2;
  double latency_error = 0.005;
  double plainly_carried_share = 0.995;
  double plainly_carried_raw_share = 0.97;
  std::size_t least_batches_to_lose = 6;
  double losing_margin = 1.25;           ///< For a backlog that may yet shrink before its window ends.
  double least_thin_link_part = 0.1;     ///< Before it, a load that may fill a thin link is not plainly carried.
  double least_full_link_packets = 100;  ///< If a link that may be full had room for fewer, no load is shown stable.
};

/// What one window found.
struct Findings {
  WorstShare senders;
  LinkTrends links;

  bool filling() const { return links.share < required_share; }
};

/// Decides how long a run goes on. Each window is the warm-up of the next.
class Schedule {
 public:
  Schedule(const Testbed& testbed, double load, Purpose purpose);

  /// A run that a search had set aside is to go on to its full length.
  void confirm() { purpose_ = Purpose::confirming; }
  Cycle first_end() const;
  /// Whether the window that ended at `now` was long enough to show the status that it found.
  bool is_conclusive(Cycle now, const Simulation& result, const Findings& found) const;
  /// Where the window after the one that ended at `now` ends, if there is to be one.
  std::optional<Cycle> next_end(Cycle now, const Simulation& result, const Findings& found);
  /// Whether a search need not finish a window, as a backlog has already grown by more than the last window may show.
  bool is_lost(std::span<const SenderCounts> samples) const;
  /// Whether a run that ends at `now` has had its full length.
  bool is_complete(Cycle now) const;
  /// Whether a link is so thin that it sets the length.
  bool is_stretched() const { return length_ > usual_length_; }
  /// Whether the run keeps to the window that the user gave. A search goes on where that window is not conclusive.
  bool is_given() const { return is_given_; }

 private:
  double usual_length() const;
  double length_for(const LinkTrends& links) const;
  double settling_cycles(const Findings& found, bool for_worst_sender) const;
  bool may_end_early(Cycle now, const Simulation& result, const Findings& found) const;

  const Fabric& fabric_;
  const double load_;
  Purpose purpose_;
  const double flits_per_cycle_;
  const double flit_hops_per_cycle_;
  const double burstiness_;
  const double usual_length_;
  double length_;
  bool is_given_;
  const bool overloads_terminals_;  ///< Worked out only for a given window.
  double last_shortfall_ = 1;
  std::size_t windows_ = 0;
};

}  // namespace loadline::sim
