// On a dragonfly, the cost of a leg between a router and an intermediate in another group is the sum of two parts. The
// near part, a local hop and the global link, depends on the router and the intermediate's group. The far part, a local
// hop, depends on the router's group and the intermediate. So no table needs an entry for each pair of routers.
#include <numeric>

#include "core/deadline.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/draw/evaluators.hpp"
#include "throughput/draw/ranking.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

constexpr std::size_t groups_per_block = 8;
/// From this many links between two groups, it pays to sort a flow's minimal paths.
constexpr std::size_t many_links = 6;

struct DragonflyQuestion {
  /// A global link as one group sees it. Routers are counted within their groups.
  struct Link {
    ChannelId channel = no_channel;
    std::uint16_t near_router = 0, far_router = 0;
  };

  DrawQuestion question;
  DragonflyWiring wiring;
  std::size_t padded_groups = 0;
  /// For the first legs and then for the second: entry `(group * links + link) * groups + other group`.
  std::array<std::vector<Link>, 2> links;

  // A group's table for one of the two legs. For each link it has the far parts, in blocks of groups and within a block
  // by router, and then the near parts of each of its routers.
  std::size_t half() const { return wiring.size * padded_groups; }
  std::size_t table_size() const { return 2 * half() * wiring.links; }
  std::size_t far(std::size_t link, std::size_t group, std::size_t router) const {
    return 2 * link * half() + (group / groups_per_block * wiring.size + router) * groups_per_block +
           group % groups_per_block;
  }
  std::size_t near(std::size_t link, std::size_t own_router, std::size_t group) const {
    return (2 * link + 1) * half() + own_router * padded_groups + group;
  }
};

/// The legs between one router and every intermediate, by way of one link to each group.
template <class Real>
struct FactoredLegs {
  const Real *near_costs, *far_costs;
  Real *near_masses, *far_masses;
};

/// Compares a minimal path with the detours through every router. Adds `amount` times each detour's chance of winning
/// to the masses, and returns the sums of those chances and of the savings.
template <class Real>
LOADLINE_VECTORISED std::array<Real, 2> compare_factored(Real cost, Real amount, Ramp<Real> ramp,
                                                         FactoredLegs<Real> out, FactoredLegs<Real> in,
                                                         std::size_t groups, std::size_t size) {
  using L = Lanes<Real>;
  typename L::Vector all_wins{}, all_savings{};
  for (std::size_t group = 0; group < groups; group += L::width) {
    const auto left = cost - L::read(out.near_costs + group) - L::read(in.near_costs + group);
    if (L::sum(ramp.detour_wins(left)) == 0) continue;  // The far parts can only add to the cost.
    typename L::Vector wins{}, savings{};
    std::size_t at = group / groups_per_block * groups_per_block * size + group % groups_per_block;
    for (std::size_t router = 0; router < size; ++router, at += groups_per_block) {
      const auto saving = left - L::read(out.far_costs + at) - L::read(in.far_costs + at);
      const auto own = ramp.detour_wins(saving);
      wins += own;
      savings += ramp.at_least_zero(saving);
      L::add(out.far_masses + at, amount * own);
      L::add(in.far_masses + at, amount * own);
    }
    L::add(out.near_masses + group, amount * wins);
    L::add(in.near_masses + group, amount * wins);
    all_wins += wins;
    all_savings += savings;
  }
  return {L::sum(all_wins), L::sum(all_savings)};
}

/// The same for many minimal paths, whose `costs` descend, so that each detour meets only those that it can beat. Adds
/// each path's chances of losing to its lanes of `losses`, and returns the sum of the savings.
template <class Real>
LOADLINE_VECTORISED Real compare_factored_with_all(std::span<const Real> costs, Real* losses, Real amount,
                                                   Ramp<Real> ramp, FactoredLegs<Real> out, FactoredLegs<Real> in,
                                                   std::size_t groups, std::size_t size) {
  using L = Lanes<Real>;
  const Real reach = ramp.at_tie / ramp.slope;
  typename L::Vector savings{};
  for (std::size_t group = 0; group < groups; group += L::width) {
    const auto near = L::read(out.near_costs + group) + L::read(in.near_costs + group);
    typename L::Vector wins{};
    std::size_t at = group / groups_per_block * groups_per_block * size + group % groups_per_block;
    for (std::size_t router = 0; router < size; ++router, at += groups_per_block) {
      const auto detours = near + L::read(out.far_costs + at) + L::read(in.far_costs + at);
      Real least = detours[0];
      for (std::size_t lane = 1; lane < L::width; ++lane) least = std::min<Real>(least, detours[lane]);
      typename L::Vector own{};
      for (std::size_t path = 0; path < costs.size() && costs[path] > least - reach; ++path) {
        const auto won = ramp.detour_wins(costs[path] - detours);
        own += won;
        savings += ramp.at_least_zero(costs[path] - detours);
        L::add(losses + path * L::width, won);
      }
      wins += own;
      L::add(out.far_masses + at, amount * own);
      L::add(in.far_masses + at, amount * own);
    }
    L::add(out.near_masses + group, amount * wins);
    L::add(in.near_masses + group, amount * wins);
  }
  return L::sum(savings);
}

