#include "commands/simulation/reports.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/charts.hpp"
#include "routing/paths.hpp"
#include "study/quantities.hpp"

namespace loadline::commands {
namespace {

namespace of_run = quantities::simulated;
namespace delay = quantities::latency;

constexpr const char* flit_rate = "flits per cycle";
constexpr const char* offered_axis = "Offered load (flits per cycle)";
constexpr std::size_t channels_shown = 5;

constexpr Choice<analysis::Suspect> suspect_choices[] = {
    {"buffers", analysis::Suspect::buffers,
     "buffers: they are too shallow to cover a packet or the credits' round trip, so channels stand idle"},
    {"head-of-line blocking", analysis::Suspect::head_of_line_blocking,
     "head-of-line blocking: packets wait behind others that want a different channel"},
    {"local information", analysis::Suspect::local_information,
     "local information: the router decides by its own queues, and cannot see the channels that limit it"},
    {"bundles", analysis::Suspect::bundles,
     "the model's bundles: they divide a flow otherwise than a choice between two drawn paths does; use ‹model=draw›"},
    {"unexplained", analysis::Suspect::unexplained,
     "no single suspect: what is left may be sampling error, or full buffers that block other traffic; try more "
     "‹cycles› or ‹buffer-flits›"},
};

void add_router(Report& report, const RouterConfig& router) {
  report.field("packet_flits", "packet", router.packet_flits, "flits")
      .field("vcs", "VCs", router.vcs)
      .field("vcs_needed", "", router.vcs_needed)
      .field("buffer_flits", "buffer", router.buffer_flits, "flits for each VC")
      .field("output_buffer_flits", router.output_buffer_flits > 0 ? "output buffer" : "", router.output_buffer_flits,
             "flits for each VC")
      .field("speedup", "speed-up", router.speedup);
}

void add_work(Report& report, std::uint64_t cycles, std::uint64_t flit_hops) {
  report.field("cycles", "cycles", cycles).field("flit_hops", "flit-hops", flit_hops);
}

void add_paths(Report& report, const Simulation& run) {
  add_fields(report, {of_run::mean_hops(run)})
      .field("minimal_fraction", "minimal fraction", run.packets > 0 ? Cell(run.minimal_fraction) : Cell());
}

void add_deadlock(Report& report, const Topology& topology, std::span<const ChannelId> cycle) {
  if (cycle.empty()) return;
  Table table{
      "deadlock", "Deadlock: each channel waits for the next, and the last for the first", {{"channel", "channel"}}};
  for (const ChannelId id : cycle) table.rows.push_back({topology.channel_name(id)});
  report.table(std::move(table));
}

std::vector<ChannelId> fullest_channels(std::span<const double> utilisation) {
  std::vector<ChannelId> ids(utilisation.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, std::greater(), [&](ChannelId id) { return utilisation[id]; });
  ids.resize(std::min(ids.size(), channels_shown));
  return ids;
}

void add_channels_and_senders(Illustrated& page, const Topology& topology, const Simulation& run, bool details) {
  const std::vector<Column> columns{{"channel", "channel"}, {"utilisation", "utilisation"}};
  Table fullest{"fullest_channels", "Fullest channels", columns};
  for (const ChannelId id : fullest_channels(run.utilisation)) {
    fullest.rows.push_back({topology.channel_name(id), run.utilisation[id]});
  }
  page.report.table(std::move(fullest));
  page.figures.push_back(
      charts::draw_histogram("Channel utilisation", "Utilisation (share of capacity)", "Channels", run.utilisation));
  page.figures.push_back(
      charts::draw_histogram("Accepted from each sender", "Flits per cycle", "Senders", run.sender_accepted));
  if (!details) return;
  Table channels{"channels", "Channels", columns};
  for (ChannelId id = 0; id < run.utilisation.size(); ++id) {
    channels.rows.push_back({topology.channel_name(id), run.utilisation[id]});
  }
  Table senders{"senders", "Senders", {{"terminal", "terminal"}, {"accepted", "accepted"}}};
  for (TerminalId id = 0; id < run.sender_accepted.size(); ++id) {
    senders.rows.push_back({topology.terminal_name(id), run.sender_accepted[id]});
  }
  page.report.table(std::move(channels)).table(std::move(senders));
}

void add_caveats(Report& report, std::span<const Simulation> runs) {
  const auto any = [&](SimulationStatus status) { return std::ranges::count(runs, status, &Simulation::status) > 0; };
  if (any(SimulationStatus::saturated)) {
    report.note("At a saturated load, latency is that of the packets that arrived, and grows with the run's length.");
  }
  if (any(SimulationStatus::undecided)) {
    report.note(
        "An undecided run was too short to tell whether its load is carried; give more ‹warmup-cycles› and ‹cycles›, "
        "or leave both out.");
  }
  if (any(SimulationStatus::stopped)) report.note("A stopped run is described by the cycles that it had finished.");
  if (std::ranges::any_of(runs, [](auto& run) { return run.status == SimulationStatus::stable && !run.latency; })) {
    report.note("No packet arrived while a run was measured; raise ‹cycles› or ‹load›.");
  }
  report.notes(runs.front().notes);
}

Table load_table(std::span<const Simulation> runs) {
  Table table{"loads", "Loads are flits per cycle; latencies are cycles"};
  for (const Simulation& run : runs) {
    add_row(table, {{"offered", "offered", run.offered},
                    of_run::accepted(run),
                    {"accepted_error", "", run.accepted_error},
                    delay::mean(run.latency),
                    delay::error(run.latency, "+/-"),
                    delay::p50(run.latency),
                    delay::p95(run.latency, ""),
                    delay::p99(run.latency, "99%"),
                    of_run::mean_hops(run, "hops"),
                    {"minimal_fraction", "minimal", run.packets > 0 ? Cell(run.minimal_fraction) : Cell()},
                    {"worst_share", "", run.worst_share},
                    {"cycles", "", run.cycles},
                    {"flit_hops", "", run.flit_hops},
                    of_run::status(run.status)});
  }
  return table;
}

Table probe_table(std::span<const Probe> probes) {
  Table table{"probes",
              "Loads tried",
              {{"offered", "offered"},
               {"accepted", "accepted"},
               {"worst_share", "worst share"},
               {"cycles", "cycles"},
               {"status", "status"}}};
  for (const Probe& probe : probes) {
    table.rows.push_back(
        {probe.load, probe.accepted, probe.worst_share, probe.cycles, of_run::status.read(probe.status)});
  }
  return table;
}

/// Each run's `load` against what all senders, and the worst, were given.
template <class Runs, class Load>
std::vector<charts::Series> accepted_series(const Runs& runs, Load load) {
  std::vector<charts::Series> series{{"All senders"}, {"Worst sender"}};
  for (const auto& run : runs) {
    if (run.status == SimulationStatus::stopped) continue;
    series[0].points.push_back({run.*load, run.accepted});
    series[1].points.push_back({run.*load, run.*load * run.worst_share});
  }
  return series;
}

Illustrated page_of_runs(std::span<const Simulation> runs) {
  Illustrated page{
      .rows = load_table(runs), .accepted = accepted_series(runs, &Simulation::offered)[0], .latency = {"Mean"}};
  for (const Simulation& run : runs) page.latency.points.push_back(latency_point(run));
  page.report.stopped_if(std::ranges::count(runs, SimulationStatus::stopped, &Simulation::status) > 0);
  return page;
}

void add_saturation(Report& report, const Saturation& search) {
  add_fields(report, {quantities::search::saturation(search), quantities::search::low(search),
                      quantities::search::high(search)});
  if (!search.deadlock.empty()) {
    report.note("A run deadlocked, and counts as not carried. Given longer, a lower load may deadlock too.");
  }
}

void add_edge_loads(Report& report, std::span<const Simulation> runs) {
  std::optional<double> saturated;
  std::optional<double> stable;
  for (const Simulation& run : runs) {
    if (run.status == SimulationStatus::saturated || run.status == SimulationStatus::deadlock)
      saturated = std::min(saturated.value_or(HUGE_VAL), run.offered);
  }
  for (const Simulation& run : runs) {
    if (run.status == SimulationStatus::stable && run.offered < saturated.value_or(HUGE_VAL))
      stable = std::max(stable.value_or(0), run.offered);
  }
  report.field("last_stable_load", "last stable load", stable)
      .field("first_saturated_load", "first saturated load", saturated);
}

Table priced_channel_table(const Topology& topology, const analysis::Check& check) {
  Table table{"priced_channels",
              "The channels with the LP's highest prices",
              {{"channel", "channel"}, {"price", "price"}, {"utilisation", "simulated utilisation"}}};
  if (!check.channels.agree) return table;
  for (const ChannelId id : check.lp.bottlenecks | std::views::take(channels_shown)) {
    table.rows.push_back(
        {topology.channel_name(id), check.lp.prices[id], check.simulated.at_saturation.utilisation[id]});
  }
  return table;
}

Table evidence_table(const analysis::Check& check) {
  Table table{"evidence",
              "With one suspect after another taken away",
              {{"suspect", "suspect"},
               {"change", "change"},
               {"throughput", "LP"},
               {"saturation", "simulated"},
               {"explains", "share explained"}}};
  for (const analysis::Evidence& step : check.evidence) {
    table.rows.push_back({name_of(suspect_choices, step.suspect), spelled(step.change), step.throughput,
                          step.saturation, step.explains});
  }
  return table;
}

charts::Figure channel_figure(const Topology& topology, const analysis::Check& check) {
  constexpr std::size_t most_dots = 2000;
  const std::vector<double>& measured = check.simulated.at_saturation.utilisation;
  const std::size_t channels = std::min(measured.size(), check.lp.loads.size());
  std::vector<charts::Series> series{{"Other channels", {}, charts::Series::Style::dots},
                                     {"Priced", {}, charts::Series::Style::dots}};
  std::vector<bool> priced(topology.channels().size());
  for (const ChannelId id : check.lp.bottlenecks) priced[id] = true;
  for (std::size_t id = 0; id < channels; id += 1 + channels / most_dots) {
    const double predicted = check.lp.loads[id] * check.lp.throughput / topology.channels()[id].capacity;
    series[priced[id] ? 1 : 0].points.push_back({predicted, measured[id], {}, topology.channel_name(id)});
  }
  return captioned(charts::draw_plot({"Channels at saturation",
                                      {"Utilisation in the LP (share of capacity)"},
                                      {"Simulated utilisation (share of capacity)"},
                                      series}),
                   channels > most_dots ? "A point for each channel of an even sample." : "A point for each channel.");
}

}  // namespace

charts::Figure latency_figure(std::vector<charts::Series> series) {
  for (charts::Series& one : series) std::ranges::sort(one.points, {}, &charts::PlotPoint::x);
  return captioned(charts::draw_plot({"Latency against load", {offered_axis}, {"Latency (cycles)"}, series}),
                   "From flit-level simulation; whiskers are 95% confidence intervals.");
}

charts::Figure accepted_figure(std::vector<charts::Series> series, std::vector<charts::MarkedLimit> limits) {
  for (charts::Series& one : series) std::ranges::sort(one.points, {}, &charts::PlotPoint::x);
  const charts::Axis accepted{"Accepted (flits per cycle)"};
  return captioned(
      charts::draw_plot({"Accepted against offered load", {offered_axis}, accepted, series, std::move(limits)}),
      simulated_caption);
}

charts::PlotPoint latency_point(const Simulation& run) {
  if (run.status == SimulationStatus::stopped || run.status == SimulationStatus::undecided)
    return {.x = run.offered, .y = NAN, .missing = 1};
  if (run.status != SimulationStatus::stable) return {.x = run.offered, .y = NAN, .is_saturated = true};
  if (!run.latency) return {run.offered, NAN};
  const double mean = run.latency->mean;
  return {run.offered, mean, charts::Spread{mean - run.latency->error, mean + run.latency->error}};
}

bool chooses_loads(const Settings& settings) { return lower_case(settings.optional_text("load")) == "auto"; }

std::vector<double> loads_in(const Settings& settings) {
  return settings.given("load") && !chooses_loads(settings)
             ? sim::parse_loads(settings.text("load"), settings.place("load"))
             : std::vector<double>();
}

Illustrated describe_run(const Topology& topology, const Simulation& run, bool details) {
  Illustrated page = page_of_runs({&run, 1});
  Report& report = page.report;
  add_fields(report,
             {of_run::status(run.status), {"offered", "offered", run.offered, flit_rate}, of_run::accepted(run)})
      .field("accepted_error", "  give or take", run.accepted_error, "(95% confidence)")
      .field("worst_share", "worst sender's share", run.worst_share)
      .field("worst_sender", run.worst_share < 0.98 ? "worst sender" : "", topology.terminal_name(run.worst_sender));
  add_fields(report, {delay::mean(run.latency), delay::error(run.latency), delay::p50(run.latency),
                      delay::p95(run.latency), delay::p99(run.latency)})
      .field("latency_max", "  longest", run.latency ? Cell(run.latency->max) : Cell());
  add_paths(report, run);
  report.field("packets", "packets measured", run.packets).field("measured_cycles", "", run.measured_cycles);
  add_work(report, run.cycles, run.flit_hops);
  add_router(report, run.router);
  add_deadlock(report, topology, run.deadlock);
  add_channels_and_senders(page, topology, run, details);
  add_caveats(report, {&run, 1});
  return page;
}

Illustrated describe_runs(const Topology& topology, std::span<const Simulation> runs, const Saturation* search) {
  Illustrated page = page_of_runs(runs);
  charts::Series tail{"99th percentile"};
  for (const Simulation& run : runs) {
    const charts::PlotPoint mean = latency_point(run);
    tail.points.push_back({.x = mean.x, .y = mean.spread ? run.latency->p99 : NAN, .is_saturated = mean.is_saturated});
  }
  page.figures = {latency_figure({page.latency, tail}), accepted_figure(accepted_series(runs, &Simulation::offered))};
  if (search != nullptr) {
    add_saturation(page.report, *search);
    page.report.field("mean_saturation", "saturation of the mean", search->mean_saturation, flit_rate)
        .stopped_if(search->stopped);
  }
  add_edge_loads(page.report, runs);
  add_router(page.report, runs.front().router);
  page.report.table(page.rows);
  const auto deadlocked = std::ranges::find(runs, SimulationStatus::deadlock, &Simulation::status);
  if (deadlocked != runs.end()) add_deadlock(page.report, topology, deadlocked->deadlock);
  add_caveats(page.report, runs);
  return page;
}

Illustrated describe_search(const Topology& topology, const Saturation& search, bool details) {
  const std::vector<charts::Series> accepted = accepted_series(search.probes, &Probe::load);
  Illustrated page{
      {}, {accepted_figure(accepted, {{"Saturation", search.saturation}})}, probe_table(search.probes), accepted[0]};
  Report& report = page.report.stopped_if(search.stopped);
  add_saturation(report, search);
  add_gbps(report, topology, search.saturation);
  report.field("stopped", "", search.stopped);
  add_paths(report, search.at_saturation);
  add_work(report, search.cycles, search.flit_hops);
  add_router(report, search.router);
  report.table(page.rows);
  add_deadlock(report, topology, search.deadlock);
  add_channels_and_senders(page, topology, search.at_saturation, details);
  if (search.stopped) report.note("The search was stopped: the saturation lies somewhere between the two limits.");
  report.notes(search.notes);
  return page;
}

Illustrated describe_check(const Topology& topology, const analysis::Scenario& scenario, const analysis::Check& check) {
  const Saturation& search = check.simulated;
  const analysis::ChannelAgreement& channels = check.channels;
  Illustrated page{{},
                   {accepted_figure(accepted_series(search.probes, &Probe::load), {{"LP", check.lp.throughput, false}}),
                    channel_figure(topology, check)}};
  Report& report = page.report;
  const char* verdict = check.agrees ? "agree" : "disagree";
  report.field("verdict", "verdict", check.stopped ? "stopped" : verdict);
  add_fields(report, {quantities::lp::throughput(check.lp, "LP throughput")});
  add_gbps(report, topology, check.lp.throughput);
  add_fields(report, {{"lp_routing", "  for routing", check.lp_routing}, quantities::lp::sampled(check.lp)});
  add_paths_and_model(report, topology, scenario);
  add_saturation(report, search);
  report.field("error", "error", check.error, "(throughput / saturation - 1)")
      .field("tolerance", "tolerance", check.tolerance)
      .field("priced_channels_fill", "priced channels fill", channels.agree)
      .field("priced", "  channels priced", channels.priced)
      .field("priced_and_full", "  of which full", channels.priced_and_full)
      .field("full", "  full in all", channels.full)
      .field("priced_utilisation", "  utilisation by price",
             channels.agree ? Cell(channels.priced_utilisation) : Cell())
      .field("peak_utilisation", "  highest utilisation", channels.peak_utilisation)
      .field("lp_mean_hops", "", check.lp.mean_hops)
      .field("lp_minimal_fraction", "", check.lp.minimal_fraction);
  add_paths(report, search.at_saturation);
  add_router(report, search.router);
  report.field("cause", "", check.cause ? Cell(name_of(suspect_choices, *check.cause)) : Cell());
  report.table(priced_channel_table(topology, check)).table(evidence_table(check));
  add_deadlock(report, topology, search.deadlock);
  if (check.cause) {
    const auto* suspect = std::ranges::find(suspect_choices, *check.cause, &Choice<analysis::Suspect>::value);
    report.note(fmt::format("The evidence points to {}.", suspect->help));
  }
  report.notes(check.lp.notes).notes(search.notes);
  return page;
}

}  // namespace loadline::commands
