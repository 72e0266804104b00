#pragma once

#include <functional>

#include "loadline/report.hpp"
#include "sim/options.hpp"
#include "throughput/names.hpp"

// The values that both commands and studies report, each declared once.
namespace loadline::quantities {

struct Name {
  std::string key;    ///< In JSON, in CSV and in a study's store.
  std::string label;  ///< For people: before the value, or above its column.
  std::string unit;   ///< After the value.
  std::string axis;   ///< Its full name and unit, for an axis of a chart.
};

/// A value's names, and how it is read from a result of the type `Source`.
template <class Source>
struct Quantity : Name {
  Quantity(Name name, Cell its_zero, std::function<Cell(const Source&)> reader)
      : Name(std::move(name)), zero(std::move(its_zero)), read(std::move(reader)) {}
  /// `reader` gives the value, or an optional one.
  template <class Read,
            class Maybe = decltype(std::optional(std::declval<std::invoke_result_t<Read, const Source&>>()))>
  Quantity(Read reader, Name name) : Quantity(std::move(name), typename Maybe::value_type(), reader) {}

  /// Its field in a report or in a row. With `shown_as` that is the label, and "" leaves it out of the text.
  Field operator()(const Source& source, const char* shown_as = nullptr) const {
    return {key, shown_as != nullptr ? shown_as : label, read(source), unit};
  }
  Field operator()(const std::optional<Source>& source, const char* shown_as = nullptr) const {
    return {key, shown_as != nullptr ? shown_as : label, source ? read(*source) : Cell(), unit};
  }

  Cell zero;  ///< Of its type.
  std::function<Cell(const Source&)> read;
};

inline const Quantity<double> gbps([](double rate) { return rate; },
                                   {"gbps", "  which is", "Gb/s", "Throughput (Gb/s per terminal)"});

namespace lp {

using Of = Quantity<Throughput>;
inline const Of throughput(&Throughput::throughput,
                           {"throughput", "throughput", "flits per cycle for the busiest sender",
                            "Throughput (flits per cycle per terminal)"});
inline const Of fabric_throughput(&Throughput::fabric_throughput,
                                  {"fabric_throughput", "", "",
                                   "The fabric's throughput (flits per cycle per terminal)"});
inline const Of upper_bound(&Throughput::upper_bound,
                            {"upper_bound", "fabric, at most", "", "Upper bound (flits per cycle per terminal)"});
inline const Of limited_by([](const Throughput& of) { return name_of(throughput::limit_choices, of.limited_by); },
                           {"limited_by", "limited by"});
inline const Of mean_hops(&Throughput::mean_hops, {"mean_hops", "mean hops", "", "Mean path length (hops)"});
inline const Of minimal_fraction(&Throughput::minimal_fraction,
                                 {"minimal_fraction", "minimal fraction", "", "Traffic on minimal paths (share)"});
inline const Of solver(&Throughput::solver, {"solver", "solver"});
inline const Of sampled(&Throughput::sampled, {"sampled"});

}  // namespace lp

namespace search {

using Of = Quantity<Saturation>;
inline const Of saturation(&Saturation::saturation, {"saturation", "simulated saturation", "flits per cycle",
                                                     "Simulated saturation (flits per cycle per terminal)"});
inline const Of low(&Saturation::low,
                    {"saturation_low", "  at least", "", "Least saturation (flits per cycle per terminal)"});
inline const Of high(&Saturation::high,
                     {"saturation_high", "  at most", "", "Most saturation (flits per cycle per terminal)"});

}  // namespace search

namespace simulated {

using Of = Quantity<Simulation>;
inline const Quantity<SimulationStatus> status(
    [](SimulationStatus of) { return name_of(sim::simulation_status_choices, of); }, {"status", "status"});
inline const Of accepted(&Simulation::accepted,
                         {"accepted", "accepted", "flits per cycle", "Accepted load (flits per cycle per terminal)"});
inline const Of mean_hops([](const Simulation& of) { return of.packets > 0 ? of.mean_hops : std::optional<double>(); },
                          {"mean_hops", "mean hops", "", "Simulated mean path length (hops)"});

}  // namespace simulated

namespace latency {

using Of = Quantity<LatencyStatistics>;
inline const Of mean(&LatencyStatistics::mean, {"latency", "latency", "cycles", "Mean latency (cycles)"});
inline const Of error(&LatencyStatistics::error,
                      {"latency_error", "  give or take", "(95% confidence)", "Error of the mean latency (cycles)"});
inline const Of p50(&LatencyStatistics::p50, {"latency_p50", "  median"});
inline const Of p95(&LatencyStatistics::p95, {"latency_p95", "  95th percentile"});
inline const Of p99(&LatencyStatistics::p99,
                    {"latency_p99", "  99th percentile", "", "99th percentile of latency (cycles)"});

}  // namespace latency

}  // namespace loadline::quantities
