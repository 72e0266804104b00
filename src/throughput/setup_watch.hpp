#pragma once

#include "core/watch.hpp"

namespace loadline::throughput {

/// Abandons work that would take too long to finish after a stop.
struct StoppedInSetup {};

/// Quick set-ups run to their end whatever the watch says, so that even the shortest limit gets a bracket.
inline void check_setup(const Watch& watch) {
  if (watch.should_stop() && watch.elapsed() > 1) throw StoppedInSetup{};
}

}  // namespace loadline::throughput
