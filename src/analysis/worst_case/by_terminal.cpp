#include "analysis/worst_case/by_terminal.hpp"

#include <map>
#include <numeric>

#include "core/memory.hpp"
#include "routing/forwarding/demand_routes.hpp"

namespace loadline::analysis {
namespace {

/// A destination, and a group of senders that share a route to it.
struct Arrival {
  TerminalId destination = 0;
  std::uint32_t group = 0;
};

/// Augmenting paths, where a group can be matched as often as it has senders.
class GroupMatching {
 public:
  /// `arrivals` ascend by destination.
  GroupMatching(std::span<const Arrival> arrivals, std::span<const std::vector<TerminalId>> groups)
      : arrivals_(arrivals), groups_(groups), matched_(groups.size()), reached_by_(groups.size(), none) {
    for (std::size_t at = 0; at < arrivals.size(); ++at) {
      if (at == 0 || arrivals[at].destination != arrivals[at - 1].destination) augment(at);
    }
  }

  std::vector<Rate> pairs() const {
    std::vector<Rate> rates;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (std::size_t seat = 0; seat < matched_[group].size(); ++seat)
        rates.push_back({groups_[group][seat], arrivals_[matched_[group][seat]].destination, 1});
    }
    return rates;
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;
  /// A destination, by its first arrival, and the seat that it would give up.
  struct Mover {
    std::size_t destination = 0;
    std::size_t group = none;
    std::size_t seat = 0;
  };

  // The groups of a search that fails stay marked: no later search can find room through them either.
  void augment(std::size_t destination) {
    std::vector<Mover> movers = {{destination}};
    std::vector<std::uint32_t> marked;
    for (std::size_t done = 0; done < movers.size(); ++done) {
      const std::size_t first = movers[done].destination;
      for (std::size_t at = first; at < arrivals_.size() && arrivals_[at].destination == arrivals_[first].destination;
           ++at) {
        const std::uint32_t group = arrivals_[at].group;
        if (reached_by_[group] != none) continue;
        if (matched_[group].size() < groups_[group].size()) {
          matched_[group].push_back(first);
          for (Mover mover = movers[done]; mover.group != none; mover = movers[reached_by_[mover.group]])
            matched_[mover.group][mover.seat] = movers[reached_by_[mover.group]].destination;
          for (const std::uint32_t one : marked) reached_by_[one] = none;
          return;
        }
        reached_by_[group] = done;
        marked.push_back(group);
        for (std::size_t seat = 0; seat < matched_[group].size(); ++seat)
          movers.push_back({matched_[group][seat], group, seat});
      }
    }
  }

  std::span<const Arrival> arrivals_;
  std::span<const std::vector<TerminalId>> groups_;
  std::vector<std::vector<std::size_t>> matched_;
  std::vector<std::size_t> reached_by_;
};

/// The pairs of a permutation that send the most flows over one channel, each with its share of `flows` as its rate.
/// Each group is one sender, and a pair arrives once for each of its flows that crosses the channel.
std::vector<Rate> heaviest_pairs(std::span<const Arrival> arrivals, std::span<const std::vector<TerminalId>> groups,
                                 std::uint32_t flows) {
  std::map<TerminalId, std::uint32_t> row_of;
  std::vector<TerminalId> senders;
  std::vector<TerminalId> destinations;
  for (const auto [destination, group] : arrivals) {
    if (row_of.try_emplace(group, senders.size()).second) senders.push_back(groups[group].front());
    if (destinations.empty() || destinations.back() != destination) destinations.push_back(destination);
  }
  // A last row and column of zeros stand for everyone else.
  std::vector<std::uint32_t> rows(senders.size(), 1);
  std::vector<std::uint32_t> columns(destinations.size(), 1);
  rows.push_back(destinations.size());
  columns.push_back(senders.size());
  std::vector<std::uint16_t> weights(rows.size() * columns.size());
  std::size_t column = 0;
  for (const auto [destination, group] : arrivals) {
    if (destinations[column] != destination) ++column;
    ++weights[row_of[group] * columns.size() + column];
  }
  std::vector<Rate> pairs;
  for (const Match& match : heaviest_matching<std::uint16_t>(weights, rows, columns, Deadline({}))) {
    const double crossing = weights[match.row * columns.size() + match.column];
    if (crossing > 0) pairs.push_back({senders[match.row], destinations[match.column], crossing / flows});
  }
  return pairs;
}

class RouteCrowding {
 public:
  RouteCrowding(const routing::Forwarding& forwarding, const Hosts& hosts, bool drops_lost)
      : drops_lost_(drops_lost),
        topology_(forwarding.topology()),
        hosts_(hosts),
        routes_(routing::DemandRoutes::of_all_pairs(forwarding)),
        group_of_(topology_.terminals().size()),
        tallies_(topology_.channels().size()) {
    for (const RouterId router : hosts.routers) {
      for (const TerminalId terminal : hosts.slots.on(router)) {
        if (forwarding.traits().by_source || terminal == hosts.slots.on(router).front()) groups_.emplace_back();
        groups_.back().push_back(terminal);
        group_of_[terminal] = groups_.size() - 1;
      }
    }
  }

