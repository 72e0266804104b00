// The routings of switches that look up the next hop in a table.
#include "core/error.hpp"
#include "routing/forwarding/computed.hpp"
#include "routing/forwarding/tables.hpp"

namespace loadline::routing {

Definition static_routing() {
  const auto make = [](const Settings& /*keys*/) -> Algorithm {
    return {.forwarding = [](const Paths& paths) { return static_forwarding(paths.topology()); }};
  };
  return {.name = "static", .summary = "one shortest route for each destination", .make = make, .is_textbook = false};
}

Definition ecmp_routing() {
  const auto make = [](const Settings& keys) -> Algorithm {
    std::optional<std::uint64_t> seed;
    if (keys.given("seed")) seed = keys.integer("seed", 0, INT64_MAX);
    const std::uint32_t flows = keys.integer("flows", 1, 4096);
    return {.forwarding = [seed, flows](const Paths& paths) {
      return hashed_forwarding(paths.topology(), seed.value_or(paths.seed()), flows);
    }};
  };
  return {.name = "ecmp",
          .summary = "one shortest route for each pair of terminals, by a hash",
          .keys = {{"flows", "N", "equal parts of a pair's traffic (queue pairs), each with its own hash", "1"},
                   {"seed", "N", "seeds the hash"}},
          .make = make,
          .is_textbook = false};
}

Definition spray_routing() {
  return {.name = "spray",
          .summary = "at each router, evenly over the channels on a shortest path",
          .make = [](const Settings& /*keys*/) { return Algorithm{.sprays = true}; },
          .is_textbook = false};
}

Definition tables_routing() {
  const auto make = [](const Settings& keys) {
    const std::string path = keys.optional_text("path");
    Algorithm algorithm{.forwarding = [path](const Paths& paths) {
      if (path.empty()) refuse("‹routing=tables›: it names no file; write tables:path=FILE, or a folder's path");
      return table_forwarding(paths.topology(), path);
    }};
    if (!path.empty()) algorithm.files = {path};
    return algorithm;
  };
  return {
      .name = "tables",
      .summary = "the fabric's own forwarding tables",
      .keys = {{"path", "FILE", "opensm-lfts.dump, an .fdbs file, the output of dump_fts, or a folder of ibroute's"}},
      .networks = {[](const TopologyParts& network) { return network.subnet != nullptr; }, "an InfiniBand dump"},
      .make = make,
      .is_textbook = false};
}

}  // namespace loadline::routing
