#pragma once

#include "routing/paths.hpp"
#include "throughput/draw/merged_legs.hpp"

namespace loadline::throughput {

/// Every minimal path, as a leg of the plain Valiant paths of some flows. A Valiant path costs an entry of its source's
/// row of first legs plus one of its destination's row, so none is ever listed. `Real` is float or double.
class LegTable {
 public:
  /// Throws InputError if it would not fit in memory.
  LegTable(const routing::Paths& paths, std::span<const Flow> flows);

  std::size_t first_legs() const { return first_legs_; }

  /// Replaces `row` with the cost of each path into `destination`.
  template <class Real>
  void price_into(RouterId destination, std::span<const Real> weights, std::vector<Real>& row) const;
  /// Adds the masses on those paths to `loads`, and spoils them.
  template <class Real>
  void load_into(RouterId destination, std::vector<Real>& row, std::span<Real> loads) const;

  template <class Real>
  void price_first_legs(std::span<const Real> weights, std::span<Real> costs) const;
  /// Replaces `loads`.
  template <class Real>
  void load_first_legs(std::span<const Real> masses, std::span<Real> loads) const;

  /// Sets the costs and chances of the flow's Valiant paths from those of their legs.
  template <class Real>
  void join(const Flow& flow, const Real* first, const Real* second, Candidates<Real>& detours) const;
  /// Adds the flow's rate times their shares to the masses of their legs.
  template <class Real>
  void part(const Flow& flow, const Candidates<Real>& detours, Real* first, Real* second) const;

  /// Whether pairs have so many paths that `merge` is quicker than `join`.
  bool has_many_legs() const { return first_legs_ > 4 * sources_.size() * trees_.size(); }
  template <class Real>
  void merge(const Flow& flow, const Real* first, const Real* second, MergedLegs<Real>& merged) const;

 private:
  /// The paths into one router: each is a channel, and then an earlier path.
  struct Tree {
    struct Step {
      std::uint32_t path, rest;
      ChannelId channel;
    };
    std::vector<Step> steps;
    std::uint32_t paths = 0;
    /// Both are empty if each router has one path, which then has its number.
    std::vector<std::uint32_t> first;
    std::vector<double> chances;

    std::uint32_t begin(RouterId source) const { return first.empty() ? source : first[source]; }
    double chance(std::uint32_t path) const { return chances.empty() ? 1 : chances[path]; }
  };

  Tree unfold(RouterId destination, routing::PathDag& dag) const;
  void lay_out_first_legs();
  std::size_t begin_of(std::size_t row, RouterId via) const {
    return is_single_ ? row * trees_.size() + via : begins_[row * trees_.size() + via];
  }
  /// Calls `visit(first, second, count, chance)` for each run of paths whose legs are adjacent in both rows.
  template <class Visit>
  void for_each_run(const Flow& flow, const Visit& visit) const;

  routing::Paths paths_;
  std::vector<Tree> trees_;
  std::vector<RouterId> sources_;    // Those that have a row.
  std::vector<std::uint32_t> rows_;  // By router.
  bool is_single_ = true;            // Every router is an intermediate, and every pair has one path.
  std::vector<std::uint32_t> begins_;
  std::vector<double> first_chances_;
  std::size_t first_legs_ = 0;
};

}  // namespace loadline::throughput
