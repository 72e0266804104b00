#include "analysis/design/design.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/design/bound.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace loadline::analysis {
namespace {

using Shortlist = std::vector<Configuration*>;

constexpr double screening_gap = 0.02;
/// Model 3 can be this factor above or below `draw`, by family.
constexpr double screening_bias = 1.4;
/// Valiant routing halves the bound in a bad case, so capacity keeps paying until the bound is 2.
constexpr double useful_bound = 2;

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

bool is_beaten(const Configuration& candidate, const Shortlist& rivals) {
  return std::ranges::any_of(rivals, [&](const Configuration* rival) {
    return dominates(rival->estimate, candidate.estimate, screening_gap);
  });
}

/// Families overlap: a 2x2x2 mesh is a hypercube, and a two-level Clos a leaf-spine.
bool has_twin(const Configuration& candidate, const Shortlist& others) {
  const auto close = [](double one, double other) { return std::abs(one - other) <= screening_gap * one; };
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
  Designer(const DesignOptions& options, const RunControl& control)
      : options_(options), deadline_(control), search_deadline_(with_half_the_time(control)) {}

  Design design() && {
    list_configurations();
    for (const std::string& family : most_promising_first()) screen(prune_by_bounds(family));
    design_.stopped = std::ranges::count(design_.configurations, Stage::listed, &Configuration::stage) > 0;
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
        design_.configurations.push_back({spec + options_.failures, family.name, is_clos});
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
      const Topology topology = make_topology(candidate.spec, options_.comparison.seed);
      candidate.bill = bill_of(topology);
      candidate.cost = options_.comparison.cost.of(candidate.bill);
      candidate.bound = capacity_bound(topology);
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
      return std::min(rival.screening->typical, rival.screening->bad) * (1 + screening_gap) >=
             std::min(candidate.bound, 1.0);
    });
  }

  /// The family's front of cost against bound, thinned out.
  Shortlist prune_by_bounds(const std::string& family) {
    Shortlist front;
    double best = 0;
    for (Configuration& candidate : design_.configurations) {
      const double bound = std::min(candidate.bound, candidate.is_clos ? 1 : useful_bound);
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
    const std::string keys = options_.failures.find("-routers=") != std::string::npos ? ":cut-off=drop" : "";
    return {typical_traffic + keys, bad_traffic + keys};
  }

  void screen(const Shortlist& shortlist) {
    for (Configuration* candidate : shortlist) {
      candidate->stage = Stage::bound;
      if (is_outdone(*candidate)) continue;
      candidate->stage = Stage::listed;
      if (search_deadline_.should_stop()) continue;
      const Comparison result = solve_once(*candidate, Model::m3);
      if (result.stopped || !is_scored(*candidate, result.scores[0], result.scores[1])) continue;
      candidate->stage = Stage::screened;
      candidate->screening = candidate->estimate = {candidate->cost, result.scores[0].mean, result.scores[1].mean};
    }
  }

  Comparison solve_once(const Configuration& candidate, Model model) const {
    deadline_.progress("screening " + candidate.spec);
    RunControl control = search_deadline_.remaining();
    control.progress = nullptr;
    const CompareOptions quickly{
        .patterns = patterns(), .model = model, .gap = screening_gap, .seed = options_.comparison.seed};
    return compare_networks({candidate.spec}, quickly, control);
  }

  /// Model 3's front is not the ranking model's, so what its bias could hide is solved again before the choice.
  void correct_bias() {
    if (options_.comparison.model == Model::m3) return;
    Shortlist all = screened([](const Configuration& /*any*/) { return true; });
    std::ranges::stable_sort(all, {}, &Configuration::cost);
    for (auto next = all.begin(); next != all.end(); ++next) {
      Configuration& candidate = **next;
      const Merit at_best{candidate.cost, std::min(1.0, screening_bias * candidate.screening->typical),
                          std::min(1.0, screening_bias * candidate.screening->bad)};
      const auto beats_it = [&](const Configuration* rival) {
        return dominates(rival->estimate, at_best, screening_gap);
      };
      if (std::any_of(all.begin(), next, beats_it)) continue;
      const Comparison result = solve_once(candidate, options_.comparison.model);
      design_.stopped |= result.stopped;
      if (result.stopped) return;
      if (!is_scored(candidate, result.scores[0], result.scores[1])) continue;
      candidate.estimate = {candidate.cost, result.scores[0].mean, result.scores[1].mean};
    }
  }

  static bool is_scored(Configuration& candidate, const Score& typical, const Score& bad) {
    if (typical.runs > 0 && bad.runs > 0) return true;
    candidate.reason = typical.reason.empty() ? bad.reason : typical.reason;
    if (!candidate.reason.empty()) candidate.stage = Stage::failed;
    return false;
  }

  Shortlist screened(const std::function<bool(const Configuration&)>& wanted) {
    Shortlist found;
    for (Configuration& candidate : design_.configurations) {
      if (candidate.stage == Stage::screened && wanted(candidate)) found.push_back(&candidate);
    }
    return found;
  }

  /// The widest Clos, then the estimates' front, then the best buys of the other families.
  Shortlist choose_finalists() {
    const Shortlist rivals = screened([](const Configuration& /*any*/) { return true; });
    Shortlist chosen;
    const auto choose = [&](Configuration* candidate) {
      if (chosen.size() == options_.finalists || has_twin(*candidate, chosen)) return;
      candidate->stage = Stage::finalist;
      chosen.push_back(candidate);
    };
    if (const Shortlist clos = screened(&Configuration::is_clos); !clos.empty()) {
      const auto width = [](const Configuration* each) { return std::lround(each->estimate.bad / screening_gap); };
      choose(std::ranges::max(clos, {}, width));
    }
    const auto choose_from_front = [&](std::size_t count) {
      const Shortlist front = screened([&](const Configuration& each) { return !is_beaten(each, rivals); });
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
    Comparison result = compare_networks(specs, options, deadline_.remaining());
    design_.stopped |= result.stopped;
    design_.warnings = std::move(result.warnings);
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      const Finalist finalist{result.networks[index], result.scores[2 * index], result.scores[2 * index + 1]};
      chosen[index]->stage = Stage::screened;
      if (!is_scored(*chosen[index], finalist.typical, finalist.bad)) continue;
      chosen[index]->stage = Stage::finalist;
      design_.finalists.push_back(finalist);
      if (const std::string& reason = finalist.typical.reason; !reason.empty()) {
        design_.warnings.push_back(fmt::format("{} gave no result with some seeds: {}", specs[index], reason));
      }
    }
    const auto merit = [](const Finalist& each) { return Merit{each.network.cost, each.typical.mean, each.bad.mean}; };
    for (Finalist& finalist : design_.finalists) {
      finalist.on_front = std::ranges::none_of(design_.finalists, [&](const Finalist& rival) {
        return dominates(merit(rival), merit(finalist), options_.comparison.gap);
      });
    }
  }

  const DesignOptions& options_;
  Deadline deadline_;
  Deadline search_deadline_;
  Design design_;
};

}  // namespace

bool dominates(const Merit& one, const Merit& other, double gap) {
  const auto beats = [&](const Merit& first, const Merit& second) {
    return first.cost < second.cost || first.typical > second.typical * (1 + gap) || first.bad > second.bad * (1 + gap);
  };
  return beats(one, other) && !beats(other, one);
}

Design design_network(const DesignOptions& options, const RunControl& control) {
  return Designer(options, control).design();
}

}  // namespace loadline::analysis
