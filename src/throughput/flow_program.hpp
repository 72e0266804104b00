#pragma once

#include <memory>

#include "loadline/throughput.hpp"
#include "lp/program.hpp"
#include "routing/paths.hpp"

namespace loadline::throughput {

/// What one column of the LP stands for: one path, or a bundle of paths that are used in proportion to their chances.
struct Bundle {
  PathKind kind = PathKind::minimal;
  bool is_path = false;
  std::uint16_t hops = 0;                       ///< 0 if its paths differ in length.
  routing::Side side = routing::Side::minimal;  ///< The path set that a bundle is part of.
};

/// How a routing may divide a flow: how finely its minimal paths and its detours are bundled.
struct Bundling {
  enum class Grain { none, each_path, by_hops, all_in_one };
  Grain minimal = Grain::none;
  Grain detours = Grain::none;
  bool any_path = false;
};

/// `model` is ignored unless the routing has models, and must then not be `Model::draw`.
Bundling bundling_of(const routing::Paths& paths, Model model);
/// A single bundle that holds all the paths of one set.
Bundling oblivious_bundling(routing::Side side);

/// Replaces `listed` with the flow's detours. It is empty if the flow has none, and takes minimal paths in their place.
void list_detours(const routing::Paths& paths, const Flow& flow, std::vector<ChancePath>& listed);
/// The kind under which results report a detour of this many hops.
PathKind kind_of_detour(const routing::Paths& paths, const Flow& flow, double hops);

std::vector<double> capacities_of(const Topology& topology);

/// An LP whose rows are channels and whose groups are flows, or parts of flows.
class FlowProgram : public lp::Program {
 public:
  /// `first_group[f]` is the first of flow f's groups, with one more entry for the end; empty if each flow is one
  /// group.
  FlowProgram(const Topology& topology, std::vector<Flow> flows, std::vector<double> rates,
              std::vector<std::uint32_t> first_group = {}, lp::SparseColumns sparse = {},
              std::vector<Bundle> bundles = {});

  std::span<const Flow> flows() const { return flows_; }
  std::size_t first_group(std::size_t flow) const { return first_group_.empty() ? flow : first_group_[flow]; }
  std::span<const Bundle> bundles() const { return bundles_; }
  /// The channels of a column that is a single path.
  routing::Path path(std::size_t column) const {
    return {sparse().rows_of(column).begin(), sparse().rows_of(column).end()};
  }
  double minimal_fraction(std::span<const double> shares) const;

  bool sampled = false;  ///< Its groups are only a sample of the candidate sets of `Model::draw`.

 protected:
  void set_bundles(std::vector<Bundle> bundles) { bundles_ = std::move(bundles); }

 private:
  std::vector<Flow> flows_;
  std::vector<std::uint32_t> first_group_;
  std::vector<Bundle> bundles_;
};

/// Merges equal paths by adding their chances, and drops paths whose chance is negligible.
std::vector<ChancePath> merge_paths(std::vector<ChancePath> paths);

BundleShare describe(const Bundle& bundle, const lp::Column& column, double share);

std::shared_ptr<const Splits> make_splits(const routing::Paths& paths, std::shared_ptr<FlowProgram> program,
                                          std::vector<double> shares);

}  // namespace loadline::throughput
