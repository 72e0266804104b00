#pragma once

#include <array>

#include "throughput/legs.hpp"

namespace loadline::throughput {

/// The pairs of routers whose minimal paths failures have changed, each as its paths now less its paths before.
/// Channels have the ids of the intact network.
class ChangedLegs {
 public:
  /// The difference among one pair's paths of one length.
  struct Row {
    std::uint32_t hops = 0;
    double chance = 0;  ///< Often 0, where other paths of that length took over.
  };
  /// One pair, from one of its ends.
  struct Change {
    RouterId other = 0;
    std::uint32_t first_row = 0, end_row = 0;
  };

  /// Throws InputError if they will not fit.
  ChangedLegs(const routing::Paths& damaged, const routing::Paths& intact);

  /// The share of all pairs that changed, from a few destinations.
  static double estimate_share(const routing::Paths& damaged, const routing::Paths& intact);

  /// The id in the intact network of each channel that is left.
  std::span<const ChannelId> intact_ids() const { return intact_ids_; }
  std::span<const Row> rows() const { return rows_; }
  /// The legs out of a router (side 0) or into it (1), by ascending other end.
  std::span<const Change> changes(std::size_t side, RouterId router) const { return changes_[side][router]; }

  /// Sets each row's weight. For float and double.
  template <class Real>
  void price(std::span<const Real> weights, std::span<Real> by_row) const;
  /// Sets `loads` to the rows times their amounts.
  template <class Real>
  void load(std::span<const Real> by_row, std::span<Real> loads) const;

 private:
  /// The changed legs into one destination: the parts of the old and the new DAG that they use.
  struct Circuit {
    struct Term {
      std::uint32_t row = 0, node = 0;
      double chance = 0;
    };
    std::size_t first_row = 0, rows = 0, nodes = 0;
    std::vector<LegDag::Arc> arcs;
    std::vector<double> arc_chances;
    std::vector<Term> terms;

    template <class Real>
    Real chance(std::size_t arc) const;
  };
  class Comparer;

  std::vector<ChannelId> intact_ids_;
  std::vector<Circuit> circuits_;
  std::vector<Row> rows_;
  std::array<std::vector<std::vector<Change>>, 2> changes_;
  std::size_t arcs_ = 0;
};

}  // namespace loadline::throughput
