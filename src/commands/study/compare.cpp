#include <algorithm>

#include "commands/study/ranking.hpp"
#include "core/error.hpp"
#include "report/charts/front.hpp"
#include "routing/names.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

Table network_table(const analysis::Comparison& comparison) {
  Table table{"networks", "Networks"};
  for (const char* key : {"topology", "terminals", "routers", "radix", "cables", "ports", "diameter", "cost"}) {
    table.columns.push_back({key, key});
  }
  for (const auto& [spec, family, bill, diameter, cost] : comparison.networks) {
    table.rows.push_back({spec, bill.terminals, bill.routers, bill.radix, bill.cables, bill.ports, diameter, cost});
  }
  return table;
}

/// The scores of one pattern and routing together, best first.
std::vector<analysis::Score> ranked_scores(const analysis::Comparison& comparison) {
  const std::size_t each = comparison.scores.size() / comparison.networks.size();
  std::vector<analysis::Score> scores;
  for (std::size_t first = 0; first < each; ++first) {
    for (std::size_t at = first; at < comparison.scores.size(); at += each) scores.push_back(comparison.scores[at]);
    std::ranges::stable_sort(std::span(scores).last(comparison.networks.size()), {}, &analysis::Score::rank);
  }
  return scores;
}

Table score_table(const analysis::Comparison& comparison) {
  Table table{"results",
              "Throughput (flits per cycle)",
              {{"traffic", "traffic"},
               {"routing", "routing"},
               {"rank", "rank"},
               {"topology", "topology"},
               {"throughput", "throughput"},
               {"least", "least"},
               {"most", "most"},
               {"per_cable", "per cable"},
               {"per_port", "per port"},
               {"share_of_optimal", "of optimal"},
               {"seeds", ""},
               {"sampled", ""},
               {"reason", ""}}};
  for (const analysis::Score& score : ranked_scores(comparison)) {
    const auto from = [&](std::uint32_t runs, Cell cell) { return score.runs >= runs ? std::move(cell) : Cell(); };
    table.rows.push_back({score.traffic, name_of(routing::routing_choices, score.routing), from(1, score.rank),
                          comparison.networks[score.network].spec, from(1, score.mean), from(2, score.least),
                          from(2, score.most), from(1, score.per_cable), from(1, score.per_port),
                          score.share_of_optimal, score.runs, score.sampled,
                          score.reason.empty() ? Cell() : score.reason});
  }
  return table;
}

Figures comparison_figures(const analysis::Comparison& comparison, const analysis::CompareOptions& options) {
  Figures figures;
  Figures fronts;
  for (const Routing routing : options.routings) {
    const std::string name = name_of(routing::routing_choices, routing);
    std::vector<charts::Bar> bars;
    std::vector<charts::Bar> bars_per_port;
    for (const std::string& pattern : options.patterns) {
      std::vector<charts::Contender> contenders;
      for (const analysis::Score& score : comparison.scores) {
        if (score.routing != routing || score.traffic != pattern || score.runs == 0) continue;
        const analysis::ComparedNetwork& network = comparison.networks[score.network];
        const charts::Spread spread{score.least, score.most};
        bars.push_back({pattern, network.spec, score.mean, spread});
        bars_per_port.push_back({pattern, network.spec, score.per_port});
        contenders.push_back(
            {network.family, {network.cost / network.bill.terminals, score.mean, spread, network.spec}});
      }
      if (contenders.size() < 3) continue;
      fronts.push_back(charts::draw_front(fmt::format("Throughput against cost: {}, {}", pattern, name),
                                          {"Cost (price units per terminal)"}, {throughput_axis}, contenders));
    }
    figures.push_back(charts::draw_bars("Throughput: " + name, throughput_axis, bars));
    figures.push_back(charts::draw_bars("Throughput for each router port: " + name,
                                        "Delivered traffic (flits per cycle per port)", bars_per_port));
  }
  figures.insert(figures.end(), fronts.begin(), fronts.end());
  for (const analysis::Score& score : comparison.scores) {
    if (score.traffic == options.patterns.back() && score.routing == options.routings.back()) {
      add_network_picture(figures, score);
    }
  }
  return figures;
}

Report run_compare(Invocation& call) {
  analysis::CompareOptions options = ranking_options(call.settings);
  options.patterns = patterns_in(call.settings);
  options.routings = call.settings.choices("routing", routing::routing_choices);
  options.with_optimal = !call.settings.flag("no-optimal");
  std::vector<std::string> specs = call.operands;
  for (std::string& spec : specs) spec += failure_keys(call.settings);
  const analysis::Comparison comparison = analysis::compare_networks(specs, options, call.control());
  if (!comparison.stopped &&
      std::ranges::count(comparison.scores, 0, &analysis::Score::runs) == std::ssize(comparison.scores)) {
    refuse("compare: {}", comparison.scores.front().reason);
  }

  Report report;
  report.field("model", "UGAL model", name_of(throughput::model_choices, options.model))
      .field("gap", "gap", options.gap)
      .field("stopped", "", comparison.stopped)
      .table(network_table(comparison))
      .table(score_table(comparison))
      .notes(comparison.warnings);
  for (const analysis::Score& score : comparison.scores) {
    if (score.reason.empty()) continue;
    report.note(fmt::format("{}, {}, {}: {}", comparison.networks[score.network].spec, score.traffic,
                            name_of(routing::routing_choices, score.routing), score.reason));
  }
  if (comparison.stopped) report.note("Stopped early: the solves that did not end are left out.");
  report.note(cost_note(options.cost));
  call.publish("Networks compared", report, [&] { return comparison_figures(comparison, options); });
  return report.stopped_if(comparison.stopped);
}

}  // namespace

Command compare_command() {
  const std::vector<Parameter> own{
      {"traffic", "PATTERN...", "patterns, presets or files, with commas between", "uniform,permutation,worst-case"},
      {"routing", "NAME...", "routings, with commas between", "ugal"},
      {"no-optimal", "", "leave out the share of the optimal routing, which takes a further solve"},
  };
  return {"compare",
          "Rank networks side by side over patterns and routings",
          {{"topologies", "TOPOLOGY...", "the networks, each as family:key=value,..., a preset or a file"}},
          own + ranking_parameters("5"),
          run_compare};
}

}  // namespace loadline::commands
