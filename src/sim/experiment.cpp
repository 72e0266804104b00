#include "sim/experiment.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "routing/forwarding/demand_routes.hpp"
#include "sim/limits.hpp"
#include "sim/network.hpp"
#include "sim/schedule.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::sim {
namespace {

struct ExperimentParameters {
  // Standard errors that a link is allowed. A single run gives the benefit of the doubt; a search would be biased by
  // it.
  double link_errors_of_a_run = 2;
  double link_errors_of_a_search = 0.5;
  double drain_crossings = 100;
  Cycle drain_step = 16;
  std::uint64_t cycles_between_watchdogs = 2048;
  std::uint64_t cycles_between_reports = 256;
  std::uint64_t cycles_between_looks = 64;  // At the clock, which a large network looks at in every cycle.
  std::size_t large_terminals = 2000;
};
constexpr ExperimentParameters running;

}  // namespace

// Its schedule counts cycles from the start of this load, and everything else from that of the network.
class Experiment {
 public:
  Experiment(const Testbed& testbed, double load, Purpose purpose, const Deadline& deadline, const Experiment* start)
      : testbed_(testbed),
        packet_flits_(testbed.fabric.router.packet_flits),
        load_(load),
        purpose_(purpose),
        deadline_(deadline),
        schedule_(testbed, load, purpose),
        loaded_(can_start_from(start)
                    ? start->loaded_
                    : LoadedNetwork(testbed.itineraries, testbed.fabric, load, shards_for(testbed.fabric))) {
    if (first_cycle_ > 0) loaded_.set_load(load);
  }

  void start(LoadTrial& trial) { run_from(schedule_.first_end(), trial); }
  void finish(LoadTrial& trial) {
    schedule_.confirm();
    run_from(schedule_.next_end(now(), trial.result, found_), trial);
  }

 private:
  // A packet's time of creation has 32 bits.
  bool can_start_from(const Experiment* start) const {
    return start != nullptr && !schedule_.is_given() && start->network_.now() < Cycle{most_cycles};
  }
  Cycle now() const { return network_.now() - first_cycle_; }
  bool interrupted() const { return stopped_ || !deadlock_.empty(); }

  void run_from(std::optional<Cycle> end, LoadTrial& trial) {
    Simulation& result = trial.result;
    while (end) {
      Simulation latest = measure(first_cycle_ + *end);
      if (!interrupted() || latest.measured_cycles >= result.measured_cycles) result = std::move(latest);
      if (interrupted()) break;
      const Cycle ended = *end;
      end = lost_ ? std::nullopt : schedule_.next_end(ended, result, found_);
      trial.full_length = schedule_.is_complete(ended);
      estimate_filling_load(trial);
    }
    if (schedule_.is_stretched())
      trial.thin_link_error = 1 / std::sqrt(found_.links.thinnest_full * result.measured_cycles / packet_flits_);
    if (purpose_ == Purpose::latency && !interrupted()) drain_and_judge(result);
    if (stopped_) result.status = SimulationStatus::stopped;
    if (!deadlock_.empty()) result.status = SimulationStatus::deadlock;
    result.deadlock = deadlock_;
    result.cycles = now();
    result.flit_hops = network_.flit_hops() - first_flit_hops_;
    result.router = testbed_.fabric.router;
    result.notes = testbed_.fabric.notes;
  }

  // A link's load says nothing once it holds back its senders, nor if the routing would spread more of it.
  void estimate_filling_load(LoadTrial& trial) const {
    const bool unspread = testbed_.fabric.rules.paths.algorithm().is_oblivious() || found_.filling();
    if (unspread && found_.links.share <= found_.senders.share + (1 - required_share)) {
      trial.filling_load = load_ * found_.links.headroom;
    } else if (!unspread && trial.result.status == SimulationStatus::stable) {
      trial.filling_load.reset();  // The link that was filling has since been relieved.
    }
  }

  void drain_and_judge(Simulation& result) {
    bool is_conclusive = schedule_.is_conclusive(now(), result, found_);
    if (result.status == SimulationStatus::stable && !drain(result)) {
      result.status = SimulationStatus::saturated;
      is_conclusive = !schedule_.is_given();
    }
    if (!is_conclusive) result.status = SimulationStatus::undecided;
  }

