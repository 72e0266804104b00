// Parses the specs of the two public values, `Routing` and `MinimalSet`.
#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "routing/paths.hpp"

namespace loadline {
namespace {

constexpr std::string_view file_prefix = "file:path=";

const routing::Definition& definition_of(std::string_view spec) {
  const std::string name = spec_name(spec);
  std::vector<std::string> names = routing::routing_names();
  for (const routing::Definition& one : routing::definitions()) {
    if (one.name == name || std::ranges::count(one.other_names, name) > 0) return one;
    names.insert(names.end(), one.other_names.begin(), one.other_names.end());
  }
  if (name.find(',') != std::string::npos)
    refuse("'{}' is a list; give one routing, with any keys after a colon, as in ugal:via=groups,max-hops=5", spec);
  refuse("{}", unknown_name("routing", name, names));
}

/// The routing's name, with those of `keys` that it has and that differ from their defaults.
std::string spec_with(const routing::Definition& definition, const Settings& keys) {
  std::vector<std::string> changed;
  for (const Parameter& key : definition.keys) {
    if (keys.declares(key.name) && keys.given(key.name) && keys.text(key.name) != key.fallback)
      changed.push_back(key.name + "=" + keys.text(key.name));
  }
  return definition.name + (changed.empty() ? "" : ":" + joined(changed, ","));
}

}  // namespace

Routing::Routing(std::string_view spec) {
  const routing::Definition& definition = definition_of(spec);
  const Settings keys = spec_settings(spec, definition.keys);
  routing::Algorithm made = definition.make(keys);
  made.name = definition.name;
  made.summary = definition.summary;
  made.spec = spec_with(definition, keys);
  made.networks = definition.networks;
  if (made.stand_in && made.stand_in->spec() == made.stand_in->algorithm().name)
    made.stand_in = spec_with(definition_of(made.stand_in->spec()), keys);
  parsed_ = std::make_shared<const routing::Algorithm>(std::move(made));
}

#define LOADLINE_CONSTANT(constant, name)     \
  constinit const Routing Routing::constant { \
    []() -> const routing::Algorithm& {       \
      static const Routing parsed(name);      \
      return parsed.algorithm();              \
    }                                         \
  }
LOADLINE_CONSTANT(min, "min");
LOADLINE_CONSTANT(valiant, "valiant");
LOADLINE_CONSTANT(romm, "romm");
LOADLINE_CONSTANT(rlb, "rlb");
LOADLINE_CONSTANT(min_adaptive, "min-adaptive");
LOADLINE_CONSTANT(ugal, "ugal");
LOADLINE_CONSTANT(optimal, "optimal");
LOADLINE_CONSTANT(ugal_l, "ugal-l");
LOADLINE_CONSTANT(par, "par");
LOADLINE_CONSTANT(duato, "duato");

const std::string& Routing::spec() const { return algorithm().spec; }

Routing Routing::for_lp() const { return algorithm().has_lp() ? *this : algorithm().stand_in.value(); }

constinit const MinimalSet MinimalSet::automatic{Kind::automatic};
constinit const MinimalSet MinimalSet::dor{Kind::dor};
constinit const MinimalSet MinimalSet::hierarchical{Kind::hierarchical};
constinit const MinimalSet MinimalSet::shortest{Kind::shortest};

MinimalSet::MinimalSet(std::string_view spec) {
  const auto& choices = routing::minimal_set_choices;
  const std::string name = spec_name(spec);
  const auto* const named = std::ranges::find(choices, lower_case(trimmed(spec)), &Choice<Kind>::name);
  std::error_code ignored;
  if (named != std::end(choices)) {
    kind_ = named->value;
  } else if (name == "ksp") {
    kind_ = Kind::k_shortest;
    k_ = spec_settings(spec, {{"k", "N", "paths for each pair"}}).integer("k", 1, 4096);
  } else if (spec.find_first_of("./") != spec.npos || spec.starts_with(file_prefix) ||
             std::filesystem::exists(spec, ignored)) {
    source_ = std::make_shared<const Source>(Source{std::string(spec), ""});
  } else {
    std::vector<std::string> names = names_of(choices);
    names.emplace_back("ksp");
    refuse("{}; or name a file of paths",
           unknown_name("minimal set", std::ranges::count(names, name) > 0 ? spec : name, names));
  }
}

MinimalSet MinimalSet::listed(std::string name, std::string text) {
  MinimalSet set(Kind::listed);
  set.source_ = std::make_shared<const Source>(Source{std::move(name), std::move(text)});
  return set;
}

std::string MinimalSet::file() const {
  if (kind_ != Kind::file) return {};
  return source_->name.substr(source_->name.starts_with(file_prefix) ? file_prefix.size() : 0);
}

std::string MinimalSet::spec() const {
  if (kind_ == Kind::k_shortest) return fmt::format("ksp:k={}", k_);
  return source_ ? source_->name : name_of(routing::minimal_set_choices, kind_);
}

}  // namespace loadline
