#include "study/design/design.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace loadline::study {
namespace {

using Shortlist = std::vector<Configuration*>;

constexpr struct {
  double gap = 0.02;
  double bias = 1.4;        ///< Model 3 can be this factor above or below `draw`, by family.
  double useful_bound = 2;  ///< Valiant routing halves the bound in a bad case, so capacity pays until here.
} screening;

/// At most `count` of `sorted`, spread evenly, with both ends if there is room.
Shortlist spread_over(const Shortlist& sorted, std::size_t count) {
  if (sorted.size() <= count) return sorted;
  if (count == 1) return {sorted.back()};
  Shortlist chosen;
  for (std::size_t index = 0; index < count; ++index) {
    chosen.push_back(sorted[std::lround(static_cast<double>(index * (sorted.size() - 1)) / (count - 1))]);
  }
  return chosen;
}

/// Whether `one` costs no more, delivers no less, and is better in some way. Throughputs within `gap` are equal.
bool dominates(const Merit& one, const Merit& other, double gap) {
  const auto beats = [&](const Merit& first, const Merit& second) {
    return first.cost < second.cost || first.typical > second.typical * (1 + gap) || first.bad > second.bad * (1 + gap);
  };
  return beats(one, other) && !beats(other, one);
}

Merit merit_of(const Candidate& solved) { return {solved.cost, solved.scores[0].mean, solved.scores[1].mean}; }

bool is_beaten(const Merit& merit, std::span<Configuration* const> rivals) {
  return std::ranges::any_of(rivals,
                             [&](const auto* rival) { return dominates(rival->estimate, merit, screening.gap); });
}

/// Families overlap: a 2x2x2 mesh is a hypercube, and a two-level Clos a leaf-spine.
bool has_twin(const Configuration& candidate, const Shortlist& others) {
  const auto close = [](double one, double other) { return std::abs(one - other) <= screening.gap * one; };
  return std::ranges::any_of(others, [&](const Configuration* other) {
    return other->bill == candidate.bill && close(other->estimate.typical, candidate.estimate.typical) &&
           close(other->estimate.bad, candidate.estimate.bad);
  });
}

double value_for_money(const Configuration* candidate) {
  return (candidate->estimate.typical + candidate->estimate.bad) / std::max(candidate->cost, 1e-9);
}

/// The search leaves time for the finalists, without which it has no answer.
RunControl with_half_the_time(RunControl control) {
  control.time_limit /= 2;
  return control;
}

class Designer {
 public:
  Designer(const DesignOptions& options, const Deadline& deadline)
      : options_(options), deadline_(deadline), search_deadline_(with_half_the_time(deadline.remaining())) {}

  Design design() && {
    list_configurations();
    for (const std::string& family : most_promising_first()) screen(prune_by_bounds(family));
    design_.stopped |= std::ranges::count(design_.configurations, Stage::listed, &Configuration::stage) > 0;
    correct_bias();
    rank(choose_finalists());
    if (std::ranges::none_of(design_.configurations, &Configuration::is_clos)) {
      design_.warnings.emplace_back("No folded Clos of up to four levels has that many terminals at this radix.");
    }
    if (design_.finalists.empty() && !design_.stopped) {
      design_.warnings.emplace_back("No configuration came through; raise ‹radix›, or lower ‹min-throughput›.");
    }
    return std::move(design_);
  }

 private:
  void list_configurations() {
    std::vector<std::string> names;
    for (const topology::Family& family : topology::families()) {
      if (family.fitting == nullptr) continue;
      names.push_back(family.name);
      const bool is_clos = family.name == "clos" || family.name == "fattree";
      if (!is_clos && !options_.families.empty() && std::ranges::count(options_.families, family.name) == 0) continue;
      for (const std::string& spec : family.fitting(options_.budget)) {
        design_.configurations.push_back({spec, family.name, is_clos});
      }
    }
    for (const std::string& name : options_.families) {
      if (std::ranges::count(names, name) == 0) refuse("‹families›: {}", unknown_name("family", name, names));
    }
    auto& all = design_.configurations;
    if (all.empty()) {
      refuse("design: no family has {} terminals on routers of {} ports; raise ‹radix›", options_.budget.terminals,
             options_.budget.radix);
    }
    parallel_for(all.size(), [&](std::size_t index) { measure(all[index]); });
    if (std::ranges::count(all, Stage::failed, &Configuration::stage) == std::ssize(all)) {
      refuse("design: no configuration can be built; for {}, {}", all[0].spec, all[0].reason);
    }
    std::ranges::stable_sort(all, {}, [](const Configuration& each) { return std::pair(each.cost, -each.bound); });
  }

