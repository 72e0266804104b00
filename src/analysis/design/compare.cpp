#include "analysis/design/compare.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/scenario.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/parallel.hpp"
#include "core/spec.hpp"
#include "topology/measures.hpp"
#include "topology/reach.hpp"

namespace loadline::analysis {
namespace {

/// One score's solve with one seed.
struct Trial {
  std::size_t score = 0;
  std::uint64_t seed = 0;
  std::optional<double> throughput;
  double offered = 0;  ///< By all terminals together, when the busiest offers 1.
  std::optional<double> optimal;
  bool sampled = false;
  std::string reason;
  std::optional<LoadedNetwork> loaded;
};

class Comparer {
 public:
  Comparer(const CompareOptions& options, const RunControl& control) : options_(options), deadline_(control) {}

  Comparison compare(const std::vector<std::string>& specs) && {
    for (const std::string& pattern : options_.patterns) inspect_demand(pattern);
    network_count_ = specs.size();
    std::vector<Topology> topologies;
    topologies.reserve(specs.size());
    for (const std::string& spec : specs) topologies.push_back(make_topology(spec, options_.seed));
    for (std::size_t index = 0; index < specs.size(); ++index) add_network(specs[index], topologies[index]);
    rank();
    warn();
    return std::move(comparison_);
  }

 private:
  void add_network(const std::string& spec, const Topology& topology) {
    const Bill bill = bill_of(topology);
    comparison_.networks.push_back({spec, topology.parts().family, bill, diameter(topology), options_.cost.of(bill)});
    if (std::ranges::any_of(topology.channels(), [](const Channel& channel) { return channel.capacity != 1; })) {
      comparison_.warnings.push_back(spec + " has links of other capacities than 1, and each counts as one cable.");
    }
    std::vector<Trial> trials = add_scores(spec);
    const auto run = [&](std::size_t index) { run_trial(trials[index], spec, topology); };
    // A large solve keeps every thread busy by itself, and several at once might not fit in memory.
    constexpr RouterId most_routers_side_by_side = 1024;
    if (topology.routers() <= most_routers_side_by_side) {
      parallel_for(trials.size(), run);
    } else {
      for (std::size_t index = 0; index < trials.size(); ++index) run(index);
    }
    for (const Trial& trial : trials) record(trial, bill);
  }

  std::optional<std::uint32_t> diameter(const Topology& topology) const {
    if (topology::Reach(topology).islands() > 1) return std::nullopt;
    const topology::Distances distances = topology::measure_distances(topology, deadline_.remaining());
    return distances.sources == topology.routers() ? std::optional(distances.diameter) : std::nullopt;
  }

  std::vector<Trial> add_scores(const std::string& spec) {
    std::vector<Trial> trials;
    for (const std::string& pattern : options_.patterns) {
      const std::uint32_t seeds =
          topology::inspect_topology(spec).uses_seed || inspect_demand(pattern).uses_seed ? options_.seeds : 1;
      for (const Routing routing : options_.routings) {
        for (std::uint32_t run = 0; run < seeds; ++run)
          trials.push_back({comparison_.scores.size(), options_.seed + run});
        comparison_.scores.push_back({comparison_.networks.size() - 1, pattern, routing});
      }
    }
    return trials;
  }

  std::optional<Throughput> solve(const Workload& workload, const ThroughputOptions& options) const {
    RunControl control = deadline_.remaining();
    control.progress = nullptr;
    Throughput result = solve_throughput(workload.topology, workload.demand, options, control);
    return result.stopped ? std::nullopt : std::optional(std::move(result));
  }

  void run_trial(Trial& trial, const std::string& spec, const Topology& with_first_seed) const {
    if (deadline_.should_stop()) return;
    const Score& score = comparison_.scores[trial.score];
    deadline_.progress(
        fmt::format("{} of {}: {}, {}, seed {}", score.network + 1, network_count_, spec, score.traffic, trial.seed));
    Scenario scenario{.topology = spec, .traffic = score.traffic, .seed = trial.seed};
    scenario.options = {.routing = score.routing, .model = options_.model, .gap = options_.gap, .seed = trial.seed};
    try {
      const bool is_built = trial.seed == options_.seed || !topology::inspect_topology(spec).uses_seed;
      const Topology topology = is_built ? with_first_seed : make_topology(spec, trial.seed);
      const Workload workload{topology, build_demand(topology, scenario, deadline_.remaining())};
      if (deadline_.should_stop()) return;  // A search for the worst case may have been cut short.
      const auto result = solve(workload, scenario.options);
      if (!result) return;
      trial.throughput = result->throughput;
      trial.sampled = result->sampled;
      if (trial.seed == options_.seed) {
        trial.loaded = {topology, result->loads};
        for (double& load : trial.loaded->loads) load *= result->throughput;
      }
      trial.offered = std::accumulate(workload.demand.sent().begin(), workload.demand.sent().end(), 0.0);
      if (options_.with_optimal) trial.optimal = ceiling(workload, scenario.options, *result);
    } catch (const InputError& error) {
      if (!deadline_.should_stop()) trial.reason = error.what();
    }
  }

