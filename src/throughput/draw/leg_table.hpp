#pragma once

#include "routing/paths.hpp"

namespace loadline::throughput {

/// The routers at which a leg can start or end, numbered so that the intermediates of a flow are at most three ranges.
struct LegEnds {
  explicit LegEnds(const routing::Paths& paths);

  using Ranges = std::array<routing::Intermediates::Range, 3>;
  Ranges ranges_of(const routing::Intermediates& intermediates) const;

  std::vector<RouterId> routers;
  std::vector<std::uint32_t> positions;  ///< For each router that is one of them.
};

/// The number of minimal paths between each two ends, at `source * ends + destination`.
std::vector<float> count_legs(const routing::Paths& paths, const LegEnds& ends);

/// Every minimal path between two routers with terminals. Those are the legs of the Valiant paths through any router,
/// so such a path costs an entry in its source's row plus one in its destination's row, and is never listed.
///
/// Most pairs have one path, and a row has a plain array for those. A pair with several has an infinite cost there. Its
/// paths are sorted by cost in a second array, and those of equal cost are merged. `Real` is float or double.
class LegTable {
 public:
  static constexpr std::size_t spare = 8;          ///< Arrays have so many more entries, for vector loops to run into.
  static constexpr std::size_t most_unsorted = 8;  ///< So few paths of a pair are neither sorted nor merged.

  /// A pair with several paths, as one of its ends sees it.
  struct Several {
    std::uint32_t other = 0;  ///< The position of the other end. Each row closes with one past every position.
    std::uint32_t begin = 0, count = 0;
  };
  /// The legs that share one end. A mass is the traffic on a leg.
  template <class Real>
  struct Row {
    const Real* single_costs;
    Real* single_masses;
    const Several* several;
    const Real* merged_costs;  ///< Infinite for the entries that merging left over.
    const Real* merged_chances;
    Real* merged_masses;
  };
  /// The costs of the legs that share one end.
  template <class Real>
  struct Costs {
    std::vector<Real> single, merged, merged_chances;
    std::vector<std::uint32_t> entry_of_path;  ///< Only for sorted pairs, and counted from the pair's first entry.
  };
  /// The legs into one destination. `costs.single` and `masses` have an entry for each path of its tree.
  template <class Real>
  struct Into {
    Costs<Real> costs;
    std::vector<Real> masses, merged_masses;
  };
  /// The legs out of each source: their costs, and one thread's masses, which are empty for a source that it never met.
  template <class Real>
  using OutOf = std::vector<Costs<Real>>;
  template <class Real>
  using MassesOutOf = std::vector<std::vector<Real>>;

  explicit LegTable(const routing::Paths& paths);

  const LegEnds& ends() const { return ends_; }
  std::size_t mass_count() const { return size_ * size_ + merged_count_; }

  /// Prices the legs into the end at `destination`, and sets their masses to 0.
  template <class Real>
  Row<Real> price_into(std::uint32_t destination, std::span<const Real> weights, Into<Real>& into) const;
  /// Adds the masses of those legs to the loads of their channels.
  template <class Real>
  void load_into(std::uint32_t destination, Into<Real>& into, std::span<Real> loads) const;

  template <class Real>
  void price_out_of_all(std::span<const Real> weights, OutOf<Real>& table) const;
  template <class Real>
  Row<Real> row_out_of(std::uint32_t source, const OutOf<Real>& table, MassesOutOf<Real>& masses) const {
    const Costs<Real>& costs = table[source];
    std::vector<Real>& own = masses[source];
    own.resize(size_ + costs.merged.size());
    return {costs.single.data(),         own.data(),        out_of_[source].several.data(), costs.merged.data(),
            costs.merged_chances.data(), own.data() + size_};
  }
  /// Replaces `loads` with those of all the threads' masses, and sets the masses to 0.
  template <class Real>
  void load_out_of_all(const OutOf<Real>& table, std::span<MassesOutOf<Real>> masses, std::span<Real> loads) const;

 private:
  /// The paths into one router. Each is a channel followed by an earlier path. They are numbered: first each end's only
  /// path, by position; then the paths of the ends that have several; then those that start at other routers.
  struct Tree {
    template <class Real>
    void spread(std::vector<Real>& masses, std::span<Real> loads) const;

    struct Step {
      std::uint32_t path, rest;
      ChannelId channel;
    };
    std::vector<Step> steps;
    std::uint32_t paths = 0;
    std::vector<Several> several;
    std::vector<double> chances;  ///< For the paths of those.
  };
  /// The pairs with several paths that start at one source.
  struct Source {
    std::vector<Several> several;
    std::vector<std::uint32_t> begins_in_tree;  ///< For each of those, its `begin` in its destination's tree.
  };

  Tree unfold(RouterId destination, routing::PathDag& dag) const;
  template <class Real>
  void price_tree(std::uint32_t destination, std::span<const Real> weights, Costs<Real>& costs) const;
  std::size_t block_width() const;
  template <class Visit>
  void for_each_several(std::uint32_t source, std::size_t first, std::size_t last, const Visit& visit) const;

  routing::Paths paths_;
  LegEnds ends_;
  std::size_t size_, merged_count_ = 0;
  bool has_sorted_pairs_ = false;
  std::vector<Tree> trees_;
  std::vector<Source> out_of_;
};

}  // namespace loadline::throughput
