#include "routing/algorithms/cost.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "routing/algorithms/definitions.hpp"

namespace loadline::routing {
namespace {

struct CostScratch {
  CostFunction evaluate;
  std::vector<Route> candidates;
};

CostScratch& scratch_in(Route& route, const Cost& cost) {
  auto* const scratch = std::any_cast<CostScratch>(&route.scratch);
  return scratch != nullptr ? *scratch : route.scratch.emplace<CostScratch>(CostScratch{cost.evaluator()});
}

class CostRule final : public Rule {
 public:
  CostRule(const Paths& paths, double bias, Cost cost, std::uint32_t delay, bool is_progressive)
      : paths_(paths),
        minimal_draws_(paths.algorithm().candidates.minimal),
        draws_(minimal_draws_ + paths.algorithm().candidates.detours),
        bias_(bias),
        cost_(std::move(cost)),
        delay_(delay),
        is_progressive_(is_progressive) {
    for (const Channel& channel : paths.topology().channels())
      is_global_.push_back(!in_one_group(paths.topology(), channel.from, channel.to));
  }

  [[gnu::flatten]] void choose(const Head& head, const Congestion& congestion, Random& random,
                               Route& route) const override {
    auto& [evaluate, candidates] = scratch_in(route, cost_);
    candidates.resize(draws_);
    std::uint32_t drawn = 0;
    std::uint32_t best = 0;
    double to_beat = HUGE_VAL;
    for (std::uint32_t index = 0; index < draws_; ++index) {
      if (index == minimal_draws_) to_beat -= bias_;
      if (to_beat <= cost_.least) continue;
      // A candidate is drawn only once it is needed.
      for (; drawn < (cost_.reads.shared != 0 ? draws_ : index + 1); ++drawn)
        draw(head, drawn, random, candidates[drawn]);
      const CandidateReadings readings = read(head, congestion, candidates, index);
      const double cost = Cost::checked(evaluate(readings), readings);
      if (cost >= to_beat) continue;
      to_beat = cost;
      best = index;
    }
    route.channels.swap(candidates[best].channels);
    route.first_leg = candidates[best].first_leg;
    route.minimal = candidates[best].minimal;
    route.provisional = candidates[best].provisional;
  }

  std::uint32_t longest() const override { return CandidateRule(paths_, 0).longest() + (is_progressive_ ? 1 : 0); }
  Sight sight() const override {
    Sight sight = cost_.sight();
    sight.delay = delay_;
    return sight;
  }
  std::unique_ptr<const Rule> with_cost(const CostFunction& cost) const override {
    return cost_rule(paths_, bias_, users_cost(cost), delay_, is_progressive_);
  }

 private:
  void draw(const Head& head, std::uint32_t index, Random& random, Route& candidate) const {
    Path& path = candidate.channels;
    path.clear();
    Detours::Drawn drawn{.minimal = true};
    if (index >= minimal_draws_) {
      drawn = paths_.detours()->draw(head.router, head.destination, random, path);
    } else if (index == 0 && !head.planned.empty()) {
      path.assign(head.planned.begin(), head.planned.end());
    } else {
      paths_.minimal().sample(head.router, head.destination, random, path);
    }
    candidate.first_leg = index < minimal_draws_ ? path.size() : drawn.first_leg;
    candidate.minimal = drawn.minimal;
    candidate.provisional = is_progressive_ && head.hops == 0 && drawn.minimal && is_global_[path.front()] == 0 &&
                            !in_one_group(paths_.topology(), head.router, head.destination);
  }

