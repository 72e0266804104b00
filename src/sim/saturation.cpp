#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "sim/experiment.hpp"
#include "sim/limits.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::sim {
namespace {

struct SearchParameters {
  std::size_t most_probes = 40;
  double narrow_ratio = 1.02;    // Between a refused load and a carried one, at which the search ends.
  double step_margin = 0.001;    // A step is so much less than that ratio, so that it ends the search.
  double falling_share = 0.992;  // Below it, a carried load is taken to be past the edge.
  double falling_narrow_ratio = 1.036;
  double falling_step = 1.035;
  double adaptive_narrow_ratio = 1.03;  // An adaptive routing's share also falls while its queues are settling.
  double deepest_cut = 0.05;            // Of a refused load, on the strength of the senders' shares.
  int trusted_refusals = 2;
  int most_doublings = 7;
  double overshoot = 1.005;    // Of the load that would fill a link: up to 2% more is carried.
  double telling_share = 0.5;  // A worst sender that was given less says little about where the edge is.
  int steps_past_estimate = 2;
  double first_mean_step = 1.04;
  double mean_narrow_ratio = 1.045;
};
constexpr SearchParameters searching;

// Narrows the range between a load that is carried and one that is not. Short runs decide the loads far from the edge;
// the one that is reported always runs at full length. Each run starts from the state of the highest carried one, whose
// buffers have already filled. The state of an overload would not do, as its congestion outlasts it.
class SaturationSearch {
 public:
  SaturationSearch(const Testbed& testbed, const Deadline& deadline)
      : testbed_(testbed),
        deadline_(deadline),
        ceiling_(std::min(most_load, traffic::terminal_limit(testbed.fabric.topology, testbed.demand).throughput)) {
    found_.router = testbed.fabric.router;
    found_.notes = testbed.fabric.notes;
  }

  Saturation run() {
    probe(ceiling_, Purpose::bracketing);
    while (!found_.stopped && found_.probes.size() < searching.most_probes) {
      if (!is_narrow()) {
        const double load = next_load();
        probe(load, purpose_at(load));
      } else if (!carried_.back().full_length) {
        confirm_highest();
      } else {
        break;
      }
    }
    found_.high = refused_ ? refused_->load : ceiling_;
    if (!carried_.empty()) {
      found_.at_saturation = std::move(carried_.back().result);
      found_.notes = found_.at_saturation.notes;
      found_.saturation = found_.at_saturation.offered * found_.at_saturation.worst_share;
      found_.low = found_.at_saturation.offered * required_share / (1 + carried_.back().thin_link_error);
    }
    if (testbed_.fabric.options.finds_mean_saturation && !found_.stopped) find_mean_saturation();
    return std::move(found_);
  }

 private:
  // All senders together keep up for at least as long as the worst does. Past that load, only a run that waits for the
  // buffers to fill shows how far the blocking spreads, so the search's own short runs are of no use here.
  void find_mean_saturation() {
    struct Point {
      double load;
      double share;
    };
    Point low{found_.at_saturation.offered, 1};
    if (low.load == 0) return;
    low.share = std::clamp(found_.at_saturation.accepted / low.load, required_share, 1.0);
    std::optional<Point> high;
    for (double step = searching.first_mean_step;
         high ? high->load > low.load * searching.mean_narrow_ratio : low.load < ceiling_; step *= step) {
      const double load = high ? std::sqrt(low.load * high->load) : std::min(ceiling_, low.load * step);
      const Simulation run = run_trial(testbed_, load, Purpose::latency, deadline_).result;
      found_.cycles += run.cycles;
      found_.flit_hops += run.flit_hops;
      found_.stopped = run.status == SimulationStatus::stopped;
      if (found_.stopped) return;
      const Point point{load, run.status == SimulationStatus::deadlock ? 0 : std::min(1.0, run.accepted / load)};
      (point.share >= required_share ? low : high.emplace()) = point;
    }
    if (high) {
      const double way = (low.share - required_share) / (low.share - high->share);
      low = {std::lerp(low.load, high->load, way), required_share};
    }
    found_.mean_saturation = std::max(found_.saturation, low.load * low.share);
  }

  void probe(double load, Purpose purpose) {
    record(
        run_trial(testbed_, load, purpose, deadline_, carried_.empty() ? nullptr : carried_.back().experiment.get()));
  }

  void confirm_highest() {
    LoadTrial brief = std::move(carried_.back());
    carried_.pop_back();
    const double load = brief.result.offered;
    if (brief.experiment) {
      // The longer run includes the brief one.
      std::erase_if(found_.probes, [&](const Probe& probe) { return probe.load == load; });
      found_.cycles -= brief.result.cycles;
      found_.flit_hops -= brief.result.flit_hops;
      record(finish_trial(brief));
    } else {
      probe(load, Purpose::confirming);
    }
    if (found_.stopped) carried_.push_back(std::move(brief));
  }

