#include <algorithm>
#include <cmath>

#include "analysis/explain/capacity.hpp"
#include "analysis/explain/flows.hpp"
#include "analysis/explain/readable_lp.hpp"
#include "commands/explain/sections.hpp"
#include "commands/improve/improve.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "lp/simplex.hpp"
#include "report/charts/charts.hpp"
#include "report/pictures/pictures.hpp"
#include "study/quantities.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::commands {
namespace {

enum class Section { gain, channels, proof, flow, upgrades, ladder, lp, all };

constexpr Choice<Section> section_choices[] = {{"gain", Section::gain},
                                               {"channels", Section::channels},
                                               {"proof", Section::proof},
                                               {"flow", Section::flow},
                                               {"upgrades", Section::upgrades},
                                               {"ladder", Section::ladder},
                                               {"lp", Section::lp},
                                               {"all", Section::all}};

// What is shown unasked stays short and quick.
constexpr RouterId most_routers_solved_again = 100;
constexpr RouterId most_routers_solved_exactly = 40;
constexpr RouterId most_routers_with_lp = 8;
constexpr std::size_t unasked_lp_variables = 60;
constexpr std::size_t most_flows_followed = 5000000;
constexpr std::size_t asked_lp_variables = 2000;

std::vector<Section> wanted_sections(const Settings& settings, const Topology& topology, bool has_fixed_routes) {
  using enum Section;
  std::vector<Section> sections = {channels, proof, flow};
  if (topology.routers() <= most_routers_solved_again) sections.insert(sections.end(), {upgrades, ladder});
  if (topology.routers() <= most_routers_with_lp) sections.push_back(lp);
  if (has_fixed_routes) sections = {gain};
  if (settings.given("show")) sections = settings.choices("show", section_choices);
  if (std::ranges::count(sections, all) > 0) sections.insert(sections.end(), {channels, proof, flow, upgrades, ladder});
  if (has_fixed_routes && std::ranges::count(sections, all) > 0) sections.push_back(gain);
  if (settings.given("flow")) sections.push_back(flow);
  if (settings.given("extra")) sections.push_back(upgrades);
  return sections;
}

/// Empty if it was not asked for and is not short.
std::string lp_text(const analysis::Workload& workload, const ThroughputOptions& options, bool asked) {
  try {
    return analysis::readable_lp(workload, options, asked ? asked_lp_variables : unasked_lp_variables);
  } catch (const InputError&) {
    if (asked) throw;
    return {};
  }
}

void tell_verdict(const Narrator& narrator, const Invocation& call, const analysis::Scenario& scenario) {
  const auto& [workload, options, fabric, report, topology, terminal] = narrator;
  const bool fabric_first = fabric.throughput <= terminal.throughput * (1 + 1e-9);
  const std::optional<double> of_capacity = analysis::fraction_of_capacity(topology, fabric.fabric_throughput);
  Throughput whole = fabric;
  whole.throughput = std::min(fabric.throughput, terminal.throughput);
  whole.limited_by = fabric_first ? Limit::fabric : terminal.ejects ? Limit::ejection : Limit::injection;
  report.field("topology", "network", scenario.topology).field("traffic", "traffic", scenario.traffic);
  add_answer(report, topology, scenario, whole);
  whole.minimal_fraction = std::round(1e6 * fabric.minimal_fraction) / 1e6;
  namespace solved = quantities::lp;
  add_fields(report, {solved::fabric_throughput(whole), solved::upper_bound(whole, "")})
      .field("fraction_of_capacity", of_capacity ? "fraction of capacity" : "", of_capacity);
  add_fields(report, {solved::mean_hops(whole), solved::minimal_fraction(whole)})
      .notes(call.input_notes())
      .notes(fabric.notes);
  narrator.tell_limits();
  if (fabric_first) return;
  report.note(fmt::format("Terminal {} {} all that it can at load {:.4g}, before any channel is full.",
                          topology.by_port().terminal_name(terminal.terminal), terminal.ejects ? "receives" : "sends",
                          terminal.throughput));
  report.note(fabric.fabric_throughput
                  ? fmt::format("With faster terminals the load could reach {:.4g}. What follows explains that limit.",
                                fabric.throughput)
                  : "No traffic crosses a channel, so there is no more to explain.");
}

Figures figures_of(const analysis::Scenario& scenario, const Topology& topology, const Throughput& fabric,
                   std::span<const analysis::Rung> rungs) {
  if (!fabric.fabric_throughput || fabric.stopped) return {};
  std::vector<double> loads = fabric.loads;
  for (double& load : loads) load *= *fabric.fabric_throughput;
  Figures figures = {pictures::draw_network(
      topology, loads,
      fmt::format("{} under {} traffic, with {}\nAt the fabric's limit: {:.3g} flits per cycle for the busiest sender",
                  scenario.topology, scenario.traffic, routing_text(scenario), *fabric.fabric_throughput))};
  figures.back().beside = "bottlenecks";
  std::vector<charts::Bar> bars;
  for (const analysis::Rung& rung : rungs) {
    if (!rung.solved.fabric_throughput || rung.solved.stopped) continue;
    const std::string model = rung.model ? ", model " + name_of(throughput::model_choices, *rung.model) : "";
    bars.push_back({rung.routing + model, "", *rung.solved.fabric_throughput});
  }
  if (bars.empty()) return figures;
  figures.push_back(captioned(
      charts::draw_bars("The same traffic under each routing", "The fabric's throughput (flits per cycle)", bars),
      "From the LP: the busiest sender's load at which the channels are full, whatever the terminals could take."));
  figures.back().beside = "ladder";
  figures.back().subject = fmt::format("{}; {} traffic", scenario.topology, scenario.traffic);
  if (scenario.options.minimal != MinimalSet::automatic)
    figures.back().subject += "; minimal " + charts::shortened(scenario.options.minimal.spec());
  return figures;
}

Report run_explain(Invocation& call) {
  const Settings& settings = call.settings;
  const Deadline& deadline = call.deadline;
  const double extra = settings.number("extra");
  analysis::Scenario scenario = analysis::scenario_from(settings);
  ThroughputOptions& options = scenario.options;
  // While these live, every solve shares one reading of the tables.
  std::optional<routing::Paths> fixed_routes;
  if (scenario.algorithm().forwarding) fixed_routes.emplace(call.network(), options);
  const analysis::Workload& workload = call.workload();
  const Topology& topology = workload.topology;
  const std::vector<Section> sections = wanted_sections(settings, topology, fixed_routes.has_value());
  const auto shows = [&](Section section) { return std::ranges::count(sections, section) > 0; };
  const auto named =
      settings.given("flow") ? std::optional(analysis::named_flow(topology, settings.text("flow"))) : std::nullopt;

  options.fewest_hops = options.fabric_only = true;
  options.keep_splits = traffic::RouterTraffic(topology, workload.demand).flow_bound() <= most_flows_followed;
  if (!settings.given("gap") && topology.routers() <= most_routers_solved_exactly && lp::has_simplex()) options.gap = 0;
  ThroughputProblem problem(topology, workload.demand, options);
  Throughput fabric = problem.solve({}, deadline.remaining());
  const bool explains = fabric.upper_bound && !fabric.stopped;
  if (explains) analysis::tidy_prices(workload, options, fabric);
  Report report;
  const Narrator narrator{workload, options, fabric, report};
  tell_verdict(narrator, call, scenario);
  bool stopped = fabric.stopped || call.is_cut_short();
  std::vector<analysis::Rung> rungs;
  std::string lp;
  if (explains) {
    if (shows(Section::lp)) lp = lp_text(workload, options, settings.given("show"));
    if (shows(Section::gain) || shows(Section::upgrades))
      stopped |= !add_repairs(report, problem, fabric.throughput, deadline);
    if (shows(Section::gain)) stopped |= !narrator.tell_gain(deadline);
    if (shows(Section::channels)) narrator.tell_channels();
    if (shows(Section::proof)) narrator.tell_proof();
    if (!fabric.splits) report.note("The traffic has millions of flows, too many to follow one by one.");
    if (shows(Section::flow) && fabric.splits) narrator.tell_flow(analysis::chosen_flow(topology, fabric, named));
    if (shows(Section::upgrades)) {
      const std::vector<analysis::Upgrade> upgrades = analysis::try_upgrades(problem, fabric, extra, deadline);
      narrator.tell_upgrades(upgrades);
      for (const analysis::Upgrade& upgrade : upgrades) stopped |= upgrade.solved.stopped;
    }
    if (shows(Section::ladder)) {
      rungs = analysis::climb_ladder(workload, options, deadline);
      narrator.tell_ladder(rungs);
      for (const analysis::Rung& rung : rungs) stopped |= rung.solved.stopped;
    }
    if (!settings.given("show") && fixed_routes) {
      report.note("‹show=all› adds the flows that fill a cable, the proof, upgrades and the other routings.");
    } else if (!settings.given("show") && !shows(Section::ladder)) {
      report.note("‹show=upgrades,ladder› solves again with more capacity, and under every other routing.");
    }
  }
  report.field("status", "", stopped ? "stopped" : "solved");
  const std::size_t told = report.notes().size();
  if (explains) note_model(report, scenario);
  if (explains) note_fewest_hops(report, scenario);
  if (stopped) report.note("Stopped early: the throughputs shown can be reached, but more may be possible.");
  if (!lp.empty()) report.listing("lp", "The whole LP", lp);
  // The closing notes are about the whole answer, so a page has them at its top.
  charts::Finding finding{throughput_sentence(report, stopped), report.notes()};
  finding.more.erase(finding.more.begin(), finding.more.begin() + told);
  call.publish(
      "Why " + scenario.topology + " saturates", report, [&] { return figures_of(scenario, topology, fabric, rungs); },
      finding);
  return report.stopped_if(stopped);
}

}  // namespace

Command explain_command() {
  std::vector<Parameter> model = without(analysis::solver_parameters(), {"fewest-hops"});
  std::ranges::find(model, "gap", &Parameter::name)->help +=
      fmt::format(", as networks of up to {} routers do unasked", most_routers_solved_exactly);
  return {"explain",
          "Say why the throughput is what it is, and what would raise it",
          {topology_operand()},
          analysis::workload_parameters() + model +
              std::vector<Parameter>{
                  among(names_of(section_choices), {"show", "PART...",
                                                    joined(names_of(section_choices)) +
                                                        " (all but lp); unasked, upgrades, ladder and lp only on small "
                                                        "networks, and gain alone for a routing by terminal"}),
                  {"flow", "A,B",
                   "show the split of the flow from router A to router B; by default, one that fills a bottleneck"},
                  real_number(0.001, 1000, {"extra", "SHARE", "how much capacity an upgrade adds", "0.1"}),
                  report_parameter()},
          run_explain};
}

}  // namespace loadline::commands
