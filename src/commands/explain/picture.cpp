#include <algorithm>
#include <filesystem>
#include <ostream>

#include "analysis/explain/flows.hpp"
#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "loadline/splits.hpp"
#include "report/charts/page.hpp"
#include "report/pictures/pictures.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::commands {

namespace {

constexpr std::uint64_t most_flows_kept = 5'000'000;

enum class Picture { network, flow, matrix, histogram };

constexpr Choice<Picture> picture_choices[] = {{"network", Picture::network, ""},
                                               {"flow", Picture::flow, ""},
                                               {"matrix", Picture::matrix, ""},
                                               {"histogram", Picture::histogram, ""}};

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

/// Gathers the figures of one scenario, and what the command says about them.
class Album {
 public:
  explicit Album(Invocation& call)
      : scenario_(analysis::scenario_from(call.settings)), call_(call), workload_(call.workload()) {
    subject_ = fmt::format("{} under {} traffic", scenario_.topology, scenario_.traffic);
    report.field("topology", "network", scenario_.topology).field("traffic", "traffic", scenario_.traffic);
    report.notes(call.input_notes());
  }

  const Topology& topology() const { return workload_.topology; }
  bool stopped() const { return call_.is_cut_short() || result_.stopped; }

  /// Keeping every flow's split takes far more memory than the solve itself needs.
  bool has_too_many_flows() const {
    return traffic::RouterTraffic(topology(), workload_.demand).flow_bound() > most_flows_kept;
  }

  void solve(bool shows_flow) {
    ThroughputOptions options = scenario_.options;
    options.fewest_hops = true;
    options.keep_splits = shows_flow && !solves_flow_alone();
    result_ = solve_throughput(topology(), workload_.demand, options, call_.control());
    add_answer(report, topology(), scenario_, result_);
    const std::string rate = fmt::format("{:.3g}", result_.throughput);
    solved_subject_ =
        fmt::format("{}, with {}\n{} {} {} per cycle for the busiest sender{}", subject_, routing_text(scenario_),
                    stopped() ? "Stopped early, at" : "At saturation:", rate, rate == "1" ? "flit" : "flits",
                    result_.limited_by == Limit::fabric ? "" : ", limited by the terminals");
    report.field("status", stopped() ? "status" : "", stopped() ? "stopped" : "solved").notes(result_.notes);
    if (stopped()) {
      report.note("The solve was stopped before the gap closed. The pictures show the best routing found by then.");
    } else {
      note_fewest_hops(report, scenario_);
    }
  }

  void add(Picture picture, const std::optional<Flow>& named) {
    if (picture == Picture::matrix) {
      figures.push_back(pictures::draw_matrix(cells_of(workload_), subject_));
    } else if (stopped() && result_.throughput == 0) {
      report.note(
          fmt::format("There is no {} picture: no routing was found in time.", name_of(picture_choices, picture)));
    } else if (picture == Picture::flow) {
      add_flow(named);
    } else {
      figures.push_back((picture == Picture::network ? pictures::draw_network : pictures::draw_load_histogram)(
          topology(), report.loads, solved_subject_));
    }
  }

  Report report;
  Figures figures;

 private:
  /// An oblivious routing gives a flow the same paths whatever the others do, unless it routes by terminal.
  bool solves_flow_alone() const {
    const routing::Algorithm& algorithm = scenario_.algorithm();
    return algorithm.is_oblivious() && !algorithm.forwarding && has_too_many_flows();
  }

  Throughput solve_alone(const Flow& flow) const {
    std::vector<Flow> arriving;
    traffic::RouterTraffic(topology(), workload_.demand).flows_into(flow.destination, arriving);
    if (std::ranges::count(arriving, flow.source, &Flow::source) == 0) {
      refuse("‹flow›: router {} sends nothing to router {}; name a pair that has traffic",
             topology().router_name(flow.source), topology().router_name(flow.destination));
    }
    const Topology ports = topology().by_port();
    const auto terminals = ports.terminals();
    const auto terminal_on = [&](RouterId router) -> TerminalId {
      return std::ranges::find(terminals, router, &Terminal::router) - terminals.begin();
    };
    ThroughputOptions options = scenario_.options;
    options.keep_splits = true;
    const Demand alone(terminals.size(), {{terminal_on(flow.source), terminal_on(flow.destination), 1}});
    return solve_throughput(ports, alone, options, call_.control());
  }

  void add_flow(const std::optional<Flow>& named) {
    const Throughput result = solves_flow_alone() ? solve_alone(*named) : result_;
    result_.stopped |= result.stopped;
    if (!result.splits || result.splits->flows().empty()) {
      const bool is_needed = !stopped() && (figures.empty() || named);
      if (is_needed)
        refuse("‹traffic›: none of it crosses a channel, so there is no flow to draw; choose another pattern");
      report.note("There is no flow to draw.");
      return;
    }
    const std::size_t index = analysis::chosen_flow(topology(), result, named);
    const pictures::FlowPaths paths = paths_of_flow(topology(), *result.splits, index, scenario_.algorithm());
    figures.push_back(pictures::draw_flow(topology(), paths, solved_subject_));
    report.field("flow", "flow", topology().router_name(paths.source) + "," + topology().router_name(paths.destination))
        .field("flow_minimal_fraction", "its minimal fraction", paths.minimal.share);
  }

  analysis::Scenario scenario_;
  const Invocation& call_;
  const analysis::Workload& workload_;
  std::string subject_;
  std::string solved_subject_;
  Throughput result_;
};

Report run_picture(Invocation& call) {
  const Settings& settings = call.settings;
  const std::string path = settings.text("out");
  const bool is_page = settings.given("format") ? lower_case(settings.text("format")) == "html" : names_a_page(path);
  std::vector<Picture> wanted = wanted_pictures(settings, is_page);
  const auto shows_flow = [&] { return std::ranges::count(wanted, Picture::flow) > 0; };
  if (settings.given("flow") && !shows_flow()) refuse("‹flow›: only the picture of a flow uses it; give ‹show=flow›");

  Album album(call);
  std::optional<Flow> named;
  if (settings.given("flow")) named = analysis::named_flow(album.topology(), settings.text("flow"));
  if (shows_flow() && !named && album.has_too_many_flows()) {
    if (wanted.size() == 1) refuse("‹show=flow›: there are too many flows to choose among; name one with ‹flow=A,B›");
    std::erase(wanted, Picture::flow);
    album.report.note("There are too many flows to choose one to draw; ‹flow=A,B› names one.");
  }
  if (wanted != std::vector{Picture::matrix}) album.solve(shows_flow());
  for (const Picture picture : wanted) album.add(picture, named);
  if (!album.figures.empty()) {
    call.finish(album.figures);
    const std::string answer = album.report.has("throughput")
                                   ? throughput_sentence(album.report, album.stopped())
                                   : fmt::format("The matrix shows what each of the {} terminals sends to each other.",
                                                 album.topology().terminals().size());
    call.write("out", [&](std::ostream& out) {
      if (is_page) charts::write_page(out, settings.text("topology"), album.report, album.figures, {answer});
      if (!is_page) out << album.figures[0].svg;
    });
    album.report.field("out", "written to", path);
  }
  return album.report.stopped_if(album.stopped());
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
