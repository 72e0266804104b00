#include <algorithm>

#include "commands/study/ranking.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/front.hpp"
#include "study/design/design.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

using Candidates = std::vector<study::Candidate>;

/// The scores of one pattern and routing stand together, best first. Among ties, the stronger fabric comes first.
Table score_table(const Candidates& candidates, const study::CompareOptions& options) {
  const bool has_gbps = candidates[0].topology.parts().gbps.has_value();
  const bool shows_fabric = std::ranges::any_of(candidates, [](const study::Candidate& each) {
    return std::ranges::any_of(each.scores,
                               [](const auto& score) { return score.is_limited_by_terminals && score.fabric; });
  });
  const bool shows_error =
      std::ranges::any_of(options.routings, [&](const Routing& one) { return options.simulates(one); });
  Table table{"results", has_gbps ? "Throughput (flits per cycle), ranked by Gb/s" : "Throughput (flits per cycle)"};
  for (std::size_t at = 0; at < candidates[0].scores.size(); ++at) {
    std::multimap<std::pair<std::uint32_t, double>, const study::Candidate*> ranked;
    for (const study::Candidate& each : candidates) {
      const study::Score& score = each.scores[at];
      const double fabric = score.is_limited_by_terminals ? score.fabric.value_or(score.mean) : score.mean;
      ranked.emplace(std::pair(score.rank.value_or(UINT32_MAX), -fabric * each.unit()), &each);
    }
    for (const auto& [order, candidate] : ranked) {
      const study::Score& score = candidate->scores[at];
      const double unit = candidate->unit();
      const bool is_simulated = options.simulates(score.routing);
      const auto when = [&](bool holds, Cell cell) { return score.is_complete() && holds ? std::move(cell) : Cell(); };
      add_row(table,
              {{"traffic", "traffic", score.traffic},
               {"routing", "routing", score.routing.spec()},
               {"rank", "rank", score.rank},
               {"topology", "topology", candidate->topology.parts().name},
               {"gbps", has_gbps ? "Gb/s" : "", when(has_gbps, score.mean * unit)},
               {"throughput", "throughput", when(true, score.mean)},
               {"error", shows_error ? "error" : "", when(is_simulated, score.error)},
               {"least", "least", when(score.runs > 1, score.least)},
               {"most", "most", when(score.runs > 1, score.most)},
               {"fabric_throughput", shows_fabric ? "fabric" : "", score.fabric},
               {"per_cable", "", when(true, score.per_cable)},
               {"per_port", has_gbps ? "" : "per port", when(true, score.per_port)},
               {"gbps_per_cable", "", when(has_gbps, score.per_cable * unit)},
               {"gbps_per_port", has_gbps ? "Gb/s per port" : "", when(has_gbps, score.per_port * unit)},
               {"share_of_optimal", "of optimal", score.share_of_optimal},
               {"engine", "", is_simulated ? "simulator" : "lp"},
               {"seeds", "", score.runs},
               {"sampled", "", score.sampled},
               {"reason", "", score.reason.empty() ? Cell() : score.failure()}},
              cost_of_throughput(*candidate, score, true));
    }
  }
  return table;
}

/// Who leads under each pattern and routing.
charts::Finding leaders(const Table& scores, std::size_t networks) {
  constexpr std::size_t most_sentences = 6;
  charts::Finding finding{.table = scores.key,
                          .columns = {"rank", "gbps", "throughput", "topology", "traffic", "routing"}};
  for (std::size_t first = 0; first < std::min(scores.rows.size(), most_sentences * networks); first += networks) {
    std::vector<std::string> names;
    for (std::size_t row = first; row < first + networks; ++row) {
      const Cell& rank = scores.at(row, "rank");
      if (!rank.is_none() && rank.integer() == 1) names.push_back(scores.at(row, "topology").text());
    }
    if (names.empty()) continue;
    const bool has_gbps = !scores.at(first, "gbps").is_none();
    finding.add(fmt::format("Under {} traffic and {} routing, {} {} at {:.3g}{}.", scores.at(first, "traffic").text(),
                            scores.at(first, "routing").text(),
                            names.size() == networks && networks > 1 ? "all" : joined(names, " and "),
                            names.size() > 1 ? "tie" : "leads",
                            scores.at(first, has_gbps ? "gbps" : "throughput").number(), has_gbps ? " Gb/s" : ""));
  }
  if (finding.answer.empty()) finding.answer = "No network could be ranked in the first cases.";
  if (scores.rows.size() > most_sentences * networks) finding.add("The table ranks the other patterns and routings.");
  return finding;
}

