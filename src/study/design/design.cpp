#include "study/design/design.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace loadline::study {
namespace {

using Shortlist = std::vector<Configuration*>;

/// Loose, since screening only has to prove a ceiling.
constexpr double screening_gap = 0.03;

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

/// Whether `one` costs no more, delivers no less, and is better in some way. Throughputs within `gap`, or within
/// their errors, are equal.
bool dominates(const Merit& one, const Merit& other, double gap) {
  const auto beats = [&](const Merit& first, const Merit& second) {
    const double error = first.error + second.error;
    return first.cost < second.cost || first.typical > second.typical * (1 + gap) + error ||
           first.bad > second.bad * (1 + gap) + error;
  };
  return beats(one, other) && !beats(other, one);
}

/// A branch and bound over the configurations, cheapest first. Each has an upper bound on its two throughputs, which
/// ever slower steps lower until a solved configuration reaches it, or until the last step has solved this one too.
class Designer {
 public:
  Designer(const DesignOptions& options, const Deadline& deadline) : options_(options), deadline_(deadline) {}

  Design design() && {
    list_configurations();
    const Shortlist weak = set_weak_ones_aside();
    if (options_.screened) thin_out(*options_.screened);
    for (Configuration* candidate : those([](const Configuration& each) { return each.stage == Stage::listed; })) {
      refine(*candidate, [&] { return !is_outdone(*candidate); });
    }
    solve_references();
    // Nobody asked for these, but nothing that they beat may stand on the front.
    for (std::size_t before = 0; std::exchange(before, solved_.size()) < solved_.size();) {
      for (Configuration* candidate : weak) refine(*candidate, [&] { return threatens_front(*candidate); });
    }
    choose_finalists();
    add_warnings();
    return std::move(design_);
  }

 private:
  enum class Step { count_typical, count_bad, screen_bad, screen_typical, solve, done };

  Shortlist those(const std::function<bool(const Configuration&)>& is_wanted) {
    Shortlist found;
    for (Configuration& candidate : design_.configurations) {
      if (is_wanted(candidate)) found.push_back(&candidate);
    }
    return found;
  }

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
    parallel_for(all.size(), [&](std::size_t index) {
      if (deadline_.should_stop()) return;
      deadline_.progress("bounding " + all[index].spec);
      all[index].measure(ranking());
    });
    if (std::ranges::count(all, Stage::failed, &Configuration::stage) == std::ssize(all)) {
      refuse("design: no configuration can be built; for {}, {}", all[0].spec, all[0].reason);
    }
    design_.stopped = deadline_.should_stop();
    std::ranges::stable_sort(all, {},
                             [](const Configuration& each) { return std::pair(each.cost.price, -each.bound); });
  }

  Shortlist set_weak_ones_aside() {
    Shortlist weak = those([&](const Configuration& each) {
      return !design_.stopped && each.stage == Stage::listed && each.bound < options_.least_throughput;
    });
    for (Configuration* candidate : weak) candidate->stage = Stage::bound;
    return weak;
  }

  /// Keeps a spread of each family's front of cost against bound.
  void thin_out(std::size_t count) {
    constexpr double useful_bound = 2;  // Valiant routing halves the bound in a bad case, so capacity pays until here.
    for (const topology::Family& family : topology::families()) {
      Shortlist front;
      for (Configuration* candidate : those(
               [&](const Configuration& each) { return each.family == family.name && each.stage == Stage::listed; })) {
        candidate->stage = Stage::thinned;
        const double most = candidate->is_clos ? 1 : useful_bound;
        if (front.empty() || std::min(candidate->bound, most) > front.back()->bound * (1 + 1e-9))
          front.push_back(candidate);
      }
      for (Configuration* candidate : spread_over(front, count)) candidate->stage = Stage::listed;
    }
  }

  /// An LP gets no tolerance, so that whatever the candidate could beat, its rival beats too. A simulation never quite
  /// reaches a bound, so it gets the tolerance of a tie.
  bool is_outdone(const Configuration& candidate) const {
    const double factor = 1 + (ranking().simulates(ranking().routings[0]) ? scenario_.options.gap : 0) + 1e-9;
    return std::ranges::any_of(solved_, [&](const auto& entry) {
      const Merit& rival = entry.first->ceiling;
      return rival.cost <= candidate.cost.price && rival.typical * factor + rival.error >= candidate.ceiling.typical &&
             rival.bad * factor + rival.error >= candidate.ceiling.bad;
    });
  }

  bool is_on_front(const Configuration& candidate) const {
    return std::ranges::none_of(solved_, [&](const auto& rival) {
      return dominates(rival.first->ceiling, candidate.ceiling, scenario_.options.gap);
    });
  }

