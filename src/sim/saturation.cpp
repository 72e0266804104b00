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
  double narrow_ratio = 1.02;  // Between a refused load and a carried one, at which the search ends.
  double least_step = 1.019;
  double falling_share = 0.992;  // Below it, a carried load is taken to be past the edge.
  double falling_narrow_ratio = 1.05;
  double falling_step = 1.04;
  double deepest_cut = 0.05;  // Of a refused load, on the strength of the senders' shares.
  int trusted_refusals = 2;
  int most_doublings = 7;
  double overshoot = 1.005;  // Of the load that would fill a link: up to 2% more is carried.
};
constexpr SearchParameters searching;

// Narrows the range between a load that is carried and one that is not. Short runs decide the loads far from the edge;
// the one that is reported always runs at full length.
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
        const double load = carried_.back().result.offered;
        probe(load, Purpose::confirming);
        if (!found_.stopped) std::erase_if(carried_, [&](const LoadTrial& old) { return is_superseded(old, load); });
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
    return std::move(found_);
  }

 private:
  static bool is_superseded(const LoadTrial& trial, double load) {
    return trial.result.offered == load && !trial.full_length;
  }

  void probe(double load, Purpose purpose) {
    LoadTrial trial = run_trial(testbed_, load, purpose, deadline_);
    const Simulation& result = trial.result;
    found_.probes.push_back({load, result.status, result.accepted, result.worst_share, result.cycles});
    found_.cycles += result.cycles;
    found_.flit_hops += result.flit_hops;
    filling_load_ = trial.filling_load;
    if (result.status == SimulationStatus::deadlock) found_.deadlock = result.deadlock;
    if (result.status == SimulationStatus::stopped) {
      found_.stopped = true;
    } else if (result.status == SimulationStatus::stable) {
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
  bool is_narrow() const {
    if (carried_.empty()) return false;
    const double ratio = share_is_falling() ? searching.falling_narrow_ratio : searching.narrow_ratio;
    return !refused_ || refused_->load <= carried_.back().result.offered * (ratio + carried_.back().thin_link_error);
  }

  Purpose purpose_at(double load) const {
    if (!carried_.empty() && share_is_falling()) return Purpose::refuting;
    // If this load is carried it is the answer, and a short run of it would only have to be repeated.
    return refused_->load <= load * searching.narrow_ratio ? Purpose::confirming : Purpose::bracketing;
  }

  double next_load() const {
    const double high = refused_->load;
    // The guesses below trust what was measured. After each further refusal that they led to, the least step doubles.
    const int doublings = std::clamp(refusals_in_a_row_ - searching.trusted_refusals, 0, searching.most_doublings);
    const double at_most = high / std::pow(searching.least_step, 1 << doublings);
    const double aim = filling_load_ ? *filling_load_ * searching.overshoot : high;
    if (carried_.empty()) {
      // Overload is unfair, so the edge tends to lie between what the worst sender and the average one were given.
      const double mean_share = std::min(1.0, refused_->accepted / high);
      const double cut =
          std::max({std::sqrt(refused_->worst_share * mean_share), mean_share / 2, searching.deepest_cut});
      return std::min({at_most, aim, high * cut});
    }
    const double low = carried_.back().result.offered;
    if (share_is_falling()) return searching.falling_step * low;
    if (aim < at_most && refusals_in_a_row_ == 0) {
      return std::max(aim, low * (searching.least_step + carried_.back().thin_link_error));
    }
    // What the worst sender was given in overload, it can usually have without.
    return std::max(std::sqrt(low * high), std::min(at_most, high * std::sqrt(refused_->worst_share)));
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
