#include "routing/escape.hpp"

namespace loadline::routing {

EscapeRouting::Escape EscapeRouting::choices(RouterId router, RouterId destination, Path& nearer) const {
  nearer.clear();
  Escape escape;
  RouterId rest = router;
  for (const GridPorts::Axis& axis : ports_.axes()) {
    const std::uint32_t from = rest % axis.size;
    const std::uint32_t to = destination % axis.size;
    rest /= axis.size;
    destination /= axis.size;
    if (from == to) continue;
    const std::uint32_t ahead = axis.ahead(from, to);
    const bool tied = ports_.kind() == Grid::Kind::torus && 2 * ahead == axis.size;
    bool forward = true;
    if (ports_.kind() == Grid::Kind::mesh) forward = from < to;
    // On a tie the escape goes each way from half of the routers.
    if (ports_.kind() == Grid::Kind::torus) forward = tied ? from % 2 == 0 : 2 * ahead < axis.size;
    nearer.push_back(ports_.step(router, axis, forward));
    if (escape.channel == no_channel) {
      const bool wrap_is_ahead = forward == (to < from);
      escape = {nearer.back(), wrap_is_ahead ? 0 : escape_vcs() - 1};
    }
    if (tied) nearer.push_back(ports_.step(router, axis, !forward));
  }
  return escape;
}

}  // namespace loadline::routing
