#pragma once

#include "loadline/throughput.hpp"
#include "routing/paths.hpp"

namespace loadline::analysis {

struct SenderRate {
  TerminalId sender = 0;
  double rate = 0;  ///< Flits per cycle.
  Limit limited_by = Limit::injection;
  std::uint32_t link = 0;  ///< The channel that holds it back, or else the port that does.
};

/// The max-min fair rate of each terminal that sends, when each keeps its row's proportions. The routing must be
/// oblivious. Throws InputError if some traffic does not arrive.
std::vector<SenderRate> fair_rates(const Topology& network, const routing::Paths& paths, const Demand& demand);

}  // namespace loadline::analysis
