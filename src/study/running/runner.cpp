#include "study/running/runner.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "analysis/rates/job_rates.hpp"
#include "analysis/rates/job_runs.hpp"
#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "latency/latency.hpp"
#include "topology/measures.hpp"

namespace loadline::study {
namespace {

constexpr double usable_share_of_memory = 0.8;

/// Generous, since too much only lowers the number of cases that run at once. The solver's tables have an entry for
/// each pair of routers, and the simulator has buffers for each channel and terminal.
double estimated_bytes(const Topology& topology, const Case& subject) {
  const double ports = topology.channels().size() + topology.terminals().size();
  return 64e6 + 400 * std::pow(topology.routers(), 2) + (subject.run.simulate ? 16e3 : 1e3) * ports;
}

/// The same for two sets of options exactly when they ask for the same LP, apart from the seed.
std::string solver_key(const ThroughputOptions& options) {
  // Naming every member makes a new one a compile error here, until it is added to the key.
  const auto& [routing, minimal, model, solver, gap, fewest_hops, keep_splits, fabric_only, seed] = options;
  return fmt::format("{}\n{}\n{} {} {} {} {} {}\n", routing.spec(), minimal.spec(),
                     routing.algorithm().has_model() ? static_cast<int>(model) : -1, static_cast<int>(solver), gap,
                     fewest_hops, keep_splits, fabric_only);
}

/// Work that the seed cannot change is done with this one, so that cases of every seed share it.
constexpr std::uint64_t shared_seed = 1;

}  // namespace

Network::Network(Topology built) : topology(std::move(built)) {
  const Topology& bought = topology.parts().intact ? *topology.parts().intact : topology;
  const topology::Hardware hardware = topology::count_hardware(bought);
  bill = {bought.terminals().size(), bought.routers(), hardware.links, hardware.ports, hardware.radix};
}

/// One case, on its network and under its own deadline.
class Runner::Attempt {
 public:
  Attempt(Runner& runner, const Case& subject, const Network& network, const Deadline& deadline, Answers& answers)
      : runner_(runner), subject_(subject), topology_(network.topology), deadline_(deadline), answers_(answers) {
    routing::copy_routing(scenario_.options, router_);
    lp_options_.routing = lp_options_.routing.for_lp();
  }

  void run() {
    if (!subject_.jobs.empty()) return run_jobs();
    if (subject_.run.lp) solve(lp_options_.routing, answers_.lp);
    if (subject_.run.optimal) solve(Routing::optimal, answers_.optimal);
    if (subject_.load) return run_at(*subject_.load);
    if (!subject_.run.simulate) return;
    const auto traffic = demand();
    answers_.offered = traffic->total();
    answers_.search = find_saturation(topology_, *traffic, router_, deadline_.remaining());
    if (answers_.search->stopped) throw Stopped();
  }

  std::shared_ptr<const Demand> demand() {
    return runner_.demands_.get(demand_key(), [&] {
      analysis::Scenario asked = scenario_;
      asked.options.seed = asked.seed = demand_seed_;
      asked.options.fabric_only = false;
      Demand built = analysis::build_demand(topology_, asked, deadline_.remaining());
      deadline_.check();  // A search for the worst case may have been cut short.
      return built;
    });
  }

 private:
  void run_jobs() {
    const auto jobs = analysis::build_jobs(topology_, subject_.jobs, scenario_);
    JobAnswers& found = answers_.jobs.emplace();
    if (subject_.run.lp) {
      const analysis::JobRates rates = analysis::fair_job_rates(topology_, jobs, lp_options_, deadline_);
      if (rates.stopped) throw Stopped();
      for (std::size_t job = 0; job < jobs.size(); ++job) {
        const double throughput = found.throughputs.emplace_back(*rates.jobs[job].throughput);
        const double alone = found.alone.emplace_back(*rates.jobs[job].alone);
        if (jobs[job].load) continue;
        found.least = std::min(found.least.value_or(throughput), throughput);
        if (throughput > 0) found.slowdown = std::max(found.slowdown.value_or(1), alone / throughput);
      }
    }
    if (!subject_.run.simulate) return;
    analysis::JobRun run = analysis::simulate_jobs(topology_, jobs, subject_.load, router_, deadline_.remaining());
    if (run.search ? run.search->stopped : run.whole.status == SimulationStatus::stopped) throw Stopped();
    found.accepted = run.accepted;
    for (const JobPackets& job : run.whole.jobs) found.latencies.push_back(job.latency ? job.latency->mean : NAN);
    answers_.search = std::move(run.search);
    if (!answers_.search) answers_.simulation = std::move(run.whole);
  }

