#include <algorithm>

#include "routing/grid_ports.hpp"
#include "routing/minimal_sets.hpp"
#include "topology/cluster.hpp"
#include "topology/measures.hpp"

namespace loadline::routing {
namespace {

class DimensionOrder final : public NumberedPaths {
 public:
  explicit DimensionOrder(const Topology& topology)
      : NumberedPaths(topology),
        ports_(topology),
        diameter_(topology::measure_distances(topology::one_copy(topology)).diameter) {}

  Traits traits() const override {
    return {.form = form_if_alone(Traits::Form::dimension_order), .all_shortest = true, .quick_to_list = true};
  }
  Symmetry symmetry() const override {
    return routers_ == copy_routers_ ? Symmetry::shifts_and_mirrors : Symmetry::none;
  }

  void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    append(source, destination, static_cast<std::uint32_t>(random.bits()), path);
  }

  std::uint32_t numbers(RouterId source, RouterId destination) const override {
    std::uint32_t paths = source == destination || share_a_copy(source, destination) ? 1 : 0;
    for (const Axis& axis : ports_.axes()) {
      if (way(axis, axis.position(source), axis.position(destination)).tied) paths *= 2;
    }
    return paths;
  }

  void lengths(RouterId source, RouterId destination, std::vector<double>& chances) const override {
    thread_local Path path;
    path.clear();
    append(source, destination, 0, path);
    chances.assign(path.size(), 0);
    chances.push_back(1);
  }

  // Each tie takes one bit of `number`.
  void append(RouterId source, RouterId destination, std::uint32_t number, Path& path) const override {
    RouterId router = source;
    for (const Axis& axis : ports_.axes()) {
      const std::uint32_t from = source % axis.size;
      const std::uint32_t to = destination % axis.size;
      source /= axis.size;
      destination /= axis.size;
      if (from == to) continue;
      if (ports_.kind() == Grid::Kind::hyperx) {
        path.push_back(ports_.jump(router, axis, to));
        router = axis.moved(router, from, to);
        continue;
      }
      Way taken = way(axis, from, to);
      if (taken.tied) {
        taken.forward = number % 2 == 0;
        number /= 2;
      }
      router = ports_.walk(router, axis, from, taken.forward, taken.hops, path);
    }
  }

  // After the first hop of a tie, one way is shorter, so the chain needs no memory.
  void toward(RouterId destination, PathDag& dag) const override {
    dag.states = routers_;
    dag.arcs.clear();
    if (!share_a_copy(destination, destination)) return;
    const RouterId start = destination / copy_routers_ * copy_routers_;
    for (const Axis& axis : ports_.axes() | std::views::reverse) {
      const std::uint32_t to = axis.position(destination);
      for_each_outward(axis, to, [&](std::uint32_t from) {
        add_arcs(axis, start + destination % axis.stride + from * axis.stride, from, to, dag);
      });
    }
  }

  std::uint32_t longest() const override { return diameter_; }

 private:
  using Axis = GridPorts::Axis;
  struct Way {
    std::uint32_t hops;
    bool forward;
    bool tied = false;
  };

  Way way(const Axis& axis, std::uint32_t from, std::uint32_t to) const {
    const std::uint32_t ahead = axis.ahead(from, to);
    const std::uint32_t behind = axis.size - ahead;
    if (ports_.kind() == Grid::Kind::torus) return {std::min(ahead, behind), ahead <= behind, ahead == behind};
    if (ports_.kind() == Grid::Kind::mesh && to < from) return {behind, false};
    return {ahead, true};
  }

  // Visits every position but `to`, each after the one that it hops to.
  template <class Visit>
  void for_each_outward(const Axis& axis, std::uint32_t to, const Visit& visit) const {
    std::uint32_t after = 0;
    if (ports_.kind() == Grid::Kind::torus) after = (axis.size - 1) / 2;
    if (ports_.kind() == Grid::Kind::mesh) after = axis.size - 1 - to;
    for (std::uint32_t done = 0, from = to; done < after; ++done) visit(from = axis.next(from, true));
    for (std::uint32_t done = after + 1, from = to; done < axis.size; ++done) visit(from = axis.next(from, false));
  }

  // The arcs of `first` and of every router that differs from it only in later dimensions.
  void add_arcs(const Axis& axis, RouterId first, std::uint32_t from, std::uint32_t to, PathDag& dag) const {
    const Way taken = way(axis, from, to);
    const std::uint32_t near = axis.next(from, taken.forward);
    const RouterId end = (first / copy_routers_ + 1) * copy_routers_;
    for (RouterId router = first; router < end; router += axis.stride * axis.size) {
      if (ports_.kind() == Grid::Kind::hyperx) {
        dag.arcs.push_back({router, axis.moved(router, from, to), ports_.jump(router, axis, to), 1});
        continue;
      }
      dag.arcs.push_back(
          {router, axis.moved(router, from, near), ports_.step(router, axis, taken.forward), taken.tied ? 0.5 : 1});
      if (taken.tied) {
        dag.arcs.push_back(
            {router, axis.moved(router, from, axis.next(from, false)), ports_.step(router, axis, false), 0.5});
      }
    }
  }

  GridPorts ports_;
  std::uint32_t diameter_;
};

}  // namespace

std::unique_ptr<const NumberedPaths> dimension_order_paths(const Topology& topology) {
  return std::make_unique<DimensionOrder>(topology);
}

}  // namespace loadline::routing
