#include "sim/experiment.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "sim/limits.hpp"
#include "sim/network.hpp"
#include "sim/statistics.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::sim {
namespace {

double total_rate(const Demand& demand) { return std::reduce(demand.sent().begin(), demand.sent().end()); }

// One network under Bernoulli traffic, measured over one window after another.
class Experiment final : PacketFeed {
 public:
  Experiment(const Testbed& testbed, double load, const Deadline& deadline)
      : testbed_(testbed),
        packet_flits_(testbed.fabric.router.packet_flits),
        load_(load),
        deadline_(deadline),
        network_(testbed.fabric, *this),
        random_(testbed.fabric.options.seed, 0x64657374),
        delivered_(testbed.demand.terminals()) {
    for (const double rate : testbed.demand.sent()) {
      const TerminalId terminal = clocks_.size();
      clocks_.emplace_back(load * rate / packet_flits_, Random(testbed.fabric.options.seed, ~std::uint64_t{terminal}));
      network_.wake(terminal, clocks_.back().next());
    }
    scouts_ = clocks_;
  }

  // Runs on to cycle `end`, and describes the packets that arrived since the last window.
  Simulation measure(Cycle end) {
    begin_ = network_.now();
    end_ = end;
    own_ = earlier_ = {};
    const auto carried_before = network_.carried();
    const double in_flight_before = network_.packets_in_flight();
    std::vector<SenderCounts> samples{counts()};
    BatchRatio accepted;
    const Cycle batches = std::min<Cycle>(batch_count, end - begin_);
    for (Cycle batch = 0; batch < batches && !interrupted(); ++batch) {
      batch_ = batch;
      const Cycle start = network_.now();
      const std::uint64_t packets_before = own_.packets() + earlier_.packets();
      run_until(begin_ + (end - begin_) * (batch + 1) / batches);
      if (network_.now() == start) break;
      samples.push_back(counts());
      accepted.add(batch, static_cast<double>(own_.packets() + earlier_.packets() - packets_before) * packet_flits_,
                   static_cast<double>(network_.now() - start) * total_rate(testbed_.demand));
    }
    if (deadlock_.empty()) deadlock_ = network_.find_deadlock();

    share_ = worst_share(samples);
    Simulation result{.status = share_.share >= required_share ? SimulationStatus::stable : SimulationStatus::saturated,
                      .offered = load_,
                      .accepted = accepted.value(),
                      .accepted_error = accepted.error(),
                      .worst_share = share_.share,
                      .worst_sender = share_.sender,
                      .measured_cycles = static_cast<std::uint64_t>(network_.now() - begin_)};
    describe_rates(samples.front(), carried_before, result);
    overload_ = overload_of_full_channels(result, (network_.packets_in_flight() - in_flight_before) * packet_flits_);
    PacketTally arrived = own_;
    arrived.include(earlier_);
    arrived.describe(result);
    for (TerminalId sender = 0; sender < clocks_.size(); ++sender) {
      expected_ = (sender == 0 ? 0 : expected_) + samples.back().created[sender] - samples.front().created[sender];
    }
    return result;
  }

  // Keeps the load on until the packets created in the last window have arrived, and describes those instead.
  void drain(Simulation& result) {
    const auto crossing = static_cast<Cycle>(testbed_.fabric.crossing_cycles());
    const Cycle limit = end_ + std::min<Cycle>(most_cycles, end_ + 100 * crossing);
    while (own_.packets() < expected_ && network_.now() < limit && !interrupted()) {
      run_until(std::min(limit, network_.now() + 16));
    }
    if (own_.packets() < expected_) {
      result.status = SimulationStatus::saturated;
    } else if (expected_ > 0) {
      own_.describe(result);
    }
  }

  void conclude(Simulation& result) const {
    if (stopped_) result.status = SimulationStatus::stopped;
    if (!deadlock_.empty()) result.status = SimulationStatus::deadlock;
    result.deadlock = deadlock_;
    result.cycles = network_.now();
    const auto carried = network_.carried();
    result.flit_hops = std::reduce(carried.begin(), carried.end());
    result.router = testbed_.fabric.router;
    result.notes = testbed_.fabric.notes;
  }

  bool interrupted() const { return stopped_ || !deadlock_.empty(); }
  const WorstShare& share() const { return share_; }
  // A channel may be overloaded by far more than any sender falls short, if each sends only some of its flits that way.
  // That lasts until the buffers have filled and hold back all that the senders send.
  bool hides_overload() const { return share_.share >= required_share && overload_ > 1.015 - share_.share; }

