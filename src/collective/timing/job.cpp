#include "collective/timing/job.hpp"

#include "traffic/placement.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::collective {
namespace {

constexpr double bytes_per_gigabit = 1e9 / 8;
constexpr double nanosecond = 1e-9;

/// If data can go round a ring of the ranks, it can go between any two.
void require_ring(const Job& job) {
  std::vector<Rate> ring(job.terminals.size());
  for (Rank rank = 0; rank < ring.size(); ++rank) {
    ring[rank] = {job.terminals[rank], job.terminals[(rank + 1) % ring.size()], 1};
  }
  traffic::require_connected(job.topology, Demand(job.topology.terminals().size(), std::move(ring)));
}

}  // namespace

std::vector<Parameter> job_parameters() {
  return {
      {"placement", "HOW", "where the ranks run: linear, random or a file of terminals", "linear"},
      {"bandwidth-gbps", "X", "gigabits a second through a link of capacity 1", "100"},
      {"hop-latency-ns", "X", "nanoseconds for each router that a message passes", "100"},
      {"overhead-ns", "X", "nanoseconds of a rank's processor for each message sent or received", "500"},
      {"reduce-ns-per-byte", "X", "nanoseconds of a rank's processor for each byte reduced", "0.05"},
  };
}

Job job_from(const Settings& settings, const Topology& topology, Rank ranks, std::uint64_t seed) {
  const Costs costs{.bandwidth = settings.number("bandwidth-gbps", 1e-6, 1e9) * bytes_per_gigabit,
                    .hop_latency = settings.number("hop-latency-ns", 0, 1e9) * nanosecond,
                    .overhead = settings.number("overhead-ns", 0, 1e9) * nanosecond,
                    .reduce_time = settings.number("reduce-ns-per-byte", 0, 1e6) * nanosecond};
  Job job{topology, traffic::place(topology, ranks, settings.as<Placement>("placement"), seed), costs};
  require_ring(job);
  return job;
}

}  // namespace loadline::collective
