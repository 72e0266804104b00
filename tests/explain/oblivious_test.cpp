// `improve worst-case`, against closed forms, against HiGHS on the unreduced LP, and against the file that it writes.
#include <fmt/core.h>

#include <set>

#include "analysis/improve/symmetry.hpp"
#include "loadline/commands.hpp"
#include "support/support.hpp"

namespace loadline::test {

constexpr const char* uneven_terminals =
    "router 0 node 0 node 1 node 2 router 1 router 2 router 4\nrouter 1 node 3 router 2 router 3\n"
    "router 2 node 4 node 5 router 3\nrouter 3 node 6 router 4\n";

TEST_CASE("the symmetries that are found generate the whole group") {
  // The known orders: dihedral, the 4-cube's, S3 x S4 twice, and the Petersen graph's.
  const Scratch scratch;
  const std::string petersen =
      scratch.write("p.edges", "0 1\n1 2\n2 3\n3 4\n4 0\n0 5\n1 6\n2 7\n3 8\n4 9\n5 7\n7 9\n9 6\n6 8\n8 5\n");
  const std::pair<std::string, std::size_t> cases[] = {
      {"torus:7", 14},
      {"torus:4x4", 384},
      {"hyperx:3x4", 144},
      {"leafspine:leaves=4,spines=3,p=1", 144},
      {petersen, 120},
      {"mesh:4x3", 4},
      {"torus:5x5,directed=true", 50},
      {scratch.write("slow.edges", "0 1 2\n1 2 1\n2 3 1\n3 0 1\n"), 2}};
  for (const auto& one : cases) {
    const Topology network = make_topology(one.first);
    std::vector<analysis::Arc> arcs;
    for (const Channel& channel : network.channels()) arcs.push_back({channel.from, channel.to, {channel.capacity, 0}});
    const auto generators =
        analysis::find_symmetries(network.routers(), std::vector<std::uint64_t>(network.routers()), arcs, false);
    REQUIRE(!generators.empty());
    std::vector<std::vector<RouterId>> group = {generators[0].routers};
    std::set seen(group.begin(), group.end());
    for (std::size_t done = 0; done < group.size(); ++done) {
      for (const analysis::Symmetry& generator : generators) {
        std::vector<RouterId> product = group[done];
        for (RouterId& router : product) router = generator.routers[router];
        if (seen.insert(product).second) group.push_back(product);
      }
    }
    CHECK_MESSAGE(group.size() == one.second, one.first);
  }
}

TEST_CASE("the best oblivious routing has the known throughput and stretch") {
  struct Known {
    std::string question;
    double throughput, stretch;
  };
  const Scratch scratch;
  const std::string uneven = scratch.write("uneven.anynet", uneven_terminals);
  // A leaf has 3 channels for 4 senders. The other figures are from HiGHS.
  const Known cases[] = {{"torus:8", 0.5, 7.0 / 6},
                         {"leafspine:leaves=4,spines=3,p=4", 0.75, 1},
                         {"torus:4x4", 1, 1.35},
                         {uneven + " --stretch 1.05", 0.6, 1.05},
                         {uneven, 1, 1.5166667},
                         {"mesh:4x4 --stretch 1", 0.5, 1},
                         {"torus:5x3,p=2 --stretch 1.2", 0.39804469, 1.2}};
  for (const Known& known : cases) {
    const Ran ran = run("improve worst-case --json " + known.question);
    INFO(known.question, ran.err);
    CHECK(ran.number("fabric_throughput") == doctest::Approx(known.throughput).epsilon(1e-5));
    CHECK(ran.number("upper_bound") >= known.throughput * (1 - 1e-8));
    CHECK(ran.number("stretch") == doctest::Approx(known.stretch).epsilon(1e-5));
  }
}

TEST_CASE("the written oblivious routing has the worst case and the stretch that were reported") {
  const Scratch scratch;
  const std::string file = scratch.path("best.paths");
  const std::string uneven = scratch.write("uneven.anynet", uneven_terminals);
  const std::string unequal = scratch.write("unequal.edges", "a b 3\na b 1\nb c 1\nc d 0.5\nd e 2\ne a 1\nb d 1\n");
  for (const std::string& network :
       std::vector<std::string>{"torus:4x3", "torus:2x3", "torus:3x3,directed=true", "torus:3x3,remove-links=0-1",
                                "fattree:k=2,n=3", uneven, unequal}) {
    for (const double limit : {1.0, 1.05, 9.0}) {
      const Ran best = run(fmt::format("improve worst-case {} --stretch {} --json --out {}", network, limit, file));
      INFO(network, " ", limit, best.err);
      const auto under = [&](const std::string& minimal, const std::string& traffic) {
        return run(
            fmt::format("throughput {} --routing min --minimal {} --traffic {} --json", network, minimal, traffic));
      };
      const double worst = under(file, "worst-case").number("fabric_throughput");
      CHECK(worst >= best.number("fabric_throughput") * (1 - 1e-9));
      CHECK(worst <= best.number("upper_bound") * (1 + 1e-9));
      CHECK(best.number("upper_bound") <= best.number("fabric_throughput") * 1.001);
      CHECK(under(file, "uniform").number("mean_hops") / under("shortest", "uniform").number("mean_hops") ==
            doctest::Approx(best.number("stretch")));
      CHECK(best.number("stretch") <= limit + 1e-12);
    }
  }
}

TEST_CASE("a list of stretches gives a rising curve, and no built-in routing is above it") {
  const Ran ran = run("improve worst-case torus:8 --stretch 2,1,1.125 --json");
  CHECK(ran.number("curve/0/stretch") == 1);
  CHECK(ran.number("curve/0/fabric_throughput") < ran.number("curve/1/fabric_throughput"));
  CHECK(ran.number("curve/1/fabric_throughput") < ran.number("curve/2/fabric_throughput"));
  CHECK(ran.number("curve/2/fabric_throughput") == ran.number("fabric_throughput"));
  CHECK(ran.text("routings/0/routing") == "min");
  CHECK(ran.number("routings/0/fabric_throughput") == doctest::Approx(1.0 / 3));
  CHECK(ran.text("routings/1/routing") == "valiant");
  CHECK(ran.number("routings/1/stretch") == doctest::Approx(2 * 7.0 / 8));
  CHECK(ran.number("routings/1/fabric_throughput") <= ran.number("upper_bound") * (1 + 1e-9));
}

TEST_CASE("terminals that are cut off are left out of the best oblivious routing only on request") {
  CHECK(contains(run("improve worst-case torus:6,remove-routers=0").err, "--cut-off drop"));
  // What is left is a line of 5, whose middle channels have 2 terminals on one side.
  CHECK(run("improve worst-case torus:6,remove-routers=0 --cut-off drop --json").number("fabric_throughput") ==
        doctest::Approx(0.5));
}

TEST_CASE("a network too large for the best oblivious routing is refused with its size, and a stop keeps a routing") {
  CHECK(contains(run("improve worst-case jellyfish:routers=100,degree=6,p=1").err, "3e+06 variables"));
  CHECK(contains(run("improve worst-case torus:40x40").err, "2e+07 variables"));
  const Scratch scratch;
  const std::string file = scratch.path("so-far.paths");
  std::atomic<bool> interrupt = false;
  RunControl control;
  control.interrupt = &interrupt;
  control.progress = [&](std::string_view) { interrupt = true; };
  const Report stopped =
      commands::improve_worst_case({{"topology", "torus:5x3"}, {"stretch", 1.2}, {"out", file}}, control);
  CHECK(stopped.outcome == Outcome::stopped);
  CHECK(stopped.at("stretch").number() <= 1.2 + 1e-12);
  const double worst = run("throughput torus:5x3 --routing min --traffic worst-case --json --minimal " + file)
                           .number("fabric_throughput");
  CHECK(worst >= stopped.at("fabric_throughput").number() * (1 - 1e-9));
}

}  // namespace loadline::test