 private:
  Order take(TerminalId terminal) override {
    BernoulliClock& clock = clocks_[terminal];
    const auto created = static_cast<std::uint32_t>(clock.next());
    clock.take();
    return {testbed_.destinations.draw(terminal, random_), packet_flits_, created, terminal, {}, clock.next()};
  }

  void deliver(const Packet& packet, Cycle now) override {
    ++delivered_[packet.owner];
    if (packet.created >= end_) return;
    (packet.created >= begin_ ? own_ : earlier_).add(batch_, now - packet.created, packet.channels, packet.minimal);
  }

  void run_until(Cycle end) {
    constexpr std::uint64_t cycles_between_watchdogs = 2048;
    const std::uint64_t cycles_between_looks = clocks_.size() > 2000 ? 1 : 64;
    for (; network_.now() < end; network_.advance(end), ++cycles_run_) {
      if (cycles_run_ % cycles_between_looks != 0) continue;
      stopped_ = deadline_.should_stop();
      if (cycles_run_ % cycles_between_watchdogs == 0) deadlock_ = network_.find_deadlock();
      if (cycles_run_ % 256 == 0) deadline_.progress(fmt::format("load {:.4g}: cycle {}", load_, network_.now()));
      if (interrupted()) return;
    }
  }

  // A scout runs ahead of a source's clock, to count the packets that wait in its queue.
  SenderCounts counts() {
    SenderCounts now{static_cast<double>(network_.now()), {}, delivered_};
    for (TerminalId sender = 0; sender < clocks_.size(); ++sender) {
      BernoulliClock& scout = scouts_[sender];
      if (scout.taken() < clocks_[sender].taken()) scout = clocks_[sender];
      while (scout.next() < network_.now()) scout.take();
      now.created.push_back(scout.taken());
    }
    return now;
  }

  void describe_rates(const SenderCounts& first, const std::vector<std::uint64_t>& carried_before,
                      Simulation& result) const {
    const double cycles = std::max<std::uint64_t>(1, result.measured_cycles);
    for (TerminalId sender = 0; sender < clocks_.size(); ++sender) {
      result.sender_accepted.push_back((delivered_[sender] - first.delivered[sender]) * packet_flits_ / cycles);
    }
    const auto carried = network_.carried();
    const auto channels = testbed_.fabric.topology.channels();
    for (ChannelId id = 0; id < channels.size(); ++id) {
      result.utilisation.push_back((carried[id] - carried_before[id]) / cycles / channels[id].capacity);
    }
  }

  // The flits that the buffers gained, for each that the full channels carried.
  double overload_of_full_channels(const Simulation& result, double flits_gained) const {
    const auto channels = testbed_.fabric.topology.channels();
    double carried = 0;
    for (ChannelId id = 0; id < channels.size(); ++id) {
      if (result.utilisation[id] > 0.99) carried += channels[id].capacity * result.measured_cycles;
    }
    return carried > 0 ? flits_gained / carried : 0;
  }

  const Testbed& testbed_;
  const std::uint32_t packet_flits_;
  const double load_;
  const Deadline& deadline_;
  Network network_;
  Random random_;
  std::vector<BernoulliClock> clocks_;
  std::vector<BernoulliClock> scouts_;
  std::vector<std::uint64_t> delivered_;
  std::uint64_t cycles_run_ = 0;
  bool stopped_ = false;
  std::vector<ChannelId> deadlock_;

