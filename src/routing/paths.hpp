#pragma once

#include "loadline/routing.hpp"
#include "routing/algorithm.hpp"
#include "routing/valiant.hpp"

namespace loadline::routing {

inline constexpr Choice<MinimalSet> minimal_set_choices[] = {
    {"auto", MinimalSet::automatic, "the default of the network and the routing"},
    {"dor", MinimalSet::dor, "dimension order, on grids"},
    {"hierarchical", MinimalSet::hierarchical, "local, global, local, on dragonflies"},
    {"shortest", MinimalSet::shortest, "every shortest path"},
};

/// Checks a name of that list, `ksp:k=N` or a file's path, and returns its one spelling. It reads no file.
std::string canonical_minimal_set(std::string_view spec);
/// The file that a canonical minimal set names, or nothing.
std::string path_file_of(const std::string& minimal);

/// One of a routing's two path sets.
enum class Side { minimal, detours };

/// A routing on one network. Safe to share between threads, and cheap to copy.
/// On an intact grid or dragonfly with its own minimal set, it keeps no table of router pairs.
class Paths {
 public:
  /// Throws InputError if the routing or its minimal set does not apply to the network.
  Paths(const Topology& topology, Algorithm algorithm);

  const Topology& topology() const { return topology_; }
  const Algorithm& algorithm() const { return *algorithm_; }
  const MinimalPaths& minimal() const { return *minimal_; }
  const std::shared_ptr<const MinimalPaths>& shared_minimal() const { return minimal_; }
  /// Null if it has only minimal paths.
  const std::shared_ptr<const Detours>& detours() const { return detours_; }
  /// The detours, if they are Valiant's; otherwise null.
  const ValiantPaths* valiant() const { return valiant_; }
  /// Null unless it routes by terminal.
  const std::shared_ptr<const Forwarding>& forwarding() const { return forwarding_; }
  /// The set from which an oblivious routing draws.
  Side drawn_side() const { return algorithm_->hand.minimal > 0 ? Side::minimal : Side::detours; }
  const PathSet& set(Side side) const {
    return side == Side::minimal ? static_cast<const PathSet&>(*minimal_) : *detours_;
  }

 private:
  Topology topology_;
  std::shared_ptr<const Algorithm> algorithm_;
  std::shared_ptr<const MinimalPaths> minimal_;
  std::shared_ptr<const Detours> detours_;
  const ValiantPaths* valiant_ = nullptr;
  std::shared_ptr<const Forwarding> forwarding_;
};

/// Throws InputError, naming the routings that do, unless it applies to the network.
void require_applicable(const Algorithm& algorithm, const Topology& topology);

}  // namespace loadline::routing
