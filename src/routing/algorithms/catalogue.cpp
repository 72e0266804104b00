#include "routing/algorithm.hpp"

namespace loadline::routing {

// The one list, in the order of help and tables. Each is a function of this folder that returns a `Definition`.
#define LOADLINE_ROUTINGS(ROUTING) \
  ROUTING(min_routing)             \
  ROUTING(valiant_routing)         \
  ROUTING(romm_routing)            \
  ROUTING(rlb_routing)             \
  ROUTING(static_routing)          \
  ROUTING(ecmp_routing)            \
  ROUTING(spray_routing)           \
  ROUTING(tables_routing)          \
  ROUTING(min_adaptive_routing)    \
  ROUTING(ugal_routing)            \
  ROUTING(optimal_routing)         \
  ROUTING(ugal_l_routing)          \
  ROUTING(ugal_l_vc_routing)       \
  ROUTING(ugal_l_vch_routing)      \
  ROUTING(ugal_pb_routing)         \
  ROUTING(booksim_ugal_routing)    \
  ROUTING(sst_ugal_routing)        \
  ROUTING(par_routing)             \
  ROUTING(omniwar_routing)         \
  ROUTING(duato_routing)

#define LOADLINE_DECLARE(function) Definition function();
#define LOADLINE_CALL(function) function(),
LOADLINE_ROUTINGS(LOADLINE_DECLARE)

std::vector<Definition>& definitions() {
  static std::vector<Definition> all = {LOADLINE_ROUTINGS(LOADLINE_CALL)};
  return all;
}

std::vector<std::string> routing_names() {
  std::vector<std::string> names;
  for (const Definition& definition : definitions()) names.push_back(definition.name);
  return names;
}

}  // namespace loadline::routing
