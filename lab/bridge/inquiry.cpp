#include "bridge/inquiry.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/explain/explain.hpp"
#include "analysis/explain/flows.hpp"
#include "core/error.hpp"
#include "lp/parameters.hpp"
#include "lp/progress.hpp"
#include "routing/paths.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::lab {
namespace {

/// One flit per cycle between two routers, unless they have traffic already or lack terminals.
std::optional<Demand> lone_demand(const analysis::Workload& workload, const Flow& pair) {
  std::vector<Flow> arriving;
  traffic::RouterTraffic(workload.topology, workload.demand).flows_into(pair.destination, arriving);
  if (pair.source == pair.destination || std::ranges::count(arriving, pair.source, &Flow::source) > 0) return {};
  const auto terminals = workload.topology.terminals();
  const auto terminal_on = [&](RouterId router) -> TerminalId {
    return std::ranges::find(terminals, router, &Terminal::router) - terminals.begin();
  };
  const Rate rate{terminal_on(pair.source), terminal_on(pair.destination), 1};
  if (std::max(rate.source, rate.destination) == terminals.size()) return {};
  return Demand(terminals.size(), {rate});
}

/// A flow's paths by what they are: a Valiant path that happens to be a minimal one counts as minimal.
struct FlowPaths {
  std::vector<ChancePath> minimal;
  std::vector<ChancePath> longer;
};

/// Nothing if they are too many to list.
std::optional<FlowPaths> paths_by_kind(const routing::Paths& routes, const Splits& splits, std::size_t flow) {
  constexpr double least_share = 1e-5;
  std::vector<ChancePath> taken;
  std::vector<ChancePath> set;
  try {
    taken = splits.paths(flow);
    routes.minimal().list(splits.flows()[flow].source, splits.flows()[flow].destination, set);
  } catch (const InputError&) {
    return {};
  }
  std::erase_if(taken, [](const ChancePath& path) { return path.chance < least_share; });
  std::ranges::stable_sort(taken, std::greater(), &ChancePath::chance);
  std::set<routing::Path> minimal;
  std::size_t fewest_hops = SIZE_MAX;
  for (const ChancePath& path : set) fewest_hops = std::min(fewest_hops, minimal.insert(path.channels).first->size());
  FlowPaths paths;
  for (const ChancePath& path : taken) {
    const bool is_minimal = path.channels.size() <= fewest_hops || minimal.contains(path.channels);
    (is_minimal ? paths.minimal : paths.longer).push_back(path);
  }
  return paths;
}

void tell_paths(Report& report, const Topology& network, const Flow& flow, const FlowPaths& paths) {
  const std::string from = network.router_name(flow.source);
  Table table{.key = "paths", .title = "Its paths", .rows_shown = 12};
  double minimal = 0;
  for (const auto* kind : {&paths.minimal, &paths.longer}) {
    for (const ChancePath& path : *kind) {
      std::string routers = from;
      for (const ChannelId id : path.channels) routers += " " + network.router_name(network.channels()[id].to);
      minimal += kind == &paths.minimal ? path.chance : 0;
      commands::add_row(table, {{"routers", "routers", routers},
                                {"kind", "kind", kind == &paths.minimal ? "minimal" : "detour"},
                                {"hops", "hops", path.channels.size()},
                                {"share", "share, %", std::round(1e4 * path.chance) / 100}});
    }
  }
  report.note(fmt::format("Of the flow from router {} to router {}, {:g}% takes a minimal path.", from,
                          network.router_name(flow.destination), std::round(1e4 * minimal) / 100));
  report.table(std::move(table));
}

}  // namespace

Inquiry::Inquiry(const Json& request) : call_(invoke(command_, request)), diagram_(call_->network()) {
  const Routing asked = analysis::scenario_from(call_->settings).options.routing;
  if (!asked.algorithm().has_lp()) imply("routing", asked.for_lp().spec());
  // The page shows four digits where it can afford to, and the calls that it shows must then print the same four.
  constexpr RouterId most_routers_solved_finely = 60;
  if (call_->network().routers() > most_routers_solved_finely) return;
  if (!call_->settings.given("gap")) imply("gap", "0.00003");
  if (!asked.algorithm().is_oblivious()) imply("fewest-hops", "true");
}

void Inquiry::imply(const std::string& option, const std::string& value) {
  call_->settings.set(option, value);
  implied_[option] = value;
}

Json Inquiry::network() const {
  const Topology& network = call_->network();
  return {{"shapes", diagram_.shapes()},
          {"routers", network.routers()},
          {"terminals", network.terminals().size()},
          {"implied", implied_}};
}

