#include "study/running/runner.hpp"

#include <numeric>
#include <thread>

#include "analysis/explain/explain.hpp"
#include "analysis/rates/job_rates.hpp"
#include "analysis/rates/job_runs.hpp"
#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "latency/latency.hpp"
#include "sim/limits.hpp"
#include "sim/options.hpp"
#include "topology/measures.hpp"

namespace loadline::study {
namespace {

constexpr struct {
  double usable_share_of_memory = 0.8;
  /// Enough to span the cases of one seed, so that what is not random is solved for the first seed alone.
  std::size_t solutions_kept = 4096;
} sharing;

/// Generous, since too much only lowers the number of cases that run at once. The solver's tables have an entry for
/// each pair of routers, and the simulator has buffers for each channel and terminal.
double estimated_bytes(const Topology& topology, const Case& subject) {
  const double ports = topology.channels().size() + topology.terminals().size();
  return 64e6 + 400 * std::pow(topology.routers(), 2) + (subject.runs("simulate") ? 16e3 : 1e3) * ports;
}

// Work is shared under a case's identity, less the keys that cannot change it. A new key thus counts until it is
// known not to.
std::string shared_key(const Case& subject, bool uses_seed) {
  const Case question = subject.without(simulator_parameters());
  return (uses_seed ? question : question.with("seed", "")).identity();
}

}  // namespace

Network::Network(Topology built, bool uses_seed) : topology(std::move(built)), is_random(uses_seed) {
  const Topology& bought = topology.parts().intact ? *topology.parts().intact : topology;
  const topology::Hardware hardware = topology::count_hardware(bought);
  bill = {bought.terminals().size(), bought.routers(), hardware.links, hardware.ports, hardware.radix};
}

/// One case, on its network and under its own deadline.
class Runner::Attempt {
 public:
  Attempt(Runner& runner, const Case& subject, const Network& network, const Deadline& deadline, Answers& answers)
      : runner_(runner), subject_(subject), network_(network), deadline_(deadline), answers_(answers) {}

  void run() {
    if (settings_.given("job")) return run_jobs();
    if (subject_.runs("lp") || subject_.runs("fabric")) {
      solve(subject_.simulates() ? lp_routing(subject_.value("routing")) : subject_.value("routing"), answers_.lp);
    }
    if (subject_.runs("optimal")) {
      std::shared_ptr<const Solution> best = answers_.lp;
      if (best->limited_by == Limit::fabric) solve("optimal", best);
      // Both figures are lower bounds on the optimum, and within the gap either may be the larger.
      answers_.optimal = std::max(best->throughput, answers_.lp->throughput);
    }
    const SimulationOptions options = sim::simulation_options_from(settings_);
    if (settings_.given("load")) return run_at(settings_.number("load", 0, sim::most_load), options);
    if (!subject_.runs("simulate")) return;
    answers_.search = find_saturation(topology_, *demand(), options, deadline_.remaining());
    if (answers_.search->stopped) throw Stopped();
  }

 private:
  void run_jobs() {
    const auto jobs = analysis::build_jobs(topology_, settings_.text("job"), scenario_);
    JobAnswers& found = answers_.jobs.emplace();
    if (subject_.runs("lp")) {
      ThroughputOptions options = scenario_.options;
      options.routing = options.routing.for_lp();
      const analysis::JobRates rates = analysis::fair_job_rates(topology_, jobs, options, deadline_);
      if (rates.stopped) throw Stopped();
      for (std::size_t job = 0; job < jobs.size(); ++job) {
        const double throughput = found.throughputs.emplace_back(*rates.jobs[job].throughput);
        const double alone = found.alone.emplace_back(*rates.jobs[job].alone);
        if (jobs[job].load) continue;
        found.least = std::min(found.least.value_or(throughput), throughput);
        if (throughput > 0) found.slowdown = std::max(found.slowdown.value_or(1), alone / throughput);
      }
    }
    if (!subject_.runs("simulate")) return;
    const auto load =
        settings_.given("load") ? std::optional(settings_.number("load", 0, sim::most_load)) : std::nullopt;
    analysis::JobRun run =
        analysis::simulate_jobs(topology_, jobs, load, sim::simulation_options_from(settings_), deadline_.remaining());
    if (run.search ? run.search->stopped : run.whole.status == SimulationStatus::stopped) throw Stopped();
    found.accepted = run.accepted;
    for (const JobPackets& job : run.whole.jobs) found.latencies.push_back(job.latency ? job.latency->mean : NAN);
    answers_.search = std::move(run.search);
    if (!answers_.search) answers_.simulation = std::move(run.whole);
  }

  /// Whether the routing's own paths follow the seed.
  bool routes_by_seed() const {
    return scenario_.algorithm().forwarding || scenario_.options.minimal.kind() == MinimalSet::Kind::k_shortest;
  }

