#pragma once

#include <vector>

#include "loadline/traffic.hpp"

namespace loadline::traffic {

std::vector<TerminalId> terminals_of(TerminalRange range);

/// Covers distinct terminals with evenly spaced ranges, each as long as it can be made from its first terminal on.
std::vector<TerminalRange> as_ranges(std::vector<TerminalId> terminals);

/// Adds the block to `blocks`, or to `rates` if it is a single pair.
void add_block(const Block& block, std::vector<Rate>& rates, std::vector<Block>& blocks);

}  // namespace loadline::traffic
