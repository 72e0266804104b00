#pragma once

#include <cmath>
#include <optional>

#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "loadline/simulate.hpp"
#include "study/case.hpp"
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
  explicit Network(Topology built, bool uses_seed = false);

  Topology topology;
  Bill bill;
  bool is_random = false;  ///< Whether another seed may build another.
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

/// What the engines in a case's `run` found, as far as they came. Beside those of a study file, "fabric" is "lp" with
/// no limit on the terminals, and "optimal" adds the best of all routings on the same traffic.
struct Answers {
  Status status = Status::pending;
  std::string reason;
  std::optional<std::string> family;
  std::optional<Bill> bill;
  std::shared_ptr<const Solution> lp;
  std::optional<double> optimal;
  std::optional<Simulation> simulation;
  std::optional<Saturation> search;
  std::optional<double> model_latency;
  std::optional<JobAnswers> jobs;
};

struct RunnerOptions {
  std::string folder;                      ///< Where files are looked for first.
  unsigned processes = 1;                  ///< That share this machine.
  std::string seed_for_loads;              ///< The cases with this seed keep their channels' loads.
  std::shared_ptr<const Network> network;  ///< Stands in for every case's own.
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
  std::vector<Answers> run_all(const std::vector<Case>& cases);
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
