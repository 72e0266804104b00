#pragma once

#include <functional>
#include <iosfwd>

#include "analysis/scenario.hpp"
#include "commands/outputs.hpp"
#include "core/deadline.hpp"
#include "loadline/commands.hpp"
#include "report/charts/page.hpp"
#include "topology/unknowns.hpp"

namespace loadline::commands {

using Figures = std::vector<charts::Figure>;

/// One run of a command: its checked options, its clock, what it builds and where it writes.
class Invocation {
 public:
  /// Throws InputError if `options` do not fit the command.
  Invocation(const Command& command, const Options& options, const RunControl& control);

  Settings settings;                  ///< The values of a list are joined by commas.
  std::vector<std::string> operands;  ///< Every operand's values, in order.
  const Deadline deadline;
  Outputs outputs;  ///< Holds every output file that an option names. A command adds those of a folder.
  /// What the command needs to know of the network. Set it before the first call of `network`.
  topology::Need needs = topology::Need::speeds;

  RunControl control() const { return deadline.remaining(); }

  /// These are built once, unless the caller gave them built.
  const Topology& network();
  const analysis::Workload& workload();
  /// Whether the caller gave ‹topology› or ‹traffic› built, so that its text is only a label.
  bool is_built(const std::string& key) const;
  /// Whether the traffic is from a search that was stopped, so that no result on it is the one that was asked for.
  bool is_cut_short() const { return is_cut_short_; }
  /// What the network and the traffic say of themselves.
  std::vector<std::string> input_notes() const;
  void attach_inputs(Report& report) const;

  /// These do nothing unless the option was given.
  void write(const std::string& key, const std::function<void(std::ostream&)>& content) const;
  void write_table(const std::string& key, const Table& table) const;
  /// Writes the page that ‹report› names, and the first figure to ‹svg› if the command has that, with its data
  /// beside it. Figures that name no subject get the options that the results depend on. The page opens with
  /// `finding`, which must have its answer.
  void publish(const std::string& title, const Report& report, const std::function<Figures()>& draw,
               const charts::Finding& finding) const;
  /// Draws them for good, in the style that was asked for.
  void finish(Figures& figures) const;

 private:
  /// Returns the text of each of the value's items, or the label of one that is built.
  std::vector<std::string> take(const Parameter& parameter, const OptionValue& given, const std::string& place);
  void claim_output(const Parameter& parameter, const std::string& path);
  std::string subject() const;

  std::optional<Topology> network_;
  std::shared_ptr<const analysis::Workload> workload_;
  std::shared_ptr<analysis::BuiltInputs> built_ = std::make_shared<analysis::BuiltInputs>();
  bool is_cut_short_ = false;
};

Parameter topology_operand();
Parameter report_parameter();
/// The specs of a list. A comma before `key=value` stays inside its spec.
std::vector<std::string> specs_in(const Settings& settings, std::string_view key);
inline std::vector<Field> operator+(std::vector<Field> first, const std::vector<Field>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}
using loadline::operator+;
/// Adds fields such as those of `quantities`.
Report& add_fields(Report& report, const std::vector<Field>& fields);
/// Adds the key `status`, and marks the report if it is "stopped".
inline Report& add_status(Report& report, bool stopped) {
  return report.field("status", stopped ? "status" : "", stopped ? "stopped" : "solved").stopped_if(stopped);
}
/// Adds the key `gbps`, which is `flits_per_cycle` in Gb/s, if the network knows its unit.
void add_gbps(Report& report, const Topology& topology, double flits_per_cycle);
/// The fields of the first row name the table's columns, with their units where those are short.
void add_row(Table& table, std::vector<Field> fields, const std::vector<Field>& more = {});
/// The minimal set that was used and the model. The text form shows them only where they matter.
void add_paths_and_model(Report& report, const Topology& topology, const analysis::Scenario& scenario);
/// For a figure's subject, as in "ugal routing (minimal ksp:k=4, model 3)".
std::string routing_text(const analysis::Scenario& scenario);
/// The routing, its model, the throughput and what limits it; and the report's `loads` and `prices`.
void add_answer(Report& report, const Topology& topology, const analysis::Scenario& scenario, const Throughput& result);
/// That answer as the sentence with which a page opens.
std::string throughput_sentence(const Report& report, bool stopped);
void keep_channels(Report& report, const Throughput& result);
/// Says what the model's bounds are bounds of.
void note_model(Report& report, const analysis::Scenario& scenario);
/// Says that what is shown is the optimum with the fewest hops.
void note_fewest_hops(Report& report, const analysis::Scenario& scenario);

Command throughput_command();
Command topology_command();
Command traffic_command();
Command list_command();
Command simulate_command();
Command check_command();
Command latency_command();
Command explain_command();
Command paths_command();
Command rates_command();
Command table_command();
Command picture_command();
Command compare_command();
Command design_command();
Command study_command();
Command report_command();
Command collective_time_command();
Command collective_plan_command();
Command collective_step_command();
std::vector<Command> selection_commands();

}  // namespace loadline::commands