  void record(LoadTrial trial) {
    const Simulation& result = trial.result;
    found_.probes.push_back({result.offered, result.status, result.accepted, result.worst_share, result.cycles});
    found_.cycles += result.cycles;
    found_.flit_hops += result.flit_hops;
    filling_load_ = trial.filling_load;
    if (result.status == SimulationStatus::deadlock) found_.deadlock = result.deadlock;
    if (result.status == SimulationStatus::stopped) {
      found_.stopped = true;
    } else if (result.status == SimulationStatus::stable) {
      if (!carried_.empty()) carried_.back().experiment = nullptr;
      carried_.push_back(std::move(trial));
      refusals_in_a_row_ = 0;
    } else {
      refused_ = found_.probes.back();
      ++refusals_in_a_row_;
    }
  }

  // Past a channel's limit the share falls as the load rises and their product stays, so a carried load whose share has
  // begun to fall needs no refused load as close beside it.
  bool share_is_falling() const {
    return carried_.back().full_length && carried_.back().result.worst_share < searching.falling_share;
  }
  bool is_oblivious() const { return testbed_.fabric.rules.paths.algorithm().is_oblivious(); }
  bool diverts_late() const { return testbed_.fabric.rules.diverts_late(); }
  double narrow_ratio() const { return diverts_late() ? searching.adaptive_narrow_ratio : searching.narrow_ratio; }
  bool is_narrow() const {
    if (carried_.empty()) return false;
    const double falling_ratio = is_oblivious() ? searching.falling_narrow_ratio : searching.adaptive_narrow_ratio;
    const double ratio = share_is_falling() ? falling_ratio : narrow_ratio();
    return !refused_ || refused_->load <= carried_.back().result.offered * (ratio + carried_.back().thin_link_error);
  }

  Purpose purpose_at(double load) const {
    if (!carried_.empty() && share_is_falling() && !diverts_late()) return Purpose::refuting;
    // If this load is carried it is the answer, and a short run of it would only have to be repeated.
    return refused_->load <= load * narrow_ratio() ? Purpose::confirming : Purpose::bracketing;
  }

  double next_load() const {
    const double high = refused_->load;
    // The guesses below trust what was measured. After each further refusal that they led to, the least step doubles.
    const int doublings = std::clamp(refusals_in_a_row_ - searching.trusted_refusals, 0, searching.most_doublings);
    const double step = narrow_ratio() - searching.step_margin;
    const double at_most = high / std::pow(step, 1 << doublings);
    const double aim = filling_load_ ? *filling_load_ * searching.overshoot : high;
    // Where a routing diverts late, a plain overload shows far sooner than a carried load. So the first guess is high.
    if (diverts_late() && found_.probes.size() == 1 && refused_->accepted > high * searching.deepest_cut &&
        refused_->accepted < at_most / step)
      return refused_->accepted;
    if (carried_.empty()) {
      // Overload is unfair, so the edge tends to lie between what the worst sender and the average one were given.
      const double mean_share = std::min(1.0, refused_->accepted / high);
      const double cut =
          std::max({std::sqrt(refused_->worst_share * mean_share), mean_share / 2, searching.deepest_cut});
      return std::min({at_most, aim, high * cut});
    }
    const double low = carried_.back().result.offered;
    if (share_is_falling() && is_oblivious()) return searching.falling_step * low;
    if (aim < at_most && refusals_in_a_row_ == 0) {
      return std::max(aim, low * (step + carried_.back().thin_link_error));
    }
    // What the worst sender was given in overload, it can usually have without.
    const double estimate = std::min(at_most, high * std::sqrt(refused_->worst_share));
    // Near the edge, one small step may end the search, and it leaves few buffers to fill.
    const bool is_near = diverts_late() && refused_->worst_share > searching.telling_share &&
                         low < estimate * std::pow(step, searching.steps_past_estimate);
    return std::max(estimate, std::min(std::sqrt(low * high), is_near ? low * step : high));
  }

  const Testbed& testbed_;
  const Deadline& deadline_;
  const double ceiling_;
  std::vector<LoadTrial> carried_;      // By rising load.
  std::optional<Probe> refused_;        // The lowest load that was not carried.
  std::optional<double> filling_load_;  // By the latest probe.
  int refusals_in_a_row_ = 0;
  Saturation found_;
};

}  // namespace

}  // namespace loadline::sim

namespace loadline {

Saturation find_saturation(const Topology& topology, const Demand& demand, const SimulationOptions& options,
                           const RunControl& control) {
  const Deadline deadline(control);
  Saturation found{.stopped = true, .high = sim::most_load};
  with_threads(control.threads, [&] {
    run_until_stopped(deadline,
                      [&] { found = sim::SaturationSearch(sim::Testbed(topology, demand, options), deadline).run(); });
  });
  return found;
}

}  // namespace loadline