  // Runs on to cycle `end`, and describes the packets that arrived since the last window.
  Simulation measure(Cycle end) {
    begin_ = network_.now();
    end_ = end;
    own_ = arrived_ = JobTallies(testbed_.fabric.options.job_of_sender);
    std::vector<SenderCounts> samples{loaded_.counts()};
    BatchRatio accepted;
    const Cycle batches = std::min<Cycle>(batch_count, end - begin_);
    for (Cycle batch = 0; batch < batches && !interrupted() && !lost_; ++batch) {
      batch_ = batch;
      const Cycle start = network_.now();
      const std::uint64_t packets_before = arrived_.packets();
      run_until(begin_ + (end - begin_) * (batch + 1) / batches);
      if (network_.now() == start) break;
      samples.push_back(loaded_.counts());
      accepted.add(batch, static_cast<double>(arrived_.packets() - packets_before) * packet_flits_,
                   static_cast<double>(network_.now() - start) * testbed_.total_rate);
      lost_ = schedule_.is_lost(samples);
    }
    if (deadlock_.empty()) deadlock_ = network_.find_deadlock();

    const auto links_before = std::exchange(links_, network_.link_flits());
    const double link_errors =
        purpose_ == Purpose::latency ? running.link_errors_of_a_run : running.link_errors_of_a_search;
    found_ = {worst_share(samples),
              link_trends(links_before, links_, network_.now() - begin_, packet_flits_, link_errors)};
    const double share = std::min(found_.senders.share, found_.links.share);
    Simulation result{.status = share >= required_share ? SimulationStatus::stable : SimulationStatus::saturated,
                      .offered = load_,
                      .accepted = accepted.value(),
                      .accepted_error = accepted.error(),
                      .worst_share = share,
                      .worst_sender = worst_sender(),
                      .measured_cycles = static_cast<std::uint64_t>(network_.now() - begin_)};
    describe_rates(samples.front(), samples.back(), links_before, result);
    arrived_.describe(result);
    const auto created = [](const SenderCounts& counts) {
      return std::reduce(counts.created.begin(), counts.created.end());
    };
    expected_ = created(samples.back()) - created(samples.front());
    return result;
  }

  // Keeps the load on until the packets created in the last window have arrived, and describes those instead.
  // Returns whether they all did.
  bool drain(Simulation& result) {
    const auto crossing = static_cast<Cycle>(testbed_.fabric.crossing_cycles());
    const Cycle limit = end_ + std::min<Cycle>(most_cycles, end_ + running.drain_crossings * crossing);
    while (own_.packets() < expected_ && network_.now() < limit && !interrupted()) {
      run_until(std::min(limit, network_.now() + running.drain_step));
    }
    if (own_.packets() < expected_) return false;
    if (expected_ > 0) own_.describe(result);
    return true;
  }

  // While the buffers fill, the senders have yet to feel the worst link. Its heaviest user will feel it most.
  TerminalId worst_sender() const {
    if (!found_.filling() || found_.senders.share <= found_.links.share) return found_.senders.sender;
    std::vector<std::uint32_t> waiting(testbed_.itineraries.hosts());
    for (const std::uint32_t owner : network_.owners_waiting_for(found_.links.worst)) ++waiting[owner];
    const auto heaviest = std::ranges::max_element(waiting);
    return *heaviest > 0 ? heaviest - waiting.begin() : found_.senders.sender;
  }

  void deliver(const Packet& packet) {
    const auto latency = static_cast<std::uint32_t>(network_.now() - packet.created);
    arrived_.add(packet.owner, batch_, latency, packet.channels, packet.minimal);
    if (purpose_ == Purpose::latency && packet.created >= begin_ && packet.created < end_)
      own_.add(packet.owner, batch_, latency, packet.channels, packet.minimal);
  }

