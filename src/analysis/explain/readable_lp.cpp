#include "analysis/explain/readable_lp.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "throughput/forwarded.hpp"
#include "throughput/problem.hpp"

namespace loadline::analysis {
namespace {

std::string lp_term(double coefficient, const std::string& variable) {
  const std::string number = fmt::format("{:.6g}", coefficient);
  return number == "1" ? variable : number + " " + variable;
}

std::string lp_row(const std::string& name, std::span<const std::string> terms, const std::string& ending) {
  std::string text = "  " + name + ":";
  for (std::size_t at = 0, line = 0; at < terms.size(); ++at) {
    if (at > 0 && text.size() - line + terms[at].size() > 100) {
      line = text.size();
      text += "\n     ";
    }
    text += (at == 0 ? " " : " + ") + terms[at];
  }
  return text + " " + ending + "\n";
}

/// `stem`, with a number after it from its second use on.
std::string unused_name(const std::string& stem, std::map<std::string, int>& uses) {
  const int use = ++uses[stem];
  return use == 1 ? stem : fmt::format("{}.{}", stem, use);
}

/// min2 and val4 by their hops; a bundle of all lengths has no number.
std::string bundle_stem(const BundleShare& bundle) {
  constexpr const char* stems[] = {"min", "val", "other"};
  return stems[static_cast<std::size_t>(bundle.kind)] + (bundle.hops > 0 ? std::to_string(bundle.hops) : "");
}

}  // namespace

std::string readable_lp(const Workload& workload, const ThroughputOptions& options, std::size_t most_variables) {
  const Topology& topology = workload.topology;
  const auto [paths, traffic] = throughput::make_problem(topology, workload.demand, options);
  const routing::Algorithm& algorithm = paths.algorithm();
  if (!algorithm.has_router()) refuse("‹show=lp›: routing optimal has too many variables to read; use another routing");
  const bool draws = algorithm.has_model() && options.model == Model::draw;
  const auto require_few = [&](std::uint64_t variables) {
    if (variables <= most_variables) return;
    refuse("‹show=lp›: the LP has over {} variables; use a smaller network, or `throughput` with ‹write-lp›",
           most_variables);
  };
  require_few(traffic.flow_bound() / 2);
  std::vector<Flow> flows = traffic.flows();
  std::ranges::stable_sort(flows, {}, &Flow::source);

  std::string text =
      "\\ min2_a_b is the flits per cycle from router a to router b on minimal paths of 2 hops; val is for Valiant.\n"
      "Maximize\n  throughput: load\nSubject To\n";
  std::map<std::string, int> uses;
  std::map<ChannelId, std::vector<std::string>> channel_terms;
  std::size_t variables = 0;
  std::optional<routing::DemandRoutes> routes;
  if (paths.forwarding()) routes.emplace(*paths.forwarding(), workload.demand);
  const auto add_demand_row = [&](const Flow& flow, double rate, const std::vector<BundleShare>& bundles) {
    const std::string pair = fmt::format("_{}_{}", flow.source, flow.destination);
    std::vector<std::string> names;
    for (const BundleShare& bundle : bundles) {
      require_few(++variables);
      names.push_back(unused_name(bundle_stem(bundle) + pair, uses));
      for (const auto [channel, times] : bundle.crossings)
        channel_terms[channel].push_back(lp_term(times, names.back()));
    }
    text += lp_row(unused_name("flow" + pair, uses), names, fmt::format("- {} >= 0", lp_term(rate, "load")));
  };
  for (const Flow& flow : flows) {
    if (!draws) {
      add_demand_row(flow, flow.rate,
                     routes ? std::vector{throughput::forwarded_bundle(*routes, flow)}
                            : throughput::list_bundles(paths, flow, options.model));
      continue;
    }
    // Each candidate set has a row of its own, for the share of the flow that draws it.
    const auto sets = throughput::make_program(paths, {flow}, Model::draw);
    for (std::size_t set = 0; set < sets->groups(); ++set) {
      std::vector<BundleShare> candidates;
      for (const lp::Column& column : sets->expand(set))
        candidates.push_back(throughput::describe(sets->bundles()[sets->first()[set] + candidates.size()], column, 0));
      add_demand_row(flow, sets->rates()[set], candidates);
    }
  }
  for (const auto& [id, terms] : channel_terms) {
    const Channel& channel = topology.channels()[id];
    text += lp_row(unused_name(fmt::format("channel_{}_{}", channel.from, channel.to), uses), terms,
                   fmt::format("<= {:.6g}", channel.capacity));
  }
  return text + "End";
}

}  // namespace loadline::analysis