  void run_at(double load) {
    if (subject_.run.simulate) {
      Simulation simulation = simulate(topology_, *demand(), load, router_, deadline_.remaining());
      if (simulation.status == SimulationStatus::stopped) throw Stopped();
      answers_.simulation = std::move(simulation);
    }
    if (!subject_.run.latency) return;
    const auto curve =
        latency::model_latency(topology_, *demand(), {&load, 1}, router_, deadline_.remaining(), {.accurate_up_to = 1});
    if (curve.stopped()) throw Stopped();
    if (const auto& parts = curve.points.front().parts) answers_.model_latency = parts->total();
  }

  bool traffic_uses_seed() const {
    if (!runner_.options_.network && analysis::inspect_network(scenario_).uses_seed) return true;
    if (analysis::inspect_demand(scenario_).uses_seed) return true;
    const bool has_keys = scenario_.traffic.find('=') != std::string::npos;
    return analysis::is_worst_case(scenario_.traffic) && (has_keys || routes_use_seed(scenario_.options));
  }

  /// The worst case depends on the routing and on how its LP is solved, and `cut-off=drop` on which routes arrive.
  std::string demand_key() const {
    ThroughputOptions options = lp_options_;
    options.fabric_only = false;
    const bool follows_routing = analysis::is_worst_case(scenario_.traffic) || scenario_.algorithm().forwarding;
    return fmt::format("{}\n{}\n{}\n{}\n{}", scenario_.topology, scenario_.traffic, scenario_.placement.spec(),
                       demand_seed_, follows_routing ? solver_key(options) : "");
  }

  void solve(const Routing& routing, std::shared_ptr<const Solution>& solution) {
    ThroughputOptions options = lp_options_;
    options.routing = routing;
    options.seed = routes_use_seed(options) ? scenario_.seed : demand_seed_;
    solve_once(options, solution);
    // Only the solver can tell whether it takes a sample, which the seed then draws.
    if (solution->sampled && std::exchange(options.seed, scenario_.seed) != scenario_.seed)
      solve_once(options, solution);
    answers_.offered = solution->offered;
  }

  /// A solve that is stopped leaves its bounds in `solution`, and is not shared.
  void solve_once(const ThroughputOptions& options, std::shared_ptr<const Solution>& solution) {
    solution = runner_.solutions_.get(fmt::format("{}\n{}{}", demand_key(), solver_key(options), options.seed), [&] {
      const auto traffic = demand();
      Solution solved{solve_throughput(topology_, *traffic, options, deadline_.remaining()), traffic->total()};
      solved.notes.assign(traffic->notes().begin(), traffic->notes().end());
      solved.prices = std::vector<double>();
      solved.bottlenecks = std::vector<ChannelId>();
      const auto& loads_seed = runner_.options_.seed_for_loads;
      if (!loads_seed || (options.seed != loads_seed && options.seed != shared_seed))
        solved.loads = std::vector<double>();
      if (!solved.stopped) return solved;
      solution = std::make_shared<Solution>(std::move(solved));
      if (solution->termination == Termination::stalled)
        refuse("the solver could not bring its bounds within {} of each other; give a larger ‹gap›", options.gap);
      throw Stopped();
    });
  }