  void search(std::vector<Rate>& worst) {
    // The routes are followed again for each batch of channels, so that they need not all be kept.
    constexpr std::uint64_t arrivals_a_batch = 1 << 24;
    routes_.forwarding().require_trusted();
    tally();
    std::vector<ChannelId> order(tallies_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](ChannelId id) { return bound(id); });
    double peak = 0;
    for (auto next = order.begin(); next != order.end() && bound(*next) > peak;) {
      std::vector<ChannelId> batch;
      for (std::uint64_t size = 0; next != order.end() && size < arrivals_a_batch; size += tallies_[*next++].arrivals)
        batch.push_back(*next);
      const auto arrivals = arrivals_on(batch);
      for (const ChannelId id : batch) {
        if (bound(id) <= peak) return;
        check_stop();
        const std::uint32_t flows = routes_.forwarding().traits().flows;
        std::vector<Rate> pairs =
            flows == 1 ? GroupMatching(arrivals[id], groups_).pairs() : heaviest_pairs(arrivals[id], groups_, flows);
        double use = 0;
        for (Rate& pair : pairs) use += std::exchange(pair.rate, 1);
        use /= topology_.channels()[id].capacity;
        if (use <= peak) continue;
        peak = use;
        worst = completed(std::move(pairs));
      }
    }
  }

 private:
  struct Tally {
    std::uint64_t arrivals = 0;
    std::uint32_t senders = 0;
    std::uint32_t destinations = 0;
    TerminalId last_destination = Hosts::none;
  };

  template <class Visit>
  void for_each_crossing(const Visit& visit) const {
    const auto is_host = [&](TerminalId id) {
      return hosts_.position[topology_.terminals()[id].router] != Hosts::none;
    };
    routing::Path lost;
    routes_.for_each([&](const routing::Walk& walk) {
      if (!is_host(walk.source) || !is_host(walk.destination) || (drops_lost_ && !walk.ending.arrives())) return;
      if (!walk.ending.arrives()) routes_.forwarding().route(walk.source, walk.destination, lost);
      for (const ChannelId channel : walk.channels) visit(channel, Arrival{walk.destination, group_of_[walk.source]});
    });
  }

  void tally() {
    require_memory(static_cast<double>(tallies_.size() * groups_.size()) / 8, "the exact worst case",
                   "use a smaller network, or ‹traffic=adversarial›");
    std::vector<bool> sends(tallies_.size() * groups_.size());
    for_each_crossing([&](ChannelId channel, Arrival arrival) {
      Tally& own = tallies_[channel];
      ++own.arrivals;
      if (std::exchange(own.last_destination, arrival.destination) != arrival.destination) ++own.destinations;
      auto is_known = sends[arrival.group * tallies_.size() + channel];
      if (!is_known) own.senders += groups_[arrival.group].size();
      is_known = true;
    });
  }

  double bound(ChannelId id) const {
    return std::min(tallies_[id].senders, tallies_[id].destinations) / topology_.channels()[id].capacity;
  }

  std::vector<std::vector<Arrival>> arrivals_on(std::span<const ChannelId> batch) const {
    std::vector<std::vector<Arrival>> arrivals(tallies_.size());
    for (const ChannelId id : batch) arrivals[id].reserve(tallies_[id].arrivals);
    for_each_crossing([&](ChannelId channel, Arrival arrival) {
      if (arrivals[channel].capacity() > 0) arrivals[channel].push_back(arrival);
    });
    return arrivals;
  }

  /// Those that are left over are paired with each other.
  std::vector<Rate> completed(std::vector<Rate> pairs) const {
    std::vector<bool> sends(group_of_.size());
    std::vector<bool> receives(group_of_.size());
    for (const Rate& pair : pairs) sends[pair.source] = receives[pair.destination] = true;
    std::size_t next = pairs.size();
    for (const TerminalId terminal : groups_ | std::views::join) {
      if (!sends[terminal]) pairs.push_back({terminal, 0, 1});
    }
    for (const TerminalId terminal : groups_ | std::views::join) {
      if (!receives[terminal]) pairs[next++].destination = terminal;
    }
    return pairs;
  }

  bool drops_lost_;
  const Topology& topology_;
  const Hosts& hosts_;
  routing::DemandRoutes routes_;
  std::vector<std::vector<TerminalId>> groups_;
  std::vector<std::uint32_t> group_of_;
  std::vector<Tally> tallies_;
};

}  // namespace

void load_heaviest_route(const routing::Forwarding& forwarding, const Hosts& hosts, bool drops_lost,
                         std::vector<Rate>& worst) {
  RouteCrowding(forwarding, hosts, drops_lost).search(worst);
}

}  // namespace loadline::analysis
