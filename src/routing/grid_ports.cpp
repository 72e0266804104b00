#include "routing/grid_ports.hpp"

#include <utility>

#include "core/error.hpp"
#include "topology/cluster.hpp"

namespace loadline::routing {

GridPorts::GridPorts(const Topology& topology) {
  const auto require = [&](bool holds) {
    if (holds) return;
    refuse(
        "{}: its channels are not those of the grid that it declares; remove the grid from the file, or use "
        "‹minimal=shortest›",
        topology.parts().name);
  };
  const TopologyParts& one = topology::one_copy(topology).parts();
  require(one.grid.has_value());
  kind_ = one.grid->kind;
  const bool clique = kind_ == Grid::Kind::hyperx;
  const bool mesh = kind_ == Grid::Kind::mesh;
  const bool one_way = kind_ == Grid::Kind::directed_torus;
  std::vector<Axis> dimensions;
  std::uint64_t expected = 0;
  for (std::uint32_t stride = 1; const std::uint32_t size : one.grid->sizes) {
    dimensions.push_back({size, std::exchange(stride, stride * size), static_cast<std::uint32_t>(ports_)});
    if (size == 1) continue;
    axes_.push_back(dimensions.back());
    ports_ += clique ? size : 2;
    const std::uint64_t on_a_line = clique ? size * (size - 1ULL) : mesh ? 2 * (size - 1) : one_way ? size : 2 * size;
    expected += one.routers / size * on_a_line;
  }
  require(topology.channels().size() == expected * (topology.parts().copies ? topology.parts().copies->count() : 1));

  // With that many, they are the grid's if each is one of the grid's and no two are the same.
  channels_.assign(topology.routers() * ports_, no_channel);
  for (ChannelId id = 0; const Channel& channel : topology.channels()) {
    require(channel.link_class < dimensions.size());
    const Axis& axis = dimensions[channel.link_class];
    const bool forward = channel.direction > 0;
    const std::uint32_t from = axis.position(channel.from);
    const std::uint32_t to = clique ? axis.position(channel.to) : axis.next(from, forward);
    require(axis.moved(channel.from, from, to) == channel.to && (forward || !one_way) &&
            (!mesh || forward == (to > from)));
    const std::uint32_t slot = clique ? to : forward ? 0 : 1;
    require(std::exchange(channels_[channel.from * ports_ + axis.first_port + slot], id++) == no_channel);
  }
}

}  // namespace loadline::routing
