#include "commands/invocation.hpp"

#include <algorithm>
#include <ostream>

#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "routing/paths.hpp"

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

}  // namespace

Invocation::Invocation(const Command& command, const Options& options, const RunControl& control)
    : settings("", command.operands + command.options + common_options()), deadline(control) {
  std::vector<std::string> names;
  for (const Parameter& parameter : settings.parameters()) names.push_back(parameter.name);
  for (const auto& [name, value] : options.values()) {
    const std::size_t at = std::ranges::find(names, name) - names.begin();
    if (at == names.size()) refuse("{}: {}", command.name, unknown_name("option", name, names));
    take(settings.parameters()[at], value, at < command.operands.size() ? command.name : "");
  }
  for (const Parameter& operand : command.operands) {
    if (!settings.given(operand.name)) {
      if (operand.fallback.empty())
        refuse("{}: {} is missing; give {}", command.name, operand.value_name, operand.help);
    } else if (const auto* texts = std::get_if<OptionValue::Texts>(&options.values().at(operand.name).value)) {
      operands.insert(operands.end(), texts->begin(), texts->end());
    }
  }
  settings.validate();
}

void Invocation::take(const Parameter& parameter, const OptionValue& given, const std::string& place) {
  const std::string& name = parameter.name;
  const auto* network = std::get_if<Topology>(&given.value);
  const auto* demand = std::get_if<std::shared_ptr<const Demand>>(&given.value);
  const auto* stream = std::get_if<std::ostream*>(&given.value);
  if (network != nullptr || demand != nullptr) built_.insert(name);
  if (const auto* texts = std::get_if<OptionValue::Texts>(&given.value)) {
    if (!texts->empty()) settings.set(name, joined(*texts, ","), place);
    if (parameter.output == Parameter::Output::none || !settings.given(name)) return;
    const std::string path = settings.text(name);
    if (path == "-")
      refuse("‹{}› needs a name here, and - stands for standard output; write ./- if that is the name", name);
    if (parameter.output == Parameter::Output::file) require_writable_file(path);
    if (parameter.output == Parameter::Output::file) outputs.add_file(name, path);
    if (name == "svg" && !data_file_of(path).empty()) outputs.add_file(name, data_file_of(path));
  } else if (network != nullptr && name == "topology") {
    network_ = *network;
    settings.set(name, network->parts().name.empty() ? "the given network" : network->parts().name, place);
  } else if (demand != nullptr && name == "traffic" && !parameter.is_list()) {
    given_demand_ = *demand;
    settings.set(name, "the given");
  } else if (stream != nullptr && parameter.output == Parameter::Output::file) {
    outputs.add_stream(name, **stream);
    settings.set(name, "-");
  } else {
    refuse("‹{}› takes no built object and no stream; give it as text: {}", name, parameter.help);
  }
}

const Topology& Invocation::network() {
  if (!network_) network_ = make_topology(settings.text("topology"), settings.integer("seed", 0, INT64_MAX));
  return *network_;
}

const analysis::Workload& Invocation::workload() {
  if (workload_) return *workload_;
  const analysis::Scenario scenario = analysis::scenario_from(settings);
  const std::size_t terminals = network().terminals().size();
  if (given_demand_ && settings.given("placement"))
    refuse("‹placement›: a built matrix is placed already; leave it out");
  if (given_demand_ && given_demand_->terminals() != terminals) {
    refuse("‹traffic›: the matrix has {} terminals, and the network {}; give a row for each terminal",
           given_demand_->terminals(), terminals);
  }
  workload_ = std::make_shared<analysis::Workload>(analysis::Workload{
      network(), given_demand_ ? *given_demand_ : analysis::build_demand(network(), scenario, control())});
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
  // A routing's keys can change the default model.
  std::vector<std::string> models;
  for (const std::string& spec : is_set("routing") ? specs_in(settings, "routing") : std::vector<std::string>{"ugal"}) {
    const routing::Algorithm solved = Routing(spec).for_lp().algorithm();
    if (!solved.has_model() || !is_set("model")) continue;
    const std::string model = solved.needs_draw() ? "draw" : settings.text("model");
    if (std::ranges::count(models, model) == 0) models.push_back(model);
  }
  std::vector<std::string> parts;
  for (const Parameter& option : settings.parameters()) {
    const std::string& key = option.name;
    if (option.output != Parameter::Output::none || std::ranges::count(unsaid, key) > 0) continue;
    if (key == "model") {
      if (!models.empty()) parts.push_back("model " + joined(models, " and "));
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

void add_row(Table& table, std::vector<Field> fields, const std::vector<Field>& more) {
  fields.insert(fields.end(), more.begin(), more.end());
  auto& row = table.rows.emplace_back();
  for (const Field& field : fields) {
    if (table.rows.size() == 1) table.columns.push_back({field.key, field.label});
    row.push_back(field.value);
  }
}

}  // namespace loadline::commands
