#include "analysis/design/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "commands/study/ranking.hpp"
#include "core/text.hpp"
#include "report/charts/front.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

analysis::DesignOptions design_options(const Settings& settings) {
  const auto count = [&](std::string_view key) { return static_cast<std::uint32_t>(settings.integer(key)); };
  analysis::DesignOptions options{.budget = {count("terminals"), count("radix")},
                                  .failures = failure_keys(settings),
                                  .least_throughput = settings.number("min-throughput"),
                                  .screened = count("screen"),
                                  .finalists = count("finalists"),
                                  .comparison = ranking_options(settings)};
  const std::string names = lower_case(settings.optional_text("families"));
  for (const std::string_view name : split(names, ',')) {
    if (!trimmed(name).empty()) options.families.emplace_back(trimmed(name));
  }
  return options;
}

Table finalist_table(const analysis::Design& design) {
  Table table{"finalists",
              "Finalists, by cost (throughputs in flits per cycle)",
              {{"topology", "topology"},
               {"family", ""},
               {"terminals", "terminals"},
               {"routers", "routers"},
               {"radix", "radix"},
               {"cables", "cables"},
               {"diameter", "diameter"},
               {"cost", "cost"},
               {"typical", "typical"},
               {"typical_least", ""},
               {"typical_most", ""},
               {"bad_case", "bad case"},
               {"on_front", "on front"}}};
  for (const auto& [network, typical, bad, on_front] : design.finalists) {
    const analysis::Bill& bill = network.bill;
    table.rows.push_back({network.spec, network.family, bill.terminals, bill.routers, bill.radix, bill.cables,
                          network.diameter, network.cost, typical.mean, typical.least, typical.most, bad.mean,
                          on_front});
  }
  return table;
}

Table configuration_table(const analysis::Design& design, bool shown) {
  Table table{"configurations",
              shown ? "Every configuration that fits" : "",
              {{"topology", "topology"},
               {"terminals", "terminals"},
               {"routers", "routers"},
               {"radix", "radix"},
               {"cost", "cost"},
               {"bound", "bound"},
               {"screened_typical", "model 3 typical"},
               {"screened_bad_case", "model 3 bad case"},
               {"stage", "stage"},
               {"reason", "reason"}}};
  for (const analysis::Configuration& each : design.configurations) {
    const auto if_built = [&](Cell cell) { return each.bill.routers > 0 ? std::move(cell) : Cell(); };
    table.rows.push_back(
        {each.spec, if_built(each.bill.terminals), if_built(each.bill.routers), if_built(each.bill.radix),
         if_built(each.cost), std::isfinite(each.bound) ? if_built(each.bound) : Cell(),
         each.screening ? each.screening->typical : Cell(), each.screening ? each.screening->bad : Cell(),
         name_of(analysis::stage_choices, each.stage), each.reason.empty() ? Cell() : each.reason});
  }
  return table;
}

charts::Figure front_figure(const analysis::Design& design, const std::string& failures, const std::string& title,
                            analysis::Score analysis::Finalist::*which) {
  std::vector<charts::Contender> contenders;
  for (const analysis::Finalist& finalist : design.finalists) {
    const analysis::Score& score = finalist.*which;
    const std::string& spec = finalist.network.spec;
    const std::string label = spec.substr(0, spec.size() - failures.size());
    contenders.push_back(
        {finalist.network.family, {finalist.network.cost, score.mean, charts::Spread{score.least, score.most}, label}});
  }
  return charts::draw_front(failures.empty() ? title : title + ": " + failures.substr(1), {"Cost (price units)"},
                            {throughput_axis}, contenders);
}

Report design_report(const analysis::Design& design, const analysis::DesignOptions& options, bool lists_all) {
  const auto& all = design.configurations;
  Report report;
  report.field("fitting", "configurations that fit", all.size())
      .field("screened", "screened by model 3",
             std::ranges::count_if(all, [](const analysis::Configuration& each) { return each.screening.has_value(); }))
      .field("model", "ranked by model", name_of(throughput::model_choices, options.comparison.model))
      .field("stopped", "", design.stopped)
      .table(finalist_table(design))
      .table(configuration_table(design, lists_all || design.finalists.empty()))
      .notes(design.warnings)
      .note("Typical is the mean over random permutations, and the bad case is the longest matching, both under UGAL.")
      .note(cost_note(options.comparison.cost));
  if (const auto failed = std::ranges::find(all, analysis::Stage::failed, &analysis::Configuration::stage);
      failed != all.end()) {
    report.note(fmt::format("Configurations that failed: {}, such as {}: {}",
                            std::ranges::count(all, analysis::Stage::failed, &analysis::Configuration::stage),
                            failed->spec, failed->reason));
  }
  if (design.stopped) report.note("Stopped early: the front is that of the configurations that were solved in time.");
  return report;
}

Figures design_figures(const analysis::Design& design, const analysis::DesignOptions& options) {
  Figures figures{
      front_figure(design, options.failures, "Typical throughput against cost", &analysis::Finalist::typical),
      front_figure(design, options.failures, "Bad-case throughput against cost", &analysis::Finalist::bad)};
  for (const analysis::Finalist& finalist : design.finalists) {
    if (finalist.on_front) add_network_picture(figures, finalist.bad);
  }
  return figures;
}

Report run_design(Invocation& call) {
  const analysis::DesignOptions options = design_options(call.settings);
  const analysis::Design design = analysis::design_network(options, call.control());
  call.publish(
      fmt::format("Networks for {} terminals on routers of {} ports", options.budget.terminals, options.budget.radix),
      design_report(design, options, true), [&] { return design_figures(design, options); });
  return design_report(design, options, call.settings.flag("all")).stopped_if(design.stopped);
}

}  // namespace

Command design_command() {
  const analysis::DesignOptions usual;
  const std::vector<Parameter> own{
      whole_number(2, 100'000, {"terminals", "N", "the least number of terminals"}),
      whole_number(3, 512, {"radix", "K", "the most ports on a router, those of its terminals included"}),
      {"families", "NAME...", "only these families, with commas between, and the folded Clos"},
      real_number(0, 1,
                  {"min-throughput", "X", "drop configurations whose bound is lower",
                   fmt::format("{}", usual.least_throughput)}),
      whole_number(
          1, 1000,
          {"screen", "N", "the most configurations of a family that model 3 screens", std::to_string(usual.screened)}),
      whole_number(1, 1000,
                   {"finalists", "N", "the most configurations that are ranked", std::to_string(usual.finalists)}),
      {"all", "", "list every configuration that fits, and how far it came"},
  };
  return {"design",
          "Find the networks that give the most throughput for their cost",
          {},
          own + ranking_parameters("3"),
          run_design};
}

}  // namespace loadline::commands