  bool threatens_front(const Configuration& candidate) const {
    return std::ranges::any_of(solved_, [&](const auto& member) {
      return dominates(candidate.ceiling, member.first->ceiling, scenario_.options.gap) && is_on_front(*member.first);
    });
  }

  void refine(Configuration& candidate, const std::function<bool()>& is_worth_it) {
    Step& next = steps_[&candidate];
    while (!design_.stopped && next != Step::done && candidate.stage != Stage::failed) {
      if (!is_worth_it()) {
        candidate.stage = next > Step::screen_bad ? Stage::screened : Stage::bound;
        return;
      }
      if (!run_until_stopped(deadline_, [&] { take(next, candidate); })) design_.stopped = true;
      design_.stopped |= next != Step::solve && deadline_.should_stop();
      if (!design_.stopped) next = static_cast<Step>(static_cast<int>(next) + 1);
    }
  }

  void take(Step step, Configuration& candidate) {
    if (step == Step::solve) return solve(candidate);
    deadline_.progress("bounding " + candidate.spec);
    const bool is_bad = step == Step::count_bad || step == Step::screen_bad;
    const auto side = is_bad ? &Merit::bad : &Merit::typical;
    double& ceiling = candidate.ceiling.*side;
    std::optional<SolveRequest> request;
    if (step >= Step::screen_bad) {
      // The solve need only tell whether the best of the cheaper designs reach this one.
      request = {.gap = std::max(screening_gap, scenario_.options.gap), .bounds_only = true};
      if (const std::vector<Merit> rivals = best_rivals(candidate); !rivals.empty()) {
        request->stop_if_below = std::ranges::min(rivals, {}, side).*side;
        request->stop_if_above = std::ranges::max(rivals, {}, side).*side;
        const bool is_ahead = !is_bad && !ranking().simulates(ranking().routings[0]) &&
                              candidate.ceiling.bad > std::ranges::max(rivals, {}, &Merit::bad).bad;
        if (is_ahead || ceiling <= request->stop_if_below) return;
      }
    }
    ceiling =
        std::min(ceiling, mean_ceiling(candidate.spec, patterns()[is_bad ? 1 : 0], ranking(), request, deadline_));
    if (request) (is_bad ? candidate.screened_bad : candidate.screened_typical) = ceiling;
  }

  /// The solved configurations that cost no more and lead in one of the throughputs. A weak one has other rivals.
  std::vector<Merit> best_rivals(const Configuration& candidate) const {
    std::vector<Merit> rivals;
    for (const auto& entry : solved_) {
      if (entry.first->cost.price <= candidate.cost.price) rivals.push_back(entry.first->ceiling);
    }
    if (rivals.empty() || candidate.bound < options_.least_throughput) return {};
    return {std::ranges::max(rivals, {}, [](const Merit& each) { return std::pair(each.typical, each.bad); }),
            std::ranges::max(rivals, {}, [](const Merit& each) { return std::pair(each.bad, each.typical); })};
  }

  void solve(Configuration& candidate) {
    CompareOptions options = ranking();
    options.patterns = patterns();
    Comparison result = compare_networks({candidate.spec}, options, deadline_);
    design_.stopped |= result.stopped;
    if (result.stopped) return;
    for (const Score& score : result.candidates[0].scores) {
      if (score.is_complete()) continue;
      candidate.stage = Stage::failed;
      candidate.reason = score.failure();
      return;
    }
    const Candidate& solved = solved_.emplace(&candidate, std::move(result.candidates[0])).first->second;
    candidate.ceiling = {candidate.cost.price, solved.scores[0].mean, solved.scores[1].mean,
                         std::max(solved.scores[0].error, solved.scores[1].error)};
    candidate.stage = Stage::solved;
  }

  /// Terminals go with a failed router. A network that failed links cut in two is no candidate.
  std::vector<std::string> patterns() const {
    const std::string keys = base_.failures.find("-routers=") == std::string::npos ? "" : ":cut-off=drop";
    return {"permutation" + keys, "worst-case" + keys};
  }

  /// What users compare with: the widest folded Clos, and the best value of each family that has none on the front.
  void solve_references() {
    const Shortlist clos = those([](const Configuration& each) { return each.is_clos && each.stage != Stage::failed; });
    if (!clos.empty()) {
      references_ = {std::ranges::max(clos, {}, [](const Configuration* each) { return std::min(each->bound, 1.0); })};
    }
    for (const topology::Family& family : topology::families()) {
      const Shortlist members = those([&](const Configuration& each) {
        return each.family == family.name && !each.is_clos &&
               (each.stage == Stage::screened || each.stage == Stage::solved);
      });
      const auto leads = [&](const Configuration* each) { return each->stage == Stage::solved && is_on_front(*each); };
      if (design_.stopped || members.empty() || std::ranges::any_of(members, leads)) continue;
      design_.stopped |= !run_until_stopped(deadline_, [&] { references_.push_back(best_value(members)); });
    }
    for (Configuration* candidate : references_) {
      steps_[candidate] = std::max(steps_[candidate], Step::solve);
      refine(*candidate, [] { return true; });
    }
  }

