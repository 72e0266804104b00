#include "bridge/catalogue.hpp"

#include "commands/invocation.hpp"
#include "core/error.hpp"
#include "report/pictures/pictures.hpp"
#include "routing/paths.hpp"
#include "sim/options.hpp"
#include "throughput/names.hpp"
#include "topology/failures.hpp"
#include "topology/families/family.hpp"
#include "topology/formats/formats.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/patterns/pattern.hpp"
#include "traffic/specs.hpp"

namespace loadline::lab {
namespace {

/// Leaves out what names a file to write.
Json parameter_list(const std::vector<Parameter>& parameters) {
  Json list = Json::array();
  for (const Parameter& one : parameters) {
    if (one.output != Parameter::Output::none) continue;
    Json& entry = list.emplace_back();
    entry["name"] = one.name;
    entry["valueName"] = one.value_name;
    entry["help"] = spelled(one.help);
    entry["fallback"] = one.fallback;
    entry["choices"] = one.choices;
  }
  return list;
}

Json form(std::string_view name, std::string_view summary, const std::vector<Parameter>& keys = {},
          std::span<const std::string> examples = {}) {
  Json entry;
  entry["name"] = name;
  entry["summary"] = spelled(summary);
  entry["keys"] = parameter_list(keys);
  entry["example"] = examples.empty() ? name : examples.front();
  return entry;
}

/// `Record` is `Family` or `Pattern`.
template <class Record>
Json spec_kind(const std::vector<Record>& records, const std::vector<topology::Preset>& presets,
               const std::vector<Parameter>& file_keys, const std::vector<Parameter>& common_keys) {
  Json kind;
  for (const Record& one : records) kind["forms"].push_back(form(one.name, one.summary, one.parameters, one.examples));
  kind["forms"].push_back(form("file", "a file of your own", file_keys));
  for (const topology::Preset& one : presets) kind["presets"].push_back(form(one.name, one.description));
  kind["commonKeys"] = parameter_list(common_keys);
  return kind;
}

Json routing_kind() {
  Json kind;
  for (const routing::Definition& one : routing::definitions()) {
    Json entry = form(one.name, one.summary, one.keys);
    entry["hasLp"] = Routing(one.name).algorithm().has_lp();
    kind["forms"].push_back(entry);
  }
  kind["presets"] = kind["commonKeys"] = Json::array();
  return kind;
}

template <class Value, std::size_t N>
Json meanings(const Choice<Value> (&choices)[N]) {
  Json found;
  for (const Choice<Value>& choice : choices) found[std::string(choice.name)] = spelled(choice.help);
  return found;
}

}  // namespace

Json catalogue() {
  Json all;
  all["version"] = version();
  all["specs"]["topology"] = spec_kind(topology::families(), topology::topology_presets(),
                                       topology::topology_file_parameters(), topology::common_topology_parameters());
  all["specs"]["traffic"] = spec_kind(traffic::patterns(), traffic::traffic_presets(),
                                      traffic::traffic_file_parameters(), traffic::common_traffic_parameters());
  all["specs"]["routing"] = routing_kind();
  for (const auto make : {commands::throughput_command, commands::explain_command, commands::simulate_command}) {
    const commands::Command command = make();
    // The page has one solver, and shows one job and no long lists.
    all["commands"][command.name] = parameter_list(
        without(command.operands + command.options + commands::common_options(), {"solver", "job", "details"}));
  }
  all["meanings"]["model"] = meanings(throughput::model_choices);
  all["meanings"]["minimal"] = meanings(routing::minimal_set_choices);
  all["meanings"]["router"] = meanings(sim::router_choices);
  for (int step = 0; step <= pictures::heat_steps; ++step)
    all["heat"].push_back(charts::heat_colour(1.0 * step / pictures::heat_steps));
  return all;
}

}  // namespace loadline::lab
