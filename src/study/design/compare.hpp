#pragma once

#include "study/running/runner.hpp"

namespace loadline::study {

/// Prices in any one unit. A cable's length plays no part.
struct CostModel {
  double router = 10;
  double port = 1;
  double cable = 1;

  double of(const Bill& bill) const { return router * bill.routers + port * bill.ports + cable * bill.cables; }
};

struct CompareOptions {
  Case base;  ///< What all cases have in common.
  std::vector<std::string> patterns;
  std::vector<std::string> routings = {Case().value("routing")};
  std::uint32_t seeds = 1;  ///< Random patterns, networks and failures take this many seeds, from the base's up.
  CostModel cost;
};

/// One network under one pattern and routing. Throughputs are flits per cycle for the busiest sender.
struct Score {
  std::string traffic;
  std::string routing;
  std::uint32_t runs = 0;  ///< The seeds that gave a result. With none, the figures mean nothing.
  double mean = 0;
  double least = HUGE_VAL;
  double most = 0;
  double per_cable = 0;  ///< Flits per cycle that all terminals deliver together, for each cable.
  double per_port = 0;
  std::optional<double> share_of_optimal;
  bool sampled = false;
  std::string reason;                     ///< Why a seed gave no result.
  std::shared_ptr<const Solution> first;  ///< With the first seed, and with its loads.
  double ceiling = 0;                     ///< The mean of the proved upper bounds, which are at most 1.
  std::uint32_t missing = 0;              ///< The seeds that gave no result.
};

/// A network as the first seed builds it.
struct Candidate : Network {
  std::optional<std::uint32_t> diameter;  ///< Empty if it is not connected, or too large.
  double cost = 0;
  std::vector<Score> scores;  ///< By pattern, then routing.
};

struct Comparison {
  std::vector<Candidate> candidates;
  std::vector<std::string> warnings;
  bool stopped = false;  ///< A time limit or an interrupt came first; solves that did not end are left out.
};

/// What makes a ranking of these unfair, in sentences.
std::vector<std::string> unfairness(const std::vector<Candidate>& all, const CompareOptions& options, Model model);

/// Throws InputError if a topology or a pattern is wrong in itself. A pattern or routing that does not apply to one
/// network gives a score with a reason.
Comparison compare_networks(const std::vector<std::string>& specs, const CompareOptions& options,
                            const Deadline& deadline);

}  // namespace loadline::study
