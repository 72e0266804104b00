#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/settings.hpp"
#include "loadline/routing.hpp"
#include "routing/rule.hpp"

namespace loadline::routing {

class Forwarding;

/// Who chooses among a routing's paths.
enum class Chooser {
  nobody,                 ///< The path is drawn: the routing is oblivious.
  candidates,             ///< The source takes the best of the drawn candidates. A model is the LP for that.
  cheapest_minimal_path,  ///< The source may take any minimal path.
  cheapest_path,          ///< Any path at all, which only the LP can choose.
  routers_on_the_way,     ///< From what each sees by itself, which only the simulator can follow.
};

/// How many paths of each set are drawn for one packet.
struct CandidateCounts {
  std::uint32_t minimal = 1;
  std::uint32_t detours = 0;
};

/// The networks that a routing applies to.
struct Networks {
  bool (*contain)(const TopologyParts&) = nullptr;  ///< Null for all.
  std::string description;                          ///< Such as "a torus with no failures".
};

/// What a `Routing` does, apart from any network. Engines read this and `Paths`, and never test a routing's name.
struct Algorithm {
  // Which paths, with which chances.
  std::function<std::shared_ptr<const Detours>(const Paths&)> detours;  ///< Empty if it has only minimal paths.
  bool mixes_dimensions = false;  ///< On grids, its minimal set is every shortest path unless another is named.
  bool sprays = false;  ///< It has its own minimal set: each router divides evenly over its shortest next hops.
  /// For a routing that gives each pair of terminals one route, which then replaces the path sets in every engine.
  std::function<std::shared_ptr<const Forwarding>(const Paths&)> forwarding;
  std::vector<std::string> files;  ///< The files and folders that its keys name.

  // Who chooses among them.
  Chooser chooser = Chooser::nobody;
  CandidateCounts candidates;  ///< If the chooser draws none, this is for engines that can only draw.
  /// For `routers_on_the_way`: the nearest routing that the LP can solve. If it names no keys, it inherits them.
  std::optional<Routing> stand_in;

  // On what signal, and with which VCs.
  std::function<std::unique_ptr<const Rule>(const Paths&, double bias)> rule = candidate_rule;
  std::function<std::unique_ptr<const VcPlan>(const Paths&)> vc_plan = leg_plan;
  bool has_escape_vcs = false;  ///< It takes VCs hop by hop, by `EscapeRouting`.

  // The constructor of `Routing` fills in the rest.
  std::string name;
  std::string summary;
  std::string spec;  ///< The name, with the keys that differ from their defaults.
  Networks networks;

  bool is_oblivious() const { return chooser == Chooser::nobody; }
  bool has_lp() const { return chooser != Chooser::routers_on_the_way; }
  bool has_router() const { return chooser != Chooser::cheapest_path; }
  /// Whether its LP depends on the model.
  bool has_model() const { return chooser == Chooser::candidates; }
  /// Whether `Model::draw` is the only one that describes it.
  bool needs_draw() const { return has_model() && (candidates.minimal != 1 || candidates.detours != 1); }
  bool applies_to(const Topology& topology) const {
    return networks.contain == nullptr || networks.contain(topology.parts());
  }
};

/// Help, validation, tables of routings and the contract test all come from these records.
struct Definition {
  std::string name;
  std::string summary;
  std::vector<Parameter> keys;
  Networks networks;
  Algorithm (*make)(const Settings& keys) = nullptr;
  std::vector<std::string> other_names;
  bool is_textbook = true;  ///< Tables that compare routings include it unasked.
};

/// Every routing. A program may add its own before it starts any work.
std::vector<Definition>& definitions();
/// Their names, for help.
std::vector<std::string> routing_names();

}  // namespace loadline::routing
