#pragma once

#include "collective/plan/plan.hpp"
#include "collective/timing/step_loads.hpp"
#include "core/deadline.hpp"
#include "routing/forwarding/computed.hpp"

// What the ways of choosing routes share.
namespace loadline::collective {

/// A schedule's distinct steps, written out, with its pairs numbered.
struct Exchange {
  struct NumberedStep : Step {
    std::vector<std::uint32_t> pair_of;  ///< For each leg.
  };

  /// Throws InputError if there are too many messages.
  Exchange(const Job& job, const Schedule& schedule);

  std::vector<Pair> pairs;                   ///< Ascending.
  std::vector<std::uint32_t> by_appearance;  ///< The pairs in the order of their first messages.
  std::vector<NumberedStep> steps;
};

FixedRoutes evaluate(const Job& job, const Exchange& exchange, std::string name, std::vector<routing::Path> paths);

std::vector<routing::Path> forwarded_paths(const Job& job, const Exchange& exchange,
                                           const routing::Forwarding& forwarding);
/// Takahashi et al.: each pair in turn takes a cheapest path, where a channel costs 1 plus the pairs already on it.
/// Empty after a stop.
std::optional<std::vector<routing::Path>> greedy_paths(const Job& job, const Exchange& exchange,
                                                       const Deadline& deadline);

/// Replaces the paths that go up a tree and down again with ones that spread each step evenly. On a full fat-tree, no
/// two messages of a permutation then share a channel.
void colour_paths(const Job& job, const Exchange& exchange, std::vector<routing::Path>& paths);
/// Moves pairs off contended channels, one at a time. The result is never slower than `start`.
FixedRoutes improved(const Job& job, const Exchange& exchange, PairRoutes& shortest, FixedRoutes start,
                     std::uint64_t seed, const Deadline& deadline);

}  // namespace loadline::collective