  CandidateReadings read(const Head& head, const Congestion& congestion, std::span<const Route> candidates,
                         std::uint32_t index) const {
    const Route& candidate = candidates[index];
    const std::span<const ChannelId> path = candidate.channels;
    const CandidateReadings& wanted = cost_.reads;
    CandidateReadings readings{.hops = static_cast<double>(path.size()), .minimal = candidate.minimal ? 1.0 : 0.0};
    if (wanted.shared != 0) {
      const auto others =
          index < minimal_draws_ ? candidates.subspan(minimal_draws_) : candidates.first(minimal_draws_);
      const auto leaves_alike = [&](const Route& other) { return other.channels.front() == path.front(); };
      readings.shared = std::ranges::any_of(others, leaves_alike) ? 1 : 0;
    }
    if (wanted.queue != 0) readings.queue = congestion.queued(path.first(1));
    if (wanted.credits != 0) readings.credits = congestion.credits_in_use(path.front());
    if (wanted.vc_queue != 0) readings.vc_queue = congestion.class_queued(candidate, head.hops);
    if (wanted.vc_credits != 0) readings.vc_credits = congestion.class_credits_in_use(candidate, head.hops);
    if (wanted.next_queue != 0 && path.size() > 1) readings.next_queue = congestion.queued(path.subspan(1, 1));
    if (wanted.global_queue != 0) {
      const auto global = std::ranges::find_if(path, [&](ChannelId channel) { return is_global_[channel] != 0; });
      if (global != path.end()) readings.global_queue = congestion.queued({&*global, 1});
    }
    if (wanted.path_queue != 0) readings.path_queue = congestion.queued(path);
    return readings;
  }

  Paths paths_;
  std::uint32_t minimal_draws_;
  std::uint32_t draws_;
  double bias_;
  Cost cost_;
  std::uint32_t delay_;
  bool is_progressive_;
  std::vector<std::uint8_t> is_global_;
};

[[noreturn, gnu::noinline]] void refuse_undefined_cost(const CandidateReadings& readings) {
  std::vector<std::string> values;
  for (const auto& choice : reading_choices) {
    if (readings.*choice.value != 0) values.push_back(fmt::format("{}={}", choice.name, readings.*choice.value));
  }
  refuse(
      "‹routing›: the cost is not a number for a candidate with {} and every other reading 0; guard a division, as in "
      "queue/max(credits,1)",
      joined(values));
}

}  // namespace

const CostFunction& Cost::in(Route& route) const { return scratch_in(route, *this).evaluate; }

double Cost::checked(double value, const CandidateReadings& readings) {
  if (std::isnan(value)) refuse_undefined_cost(readings);
  return value;
}

Sight Cost::sight() const {
  const bool other_routers = reads.next_queue + reads.global_queue + reads.path_queue > 0;
  return {.queues = other_routers || reads.queue + reads.vc_queue > 0,
          .class_queues = reads.vc_queue > 0,
          .other_routers = other_routers};
}

Cost built_in_cost(CostFunction function, const CandidateReadings& reads) {
  return {[function = std::move(function)] { return function; }, reads, 0};
}

Cost users_cost(CostFunction function) {
  Cost cost{[function = std::move(function)] { return function; }};
  for (const auto& choice : reading_choices) cost.reads.*choice.value = 1;
  return cost;
}

Parameter signal_key() {
  return among({"queues", "credits"},
               {"signal", "NAME", "what a router sees: its own queues, or the credits in use downstream", "queues"});
}

Parameter cost_key() {
  return {"cost", "(EXPRESSION)", "take the candidate for which this is least; by default (queue*hops)"};
}

Parameter delay_key() {
  return whole_number(0, 1e6, {"delay", "D", "see other routers' queues as they stood up to D cycles ago", "0"});
}

Cost cost_in(const Settings& keys) {
  const std::vector<std::string> signals = signal_key().choices;
  const bool reads_credits = signals[keys.position("signal", signals)] == "credits";
  if (keys.declares("cost") && keys.given("cost")) {
    if (reads_credits) refuse("signal=credits means cost=(credits*hops); give either signal or cost");
    return expression_cost(keys.text("cost"));
  }
  if (reads_credits)
    return built_in_cost([](const CandidateReadings& of) { return of.credits * of.hops; }, {.credits = 1});
  return built_in_cost([](const CandidateReadings& of) { return of.queue * of.hops; }, {.queue = 1});
}

std::unique_ptr<const Rule> cost_rule(const Paths& paths, double bias, Cost cost, std::uint32_t delay,
                                      bool is_progressive) {
  return std::make_unique<CostRule>(paths, bias, std::move(cost), delay, is_progressive);
}

}  // namespace loadline::routing
