#pragma once

#include "collective/selection/model.hpp"

namespace loadline::selection {

/// Holds from `bytes` for each rank up to the next rule. With no `fit`, Open MPI chooses.
struct Rule {
  std::int64_t bytes = 0;
  const Fitted* fit = nullptr;
};

/// Holds from `ranks` up to the next block.
struct RuleBlock {
  std::int64_t ranks = 0;
  std::vector<Rule> rules;
};

/// A call's predicted time under the rules, as a multiple of another choice's.
struct Slowdown {
  double factor = 1;
  std::int64_t ranks = 0;
  std::int64_t bytes = 0;
};

struct CollectiveRules {
  const Collective* collective = nullptr;
  std::vector<RuleBlock> blocks;
  /// The most that one rule for all sizes gives up to the best algorithm, and to Open MPI's choice where it was timed.
  Slowdown against_best;
  Slowdown against_default;
};

/// What `Selector` chooses, over the measured sizes, on each of `rank_counts` or, with none, over the measured range.
/// Where ranks can disagree on the size, a block has one rule: the method whose worst slowdown is least.
/// The result refers to `model`.
std::vector<CollectiveRules> make_rules(const Model& model, std::span<const std::int64_t> rank_counts = {});

/// How to run with the rules, what they give up, and which programs they do not suit.
std::vector<std::string> rules_notes(std::span<const CollectiveRules> rules);

/// In the format of Open MPI's `coll_tuned_dynamic_rules_filename`.
void write_rules(std::ostream& out, std::span<const CollectiveRules> rules);

}  // namespace loadline::selection
