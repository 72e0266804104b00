#include <algorithm>

#include "commands/study/ranking.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/front.hpp"

namespace loadline::commands {
namespace {

using Candidates = std::vector<study::Candidate>;

/// The scores of one pattern and routing stand together, best first. Those within the gap share a rank.
Table score_table(const Candidates& candidates, double gap) {
  Table table{"results", "Throughput (flits per cycle)"};
  for (std::size_t at = 0; at < candidates[0].scores.size(); ++at) {
    std::multimap<std::int64_t, const study::Candidate*> ranked;
    for (const study::Candidate& each : candidates) {
      const auto beats_it = [&](const auto& rival) {
        return rival.scores[at].mean > each.scores[at].mean * (1 + gap + 1e-9);
      };
      ranked.emplace(1 + std::ranges::count_if(candidates, beats_it), &each);
    }
    for (const auto& [rank, candidate] : ranked) {
      const study::Score& score = candidate->scores[at];
      const auto from = [&](std::uint32_t runs, Cell cell) { return score.runs >= runs ? std::move(cell) : Cell(); };
      add_row(table, {{"traffic", "traffic", score.traffic},
                      {"routing", "routing", score.routing},
                      {"rank", "rank", from(1, rank)},
                      {"topology", "topology", candidate->topology.parts().name},
                      {"throughput", "throughput", from(1, score.mean)},
                      {"least", "least", from(2, score.least)},
                      {"most", "most", from(2, score.most)},
                      {"per_cable", "per cable", from(1, score.per_cable)},
                      {"per_port", "per port", from(1, score.per_port)},
                      {"share_of_optimal", "of optimal", score.share_of_optimal},
                      {"seeds", "", score.runs},
                      {"sampled", "", score.sampled},
                      {"reason", "", score.reason.empty() ? Cell() : score.reason}});
    }
  }
  return table;
}

/// Who leads under each pattern and routing.
charts::Finding leaders(const Table& scores, std::size_t networks) {
  constexpr std::size_t most_sentences = 6;
  charts::Finding finding{.table = scores.key, .columns = {"rank", "throughput", "topology", "traffic", "routing"}};
  for (std::size_t first = 0; first < std::min(scores.rows.size(), most_sentences * networks); first += networks) {
    std::vector<std::string> names;
    for (std::size_t row = first; row < first + networks; ++row) {
      const Cell& rank = scores.at(row, "rank");
      if (!rank.is_none() && rank.integer() == 1) names.push_back(scores.at(row, "topology").text());
    }
    if (names.empty()) continue;
    finding.add(fmt::format("Under {} traffic and {} routing, {} {} at {:.3g}.", scores.at(first, "traffic").text(),
                            scores.at(first, "routing").text(),
                            names.size() == networks && networks > 1 ? "all" : joined(names, " and "),
                            names.size() > 1 ? "tie" : "leads", scores.at(first, "throughput").number()));
  }
  if (finding.answer.empty()) finding.answer = "No network could be ranked in the first cases.";
  if (scores.rows.size() > most_sentences * networks) finding.add("The table ranks the other patterns and routings.");
  return finding;
}

Figures comparison_figures(const Candidates& candidates, const study::CompareOptions& options) {
  const std::vector<std::string>& routings = options.routings;
  Figures figures;
  for (std::size_t first = 0; first < routings.size(); ++first) {
    std::vector<charts::Bar> bars;
    std::vector<charts::Bar> bars_per_port;
    for (std::size_t at = first; at < candidates[0].scores.size(); at += routings.size()) {
      const std::string& pattern = candidates[0].scores[at].traffic;
      std::vector<charts::Contender> contenders;
      for (const study::Candidate& each : candidates) {
        const study::Score& score = each.scores[at];
        const TopologyParts& network = each.topology.parts();
        const charts::PlotPoint point = point_of(score, each.cost / each.bill.terminals, network.name);
        bars.push_back({pattern, network.name, point.y, point.spread, point.missing});
        bars_per_port.push_back({pattern, network.name, score.runs > 0 ? score.per_port : NAN, {}, point.missing});
        contenders.push_back({network.family, point});
      }
      if (contenders.size() < 3) continue;
      figures.push_back(charts::draw_front(fmt::format("Throughput against cost: {}, {}", pattern, routings[first]),
                                           {"Cost (price units per terminal)"}, {throughput_axis}, contenders));
      describe_ranking(figures.back(), options, pattern + " traffic; ", routings[first]);
      figures.back().caption += " " + cost_note(options.cost);
    }
    figures.insert(figures.begin() + 2 * first,
                   {charts::draw_bars("Throughput: " + routings[first], throughput_axis, bars),
                    charts::draw_bars("Throughput for each router port: " + routings[first],
                                      "Delivered traffic (flits per cycle per port)", bars_per_port)});
    for (charts::Figure& bar_chart : std::span(figures).subspan(2 * first, 2)) {
      bar_chart.caption = "Each group is a pattern of traffic.";
      describe_ranking(bar_chart, options, "", routings[first]);
    }
  }
  for (const study::Candidate& each : candidates)
    add_network_picture(figures, each.topology, each.scores.back(), options);
  return figures;
}

Report run_compare(Invocation& call) {
  study::CompareOptions options = ranking_options(call.settings);
  options.patterns = specs_in(call.settings, "traffic");
  options.routings = routings_in(call.settings);
  if (!call.settings.flag("no-optimal")) options.base.set("run", "lp+optimal");
  const study::Comparison comparison = study::compare_networks(call.operands, options, call.deadline);
  Table networks{"networks", "Networks"};
  std::vector<std::string> notes = comparison.warnings;
  std::size_t runs = 0;
  for (const study::Candidate& each : comparison.candidates) {
    const std::string& spec = each.topology.parts().name;
    add_row(networks, bill_fields(spec, each.bill, each.cost), {{"diameter", "diameter", each.diameter}});
    for (const study::Score& score : each.scores) {
      runs += score.runs;
      if (!score.reason.empty())
        notes.push_back(fmt::format("{}, {}, {}: {}", spec, score.traffic, score.routing, score.reason));
    }
  }
  if (runs == 0 && !comparison.stopped) refuse("compare: {}", comparison.candidates[0].scores[0].reason);
  if (comparison.stopped) notes.emplace_back("Stopped early: the solves that did not end are left out.");

  const double gap = call.settings.number("gap", 0, HUGE_VAL);
  Report report;
  add_minimal_set(report, options.base);
  report.field("model", "UGAL model", lower_case(options.base.value("model")))
      .field("gap", "gap", gap)
      .field("stopped", "", comparison.stopped)
      .table(networks)
      .table(score_table(comparison.candidates, gap))
      .notes(notes)
      .note(cost_note(options.cost));
  call.publish(
      "Networks compared", report, [&] { return comparison_figures(comparison.candidates, options); },
      leaders(report.table_at("results"), comparison.candidates.size()));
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
