#include "study/design/design.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "commands/study/ranking.hpp"
#include "core/text.hpp"
#include "report/charts/front.hpp"

namespace loadline::commands {
namespace {

study::DesignOptions design_options(const Settings& settings) {
  const auto count = [&](std::string_view key) { return static_cast<std::uint32_t>(settings.integer(key)); };
  study::DesignOptions options{.budget = {count("terminals"), count("radix")},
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

Report design_report(const study::Design& design, const study::CompareOptions& options, bool lists_all) {
  Table finalists{"finalists", "Finalists, by cost (throughputs in flits per cycle)"};
  for (const study::Finalist& each : design.finalists) {
    add_row(finalists, bill_fields(each.topology.parts().name, each.bill, each.cost),
            {{"family", "", each.topology.parts().family},
             {"diameter", "diameter", each.diameter},
             {"typical", "typical", each.scores[0].mean},
             {"typical_least", "", each.scores[0].least},
             {"typical_most", "", each.scores[0].most},
             {"bad_case", "bad case", each.scores[1].mean},
             {"on_front", "on front", each.on_front}});
  }
  Table all{"configurations", lists_all || design.finalists.empty() ? "Every configuration that fits" : ""};
  std::vector<std::string> failures;
  std::size_t screened = 0;
  for (const study::Configuration& each : design.configurations) {
    const std::string spec = options.base.with("topology", each.spec).network_spec();
    add_row(all, bill_fields(spec, each.bill, each.cost),
            {{"bound", "bound", each.bill.routers > 0 && std::isfinite(each.bound) ? each.bound : Cell()},
             {"screened_typical", "model 3 typical", each.screening ? each.screening->typical : Cell()},
             {"screened_bad_case", "model 3 bad case", each.screening ? each.screening->bad : Cell()},
             {"stage", "stage", name_of(study::stage_choices, each.stage)},
             {"reason", "reason", each.reason.empty() ? Cell() : each.reason}});
    if (each.stage == study::Stage::failed) failures.push_back(spec + ": " + each.reason);
    if (each.screening) ++screened;
  }
  Report report;
  report.field("fitting", "configurations that fit", all.rows.size())
      .field("screened", "screened by model 3", screened)
      .field("model", "ranked by model", lower_case(options.base.value("model")))
      .field("stopped", "", design.stopped)
      .table(finalists)
      .table(all)
      .notes(design.warnings)
      .note("Typical is the mean over random permutations, and the bad case is the longest matching, both under UGAL.")
      .note(cost_note(options.cost));
  if (!failures.empty())
    report.note(fmt::format("Configurations that failed: {}, such as {}", failures.size(), failures[0]));
  if (design.stopped) report.note("Stopped early: the front is that of the configurations that were solved in time.");
  return report.stopped_if(design.stopped);
}

Figures design_figures(const study::Design& design, std::string failures) {
  if (!failures.empty()) failures.replace(0, 1, ": ");
  Figures figures;
  for (const std::string title : {"Typical throughput against cost", "Bad-case throughput against cost"}) {
    std::vector<charts::Contender> contenders;
    for (const study::Finalist& each : design.finalists) {
      const study::Score& score = each.scores[figures.size()];
      contenders.push_back(
          {each.topology.parts().family, {each.cost, score.mean, charts::Spread{score.least, score.most}, each.spec}});
    }
    figures.push_back(charts::draw_front(title + failures, {"Cost (price units)"}, {throughput_axis}, contenders));
  }
  for (const study::Finalist& each : design.finalists) {
    if (each.on_front) add_network_picture(figures, each.topology, each.scores[1]);
  }
  return figures;
}

Report run_design(Invocation& call) {
  const study::DesignOptions options = design_options(call.settings);
  const study::Design design = study::design_network(options, call.deadline);
  call.publish(
      fmt::format("Networks for {} terminals on routers of {} ports", options.budget.terminals, options.budget.radix),
      design_report(design, options.comparison, true),
      [&] { return design_figures(design, options.comparison.base.network_spec()); });
  return design_report(design, options.comparison, call.settings.flag("all"));
}

}  // namespace

Command design_command() {
  const study::DesignOptions usual;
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
