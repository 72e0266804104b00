#pragma once

#include "bridge/diagram.hpp"
#include "bridge/request.hpp"
#include "sim/experiment.hpp"
#include "sim/network.hpp"

namespace loadline::lab {

/// The simulator at one load, a few cycles at a time, to be watched and not measured.
class LiveRun {
 public:
  explicit LiveRun(const Json& request);

  /// Runs on, and describes the queues and the packets that arrived meanwhile.
  Json advance(sim::Cycle cycles);

 private:
  void count_move(const sim::FlitMove& move);

  std::unique_ptr<commands::Invocation> call_;
  Diagram diagram_;
  sim::Testbed testbed_;
  sim::LoadedNetwork loaded_;
  sim::Network& network_ = loaded_.network();
  std::vector<double> held_;  ///< For each lane, the flits that have entered it and not left its far end.
  std::uint64_t arrived_ = 0;
  double summed_latency_ = 0;
};

}  // namespace loadline::lab
