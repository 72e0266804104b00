#pragma once

#include <optional>

#include "core/deadline.hpp"
#include "lp/program.hpp"

namespace loadline::lp {

/// Classes of rows, groups and columns that the program treats alike, numbered from 0 in order of appearance.
struct Partition {
  std::vector<std::uint32_t> rows, groups, columns;
};

/// Colour refinement, with `price` and `load` on random values in place of lists of neighbours. Empty if too little
/// merges to be worth it. The classes are right with high probability only, so certify what comes of them.
std::optional<Partition> find_symmetry(Program& program, const Deadline& deadline);

/// One row, group and column for each class.
class Quotient {
 public:
  Quotient(const Program& whole, Partition partition);

  Program& program() { return program_; }
  /// The point of the whole program that treats every member of a class as `point` treats the class.
  Point lift(const Point& point) const;

 private:
  struct Image {
    std::uint32_t column = 0;
    std::uint32_t copies = 0;  ///< How many columns of one group are in the class.
  };
  Program build(const Program& whole);

  Partition partition_;
  std::vector<Image> images_;  ///< For each class of columns.
  Program program_;
};

}  // namespace loadline::lp
