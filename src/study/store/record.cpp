#include "study/store/record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/spec.hpp"
#include "sim/options.hpp"
#include "throughput/names.hpp"

namespace loadline::study {
namespace {

/// A field that `get` takes from one part of the answers, where that part is there.
template <class Part, class Get>
ResultField field(const char* key, const char* heading, std::string_view engine, Part part, Get get) {
  using Value = decltype(std::optional(std::invoke(get, *std::invoke(part, Answers()))));
  return {key, heading, engine, typename Value::value_type(), [=](const Answers& answers) {
            const auto& found = std::invoke(part, answers);
            return found ? Cell(std::invoke(get, *found)) : Cell();
          }};
}

std::optional<double> if_ended(bool stopped, double value) { return stopped ? std::nullopt : std::optional(value); }

const Simulation* last_run(const Answers& answers) {
  if (answers.search && !answers.search->stopped) return &answers.search->at_saturation;
  return answers.simulation ? &*answers.simulation : nullptr;
}

std::optional<SimulationStatus> simulation_status(const Answers& answers) {
  if (answers.search && !answers.search->deadlock.empty()) return SimulationStatus::deadlock;
  return answers.simulation ? std::optional(answers.simulation->status) : std::nullopt;
}

std::optional<LatencyStatistics> latencies(const Answers& answers) {
  return answers.simulation ? answers.simulation->latency : std::nullopt;
}

std::optional<double> throughput_of(const Answers& answers) {
  if (answers.jobs) return answers.jobs->least;
  return answers.lp ? if_ended(answers.lp->stopped, answers.lp->throughput) : std::nullopt;
}

std::optional<double> saturation_of(const Answers& answers) {
  return answers.search ? if_ended(answers.search->stopped, answers.search->saturation) : std::nullopt;
}

auto in_gbps(std::optional<double> (*rate_of)(const Answers&)) {
  return [rate_of](const Answers& answers) {
    const std::optional<double> rate = rate_of(answers);
    return rate && answers.unit_gbps ? std::optional(*rate * *answers.unit_gbps) : std::nullopt;
  };
}

/// The jobs' values in their order, with blanks between them.
auto by_job(std::vector<double> JobAnswers::*list) {
  return [list](const JobAnswers& jobs) {
    std::optional<std::string> text;
    for (const double value : jobs.*list) text = fmt::format("{}{:.6g}", text ? *text + " " : "", value);
    return text;
  };
}

}  // namespace

const std::vector<ResultField>& result_fields() {
  constexpr auto lp = &Answers::lp;
  static const std::vector<ResultField> fields{
      field("throughput", "throughput", "", throughput_of, std::identity()),
      field("gbps", "Gb/s", "", in_gbps(throughput_of), std::identity()),
      field("slowdown", "worst slowdown", "lp jobs", &Answers::jobs, &JobAnswers::slowdown),
      field("job_throughputs", "each job", "lp jobs", &Answers::jobs, by_job(&JobAnswers::throughputs)),
      field("job_alone", "alone", "lp jobs", &Answers::jobs, by_job(&JobAnswers::alone)),
      field("job_accepted", "each accepted", "simulate jobs", &Answers::jobs, by_job(&JobAnswers::accepted)),
      field("job_latencies", "each latency", "simulate jobs", &Answers::jobs, by_job(&JobAnswers::latencies)),
      field("fabric_throughput", "", "lp", lp, &Solution::fabric_throughput),
      field("upper_bound", "upper bound", "lp", lp, &Solution::upper_bound),
      field("limited_by", "limited by", "lp", lp,
            [](const Solution& of) { return name_of(throughput::limit_choices, of.limited_by); }),
      field("mean_hops", "", "lp", lp, &Solution::mean_hops),
      field("minimal_fraction", "", "lp", lp, &Solution::minimal_fraction),
      field("solver", "", "lp", lp, &Solution::solver),
      field("sampled", "", "lp", lp, &Solution::sampled),
      field("saturation", "saturation", "simulate", saturation_of, std::identity()),
      field("saturation_gbps", "saturation in Gb/s", "simulate", in_gbps(saturation_of), std::identity()),
      field("saturation_low", "", "simulate", &Answers::search, &Saturation::low),
      field("saturation_high", "", "simulate", &Answers::search, &Saturation::high),
      field("sim_status", "simulation", "simulate", simulation_status,
            [](SimulationStatus status) { return name_of(sim::simulation_status_choices, status); }),
      field("accepted", "accepted", "simulate", &Answers::simulation, &Simulation::accepted),
      field("latency", "latency", "simulate", latencies, &LatencyStatistics::mean),
      field("latency_error", "", "simulate", latencies, &LatencyStatistics::error),
      field("latency_p99", "", "simulate", latencies, &LatencyStatistics::p99),
      field("sim_mean_hops", "", "simulate", last_run, &Simulation::mean_hops),
      field("model_latency", "modelled latency", "latency", &Answers::model_latency, std::identity()),
      field("family", "", "", &Answers::family, std::identity()),
      field("terminals", "terminals", "", &Answers::bill, &Bill::terminals),
      field("routers", "routers", "", &Answers::bill, &Bill::routers),
      field("cables", "", "", &Answers::bill, &Bill::cables),
      field("ports", "", "", &Answers::bill, &Bill::ports),
  };
  return fields;
}

bool Record::is_outdated() const {
  if (revision >= 4) return false;
  // Revisions 2 to 4 corrected the readers of files, the simulator, the order of a collective's messages, and the worst
  // case of adaptive routings. Revision 3 corrected the latency model.
  if (!subject.inputs.empty() || subject.runs("simulate") || (revision < 3 && subject.runs("latency"))) return true;
  const std::string pattern = spec_name(subject.value("traffic"));
  return pattern == "collective" ||
         (pattern == "worst-case" && !Routing(subject.value("routing")).algorithm().is_oblivious());
}

bool Record::is_possible() const {
  const auto cell = [&](const char* key) -> const Cell& {
    return results[std::ranges::find(result_fields(), key, &ResultField::key) - result_fields().begin()];
  };
  const auto has = [&](const char* key) { return !cell(key).is_none(); };
  const auto number = [&](const char* key) { return has(key) ? cell(key).number() : NAN; };
  const auto exceeds = [&](const char* key, const char* bound) { return number(key) > number(bound) * (1 + 1e-4); };
  const auto names = [&](const char* key, const auto& choices) {
    return !has(key) || std::ranges::count(names_of(choices), cell_text(cell(key))) > 0;
  };
  if (seconds < 0 || time_limit.value_or(1) <= 0 || number("minimal_fraction") > 1.001) return false;
  if (status != Status::ok) return true;
  if (!subject.value("job").empty())
    return has("job_throughputs") == subject.runs("lp") && has("job_accepted") == subject.runs("simulate");
  const bool by_fabric = cell_text(cell("limited_by")) == name_of(throughput::limit_choices, Limit::fabric);
  const bool lp_holds = number("throughput") > 0 && has("limited_by") && !exceeds("throughput", "fabric_throughput") &&
                        !exceeds("fabric_throughput", "upper_bound") &&
                        (!by_fabric || (has("fabric_throughput") && !exceeds("fabric_throughput", "throughput")));
  const bool simulation_holds =
      has(subject.value("load").empty() ? "saturation" : "accepted") && !exceeds("saturation_low", "saturation_high");
  return has("terminals") && (lp_holds || !subject.runs("lp")) && (simulation_holds || !subject.runs("simulate")) &&
         names("limited_by", throughput::limit_choices) && names("sim_status", sim::simulation_status_choices);
}

}  // namespace loadline::study
