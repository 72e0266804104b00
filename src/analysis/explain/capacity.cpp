#include "analysis/explain/capacity.hpp"

#include "routing/minimal_sets.hpp"
#include "topology/slots.hpp"

namespace loadline::analysis {

std::optional<double> uniform_capacity(const Topology& topology) {
  const std::optional<Grid>& grid = topology.parts().grid;
  const auto channels = routing::undamaged(topology).channels();
  if (!grid || grid->kind == Grid::Kind::hyperx || channels.empty()) return std::nullopt;
  const std::size_t terminals_each = topology::Slots(topology).most();
  const auto [narrowest, widest] = std::ranges::minmax(channels, {}, &Channel::capacity);
  if (narrowest.capacity != widest.capacity || terminals_each * topology.routers() != topology.terminals().size()) {
    return std::nullopt;
  }
  // The longest dimension is the fullest. On a mesh, its middle channel joins the routers of one half to the other's.
  const std::uint64_t size = std::ranges::max(grid->sizes);
  const std::uint64_t pairs_across = size * size / 4;
  double load = static_cast<double>(pairs_across) / static_cast<double>(size);
  if (grid->kind == Grid::Kind::torus) load /= 2;
  if (grid->kind == Grid::Kind::directed_torus) load = static_cast<double>(size - 1) / 2;
  return widest.capacity / (load * static_cast<double>(terminals_each));
}

std::optional<double> fraction_of_capacity(const Topology& topology, std::optional<double> fabric_throughput) {
  const std::optional<double> capacity = uniform_capacity(topology);
  return capacity && fabric_throughput ? std::optional(*fabric_throughput / *capacity) : std::nullopt;
}

}  // namespace loadline::analysis
