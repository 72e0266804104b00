#include "study/design/compare.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/spec.hpp"
#include "topology/measures.hpp"
#include "topology/reach.hpp"

namespace loadline::study {
namespace {

std::optional<std::uint32_t> diameter_of(const Topology& topology, const Deadline& deadline) {
  if (topology::Reach(topology).islands() > 1) return std::nullopt;
  const topology::Distances distances = topology::measure_distances(topology, deadline.remaining());
  return distances.sources == topology.routers() ? std::optional(distances.diameter) : std::nullopt;
}

/// One seed of one score. The later cases refine the first, and run only once every score has had its turn.
struct Trial {
  Case subject;
  Answers answers;
  std::shared_ptr<const Solution> fabric;
  std::shared_ptr<const Solution> optimal;

  bool has_result() const { return answers.status == Status::ok; }
  /// The LP that gave the result, or null if the simulator did.
  const Solution* lp() const { return answers.lp.get(); }
  double throughput() const { return answers.search ? answers.search->saturation : lp()->throughput; }
  bool is_limited_by_terminals() const { return lp() != nullptr && lp()->limited_by != Limit::fabric; }
  bool lacks_fabric() const { return lp() != nullptr && lp()->termination == Termination::terminals_limit; }
};

/// Empty if a trial has no value.
template <class Value>
std::optional<double> mean_of(const std::vector<Trial>& trials, const Value& value_of) {
  double sum = 0;
  for (const Trial& trial : trials) {
    const std::optional<double> value = value_of(trial);
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum / static_cast<double>(trials.size());
}

void summarise(Score& score, const std::vector<Trial>& trials, const Bill& bill) {
  for (const Trial& trial : trials) {
    ++(trial.has_result() ? score.runs : score.missing);
    if (score.reason.empty()) score.reason = trial.answers.reason;
  }
  if (!score.is_complete()) return;
  const double share = 1.0 / score.runs;
  for (const Trial& trial : trials) {
    const double throughput = trial.throughput();
    score.least = std::min(score.least, throughput);
    score.most = std::max(score.most, throughput);
    score.mean += share * throughput;
    if (bill.cables > 0) score.per_cable += share * throughput * trial.answers.offered / bill.cables;
    score.per_port += share * throughput * trial.answers.offered / bill.ports;
    score.is_limited_by_terminals |= trial.is_limited_by_terminals();
    if (const auto& search = trial.answers.search) {
      score.error += share * std::max(search->high - throughput, throughput - search->low);
    } else {
      score.sampled |= trial.lp()->sampled;
    }
  }
  score.first = trials.front().answers.lp;
}

class Comparer {
 public:
  Comparer(const CompareOptions& options, const Deadline& deadline)
      : options_(options), deadline_(deadline), runner_(deadline, {.seed_for_loads = options.base.scenario.seed}) {}

  Comparison compare(const std::vector<std::string>& specs) && {
    for (const std::string& spec : specs) add_candidate(spec);
    require_one_unit();
    run_cases([&](std::size_t /*network*/, std::size_t /*at*/, Trial& trial, const auto& ask) {
      ask(trial.subject, [&trial](Answers found) { trial.answers = std::move(found); });
    });
    for_each_score([&](std::size_t network, std::size_t at) {
      summarise(score(network, at), trials_[network][at], candidates()[network].bill);
    });
    for_each_score([&](std::size_t network, std::size_t at) { rank(network, at); });
    for (Candidate& candidate : candidates()) candidate.diameter = diameter_of(candidate.topology, deadline_);
    refine();
    result_.warnings = unfairness(candidates(), options_);
    return std::move(result_);
  }

 private:
  std::vector<Candidate>& candidates() { return result_.candidates; }
  Score& score(std::size_t network, std::size_t at) { return candidates()[network].scores[at]; }

  void for_each_score(const std::function<void(std::size_t, std::size_t)>& visit) {
    for (std::size_t network = 0; network < trials_.size(); ++network) {
      for (std::size_t at = 0; at < trials_[network].size(); ++at) visit(network, at);
    }
  }

  /// Runs the cases that `plan` asks for, for each trial, and hands each answer to the function given with its case.
  template <class Plan>
  void run_cases(const Plan& plan) {
    std::vector<Case> cases;
    std::vector<std::function<void(Answers)>> takers;
    const auto ask = [&](const Case& subject, std::function<void(Answers)> take) {
      cases.push_back(subject);
      takers.push_back(std::move(take));
    };
    for_each_score([&](std::size_t network, std::size_t at) {
      for (Trial& trial : trials_[network][at]) plan(network, at, trial, ask);
    });
    std::vector<Answers> answers = runner_.run_all(cases);
    for (std::size_t at = 0; at < cases.size(); ++at) {
      result_.stopped |= answers[at].status == Status::pending;
      takers[at](std::move(answers[at]));
    }
  }

  void add_candidate(const std::string& spec) {
    Case subject = options_.base;
    subject.scenario.topology = spec;
    Candidate& candidate = candidates().emplace_back(Candidate{*runner_.network(subject)});
    candidate.cost = options_.cost.at_speed_of(candidates()[0].topology).of(candidate.topology);
    trials_.emplace_back();
    for (const std::string& pattern : options_.patterns) {
      for (const Routing& routing : options_.routings) {
        subject.scenario.traffic = pattern;
        subject.scenario.options.routing = routing;
        subject.scenario.options.model =
            options_.simulates(routing) ? Model::draw : options_.base.scenario.options.model;
        subject.run = {.lp = !options_.simulates(routing), .simulate = options_.simulates(routing)};
        candidate.scores.push_back({pattern, routing});
        std::vector<Trial>& trials =
            trials_.back().emplace_back(uses_seed(subject) ? options_.seeds : 1, Trial{subject});
        for (std::size_t run = 0; run < trials.size(); ++run) trials[run].subject.scenario.seed += run;
      }
    }
  }

  void require_one_unit() {
    const auto has_unit = [](const Candidate& each) { return each.topology.parts().gbps.has_value(); };
    const auto with = std::ranges::find_if(candidates(), has_unit);
    const auto without = std::ranges::find_if_not(candidates(), has_unit);
    if (with == candidates().end() || without == candidates().end()) return;
    refuse("compare: {0} runs at {1:g} Gb/s, but {2} states no speed, so they cannot be ranked; write {2},gbps=G",
           with->topology.parts().name, with->unit(), without->topology.parts().name);
  }

  void rank(std::size_t network, std::size_t at) {
    Score& own = score(network, at);
    if (!own.is_complete()) return;
    const double gap = options_.simulates(own.routing) ? 0 : options_.base.scenario.options.gap;
    const double at_most = (own.mean * (1 + gap + 1e-9) + own.error) * candidates()[network].unit();
    own.rank = 1 + std::ranges::count_if(candidates(), [&](const Candidate& rival) {
                 const Score& other = rival.scores[at];
                 return other.is_complete() && (other.mean - other.error) * rival.unit() > at_most;
               });
  }

  bool is_tied(std::size_t network, std::size_t at) {
    const auto rank_of = [at](const Candidate& each) { return each.scores[at].rank; };
    return std::ranges::count(candidates(), score(network, at).rank, rank_of) > 1;
  }

  /// Adds the fabric's limit where the terminals' limit ties networks, and the share of the optimum.
  void refine() {
    const auto into = [](std::shared_ptr<const Solution>& kept) {
      return [&kept](const Answers& found) {
        if (found.status == Status::ok) kept = found.lp ? found.lp : found.optimal;
      };
    };
    run_cases([&](std::size_t network, std::size_t at, Trial& trial, const auto& ask) {
      if (!score(network, at).is_complete()) return;
      Case further = trial.subject;
      if (trial.lacks_fabric() && is_tied(network, at)) {
        further.scenario.options.fabric_only = true;
        ask(further, into(trial.fabric));
      } else if (options_.base.run.optimal && !trial.is_limited_by_terminals()) {
        further.run = {.lp = false, .optimal = true};
        ask(further, into(trial.optimal));
      }
    });
    for_each_score([&](std::size_t network, std::size_t at) {
      if (!score(network, at).is_complete()) return;
      score(network, at).fabric = mean_of(trials_[network][at], [](const Trial& trial) {
        const Solution* solved = trial.lacks_fabric() ? trial.fabric.get() : trial.lp();
        return solved != nullptr ? solved->fabric_throughput : std::nullopt;
      });
      if (!options_.base.run.optimal) return;
      score(network, at).share_of_optimal = mean_of(trials_[network][at], [](const Trial& trial) {
        if (trial.is_limited_by_terminals()) return std::optional(1.0);
        // Both figures are lower bounds on the optimum, and within the gap either may be the larger.
        return trial.optimal ? std::optional(std::min(1.0, trial.throughput() / trial.optimal->throughput))
                             : std::nullopt;
      });
    });
  }

  const CompareOptions& options_;
  const Deadline& deadline_;
  Runner runner_;
  Comparison result_;
  std::vector<std::vector<std::vector<Trial>>> trials_;  ///< By network, score and seed.
};

}  // namespace

std::string Score::failure() const {
  if (runs == 0) return reason;
  return fmt::format("{} of {} seeds gave no result, so it is not ranked{}{}", missing, runs + missing,
                     reason.empty() ? "" : ": ", reason);
}

std::vector<std::string> warnings_across_families(bool has_coarse_model, bool has_adversarial) {
  std::vector<std::string> warnings;
  if (has_coarse_model)
    warnings.emplace_back(
        "Under models 0 to 5 the bias differs by family, which can change the ranking; `draw` is fairer.");
  if (has_adversarial)
    warnings.emplace_back("`adversarial` is another pattern on each family; `worst-case` is made alike on all.");
  return warnings;
}

std::vector<std::string> unfairness(const std::vector<Candidate>& all, const CompareOptions& options) {
  constexpr double fair_size_ratio = 1.25;
  std::vector<std::string> warnings;
  for (const Candidate& each : all) {
    if (!options.cost.cable ||
        std::ranges::count(each.topology.channels(), 1, &Channel::capacity) == std::ssize(each.topology.channels()))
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
  if (std::ranges::count(all, family(all[0]), family) == std::ssize(all)) return warnings;
  const bool has_coarse_model = options.base.scenario.options.model != Model::draw &&
                                std::ranges::any_of(options.routings, [&](const Routing& one) {
                                  return one.algorithm().has_model() && !options.simulates(one);
                                });
  const bool has_adversarial =
      std::ranges::any_of(options.patterns, [](const std::string& one) { return spec_name(one) == "adversarial"; });
  std::ranges::move(warnings_across_families(has_coarse_model, has_adversarial), std::back_inserter(warnings));
  return warnings;
}

Comparison compare_networks(const std::vector<std::string>& specs, const CompareOptions& options,
                            const Deadline& deadline) {
  return Comparer(options, deadline).compare(specs);
}

}  // namespace loadline::study
