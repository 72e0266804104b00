// `ThroughputProblem`, which _problem.py wraps.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "analysis/scenario.hpp"
#include "interrupts.hpp"
#include "loadline/throughput_problem.hpp"
#include "throughput/names.hpp"

namespace loadline::python {

/// `texts` holds the options by their flags' names, as the command line would give them.
inline ThroughputProblem make_throughput_problem(const Topology& network, const Demand& demand,
                                                 const std::map<std::string, std::string>& texts, bool fabric_only) {
  Settings settings("", analysis::workload_parameters() + analysis::solver_parameters() +
                            std::vector<Parameter>{{"seed", "N", "", "1"}});
  for (const auto& [name, text] : texts) settings.set(name, text);
  ThroughputOptions options = analysis::scenario_from(settings).options;
  options.fabric_only = fabric_only;
  return {network, demand, options};
}

inline pybind11::dict solve_problem(ThroughputProblem& problem, std::optional<double> gap, double stop_if_above,
                                    double stop_if_below, unsigned threads, double time_limit) {
  using pybind11::literals::operator""_a;
  Throughput found;
  run_interruptibly({.threads = threads, .time_limit = time_limit}, [&](const RunControl& control) {
    found = problem.solve({gap, stop_if_above, stop_if_below}, control);
  });
  const auto bytes_of = [](const auto& values) {
    return pybind11::bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
  };
  return pybind11::dict(
      "throughput"_a = found.throughput, "fabric_throughput"_a = found.fabric_throughput,
      "upper_bound"_a = found.upper_bound, "limited_by"_a = name_of(throughput::limit_choices, found.limited_by),
      "termination"_a = name_of(throughput::termination_choices, found.termination), "stopped"_a = found.stopped,
      "sampled"_a = found.sampled, "solver"_a = found.solver, "iterations"_a = found.iterations,
      "mean_hops"_a = found.mean_hops, "minimal_fraction"_a = found.minimal_fraction, "loads"_a = bytes_of(found.loads),
      "prices"_a = bytes_of(found.prices), "bottlenecks"_a = found.bottlenecks, "notes"_a = found.notes);
}

inline void define_problem(pybind11::module_& module) {
  using Channels = const std::vector<ChannelId>&;
  pybind11::class_<ThroughputProblem>(module, "ThroughputProblem")
      .def(pybind11::init(&make_throughput_problem))
      .def("copy", [](const ThroughputProblem& own) { return own; })
      .def("network", &ThroughputProblem::network)
      .def("capacity", &ThroughputProblem::capacity)
      .def("set_capacity", &ThroughputProblem::set_capacity)
      .def("fail", [](ThroughputProblem& own, Channels channels) { own.fail(channels); })
      .def("fail_router", &ThroughputProblem::fail_router)
      .def("restore", [](ThroughputProblem& own, Channels channels) { own.restore(channels); })
      .def("restore_all", [](ThroughputProblem& own) { own.restore(); })
      .def("set_demand", &ThroughputProblem::set_demand)
      .def("solve", &solve_problem)
      .def("bound", [](ThroughputProblem& own, const std::vector<double>& prices) {
        double bound = 0;
        run_interruptibly({}, [&](const RunControl& /*control*/) { bound = own.bound(prices); });
        return bound;
      });
}

}  // namespace loadline::python
