#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace loadline::latency {

/// The Markov chain of one link's VCs. It is Dally's chain of their count, with the escape VCs kept apart and with
/// arrivals that depend on the state, as heads choose among links.
class VcChain {
 public:
  /// Heads per cycle, before the holders' effect on the inflow.
  struct Arrivals {
    std::vector<float> taking;    ///< Those that take an adaptive VC, by how many are held.
    float escaping = 0;           ///< Those that ask for an escape VC when the adaptive ones are all held.
    float queued = 0;             ///< Those that it will serve, and that block when its adaptive VCs are all held,
    float queued_for_escape = 0;  ///< or when their escape VC here is too.
  };

  /// `first_share` is the share of the escaping heads that ask for the first escape VC.
  VcChain(std::uint32_t adaptive, std::uint32_t escapes, float first_share);

  Arrivals& arrivals() { return arrivals_; }
  void clear_arrivals();
  /// One sweep toward the stationary chances, which also fills `held`. False if waiters come faster than VCs free.
  bool settle(std::span<const float> releases, std::span<const float> inflow, std::span<float> held);

  // What an arriving head finds.
  std::uint32_t adaptive() const { return adaptive_; }
  float adaptive_held(std::uint32_t count) const { return adaptive_held_[count]; }
  float full() const { return adaptive_held_.back(); }
  float free_mean() const { return free_mean_; }
  /// The chance that its escape VC is held when all the adaptive ones are.
  float escape_held() const { return escape_held_; }
  /// The VCs per cycle that go to the waiters ahead of it, if its escape VC is here with the chance `escape`.
  float waiter_rate(float escape) const;

 private:
  struct State {
    float chance = 0;
    float inflow = 1;  ///< Relative to its mean.
    float deaths = 0;  ///< VCs per cycle that come free and find no waiter.
  };
  /// The states of one count of held VCs. Bit k of the index says that escape VC k is one of them.
  using Row = std::array<State, 4>;

  static float total(const Row& row) { return row[0].chance + row[1].chance + row[2].chance + row[3].chance; }
  static std::uint32_t escapes_in(unsigned mask) { return (mask + 1) / 2; }
  float share_with_escape_held(unsigned mask) const { return (mask & 1) * shares_[0] + (mask >> 1) * shares_[1]; }
  bool find_rates(std::span<const float> releases, std::span<const float> inflow);
  void balance(std::uint32_t count, float rescale_above);
  void summarise();

  std::uint32_t adaptive_;
  std::array<float, 2> shares_;
  Arrivals arrivals_;
  std::vector<Row> states_;
  std::vector<float> inflow_with_waiter_;  // By the count of held VCs.
  float mean_inflow_ = 1;
  std::vector<float> adaptive_held_;
  float free_mean_;
  float escape_held_ = 0;
};

}  // namespace loadline::latency
