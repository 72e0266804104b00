#include <algorithm>

#include "analysis/rates/sender_rates.hpp"
#include "commands/fabric/jobs.hpp"
#include "commands/fabric/names.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "report/charts/charts.hpp"
#include "routing/forwarding/forwarding.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

/// The senders' rates under one seed, the slowest first.
struct SeedRates {
  std::uint64_t seed = 0;
  std::optional<Topology> topology;  ///< Empty until they are known.
  std::vector<analysis::SenderRate> rates;
};

/// Gives `take` the rates under each seed in turn. After a stop, those are the first seeds only.
void sweep_seeds(Invocation& call, const routing::Paths& paths, std::size_t seeds,
                 const std::function<void(SeedRates)>& take) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  const analysis::Workload& first = call.workload();
  if (seeds > 1 && call.is_built("traffic"))
    refuse("‹seeds›: a built matrix is the same under every seed; leave it out");
  const bool redraws_network =
      seeds > 1 && !call.is_built("topology") && topology::inspect_topology(scenario.topology).uses_seed;
  // Routes by destination take no seed, and are slow to make.
  const bool keeps_routes = !redraws_network && paths.forwarding() && !paths.forwarding()->traits().by_source;
  const auto rates_of = [&](std::uint64_t seed) {
    const bool is_first = seed == scenario.seed;
    analysis::Scenario own = scenario;
    own.seed = own.options.seed = seed;
    const Topology topology = redraws_network && !is_first ? make_topology(own.topology, seed) : first.topology;
    const Demand demand = is_first ? first.demand : analysis::build_demand(topology, own, call.control());
    auto rates = analysis::fair_rates(topology,
                                      is_first || keeps_routes ? paths : routing::Paths(topology, own.options), demand);
    std::ranges::stable_sort(rates, {}, [](const analysis::SenderRate& one) { return static_cast<float>(one.rate); });
    return SeedRates{seed, topology, std::move(rates)};
  };
  std::size_t done = 0;
  run_until_stopped(call.deadline, [&] {
    while (done < seeds && (done == 0 || !call.deadline.should_stop())) {
      std::vector<SeedRates> batch(std::min<std::size_t>(seeds - done, thread_count()));
      parallel_for(batch.size(), [&](std::size_t at) { batch[at] = rates_of(scenario.seed + done + at); });
      for (SeedRates& one : batch) take(std::move(one));
      call.deadline.progress(fmt::format("seed {} of {}", done += batch.size(), seeds));
    }
  });
  if (done == 0) throw Stopped();
}

Table sender_table(const SeedRates& found, bool names_seed) {
  const Topology& topology = *found.topology;
  Table table{
      "senders",
      names_seed ? fmt::format("The slowest senders under the worst seed, {}", found.seed) : "The slowest senders",
      {{"sender", "sender"}, {"rate", "rate"}, {"limited_by"}, {"held_by", "held back by"}}};
  for (const auto& [sender, rate, limit, link] : found.rates) {
    table.rows.push_back({topology.terminal_name(sender), rate, name_of(throughput::limit_choices, limit),
                          limit_name(topology, limit, link)});
  }
  return table;
}

Report report_sender_rates(Invocation& call) {
  const analysis::Scenario scenario = analysis::scenario_from(call.settings);
  if (!scenario.algorithm().is_oblivious()) {
    refuse(
        "‹routing={}›: it adapts, and each sender's rate needs an oblivious routing; use min, valiant, static or "
        "ecmp, or give the traffic as ‹job›",
        scenario.options.routing.spec());
  }
  constexpr std::size_t most_pooled = 4'000'000;
  const routing::Paths paths(call.network(), scenario.options);
  const std::size_t seeds = call.settings.integer("seeds");
  Table by_seed{"by_seed", "", {{"seed"}, {"least"}, {"mean"}, {"most"}}};
  std::vector<double> pooled;
  SeedRates worst;
  sweep_seeds(call, paths, seeds, [&](SeedRates one) {
    const bool pools = pooled.size() < most_pooled;
    double sum = 0;
    for (const analysis::SenderRate& sender : one.rates) {
      sum += sender.rate;
      if (pools) pooled.push_back(sender.rate);
    }
    by_seed.rows.push_back({one.seed, one.rates.front().rate, sum / one.rates.size(), one.rates.back().rate});
    if (worst.rates.empty() || one.rates.front().rate < worst.rates.front().rate) worst = std::move(one);
  });
  const auto mean_of = [&](std::string_view column) {
    double sum = 0;
    for (std::size_t row = 0; row < by_seed.rows.size(); ++row) sum += by_seed.at(row, column).number();
    return sum / by_seed.rows.size();
  };
  const Table senders = sender_table(worst, seeds > 1);
  Report report;
  report.field("topology", "network", scenario.topology)
      .field("traffic", "traffic", scenario.traffic)
      .field("routing", "routing", scenario.options.routing.spec())
      .field("seed", "", scenario.seed)
      .field("seeds", seeds > 1 ? "mean over seeds" : "", by_seed.rows.size())
      .field("least", "least", mean_of("least"), "flits per cycle, of the terminals that send")
      .field("mean", "mean", mean_of("mean"))
      .field("most", "most", mean_of("most"));
  add_status(report, by_seed.rows.size() < seeds).table(head_of(senders, 5)).table(by_seed).notes(call.input_notes());
  if (paths.forwarding()) report.notes(paths.forwarding()->warnings());
  call.write_table("csv", senders);
  const auto draw = [&] {
    return Figures{charts::draw_histogram("Each sender's fair rate", "Rate (flits per cycle)", "Senders", pooled, 20,
                                          {{"Mean", mean_of("mean")}})};
  };
  call.publish(
      "Fair rates on " + scenario.topology, report, draw,
      {fmt::format("The senders get from {} to {} flits per cycle, and {} on average{}.",
                   charts::spoken(mean_of("least")), charts::spoken(mean_of("most")), charts::spoken(mean_of("mean")),
                   seeds > 1 ? "; each figure is a mean over the seeds" : "")});
  return report;
}

Report run_rates(Invocation& call) {
  const bool has_jobs = call.settings.given("job");
  if (!call.settings.given("routing")) call.settings.set("routing", has_jobs ? "ugal" : "min");
  if (has_jobs && call.settings.given("seeds")) refuse("‹seeds› is for ‹traffic›; sweep the seeds of jobs in a study");
  return has_jobs ? report_job_rates(call) : report_sender_rates(call);
}

}  // namespace

Command rates_command() {
  std::vector<Parameter> workload = analysis::workload_parameters("");
  std::ranges::find(workload, "routing", &Parameter::name)->help += "; unasked, min for senders and ugal for jobs";
  return {"rates",
          "Find the max-min fair rate of each sender, or of each of several jobs",
          {topology_operand()},
          workload + std::vector{job_parameter()} + without(analysis::solver_parameters(), {"fewest-hops"}) +
              std::vector<Parameter>{
                  whole_number(1, 100000, {"seeds", "N", "give the mean over this many seeds, from the first", "1"}),
                  output_file({"csv", "FILE", "write every sender's or every job's rate"}),
                  output_file({"svg", "FILE", "draw the senders' distribution, or the jobs"}), report_parameter()},
          run_rates};
}

}  // namespace loadline::commands
