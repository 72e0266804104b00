#include "latency/allocation.hpp"
#include "latency/choices.hpp"
#include "latency/vc_chain.hpp"

namespace loadline::latency {
namespace {

/// A request is an option's number or, after those, an ejection port's.
class AdaptivePlan : public Plan {
 public:
  AdaptivePlan(const Fabric& network, const Demand& traffic, std::uint64_t seed, const Deadline& deadline)
      : Plan(network, traffic, true), choices(fabric, demand, orbits, deadline) {
    if (deadline.should_stop()) return;
    for (const Situation& situation : choices.situations()) {
      even_chances.insert(even_chances.end(), situation.options, 1.0F / situation.options);
    }
    even_arrivals = choices.arrivals(even_chances);
    for (const LinkId link : orbits.links()) {
      loads.push_back(fabric.is_channel(link) ? 0 : demand.received()[link - fabric.ejection(0)]);
    }
    for (std::size_t index = 0; index < even_arrivals.size(); ++index) {
      const Situation& situation = choices.situations()[index];
      for (const Option& option : choices.options_of(situation)) {
        loads[option.link] += even_arrivals[index] / situation.options;
      }
    }
    routes = draw_routes(fabric, demand, orbits, seed, std::bind_front(&AdaptivePlan::draw, this), deadline);
  }

  std::unique_ptr<Allocation> start(double load) const override;

  Choices choices;
  std::vector<float> even_chances;
  std::vector<float> even_arrivals;

 private:
  void draw(TerminalId source, TerminalId destination, Random& random, std::vector<Hop>& hops) const {
    const RouterId last = fabric.topology.terminals()[destination].router;
    for (RouterId router = fabric.topology.terminals()[source].router; router != last;) {
      const Situation& situation = choices.at(router, last);
      const std::uint32_t option = situation.first_option + random.below(situation.options);
      hops.push_back({choices.channel(router, choices.options()[option]), option});
      router = fabric.topology.channels()[hops.back().link].to;
    }
    const LinkId ejection = fabric.ejection(destination);
    hops.push_back({ejection, static_cast<std::uint32_t>(even_chances.size() + orbits.of_link(ejection))});
  }
};

class AdaptiveAllocation : public Allocation {
 public:
  AdaptiveAllocation(const AdaptivePlan& plan, double load)
      : Allocation(plan.links(), plan.fabric.router.vcs),
        choices_(plan.choices),
        vcs_(plan.fabric.router.vcs),
        packet_rate_(load / plan.fabric.router.packet_flits),
        chances_(plan.even_chances),
        arrivals_(plan.even_arrivals),
        escaped_(plan.links()) {
    blocking_of.resize(chances_.size() + plan.links());
    chains_.reserve(plan.links());
    for (LinkId link = 0; link < plan.links(); ++link) {
      const bool is_channel = plan.fabric.is_channel(plan.orbits.links()[link]);
      const std::uint32_t escapes = is_channel ? choices_.escape_vcs() : 0;
      chains_.emplace_back(vcs_ - escapes, escapes, choices_.first_escape_share(link));
      capacities_.push_back(plan.fabric.capacity(plan.orbits.links()[link]));
      rates[link] = is_channel ? 0 : packet_rate_ * plan.loads[link] / capacities_[link];
      drained[link] = is_channel ? 1 : 0;
      channels_ += is_channel ? 1 : 0;
    }
  }

  bool update(const Holding& holding) override {
    for (LinkId link = 0; link < channels_; ++link) {
      chains_[link].clear_arrivals();
      rates[link] = escaped_[link] = 0;
    }
    for (std::size_t index = 0; index < arrivals_.size(); ++index) {
      choose(choices_.situations()[index], packet_rate_ * arrivals_[index]);
    }
    for (LinkId link = 0; link < chains_.size(); ++link) {
      VcChain& chain = chains_[link];
      if (link >= channels_) {
        std::ranges::fill(chain.arrivals().taking, rates[link]);
        chain.arrivals().queued = rates[link];
      } else if (rates[link] > 0) {
        drained[link] = 1 - escaped_[link] / rates[link];
      }
      if (!chain.settle(holding.releases[link], holding.inflow[link], held[link])) return false;
    }
    for (const Situation& situation : choices_.situations()) find_blocking(situation, holding);
    for (LinkId link = channels_; link < chains_.size(); ++link) {
      blocking_of[chances_.size() + link] = {
          chains_[link].full(), wait_when_blocked(vcs_, holding.releases[link][vcs_], chains_[link].waiter_rate(0))};
    }
    arrivals_ = choices_.arrivals(chances_);
    return true;
  }

 private:
  float escape_held(std::span<const Option> options) const {
    float chance = 0;
    for (const Option& option : options) chance += option.escape * chains_[option.link].escape_held();
    return chance;
  }

