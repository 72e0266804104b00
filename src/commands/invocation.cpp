#include "commands/invocation.hpp"

#include <algorithm>
#include <cstring>
#include <ostream>

#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "routing/paths.hpp"
#include "study/quantities.hpp"

namespace loadline {

OptionValue::OptionValue(double number) : OptionValue(fmt::format("{}", number)) {}

Options& Options::set(const std::string& name, OptionValue value) {
  values_.insert_or_assign(name, std::move(value));
  return *this;
}

}  // namespace loadline

namespace loadline::commands {
namespace {

/// Where the data of the figure at `path` goes. A stream or a device has no place beside it.
std::string data_file_of(const std::string& path) { return lower_case(path).ends_with(".svg") ? path + ".csv" : ""; }

/// The name of a built network in a list, with its position added unless that name is its alone.
std::string network_label(const OptionValue& list, std::size_t position) {
  const auto name_of_item = [](const OptionValue::Item& item) -> std::string {
    if (const auto* text = std::get_if<std::string>(&item)) return *text;
    const auto* network = std::get_if<Topology>(&item);
    return network == nullptr || network->parts().name.empty() ? "graph" : network->parts().name;
  };
  const std::string name = name_of_item(list.items[position]);
  const bool is_own = name != "graph" && std::ranges::count(list.items, name, name_of_item) == 1;
  return is_own ? name : fmt::format("{} {}", name, position + 1);
}

}  // namespace

Invocation::Invocation(const Command& command, const Options& options, const RunControl& control)
    : settings("", command.operands + command.options + common_options()), deadline(control) {
  std::vector<std::string> names;
  for (const Parameter& parameter : settings.parameters()) names.push_back(parameter.name);
  std::map<std::string, std::vector<std::string>> labels;
  for (const auto& [name, value] : options.values()) {
    const std::size_t at = std::ranges::find(names, name) - names.begin();
    if (at == names.size()) refuse("{}: {}", command.name, unknown_name("option", name, names));
    labels[name] = take(settings.parameters()[at], value, at < command.operands.size() ? command.name : "");
  }
  for (const Parameter& operand : command.operands) {
    if (!settings.given(operand.name) && operand.fallback.empty())
      refuse("{}: {} is missing; give {}", command.name, operand.value_name, operand.help);
    std::ranges::copy(labels[operand.name], std::back_inserter(operands));
  }
  settings.validate();
}

std::vector<std::string> Invocation::take(const Parameter& parameter, const OptionValue& given,
                                          const std::string& place) {
  const std::string& name = parameter.name;
  const bool is_single = given.items.size() == 1 && !parameter.is_list();
  std::vector<std::string> labels;
  std::any built;
  for (const OptionValue::Item& item : given.items) {
    const auto* network = std::get_if<Topology>(&item);
    const auto* matrix = std::get_if<Demand>(&item);
    const auto* stream = std::get_if<std::ostream*>(&item);
    if (network != nullptr || matrix != nullptr) built = built_;
    if (const auto* text = std::get_if<std::string>(&item)) {
      labels.push_back(*text);
      if (parameter.output != Parameter::Output::none) claim_output(parameter, *text);
    } else if (network != nullptr && name == "topology" && is_single) {
      network_ = *network;
      labels.push_back(network->parts().name.empty() ? "the given network" : network->parts().name);
    } else if (network != nullptr && name == "topologies") {
      labels.push_back(network_label(given, labels.size()));
      built_->networks.emplace(labels.back(), *network);
    } else if (matrix != nullptr && (name == "traffic" || name == "job") && (is_single || parameter.is_list())) {
      labels.push_back(is_single ? "the given" : fmt::format("matrix {}", labels.size() + 1));
      built_->matrices.emplace(labels.back(), *matrix);
    } else if (const auto* set = std::get_if<MinimalSet>(&item); set != nullptr && name == "minimal" && is_single) {
      labels.push_back(set->spec());
      built = *set;
    } else if (const auto* seats = std::get_if<Placement>(&item); seats != nullptr && is_single) {
      if (seats->empty()) continue;
      labels.push_back(seats->spec());
      built = *seats;
    } else if (stream != nullptr && parameter.output == Parameter::Output::file && is_single) {
      outputs.add_stream(name, **stream);
      labels.emplace_back("-");
    } else {
      refuse("‹{}› takes no built object and no stream; give it as text: {}", name, parameter.help);
    }
  }
  if (!labels.empty()) settings.set_built(name, joined(labels, ","), std::move(built), place);
  return labels;
}

void Invocation::claim_output(const Parameter& parameter, const std::string& path) {
  const std::string& name = parameter.name;
  if (path == "-")
    refuse("‹{}› needs a name here, and - stands for standard output; write ./- if that is the name", name);
  if (parameter.output != Parameter::Output::file) return;
  require_writable_file(path);
  outputs.add_file(name, path);
  if (name == "svg" && !data_file_of(path).empty()) outputs.add_file(name, data_file_of(path));
}

bool Invocation::is_built(const std::string& key) const {
  return settings.declares(key) && settings.built<decltype(built_)>(key) != nullptr;
}

const Topology& Invocation::network() {
  if (!network_) network_ = topology::open_topology(settings.text("topology"), settings.integer("seed", 0, INT64_MAX));
  topology::require_known(*network_, needs);
  return *network_;
}

const analysis::Workload& Invocation::workload() {
  if (workload_) return *workload_;
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  workload_ = std::make_shared<analysis::Workload>(
      analysis::Workload{network(), analysis::build_demand(network(), scenario, control())});
  is_cut_short_ = analysis::is_worst_case(scenario.traffic) && deadline.should_stop();
  return *workload_;
}

std::vector<std::string> Invocation::input_notes() const {
  std::vector<std::string> notes = network_.value().parts().notes;
  if (workload_) notes.insert(notes.end(), workload_->demand.notes().begin(), workload_->demand.notes().end());
  return notes;
}

void Invocation::attach_inputs(Report& report) const {
  report.stopped_if(is_cut_short_).network = network_;
  if (workload_) report.demand = {workload_, &workload_->demand};
}

void Invocation::write(const std::string& key, const std::function<void(std::ostream&)>& content) const {
  if (settings.given(key)) outputs.write(key, settings.text(key), content);
}

void Invocation::write_table(const std::string& key, const Table& table) const {
  write(key, [&](std::ostream& out) { write_csv(out, table); });
}

std::string Invocation::subject() const {
  static const std::vector<std::string> unsaid{"threads",  "time-limit", "details", "show",       "load", "solver",
                                               "simulate", "all",        "extra",   "no-optimal", "bare"};
  const auto is_set = [&](std::string_view key) {
    return settings.declares(key) && !settings.optional_text(key).empty();
  };
  const bool has_model =
      is_set("model") &&
      (!is_set("routing") || std::ranges::any_of(specs_in(settings, "routing"), [](const std::string& spec) {
        return Routing(spec).for_lp().algorithm().has_model();
      }));
  std::vector<std::string> parts;
  for (const Parameter& option : settings.parameters()) {
    const std::string& key = option.name;
    if (option.output != Parameter::Output::none || std::ranges::count(unsaid, key) > 0) continue;
    if (key == "model") {
      if (has_model) parts.push_back("model " + settings.text("model"));
      continue;
    }
    const bool is_always_said = key == "routing" || (workload_ && (key == "traffic" || key == "router"));
    if (!settings.given(key) && !(is_always_said && is_set(key))) continue;
    const auto bytes = key == "bytes" ? parse_number(settings.text(key)) : std::nullopt;
    if (key == "bytes" && settings.text(key).find_first_of(",.") != std::string::npos) continue;  // It is an axis.
    const std::string value = bytes ? charts::bytes_text(*bytes) : charts::shortened(settings.text(key));
    if (key == "topology" || bytes || option.is_switch()) {
      parts.push_back(option.is_switch() ? key : value);
    } else {
      const bool name_follows = key == "traffic" || key == "routing";
      parts.push_back(fmt::format("{} {}", name_follows ? value : key, name_follows ? key : value));
    }
  }
  return joined(parts, "; ");
}

void Invocation::finish(Figures& figures) const {
  for (charts::Figure& figure : figures) figure.is_bare = settings.flag("bare");
  charts::finish_figures(figures, subject());
}

void Invocation::publish(const std::string& title, const Report& report, const std::function<Figures()>& draw,
                         const charts::Finding& finding) const {
  const bool draws_one = settings.declares("svg") && settings.given("svg");
  if (!draws_one && !settings.given("report")) return;
  Figures figures = draw();
  finish(figures);
  if (draws_one) {
    write("svg", [&](std::ostream& out) { out << figures.at(0).svg; });
    const std::string data_file = data_file_of(settings.text("svg"));
    if (!data_file.empty()) write_file(data_file, [&](std::ostream& out) { out << figures[0].data; });
  }
  write("report", [&](std::ostream& out) { charts::write_page(out, title, report, figures, finding); });
}

std::string throughput_sentence(const Report& report, bool stopped) {
  const std::string& limit = report.at("limited_by").text();
  return fmt::format("The network {} {} flits per cycle for the busiest sender, limited by {}.",
                     stopped ? "carries at least" : "saturates at", charts::spoken(report.at("throughput")),
                     limit == "fabric" ? "its channels" : "the terminals' " + limit);
}

Parameter topology_operand() {
  return {"topology", "TOPOLOGY", "family:key=value,..., a preset or a file; `loadline list` shows them"};
}

Parameter report_parameter() {
  return output_file({"report", "F.html", "also write the result, with its plots, as a web page that works offline"});
}

std::vector<std::string> specs_in(const Settings& settings, std::string_view key) {
  std::vector<std::string> specs = split_spec_list(settings.text(key));
  if (specs.empty()) refuse("{} is empty; give at least one value", settings.place(key));
  return specs;
}

Report& add_fields(Report& report, const std::vector<Field>& fields) {
  for (const Field& field : fields) report.field(field.key, field.label, field.value, field.unit);
  return report;
}

void add_gbps(Report& report, const Topology& topology, double flits_per_cycle) {
  if (const auto unit = topology.parts().gbps) add_fields(report, {quantities::gbps(flits_per_cycle * *unit)});
}

void add_row(Table& table, std::vector<Field> fields, const std::vector<Field>& more) {
  fields.insert(fields.end(), more.begin(), more.end());
  auto& row = table.rows.emplace_back();
  for (const Field& field : fields) {
    const bool names_unit = !field.label.empty() && !field.unit.empty() && field.unit.size() <= std::strlen("Gb/s");
    const std::string heading = std::string(trimmed(field.label)) + (names_unit ? " (" + field.unit + ")" : "");
    if (table.rows.size() == 1) table.columns.push_back({field.key, heading});
    row.push_back(field.value);
  }
}

}  // namespace loadline::commands
