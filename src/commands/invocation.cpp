#include "commands/invocation.hpp"

#include <algorithm>
#include <ostream>

#include "analysis/worst_case/worst_case.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "report/charts/page.hpp"

namespace loadline {

OptionValue::OptionValue(double number) : OptionValue(fmt::format("{}", number)) {}

Options& Options::set(const std::string& name, OptionValue value) {
  values_.insert_or_assign(name, std::move(value));
  return *this;
}

}  // namespace loadline

namespace loadline::commands {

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

void Invocation::warn(std::string_view line) const {
  if (const auto log = control().log) log(spelled(line));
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

void Invocation::publish(const std::string& title, const Report& report, const std::function<Figures()>& draw) const {
  const bool draws_one = settings.declares("svg") && settings.given("svg");
  if (!draws_one && !settings.given("report")) return;
  const Figures figures = draw();
  if (draws_one) write("svg", [&](std::ostream& out) { out << figures.at(0).svg; });
  write("report", [&](std::ostream& out) { charts::write_page(out, title, report, figures); });
}

Parameter topology_operand() {
  return {"topology", "TOPOLOGY", "family:key=value,..., a preset or a file; `loadline list` shows them"};
}

Parameter report_parameter() {
  return output_file({"report", "F.html", "also write the result, with its plots, as a web page that works offline"});
}

std::vector<std::string> specs_in(const Settings& settings, std::string_view key) {
  std::vector<std::string> specs;
  const std::string text = settings.text(key);
  for (const std::string_view piece : split(text, ',')) {
    if (!specs.empty() && piece.find('=') < piece.find(':')) {
      specs.back().append(",").append(piece);
    } else {
      specs.emplace_back(trimmed(piece));
    }
  }
  return specs;
}

}  // namespace loadline::commands
