#pragma once

#include "core/settings.hpp"
#include "loadline/routing.hpp"

namespace loadline::routing {

inline constexpr Choice<Routing> routing_choices[] = {
    {"min", Routing::min, "a drawn minimal path"},
    {"valiant", Routing::valiant, "two minimal legs through a drawn router"},
    {"romm", Routing::romm, "on tori, through a drawn router of a minimal quadrant"},
    {"rlb", Routing::rlb, "on tori, like romm, but sometimes the long way round"},
    {"min-adaptive", Routing::min_adaptive, "the best split over the minimal paths"},
    {"ugal", Routing::ugal, "the best split over minimal and Valiant paths (UGAL-G)"},
    {"optimal", Routing::optimal, "the best split over all paths (LP only)"},
    {"ugal-l", Routing::ugal_l, "UGAL on the local queues (simulator only)"},
    {"par", Routing::par, "progressive adaptive routing on dragonflies (simulator only)"},
    {"duato", Routing::duato, "fully adaptive minimal with escape channels (simulator and latency model)"},
};

inline constexpr Choice<MinimalSet> minimal_set_choices[] = {
    {"auto", MinimalSet::automatic, "the default of the network and the routing"},
    {"dor", MinimalSet::dor, "dimension order, on grids"},
    {"hierarchical", MinimalSet::hierarchical, "local, global, local, on dragonflies"},
    {"shortest", MinimalSet::shortest, "every shortest path"},
};

constexpr bool is_oblivious(Routing routing) {
  return routing == Routing::min || routing == Routing::valiant || routing == Routing::romm || routing == Routing::rlb;
}

}  // namespace loadline::routing
