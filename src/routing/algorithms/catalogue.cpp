#include <algorithm>

#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "routing/options.hpp"

namespace loadline::routing {

// The one list, in the order of help and tables. Each is a function of this folder that returns a `Definition`.
#define LOADLINE_ROUTINGS(ROUTING) \
  ROUTING(min_routing)             \
  ROUTING(valiant_routing)         \
  ROUTING(romm_routing)            \
  ROUTING(rlb_routing)             \
  ROUTING(static_routing)          \
  ROUTING(ecmp_routing)            \
  ROUTING(tables_routing)          \
  ROUTING(min_adaptive_routing)    \
  ROUTING(ugal_routing)            \
  ROUTING(optimal_routing)         \
  ROUTING(ugal_l_routing)          \
  ROUTING(par_routing)             \
  ROUTING(omniwar_routing)         \
  ROUTING(duato_routing)

#define LOADLINE_DECLARE(function) Definition function();
#define LOADLINE_CALL(function) function(),
LOADLINE_ROUTINGS(LOADLINE_DECLARE)

std::vector<Definition>& definitions() {
  static std::vector<Definition> all = {LOADLINE_ROUTINGS(LOADLINE_CALL)};
  return all;
}

namespace {

/// The routing's name, with those of `keys` that it has and that differ from their defaults.
std::string spec_with(const Definition& definition, const Settings& keys) {
  std::vector<std::string> changed;
  for (const Parameter& key : definition.keys) {
    if (keys.declares(key.name) && keys.given(key.name) && keys.text(key.name) != key.fallback)
      changed.push_back(key.name + "=" + keys.text(key.name));
  }
  return definition.name + (changed.empty() ? "" : ":" + joined(changed, ","));
}

}  // namespace

std::vector<std::string> routing_names() {
  std::vector<std::string> names;
  for (const Definition& definition : definitions()) names.push_back(definition.name);
  return names;
}

Algorithm make_algorithm(std::string_view spec, std::string_view minimal, std::uint64_t seed) {
  const std::string name = spec_name(spec);
  const auto definition = std::ranges::find_if(definitions(), [&](const Definition& one) {
    return one.name == name || std::ranges::count(one.other_names, name) > 0;
  });
  if (definition == definitions().end()) {
    if (name.find(',') != std::string::npos)
      refuse("'{}' is a list; give one routing, with any keys after a colon, as in ugal:via=groups,max-hops=5", spec);
    std::vector<std::string> names = routing_names();
    for (const Definition& one : definitions())
      names.insert(names.end(), one.other_names.begin(), one.other_names.end());
    refuse("{}", unknown_name("routing", name, names));
  }
  const Settings keys = spec_settings(spec, definition->keys);
  Algorithm algorithm = definition->make(keys);
  algorithm.name = definition->name;
  algorithm.summary = definition->summary;
  algorithm.spec = spec_with(*definition, keys);
  algorithm.networks = definition->networks;
  algorithm.minimal = canonical_minimal_set(minimal);
  if (std::string file = path_file_of(algorithm.minimal); !file.empty()) algorithm.files.push_back(std::move(file));
  algorithm.seed = seed;
  if (!algorithm.stand_in.empty())
    algorithm.stand_in = spec_with(*std::ranges::find(definitions(), algorithm.stand_in, &Definition::name), keys);
  return algorithm;
}

std::string enumerator_name(Routing routing) {
  constexpr const char* names[] = {"min",  "valiant", "romm",   "rlb", "min-adaptive",
                                   "ugal", "optimal", "ugal-l", "par", "duato"};
  return names[static_cast<std::size_t>(routing)];
}

void read_routing(const Settings& settings, std::string& routing_spec, std::string& minimal_spec) {
  const auto read = [&](std::string_view key, const auto& take) {
    try {
      if (settings.declares(key)) take(settings.text(key));
    } catch (const InputError& error) {
      refuse("{}: {}", settings.place(key), error.what());
    }
  };
  read("routing", [&](const std::string& text) { routing_spec = make_algorithm(text).spec; });
  read("minimal", [&](const std::string& text) { minimal_spec = canonical_minimal_set(text); });
}

}  // namespace loadline::routing
