#include "study/design/design.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "commands/study/ranking.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/front.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

study::DesignOptions design_options(const Settings& settings) {
  const auto count = [&](std::string_view key) { return static_cast<std::uint32_t>(settings.integer(key)); };
  const auto limit = [&](std::string_view key) {
    return settings.given(key) ? std::optional(count(key)) : std::nullopt;
  };
  study::DesignOptions options{.budget = {count("terminals"), count("radix")},
                               .least_throughput = settings.number("min-throughput"),
                               .screened = limit("screen"),
                               .finalists = limit("finalists"),
                               .comparison = ranking_options(settings)};
  study::CompareOptions& ranking = options.comparison;
  const Routing routing = settings.as<Routing>("routing");
  if (!ranking.simulates(routing) && routing.algorithm().needs_draw() &&
      ranking.base.scenario.options.model != Model::draw)
    refuse("‹routing={}›: only ‹model=draw› describes it; leave ‹model› out", routing.spec());
  for (const char* key : {"gbps", "rack"}) {
    if (settings.given(key)) ranking.base.failures += fmt::format(",{}={}", key, settings.text(key));
  }
  const std::string names = lower_case(settings.optional_text("families"));
  for (const std::string_view name : split(names, ',')) {
    if (!trimmed(name).empty()) options.families.emplace_back(trimmed(name));
  }
  return options;
}

Report design_report(const study::Design& design, const study::CompareOptions& options, bool lists_all) {
  Table finalists{"finalists", "Finalists, by cost (throughputs in flits per cycle)"};
  const Routing& routing = options.routings.front();
  const routing::Algorithm& algorithm = routing.algorithm();
  const bool is_simulated = options.simulates(routing);
  std::vector<Topology> built;
  for (const study::Finalist& each : design.finalists) {
    built.push_back(each.topology);
    const bool has_gbps = each.topology.parts().gbps.has_value();
    const auto in_gbps = [&](const study::Score& score) { return has_gbps ? score.mean * each.unit() : Cell(); };
    std::vector<Field> bought = bill_fields(each.topology.parts().name, each.bill, each.cost);
    std::ranges::copy(cost_of_throughput(each, each.scores[0], false), back_inserter(bought));
    std::ranges::copy(cost_for_each(each.cost, each.bill.terminals, "terminal", ""), back_inserter(bought));
    add_row(finalists, bought,
            {{"family", "", each.topology.parts().family},
             {"diameter", "diameter", each.diameter},
             {"typical", "typical", each.scores[0].mean},
             {"typical_least", "", each.scores[0].least},
             {"typical_most", "", each.scores[0].most},
             {"bad_case", "bad case", each.scores[1].mean},
             {"error", is_simulated ? "error" : "",
              is_simulated ? std::max(each.scores[0].error, each.scores[1].error) : Cell()},
             {"typical_gbps", has_gbps ? "typical Gb/s" : "", in_gbps(each.scores[0])},
             {"bad_case_gbps", has_gbps ? "bad case Gb/s" : "", in_gbps(each.scores[1])},
             {"on_front", "on front", each.on_front}});
  }
  Table all{"configurations", lists_all || design.finalists.empty() ? "Every configuration that fits" : ""};
  std::vector<std::string> failures;
  std::size_t screened = 0;
  for (const study::Configuration& each : design.configurations) {
    const std::string spec = each.spec + options.base.failures;
    add_row(all, bill_fields(spec, each.bill, each.cost),
            {{"bound", "bound", each.bill.routers > 0 && std::isfinite(each.bound) ? each.bound : Cell()},
             {"screened_typical", "screened typical", each.screened_typical},
             {"screened_bad_case", "screened bad case", each.screened_bad},
             {"stage", "stage", name_of(study::stage_choices, each.stage)},
             {"reason", "reason", each.reason.empty() ? Cell() : each.reason}});
    if (each.stage == study::Stage::failed) failures.push_back(spec + ": " + each.reason);
    if (each.screened_bad || each.screened_typical) ++screened;
  }
  const ThroughputOptions& solver = options.base.scenario.options;
  Report report;
  report.field("fitting", "configurations that fit", all.rows.size())
      .field("screened", "screened", screened)
      .field("routing", "routing", algorithm.spec);
  add_minimal_sets(report, solver.minimal, built, options.routings);
  report
      .field("model", algorithm.has_model() && !is_simulated ? "ranked by model" : "",
             name_of(throughput::model_choices, solver.model))
      .field("stopped", "", design.stopped)
      .table(finalists)
      .notes(design.warnings)
      .note(fmt::format("Typical is the mean over random permutations, and the bad case is the {}.",
                        algorithm.is_oblivious() ? "worst permutation" : "worst permutation that was found"))
      .note(options.cost.note());
  note_simulation(report, options);
  if (!failures.empty())
    report.note(fmt::format("Configurations that failed: {}, such as {}", failures.size(), failures[0]));
  if (design.stopped)
    report.note("Stopped early: the search starts with the cheapest designs, so the front lacks the most expensive.");
  return report.table(all).stopped_if(design.stopped);
}

