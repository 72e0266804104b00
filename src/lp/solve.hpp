#pragma once

#include <string>

#include "core/deadline.hpp"
#include "lp/certificate.hpp"
#include "lp/symmetry.hpp"

namespace loadline::lp {

enum class Method { automatic, simplex, first_order };

struct Goal {
  Method method = Method::automatic;
  double gap = 0;           ///< Stop once peak / floor - 1 is at most this.
  double low_enough = 0;    ///< Something else limits the answer once the peak is under this.
  bool least_load = false;  ///< Of the splits that do as well, describe one with the least total load.
  /// Where certifying takes too long to leave until a stop, this receives a certificate now and then.
  std::function<void(Certificate)> on_checkpoint;
};

struct Solution {
  Certificate certificate;
  /// The split to describe: the certificate's, or the one with the least load.
  std::vector<double> shares, loads;
  std::string solver;
  bool stopped = false;
};

Solution solve(Program& program, const Goal& goal, const Deadline& deadline);

/// Solves the quotient and certifies the lifted answer on the whole program. Empty if that does not reach the goal,
/// which is what a wrong merge leads to.
std::optional<Solution> solve_merged(Program& program, Partition partition, const Goal& goal, const Deadline& deadline);

}  // namespace loadline::lp
