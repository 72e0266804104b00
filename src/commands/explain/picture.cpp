#include <algorithm>
#include <filesystem>

#include "analysis/explain/flows.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "loadline/splits.hpp"
#include "report/pictures/pictures.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::commands {

namespace {

constexpr std::uint64_t most_flows_kept = 5'000'000;

enum class Picture { network, flow, matrix, histogram };

constexpr Choice<Picture> picture_choices[] = {{"network", Picture::network},
                                               {"flow", Picture::flow},
                                               {"matrix", Picture::matrix},
                                               {"histogram", Picture::histogram}};

bool names_a_page(const std::string& path) {
  const std::string ending = lower_case(std::filesystem::path(path).extension().string());
  if (ending == ".html" || ending == ".htm") return true;
  if (!ending.empty() && ending != ".svg") {
    refuse(
        "‹out›: '{}' is neither SVG nor HTML; end the name with .svg or .html (rsvg-convert makes PNG and PDF from "
        "SVG)",
        path);
  }
  return false;
}

std::vector<Picture> wanted_pictures(const Settings& settings, bool is_page) {
  if (settings.given("show")) return {settings.choice("show", picture_choices)};
  if (is_page) return {Picture::network, Picture::flow, Picture::matrix, Picture::histogram};
  return {settings.given("flow") ? Picture::flow : Picture::network};
}

pictures::FlowPaths paths_of_flow(const Topology& topology, const Splits& splits, std::size_t index,
                                  const routing::Algorithm& algorithm) {
  pictures::FlowPaths paths{.source = splits.flows()[index].source, .destination = splits.flows()[index].destination};
  for (const BundleShare& bundle : splits.bundles(index)) {
    constexpr double solver_noise = 1e-7;
    if (bundle.share < solver_noise) continue;
    if (bundle.kind == PathKind::other) paths.other_name = algorithm.is_oblivious() ? algorithm.name : "longer";
    pictures::FlowPart& part = bundle.kind == PathKind::minimal ? paths.minimal : paths.other;
    part.share += bundle.share;
    part.crossings.resize(topology.channels().size());
    for (const Crossing& crossing : bundle.crossings) part.crossings[crossing.channel] += bundle.share * crossing.times;
  }
  return paths;
}

pictures::TrafficCells cells_of(const analysis::Workload& workload) {
  pictures::TrafficCells cells(workload.topology);
  for (const Rate& rate : workload.demand.rates()) cells.add({rate.source, 1}, {rate.destination, 1}, rate.rate);
  for (const Block& block : workload.demand.blocks()) {
    cells.add(block.senders(), block.receivers(), block.rate);
  }
  return cells;
}

/// An oblivious routing gives a flow the same paths whatever the others do, unless it routes by terminal.
Throughput solve_alone(const analysis::Workload& workload, ThroughputOptions options, const Flow& flow,
                       const RunControl& control) {
  const Topology ports = workload.topology.by_port();
  std::vector<Flow> arriving;
  traffic::RouterTraffic(workload.topology, workload.demand).flows_into(flow.destination, arriving);
  if (std::ranges::count(arriving, flow.source, &Flow::source) == 0) {
    refuse("‹flow›: router {} sends nothing to router {}; name a pair that has traffic", ports.router_name(flow.source),
           ports.router_name(flow.destination));
  }
  const auto terminal_on = [terminals = ports.terminals()](RouterId router) -> TerminalId {
    return std::ranges::find(terminals, router, &Terminal::router) - terminals.begin();
  };
  options.keep_splits = true;
  return solve_throughput(ports,
                          {static_cast<TerminalId>(ports.terminals().size()),
                           {{terminal_on(flow.source), terminal_on(flow.destination), 1}}},
                          options, control);
}

/// Adds the answer to `report`, and returns it as the last line of a picture's subject.
std::string tell_answer(Report& report, const Topology& topology, const analysis::Scenario& scenario,
                        const Throughput& result) {
  add_answer(report, topology, scenario, result);
  add_status(report, result.stopped).notes(result.notes);
  if (result.stopped)
    report.note("The solve was stopped before the gap closed. The pictures show the best routing found by then.");
  if (!result.stopped) note_fewest_hops(report, scenario);
  const std::string rate = fmt::format("{:.3g}", result.throughput);
  return fmt::format("{} {} {} per cycle for the busiest sender{}",
                     result.stopped ? "Stopped early, at" : "At saturation:", rate, rate == "1" ? "flit" : "flits",
                     result.limited_by == Limit::fabric ? "" : ", limited by the terminals");
}

Figures draw_pictures(Invocation& call, std::vector<Picture> wanted, Report& report) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::Workload& workload = call.workload();
  const Topology& topology = workload.topology;
  report.field("topology", "network", scenario.topology)
      .field("traffic", "traffic", scenario.traffic)
      .notes(call.input_notes());
  const std::string plain_subject = fmt::format("{} under {} traffic", scenario.topology, scenario.traffic);
  if (wanted == std::vector{Picture::matrix}) return {pictures::draw_matrix(cells_of(workload), plain_subject)};

