#include "routing/rule.hpp"

#include <algorithm>
#include <cmath>

#include "routing/forwarding/forwarding.hpp"
#include "routing/paths.hpp"

namespace loadline::routing {

double Congestion::class_queued(const Route& route, std::uint32_t /*hops*/) const {
  return queued({route.channels.data(), 1});
}

double Congestion::class_credits_in_use(const Route& route, std::uint32_t /*hops*/) const {
  return credits_in_use(route.channels.front());
}

CandidateRule::CandidateRule(const Paths& paths, double bias)
    : minimal_(paths.shared_minimal()),
      detours_(paths.detours()),
      minimal_draws_(paths.algorithm().candidates.minimal),
      detour_draws_(paths.algorithm().candidates.detours),
      bias_(bias) {}

void CandidateRule::choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const {
  const bool compares = minimal_draws_ + detour_draws_ > 1;
  double to_beat = HUGE_VAL;
  const auto consider = [&](Detours::Drawn drawn) {
    const double own = compares ? congestion.queued(route.spare) : 0;
    if (own >= to_beat) return;
    to_beat = own;
    route.channels.swap(route.spare);
    route.first_leg = drawn.first_leg;
    route.minimal = drawn.minimal;
  };
  route.provisional = false;
  // No cost is negative, so the other candidates need not be drawn once there is nothing to beat.
  for (std::uint32_t draw = 0; draw < minimal_draws_ && to_beat > 0; ++draw) {
    route.spare.clear();
    if (draw == 0 && !head.planned.empty()) {
      route.spare.assign(head.planned.begin(), head.planned.end());
    } else {
      minimal_->sample(head.router, head.destination, random, route.spare);
    }
    consider({static_cast<std::uint32_t>(route.spare.size()), true});
  }
  to_beat -= bias_;
  for (std::uint32_t draw = 0; draw < detour_draws_ && to_beat > 0; ++draw) {
    route.spare.clear();
    consider(detours_->draw(head.router, head.destination, random, route.spare));
  }
}

std::uint32_t CandidateRule::longest() const {
  return std::max(minimal_draws_ > 0 ? minimal_->longest() : 0, detour_draws_ > 0 ? detours_->longest() : 0);
}

std::unique_ptr<const Rule> candidate_rule(const Paths& paths, double bias) {
  if (paths.forwarding()) return forwarding_rule(paths.forwarding());
  return std::make_unique<CandidateRule>(paths, bias);
}

}  // namespace loadline::routing
