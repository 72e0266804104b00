#pragma once

#include "collective/selection/model.hpp"

namespace loadline::selection {

/// Properties that MPI does not require of a program, but that some of Open MPI's algorithms rely on.
struct Assumptions {
  bool commutative = false;   ///< Every reduction's operation is commutative.
  bool equal_counts = false;  ///< All ranks of a call give the same count and datatype.

  bool cover(Assumptions needed) const {
    return (commutative || !needed.commutative) && (equal_counts || !needed.equal_counts);
  }
  /// As `--assume` takes them; empty if there are none.
  std::string names() const;
};

/// What a program must promise for Open MPI 4.1 to run `method` correctly.
Assumptions assumptions_of(const Method& method);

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
  /// The most that one rule for all sizes loses to the best algorithm, and to Open MPI's choice where it was timed.
  Slowdown against_best;
  Slowdown against_default;
  /// What would have to be assumed to admit a faster algorithm, and the most that the rules lose without it.
  Assumptions missing;
  Slowdown against_excluded;
};

/// The fastest method that `assumed` admits, for each measured size and each of `rank_counts` or, with none, each
/// measured rank count. Open MPI keeps the choice where its own was faster, and outside the measurements.
/// Where ranks can disagree on the size, a block has one rule: the method whose worst slowdown is least.
/// The result refers to `model`.
std::vector<CollectiveRules> make_rules(const Model& model, Assumptions assumed = {},
                                        std::span<const std::int64_t> rank_counts = {});

/// Which Open MPI and which programs the rules are for, how to run with them, and what they lose.
std::vector<std::string> rules_notes(std::span<const CollectiveRules> rules);

/// In the format of Open MPI's `coll_tuned_dynamic_rules_filename`.
void write_rules(std::ostream& out, std::span<const CollectiveRules> rules);

}  // namespace loadline::selection