template <class Real>
class DragonflyEngine {
 public:
  explicit DragonflyEngine(const DragonflyQuestion& asked)
      : asked_(asked), size_(asked.wiring.size), groups_(asked.wiring.groups), links_(asked.wiring.links) {
    constexpr std::size_t flows_per_group_and_piece = 256, most_pieces = 8;
    const std::size_t worthwhile = asked.question.traffic.flow_bound() / (flows_per_group_and_piece * groups_);
    out_masses_.assign(std::clamp<std::size_t>(worthwhile / 2 * 2, 2, most_pieces),
                       std::vector<Real>(groups_ * asked.table_size()));
    out_costs_.resize(groups_ * asked.table_size());
  }

  lp::SmoothedProgram::Response respond(const lp::NoisyChoice& choice) {
    weights_.assign(choice.weights.begin(), choice.weights.end());
    for (std::vector<Real>& local : local_weights_) local.resize(asked_.wiring.local.size());
    for_each_local_channel([&](ChannelId channel, std::size_t forward, std::size_t backward) {
      local_weights_[0][forward] = local_weights_[1][backward] = weights_[channel];
    });
    parallel_pieces(groups_, 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) price(0, group, &out_costs_[group * asked_.table_size()]);
    });

    const std::size_t pieces = out_masses_.size();
    std::vector<FlowTotals> totals(pieces);
    std::vector<Loads> loads(pieces);
    parallel_for(pieces, [&](std::size_t piece) { divide(piece, choice.noise, loads[piece], totals[piece]); });
    parallel_for(pieces, [&](std::size_t piece) { load_first_legs(piece, loads[piece]); });

    std::vector<double> sums(weights_.size());
    for (const Loads& part : loads) {
      std::ranges::transform(sums, part.global, sums.begin(), std::plus());
      for_each_local_channel([&](ChannelId channel, std::size_t forward, std::size_t backward) {
        sums[channel] += part.local[0][forward] + part.local[1][backward];
      });
    }
    return response_of(std::move(sums), totals, asked_.question.total_rate);
  }

 private:
  /// Local channels are kept as `router * size + other`: out of the router for first legs, and into it for second legs.
  struct Loads {
    std::vector<Real> global;
    std::array<std::vector<Real>, 2> local;
  };

  template <class Visit>
  void for_each_local_channel(const Visit& visit) const {
    for (std::size_t base = 0; base < asked_.wiring.local.size(); base += size_ * size_) {
      for (std::size_t from = 0; from < size_; ++from) {
        for (std::size_t to = 0; to < size_; ++to) {
          const std::size_t forward = base + from * size_ + to;
          if (from != to) visit(asked_.wiring.local[forward], forward, base + to * size_ + from);
        }
      }
    }
  }

  /// Calls `visit(channel, near entry, far entry, near hops, far hops)` for each of a group's global links. The hops
  /// are where the local channels start that join the link's two routers to the others of their groups.
  template <class Visit>
  void for_each_link(std::size_t leg, std::size_t group, const Visit& visit) const {
    const DragonflyQuestion::Link* link = &asked_.links[leg][group * links_ * groups_];
    for (std::size_t index = 0; index < links_; ++index) {
      for (std::size_t other = 0; other < groups_; ++other, ++link) {
        if (other == group) continue;
        visit(link->channel, asked_.near(index, 0, other), asked_.far(index, other, 0),
              (group * size_ + link->near_router) * size_, (other * size_ + link->far_router) * size_);
      }
    }
  }

  /// The group itself, and the padding, get an infinite cost, so that no detour passes through them.
  void price(std::size_t leg, std::size_t group, Real* costs) const {
    std::fill_n(costs, asked_.table_size(), std::numeric_limits<Real>::infinity());
    const Real *const near_weights = local_weights_[1 - leg].data(), *const far_weights = local_weights_[leg].data();
    const std::size_t stride = asked_.padded_groups;
    for_each_link(
        leg, group,
        [&](ChannelId channel, std::size_t near, std::size_t far, std::size_t near_hops, std::size_t far_hops) {
          const Real weight = weights_[channel];
          for (std::size_t router = 0; router < size_; ++router) {
            costs[near + router * stride] = weight + near_weights[near_hops + router];
            costs[far + router * groups_per_block] = far_weights[far_hops + router];
          }
        });
  }

  /// Adds the masses to the loads, and sets them to 0.
  void load(std::size_t leg, std::size_t group, Real* masses, Loads& loads) const {
    Real *const near_loads = loads.local[1 - leg].data(), *const far_loads = loads.local[leg].data();
    const std::size_t stride = asked_.padded_groups;
    for_each_link(
        leg, group,
        [&](ChannelId channel, std::size_t near, std::size_t far, std::size_t near_hops, std::size_t far_hops) {
          Real crossing = 0;
          for (std::size_t router = 0; router < size_; ++router) {
            crossing += masses[near + router * stride];
            near_loads[near_hops + router] += masses[near + router * stride];
            far_loads[far_hops + router] += masses[far + router * groups_per_block];
          }
          loads.global[channel] += crossing;
        });
    std::fill_n(masses, asked_.table_size(), 0);
  }

  void load_first_legs(std::size_t piece, Loads& loads) {
    const std::size_t size = asked_.table_size();
    for (std::size_t group = piece; group < groups_; group += out_masses_.size()) {
      Real* const sums = &out_masses_[0][group * size];
      for (std::vector<Real>& other : std::span(out_masses_).subspan(1)) {
        Real* const added = &other[group * size];
#pragma omp simd
        for (std::size_t at = 0; at < size; ++at) sums[at] += std::exchange(added[at], 0);
      }
      load(0, group, sums, loads);
    }
  }

  void divide(std::size_t piece, lp::Noise noise, Loads& loads, FlowTotals& totals) {
    const DrawQuestion& question = asked_.question;
    loads = {std::vector<Real>(weights_.size()), {}};
    for (std::vector<Real>& local : loads.local) local.resize(asked_.wiring.local.size());
    Ranking<Real> ranking(question.paths.algorithm().candidates, noise);
    std::vector<Real> in_costs(asked_.table_size()), in_masses(in_costs.size());
    std::vector<Flow> flows;
    for (std::size_t group = piece; group < groups_; group += out_masses_.size()) {
      price(1, group, in_costs.data());
      for (RouterId destination = group * size_; destination < (group + 1) * size_; ++destination) {
        check_stop();
        question.traffic.flows_into(destination, flows);
        for (const Flow& flow : flows) {
          if (flow.source / size_ == group) {
            divide_within_group(flow, ranking, loads.local[0], totals);
          } else {
            divide_between_groups(flow, ranking.ramp, out_masses_[piece].data(), in_costs.data(), in_masses.data(),
                                  totals);
          }
        }
      }
      load(1, group, in_masses.data(), loads);
    }
  }

  void divide_between_groups(const Flow& flow, Ramp<Real> ramp, Real* out_masses, const Real* in_costs, Real* in_masses,
                             FlowTotals& totals) const {
    const std::size_t source = flow.source % size_, destination = flow.destination % size_;
    const std::size_t table = flow.source / size_ * asked_.table_size();
    const Real* const out_costs = &out_costs_[table];
    out_masses += table;
    const auto legs = [&](const Real* costs, Real* masses, std::size_t link, std::size_t router) {
      const std::size_t near = asked_.near(link, router, 0), far = asked_.far(link, 0, 0);
      return FactoredLegs<Real>{costs + near, costs + far, masses + near, masses + far};
    };
    const double rate = flow.rate / links_, chance = 1.0 / ((groups_ - 2) * size_ * links_ * links_);
    // A minimal path is a first leg that ends at the destination.
    const auto near = [&](std::size_t link) { return asked_.near(link, source, flow.destination / size_); };
    const auto far = [&](std::size_t link) { return asked_.far(link, flow.destination / size_, destination); };
    const auto cost_of = [&](std::size_t link) { return out_costs[near(link)] + out_costs[far(link)]; };
    const auto keep = [&](std::size_t link, double losses) {
      const double kept = rate * std::max(0.0, 1 - chance * losses);
      out_masses[near(link)] += static_cast<Real>(kept);
      out_masses[far(link)] += static_cast<Real>(kept);
      totals.least_cost += rate * cost_of(link);
      totals.minimal_rate += kept;
    };
    const auto amount = static_cast<Real>(rate * chance);
    const auto first_legs = [&](std::size_t both) { return legs(out_costs, out_masses, both / links_, source); };
    const auto second_legs = [&](std::size_t both) { return legs(in_costs, in_masses, both % links_, destination); };
    for (std::size_t link = 0; link < links_ && links_ < many_links; ++link) {
      const Real cost = cost_of(link);
      double wins = 0;
      for (std::size_t both = 0; both < links_ * links_ && ramp.detour_wins(cost) > 0; ++both) {
        const auto [won, saved] =
            compare_factored(cost, amount, ramp, first_legs(both), second_legs(both), asked_.padded_groups, size_);
        wins += won;
        totals.least_cost -= rate * chance * saved;
      }
      keep(link, wins);
    }
    if (links_ < many_links) return;
    using L = Lanes<Real>;
    std::vector<std::size_t> order(links_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), cost_of);
    std::vector<Real> costs(links_), losses(links_ * L::width);
    std::ranges::transform(order, costs.begin(), cost_of);
    for (std::size_t both = 0; both < links_ * links_ && ramp.detour_wins(costs[0]) > 0; ++both) {
      totals.least_cost -= rate * chance *
                           compare_factored_with_all<Real>(costs, losses.data(), amount, ramp, first_legs(both),
                                                           second_legs(both), asked_.padded_groups, size_);
    }
    for (std::size_t path = 0; path < links_; ++path) keep(order[path], L::sum(L::read(&losses[path * L::width])));
  }

  void divide_within_group(const Flow& flow, Ranking<Real>& ranking, std::vector<Real>& loads,
                           FlowTotals& totals) const {
    const auto hop = [&](std::size_t from, std::size_t to) { return from * size_ + to % size_; };
    const auto for_each_intermediate = [&](const auto& visit) {
      for (std::size_t via = flow.source / size_ * size_, end = via + size_; via < end; ++via) {
        if (via != flow.source && via != flow.destination) visit(hop(flow.source, via), hop(via, flow.destination));
      }
    };
    const std::vector<Real>& weights = local_weights_[0];
    ranking.minimal.size = 0;
    ranking.minimal.add(weights[hop(flow.source, flow.destination)], 1);
    ranking.start();
    for_each_intermediate([&](std::size_t first, std::size_t second) {
      ranking.detours.add(weights[first] + weights[second], Real{1} / static_cast<Real>(size_ - 2));
    });
    totals.least_cost += flow.rate * ranking.finish(size_ > 2);
    totals.minimal_rate += flow.rate * ranking.minimal.shares[0];
    const auto rate = static_cast<Real>(flow.rate);
    loads[hop(flow.source, flow.destination)] += rate * ranking.minimal.shares[0];
    const Real* share = ranking.detours.shares.data();
    for_each_intermediate([&](std::size_t first, std::size_t second) {
      loads[first] += rate * *share;
      loads[second] += rate * *share++;
    });
  }

  const DragonflyQuestion& asked_;
  const std::size_t size_, groups_, links_;
  std::vector<Real> weights_, out_costs_;
  std::array<std::vector<Real>, 2> local_weights_;  // Kept as in `Loads`.
  std::vector<std::vector<Real>> out_masses_;       // One table for each piece of the work.
};

}  // namespace

std::shared_ptr<lp::SmoothedProgram> dragonfly_draw(const DrawQuestion& question, DragonflyWiring wiring) {
  DragonflyQuestion asked{question, std::move(wiring)};
  const auto& [size, groups, links, local, global] = asked.wiring;
  asked.padded_groups = rounded_up(groups, groups_per_block);
  for (std::vector<DragonflyQuestion::Link>& leg : asked.links) leg.resize(global.size());
  for (std::size_t at = 0; at < global.size(); ++at) {
    if (global[at] == no_channel) continue;
    const Channel& channel = question.paths.topology().channels()[global[at]];
    const std::size_t from = channel.from / size, to = channel.to / size;
    const auto sender = static_cast<std::uint16_t>(channel.from % size);
    const auto receiver = static_cast<std::uint16_t>(channel.to % size);
    asked.links[0][(from * links + at % links) * groups + to] = {global[at], sender, receiver};
    asked.links[1][(to * links + at % links) * groups + from] = {global[at], receiver, sender};
  }
  return std::make_shared<EvaluatorOf<DragonflyQuestion, DragonflyEngine>>(std::move(asked));
}

}  // namespace loadline::throughput
