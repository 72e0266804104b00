#pragma once

#include <cmath>
#include <optional>

#include "core/deadline.hpp"
#include "study/running/case.hpp"
#include "study/running/memo.hpp"
#include "study/running/memory_gate.hpp"

namespace loadline::study {

/// What a buyer pays for, which failures do not change.
struct Bill {
  std::size_t terminals = 0;
  std::size_t routers = 0;
  std::size_t cables = 0;  ///< Between routers.
  std::size_t ports = 0;   ///< In use on routers, those of terminals included.
  std::size_t radix = 0;   ///< The ports in use on the fullest router.

  bool operator==(const Bill&) const = default;
};

struct Network {
  explicit Network(Topology built);

  Topology topology;
  Bill bill;
};

/// A solved LP, without its lists over the channels. Its notes are the traffic's.
struct Solution : Throughput {
  double offered = 0;  ///< By all terminals together, when the busiest offers 1.
};

/// Each list has a value for each job.
struct JobAnswers {
  std::optional<double> least;     ///< The lowest throughput of a job that has no fixed load.
  std::optional<double> slowdown;  ///< The highest, likewise.
  std::vector<double> throughputs, alone;
  std::vector<double> accepted, latencies;  ///< In the simulator.
};

enum class Status { ok, failed, timeout, pending };

/// What a case's engines found, as far as they came.
struct Answers {
  Status status = Status::pending;
  std::string reason;
  std::optional<std::string> family;
  std::optional<Bill> bill;
  std::optional<double> unit_gbps;  ///< The speed of capacity 1, if the network knows it.
  double offered = 0;               ///< By all terminals together, when the busiest offers 1.
  std::shared_ptr<const Solution> lp;
  std::shared_ptr<const Solution> optimal;
  std::optional<Simulation> simulation;
  std::optional<Saturation> search;
  std::optional<double> model_latency;
  std::optional<JobAnswers> jobs;
};

struct RunnerOptions {
  unsigned processes = 1;                       ///< How many share this machine.
  std::optional<std::uint64_t> seed_for_loads;  ///< The cases with this seed keep their channels' loads.
  std::shared_ptr<const Network> network;       ///< Stands in for every case's own.
  bool stops_at_failure = false;
};

/// Runs the cases of every command that has many. Neighbouring cases share their network and their traffic, and cases
/// that ask for the same LP share its answer. Any thread may call it.
class Runner {
 public:
  /// `deadline` is the whole run's, and must outlive this.
  explicit Runner(const Deadline& deadline, RunnerOptions options = {});

  /// Throws InputError.
  std::shared_ptr<const Network> network(const Case& subject);
  /// Whatever goes wrong becomes the status and the reason. The case stays pending if the whole run must stop first.
  Answers run(const Case& subject, double time_limit = HUGE_VAL);
  /// Runs the cheapest cases first, so that a run that is stopped has most of its answers. They are in the given order.
  std::vector<Answers> run_all(const std::vector<Case>& cases);
  /// A rough measure of the time that a case takes, for ordering cases. 0 if it cannot be built.
  double estimated_work(Case subject);
  /// Calls `lane` once on each thread. A thread whose lane has ended goes on to help inside the others' solves.
  void on_each_thread(const std::function<void()>& lane) const;

 private:
  class Attempt;

  const Deadline& deadline_;
  RunnerOptions options_;
  unsigned threads_;
  MemoryGate gate_;
  Memo<Network> networks_;
  Memo<Demand> demands_;
  Memo<Solution> solutions_;
};

}  // namespace loadline::study
