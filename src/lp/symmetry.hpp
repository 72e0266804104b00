#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/program.hpp"

namespace loadline::lp {

/// The class of each row, group and column. Members of a class are interchangeable in the LP. Classes are numbered from
/// 0 in order of appearance.
struct Partition {
  std::vector<std::uint32_t> rows, groups, columns;
};

/// Finds the classes by colour refinement, which needs no stored matrix here: it applies `price` and `load` to random
/// values. Returns nothing if the reduced LP would not be much smaller. The classes are right only with high
/// probability, so a solution that relies on them must be certified on the whole LP.
std::optional<Partition> find_symmetry(Program& program, const Deadline& deadline);

/// The reduced LP, which has one row, group and column for each class.
class Quotient {
 public:
  Quotient(const Program& whole, Partition partition);

  Program& program() { return program_; }
  /// The point of the whole LP that treats every member of a class as `point` treats the class.
  Point lift(const Point& point) const;

 private:
  struct Image {
    std::uint32_t column = 0;  ///< In the reduced LP.
    std::uint32_t copies = 0;  ///< How many columns of one group are in the class.
  };
  Program build(const Program& whole);

  Partition partition_;
  std::vector<Image> images_;  ///< One for each class of columns.
  Program program_;
};

}  // namespace loadline::lp
