#include "bridge/inquiry.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/explain/flows.hpp"
#include "commands/explain/sections.hpp"
#include "core/error.hpp"
#include "lp/parameters.hpp"
#include "lp/progress.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::lab {
namespace {

/// One flit a cycle between two routers, unless they have traffic already or lack terminals.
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

/// The most used of a flow's paths, router by router. It has no rows if they are too many to list.
Table path_table(const Topology& network, const Splits& splits, std::size_t flow) {
  constexpr std::size_t most_rows = 12;
  constexpr double least_share = 1e-5;
  std::vector<ChancePath> paths;
  try {
    paths = splits.paths(flow);
  } catch (const InputError&) {
    return {};
  }
  std::erase_if(paths, [](const ChancePath& path) { return path.chance < least_share; });
  std::ranges::stable_sort(paths, std::greater(), &ChancePath::chance);
  Table table{"paths",
              paths.size() > most_rows ? fmt::format("The most used of its {} paths", paths.size()) : "Its paths",
              {Column{"routers", "routers"}, Column{"share", "share"}}};
  for (const ChancePath& path : std::span(paths).first(std::min(paths.size(), most_rows))) {
    std::string routers = network.router_name(splits.flows()[flow].source);
    for (const ChannelId id : path.channels) routers += " " + network.router_name(network.channels()[id].to);
    table.rows.push_back({routers, path.chance});
  }
  return table;
}

}  // namespace

Inquiry::Inquiry(const Json& request)
    : call_(invoke(command_, request)),
      asked_(analysis::scenario_from(call_->settings).algorithm()),
      diagram_(call_->network()) {
  if (!asked_.has_lp()) call_->settings.set("routing", asked_.stand_in->spec());
}

Json Inquiry::network() const {
  const Topology& network = call_->network();
  return {{"shapes", diagram_.shapes()},
          {"routers", network.routers()},
          {"terminals", network.terminals().size()},
          {"standIn", asked_.has_lp() ? "" : asked_.stand_in->spec()}};
}

Json Inquiry::channel_layers(const Report& report) const {
  const auto channels = call_->network().channels();
  std::vector<double> shares = report.loads;
  for (ChannelId id = 0; id < shares.size(); ++id) shares[id] /= channels[id].capacity;
  std::vector<double> tolls = report.prices;
  const double dearest = tolls.empty() ? 0 : std::ranges::max(tolls);
  for (double& toll : tolls) toll = dearest > 0 ? toll / dearest : 0;
  Json reply = rendered(report);
  reply["loads"] = diagram_.layer(shares);
  reply["prices"] = diagram_.layer(tolls);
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

Throughput Inquiry::solve_with_splits(const analysis::Workload& workload) const {
  ThroughputOptions options = analysis::scenario_from(call_->settings).options;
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
  if (!alone && !with_splits_) with_splits_ = solve_with_splits(workload);
  const Throughput fabric = alone ? solve_with_splits({network, *alone}) : *with_splits_;
  const std::size_t index = analysis::chosen_flow(network, fabric, named);

  Report report;
  const ThroughputOptions options = analysis::scenario_from(call_->settings).options;
  commands::Narrator{network, options, fabric, HUGE_VAL, report}.tell_flow(index);
  report.table(path_table(network, *fabric.splits, index));
  std::vector<double> all(network.channels().size());
  std::vector<double> minimal = all;
  for (const BundleShare& bundle : fabric.splits->bundles(index)) {
    for (const auto [channel, times] : bundle.crossings) {
      all[channel] += bundle.share * times;
      if (bundle.kind == PathKind::minimal) minimal[channel] += bundle.share * times;
    }
  }
  const Flow& flow = fabric.splits->flows()[index];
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