charts::Finding front_finding(const study::Design& design) {
  charts::Finding finding{.answer = "No design was found for the front.",
                          .table = "finalists",
                          .columns = {"on_front", "typical", "bad_case", "cost"}};
  std::vector<study::Finalist> front;
  std::ranges::copy_if(design.finalists, back_inserter(front), &study::Finalist::on_front);
  if (front.empty()) return finding;
  const auto described = [](const study::Finalist& each) {
    return fmt::format("{}, which costs {} and carries {:.3g} typically and {:.3g} in the bad case", each.spec,
                       cell_text(each.cost.price), each.scores[0].mean, each.scores[1].mean);
  };
  finding.answer = front.size() == 1 ? fmt::format("One design is on the front: {}.", described(front.front()))
                                     : fmt::format("{} designs are on the front, from {}, to {}.", front.size(),
                                                   described(front.front()), described(front.back()));
  return finding;
}

Figures design_figures(const study::Design& design, const study::DesignOptions& options) {
  const study::CompareOptions& ranking = options.comparison;
  Figures figures;
  for (const std::string title : {"Typical throughput against cost", "Bad-case throughput against cost"}) {
    if (design.finalists.empty()) break;
    const study::Score& sample = design.finalists.front().scores[figures.size()];
    std::vector<charts::Contender> contenders;
    contenders.reserve(design.finalists.size());
    for (const study::Finalist& each : design.finalists) {
      contenders.push_back(
          {each.topology.parts().family, point_of(each, figures.size(), each.cost.price, each.spec), !each.on_front});
    }
    figures.push_back(
        charts::draw_front(title, {"Cost (price units)"}, {throughput_axis(design.finalists.front())}, contenders));
    describe_ranking(figures.back(), ranking,
                     fmt::format("At least {} terminals, on routers of {} ports; {} traffic; ",
                                 options.budget.terminals, options.budget.radix, sample.traffic),
                     sample.routing);
    figures.back().caption += " " + ranking.cost.note();
  }
  for (const study::Finalist& each : design.finalists) {
    if (each.on_front) add_network_picture(figures, each.topology, each.scores[1], ranking);
  }
  return figures;
}

Report run_design(Invocation& call) {
  const study::DesignOptions options = design_options(call.settings);
  const study::Design design = study::design_network(options, call.deadline);
  call.publish(
      fmt::format("Networks for {} terminals on routers of {} ports", options.budget.terminals, options.budget.radix),
      design_report(design, options.comparison, true), [&] { return design_figures(design, options); },
      front_finding(design));
  return design_report(design, options.comparison, call.settings.flag("all"));
}

}  // namespace

Command design_command() {
  const study::DesignOptions usual;
  const std::vector<Parameter> own{
      whole_number(2, 100'000, {"terminals", "N", "the least number of terminals"}),
      whole_number(3, 512, {"radix", "K", "the most ports on a router, those of its terminals included"}),
      {"routing", "NAME", "the routing that ranks; one with no LP, or any if a router is given, is simulated", "ugal"},
      real_number(1e-6, 1e9,
                  {"gbps", "G", "the speed of every link in Gb/s, to give the throughputs in that unit too"}),
      topology::rack_parameter(),
      {"families", "NAME...", "only these families, with commas between, and the folded Clos"},
      real_number(0, 1,
                  {"min-throughput", "X", "drop configurations whose bound is lower",
                   fmt::format("{}", usual.least_throughput)}),
      whole_number(1, 1000,
                   {"screen", "N", "look at only N configurations of a family: quicker, but the front is not proved"}),
      whole_number(1, 1000,
                   {"finalists", "N", "list at most N; by default, the whole front and some to compare it with"}),
      {"all", "", "list every configuration that fits, and how far it came"},
  };
  return {"design",
          "Find the networks that give the most throughput for their cost",
          {},
          own + ranking_parameters("3"),
          run_design};
}

}  // namespace loadline::commands
