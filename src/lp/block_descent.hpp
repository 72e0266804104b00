#pragma once

#include "lp/solve.hpp"

namespace loadline::lp {

/// Some groups of an LP, and their split.
struct Block {
  Program* program = nullptr;
  std::vector<double> shares;
};

/// For an LP of very many light groups, dealt at random into blocks with the same rows. Each block is a small copy of
/// the whole, so one pass over them does the work of many steps of `FirstOrder`. It is block coordinate descent on the
/// augmented Lagrangian. The last `heavy` blocks, 0 or 1, move after each of the others.
///
/// The solution's shares are left in the blocks. Where `Goal::low_enough` ends it, its lower bound may be 0.
Solution solve_by_blocks(std::span<Block> blocks, std::size_t heavy, std::span<const double> first_prices,
                         const Goal& goal, const Deadline& deadline);

}  // namespace loadline::lp
