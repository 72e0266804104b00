#pragma once

#include <memory>

#include "loadline/throughput.hpp"
#include "lp/program.hpp"
#include "routing/paths.hpp"

namespace loadline::throughput {

/// What one column stands for.
struct Bundle {
  PathKind kind = PathKind::minimal;
  bool is_path = false;
  std::uint16_t hops = 0;                       ///< 0 if they differ.
  routing::Side side = routing::Side::minimal;  ///< Whose paths it has, unless it is one path.
};

/// How a routing may divide a flow.
struct Bundling {
  enum class Grain { none, each_path, by_hops, all_in_one };
  Grain minimal = Grain::none;
  Grain detours = Grain::none;
  bool any_path = false;
};

/// `model` counts only where the algorithm has one, and is then not `Model::draw`.
Bundling bundling_of(const routing::Paths& paths, Model model);
/// One bundle, of all the paths of one side.
Bundling oblivious_bundling(routing::Side side);

/// Replaces `listed` with the flow's detours: none where its minimal paths stand in.
void list_detours(const routing::Paths& paths, const Flow& flow, std::vector<ChancePath>& listed);
/// What results call the flow's detours of so many hops.
PathKind kind_of_detour(const routing::Paths& paths, const Flow& flow, double hops);

std::vector<double> capacities_of(const Topology& topology);

/// An LP whose rows are channels and whose groups are flows, or parts of flows.
class FlowProgram : public lp::Program {
 public:
  /// `first_group[f]` is the first of flow f's groups, with one more entry for the end; empty if each has one.
  FlowProgram(const Topology& topology, std::vector<Flow> flows, std::vector<double> rates,
              std::vector<std::uint32_t> first_group = {}, lp::SparseColumns sparse = {},
              std::vector<Bundle> bundles = {});

  std::span<const Flow> flows() const { return flows_; }
  std::size_t first_group(std::size_t flow) const { return first_group_.empty() ? flow : first_group_[flow]; }
  std::span<const Bundle> bundles() const { return bundles_; }
  /// Of a column that is one path.
  routing::Path path(std::size_t column) const {
    return {sparse().rows_of(column).begin(), sparse().rows_of(column).end()};
  }
  double minimal_fraction(std::span<const double> shares) const;

  bool sampled = false;  ///< Its groups are a sample of those that it stands for.

 protected:
  void set_bundles(std::vector<Bundle> bundles) { bundles_ = std::move(bundles); }

 private:
  std::vector<Flow> flows_;
  std::vector<std::uint32_t> first_group_;
  std::vector<Bundle> bundles_;
};

/// Sums the chances of equal paths, and leaves out those of none.
std::vector<ChancePath> merge_paths(std::vector<ChancePath> paths);

BundleShare describe(const Bundle& bundle, const lp::Column& column, double share);

std::shared_ptr<const Splits> make_splits(const routing::Paths& paths, std::shared_ptr<FlowProgram> program,
                                          std::vector<double> shares);

}  // namespace loadline::throughput
