// ICU, muParser and pugixml do not come built for WebAssembly. These replace the functions that call them.
#include <cstdlib>
#include <memory>

#include "bridge/host.hpp"
#include "core/error.hpp"
#include "routing/algorithms/cost.hpp"
#include "topology/formats/readers.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::routing {

Cost expression_cost(const std::string& /*text*/) {
  refuse(
      "cost: the lab does not evaluate expressions; choose a named rule such as ugal-l-vch, or run `loadline "
      "simulate`");
}

}  // namespace loadline::routing

namespace loadline::topology {

std::string composed(std::string_view name) {
  const std::shared_ptr<char> text(lab::host.compose(std::string(name).c_str()), std::free);
  return text.get();
}

void read_graphml(std::string_view /*text*/, Drawing& drawing) {
  drawing.refuse_at(0, "the lab reads neither GraphML nor GML; convert it with `loadline topology FILE --out F.edges`");
}

void read_gml(std::string_view text, Drawing& drawing) { read_graphml(text, drawing); }

}  // namespace loadline::topology

namespace loadline::traffic {

bool is_sndlib(std::string_view text) { return text.starts_with("?SNDlib") || text.starts_with("<?xml"); }

ListedTraffic read_sndlib(std::string_view /*text*/, const std::string& path) {
  refuse("{}: the lab does not read SNDlib; convert it with `loadline traffic NETWORK --traffic FILE --out F.csv`",
         path);
}

}  // namespace loadline::traffic
