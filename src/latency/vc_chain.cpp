#include "latency/vc_chain.hpp"

#include <algorithm>

namespace loadline::latency {

VcChain::VcChain(std::uint32_t adaptive, std::uint32_t escapes, float first_share)
    : adaptive_(adaptive),
      shares_{first_share, 1 - first_share},
      arrivals_{std::vector<float>(adaptive)},
      states_(adaptive + escapes + 1),
      inflow_with_waiter_(states_.size()),
      adaptive_held_(adaptive + 1),
      free_mean_(adaptive) {
  states_[0][0].chance = adaptive_held_[0] = 1;
}

void VcChain::clear_arrivals() {
  std::ranges::fill(arrivals_.taking, 0);
  arrivals_.escaping = arrivals_.queued = arrivals_.queued_for_escape = 0;
}

float VcChain::waiter_rate(float escape) const {
  const float same_escape = escape * (1 - 2 * shares_[0] * shares_[1]);
  const float queued = arrivals_.queued * inflow_with_waiter_[adaptive_];
  return escape > 0 ? queued + same_escape * arrivals_.queued_for_escape * inflow_with_waiter_[adaptive_ + 1] : queued;
}

// A state stands also for the geometric queue of heads behind it. A waiter thins the inflow as a holder does.
bool VcChain::find_rates(std::span<const float> releases, std::span<const float> inflow) {
  for (std::uint32_t count = 0; count < states_.size(); ++count) {
    const float plain = inflow[count] / mean_inflow_;
    const float thinned =
        count > 0 && inflow[count] < inflow[count - 1] ? plain * inflow[count] / inflow[count - 1] : plain;
    inflow_with_waiter_[count] = thinned;
    for (unsigned mask = 0; mask < Row().size(); ++mask) {
      State& state = states_[count][mask];
      state.inflow = plain;
      state.deaths = releases[count];
      if (count != adaptive_ + escapes_in(mask)) continue;
      const float queueing = arrivals_.queued + arrivals_.queued_for_escape * share_with_escape_held(mask);
      if (queueing * thinned >= releases[count]) return false;
      const float odds_of_waiters = queueing * plain / (releases[count] - queueing * thinned);
      state.inflow = (plain + odds_of_waiters * thinned) / (1 + odds_of_waiters);
      state.deaths /= 1 + odds_of_waiters;
    }
  }
  return true;
}

// Balances each state of one count, and then scales them so that as much flows down out of the count as up into it.
void VcChain::balance(std::uint32_t count, float rescale_above) {
  Row& row = states_[count];
  const auto from_below = [&](unsigned mask) {
    return states_[count - 1][mask].chance * states_[count - 1][mask].inflow;
  };
  const auto from_each_above = [&](unsigned mask) {
    if (count + 1 == states_.size()) return 0.0F;
    return states_[count + 1][mask].chance * rescale_above * states_[count + 1][mask].deaths / (count + 1);
  };
  float up = 0, down = 0;
  for (unsigned mask = 0; mask < row.size(); ++mask) {
    const std::uint32_t adaptive = count - escapes_in(mask);
    if (adaptive > adaptive_) continue;
    const bool full = adaptive == adaptive_;
    float rising = adaptive > 0 ? from_below(mask) * arrivals_.taking[adaptive - 1] : 0;
    float falling = full ? 0 : from_each_above(mask) * (adaptive + 1);
    float births = full ? 0 : arrivals_.taking[adaptive];
    for (unsigned escape = 0; escape < 2; ++escape) {
      const unsigned other = mask ^ (1U << escape);
      if (other > mask) falling += from_each_above(other);
      if (full && other > mask) births += arrivals_.escaping * shares_[escape];
      if (full && other < mask) rising += from_below(other) * arrivals_.escaping * shares_[escape];
    }
    State& state = row[mask];
    state.chance = rising + falling > 0 ? (rising + falling) / (births * state.inflow + state.deaths) : 0;
    up += rising;
    down += state.chance * state.deaths;
  }
  for (State& state : row) state.chance = up > 1e-25F ? state.chance * (up / down) : 0;
}

bool VcChain::settle(std::span<const float> releases, std::span<const float> inflow, std::span<float> held) {
  if (!find_rates(releases, inflow)) return false;
  float all = held[0] = 1;
  float rescale = 1 / states_[0][0].chance;
  states_[0][0].chance = 1;
  for (std::uint32_t count = 1; count < states_.size(); ++count) {
    const float before = total(states_[count]) * rescale;
    balance(count, rescale);
    all += held[count] = total(states_[count]);
    if (before > 1e-20F) rescale *= held[count] / before;
  }
  float found_inflow = 0;
  for (std::uint32_t count = 0; count < states_.size(); ++count) {
    held[count] /= all;
    for (State& state : states_[count]) {
      state.chance /= all;
      found_inflow += state.chance * state.inflow;
    }
  }
  mean_inflow_ *= found_inflow;
  for (Row& row : states_) {
    for (State& state : row) state.inflow /= found_inflow;
  }
  summarise();
  return true;
}

void VcChain::summarise() {
  std::ranges::fill(adaptive_held_, 0);
  escape_held_ = free_mean_ = 0;
  for (std::uint32_t count = 0; count < states_.size(); ++count) {
    for (unsigned mask = 0; mask < Row().size(); ++mask) {
      const std::uint32_t adaptive = count - escapes_in(mask);
      if (adaptive > adaptive_) continue;
      const float found = states_[count][mask].chance * states_[count][mask].inflow;
      adaptive_held_[adaptive] += found;
      free_mean_ += found * (adaptive_ - adaptive);
      if (adaptive == adaptive_) escape_held_ += found * share_with_escape_held(mask);
    }
  }
  escape_held_ = full() > 0 ? escape_held_ / full() : 0;
}

}  // namespace loadline::latency
