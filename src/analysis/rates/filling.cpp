#include "analysis/rates/filling.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "core/deadline.hpp"

namespace loadline::analysis {

Filling::Filling(std::vector<double> capacities, std::size_t claimants)
    : capacities_(std::move(capacities)), rows_(capacities_.size()), claims_(claimants) {}

std::uint32_t Filling::add_part() {
  parts_.emplace_back();
  return parts_.size() - 1;
}

void Filling::claim(std::uint32_t claimant, std::uint32_t part, double weight) {
  claims_[claimant].push_back({part, weight});
  parts_[part].claimants.push_back(claimant);
  ++parts_[part].rising;
  parts_[part].rising_weight += weight;
}

double Filling::level_of(std::uint32_t resource) const {
  double left = capacities_[resource];
  double slope = 0;
  for (const auto [part, amount] : rows_[resource]) {
    left -= amount * parts_[part].settled;
    slope += amount * parts_[part].rising_weight;
  }
  return slope > 0 ? std::max(left, 0.0) / slope : HUGE_VAL;
}

void Filling::stop(std::uint32_t claimant, double factor) {
  for (const auto [index, weight] : claims_[claimant]) {
    Part& part = parts_[index];
    part.settled += weight * factor;
    part.rising_weight = --part.rising == 0 ? 0 : part.rising_weight - weight;
  }
  claims_[claimant].clear();
}

// The factor at which a resource fills can only rise as claimants stop. So a stale value in the queue is a lower bound,
// and is recomputed only when it reaches the front.
std::vector<Filling::Share> Filling::fill() && {
  std::vector<std::pair<double, std::uint32_t>> levels;
  for (std::uint32_t resource = 0; resource < rows_.size(); ++resource) {
    if (!rows_[resource].empty()) levels.emplace_back(level_of(resource), resource);
  }
  std::priority_queue soonest(std::greater<>(), std::move(levels));
  std::vector<Share> shares(claims_.size());
  auto rising = std::ranges::count_if(claims_, [](const std::vector<Term>& parts) { return !parts.empty(); });
  for (double reached = 0; rising > 0 && !soonest.empty();) {
    const auto [known, resource] = soonest.top();
    soonest.pop();
    const double level = level_of(resource);
    if (level == HUGE_VAL) continue;
    if (level > known * (1 + 1e-12)) {
      soonest.emplace(level, resource);
      continue;
    }
    check_stop();
    reached = std::max(reached, level);
    for (const Term& term : rows_[resource]) {
      if (parts_[term.index].rising == 0) continue;
      for (const std::uint32_t claimant : parts_[term.index].claimants) {
        if (claims_[claimant].empty()) continue;
        shares[claimant] = {reached, resource};
        stop(claimant, reached);
        --rising;
      }
    }
  }
  return shares;
}

}  // namespace loadline::analysis
