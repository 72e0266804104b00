#include <algorithm>

#include "commands/invocation.hpp"
#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "routing/algorithms/cost.hpp"
#include "routing/paths.hpp"
#include "throughput/names.hpp"
#include "topology/families/family.hpp"
#include "topology/formats/formats.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/patterns/pattern.hpp"
#include "traffic/specs.hpp"

namespace loadline::commands {
namespace {

Table key_table(std::string key, std::string_view title, const std::vector<Parameter>& parameters) {
  Table table{std::move(key),
              spelled(title),
              {{"key", "key"}, {"value", "value"}, {"default", "default"}, {"help", "meaning"}}};
  for (const Parameter& one : parameters)
    table.rows.push_back({one.name, one.value_name, one.fallback, spelled(one.help)});
  return table;
}

/// `Record` is `Family` or `Pattern`.
template <class Record>
Table record_table(std::string key, std::string_view title, const std::vector<Record>& records) {
  Table table{std::move(key), spelled(title), {{"name", "name"}, {"example", "example"}, {"summary", "what it is"}}};
  for (const Record& one : records)
    table.rows.push_back({one.name, one.examples.empty() ? one.name : one.examples[0], one.summary});
  return table;
}

template <class Value, std::size_t N>
Table choice_table(std::string key, std::string_view title, const Choice<Value> (&choices)[N]) {
  Table table{std::move(key), spelled(title), {{"name", "name"}, {"summary", "what it is"}}};
  for (const auto& choice : choices) table.rows.push_back({std::string(choice.name), spelled(choice.help)});
  return table;
}

Table routing_table() {
  Table table{"routings",
              spelled("Routings (‹routing›)"),
              {{"name", "name"}, {"summary", "what it is"}, {"engines", "engines"}, {"networks", "needs"}}};
  for (const routing::Definition& one : routing::definitions()) {
    const routing::Algorithm algorithm = Routing(one.name).algorithm();
    const char* const engines = !algorithm.has_lp() ? "simulator" : algorithm.has_router() ? "LP, simulator" : "LP";
    table.rows.push_back({one.name, one.summary, engines, one.networks.description});
  }
  return table;
}

Table routing_key_table() {
  std::vector<Parameter> keys;
  std::vector<std::vector<std::string>> takers;
  for (const routing::Definition& one : routing::definitions()) {
    for (const Parameter& key : one.keys) {
      const std::size_t at = std::ranges::find(keys, key.name, &Parameter::name) - keys.begin();
      if (at == keys.size()) keys.push_back(key);
      takers.resize(keys.size());
      takers[at].push_back(one.name);
    }
  }
  Table table = key_table("routing_keys", "Keys of routings, as in ugal:via=groups,max-hops=5", keys);
  table.columns.push_back({"routings", "of"});
  for (std::size_t at = 0; at < keys.size(); ++at) table.rows[at].emplace_back(joined(takers[at]));
  return table;
}

Table minimal_set_table() {
  Table table = choice_table("minimal_sets", "Minimal sets (‹minimal›)", routing::minimal_set_choices);
  table.rows.push_back({"ksp:k=N", "the N shortest paths that visit no router twice"});
  table.rows.push_back({"FILE", "one path on each line: [weight:] router router ..."});
  return table;
}

Table preset_table(std::string key, std::string_view title, const std::vector<topology::Preset>& presets) {
  Table table{std::move(key), spelled(title), {{"name", "name"}, {"spec"}, {"summary", "what it is"}, {"source"}}};
  for (const topology::Preset& one : presets) table.rows.push_back({one.name, one.spec, one.description, one.source});
  return table;
}

/// What `loadline list NAME` prints.
struct Topic {
  std::string name;
  Report report;
};

std::vector<Topic> overview_topics() {
  return {
      {"families",
       Report()
           .table(record_table("families", "Families", topology::families()))
           .table(key_table("topology_keys", "Keys of every topology", topology::common_topology_parameters()))},
      {"patterns",
       Report()
           .table(record_table("patterns", "Patterns (‹traffic›)", traffic::patterns()))
           .table(key_table("traffic_keys", "Keys of every pattern", traffic::common_traffic_parameters()))
           .note("A step of a collective is a pattern too: collective:op=allreduce,algorithm=ring,step=1.")},
      {"routings",
       Report()
           .table(routing_table())
           .table(routing_key_table())
           .table(choice_table("readings", "What cost=(...) can read of a candidate path", routing::reading_choices))
           .table(minimal_set_table())},
      {"models", Report().table(choice_table("models", "UGAL models (‹model›)", throughput::model_choices))},
      {"presets", Report()
                      .table(preset_table("topology_presets", "Preset topologies", topology::topology_presets()))
                      .table(preset_table("traffic_presets", "Preset patterns", traffic::traffic_presets()))},
  };
}

Report named(const std::string& name, const std::string& summary) {
  return Report().field("name", "name", name).field("summary", "what it is", summary);
}

template <class Record>
void add_topics(std::vector<Topic>& topics, const std::vector<Record>& records, const std::vector<Parameter>& common,
                const std::vector<topology::Preset>& presets) {
  for (const Record& one : records) {
    Report report = named(one.name, one.summary).field("examples", "examples", joined(one.examples, "  "));
    topics.push_back({one.name, report.table(key_table("keys", "Keys", one.parameters + common))});
  }
  for (const topology::Preset& one : presets) {
    Report report = named(one.name, one.description).field("spec", "stands for", one.spec);
    topics.push_back({one.name, report.field("source", "source", one.source)});
  }
}

Report run_list(Invocation& call) {
  Ambient of_all_commands = ambient;
  of_all_commands.options = {};
  const AmbientScope entered(of_all_commands);
  std::vector<Topic> topics = overview_topics();
  Report all;
  for (const Topic& topic : topics) {
    for (const Report::Item& item : topic.report.items()) {
      if (const auto* one = std::get_if<Table>(&item)) all.table(*one);
    }
    all.notes(topic.report.notes());
  }
  topics.push_back(
      {"all",
       all.note("`loadline list NAME` shows the keys of a family, a pattern or a routing, or a preset's source.")});
  topics.push_back(
      {"file", Report()
                   .table(key_table("topology_keys", "Keys of a topology file", topology::topology_file_parameters()))
                   .table(key_table("traffic_keys", "Keys of a traffic file", traffic::traffic_file_parameters()))});
  add_topics(topics, topology::families(), topology::common_topology_parameters(), topology::topology_presets());
  add_topics(topics, traffic::patterns(), traffic::common_traffic_parameters(), traffic::traffic_presets());
  for (const routing::Definition& one : routing::definitions())
    topics.push_back({one.name, named(one.name, one.summary).table(key_table("keys", "Keys", one.keys))});
  std::vector<std::string> names(topics.size());
  std::ranges::transform(topics, names.begin(), &Topic::name);
  return topics[call.settings.position("what", names)].report;
}

}  // namespace

Command list_command() {
  return {
      .name = "list",
      .summary = "List the families, patterns, routings, models and presets",
      .operands = {{"what", "WHAT", "families, patterns, routings, models, presets, file, or one name", "all"}},
      .body = run_list,
  };
}

}  // namespace loadline::commands
