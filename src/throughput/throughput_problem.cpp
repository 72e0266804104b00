#include "loadline/throughput_problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "throughput/network_solver.hpp"
#include "topology/failures.hpp"
#include "topology/links.hpp"
#include "traffic/cut_off.hpp"

namespace loadline {

struct ThroughputProblem::State {
  Topology given;
  Demand demand;
  ThroughputOptions options;
  std::vector<double> capacities = throughput::capacities_of(given);
  std::vector<bool> failed = std::vector<bool>(capacities.size());
  throughput::NetworkSolver intact{given, demand, options};
  std::optional<throughput::NetworkSolver> damaged;  // Present while any channel has failed.
  std::vector<ChannelId> reverse_channels;           // Found at the first failure.

  throughput::NetworkSolver& solver() { return damaged ? *damaged : intact; }

  void require_channel(ChannelId channel) const {
    if (channel >= capacities.size())
      refuse("there is no channel {}: {} has {}, numbered from 0", channel, given.parts().name, capacities.size());
  }

  /// Drops the values of the failed channels, which numbers the rest as the solver's network does.
  std::vector<double> of_working(std::span<const double> by_given_id) const {
    std::vector<double> kept;
    for (ChannelId id = 0; id < by_given_id.size(); ++id) {
      if (!failed[id]) kept.push_back(by_given_id[id]);
    }
    return kept;
  }

  /// The reverse of `of_working`, with 0 for the failed channels.
  std::vector<double> by_given_id(std::vector<double> of_working) const {
    if (!damaged || of_working.empty()) return of_working;
    std::vector<double> all(failed.size());
    for (ChannelId id = 0; id < of_working.size(); ++id) all[given_id(id)] = of_working[id];
    return all;
  }

  ChannelId given_id(ChannelId id) const { return damaged ? damaged->network().parts().intact_ids[id] : id; }

  void set_links_failed(std::span<const ChannelId> channels, bool has_failed) {
    if (reverse_channels.empty()) {
      reverse_channels.resize(failed.size());
      for (const auto [forth, back] : topology::links_of(given)) {
        reverse_channels[forth] = back == no_channel ? forth : back;
        if (back != no_channel) reverse_channels[back] = forth;
      }
    }
    std::vector<bool> next = failed;
    for (const ChannelId id : channels) {
      require_channel(id);
      next[id] = next[reverse_channels[id]] = has_failed;
    }
    set_failed(std::move(next));
  }

  void set_failed(std::vector<bool> next) {
    if (next == failed) return;
    const Topology working = topology::without_channels(given, next);
    routing::require_applicable(options.routing.algorithm(), working);
    throughput::WarmStart start = solver().warm_start();
    const std::vector<double> prices = by_given_id(std::move(start.prices));
    failed = std::move(next);
    damaged.reset();
    if (std::ranges::count(failed, true) == 0) return;
    start.prices = of_working(prices);
    damaged.emplace(working, demand, options).start_from(std::move(start));
  }
};

ThroughputProblem::ThroughputProblem(Topology network, Demand demand, const ThroughputOptions& options)
    : state_(new State{std::move(network), std::move(demand), options}) {}
ThroughputProblem::ThroughputProblem(const ThroughputProblem& other) : state_(std::make_unique<State>(*other.state_)) {}
ThroughputProblem::ThroughputProblem(ThroughputProblem&& other) noexcept = default;
ThroughputProblem& ThroughputProblem::operator=(ThroughputProblem other) noexcept {
  state_ = std::move(other.state_);
  return *this;
}
ThroughputProblem::~ThroughputProblem() = default;

Topology ThroughputProblem::network() const {
  TopologyParts parts = state_->given.parts();
  for (ChannelId id = 0; id < parts.channels.size(); ++id) parts.channels[id].capacity = state_->capacities[id];
  return topology::without_channels(Topology(std::move(parts)), state_->failed);
}

const Demand& ThroughputProblem::demand() const { return state_->demand; }

double ThroughputProblem::capacity(ChannelId channel) const {
  state_->require_channel(channel);
  return state_->capacities[channel];
}

void ThroughputProblem::set_capacity(ChannelId channel, double capacity) {
  state_->require_channel(channel);
  if (!(capacity > 0 && std::isfinite(capacity)))
    refuse("the capacity of channel {} is {}; give a positive, finite number, or fail the link", channel, capacity);
  state_->capacities[channel] = capacity;
}

void ThroughputProblem::fail(std::span<const ChannelId> channels) { state_->set_links_failed(channels, true); }
void ThroughputProblem::restore(std::span<const ChannelId> channels) { state_->set_links_failed(channels, false); }
void ThroughputProblem::restore() { state_->set_failed(std::vector<bool>(state_->failed.size())); }

void ThroughputProblem::fail_router(RouterId router) {
  const Topology& given = state_->given;
  if (router >= given.routers())
    refuse("there is no router {}: {} has {}, numbered from 0", router, given.parts().name, given.routers());
  std::vector<ChannelId> channels;
  for (ChannelId id = 0; id < given.channels().size(); ++id) {
    if (given.channels()[id].from == router || given.channels()[id].to == router) channels.push_back(id);
  }
  fail(channels);
}

void ThroughputProblem::set_demand(Demand demand) {
  traffic::require_same_terminals(state_->given, demand);
  state_->demand = std::move(demand);
  state_->intact.set_demand(state_->demand);
  if (state_->damaged) state_->damaged->set_demand(state_->demand);
}

Throughput ThroughputProblem::solve(const SolveRequest& request, const RunControl& control) {
  Throughput result = state_->solver().solve(state_->of_working(state_->capacities), request, control);
  result.loads = state_->by_given_id(std::move(result.loads));
  result.prices = state_->by_given_id(std::move(result.prices));
  for (ChannelId& id : result.bottlenecks) id = state_->given_id(id);
  return result;
}

double ThroughputProblem::bound(std::span<const double> prices) {
  if (prices.size() != state_->capacities.size())
    refuse("there are {} prices for {} channels; give one for each", prices.size(), state_->capacities.size());
  if (!std::ranges::all_of(prices, [](double price) { return price >= 0 && std::isfinite(price); }))
    refuse("a price is negative or not finite; give 0 or more for each channel");
  const std::vector<double> working = state_->of_working(prices);
  const double cost = state_->solver().least_cost(working);
  if (!(cost > 0)) return HUGE_VAL;
  return std::inner_product(working.begin(), working.end(), state_->of_working(state_->capacities).begin(), 0.0) / cost;
}

Throughput solve_throughput(const Topology& topology, const Demand& demand, const ThroughputOptions& options,
                            const RunControl& control) {
  return ThroughputProblem(topology, demand, options).solve({}, control);
}

}  // namespace loadline
