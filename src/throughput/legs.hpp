#pragma once

#include <array>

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
};

LegDag split_by_length(const routing::PathDag& plain, std::uint32_t destination);

/// Throws InputError if a minimal path of this many hops is too long to be bundled by hop count.
void require_short_legs(std::size_t hops);

/// Columns, each with the hops of its paths, or 0 if they differ in length.
using HopBundles = std::vector<std::pair<std::uint32_t, lp::Column>>;

/// Columns by hop count: entry h sums the paths of h hops, each times its chance.
struct HopColumns {
  std::vector<lp::Column> columns;
  std::vector<double> chances;

  /// One column for each hop count that occurs, or with `merged` one for all, scaled to carry one flit.
  HopBundles bundles(bool merged) &&;
};

/// Minimal paths and detours as LP columns, without listing the paths where they are many. Safe to share between
/// threads, and cheap to copy.
class Legs {
 public:
  /// One pair's minimal paths, in parts of one length each.
  struct Reading {
    struct Part {
      std::uint32_t hops = 0;
      double chance = 0;
      std::size_t begin = 0, end = 0;
    };
    /// For a caller that goes through the destinations once: only the last DAG is kept, and here.
    bool is_one_pass = false;
    std::vector<Part> parts;
    lp::Column entries;

    std::span<const lp::Entry> of(const Part& part) const {
      return {entries.data() + part.begin, part.end - part.begin};
    }

    // Scratch space.
    std::vector<routing::ChancePath> listed;
    lp::Column frontier, next;
    LegDag last_dag;
    RouterId last_destination = ~RouterId{0};
  };

  explicit Legs(routing::Paths paths);

  const routing::Paths& paths() const { return paths_; }
  /// Built at the first call and kept. Throws InputError once it is clear that all of them would not fit.
  const LegDag& dag(RouterId destination) const;

  void read(RouterId source, RouterId destination, Reading& reading) const;
  HopColumns minimal(RouterId source, RouterId destination) const;
  HopColumns minimal(RouterId source, RouterId destination, Reading& reading) const;
  /// As `HopColumns::bundles` gives them. Empty if the flow has no detour.
  HopBundles detours(const Flow& flow, bool merged) const;

 private:
  struct KeptDags;
  HopColumns valiant(RouterId source, RouterId destination) const;

  routing::Paths paths_;
  bool has_few_paths_;
  std::shared_ptr<KeptDags> kept_;
};

/// Whether a pair's minimal paths are quicker to list than to read from a DAG that must first be built.
bool is_worth_listing(const routing::MinimalPaths& paths, RouterId source, RouterId destination);

/// Up to three ranges of router ids; the intermediates are the members of the pool that fall in them.
std::array<routing::Intermediates::Range, 3> id_ranges(const routing::Intermediates& intermediates);

}  // namespace loadline::throughput
