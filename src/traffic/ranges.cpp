#include "traffic/ranges.hpp"

#include <algorithm>

namespace loadline::traffic {

std::vector<TerminalId> terminals_of(TerminalRange range) {
  std::vector<TerminalId> terminals(range.count);
  for (TerminalId i = 0; i < range.count; ++i) terminals[i] = range[i];
  return terminals;
}

std::vector<TerminalRange> as_ranges(std::vector<TerminalId> terminals) {
  std::ranges::sort(terminals);
  std::vector<TerminalRange> ranges;
  for (std::size_t begin = 0; begin < terminals.size(); begin += ranges.back().count) {
    TerminalRange& range = ranges.emplace_back(TerminalRange{terminals[begin], 1});
    const auto rest = std::span(terminals).subspan(begin);
    if (rest.size() > 1) range.stride = rest[1] - rest[0];
    while (range.count < rest.size() && rest[range.count] == range[range.count]) ++range.count;
    // Any two terminals are evenly spaced, and the second may start a longer range.
    if (range.count == 2 && range.stride > 1 && rest.size() > 2) range = {rest[0], 1};
  }
  return ranges;
}

void add_block(const Block& block, std::vector<Rate>& rates, std::vector<Block>& blocks) {
  if (std::uint64_t{block.sources} * block.destinations > 1) {
    blocks.push_back(block);
  } else {
    rates.push_back({block.first_source, block.first_destination, block.rate});
  }
}

}  // namespace loadline::traffic