  // The latest window.
  Cycle begin_ = 0;
  Cycle end_ = 0;
  std::size_t batch_ = 0;
  PacketTally own_;      // Created in it.
  PacketTally earlier_;  // Created before it.
  std::uint64_t expected_ = 0;
  WorstShare share_;
  double overload_ = 0;
};

// The cycles that make about 20 million flit-hops.
double affordable_cycles(const Testbed& testbed, double load) {
  return 20e6 / (std::min(load, 1.0) * total_rate(testbed.demand) * (testbed.fabric.rules.longest() / 2.0 + 1));
}

// Small networks run long enough for their sampling error to be well under 1%, and large ones for a fixed amount of
// work, but never so briefly that their queues cannot settle.
double full_length(const Testbed& testbed, double load, Purpose purpose) {
  constexpr double enough_packets = 10'000;
  const Fabric& fabric = testbed.fabric;
  const double flits_per_cycle = std::min(load, 1.0) * total_rate(testbed.demand);
  const double burstiness = std::sqrt(fabric.router.packet_flits);
  // A search is as exact as the count of packets through its bottleneck, however low the load at which that fills.
  const double slowness = purpose == Purpose::latency ? 1 : std::max(1.0, 0.3 / (load * burstiness));
  const double longest =
      std::max(30'000 * burstiness * slowness, enough_packets * fabric.router.packet_flits / flits_per_cycle);
  const double shortest = std::max(4'500 * burstiness, 100 * fabric.crossing_cycles());
  return std::min<double>(std::max(shortest, std::min(affordable_cycles(testbed, load), longest)), most_cycles);
}

// The cycles at which the windows end. Each is the warm-up of the next, and is half as long as the next.
std::vector<Cycle> window_ends(const Testbed& testbed, double load, Purpose purpose) {
  const SimulationOptions& options = testbed.fabric.options;
  const double length = full_length(testbed, load, purpose);
  if (options.warmup_cycles || options.cycles) {
    const Cycle warmup = options.warmup_cycles.value_or(std::min<double>(length / 3, options.cycles.value_or(0)));
    return {warmup, warmup + static_cast<Cycle>(options.cycles.value_or(length * 2 / 3))};
  }
  return {std::llround(length / 27), std::llround(length / 9), std::llround(length / 3), std::llround(length)};
}

// A router that reads only its own queues turns traffic away from a full channel once the buffers before it have
// filled. Until then, a backlog grows at a load that will be carried.
bool may_be_filling(const Fabric& fabric, const WorstShare& worst) {
  const bool local = fabric.options.routing == Routing::ugal_l || fabric.options.routing == Routing::par;
  return local && worst.share < required_share &&
         worst.largest_backlog * fabric.router.packet_flits < fabric.router.vcs * fabric.router.buffer_flits;
}

// `part` is the share of the full length that has run.
bool may_end_early(const Simulation& result, const WorstShare& worst, Purpose purpose, double part) {
  if (purpose == Purpose::latency && part < 0.2) return false;
  // The backlog has already grown by more than a full run would allow.
  if (1 - worst.share > (1 - required_share) / part) return true;
  if (purpose == Purpose::bracketing) return worst.share >= 0.995 && worst.raw_share >= 0.97;
  return purpose == Purpose::latency && result.status == SimulationStatus::stable && result.latency &&
         result.latency->error <= 0.005 * result.latency->mean;
}

}  // namespace

Testbed::Testbed(const Topology& topology, const Demand& traffic, const SimulationOptions& options,
                 const Deadline& deadline)
    : fabric(topology, options, deadline), demand(traffic), destinations(traffic) {
  if (demand.terminals() != topology.terminals().size()) {
    refuse("the traffic has {} terminals and the network {}; build it for this network", demand.terminals(),
           topology.terminals().size());
  }
  if (options.cycles.value_or(1) == 0 ||
      std::max(options.cycles.value_or(0), options.warmup_cycles.value_or(0)) > most_cycles) {
    refuse("‹cycles› or ‹warmup-cycles› is out of range; measure from 1 cycle to the limit of {}", most_cycles);
  }
  traffic::require_connected(topology, demand);
}

LoadTrial run_trial(const Testbed& testbed, double load, Purpose purpose, const Deadline& deadline) {
  Experiment experiment(testbed, load, deadline);
  std::vector<Cycle> ends = window_ends(testbed, load, purpose);
  const SimulationOptions& options = testbed.fabric.options;
  const Cycle length = ends.back();
  const auto extend_within = [&](double cycles) {
    const bool given = options.warmup_cycles || options.cycles;
    if (!given && 2.0 * ends.back() <= std::min<double>(cycles, most_cycles)) ends.push_back(2 * ends.back());
  };
  LoadTrial trial{experiment.measure(ends.front())};
  for (std::size_t window = 1; window < ends.size() && !experiment.interrupted(); ++window) {
    Simulation latest = experiment.measure(ends[window]);
    if (!experiment.interrupted() || latest.measured_cycles > trial.result.measured_cycles) {
      trial = {std::move(latest), ends[window] >= length};
    }
    const double part = static_cast<double>(ends[window]) / static_cast<double>(length);
    if (may_be_filling(testbed.fabric, experiment.share())) {
      if (part >= 1) extend_within(8.0 * length);
    } else if (experiment.hides_overload()) {
      if (part >= 1) extend_within(affordable_cycles(testbed, load));
    } else if (may_end_early(trial.result, experiment.share(), purpose, part)) {
      break;
    }
  }
  if (purpose == Purpose::latency && trial.result.status == SimulationStatus::stable && !experiment.interrupted()) {
    experiment.drain(trial.result);
  }
  experiment.conclude(trial.result);
  return trial;
}

}  // namespace loadline::sim
