#include "analysis/check/check.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "routing/paths.hpp"
#include "sim/options.hpp"

namespace loadline::analysis {
namespace {

ChannelAgreement compare_channels(const Topology& topology, const Throughput& lp, const Simulation& run) {
  constexpr double nearly = 0.9;
  ChannelAgreement agreement;
  if (run.utilisation.empty()) return agreement;
  agreement.peak_utilisation = std::ranges::max(run.utilisation);
  const auto is_full = [&](double utilisation) { return utilisation >= nearly * agreement.peak_utilisation; };
  agreement.full = std::ranges::count_if(run.utilisation, is_full);
  if (lp.limited_by != Limit::fabric || lp.prices.empty()) return agreement;
  agreement.priced = lp.bottlenecks.size();
  for (const ChannelId id : lp.bottlenecks) agreement.priced_and_full += is_full(run.utilisation[id]) ? 1 : 0;
  for (ChannelId id = 0; id < run.utilisation.size(); ++id) {
    agreement.priced_utilisation += lp.prices[id] * topology.channels()[id].capacity * run.utilisation[id];
  }
  agreement.agree = is_full(agreement.priced_utilisation);
  return agreement;
}

// Takes suspects away, one after another, until the two numbers agree.
class Diagnosis {
 public:
  Diagnosis(const Topology& topology, const Demand& demand, CheckOptions options, Check& check,
            const Deadline& deadline)
      : topology_(topology),
        demand_(demand),
        options_(std::move(options)),
        check_(check),
        deadline_(deadline),
        throughput_(check.lp.throughput),
        saturation_(check.simulated.saturation),
        gap_(std::abs(throughput_ - saturation_)) {}

  void run() {
    if (throughput_ > saturation_) {
      try_deep_buffers();
      try_unblocked_router();
      try_global_view();
    }
    try_drawn_candidates();
    if (deadline_.should_stop()) return;
    const auto most = std::ranges::max_element(check_.evidence, {}, &Evidence::explains);
    const double left = std::abs(throughput_ - saturation_) / gap_;
    const bool found = most != check_.evidence.end() && (most->explains >= left || settled());
    check_.cause = found ? most->suspect : Suspect::unexplained;
  }

 private:
  bool settled() const { return std::abs(throughput_ - saturation_) <= std::min(check_.tolerance, 0.03) * saturation_; }

  void try_deep_buffers() {
    const RouterConfig& router = check_.simulated.router;
    const std::uint32_t deep =
        std::min<std::uint32_t>(std::max(64U, 16 * router.packet_flits), 4096) + 4 * longest_link();
    if (2 * router.buffer_flits > deep) return;
    options_.simulation.buffer_flits = std::min<std::uint32_t>(deep, 65'535);
    simulate_again(Suspect::buffers, fmt::format("buffers of {} flits", *options_.simulation.buffer_flits));
  }

  void try_unblocked_router() {
    const RouterConfig& router = check_.simulated.router;
    if (router.speedup >= 4 && router.vcs >= 8 && router.packet_flits == 1 && options_.simulation.vc_classes) return;
    options_.simulation.speedup = std::max(router.speedup, 4.0);
    options_.simulation.vcs = std::max(router.vcs, 8U);
    options_.simulation.packet_flits = 1;
    if (!std::exchange(options_.simulation.vc_classes, true)) {
      options_.simulation.router = RouterPreset::ideal;
      options_.simulation.vcs.reset();
    }
    simulate_again(Suspect::head_of_line_blocking, "the ideal router's speed-up, VCs and 1-flit packets");
  }

  void try_global_view() {
    if (options_.simulation.routing.algorithm().has_lp()) return;
    options_.simulation.routing = options_.solve.routing;
    SimulationOptions with_enough_vcs = options_.simulation;
    with_enough_vcs.vcs.reset();
    options_.simulation.vcs =
        std::max(options_.simulation.vcs.value_or(1), router_config(topology_, with_enough_vcs).vcs);
    simulate_again(Suspect::local_information, fmt::format("{}, which sees every queue", check_.lp_routing));
  }

  void try_drawn_candidates() {
    if (!options_.solve.routing.algorithm().has_model() || options_.solve.model == Model::draw || settled()) return;
    options_.solve.model = Model::draw;
    options_.solve.fewest_hops = false;
    const Throughput drawn = solve_throughput(topology_, demand_, options_.solve, deadline_.remaining());
    if (!drawn.stopped) record(Suspect::bundles, "‹model=draw›", drawn.throughput, saturation_);
  }

  std::uint32_t longest_link() const {
    const auto latencies = sim::channel_latencies(topology_, options_.simulation);
    return latencies.empty() ? 1 : std::ranges::max(latencies);
  }

  void simulate_again(Suspect suspect, std::string change) {
    if (settled()) return;
    const Saturation again = find_saturation(topology_, demand_, options_.simulation, deadline_.remaining());
    if (!again.stopped) record(suspect, std::move(change), throughput_, again.saturation);
  }

  void record(Suspect suspect, std::string change, double throughput, double saturation) {
    const double closed = std::abs(throughput_ - saturation_) - std::abs(throughput - saturation);
    check_.evidence.push_back({suspect, std::move(change), throughput, saturation, closed / gap_});
    throughput_ = throughput;
    saturation_ = saturation;
  }

  const Topology& topology_;
  const Demand& demand_;
  CheckOptions options_;
  Check& check_;
  const Deadline& deadline_;
  double throughput_;
  double saturation_;
  const double gap_;
};

}  // namespace

Check check_throughput(const Topology& topology, const Demand& demand, const CheckOptions& options,
                       const RunControl& control) {
  const Deadline deadline(control);
  router_config(topology, options.simulation);  // A router that cannot be built is refused before any long work.
  CheckOptions agreed = options;
  routing::copy_routing(options.simulation, agreed.solve);
  agreed.solve.routing = options.simulation.routing.for_lp();
  agreed.solve.fewest_hops = true;

  Check check{.lp = solve_throughput(topology, demand, agreed.solve, deadline.remaining()),
              .simulated = find_saturation(topology, demand, options.simulation, deadline.remaining()),
              .lp_routing = agreed.solve.routing.spec()};
  check.stopped = check.lp.stopped || check.simulated.stopped;
  if (check.simulated.saturation > 0) check.error = check.lp.throughput / check.simulated.saturation - 1;
  check.tolerance = options.tolerance.value_or(options.solve.model == Model::draw ? 0.05 : 0.1);
  check.agrees = check.error && std::abs(*check.error) <= check.tolerance;
  check.channels = compare_channels(topology, check.lp, check.simulated.at_saturation);
  if (check.agrees || check.stopped) return check;
  try {
    Diagnosis(topology, demand, std::move(agreed), check, deadline).run();
  } catch (const InputError& refusal) {
    // A variant may be past a limit that the user's own case is not, and the comparison still stands.
    check.simulated.notes.push_back(fmt::format("The search for a cause ended early: {}.", refusal.what()));
  }
  return check;
}

}  // namespace loadline::analysis
