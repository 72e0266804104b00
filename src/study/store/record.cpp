#include "study/store/record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/spec.hpp"

namespace loadline::study {
namespace {

using quantities::Quantity;

/// The column of a quantity that is read from one part of the answers, where that part is there. A page shows it under
/// `heading` in place of its label.
template <class Source, class Part>
ResultField column(std::string_view engine, Part part, const Quantity<Source>& quantity,
                   const char* heading = nullptr) {
  const auto read = [part, read_part = quantity.read](const Answers& answers) {
    const auto& found = std::invoke(part, answers);
    return found ? read_part(*found) : Cell();
  };
  ResultField field{{quantity, quantity.zero, read}, engine};
  if (heading != nullptr) field.label = heading;
  return field;
}

/// For a key that two engines give, or that is derived from another.
ResultField prefixed(const char* prefix, ResultField field, const char* axis = nullptr) {
  if (axis != nullptr) field.axis = axis;
  field.key.insert(0, prefix);
  return field;
}

const Saturation* finished_search(const Answers& answers) {
  return answers.search && !answers.search->stopped ? &*answers.search : nullptr;
}

const Simulation* last_run(const Answers& answers) {
  if (finished_search(answers) != nullptr) return &answers.search->at_saturation;
  return answers.simulation ? &*answers.simulation : nullptr;
}

std::optional<SimulationStatus> simulation_status(const Answers& answers) {
  if (answers.search && !answers.search->deadlock.empty()) return SimulationStatus::deadlock;
  return answers.simulation ? std::optional(answers.simulation->status) : std::nullopt;
}

std::optional<LatencyStatistics> latencies(const Answers& answers) {
  return answers.simulation ? answers.simulation->latency : std::nullopt;
}

/// Among jobs, it is the least of theirs.
std::optional<Throughput> finished_solve(const Answers& answers) {
  if (answers.jobs && answers.jobs->least) return Throughput{.throughput = *answers.jobs->least};
  return answers.lp && !answers.lp->stopped ? std::optional<Throughput>(*answers.lp) : std::nullopt;
}

template <class Part, class Rate>
auto in_gbps(Part part, Rate rate) {
  return [=](const Answers& answers) {
    const auto found = part(answers);
    return found && answers.unit_gbps ? std::optional(std::invoke(rate, *found) * *answers.unit_gbps) : std::nullopt;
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

std::vector<ResultField> make_result_fields() {
  using namespace quantities;
  namespace solved = quantities::lp;
  using OfJobs = Quantity<JobAnswers>;
  constexpr auto jobs = &Answers::jobs;
  std::vector<ResultField> fields{
      column("", finished_solve, solved::throughput),
      column("", in_gbps(finished_solve, &Throughput::throughput), gbps, "Gb/s"),
      column("lp jobs", jobs,
             OfJobs(&JobAnswers::slowdown, {"slowdown", "worst slowdown", "", "Worst slowdown of a job (times)"})),
      column("lp jobs", jobs, OfJobs(by_job(&JobAnswers::throughputs), {"job_throughputs", "each job"})),
      column("lp jobs", jobs, OfJobs(by_job(&JobAnswers::alone), {"job_alone", "alone"})),
      column("simulate jobs", jobs, OfJobs(by_job(&JobAnswers::accepted), {"job_accepted", "each accepted"})),
      column("simulate jobs", jobs, OfJobs(by_job(&JobAnswers::latencies), {"job_latencies", "each latency"})),
      column("lp", &Answers::lp, solved::fabric_throughput),
      column("lp", &Answers::lp, solved::upper_bound, "upper bound"),
      column("lp", &Answers::lp, solved::limited_by),
      column("lp", &Answers::lp, solved::mean_hops, ""),
      column("lp", &Answers::lp, solved::minimal_fraction, ""),
      column("lp", &Answers::lp, solved::solver, ""),
      column("lp", &Answers::lp, solved::sampled),
      column("simulate", finished_search, quantities::search::saturation, "saturation"),
      prefixed("saturation_",
               column("simulate", in_gbps(finished_search, &Saturation::saturation), gbps, "saturation in Gb/s"),
               "Simulated saturation (Gb/s per terminal)"),
      column("simulate", &Answers::search, quantities::search::low, ""),
      column("simulate", &Answers::search, quantities::search::high, ""),
      prefixed("sim_", column("simulate", simulation_status, simulated::status, "simulation")),
      column("simulate", &Answers::simulation, simulated::accepted),
      column("simulate", latencies, quantities::latency::mean),
      column("simulate", latencies, quantities::latency::error, ""),
      column("simulate", latencies, quantities::latency::p99, ""),
      prefixed("sim_", column("simulate", last_run, simulated::mean_hops, "")),
      {{&Answers::model_latency, {"model_latency", "modelled latency", "", "Modelled latency (cycles)"}}, "latency"},
      {{&Answers::family, {"family"}}},
  };
  for (const Quantity<Bill>& count : bill_quantities) {
    const bool is_shown = count.key == "terminals" || count.key == "routers";
    if (count.key != "radix") fields.push_back(column("", &Answers::bill, count, is_shown ? nullptr : ""));
  }
  return fields;
}

}  // namespace

const std::vector<ResultField>& result_fields() {
  static const std::vector<ResultField> fields = make_result_fields();
  return fields;
}

const ResultField* result_named(std::string_view key) {
  const auto field = std::ranges::find(result_fields(), key, &ResultField::key);
  return field == result_fields().end() ? nullptr : &*field;
}

std::string axis_label(const std::string& key) {
  if (const ResultField* field = result_named(key); field != nullptr && !field->axis.empty()) return field->axis;
  static const TextMap labels{
      {"load", "Offered load (flits per cycle per terminal)"},
      {"fail_links", "Failed links (share of all links)"},
      {"fail_routers", "Failed routers (share of all routers)"},
      {"packet_flits", "Packet (flits)"},
      {"buffer_flits", "Buffer (flits for each VC)"},
      {"link_latency", "Link latency (cycles)"},
      {"bias", "Bias (flits)"},
  };
  return labels.contains(key) ? labels.at(key) : key;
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
  const auto has = [&](const char* key) { return !result(key).is_none(); };
  const auto number = [&](const char* key) { return has(key) ? result(key).number() : NAN; };
  const auto exceeds = [&](const char* key, const char* bound) { return number(key) > number(bound) * (1 + 1e-4); };
  const auto names = [&](const char* key, const auto& choices) {
    return !has(key) || std::ranges::count(names_of(choices), cell_text(result(key))) > 0;
  };
  if (seconds < 0 || time_limit.value_or(1) <= 0 || number("minimal_fraction") > 1.001) return false;
  if (status != Status::ok) return true;
  if (!subject.value("job").empty())
    return has("job_throughputs") == subject.runs("lp") && has("job_accepted") == subject.runs("simulate");
  const bool by_fabric = cell_text(result("limited_by")) == name_of(throughput::limit_choices, Limit::fabric);
  const bool lp_holds = number("throughput") > 0 && has("limited_by") && !exceeds("throughput", "fabric_throughput") &&
                        !exceeds("fabric_throughput", "upper_bound") &&
                        (!by_fabric || (has("fabric_throughput") && !exceeds("fabric_throughput", "throughput")));
  const bool simulation_holds =
      has(subject.value("load").empty() ? "saturation" : "accepted") && !exceeds("saturation_low", "saturation_high");
  return has("terminals") && (lp_holds || !subject.runs("lp")) && (simulation_holds || !subject.runs("simulate")) &&
         names("limited_by", throughput::limit_choices) && names("sim_status", sim::simulation_status_choices);
}

}  // namespace loadline::study