  Runner& runner_;
  const Case& subject_;
  const Topology& topology_;
  const Deadline& deadline_;
  Answers& answers_;
  const analysis::Scenario scenario_ = subject_.whole();
  const std::uint64_t demand_seed_ = traffic_uses_seed() ? scenario_.seed : shared_seed;
  ThroughputOptions lp_options_ = scenario_.options;
  SimulationOptions router_ = subject_.simulation;
};

Runner::Runner(const Deadline& deadline, RunnerOptions options)
    : deadline_(deadline),
      options_(std::move(options)),
      threads_(std::clamp(std::thread::hardware_concurrency() / options_.processes, 1U, thread_count())),
      gate_(usable_share_of_memory * available_memory() / options_.processes),
      networks_(threads_, [](const Network& of) { return 100.0 * of.topology.channels().size(); }),
      demands_(threads_, [](const Demand& of) { return 16.0 * (of.rates().size() + of.terminals()); }),
      solutions_(64, [](const Solution& of) { return 8.0 * of.loads.size(); }) {}

std::shared_ptr<const Network> Runner::network(const Case& subject) {
  if (options_.network) return options_.network;
  analysis::Scenario scenario = subject.whole();
  if (!analysis::inspect_network(scenario).uses_seed) scenario.seed = shared_seed;
  return networks_.get(fmt::format("{} {}", scenario.seed, scenario.topology),
                       [&] { return Network(analysis::build_network(scenario)); });
}

double Runner::estimated_work(Case subject) try {
  // In paths priced. Only the order of magnitude matters.
  constexpr double adaptive_iterations = 50, optimal_iterations = 500, worst_case_solves = 5;
  constexpr double run_per_terminal = 2e5, runs_per_search = 10;
  subject.scenario.seed = shared_seed;
  const auto built = network(subject);
  const double routers = built->topology.routers();
  const auto terminals = static_cast<double>(built->topology.terminals().size());
  const bool is_worst = analysis::is_worst_case(subject.scenario.traffic);
  double flows = is_worst ? worst_case_solves * routers : terminals;
  if (!is_worst && subject.jobs.empty()) {
    Answers unused;
    const auto demand = Attempt(*this, subject, *built, deadline_, unused).demand();
    flows =
        std::min(routers * routers, demand->blocks().empty() ? static_cast<double>(demand->rates().size()) : HUGE_VAL);
  }
  const Routing routing = subject.scenario.options.routing.for_lp();
  const routing::Algorithm& algorithm = routing.algorithm();
  double work = 0;
  if (subject.run.lp)
    work += flows * (algorithm.detours ? routers : 4) * (algorithm.is_oblivious() ? 1 : adaptive_iterations);
  if (subject.run.optimal || (subject.run.lp && !algorithm.has_router())) work += flows * routers * optimal_iterations;
  if (subject.run.simulate) work += terminals * run_per_terminal * (subject.load ? 1 : runs_per_search);
  return work + terminals;
} catch (const InputError&) {
  return 0;
} catch (const std::bad_alloc&) {
  return 0;
}

Answers Runner::run(const Case& subject, double time_limit) {
  Answers answers{.status = Status::failed};
  const auto attempt = [&](bool alone) {
    const auto built = network(subject);
    answers.family = built->topology.parts().family;
    answers.bill = built->bill;
    answers.unit_gbps = built->topology.parts().gbps;
    const auto pass = gate_.enter(alone ? HUGE_VAL : estimated_bytes(built->topology, subject));
    RunControl control = deadline_.remaining();
    control.time_limit = std::min(control.time_limit, time_limit);
    control.progress = nullptr;
    const Deadline deadline(control);
    const auto work = [&] { Attempt(*this, subject, *built, deadline, answers).run(); };
    if (!run_until_stopped(deadline, work)) throw Stopped();
  };
  try {
    try {
      attempt(false);
    } catch (const MemoryRefusal&) {
      attempt(true);
    } catch (const std::bad_alloc&) {
      attempt(true);
    }
    answers.status = Status::ok;
  } catch (const Stopped&) {
    const bool has_limit = std::isfinite(time_limit);
    answers.status = has_limit ? Status::timeout : Status::failed;
    answers.reason =
        has_limit ? fmt::format("it took longer than case-time-limit, {} s", time_limit) : "it ended without an answer";
  } catch (const InputError& error) {
    answers.reason = error.what();
  } catch (const std::bad_alloc&) {
    answers.reason = "it is past the limit of the memory available";
  } catch (const std::exception& error) {
    answers.reason = fmt::format("internal fault: {}", error.what());
  }
  if (answers.status != Status::ok && deadline_.should_stop()) {
    answers.status = Status::pending;
    answers.reason.clear();
  }
  return answers;
}

std::vector<Answers> Runner::run_all(const std::vector<Case>& cases) {
  std::vector<Answers> answers(cases.size());
  std::vector<double> work(cases.size());
  run_until_stopped(deadline_, [&] {
    for (std::size_t at = 0; at < cases.size() && !deadline_.should_stop(); ++at) work[at] = estimated_work(cases[at]);
  });
  std::vector<std::size_t> order(cases.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return work[at]; });
  std::atomic<std::size_t> next = 0;
  on_each_thread([&] {
    for (std::size_t turn = next++; turn < cases.size() && !deadline_.should_stop(); turn = next++) {
      const std::size_t at = order[turn];
      deadline_.progress(fmt::format("case {} of {}: {}", turn + 1, cases.size(), cases[at].scenario.topology));
      answers[at] = run(cases[at]);
      if (options_.stops_at_failure && answers[at].status == Status::failed) next = cases.size();
    }
  });
  return answers;
}

void Runner::on_each_thread(const std::function<void()>& lane) const {
  run_until_stopped(deadline_, [&] {
    with_threads(threads_, [&] { parallel_for(threads_, [&](std::size_t /*thread*/) { lane(); }); });
  });
}

}  // namespace loadline::study