Figures comparison_figures(const Candidates& candidates, const study::CompareOptions& options) {
  const std::vector<Routing>& routings = options.routings;
  const std::string axis = throughput_axis(candidates[0]);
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
        const charts::PlotPoint point = point_of(each, at, each.cost.price / each.bill.terminals, network.name);
        bars.push_back({pattern, network.name, point.y, point.spread, point.missing});
        bars_per_port.push_back(
            {pattern, network.name, score.is_complete() ? score.per_port * each.unit() : NAN, {}, point.missing});
        contenders.push_back({network.family, point});
      }
      if (contenders.size() < 3) continue;
      figures.push_back(
          charts::draw_front(fmt::format("Throughput against cost: {}, {}", pattern, routings[first].spec()),
                             {"Cost (price units per terminal)"}, {axis}, contenders));
      describe_ranking(figures.back(), options, pattern + " traffic; ", routings[first]);
      figures.back().caption += " " + options.cost.note();
    }
    figures.insert(figures.begin() + 2 * first,
                   {charts::draw_bars("Throughput: " + routings[first].spec(), axis, bars),
                    charts::draw_bars("Throughput for each router port: " + routings[first].spec(),
                                      "Delivered traffic (" + unit_of(candidates[0]) + " per port)", bars_per_port)});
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
  options.base.run.optimal = !call.settings.flag("no-optimal");
  const bool resizes = call.settings.flag("equal-cost");
  std::vector<std::string> specs = call.operands;
  if (resizes) specs = study::resized_to_first(specs, options);
  const study::Comparison comparison = study::compare_networks(specs, options, call.deadline);
  options.cost = options.cost.at_speed_of(comparison.candidates[0].topology);
  Table networks{"networks", "Networks"};
  std::vector<std::string> notes = comparison.warnings;
  std::size_t runs = 0;
  std::vector<Topology> built;
  for (const study::Candidate& each : comparison.candidates) {
    const std::string& spec = each.topology.parts().name;
    std::vector<Field> more = cost_for_each(each.cost, each.bill.terminals, "terminal", "terminal");
    const double first_cost = comparison.candidates[0].cost.price;
    more.push_back(
        {"cost_ratio", resizes ? "cost / first's" : "", first_cost > 0 ? each.cost.price / first_cost : Cell()});
    if (resizes && std::abs(each.cost.price / first_cost - 1) > 0.1) {
      notes.push_back(fmt::format("The costs are not equal: {} costs {:.2f} times as much as the first.", spec,
                                  each.cost.price / first_cost));
    }
    more.push_back({"diameter", "diameter", each.diameter});
    add_row(networks, bill_fields(spec, each.bill, each.cost), more);
    built.push_back(each.topology);
    for (const study::Score& score : each.scores) {
      runs += score.runs;
      if (!score.reason.empty())
        notes.push_back(fmt::format("{}, {}, {}: {}", spec, score.traffic, score.routing.spec(), score.failure()));
    }
  }
  if (runs == 0 && !comparison.stopped) refuse("compare: {}", comparison.candidates[0].scores[0].reason);
  if (comparison.stopped) notes.emplace_back("Stopped early: a row that lacks any of its seeds is left empty.");

  const ThroughputOptions& solver = options.base.scenario.options;
  Report report;
  add_minimal_sets(report, solver.minimal, built, options.routings);
  report.field("model", "UGAL model", name_of(throughput::model_choices, solver.model))
      .field("gap", "gap", solver.gap)
      .field("stopped", "", comparison.stopped)
      .table(networks)
      .table(score_table(comparison.candidates, options))
      .notes(notes)
      .note(options.cost.note());
  note_simulation(report, options);
  call.publish(
      "Networks compared", report, [&] { return comparison_figures(comparison.candidates, options); },
      leaders(report.table_at("results"), comparison.candidates.size()));
  return report.stopped_if(comparison.stopped);
}

}  // namespace

Command compare_command() {
  const std::vector<Parameter> own{
      {"traffic", "PATTERN...", "patterns, presets or files, with commas between", "uniform,permutation,worst-case"},
      {"placement", "HOW", "where a job smaller than the networks runs: linear, random, a file or a host range"},
      {"routing", "NAME...",
       "routings, with commas between; those with no LP, or all if a router is given, are simulated", "ugal"},
      {"equal-cost", "",
       "resize each family after the first network to its terminals and its cost; a family's name will do"},
      {"no-optimal", "", "leave out the share of the optimal routing, which takes a further solve"},
  };
  return {"compare",
          "Rank networks side by side over patterns and routings",
          {{"topologies", "TOPOLOGY...", "the networks, each as family:key=value,..., a preset or a file"}},
          own + ranking_parameters("5"),
          run_compare};
}

}  // namespace loadline::commands
