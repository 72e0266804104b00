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

/// The senders' rates under one seed.
struct SeedRates {
  std::uint64_t seed = 0;
  std::optional<Topology> topology;         ///< Empty until they are known.
  std::vector<analysis::SenderRate> rates;  ///< The slowest first.

  double mean() const {
    double sum = 0;
    for (const analysis::SenderRate& one : rates) sum += one.rate;
    return sum / static_cast<double>(rates.size());
  }
};

/// What is kept of all the seeds.
struct RateSummary {
  Table seeds{"by_seed", "", {{"seed"}, {"least"}, {"mean"}, {"most"}}};
  std::vector<double> pooled;
  SeedRates worst;

  void add(SeedRates one) {
    constexpr std::size_t most_pooled = 4000000;
    seeds.rows.push_back({one.seed, one.rates.front().rate, one.mean(), one.rates.back().rate});
    if (pooled.size() < most_pooled) {
      for (const analysis::SenderRate& sender : one.rates) pooled.push_back(sender.rate);
    }
    if (worst.rates.empty() || one.rates.front().rate < worst.rates.front().rate) worst = std::move(one);
  }
  double mean_of(std::string_view column) const {
    double sum = 0;
    for (std::size_t row = 0; row < seeds.rows.size(); ++row) sum += seeds.at(row, column).number();
    return sum / static_cast<double>(seeds.rows.size());
  }
};

class SeedSweep {
 public:
  explicit SeedSweep(Invocation& call)
      : call_(call),
        scenario_(analysis::scenario_from(call.settings)),
        paths_(call.network(), scenario_.options),
        first_(call.workload()),
        seeds_(call.settings.integer("seeds")) {
    if (seeds_ == 1) return;
    if (call.is_built("traffic")) refuse("‹seeds›: a built matrix is the same under every seed; leave it out");
    rebuilds_network_ = !call.is_built("topology") && topology::inspect_topology(scenario_.topology).uses_seed;
  }

  const routing::Paths& paths() const { return paths_; }
  std::size_t seeds() const { return seeds_; }

  /// After a stop, it has the first seeds only.
  RateSummary run() const {
    RateSummary summary;
    const auto work = [&] {
      for (std::size_t done = 0; done < seeds_ && (done == 0 || !call_.deadline.should_stop());) {
        std::vector<SeedRates> batch(std::min<std::size_t>(seeds_ - done, thread_count()));
        parallel_for(batch.size(), [&](std::size_t at) { batch[at] = rates_of(scenario_.seed + done + at); });
        for (SeedRates& one : batch) summary.add(std::move(one));
        done += batch.size();
        call_.deadline.progress(fmt::format("seed {} of {}", done, seeds_));
      }
    };
    if (!run_until_stopped(call_.deadline, work) && summary.pooled.empty()) throw Stopped();
    return summary;
  }

 private:
  SeedRates rates_of(std::uint64_t seed) const {
    const auto solved = [&](const Topology& network, const routing::Paths& paths, const Demand& demand) {
      SeedRates found{seed, network, analysis::fair_rates(network, paths, demand)};
      std::ranges::stable_sort(found.rates, {},
                               [](const analysis::SenderRate& one) { return static_cast<float>(one.rate); });
      return found;
    };
    if (seed == scenario_.seed) return solved(first_.topology, paths_, first_.demand);
    analysis::Scenario own = scenario_;
    own.seed = own.options.seed = seed;
    const Topology topology = rebuilds_network_ ? make_topology(own.topology, seed) : first_.topology;
    const Demand demand = analysis::build_demand(topology, own, call_.control());
    // Routes by destination take no seed, and are slow to make.
    const bool keeps_routes = !rebuilds_network_ && paths_.forwarding() && !paths_.forwarding()->traits().by_source;
    return solved(topology, keeps_routes ? paths_ : routing::Paths(topology, own.options), demand);
  }

  const Invocation& call_;
  const analysis::Scenario scenario_;
  const routing::Paths paths_;
  const analysis::Workload& first_;
  const std::size_t seeds_;
  bool rebuilds_network_ = false;
};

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
  const SeedSweep sweep(call);
  const RateSummary summary = sweep.run();
  const bool stopped = summary.seeds.rows.size() < sweep.seeds();
  const Table senders = sender_table(summary.worst, sweep.seeds() > 1);
  Report report;
  report.field("topology", "network", scenario.topology)
      .field("traffic", "traffic", scenario.traffic)
      .field("routing", "routing", scenario.options.routing.spec())
      .field("seed", "", scenario.seed)
      .field("seeds", sweep.seeds() > 1 ? "mean over seeds" : "", summary.seeds.rows.size())
      .field("least", "least", summary.mean_of("least"), "flits per cycle, of the terminals that send")
      .field("mean", "mean", summary.mean_of("mean"))
      .field("most", "most", summary.mean_of("most"))
      .field("status", stopped ? "status" : "", stopped ? "stopped" : "solved")
      .table(head_of(senders, 5))
      .table(summary.seeds)
      .notes(call.input_notes());
  if (sweep.paths().forwarding()) report.notes(sweep.paths().forwarding()->warnings());
  call.write_table("csv", senders);
  call.publish("Fair rates on " + scenario.topology, report,
               [&] {
                 return Figures{charts::draw_histogram("Each sender's fair rate", "Rate (flits per cycle)", "Senders",
                                                       summary.pooled, 20, {{"Mean", summary.mean_of("mean")}})};
               },
               {fmt::format("The senders get from {} to {} flits per cycle, and {} on average{}.",
                            charts::spoken(report.at("least")), charts::spoken(report.at("most")),
                            charts::spoken(report.at("mean")),
                            sweep.seeds() > 1 ? "; each figure is a mean over the seeds" : "")});
  return report.stopped_if(stopped);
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