Json Inquiry::channel_layers(const Report& report) const {
  const auto channels = call_->network().channels();
  std::vector<double> shares = report.loads;
  for (ChannelId id = 0; id < shares.size(); ++id) shares[id] /= channels[id].capacity;
  std::vector<double> prices = report.prices;
  const double highest = prices.empty() ? 0 : std::ranges::max(prices);
  for (double& price : prices) price = highest > 0 ? price / highest : 0;
  Json reply = rendered(report);
  reply["loads"] = diagram_.layer(shares);
  reply["prices"] = diagram_.layer(prices);
  return reply;
}

Json Inquiry::throughput() {
  checked_workload(*call_);
  const lp::BoundsWatch watch([](std::size_t step, double least, double most) {
    send({{"bounds", {{"step", step}, {"least", least}, {"most", most}}}});
  });
  const bool needs_simplex = analysis::scenario_from(call_->settings).options.gap < lp::least_pdhg_gap;
  Report report;
  blaming(needs_simplex ? "gap" : "routing", [&] { report = command_.body(*call_); });
  return channel_layers(report);
}

Json Inquiry::explanation(const std::string& show) {
  const auto& [network, demand] = checked_workload(*call_);
  Options options{{"topology", network}, {"traffic", demand}, {"show", show}};
  const commands::Command explain = commands::explain_command();
  for (const Parameter& option : without(explain.options + commands::common_options(), {"traffic", "placement"})) {
    if (call_->settings.declares(option.name) && call_->settings.given(option.name))
      options.set(option.name, call_->settings.text(option.name));
  }
  commands::Invocation call(explain, options, page_control());
  return channel_layers(explain.body(call));
}

Throughput Inquiry::solve_with_splits(const analysis::Workload& workload, ThroughputOptions options) const {
  options.fewest_hops = options.keep_splits = true;
  Throughput fabric = analysis::solve_fabric(workload.topology, workload.demand, options, page_control());
  if (!fabric.splits) refuse("No traffic crosses a channel, so there is no flow to follow; choose another pattern.");
  analysis::tidy_prices(workload, options, fabric);
  return fabric;
}

Json Inquiry::flow(const std::string& pair) {
  const analysis::Workload& workload = checked_workload(*call_);
  const Topology& network = workload.topology;
  const auto named = pair.empty() ? std::nullopt : std::optional(analysis::named_flow(network, pair));
  const auto alone = named ? lone_demand(workload, *named) : std::nullopt;
  ThroughputOptions options = analysis::scenario_from(call_->settings).options;
  // Alone, the LP would spread the flow over every detour. With no queues, an adaptive router takes none.
  if (alone && !options.routing.algorithm().is_oblivious()) {
    options.minimal = routing::resolved(options.minimal, network, options.routing);
    options.routing = Routing::min;
  }
  if (!alone && !with_splits_) with_splits_ = solve_with_splits(workload, options);
  const Throughput fabric = alone ? solve_with_splits({network, *alone}, options) : *with_splits_;
  const std::size_t index = analysis::chosen_flow(network, fabric, named);
  const Flow& flow = fabric.splits->flows()[index];

  Report report;
  std::vector<double> all(network.channels().size());
  std::vector<double> minimal = all;
  const auto paths = paths_by_kind(routing::Paths(network, options), *fabric.splits, index);
  for (const BundleShare& bundle : fabric.splits->bundles(index)) {
    for (const auto [channel, times] : bundle.crossings) {
      all[channel] += bundle.share * times;
      if (!paths && bundle.kind == PathKind::minimal) minimal[channel] += bundle.share * times;
    }
  }
  if (paths) {
    for (const ChancePath& path : paths->minimal) {
      for (const ChannelId id : path.channels) minimal[id] += path.chance;
    }
    tell_paths(report, network, flow, *paths);
  } else {
    report.note("The flow has too many paths to list.");
  }
  Json reply = rendered(report);
  reply["from"] = network.router_name(flow.source);
  reply["to"] = network.router_name(flow.destination);
  reply["sources"] = diagram_.dots_of({&flow.source, 1});
  reply["destinations"] = diagram_.dots_of({&flow.destination, 1});
  reply["isAlone"] = alone.has_value();
  reply["all"] = diagram_.layer(all, &pictures::Strand::sum);
  reply["minimal"] = diagram_.layer(minimal, &pictures::Strand::sum);
  return reply;
}

Json Inquiry::partners(const std::string& router) {
  const auto& [network, demand] = checked_workload(*call_);
  const RouterId source = analysis::named_flow(network, router + "," + router).source;
  const traffic::RouterTraffic traffic(network, demand);
  Json found = Json::array();
  std::vector<Flow> arriving;
  for (RouterId destination = 0; destination < network.routers(); ++destination) {
    traffic.flows_into(destination, arriving);
    if (std::ranges::count(arriving, source, &Flow::source) == 0) continue;
    for (const Json& dot : diagram_.dots_of({&destination, 1}))
      found.push_back({{"dot", dot}, {"router", network.router_name(destination)}});
  }
  return found;
}

}  // namespace loadline::lab