  void measure(Configuration& candidate) const {
    if (search_deadline_.should_stop()) return;
    deadline_.progress("bounding " + candidate.spec);
    try {
      const Network network(make_topology(base_.with("topology", candidate.spec).network_spec(), scenario_.seed));
      candidate.bill = network.bill;
      candidate.cost = options_.comparison.cost.of(candidate.bill);
      candidate.bound = capacity_bound(network.topology);
      candidate.stage = Stage::bound;
    } catch (const InputError& error) {
      candidate.stage = Stage::failed;
      candidate.reason = error.what();
    }
  }

  /// What is screened early prunes what comes later. The Clos leads, so that nothing prunes it.
  std::vector<std::string> most_promising_first() {
    Shortlist all;
    for (Configuration& candidate : design_.configurations) all.push_back(&candidate);
    std::ranges::stable_sort(all, std::greater(), [](const Configuration* each) {
      return std::pair(each->is_clos, std::min(each->bound, 1.0) / std::max(each->cost, 1e-9));
    });
    std::vector<std::string> names;
    for (const Configuration* each : all) {
      if (std::ranges::count(names, each->family) == 0) names.push_back(each->family);
    }
    return names;
  }

  /// Whether something that was screened costs no more, and reaches the candidate's bound even in its bad case.
  bool is_outdone(const Configuration& candidate) const {
    return std::ranges::any_of(design_.configurations, [&](const Configuration& rival) {
      if (!rival.screening || rival.cost > candidate.cost) return false;
      return std::min(rival.screening->typical, rival.screening->bad) * (1 + screening.gap) >=
             std::min(candidate.bound, 1.0);
    });
  }

  /// The family's front of cost against bound, thinned out.
  Shortlist prune_by_bounds(const std::string& family) {
    Shortlist front;
    double best = 0;
    for (Configuration& candidate : design_.configurations) {
      const double bound = std::min(candidate.bound, candidate.is_clos ? 1 : screening.useful_bound);
      if (candidate.family != family || candidate.stage != Stage::bound || bound <= best * (1 + 1e-9)) continue;
      best = bound;
      front.push_back(&candidate);
    }
    const Configuration* const widest = front.empty() ? nullptr : front.back();
    std::erase_if(front, [&](const Configuration* each) {
      return is_outdone(*each) || (each->bound < options_.least_throughput && !(each->is_clos && each == widest));
    });
    for (Configuration* candidate : front) candidate->stage = Stage::thinned;
    return spread_over(front, options_.screened);
  }

  /// Terminals go with a failed router. A network that failed links cut in two is no candidate.
  std::vector<std::string> patterns() const {
    const std::string keys =
        (base_.value("fail-routers") + base_.value("remove-routers")).empty() ? "" : ":cut-off=drop";
    return {"permutation" + keys, "worst-case" + keys};
  }

  void screen(const Shortlist& shortlist) {
    for (Configuration* candidate : shortlist) {
      candidate->stage = Stage::bound;
      if (is_outdone(*candidate)) continue;
      candidate->stage = Stage::listed;
      candidate->screening = solve_once(*candidate, base_.with("model", "3"));
      if (candidate->screening) candidate->stage = Stage::screened;
    }
  }

  /// Sets the estimate too.
  std::optional<Merit> solve_once(Configuration& candidate, const Case& base) {
    design_.stopped |= search_deadline_.should_stop();
    if (design_.stopped) return std::nullopt;
    const CompareOptions quickly{base.with("gap", fmt::format("{}", screening.gap)), patterns()};
    const Comparison result = compare_networks({candidate.spec}, quickly, search_deadline_);
    design_.stopped |= result.stopped;
    if (result.stopped || !is_scored(candidate, result.candidates[0])) return std::nullopt;
    return candidate.estimate = merit_of(result.candidates[0]);
  }

