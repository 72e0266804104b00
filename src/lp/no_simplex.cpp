// Stands in for simplex.cpp in a build without CLP.
#include "core/error.hpp"
#include "lp/simplex.hpp"

namespace loadline::lp {

bool has_simplex() { return false; }

Point solve_by_simplex(Program& /*program*/, const Point& /*start*/, const SimplexOptions& /*options*/,
                       const Deadline& /*deadline*/) {
  refuse("this Loadline was built without CLP; use ‹gap=0.0001› and ‹solver=auto›");
}

}  // namespace loadline::lp
