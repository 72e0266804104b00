#pragma once

#include "study/running/runner.hpp"
#include "topology/cost.hpp"

namespace loadline::study {

struct CompareOptions {
  Case base;  ///< What all cases have in common. `run.optimal` asks for each score's share of the optimum.
  std::vector<std::string> patterns;
  std::vector<Routing> routings = {Routing::ugal};
  std::uint32_t seeds = 1;  ///< Whatever is random takes this many seeds, from the base's up.
  topology::CostModel cost;
  bool has_router = false;  ///< The user described a router, so every routing that one can run is simulated.

  bool simulates(const Routing& routing) const {
    return !routing.algorithm().has_lp() || (has_router && routing.algorithm().has_router());
  }
};

/// One network under one pattern and routing. Throughputs are flits per cycle for the busiest sender, and means are
/// over the seeds.
struct Score {
  std::string traffic;
  Routing routing = Routing::ugal;
  std::uint32_t runs = 0;     ///< The seeds that gave a result.
  std::uint32_t missing = 0;  ///< The seeds that gave none.
  std::string reason;         ///< Why the first of those gave none.
  double mean = 0;
  double least = HUGE_VAL;
  double most = 0;
  double error = 0;      ///< Of the simulator's search; 0 for an LP.
  double per_cable = 0;  ///< Flits per cycle that all terminals deliver together, for each cable.
  double per_port = 0;
  bool is_limited_by_terminals = false;  ///< With some seed.
  std::optional<double> fabric;          ///< The channels' limit alone, where it was solved.
  std::optional<double> share_of_optimal;
  bool sampled = false;
  std::shared_ptr<const Solution> first;  ///< With the first seed, and with its loads.
  std::optional<std::uint32_t> rank;      ///< Among the networks. Scores within the gap or the error share one.

  /// The seeds that gave no result may be the hardest, so without them the figures mean nothing.
  bool is_complete() const { return runs > 0 && missing == 0; }
  /// A sentence's end for a score that is not complete.
  std::string failure() const;
};

/// A network as the first seed builds it.
struct Candidate : Network {
  std::optional<std::uint32_t> diameter;  ///< Empty if it is not connected, or too large.
  topology::Cost cost;
  std::vector<Score> scores;  ///< By pattern, then routing.

  /// What its throughputs are multiplied by to compare them: its Gb/s, or 1 if it has no unit.
  double unit() const { return topology.parts().gbps.value_or(1); }
  /// What all terminals deliver together, in that unit. It is 0 unless the score is complete.
  double delivered(const Score& score) const { return score.per_port * bill.ports * unit(); }
};

struct Comparison {
  std::vector<Candidate> candidates;
  std::vector<std::string> warnings;
  bool stopped = false;  ///< A time limit or an interrupt came first; solves that did not end are left out.
};

/// What makes a ranking of these unfair, in sentences.
std::vector<std::string> unfairness(const std::vector<Candidate>& all, const CompareOptions& options);
/// The same for networks of different families.
std::vector<std::string> warnings_across_families(bool has_coarse_model, bool has_adversarial);

/// Throws InputError if a topology or a pattern is wrong in itself, or if only some networks have a speed in Gb/s. A
/// pattern or routing that does not apply to one network gives a score with a reason.
Comparison compare_networks(const std::vector<std::string>& specs, const CompareOptions& options,
                            const Deadline& deadline);

}  // namespace loadline::study