  /// Spreads a situation's `rate` of heads over its links. A head takes any free adaptive VC with the same chance, or
  /// else the escape VC, or else the first of them all to come free. Links are taken to be independent.
  void choose(const Situation& situation, float rate) {
    const auto options = choices_.options_of(situation);
    const std::uint32_t adaptive = chains_[options[0].link].adaptive();
    const float vcs = adaptive * options.size() + 1;
    shares_.resize(options.size() * adaptive);
    others_full_.assign(options.size(), 1);
    float* chances = &chances_[situation.first_option];
    float taken = 0;
    for (std::size_t at = 0; at < options.size(); ++at) {
      float others_free = 0;
      for (const Option& other : options) {
        if (&other == &options[at]) continue;
        others_full_[at] *= chains_[other.link].full();
        others_free += chains_[other.link].free_mean();
      }
      const float contested = 1 - others_full_[at];
      chances[at] = 0;
      for (std::uint32_t count = 0; count < adaptive; ++count) {
        const float free = (adaptive - count) * contested;
        const float share = others_full_[at] + (contested > 0 ? contested * free / (free + others_free) : 0);
        shares_[at * adaptive + count] = share;
        chances[at] += share * chains_[options[at].link].adaptive_held(count);
      }
      taken += chances[at];
    }
    const float all_full = others_full_[0] * chains_[options[0].link].full();
    const float scale = taken > 0 ? (1 - all_full) / taken : 0;
    const float any_escape_held = escape_held(options);
    for (std::size_t at = 0; at < options.size(); ++at) {
      const Option& option = options[at];
      VcChain& chain = chains_[option.link];
      const float arriving = rate / capacities_[option.link];
      for (std::uint32_t count = 0; count < adaptive; ++count) {
        chain.arrivals().taking[count] += arriving * scale * shares_[at * adaptive + count];
      }
      const float own_escape_held = option.escape * chain.escape_held();
      const float escapes = all_full * (option.escape - own_escape_held + own_escape_held / vcs);
      chances[at] = chances[at] * scale + all_full * any_escape_held * adaptive / vcs + escapes;
      const float needing_escape = arriving * others_full_[at];
      chain.arrivals().escaping += needing_escape * option.escape;
      chain.arrivals().queued_for_escape += needing_escape * option.escape * (adaptive + 1) / vcs;
      chain.arrivals().queued += needing_escape * (any_escape_held - own_escape_held) * adaptive / vcs;
      escaped_[option.link] += arriving * escapes;
      rates[option.link] += arriving * chances[at];
    }
  }

  void find_blocking(const Situation& situation, const Holding& holding) {
    const auto options = choices_.options_of(situation);
    Blocking request{.blocked = escape_held(options)};
    float vcs = 1, releases = 0, waiter_rate = 0;
    for (const Option& option : options) {
      const VcChain& chain = chains_[option.link];
      const auto freed = holding.releases[option.link];
      request.blocked *= chain.full();
      // The holders of different links come from the same inputs, so each pair of them thins as on one link.
      const auto inflow = holding.inflow[option.link];
      if (vcs > 1) request.blocked *= std::pow(inflow[1] / inflow[0], vcs * chain.adaptive());
      vcs += chain.adaptive();
      releases += std::lerp(freed[chain.adaptive()], freed[chain.adaptive() + 1], option.escape);
      waiter_rate += chain.waiter_rate(option.escape);
    }
    request.wait = wait_when_blocked(vcs, releases, waiter_rate);
    for (std::uint32_t option = situation.first_option; option < situation.first_option + situation.options; ++option) {
      request.odds = chances_[option] * situation.options;
      blocking_of[option] = request;
    }
  }

  const Choices& choices_;
  std::uint32_t vcs_;
  float packet_rate_;
  LinkId channels_ = 0;  // They come before the ejection ports.
  std::vector<float> capacities_;
  std::vector<VcChain> chains_;
  std::vector<float> chances_;   // Of each option, in its situation.
  std::vector<float> arrivals_;  // Into each situation.
  std::vector<float> escaped_;   // Packets per cycle on each link's escape VCs.
  // For the current situation.
  std::vector<float> shares_;
  std::vector<float> others_full_;
};

std::unique_ptr<Allocation> AdaptivePlan::start(double load) const {
  return std::make_unique<AdaptiveAllocation>(*this, load);
}

}  // namespace

std::unique_ptr<Plan> adaptive_plan(const Fabric& fabric, const Demand& demand, std::uint64_t seed,
                                    const Deadline& deadline) {
  auto plan = std::make_unique<AdaptivePlan>(fabric, demand, seed, deadline);
  return deadline.should_stop() ? nullptr : std::move(plan);
}

}  // namespace loadline::latency
