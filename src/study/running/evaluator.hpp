#pragma once

#include "analysis/design/cost.hpp"
#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "study/case.hpp"
#include "study/running/memo.hpp"
#include "study/running/memory_gate.hpp"

namespace loadline::study {

/// Runs cases, from any number of threads. Neighbouring cases share their network and their traffic, and cases that
/// ask for the same LP share its answer.
class Evaluator {
 public:
  /// `folder` holds the study file. `deadline` is the whole run's, and must outlive this.
  Evaluator(std::string folder, const Deadline& deadline, unsigned threads, double memory_bytes);

  /// Fills in a record that has its case and its time limit. Whatever goes wrong becomes its status and reason. It
  /// stays pending if the whole run must stop first.
  Record evaluate(Record record);

 private:
  struct Network {
    Topology topology;
    analysis::Bill bill;
  };

  using LazyWorkload = std::function<std::shared_ptr<const analysis::Workload>()>;

  void attempt(Record& record, bool alone);
  void solve(Record& record, const LazyWorkload& workload, ThroughputOptions options, const std::string& workload_key,
             const Deadline& deadline);

  std::string folder_;
  const Deadline& deadline_;
  MemoryGate gate_;
  Memo<Network> networks_;
  Memo<analysis::Workload> workloads_;
  Memo<Throughput> solutions_;
};

}  // namespace loadline::study