  void run_until(Cycle end) {
    const std::uint64_t cycles_between_looks =
        testbed_.itineraries.hosts() > running.large_terminals ? 1 : running.cycles_between_looks;
    const auto tally = [&](const Packet& packet) { deliver(packet); };
    for (; network_.now() < end; loaded_.advance(end, tally), ++cycles_run_) {
      if (cycles_run_ % cycles_between_looks != 0) continue;
      stopped_ = deadline_.should_stop();
      if (cycles_run_ % running.cycles_between_watchdogs == 0) deadlock_ = network_.find_deadlock();
      if (cycles_run_ % running.cycles_between_reports == 0)
        deadline_.progress(fmt::format("load {:.4g}: cycle {}", load_, network_.now()));
      if (interrupted()) return;
    }
  }

  void describe_rates(const SenderCounts& first, const SenderCounts& last, const std::vector<LinkFlits>& links_before,
                      Simulation& result) const {
    const double cycles = std::max<std::uint64_t>(1, result.measured_cycles);
    for (TerminalId sender = 0; sender < testbed_.itineraries.hosts(); ++sender) {
      result.sender_accepted.push_back((last.delivered[sender] - first.delivered[sender]) * packet_flits_ / cycles);
    }
    const auto channels = testbed_.fabric.topology.channels();
    for (ChannelId id = 0; id < channels.size(); ++id) {
      const double flits = (links_[id].carried - links_before[id].carried) / cycles;
      // A faster channel is simulated with the most lanes, which changes nothing unless it comes near to filling them.
      if (channels[id].capacity > most_lanes && flits > 0.9 * most_lanes) {
        refuse(
            "channel {} needs more than the simulator's limit of {} flits per cycle; lower the ‹load›, or give the "
            "network fewer terminals and slower links in proportion",
            testbed_.fabric.topology.channel_name(id), most_lanes);
      }
      result.utilisation.push_back(flits / channels[id].capacity);
    }
  }

  const Testbed& testbed_;
  const std::uint32_t packet_flits_;
  const double load_;
  const Purpose purpose_;
  const Deadline& deadline_;
  Schedule schedule_;
  LoadedNetwork loaded_;
  const Network& network_ = loaded_.network();
  const Cycle first_cycle_ = network_.now();
  const std::uint64_t first_flit_hops_ = network_.flit_hops();
  std::uint64_t cycles_run_ = 0;
  bool stopped_ = false;
  bool lost_ = false;
  std::vector<ChannelId> deadlock_;

  // The latest window.
  Cycle begin_ = 0;
  Cycle end_ = 0;
  std::size_t batch_ = 0;
  JobTallies arrived_;
  JobTallies own_;  // Those that were created in it, for a run that will drain.
  std::uint64_t expected_ = 0;
  std::vector<LinkFlits> links_ = network_.link_flits();  // At its end.
  Findings found_;
};

Testbed::Testbed(const Topology& topology, const Demand& traffic, const SimulationOptions& options)
    : fabric(topology.by_port(), options),
      demand(traffic::on_ports(topology, traffic).demand),
      total_rate(traffic.total()),
      itineraries(topology, traffic) {
  if (options.cycles.value_or(1) == 0 ||
      std::max(options.cycles.value_or(0), options.warmup_cycles.value_or(0)) > most_cycles) {
    refuse("‹cycles› or ‹warmup-cycles› is out of range; measure from 1 cycle to the limit of {}", most_cycles);
  }
  const std::vector<std::uint32_t>& jobs = options.job_of_sender;
  if (!jobs.empty() && (jobs.size() != traffic.terminals() || std::ranges::max(jobs) >= jobs.size())) {
    refuse("job_of_sender: give one entry for each of the {} terminals, and number the jobs from 0",
           traffic.terminals());
  }
  traffic::require_connected(topology, traffic);
  for (std::string& warning : routing::require_delivered(fabric.rules.paths, demand))
    fabric.notes.push_back(std::move(warning));
}

LoadTrial run_trial(const Testbed& testbed, double load, Purpose purpose, const Deadline& deadline,
                    const Experiment* start) {
  LoadTrial trial{.experiment = std::make_shared<Experiment>(testbed, load, purpose, deadline, start)};
  trial.experiment->start(trial);
  return trial;
}

LoadTrial finish_trial(LoadTrial trial) {
  trial.experiment->finish(trial);
  return trial;
}

}  // namespace loadline::sim
