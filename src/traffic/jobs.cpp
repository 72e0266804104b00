#include "traffic/jobs.hpp"

#include <algorithm>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "topology/slots.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/placement.hpp"
#include "traffic/ranges.hpp"

namespace loadline::traffic {
namespace {

/// Adds `rate` from each source to each destination, in blocks as far as the terminals are evenly spaced.
void add_between(Job& job, std::span<const TerminalId> sources, std::span<const TerminalId> destinations, double rate) {
  const std::vector<TerminalRange> rows = as_ranges({sources.begin(), sources.end()});
  const std::vector<TerminalRange> columns = as_ranges({destinations.begin(), destinations.end()});
  const std::size_t needed = job.blocks.size() + rows.size() * columns.size();
  if (needed > job.blocks.capacity()) {
    require_memory(4.0 * needed * sizeof(Block), "listing the placed job pair by pair", "try ‹placement=linear›");
  }
  for (const TerminalRange from : rows) {
    check_stop();
    for (const TerminalRange to : columns) add_block(Block::between(from, to, rate), job.rates, job.blocks);
  }
}

/// Each rank's seat, with a note of how they were chosen.
std::vector<std::uint32_t> seats_for(Job& job, Seat seat, const Topology& topology, const TrafficOptions& options) {
  const std::size_t room = all_seats(topology, seat).size();
  const std::string_view seats = seat == Seat::terminal ? "terminals" : "routers with terminals";
  if (job.ranks < room && options.placement.empty()) {
    refuse(
        "the traffic has {} ranks, but the network has {} {}; say where they run with ‹placement=linear›, random or "
        "FILE",
        job.ranks, room, seats);
  }
  if (!options.placement.empty()) {
    job.notes.push_back(fmt::format("The job runs on {} of the {} {}; placement: {}.", job.ranks, room, seats,
                                    options.placement.spec()));
  }
  return place(topology, job.ranks, options.placement, options.seed, seat);
}

/// Spreads each pair of routers' rate evenly over their terminals.
Job from_router_matrix(TrafficMatrix matrix, const Topology& topology, const TrafficOptions& options) {
  const topology::Slots slots(topology);
  Job job{matrix.size, {}, {}, std::move(matrix.notes)};
  std::vector<RouterId> seats;
  if (!matrix.placed && (matrix.size != topology.routers() || !options.placement.empty())) {
    seats = seats_for(job, Seat::router, topology, options);
  }
  const auto terminals_of = [&](std::uint32_t id) {
    const auto terminals = slots.on(seats.empty() ? id : seats[id]);
    if (!terminals.empty()) return terminals;
    refuse("the traffic file gives router {} traffic, but it has no terminal; leave it out", topology.router_name(id));
  };
  for (const Rate& rate : matrix.rates) {
    if (rate.rate == 0) continue;
    const auto sources = terminals_of(rate.source);
    const auto destinations = terminals_of(rate.destination);
    add_between(job, sources, destinations, rate.rate / sources.size() / destinations.size());
  }
  job.ranks = topology.terminals().size();
  return job;
}

}  // namespace

Job placed(Job job, const Topology& topology, const TrafficOptions& options) {
  const auto terminals = static_cast<std::uint32_t>(topology.terminals().size());
  if (job.ranks == terminals && options.placement.empty()) return job;
  const std::vector<TerminalId> seats = seats_for(job, Seat::terminal, topology, options);
  return seated(std::move(job), seats, terminals);
}

Job seated(Job job, std::span<const TerminalId> seats, std::uint32_t terminals) {
  const auto seats_of = [&](TerminalRange ranks) {
    std::vector<TerminalId> taken(ranks.count);
    for (TerminalId i = 0; i < ranks.count; ++i) taken[i] = seats[ranks[i]];
    return taken;
  };
  for (Rate& rate : job.rates) rate = {seats[rate.source], seats[rate.destination], rate.rate};
  for (const Block& block : std::exchange(job.blocks, {})) {
    add_between(job, seats_of(block.senders()), seats_of(block.receivers()), block.rate);
  }
  job.ranks = terminals;
  return job;
}

Job job_from_file(const Settings& settings, const Topology& topology, const TrafficOptions& options) {
  TrafficMatrix matrix = read_traffic(settings, topology, !options.placement.empty());
  if (matrix.placed && !options.placement.empty()) {
    matrix.notes.emplace_back("The file names its own places, so the placement is not used.");
  }
  if (matrix.level == TrafficMatrix::Level::router) {
    return diluted(from_router_matrix(std::move(matrix), topology, options), settings);
  }
  const std::uint32_t ranks = matrix.placed ? topology.terminals().size() : matrix.size;
  if (ranks > topology.terminals().size()) {
    refuse("{}: it has {} ranks, but the network has {} terminals; choose a larger network", settings.text("path"),
           ranks, topology.terminals().size());
  }
  Job job = diluted({ranks, std::move(matrix.rates), {}, std::move(matrix.notes)}, settings);
  return matrix.placed ? job : placed(std::move(job), topology, options);
}

void add_scaled(Job& sum, Job part, double weight) {
  const Demand scaled(part.ranks, std::move(part.rates), std::move(part.blocks));
  for (const Rate& rate : scaled.rates()) sum.rates.emplace_back(rate).rate *= weight;
  for (const Block& block : scaled.blocks()) sum.blocks.emplace_back(block).rate *= weight;
  sum.notes.insert(sum.notes.end(), part.notes.begin(), part.notes.end());
}

Job diluted(Job job, const Settings& settings) {
  const double fraction = settings.number("fraction", 0, 1);
  if (fraction == 1) return job;
  Job sum{job.ranks, {}, {{0, job.ranks, 0, job.ranks, (1 - fraction) / job.ranks}}};
  add_scaled(sum, std::move(job), fraction);
  return sum;
}

}  // namespace loadline::traffic
