#include "analysis/improve/oblivious_lp.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"

namespace loadline::analysis {
namespace {

/// Without a branch, which could not be predicted.
double positive_part(double value) { return 0.5 * (value + std::abs(value)); }

/// Empty if every path has an infinite weight.
std::vector<ChannelId> cheapest_path(const Topology& network, RouterId from, RouterId to,
                                     std::span<const double> weights) {
  std::vector<double> costs(network.routers(), HUGE_VAL);
  std::vector<ChannelId> reached_by(network.routers()), path;
  std::vector<std::pair<double, RouterId>> heap = {{costs[from] = 0, from}};
  while (!heap.empty() && heap.front().first < costs[to]) {
    std::ranges::pop_heap(heap, std::greater());
    const auto [cost, router] = heap.back();
    heap.pop_back();
    for (const ChannelId id : network.channels_from(router)) {
      const RouterId next = network.channels()[id].to;
      if (cost + weights[id] >= costs[next]) continue;
      heap.emplace_back(costs[next] = cost + weights[id], next);
      std::ranges::push_heap(heap, std::greater());
      reached_by[next] = id;
    }
  }
  for (RouterId at = to; at != from && costs[to] < HUGE_VAL; at = network.channels()[reached_by[at]].from)
    path.push_back(reached_by[at]);
  std::ranges::reverse(path);
  return path;
}

/// Takes paths out of an approximate flow, shortest first. Their chances add up to 1, unless there is none.
std::vector<ChancePath> decomposed(const Topology& network, RouterId from, RouterId to, std::vector<double> flows) {
  std::vector<ChancePath> paths;
  std::vector<double> weights(flows.size());
  double total = 0;
  while (true) {
    std::ranges::transform(flows, weights.begin(), [](double flow) { return flow > 1e-9 ? 1 : HUGE_VAL; });
    ChancePath path{cheapest_path(network, from, to, weights), HUGE_VAL};
    if (path.channels.empty()) break;
    for (const ChannelId id : path.channels) path.chance = std::min(path.chance, flows[id]);
    for (const ChannelId id : path.channels) flows[id] -= path.chance;
    total += paths.emplace_back(std::move(path)).chance;
  }
  for (ChancePath& path : paths) path.chance /= total;
  return paths;
}

void require_size(const Topology& network, double variables, double limit, std::string_view which) {
  if (variables <= limit) return;
  refuse(
      "{}: its LP has {:.2g} variables {}, past the limit of {:.0e}; use a smaller network, or one with more symmetry",
      network.parts().name, variables, which, limit);
}

}  // namespace

ObliviousLp::ObliviousLp(const Topology& network, const Hosts& hosts)
    : network_(network), hosts_(hosts.size()), channels_(network.channels().size()), terminals_(hosts.terminals) {
  require_size(network, 2.0 * hosts_ * channels_, 5e6, "for its routers and channels alone");
  std::vector<std::uint64_t> labels(network.routers());
  for (std::size_t host = 0; host < hosts_; ++host) labels[hosts.routers[host]] = hosts.counts[host];
  std::vector<Arc> arcs;
  for (const Channel& channel : network.channels()) {
    arcs.push_back({channel.from, channel.to, {channel.capacity, 0}});
    unit_ += channel.capacity / channels_;
  }
  for (const Channel& channel : network.channels()) capacities_.push_back(channel.capacity / unit_);
  symmetries_ = find_symmetries(network.routers(), labels, arcs, true);
  reduce(hosts);
  choose_steps();
}

void ObliviousLp::reduce(const Hosts& hosts) {
  const auto moved = [&](const Symmetry& by, std::size_t host) {
    return hosts.position[by.routers[hosts.routers[host]]];
  };
  pair_orbits_ = Orbits(hosts_ * hosts_, symmetries_, [&](const Symmetry& by, std::uint32_t pair) {
    const std::size_t source = moved(by, pair / hosts_), destination = moved(by, pair % hosts_);
    return by.reverses ? destination * hosts_ + source : source * hosts_ + destination;
  });
  require_size(network_, 1.0 * pair_orbits_.firsts.size() * channels_, 2e6, "after reduction by symmetry");
  channel_orbits_ = Orbits(channels_, symmetries_, [](const Symmetry& by, ChannelId id) { return by.channels[id]; });
  // Cover number (2 * host + side) * channels + channel is a sender's for side 0, and a receiver's for side 1.
  const Orbits covers(2 * hosts_ * channels_, symmetries_, [&](const Symmetry& by, std::uint32_t cover) {
    const std::size_t end = cover / channels_, side = (end + (by.reverses ? 1 : 0)) % 2;
    return (2 * moved(by, end / 2) + side) * channels_ + by.channels[cover % channels_];
  });
  for (std::size_t orbit = 0; const std::uint32_t first : covers.firsts) {
    covers_.push_back({channel_orbits_.items[first % channels_].orbit,
                       1.0 * covers.sizes[orbit++] * hosts.counts[first / channels_ / 2]});
  }
  for (std::size_t orbit = 0; const std::uint32_t first : pair_orbits_.firsts) {
    const std::size_t from = first / hosts_, to = first % hosts_;
    const std::uint32_t router_pairs = pair_orbits_.sizes[orbit++];
    const double terminal_pairs = 1.0 * router_pairs * hosts.counts[from] * hosts.counts[to];
    pair_of_orbit_.push_back(pairs_.size());
    if (from == to) continue;
    Pair& pair = pairs_.emplace_back(Pair{hosts.routers[from], hosts.routers[to], router_pairs, terminal_pairs});
    for (ChannelId id = 0; id < channels_; ++id)
      pair.covers.push_back(
          {covers.items[2 * from * channels_ + id].orbit, covers.items[(2 * to + 1) * channels_ + id].orbit});
    pair.shortest = cheapest_path(network_, pair.source, pair.destination, std::vector<double>(channels_, 1));
    least_hops_ += terminal_pairs * static_cast<double>(pair.shortest.size());
  }
}

// Pock and Chambolle's step sizes for the unreduced LP.
void ObliviousLp::choose_steps() {
  // Typical sizes, which were tuned: of a cover and of the utilisation beside a flow, and of the prices of a channel
  // and of a hop beside that of a flow. Any positive values converge.
  constexpr double cover_size = 2, utilisation_size = 0.5, channel_size = 0.5, hop_size = 0.5;
  std::vector<double> metric, degrees(network_.routers(), 1e-9);
  const auto add = [&](double step, double copies, std::size_t count = 1) {
    steps_.insert(steps_.end(), count, step);
    metric.insert(metric.end(), count, copies / step);
    return steps_.size() - 1;
  };
  for (const Channel& channel : network_.channels()) ++degrees[channel.from], ++degrees[channel.to];
  for (const Pair& pair : pairs_) add(1 / (3 + hop_size), pair.terminal_pairs, channels_);
  at_.covers = steps_.size();
  for (const Cover& cover : covers_) add(cover_size / (terminals_ * (1 + channel_size)), cover.copies);
  at_.utilisation = add(cover_size * utilisation_size / (channel_size * channels_), 1);
  at_.potentials = steps_.size();
  for (const Pair& pair : pairs_) {
    for (const double degree : degrees) add(1 / degree, pair.terminal_pairs);
  }
  at_.prices = steps_.size();
  for (const Pair& pair : pairs_) add(1 / (1 + 2 * cover_size), pair.terminal_pairs, channels_);
  at_.earnings = steps_.size();
  add(1, 0, covers_.size());
  at_.channel_prices = steps_.size();
  for (std::size_t orbit = 0; const ChannelId id : channel_orbits_.firsts)
    add(channel_size / (cover_size * (2 + utilisation_size * capacities_[id])), channel_orbits_.sizes[orbit++]);
  at_.hop_price = add(hop_size / (terminals_ * terminals_ * channels_), 1);
  iteration_.emplace(std::move(metric), at_.potentials);
}

void ObliviousLp::maximise_throughput(double most_stretch) {
  most_stretch_ = most_stretch;
  minimises_stretch_ = false;
  iteration_->start_again();
}

void ObliviousLp::minimise_stretch(double throughput) {
  minimises_stretch_ = true;
  iteration_->next[at_.utilisation] = unit_ / throughput;
  // The price of a hop is now the objective. Any positive one will do.
  iteration_->next[at_.hop_price] = std::max(iteration_->next[at_.hop_price], 0.5);
  iteration_->start_again();
}

void ObliviousLp::step() {
  iteration_->advance();
  const std::vector<double>& now = iteration_->point;
  std::vector<double>& next = iteration_->next;
  const double weight = iteration_->primal_weight;
  // Returns the extrapolated value, which the dual step uses.
  const auto descend = [&](std::size_t at, double slope) {
    next[at] = positive_part(now[at] - steps_[at] / weight * slope);
    return 2 * next[at] - now[at];
  };
  const auto ascend = [&](std::size_t at, double slope) {
    next[at] = std::max(0.0, now[at] + steps_[at] * weight * slope);  // The slope may be minus infinity.
  };

  std::vector<double> covers(covers_.size()), loads(channel_orbits_.sizes.size()), outflows(network_.routers());
  for (std::size_t at = 0; at < covers.size(); ++at) {
    const auto [orbit, copies] = covers_[at];
    covers[at] = descend(at_.covers + at, now[at_.channel_prices + orbit] - now[at_.earnings + at] / copies);
    loads[orbit] += copies * covers[at];
    next[at_.earnings + at] = 0;
  }
  double paid = 0, hops = 0;
  for (std::size_t orbit = 0; orbit < loads.size(); ++orbit)
    paid += channel_orbits_.sizes[orbit] * capacities_[channel_orbits_.firsts[orbit]] * now[at_.channel_prices + orbit];
  const double utilisation = descend(at_.utilisation, minimises_stretch_ ? 0 : terminals_ * terminals_ - paid);
  for (std::size_t orbit = 0; orbit < loads.size(); ++orbit) {
    ascend(at_.channel_prices + orbit,
           loads[orbit] / channel_orbits_.sizes[orbit] - utilisation * capacities_[channel_orbits_.firsts[orbit]]);
  }
  for (std::size_t index = 0; index < pairs_.size(); ++index) step_pair(index, covers, outflows, hops);
  ascend(at_.hop_price, minimises_stretch_ ? 0 : hops - most_stretch_ * least_hops_);
}

void ObliviousLp::step_pair(std::size_t index, std::span<const double> covers, std::span<double> outflows,
                            double& hops) {
  const Pair& pair = pairs_[index];
  const double* const now = iteration_->point.data();
  double* const next = iteration_->next.data();
  const double weight = iteration_->primal_weight, hop_price = now[at_.hop_price];
  const double flow_step = steps_[0] / weight, price_step = steps_[at_.prices] * weight, copies = pair.terminal_pairs;
  const std::size_t flows = index * channels_, prices = at_.prices + flows;
  const std::size_t potentials = at_.potentials + index * outflows.size();
  std::ranges::fill(outflows, 0.0);
  double own_hops = 0;
  for (std::size_t id = 0; const Channel& channel : network_.channels()) {
    const double cost = hop_price + now[prices + id] + now[potentials + channel.from] - now[potentials + channel.to];
    const double moved = positive_part(now[flows + id] - flow_step * cost);
    const double flow = 2 * moved - now[flows + id];
    const auto [sender, receiver] = pair.covers[id];
    const double price = positive_part(now[prices + id] + price_step * (flow - covers[sender] - covers[receiver]));
    next[flows + id] = moved;
    next[prices + id++] = price;
    next[at_.earnings + sender] += copies * price;
    next[at_.earnings + receiver] += copies * price;
    outflows[channel.from] += flow;
    outflows[channel.to] -= flow;
    own_hops += flow;
  }
  hops += copies * own_hops;
  --outflows[pair.source];
  ++outflows[pair.destination];
  for (std::size_t router = 0; router < outflows.size(); ++router)
    next[potentials + router] = now[potentials + router] + steps_[at_.potentials + router] * weight * outflows[router];
}

ObliviousRouting ObliviousLp::routing() const {
  ObliviousRouting found;
  double detour = 0;
  for (const double* flows = iteration_->next.data(); const Pair& pair : pairs_) {
    check_stop();
    auto& paths =
        found.paths.emplace_back(decomposed(network_, pair.source, pair.destination, {flows, flows + channels_}));
    flows += channels_;
    if (paths.empty() || paths[0].channels.size() > pair.shortest.size())
      paths.insert(paths.begin(), {pair.shortest, paths.empty() ? 1.0 : 0.0});
    for (const auto& [path, chance] : paths)
      detour += pair.terminal_pairs * chance * static_cast<double>(path.size() - pair.shortest.size()) / least_hops_;
  }
  // What the detours have too much goes to a shortest path.
  const double kept = detour > most_stretch_ - 1 ? (most_stretch_ - 1) / detour : 1;
  for (std::size_t index = 0; std::vector<ChancePath> & paths : found.paths) {
    for (auto& [path, chance] : paths) {
      if (path.size() > paths[0].channels.size()) paths[0].chance += (1 - kept) * std::exchange(chance, kept * chance);
    }
    std::erase_if(paths, [](const ChancePath& path) { return path.chance == 0; });
    found.all_paths += paths.size() * pairs_[index++].router_pairs;
  }
  found.stretch = 1 + kept * detour;
  found.throughput = unit_ / worst_utilisation(found);
  return found;
}

// Any covers of the routing's flows prove a bound. Those of the present point nearly do, and are raised until they do.
double ObliviousLp::worst_utilisation(const ObliviousRouting& routing) const {
  std::vector<double> covers(&iteration_->next[at_.covers], &iteration_->next[at_.utilisation]);
  for (std::size_t index = 0; index < pairs_.size(); ++index) {
    std::vector<double> flows(channels_);
    for (const auto& [path, chance] : routing.paths[index]) {
      for (const ChannelId id : path) flows[id] += chance;
    }
    for (std::size_t id = 0; const auto [sender, receiver] : pairs_[index].covers) {
      const double lack = flows[id++] - covers[sender] - covers[receiver];
      if (lack <= 0) continue;
      covers[sender] += lack / 2;
      if (receiver != sender) covers[receiver] += lack / 2;
    }
  }
  std::vector<double> utilisations(channel_orbits_.sizes.size());
  for (std::size_t at = 0; const auto [orbit, copies] : covers_)
    utilisations[orbit] +=
        covers[at++] * copies / channel_orbits_.sizes[orbit] / capacities_[channel_orbits_.firsts[orbit]];
  return std::ranges::max(utilisations);
}

// A channel's prices, divided by the most that any of its covers earns, are a mixture of permutations.
TradeOffBound ObliviousLp::bound() const {
  const std::vector<double>& point = iteration_->next;
  TradeOffBound bound{.per_stretch = point[at_.hop_price] * least_hops_};
  std::vector<double> most_earned(channel_orbits_.sizes.size());
  for (std::size_t at = at_.earnings; const auto [orbit, copies] : covers_)
    most_earned[orbit] = std::max(most_earned[orbit], point[at++] / copies);
  for (ChannelId id = 0; id < channels_; ++id)
    bound.per_load += unit_ * capacities_[id] * most_earned[channel_orbits_.items[id].orbit];
  std::vector<double> weights(channels_);
  for (std::size_t at = at_.prices; const Pair& pair : pairs_) {
    for (double& weight : weights) weight = point[at++] + point[at_.hop_price];
    for (const ChannelId id : cheapest_path(network_, pair.source, pair.destination, weights))
      bound.least += pair.terminal_pairs * weights[id];
  }
  return bound;
}

std::vector<ChancePath> ObliviousLp::paths(const ObliviousRouting& routing, std::uint32_t source,
                                           std::uint32_t destination) const {
  const auto [orbit, parent, symmetry] = pair_orbits_.items[source * hosts_ + destination];
  if (pair_orbits_.firsts[orbit] == source * hosts_ + destination) return routing.paths[pair_of_orbit_[orbit]];
  std::vector<ChancePath> images = paths(routing, parent / hosts_, parent % hosts_);
  for (ChancePath& path : images) {
    for (ChannelId& id : path.channels) id = symmetries_[symmetry].channels[id];
    if (symmetries_[symmetry].reverses) std::ranges::reverse(path.channels);
  }
  return images;
}

}  // namespace loadline::analysis
