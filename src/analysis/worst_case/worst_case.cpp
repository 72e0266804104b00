#include "analysis/worst_case/worst_case.hpp"

#include "analysis/worst_case/by_host.hpp"
#include "analysis/worst_case/by_terminal.hpp"
#include "analysis/worst_case/heaviest_channel.hpp"
#include "analysis/worst_case/heuristic.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/spec.hpp"
#include "routing/paths.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/jobs.hpp"
#include "traffic/specs.hpp"

namespace loadline::analysis {
namespace {

constexpr std::string_view worst_case_name = "worst-case";

/// Returns a sentence that says what `worst` now is.
std::string find_worst(const Topology& topology, const Hosts& hosts, const ThroughputOptions& options,
                       std::uint32_t search_steps, bool drops_lost, const Deadline& deadline, traffic::Job& worst) {
  if (!options.routing.algorithm().is_oblivious())
    return find_bad_traffic(topology, hosts, options, search_steps, deadline, worst);
  const routing::Paths paths(topology, options);
  if (topology.has_extra_ports()) {
    load_heaviest_between_hosts(topology, paths, hosts, deadline, worst.rates);
    return "For an oblivious routing the worst case is exact: no permutation fills a channel or a port sooner.";
  }
  paths.forwarding() ? load_heaviest_route(*paths.forwarding(), hosts, drops_lost, worst.rates)
                     : load_heaviest_channel(paths, hosts, deadline, worst.rates);
  return "For an oblivious routing the worst case is exact: no permutation loads a channel more.";
}

}  // namespace

bool is_worst_case(std::string_view spec) {
  return spec_name(spec) == worst_case_name && spec.find('+') == std::string_view::npos;
}

Demand worst_case_traffic(const Topology& topology, std::string_view spec, const ThroughputOptions& options,
                          const RunControl& control) {
  const Deadline deadline(control);
  const traffic::Pattern& pattern = *std::ranges::find(traffic::patterns(), worst_case_name, &traffic::Pattern::name);
  const Settings settings = spec_settings(spec, pattern.parameters + traffic::common_traffic_parameters());
  const std::uint32_t steps = settings.integer("search", 0, 1000000);
  const bool drops = traffic::drops_cut_off(settings);
  const std::uint32_t terminals = topology.terminals().size();
  if (terminals == 0) refuse("{} has no terminals, so it can carry no traffic", topology.parts().name);

  // Hosts with several ports fall into no islands, as they do not forward. All take part, and lost pairs are left out.
  const bool loses_pairs = topology.has_extra_ports() && !traffic::connects_all_hosts(topology);
  if (loses_pairs && !drops)
    refuse("worst-case: some hosts are cut off from others; write worst-case:cut-off=drop to leave those pairs out");
  const Hosts hosts(topology, loses_pairs);
  traffic::Job job{terminals, hosts.half_turn()};
  std::vector<std::string> notes;
  if (hosts.terminals < terminals) {
    const std::string cut =
        fmt::format("{} of {} terminals are cut off from the others", terminals - hosts.terminals, terminals);
    if (!drops) refuse("worst-case: {}; write worst-case:cut-off=drop to leave them out", cut);
    notes.push_back(cut + ", and are left out of the permutation.");
  }
  if (loses_pairs) notes.emplace_back("Some hosts are cut off from others, and those pairs are left out.");
  const bool ended = run_until_stopped(deadline, [&] {
    with_threads(control.threads,
                 [&] { notes.push_back(find_worst(topology, hosts, options, steps, drops, deadline, job)); });
  });
  if (!ended)
    notes.emplace_back("The search for the worst case was stopped; this is only the worst permutation so far.");
  job = traffic::diluted(std::move(job), settings);
  const Demand demand(terminals, std::move(job.rates), std::move(job.blocks), std::move(notes));
  return drops && (loses_pairs || !demand.blocks().empty()) ? traffic::without_cut_off(topology, demand) : demand;
}

}  // namespace loadline::analysis
