#include "study/running/evaluator.hpp"

#include <cmath>

#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/memory.hpp"
#include "latency/latency.hpp"
#include "routing/bounding.hpp"
#include "sim/limits.hpp"
#include "sim/options.hpp"
#include "study/plan/inputs.hpp"
#include "throughput/names.hpp"

namespace loadline::study {
namespace {

/// Enough to span the cases of one seed, so that what is not random is solved for the first seed alone.
constexpr std::size_t solutions_kept = 4096;

/// Generous, since too much only lowers the number of cases that run at once. The solver's tables have an entry for
/// each pair of routers, and the simulator has buffers for each channel and terminal.
double estimated_bytes(const Topology& topology, const Case& subject) {
  const double pairs = std::pow(topology.routers(), 2);
  const double ports = topology.channels().size() + topology.terminals().size();
  return 64e6 + 400 * pairs + (subject.runs("simulate") ? 16e3 : 1e3) * ports;
}

/// The same for two scenarios that get the same answer from the same network and traffic.
std::string solver_key(const ThroughputOptions& options) {
  return fmt::format("{} {} {} {} {} {} {}", static_cast<int>(options.routing), static_cast<int>(options.minimal),
                     static_cast<int>(options.model), static_cast<int>(options.solver), options.gap,
                     options.fewest_hops, options.model == Model::draw ? options.seed : 0);
}

/// The same for two scenarios that put the same traffic on a network.
std::string traffic_key(const analysis::Scenario& scenario) {
  const bool is_random = analysis::inspect_demand(scenario.traffic, scenario.placement).uses_seed;
  std::string key = fmt::format("{}\n{}\n{}", scenario.traffic, scenario.placement, is_random ? scenario.seed : 0);
  if (!analysis::is_worst_case(scenario.traffic)) return key;
  // The worst case follows the routing, and its search also the solver.
  ThroughputOptions options = scenario.options;
  options.routing = routing::bounding_routing(options.routing);
  if (scenario.traffic.find('=') != std::string::npos)
    return fmt::format("{} {} {}", key, solver_key(options), options.seed);
  return fmt::format("{} {}", key, solver_key({.routing = options.routing, .minimal = options.minimal}));
}

/// Small enough to keep by the thousand.
Throughput without_channels(Throughput solved) {
  solved.loads = std::vector<double>();
  solved.prices = std::vector<double>();
  solved.bottlenecks = std::vector<ChannelId>();
  return solved;
}

void put_throughput(Results& results, const Throughput& solved) {
  results["throughput"] = solved.throughput;
  results["fabric_throughput"] = solved.fabric_throughput;
  if (solved.upper_bound && std::isfinite(*solved.upper_bound)) results["upper_bound"] = solved.upper_bound;
  results["limited_by"] = name_of(throughput::limit_choices, solved.limited_by);
  results["mean_hops"] = solved.mean_hops;
  results["minimal_fraction"] = solved.minimal_fraction;
  results["solver"] = solved.solver;
  results["sampled"] = solved.sampled;
}

void simulate_at(Results& results, const analysis::Workload& workload, double load, const SimulationOptions& options,
                 const Deadline& deadline) {
  const Simulation run = simulate(workload.topology, workload.demand, load, options, deadline.remaining());
  if (run.status == SimulationStatus::stopped) throw Stopped();
  results["sim_status"] = name_of(sim::simulation_status_choices, run.status);
  results["accepted"] = run.accepted;
  results["sim_mean_hops"] = run.mean_hops;
  if (!run.latency) return;
  results["latency"] = run.latency->mean;
  results["latency_error"] = run.latency->error;
  results["latency_p99"] = run.latency->p99;
}

void search_saturation(Results& results, const analysis::Workload& workload, const SimulationOptions& options,
                       const Deadline& deadline) {
  const Saturation found = find_saturation(workload.topology, workload.demand, options, deadline.remaining());
  results["saturation_low"] = found.low;
  results["saturation_high"] = found.high;
  if (found.stopped) throw Stopped();
  results["saturation"] = found.saturation;
  results["sim_mean_hops"] = found.at_saturation.mean_hops;
  if (!found.deadlock.empty()) results["sim_status"] = "deadlock";
}

void model_latency_at(Results& results, const analysis::Workload& workload, double load,
                      const SimulationOptions& options, const Deadline& deadline) {
  const latency::LatencyCurve curve =
      latency::model_latency(workload.topology, workload.demand, {&load, 1}, options, deadline.remaining());
  if (curve.stopped()) throw Stopped();
  if (const auto& parts = curve.points.front().parts) results["model_latency"] = parts->total();
}

void put_network(Results& results, const std::string& family, const analysis::Bill& bill) {
  results["family"] = family;
  results["terminals"] = bill.terminals;
  results["routers"] = bill.routers;
  results["cables"] = bill.cables;
  results["ports"] = bill.ports;
}

}  // namespace

Evaluator::Evaluator(std::string folder, const Deadline& deadline, unsigned threads, double memory_bytes)
    : folder_(std::move(folder)),
      deadline_(deadline),
      gate_(memory_bytes),
      networks_(threads),
      workloads_(threads),
      solutions_(solutions_kept) {}

Record Evaluator::evaluate(Record record) {
  const Deadline clock({});
  record.version = version();
  record.status = Status::failed;
  const ReadScope reads([&](const std::string& path, std::string_view bytes) {
    const std::string digest = digest_of(bytes);
    if (std::ranges::count(record.subject.inputs, digest, &TextMap::value_type::second) > 0) return;
    refuse("{}: the file changed while the study ran; run it again", path);
  });
  try {
    try {
      attempt(record, false);
    } catch (const MemoryRefusal&) {
      attempt(record, true);
    } catch (const std::bad_alloc&) {
      attempt(record, true);
    }
    record.status = Status::ok;
  } catch (const Stopped&) {
    record.status = Status::timeout;
    record.reason = fmt::format("it took longer than case-time-limit, {} s", record.time_limit.value_or(0));
  } catch (const InputError& error) {
    record.reason = error.what();
  } catch (const std::bad_alloc&) {
    record.reason = "it is past the limit of the memory available";
  } catch (const std::exception& error) {
    record.reason = fmt::format("internal fault: {}", error.what());
  }
  if (record.status != Status::ok && deadline_.should_stop()) record.status = Status::pending;
  record.seconds = clock.elapsed();
  return record;
}

void Evaluator::attempt(Record& record, bool alone) {
  const Case& subject = record.subject;
  const Settings settings = settings_of(subject, folder_);
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  const std::string network_key = fmt::format(
      "{}\n{}", scenario.topology, topology::inspect_topology(scenario.topology).uses_seed ? scenario.seed : 0);
  const auto network = networks_.get(network_key, [&] {
    const Topology topology = make_topology(scenario.topology, scenario.seed);
    return Network{topology, analysis::bill_of(topology)};
  });
  put_network(record.results, network->topology.parts().family, network->bill);

  const MemoryGate::Pass pass(gate_, alone ? HUGE_VAL : estimated_bytes(network->topology, subject));
  RunControl control = deadline_.remaining();
  control.time_limit = std::min(control.time_limit, record.time_limit.value_or(HUGE_VAL));
  control.progress = nullptr;
  const Deadline deadline(control);

  const std::string workload_key = fmt::format("{}\n{}", network_key, traffic_key(scenario));
  const LazyWorkload workload = [&] {
    return workloads_.get(workload_key, [&] {
      std::optional<Demand> demand;
      run_until_stopped(deadline,
                        [&] { demand = analysis::build_demand(network->topology, scenario, deadline.remaining()); });
      deadline.check();
      return analysis::Workload{network->topology, std::move(*demand)};
    });
  };

  if (subject.runs("lp")) solve(record, workload, scenario.options, workload_key, deadline);
  const SimulationOptions options = sim::simulation_options_from(settings);
  if (!settings.given("load")) {
    if (subject.runs("simulate")) search_saturation(record.results, *workload(), options, deadline);
    return;
  }
  const double load = settings.number("load", 0, sim::most_load);
  if (subject.runs("simulate")) simulate_at(record.results, *workload(), load, options, deadline);
  if (subject.runs("latency")) model_latency_at(record.results, *workload(), load, options, deadline);
}

void Evaluator::solve(Record& record, const LazyWorkload& workload, ThroughputOptions options,
                      const std::string& workload_key, const Deadline& deadline) {
  if (record.subject.value("run") != "lp") options.routing = routing::bounding_routing(options.routing);
  if (options.routing != Routing::ugal) options.model = ThroughputOptions().model;
  const auto solved = solutions_.get(fmt::format("{}\n{}", workload_key, solver_key(options)), [&] {
    const auto built = workload();
    const Throughput result = solve_throughput(built->topology, built->demand, options, deadline.remaining());
    if (!result.stopped) return without_channels(result);
    put_throughput(record.results, result);
    record.results["throughput"] = Cell();  // Only the bounds are proved.
    throw Stopped();
  });
  put_throughput(record.results, *solved);
}

}  // namespace loadline::study
