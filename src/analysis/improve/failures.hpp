#pragma once

#include "core/deadline.hpp"
#include "loadline/throughput.hpp"

namespace loadline::analysis {

struct Failure {
  std::uint32_t id = 0;  ///< A router, or one channel of a link.
  /// For the traffic that still arrives. Infinite if none of that crosses a channel.
  double fabric_throughput = 0;
  std::uint32_t terminals_lost = 0;  ///< Those that had ports only on the failed router.
  double cut_off = 0;                ///< The share of all traffic that is lost between the other terminals.
};

struct WorstFailures {
  Throughput intact;
  std::vector<Failure> links, routers;  ///< Those that cut off the most first, and then by rising throughput.
  bool stopped = false;
};

/// The `top` most harmful single failures of each kind. After the deadline, the worst of those that were tried.
WorstFailures worst_failures(const Topology& network, const Demand& demand, ThroughputOptions options, std::size_t top,
                             const Deadline& deadline);

}  // namespace loadline::analysis