  /// Model 3's front is not the ranking model's, so what its bias could hide is solved again before the choice.
  void correct_bias() {
    if (scenario_.options.model == Model::m3) return;
    const Shortlist all = screened();
    for (auto next = all.begin(); next != all.end(); ++next) {
      Configuration& candidate = **next;
      const Merit at_best{candidate.cost, std::min(1.0, screening.bias * candidate.screening->typical),
                          std::min(1.0, screening.bias * candidate.screening->bad)};
      if (!is_beaten(at_best, {all.begin(), next})) solve_once(candidate, base_);
    }
  }

  static bool is_scored(Configuration& candidate, const Candidate& solved) {
    const Score& typical = solved.scores[0];
    const Score& bad = solved.scores[1];
    if (typical.runs > 0 && bad.runs > 0) return true;
    candidate.reason = typical.reason.empty() ? bad.reason : typical.reason;
    if (!candidate.reason.empty()) candidate.stage = Stage::failed;
    return false;
  }

  /// By cost.
  Shortlist screened(const std::function<bool(const Configuration&)>& wanted = {}) {
    Shortlist found;
    for (Configuration& candidate : design_.configurations) {
      if (candidate.stage == Stage::screened && (!wanted || wanted(candidate))) found.push_back(&candidate);
    }
    return found;
  }

  /// The widest Clos, then the estimates' front, then the best buys of the other families.
  Shortlist choose_finalists() {
    const Shortlist rivals = screened();
    Shortlist chosen;
    const auto choose = [&](Configuration* candidate) {
      if (chosen.size() == options_.finalists || has_twin(*candidate, chosen)) return;
      candidate->stage = Stage::finalist;
      chosen.push_back(candidate);
    };
    if (const Shortlist clos = screened(&Configuration::is_clos); !clos.empty()) {
      const auto width = [](const Configuration* each) { return std::lround(each->estimate.bad / screening.gap); };
      choose(std::ranges::max(clos, {}, width));
    }
    const auto choose_from_front = [&](std::size_t count) {
      const Shortlist front = screened([&](const Configuration& each) { return !is_beaten(each.estimate, rivals); });
      std::ranges::for_each(spread_over(front, count), choose);
    };
    choose_from_front((2 * options_.finalists + 2) / 3);
    std::ranges::for_each(best_buys_of_absent_families(chosen), choose);
    choose_from_front(options_.finalists - chosen.size());
    std::ranges::stable_sort(chosen, {}, &Configuration::cost);
    return chosen;
  }

  Shortlist best_buys_of_absent_families(const Shortlist& chosen) {
    Shortlist best;
    for (const topology::Family& family : topology::families()) {
      const Shortlist members = screened([&](const Configuration& each) { return each.family == family.name; });
      if (members.empty() || members.front()->is_clos) continue;
      if (std::ranges::count(chosen, family.name, &Configuration::family) > 0) continue;
      best.push_back(std::ranges::max(members, {}, value_for_money));
    }
    std::ranges::stable_sort(best, std::greater(), value_for_money);
    return best;
  }

  void rank(const Shortlist& chosen) {
    std::vector<std::string> specs;
    for (const Configuration* candidate : chosen) specs.push_back(candidate->spec);
    if (specs.empty()) return;
    CompareOptions options = options_.comparison;
    options.patterns = patterns();
    Comparison result = compare_networks(specs, options, deadline_);
    design_.stopped |= result.stopped;
    design_.warnings = std::move(result.warnings);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      const Candidate& solved = result.candidates[index];
      chosen[index]->stage = Stage::screened;
      if (!is_scored(*chosen[index], solved)) continue;
      chosen[index]->stage = Stage::finalist;
      design_.finalists.push_back({solved, specs[index]});
      if (const std::string& reason = solved.scores[0].reason; !reason.empty()) {
        design_.warnings.push_back(fmt::format("{} gave no result with some seeds: {}", specs[index], reason));
      }
    }
    for (Finalist& finalist : design_.finalists) {
      finalist.on_front = std::ranges::none_of(design_.finalists, [&](const Finalist& rival) {
        return dominates(merit_of(rival), merit_of(finalist), scenario_.options.gap);
      });
    }
  }

  const DesignOptions& options_;
  const Case& base_ = options_.comparison.base;
  const analysis::Scenario scenario_ = analysis::scenario_from(base_.settings());
  const Deadline& deadline_;
  Deadline search_deadline_;
  Design design_;
};

}  // namespace

Design design_network(const DesignOptions& options, const Deadline& deadline) {
  return Designer(options, deadline).design();
}

}  // namespace loadline::study
