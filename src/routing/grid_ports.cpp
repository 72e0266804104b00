#include "routing/grid_ports.hpp"

#include <utility>

#include "core/error.hpp"

namespace loadline::routing {
namespace {

[[noreturn]] void refuse_grid(const Topology& topology) {
  refuse(
      "{}: its channels are not those of the grid that it declares; remove the grid from the file, or use "
      "‹minimal=shortest›",
      topology.parts().name);
}

const Grid& declared_grid(const Topology& topology) {
  const std::optional<Grid>& grid = topology.parts().grid;
  if (!grid) refuse_grid(topology);
  double routers = 1;
  for (const std::uint32_t size : grid->sizes) routers *= size;
  if (routers != topology.routers()) refuse_grid(topology);
  return *grid;
}

}  // namespace

GridPorts::GridPorts(const Topology& topology) : kind_(declared_grid(topology).kind) {
  std::vector<Axis> dimensions;
  std::uint32_t stride = 1;
  for (const std::uint32_t size : declared_grid(topology).sizes) {
    dimensions.push_back({size, stride, static_cast<std::uint32_t>(ports_)});
    stride *= size;
    if (size == 1) continue;
    axes_.push_back(dimensions.back());
    ports_ += kind_ == Grid::Kind::hyperx ? size : 2;
  }
  if (topology.channels().size() != expected_channels(topology.routers())) refuse_grid(topology);

  channels_.assign(topology.routers() * ports_, no_channel);
  ChannelId id = 0;
  for (const Channel& channel : topology.channels()) {
    if (channel.link_class >= dimensions.size() || !place(channel, id++, dimensions[channel.link_class])) {
      refuse_grid(topology);
    }
  }
}

// False if the grid has no such channel, or has it already.
bool GridPorts::place(const Channel& channel, ChannelId id, const Axis& axis) {
  const std::uint32_t from = axis.position(channel.from);
  const bool forward = channel.direction > 0;
  const bool clique = kind_ == Grid::Kind::hyperx;
  const std::uint32_t to = clique ? axis.position(channel.to) : axis.next(from, forward);
  if (axis.moved(channel.from, from, to) != channel.to) return false;
  if (kind_ == Grid::Kind::directed_torus && !forward) return false;
  if (kind_ == Grid::Kind::mesh && forward != (to > from)) return false;
  const std::uint32_t way = forward ? 0 : 1;
  return std::exchange(channels_[channel.from * ports_ + axis.first_port + (clique ? to : way)], id) == no_channel;
}

std::uint64_t GridPorts::expected_channels(RouterId routers) const {
  std::uint64_t total = 0;
  for (const Axis& axis : axes_) {
    const std::uint64_t size = axis.size;
    const std::uint64_t lines = routers / size;
    switch (kind_) {
      case Grid::Kind::torus:
        total += lines * 2 * size;
        break;
      case Grid::Kind::directed_torus:
        total += lines * size;
        break;
      case Grid::Kind::mesh:
        total += lines * 2 * (size - 1);
        break;
      case Grid::Kind::hyperx:
        total += lines * size * (size - 1);
        break;
    }
  }
  return total;
}

}  // namespace loadline::routing
