#include "collective/timing/job.hpp"

#include "collective/schedule/options.hpp"
#include "core/error.hpp"
#include "traffic/placement.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::collective {
namespace {

constexpr double bytes_per_gigabit = 1e9 / 8;
constexpr double default_gbps = 100;
constexpr double nanosecond = 1e-9;

/// If data can go round a ring of a group's ranks, it can go between any two. That does not hold where hosts have
/// several ports, as they do not forward, so there each message is checked.
void require_connected_groups(const Job& job, Call call) {
  if (job.hosts.has_extra_ports()) return;
  const Schedule ring({Operation::allgather, Algorithm::ring, call.ranks, 0, 0, 0, call.group_size, call.group_stride});
  if (ring.steps() == 0) return;
  std::vector<Message> messages;
  ring.step(0, messages);
  std::vector<Rate> rates;
  rates.reserve(messages.size());
  for (const Message& message : messages)
    rates.push_back({job.terminals[message.source], job.terminals[message.destination], 1});
  traffic::require_connected(job.hosts, Demand(job.hosts.terminals().size(), std::move(rates)));
}

}  // namespace

Job::Job(Topology network, std::vector<TerminalId> rank_hosts, Costs job_costs)
    : hosts(std::move(network)), topology(hosts.by_port()), terminals(std::move(rank_hosts)), costs(job_costs) {
  if (hosts.has_extra_ports()) port_rule_.emplace(hosts);
}

Schedule Job::schedule(const Call& call) const { return Schedule(call, locations_of(hosts, terminals)); }

bool Job::add_legs(Rank source, Rank destination, double bytes, std::vector<Leg>& legs) const {
  const TerminalId from = terminals[source];
  const TerminalId to = terminals[destination];
  if (!port_rule_) {
    legs.push_back({from, to, bytes});
    return false;
  }
  const traffic::PortRule::Pairs pairs = port_rule_->between(from, to);
  if (pairs.empty()) traffic::require_connected(hosts, Demand(hosts.terminals().size(), {{from, to, 1}}));
  ensure(!pairs.empty(), "two connected hosts have no pair of ports");
  for (const traffic::PortPair& pair : pairs) legs.push_back({pair.from, pair.to, pair.share * bytes});
  return pairs.front().to_relay;
}

std::vector<Parameter> job_parameters() {
  return {
      {"placement", "HOW", "where the ranks run: linear, random or a file of terminals", "linear"},
      {"bandwidth-gbps", "X", "the speed of a link of capacity 1, in Gb/s (default: the network's own, or else 100)"},
      {"hop-latency-ns", "X", "nanoseconds for each router that a message passes", "100"},
      {"overhead-ns", "X", "nanoseconds of a rank's processor for each message sent or received", "500"},
      {"reduce-ns-per-byte", "X", "nanoseconds of a rank's processor for each byte reduced", "0.05"},
  };
}

Job job_from(const Settings& settings, const Topology& topology, const Call& call, std::uint64_t seed) {
  const double gbps = settings.given("bandwidth-gbps") ? settings.number("bandwidth-gbps", 1e-6, 1e9)
                                                       : topology.parts().gbps.value_or(default_gbps);
  const Costs costs{.bandwidth = gbps * bytes_per_gigabit,
                    .hop_latency = settings.number("hop-latency-ns", 0, 1e9) * nanosecond,
                    .overhead = settings.number("overhead-ns", 0, 1e9) * nanosecond,
                    .reduce_time = settings.number("reduce-ns-per-byte", 0, 1e6) * nanosecond};
  Job job{topology, traffic::place(topology, call.ranks, settings.as<Placement>("placement"), seed), costs};
  require_connected_groups(job, call);
  return job;
}

}  // namespace loadline::collective
