#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "throughput/legs.hpp"

namespace loadline::throughput {

class ChangedLegs;
struct BlockTable;

/// The Valiant paths of some flows as a matrix that is never stored. Its column `flow * slots() + hops` is the sum of
/// the flow's Valiant paths of that many hops, each times its chance, times the number of intermediates.
class ValiantKernel {
 public:
  virtual ~ValiantKernel() = default;
  virtual std::size_t slots() const = 0;
  /// Sets `sums` to each column's weight.
  virtual void price(std::span<const float> weights, std::span<float> sums) = 0;
  virtual void price(std::span<const double> weights, std::span<double> sums) = 0;
  /// Adds the columns, times `amounts`, to `loads`.
  virtual void load(std::span<const float> amounts, std::span<float> loads) = 0;
  virtual void load(std::span<const double> amounts, std::span<double> loads) = 0;

  /// In double precision, a column under this share of its flow's weight has no path: it is left of a subtraction.
  virtual double rounding() const { return 0; }
  /// No Valiant path has 0 hops, so a kernel may keep the flow's minimal paths in that slot, if they have one length.
  /// Returns that length, or else 0. `only_path` is left empty if they are several.
  virtual std::uint32_t minimal_hops(const Flow& /*flow*/, routing::Path& /*only_path*/) const { return 0; }

 protected:
  static constexpr double rounding_of_differences = 1e-12;
};

/// A kernel from a `Layout`, which is what stays fixed, and an `Engine`, which holds scratch space of one precision.
/// Double precision is for certificates, which are rare, so its scratch space is not kept.
template <class Layout, template <class> class Engine>
class KernelOf : public ValiantKernel {
 public:
  explicit KernelOf(Layout layout) : layout_(std::move(layout)), engine_(layout_) {}

  std::size_t slots() const override { return layout_.slots; }
  void price(std::span<const float> weights, std::span<float> sums) override { engine_.price(weights, sums); }
  void price(std::span<const double> weights, std::span<double> sums) override {
    Engine<double>(layout_).price(weights, sums);
  }
  void load(std::span<const float> amounts, std::span<float> loads) override { engine_.load(amounts, loads); }
  void load(std::span<const double> amounts, std::span<double> loads) override {
    Engine<double>(layout_).load(amounts, loads);
  }

 protected:
  const Layout& layout() const { return layout_; }

 private:
  Layout layout_;
  Engine<float> engine_;
};

// `KernelMaker` picks among these. `flows` ascend by destination and then source, and like the network must outlive the
// kernel. Each serves Valiant paths through routers, and the first also those through groups. A limit on hops is
// applied to the columns afterwards.

/// Null unless the network is an intact dragonfly with hierarchical paths and few links between two groups.
std::unique_ptr<ValiantKernel> dragonfly_kernel(const routing::Paths& paths, std::span<const Flow> flows);
/// Null unless the network is an intact grid with dimension-order paths.
std::unique_ptr<ValiantKernel> grid_kernel(const routing::Paths& paths, std::span<const Flow> flows);
/// Null unless every minimal path has at most two hops, and most have two.
std::unique_ptr<ValiantKernel> two_hop_kernel(const Legs& legs, std::span<const Flow> flows);
/// For a damaged network, from a kernel of the intact one.
std::unique_ptr<ValiantKernel> corrected_kernel(const routing::Paths& damaged, const Legs& intact,
                                                std::unique_ptr<ValiantKernel> intact_kernel,
                                                const std::shared_ptr<const ChangedLegs>& changed,
                                                std::span<const Flow> flows);
/// For any network.
std::unique_ptr<ValiantKernel> table_kernel(const routing::Paths& paths, const std::shared_ptr<const BlockTable>& table,
                                            std::span<const Flow> flows);

inline bool goes_via(const routing::Paths& paths, routing::Via via) {
  return paths.valiant() != nullptr && paths.valiant()->keys().via == via;
}

/// Whether the detours are such Valiant paths, and every router has a terminal and so is an intermediate.
inline bool goes_via_any_router(const routing::Paths& paths, routing::Via via = routing::Via::routers) {
  std::vector<bool> has(paths.topology().routers());
  for (const Terminal& terminal : paths.topology().terminals()) has[terminal.router] = true;
  return goes_via(paths, via) && std::find(has.begin(), has.end(), false) == has.end();
}

}  // namespace loadline::throughput