  std::optional<Flow> named;
  if (call.settings.given("flow")) named = analysis::named_flow(topology, call.settings.text("flow"));
  const bool shows_flow = std::ranges::count(wanted, Picture::flow) > 0;
  // Keeping every flow's split takes far more memory than the solve itself needs.
  const bool has_too_many =
      shows_flow && traffic::RouterTraffic(topology, workload.demand).flow_bound() > most_flows_kept;
  if (has_too_many && !named) {
    if (wanted.size() == 1) refuse("‹show=flow›: there are too many flows to choose among; name one with ‹flow=A,B›");
    std::erase(wanted, Picture::flow);
    report.note("There are too many flows to choose one to draw; ‹flow=A,B› names one.");
  }
  const bool solves_alone =
      has_too_many && named && scenario.algorithm().is_oblivious() && !scenario.algorithm().forwarding;
  ThroughputOptions options = scenario.options;
  options.fewest_hops = true;
  options.keep_splits = shows_flow && (!has_too_many || (named && !solves_alone));
  Throughput result = solve_throughput(topology, workload.demand, options, call.control());
  result.stopped |= call.is_cut_short();
  const std::string subject = fmt::format("{}, with {}\n{}", plain_subject, routing_text(scenario),
                                          tell_answer(report, topology, scenario, result));
  const Throughput split = solves_alone ? solve_alone(workload, scenario.options, *named, call.control()) : result;
  report.stopped_if(split.stopped);

  Figures figures;
  for (const Picture picture : wanted) {
    if (picture == Picture::matrix) {
      figures.push_back(pictures::draw_matrix(cells_of(workload), plain_subject));
    } else if (result.stopped && result.throughput == 0) {
      report.note(
          fmt::format("There is no {} picture: no routing was found in time.", name_of(picture_choices, picture)));
    } else if (picture != Picture::flow) {
      figures.push_back((picture == Picture::network ? pictures::draw_network : pictures::draw_load_histogram)(
          topology, report.loads, subject));
    } else if (split.splits && !split.splits->flows().empty()) {
      const auto paths =
          paths_of_flow(topology, *split.splits, analysis::chosen_flow(topology, split, named), scenario.algorithm());
      figures.push_back(pictures::draw_flow(topology, paths, subject));
      report.field("flow", "flow", topology.router_name(paths.source) + "," + topology.router_name(paths.destination))
          .field("flow_minimal_fraction", "its minimal fraction", paths.minimal.share);
    } else if (report.outcome == Outcome::done && (figures.empty() || named)) {
      refuse("‹traffic›: none of it crosses a channel, so there is no flow to draw; choose another pattern");
    } else {
      report.note("There is no flow to draw.");
    }
  }
  return figures;
}

Report run_picture(Invocation& call) {
  const Settings& settings = call.settings;
  const std::string path = settings.text("out");
  const bool is_page = settings.given("format") ? lower_case(settings.text("format")) == "html" : names_a_page(path);
  const std::vector<Picture> wanted = wanted_pictures(settings, is_page);
  if (settings.given("flow") && std::ranges::count(wanted, Picture::flow) == 0)
    refuse("‹flow›: only the picture of a flow uses it; give ‹show=flow›");
  Report report;
  Figures figures = draw_pictures(call, wanted, report);
  if (figures.empty()) return report;
  call.finish(figures);
  const std::string answer = report.has("throughput")
                                 ? throughput_sentence(report, report.outcome == Outcome::stopped)
                                 : fmt::format("The matrix shows what each of the {} terminals sends to each other.",
                                               call.network().terminals().size());
  call.write("out", [&](std::ostream& out) {
    if (is_page) charts::write_page(out, settings.text("topology"), report, figures, {answer});
    if (!is_page) out << figures[0].svg;
  });
  return report.field("out", "written to", path);
}

}  // namespace

Command picture_command() {
  return {"picture",
          "Draw the channel loads, a flow's paths or the traffic, as SVG or a web page",
          {topology_operand()},
          std::vector<Parameter>{
              output_file({"out", "FILE", "F.svg holds one picture; F.html holds them all"}),
              among({"svg", "html"}, {"format", "NAME", "for ‹out›, if not by its extension: svg, html"}),
              among(names_of(picture_choices),
                    {"show", "PICTURE", joined(names_of(picture_choices)) + "; an SVG shows the network unless told"}),
              {"flow", "A,B", "draw the flow from router A to router B; by default, one that fills a bottleneck"}} +
              analysis::workload_parameters() + without(analysis::solver_parameters(), {"fewest-hops"}),
          run_picture};
}

}  // namespace loadline::commands
