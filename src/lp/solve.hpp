#pragma once

#include <string>

#include "core/deadline.hpp"
#include "lp/certificate.hpp"
#include "lp/symmetry.hpp"

namespace loadline::lp {

enum class Method { automatic, simplex, first_order };

struct Goal {
  Method method = Method::automatic;
  double gap = 0;           ///< Stop once max_utilisation / lower_bound - 1 is at most this.
  double low_enough = 0;    ///< Something else limits the answer once the maximum utilisation is under this.
  bool least_load = false;  ///< Of the splits that do as well, describe one with the least total load.
  /// Where certifying takes too long to leave until a stop, this receives a certificate now and then.
  std::function<void(Certificate)> on_checkpoint;
  const Point* start = nullptr;  ///< For the first-order method.
  /// Asked if generating columns stalls: the class of each row, where those of a class should have one price.
  std::function<std::vector<std::uint32_t>()> alike_rows;
};

struct Solution {
  Certificate certificate;
  /// The split to describe: the certificate's, or the one with the least load.
  std::vector<double> shares, loads;
  std::string solver;
  bool stopped = false;
  bool is_least_load = true;  ///< False if that was asked for, and the search for it ran out of steps.
  std::size_t steps = 0;      ///< Of the first-order method.
};

Solution solve(Program& program, const Goal& goal, const Deadline& deadline);

/// Solves the quotient and certifies the lifted answer on the whole program. Empty if that does not reach the goal,
/// which is what a wrong merge leads to.
std::optional<Solution> solve_quotient(Program& program, Partition partition, const Goal& goal,
                                       const Deadline& deadline);

}  // namespace loadline::lp
