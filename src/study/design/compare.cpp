#include "study/design/compare.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "study/fairness.hpp"
#include "throughput/names.hpp"
#include "topology/measures.hpp"
#include "topology/reach.hpp"

namespace loadline::study {
namespace {

std::optional<std::uint32_t> diameter_of(const Topology& topology, const Deadline& deadline) {
  if (topology::Reach(topology).islands() > 1) return std::nullopt;
  const topology::Distances distances = topology::measure_distances(topology, deadline.remaining());
  return distances.sources == topology.routers() ? std::optional(distances.diameter) : std::nullopt;
}

void add_run(Score& score, const Answers& answers, const Bill& bill) {
  if (score.reason.empty()) score.reason = answers.reason;
  if (!answers.lp || answers.lp->stopped) {
    ++score.missing;
    return;
  }
  const double throughput = answers.lp->throughput;
  const auto with_this = [&](double mean, double value) { return mean + (value - mean) / (score.runs + 1); };
  score.least = std::min(score.least, throughput);
  score.most = std::max(score.most, throughput);
  score.mean = with_this(score.mean, throughput);
  score.ceiling = with_this(score.ceiling, std::min(answers.lp->upper_bound.value_or(1), 1.0));
  if (bill.cables > 0) score.per_cable = with_this(score.per_cable, throughput * answers.lp->offered / bill.cables);
  score.per_port = with_this(score.per_port, throughput * answers.lp->offered / bill.ports);
  if (answers.optimal && (score.runs == 0 || score.share_of_optimal)) {
    score.share_of_optimal = with_this(score.share_of_optimal.value_or(0), throughput / *answers.optimal);
  }
  if (!answers.lp->loads.empty()) score.first = answers.lp;
  score.sampled |= answers.lp->sampled;
  ++score.runs;
}

}  // namespace

std::vector<std::string> unfairness(const std::vector<Candidate>& all, const CompareOptions& options, Model model) {
  constexpr double fair_size_ratio = 1.25;
  std::vector<std::string> warnings;
  for (const Candidate& each : all) {
    if (std::ranges::count(each.topology.channels(), 1, &Channel::capacity) == std::ssize(each.topology.channels()))
      continue;
    warnings.push_back(each.topology.parts().name +
                       " has links of other capacities than 1, and each counts as one cable.");
  }
  const auto [small, large] =
      std::ranges::minmax_element(all, {}, [](const auto& each) { return each.bill.terminals; });
  if (large->bill.terminals > fair_size_ratio * small->bill.terminals) {
    warnings.push_back(fmt::format("The sizes differ too much for a fair ranking: {} has {} terminals and {} has {}.",
                                   small->topology.parts().name, small->bill.terminals, large->topology.parts().name,
                                   large->bill.terminals));
  }
  const auto family = [](const Candidate& each) { return each.topology.parts().family; };
  std::vector<Case> cases;
  const Case base = options.base.with("run", "lp");
  for (const std::string& pattern : options.patterns) {
    for (const std::string& routing : options.routings) {
      cases.push_back(base.with("traffic", pattern).with("routing", routing));
      cases.back().set("model", name_of(throughput::model_choices, model));
    }
  }
  const bool families_differ = std::ranges::count(all, family(all[0]), family) < std::ssize(all);
  std::ranges::move(ranking_warnings(cases, families_differ), std::back_inserter(warnings));
  return warnings;
}

Comparison compare_networks(const std::vector<std::string>& specs, const CompareOptions& options,
                            const Deadline& deadline) {
  const analysis::Scenario first = analysis::scenario_from(options.base.settings());
  const Case base = options.base.with("seed", std::to_string(first.seed));
  Runner runner(deadline, {.seed_for_loads = base.value("seed")});
  Comparison comparison;
  std::vector<Case> cases;
  std::vector<std::pair<std::size_t, std::size_t>> scored;  // Each case's candidate and score.
  for (const std::string& spec : specs) {
    const Case network = base.with("topology", spec);
    Candidate& candidate = comparison.candidates.emplace_back(Candidate{*runner.network(network)});
    candidate.cost = options.cost.of(candidate.bill);
    for (const std::string& pattern : options.patterns) {
      const std::uint32_t seeds =
          analysis::inspect_demand({.traffic = pattern}).uses_seed || candidate.is_random ? options.seeds : 1;
      for (std::uint32_t run = 0; run < seeds; ++run) {
        const Case seeded = network.with("traffic", pattern).with("seed", std::to_string(first.seed + run));
        for (std::size_t at = 0; at < options.routings.size(); ++at) {
          cases.push_back(seeded.with("routing", options.routings[at]));
          scored.emplace_back(comparison.candidates.size() - 1, candidate.scores.size() + at);
        }
      }
      for (const std::string& routing : options.routings) candidate.scores.push_back({pattern, routing});
    }
  }
  for (Candidate& candidate : comparison.candidates) candidate.diameter = diameter_of(candidate.topology, deadline);
  const std::vector<Answers> answers = runner.run_all(cases);
  for (std::size_t at = 0; at < cases.size(); ++at) {
    Candidate& candidate = comparison.candidates[scored[at].first];
    add_run(candidate.scores[scored[at].second], answers[at], candidate.bill);
    comparison.stopped |= answers[at].status == Status::pending;
  }
  comparison.warnings = unfairness(comparison.candidates, options, first.options.model);
  return comparison;
}

}  // namespace loadline::study
