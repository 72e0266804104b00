#pragma once

#include "core/deadline.hpp"
#include "loadline/throughput.hpp"
#include "traffic/job_mix.hpp"

namespace loadline::analysis {

struct JobRate {
  enum class Bound { load, terminals, own_traffic, other_jobs };

  std::optional<double> throughput;  ///< Its factor. Either of these is empty if a stop came first.
  std::optional<double> alone;
  Bound limited_by = Bound::load;
  std::vector<std::size_t> rivals;  ///< The other jobs on the channels that stop it, heaviest first.
};

/// A full channel that carries several jobs.
struct Contention {
  ChannelId channel = 0;
  std::vector<double> loads;  ///< Of each job, in flits per cycle.
};

struct JobRates {
  std::vector<JobRate> jobs;
  std::vector<Contention> contended;
  std::size_t solves = 0;
  bool stopped = false;
  std::vector<std::string> notes;
};

/// The max-min fair factors of the jobs that have no fixed load. They are exactly fair under proved bounds on what the
/// network can carry, and it can carry them within the gap. Throws InputError if it cannot carry the fixed loads.
JobRates fair_job_rates(const Topology& topology, std::span<const traffic::PlacedJob> jobs,
                        const ThroughputOptions& options, const Deadline& deadline);

}  // namespace loadline::analysis
