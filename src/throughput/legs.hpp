#pragma once

#include <array>
#include <mutex>

#include "core/deadline.hpp"
#include "lp/program.hpp"
#include "routing/paths.hpp"

namespace loadline::throughput {

/// A `PathDag` in which every walk from one node has the same length. A state whose paths differ in length has one
/// node for each: node `layer * states + state`.
struct LegDag {
  struct Node {
    double chance = 0;  ///< That a path from the state has this length; 0 if the node is not in use.
    std::uint32_t first_arc = 0;
    std::uint32_t hops = 0;
  };
  struct Arc {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    ChannelId channel = 0;
    float rough_chance = 0;
  };
  std::uint32_t states = 0;
  std::vector<Node> nodes;
  std::vector<Arc> arcs;
  std::vector<double> arc_chances;

  std::size_t layers() const { return nodes.size() / states; }
};

/// Each with its hops, or 0 if they differ.
using HopBundles = std::vector<std::pair<std::uint32_t, lp::Column>>;

/// Columns by hop count: entry h sums the paths of h hops, each times its chance.
struct HopColumns {
  std::vector<lp::Column> columns;
  std::vector<double> chances;

  /// One column for each hop count that occurs, or with `merged` one for all, scaled to carry one flit.
  HopBundles bundles(bool merged) &&;
};

/// Minimal paths and detours as LP columns, without listing the paths where they are many. Safe to share between
/// threads.
class Legs {
 public:
  explicit Legs(routing::Paths paths) : paths_(std::move(paths)) {}

  const routing::Paths& paths() const { return paths_; }
  /// Toward each router. Built at the first call, in memory that grows with routers squared.
  std::span<const LegDag> dags() const;
  /// Builds what the calls below need. Call it before sharing them out among threads.
  void prepare() const;

  HopColumns minimal(RouterId source, RouterId destination) const;
  /// As `HopColumns::bundles` gives them. Empty where the minimal paths stand in.
  HopBundles detours(const Flow& flow, bool merged) const;

 private:
  struct Reading;
  bool has_few_paths() const;
  HopColumns valiant(RouterId source, RouterId destination) const;
  void read(RouterId source, RouterId destination, Reading& reading) const;

  routing::Paths paths_;
  mutable std::mutex mutex_;
  mutable std::vector<LegDag> dags_;
};

/// Up to three ranges of router ids; the intermediates are the members of the pool that fall in them.
std::array<routing::Intermediates::Range, 3> id_ranges(const routing::Intermediates& intermediates);

}  // namespace loadline::throughput