  /// Screening leaves ceilings too loose to choose by, and the choice needs no proof. So each ceiling is cut to what
  /// minimal routing carries of uniform traffic, or to half of that in the bad case, as under Valiant routing.
  Configuration* best_value(const Shortlist& members) const {
    return std::ranges::max(members, {}, [&](const Configuration* each) {
      const Topology network = make_topology(each->spec, scenario_.seed);
      const ThroughputOptions minimal{.routing = Routing::min, .fabric_only = true};
      const double uniform =
          solve_throughput(network, make_traffic(network, "uniform"), minimal, deadline_.remaining()).throughput;
      return (std::min(each->ceiling.typical, uniform) + std::min(each->ceiling.bad, uniform / 2)) /
             std::max(each->cost.price, 1e-9);
    });
  }

  /// Families overlap: a 2x2x2 mesh is a hypercube, and a two-level Clos a leaf-spine.
  bool has_twin(const Configuration& candidate, const Shortlist& others) const {
    const auto close = [&](double one, double other) {
      return std::abs(one - other) <= (scenario_.options.gap + 1e-9) * one;
    };
    return std::ranges::any_of(others, [&](const Configuration* other) {
      return other->bill == candidate.bill && close(other->ceiling.typical, candidate.ceiling.typical) &&
             close(other->ceiling.bad, candidate.ceiling.bad) && is_on_front(*other) >= is_on_front(candidate);
    });
  }

  void choose_finalists() {
    const std::size_t most = options_.finalists.value_or(UINT32_MAX);
    Shortlist chosen;
    const auto choose = [&](Configuration* candidate) {
      if (chosen.size() < most && solved_.contains(candidate) && !has_twin(*candidate, chosen))
        chosen.push_back(candidate);
    };
    if (!references_.empty() && references_.front()->is_clos) choose(references_.front());
    Shortlist front;
    for (const auto& entry : solved_) {
      const bool is_new = !has_twin(*entry.first, front) && !has_twin(*entry.first, chosen);
      if (is_new && is_on_front(*entry.first)) front.push_back(entry.first);
    }
    if (const std::size_t room = most - chosen.size(); front.size() > room) {
      design_.warnings.push_back(
          fmt::format("Designs on the front that ‹finalists› leaves out: {}.", front.size() - room));
    }
    std::ranges::for_each(spread_over(front, most - chosen.size()), choose);
    std::ranges::for_each(references_, choose);
    std::ranges::sort(chosen);
    for (Configuration* candidate : chosen) {
      candidate->stage = Stage::finalist;
      design_.finalists.push_back({solved_.at(candidate), candidate->spec, is_on_front(*candidate)});
    }
  }

  void add_warnings() {
    std::vector<std::string>& warnings = design_.warnings;
    const std::vector<Candidate> listed(design_.finalists.begin(), design_.finalists.end());
    if (!listed.empty()) std::ranges::move(unfairness(listed, ranking()), back_inserter(warnings));
    const Shortlist open =
        those([&](const Configuration& each) { return each.stage == Stage::thinned && !is_outdone(each); });
    if (!open.empty()) {
      warnings.push_back(
          fmt::format("The front is not proved: ‹screen› skipped {} of the configurations, which may beat those on it.",
                      open.size()));
    }
    if (std::ranges::none_of(design_.configurations, &Configuration::is_clos)) {
      warnings.emplace_back("No folded Clos of up to four levels has that many terminals at this radix.");
    }
    if (design_.finalists.empty() && !design_.stopped) {
      warnings.emplace_back("No configuration came through; raise ‹radix›, or lower ‹min-throughput›.");
    }
  }

  const CompareOptions& ranking() const { return options_.comparison; }

  const DesignOptions& options_;
  const Case& base_ = options_.comparison.base;
  const analysis::Scenario scenario_ = base_.whole();
  const Deadline& deadline_;
  Design design_;
  std::map<const Configuration*, Step> steps_;  ///< The next of each.
  std::map<Configuration*, Candidate> solved_;  ///< By cost, like the configurations.
  Shortlist references_;
};

}  // namespace

void Configuration::measure(const CompareOptions& options) try {
  const Network network(make_topology(spec + options.base.failures, options.base.scenario.seed));
  bill = network.bill;
  cost = options.cost.of(network.topology);
  ceiling.cost = cost.price;
  bound = capacity_bound(network.topology);
} catch (const InputError& error) {
  stage = Stage::failed;
  reason = error.what();
}

Design design_network(const DesignOptions& options, const Deadline& deadline) {
  return Designer(options, deadline).design();
}

}  // namespace loadline::study
