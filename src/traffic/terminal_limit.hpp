#pragma once

#include "loadline/traffic.hpp"

namespace loadline::traffic {

/// The throughput at which a terminal's own link is full, whatever the fabric does.
struct TerminalLimit {
  double throughput = 0;
  TerminalId terminal = 0;  ///< The first to fill.
  bool ejects = true;       ///< It fills by receiving, which wins a tie with sending.
};

TerminalLimit terminal_limit(const Topology& topology, const Demand& demand);

}  // namespace loadline::traffic
