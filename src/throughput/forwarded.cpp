#include "throughput/forwarded.hpp"

#include <numeric>

#include "lp/parallel_sum.hpp"

namespace loadline::throughput {
namespace {

std::vector<ChancePath> routes_of_flow(const routing::DemandRoutes& routes, const Flow& flow) {
  std::vector<ChancePath> taken;
  for (const TerminalId destination : routes.slots().on(flow.destination)) {
    routes.into(
        destination,
        [&](const routing::Walk& walk) {
          taken.push_back({walk.channels, walk.rate / flow.rate});
        },
        flow.source);
  }
  return merge_paths(std::move(taken));
}

class ForwardedSplits final : public Splits {
 public:
  ForwardedSplits(const routing::Paths& paths, const Demand& demand, std::vector<Flow> flows)
      : forwarding_(paths.forwarding()), routes_(*forwarding_, demand), flows_(std::move(flows)) {}

  std::span<const Flow> flows() const override { return flows_; }
  std::vector<ChancePath> paths(std::size_t flow) const override { return routes_of_flow(routes_, flows_[flow]); }
  bool has_choices() const override { return false; }

  std::vector<BundleShare> bundles(std::size_t flow) const override {
    std::vector<BundleShare> found;
    for (const auto& [route, share] : paths(flow)) {
      lp::Column column;
      for (const ChannelId channel : route) column.push_back({channel, 1});
      const PathKind kind = forwarding_->is_shortest(route) ? PathKind::minimal : PathKind::other;
      found.push_back(describe({kind, true, static_cast<std::uint16_t>(route.size())}, column, share));
    }
    return found;
  }

  std::vector<double> costs(std::span<const double> weights) const override {
    std::vector<double> by_flow(flows_.size());
    parallel_pieces(flows_.size(), 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) {
        const auto pay = [&](const routing::Walk& walk) {
          for (const ChannelId channel : walk.channels) by_flow[at] += weights[channel] * walk.rate / flows_[at].rate;
        };
        for (const TerminalId to : routes_.slots().on(flows_[at].destination)) routes_.into(to, pay, flows_[at].source);
      }
    });
    return by_flow;
  }

  double least_cost(std::span<const double> weights) const override {
    const std::vector<double> loads = forwarded_loads(routes_).loads;
    return std::inner_product(loads.begin(), loads.end(), weights.begin(), 0.0);
  }

 private:
  std::shared_ptr<const routing::Forwarding> forwarding_;
  routing::DemandRoutes routes_;
  std::vector<Flow> flows_;
};

}  // namespace

ObliviousLoads forwarded_loads(const routing::DemandRoutes& routes) {
  const Topology& topology = routes.forwarding().topology();
  const std::size_t channels = topology.channels().size();
  const std::size_t terminals = topology.terminals().size();
  // After the loads come the rate between routers, and the part of it that takes a longer way than it must.
  std::vector<double> sums(channels + 2);
  lp::parallel_sum(terminals, std::min(terminals / 256, 2 + (1 << 23) / sums.size()), std::span(sums),
                   [&](std::size_t begin, std::size_t end, std::span<double> own) {
                     for (TerminalId destination = begin; destination < end; ++destination) {
                       check_stop();
                       routes.into(destination, [&](const routing::Walk& walk) {
                         for (const ChannelId channel : walk.channels) own[channel] += walk.rate;
                         if (!walk.channels.empty()) own[channels] += walk.rate;
                         if (!routes.forwarding().is_shortest(walk.channels)) own[channels + 1] += walk.rate;
                       });
                     }
                   });
  const double longer = sums[channels] > 0 ? sums[channels + 1] / sums[channels] : 0;
  sums.resize(channels);
  return {std::move(sums), 1 - longer};
}

BundleShare forwarded_bundle(const routing::DemandRoutes& routes, const Flow& flow) {
  lp::Column column;
  PathKind kind = PathKind::minimal;
  for (const auto& [route, share] : routes_of_flow(routes, flow)) {
    for (const ChannelId channel : route) column.push_back({channel, share});
    if (!routes.forwarding().is_shortest(route)) kind = PathKind::other;
  }
  return describe({kind}, column, 1);
}

std::shared_ptr<FlowProgram> forwarded_program(const routing::DemandRoutes& routes, std::vector<Flow> flows) {
  lp::SparseColumns sparse;
  std::vector<Bundle> bundles;
  std::vector<double> rates;
  for (const Flow& flow : flows) {
    check_stop();
    const BundleShare bundle = forwarded_bundle(routes, flow);
    lp::Column column;
    for (const auto [channel, times] : bundle.crossings) column.push_back({channel, times});
    sparse.add_column(column);
    sparse.end_group();
    bundles.push_back({bundle.kind});
    rates.push_back(flow.rate);
  }
  return std::make_shared<FlowProgram>(routes.forwarding().topology(), std::move(flows), std::move(rates),
                                       std::vector<std::uint32_t>(), std::move(sparse), std::move(bundles));
}

std::shared_ptr<const Splits> forwarded_splits(const routing::Paths& paths, const Demand& demand,
                                               std::vector<Flow> flows) {
  return std::make_shared<ForwardedSplits>(paths, demand, std::move(flows));
}

}  // namespace loadline::throughput
