#include "analysis/check/check.hpp"

#include <cmath>

#include "core/files.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

Ran checked(const std::string& arguments) {
  return run("check " + arguments + " --warmup-cycles 2000 --cycles 6000 --json");
}

}  // namespace

TEST_CASE("simulated saturation never passes the proved bound of its routing") {
  struct Case {
    const char* network;
    const char* traffic;
    Routing simulated;
    Routing bounded_by;
  };
  for (const auto& [network, traffic, simulated, bounded_by] : {
           Case{"torus:8", "tornado", Routing::ugal, Routing::ugal},
           Case{"mesh:3x3,p=2", "permutation", Routing::duato, Routing::min_adaptive},
           Case{"dragonfly:p=2,a=2,h=1", "adversarial", Routing::par, Routing::optimal},
           Case{"leafspine:leaves=3,spines=2,p=4,remove-links=0-3", "permutation", Routing::min_adaptive,
                Routing::min_adaptive},
           Case{"jellyfish:routers=8,degree=3,p=3", "permutation", Routing::ugal_l, Routing::ugal},
       }) {
    const Topology topology = make_topology(network);
    INFO(topology.parts().name);
    const Demand demand = make_traffic(topology, traffic);
    const double bound = *solve_throughput(topology, demand, {.routing = bounded_by, .model = Model::m0}).upper_bound;
    const double saturation =
        find_saturation(topology, demand, {.routing = simulated, .warmup_cycles = 2000, .cycles = 10'000}).saturation;
    CHECK(bound < 1);
    CHECK(saturation < 1.02 * bound);
    CHECK(saturation > 0.5 * bound);
  }
}

TEST_CASE("draw agrees with UGAL-G, and its priced channels are those that fill") {
  const Scratch scratch;
  const Ran ran = checked("torus:8 --traffic tornado --model draw --report " + scratch.path("check.html"));
  CHECK(ran.exit == 0);
  CHECK(ran.text("verdict") == "agree");
  CHECK(ran.number("error") == doctest::Approx(ran.number("throughput") / ran.number("saturation") - 1));
  CHECK(std::abs(ran.number("error")) < 0.03);
  CHECK(ran.text("priced_channels_fill") == "true");
  CHECK(ran.text("cause") == "null");
  CHECK(contains(read_file(scratch.path("check.html")), "Channels at saturation"));
}

TEST_CASE("the search is the same whatever the LP says") {
  const std::string network = "slimfly:q=3 --traffic adversarial --warmup-cycles 300 --cycles 600 --json";
  const double alone = run("simulate " + network).number("saturation");
  for (const char* model : {"0", "5"}) {
    CHECK(run("check " + network + " --tolerance 10 --model " + model).number("saturation") == alone);
  }
}

TEST_CASE("a disagreement exits with 4 and names the cause that was planted") {
  const std::pair<std::string, std::string> cases[] = {
      {"torus:8 --traffic tornado --routing min --vcs 2 --buffer-flits 2 --link-latency 4", "buffers"},
      {"mesh:1,p=16 --routing min --vcs 1 --speedup 1", "head-of-line blocking"},
      {"dragonfly:p=2,a=4,h=2 --traffic adversarial --routing ugal-l --model draw", "local information"},
      {"slimfly:q=3 --traffic adversarial --model 0", "bundles"},
  };
  for (const auto& [arguments, cause] : cases) {
    const Ran ran = checked(arguments);
    INFO(ran.out);
    CHECK(ran.exit == 4);
    CHECK(ran.text("cause") == cause);
  }
}

TEST_CASE("the default tolerance is tighter under draw") {
  CHECK(checked("torus:4 --traffic tornado --model draw").number("tolerance") == 0.05);
  CHECK(checked("torus:4 --traffic tornado --model 3").number("tolerance") == 0.1);
}

TEST_CASE("channels that a router leaves idle do not count as filled") {
  const Ran ran = checked("dragonfly:p=2,a=4,h=1 --traffic adversarial --bias 1000000 --tolerance 10");
  CHECK(ran.exit == 0);
  CHECK(ran.text("priced_channels_fill") == "false");
}

TEST_CASE("a check that is stopped gives no verdict") {
  const Ran ran = run("check torus:4x4 --cycles 1000000000 --time-limit 0.1 --json");
  CHECK(ran.exit == 3);
  CHECK(ran.text("verdict") == "stopped");
}

}  // namespace loadline::test