  std::optional<double> ceiling(const Workload& workload, ThroughputOptions options, const Throughput& reached) const {
    if (reached.limited_by != Limit::fabric || options.routing == Routing::optimal) return reached.throughput;
    options.routing = Routing::optimal;
    const auto best = solve(workload, options);
    // Both figures are lower bounds on the optimum, and within the gap either may be the larger.
    return best ? std::optional(std::max(best->throughput, reached.throughput)) : std::nullopt;
  }

  void record(const Trial& trial, const Bill& bill) {
    Score& score = comparison_.scores[trial.score];
    const bool is_whole = trial.throughput && (trial.optimal || !options_.with_optimal);
    comparison_.stopped |= !is_whole && trial.reason.empty();
    if (score.reason.empty()) score.reason = trial.reason;
    if (!trial.throughput) return;
    const double throughput = *trial.throughput;
    const auto with_this = [&](double mean, double value) { return mean + (value - mean) / (score.runs + 1); };
    score.least = score.runs == 0 ? throughput : std::min(score.least, throughput);
    score.most = std::max(score.most, throughput);
    score.mean = with_this(score.mean, throughput);
    if (bill.cables > 0) score.per_cable = with_this(score.per_cable, throughput * trial.offered / bill.cables);
    score.per_port = with_this(score.per_port, throughput * trial.offered / bill.ports);
    if (trial.optimal && (score.runs == 0 || score.share_of_optimal)) {
      score.share_of_optimal = with_this(score.share_of_optimal.value_or(0), throughput / *trial.optimal);
    }
    if (trial.loaded) score.with_first_seed = trial.loaded;
    score.sampled |= trial.sampled;
    ++score.runs;
  }

  void rank() {
    for (Score& score : comparison_.scores) {
      score.rank = 1 + std::ranges::count_if(comparison_.scores, [&](const Score& other) {
                     return other.traffic == score.traffic && other.routing == score.routing &&
                            other.mean > score.mean * (1 + options_.gap + 1e-9);
                   });
    }
  }

  void warn() {
    constexpr double fair_size_ratio = 1.25;
    const auto& networks = comparison_.networks;
    const auto [small, large] =
        std::ranges::minmax(networks, {}, [](const ComparedNetwork& network) { return network.bill.terminals; });
    auto& warnings = comparison_.warnings;
    if (large.bill.terminals > fair_size_ratio * small.bill.terminals) {
      warnings.push_back(fmt::format("The sizes differ too much for a fair ranking: {} has {} terminals and {} has {}.",
                                     small.spec, small.bill.terminals, large.spec, large.bill.terminals));
    }
    if (std::ranges::count(networks, small.family, &ComparedNetwork::family) == std::ssize(networks)) return;
    if (options_.model != Model::draw && std::ranges::count(options_.routings, Routing::ugal) > 0) {
      warnings.emplace_back("This model's bias differs by family, which can change the ranking; `draw` is fairer.");
    }
    const auto is_adversarial = [](const std::string& pattern) { return spec_name(pattern) == "adversarial"; };
    if (std::ranges::any_of(options_.patterns, is_adversarial)) {
      warnings.emplace_back("`adversarial` is another pattern on each family; `worst-case` is made alike on all.");
    }
  }

  const CompareOptions& options_;
  Deadline deadline_;
  std::size_t network_count_ = 0;
  Comparison comparison_;
};

}  // namespace

Comparison compare_networks(const std::vector<std::string>& specs, const CompareOptions& options,
                            const RunControl& control) {
  if (specs.empty()) refuse("compare: there is no network; name some");
  const ReadScope keeps_pipes;
  return Comparer(options, control).compare(specs);
}

}  // namespace loadline::analysis