  void run_at(double load, const SimulationOptions& options) {
    if (subject_.runs("simulate")) {
      Simulation simulation = simulate(topology_, *demand(), load, options, deadline_.remaining());
      if (simulation.status == SimulationStatus::stopped) throw Stopped();
      answers_.simulation = std::move(simulation);
    }
    if (!subject_.runs("latency")) return;
    const auto curve =
        latency::model_latency(topology_, *demand(), {&load, 1}, options, deadline_.remaining(), {.accurate_up_to = 1});
    if (curve.stopped()) throw Stopped();
    if (const auto& parts = curve.points.front().parts) answers_.model_latency = parts->total();
  }

  /// The worst case follows the routing, and a search for it also the solver.
  std::string demand_key() const {
    const bool is_worst = analysis::is_worst_case(scenario_.traffic);
    if (is_worst && (routes_by_seed() || scenario_.traffic.find('=') != std::string::npos))
      return shared_key(subject_, true);
    const Case traffic = subject_.without(analysis::solver_parameters());
    return shared_key(is_worst ? traffic.with("routing", lp_routing(subject_.value("routing")))
                               : traffic.with("routing", "").with("minimal", ""),
                      network_.is_random || analysis::inspect_demand(scenario_).uses_seed);
  }

  std::shared_ptr<const Demand> demand() {
    return runner_.demands_.get(demand_key(), [&] {
      Demand built = analysis::build_demand(topology_, scenario_, deadline_.remaining());
      deadline_.check();  // A search for the worst case may have been cut short.
      return built;
    });
  }

  /// A solve that is stopped leaves its bounds in `solution`, and is not shared.
  void solve(const std::string& routing, std::shared_ptr<const Solution>& solution) {
    const bool has_model = takes_model(routing);
    const Case asked = subject_.with("routing", routing).with("model", has_model ? subject_.value("model") : "0");
    const bool is_sampled = has_model && scenario_.options.model == Model::draw;
    solution = runner_.solutions_.get(demand_key() + shared_key(asked, is_sampled || routes_by_seed()), [&] {
      const auto traffic = demand();
      const auto options =
          analysis::scenario_from(subject_.with("routing", routing).settings(runner_.options_.folder)).options;
      const auto solver = subject_.runs("fabric") ? analysis::solve_fabric : solve_throughput;
      Solution solved{solver(topology_, *traffic, options, deadline_.remaining()),
                      std::accumulate(traffic->sent().begin(), traffic->sent().end(), 0.0)};
      solved.notes.assign(traffic->notes().begin(), traffic->notes().end());
      solved.prices = std::vector<double>();
      solved.bottlenecks = std::vector<ChannelId>();
      if (subject_.value("seed") != runner_.options_.seed_for_loads) solved.loads = std::vector<double>();
      if (!solved.stopped) return solved;
      solution = std::make_shared<Solution>(std::move(solved));
      throw Stopped();
    });
  }

  Runner& runner_;
  const Case& subject_;
  const Network& network_;
  const Topology& topology_ = network_.topology;
  const Deadline& deadline_;
  Answers& answers_;
  const Settings settings_ = subject_.settings(runner_.options_.folder);
  const analysis::Scenario scenario_ = analysis::scenario_from(settings_);
};

Runner::Runner(const Deadline& deadline, RunnerOptions options)
    : deadline_(deadline),
      options_(std::move(options)),
      threads_(std::clamp(std::thread::hardware_concurrency() / options_.processes, 1U, thread_count())),
      gate_(sharing.usable_share_of_memory * available_memory() / options_.processes),
      networks_(threads_),
      demands_(threads_),
      solutions_(sharing.solutions_kept) {}

std::shared_ptr<const Network> Runner::network(const Case& subject) {
  if (options_.network) return options_.network;
  const std::string spec = locate("topology", subject.network_spec(), options_.folder);
  const bool uses_seed = topology::inspect_topology(spec).uses_seed;
  const std::uint64_t seed = uses_seed ? parse_integer(subject.value("seed")).value() : 1;
  return networks_.get(fmt::format("{} {}", seed, spec), [&] { return Network(make_topology(spec, seed), uses_seed); });
}

Answers Runner::run(const Case& subject, double time_limit) {
  Answers answers{.status = Status::failed};
  const auto attempt = [&](bool alone) {
    const auto built = network(subject);
    answers.family = built->topology.parts().family;
    answers.bill = built->bill;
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
    answers.status = Status::timeout;
    answers.reason = fmt::format("it took longer than case-time-limit, {} s", time_limit);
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
  std::atomic<std::size_t> next = 0;
  on_each_thread([&] {
    for (std::size_t at = next++; at < cases.size() && !deadline_.should_stop(); at = next++) {
      deadline_.progress(fmt::format("case {} of {}: {}", at + 1, cases.size(), cases[at].network_spec()));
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
