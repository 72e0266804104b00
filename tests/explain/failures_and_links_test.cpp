#include <fmt/core.h>

#include <algorithm>

#include "core/random.hpp"
#include "loadline/throughput.hpp"
#include "support/support.hpp"
#include "topology/links.hpp"

namespace loadline::test {

TEST_CASE("the worst failures are those that solving every damaged network finds") {
  const std::string spec = "jellyfish:routers=12,degree=3,p=2";
  const Topology network = make_topology(spec);
  for (const std::string routing : {"min", "static", "ugal --model 3", "ugal --model draw"}) {
    const std::string rest = " --json --routing " + routing + " --traffic permutation";
    const auto solved = [&](const std::string& damage) {
      return run(fmt::format("throughput {}{}{}:cut-off=drop", spec, damage, rest)).number("fabric_throughput");
    };
    std::vector<double> links, routers;
    for (const topology::Link& link : topology::links_of(network))
      links.push_back(solved(",remove-links=" + network.channel_name(link.forth)));
    for (RouterId id = 0; id < network.routers(); ++id)
      routers.push_back(solved(fmt::format(",remove-routers={}", id)));
    std::ranges::sort(links);
    std::ranges::sort(routers);
    const Ran ran = run(fmt::format("failures {}{} --top 3", spec, rest));
    INFO(routing, ran.err);
    for (int at = 0; at < 3; ++at) {
      const auto near = [](double value) { return doctest::Approx(value).epsilon(0.002); };
      CHECK(ran.number(fmt::format("links/{}/fabric_throughput", at)) == near(links[at]));
      CHECK(ran.number(fmt::format("routers/{}/fabric_throughput", at)) == near(routers[at]));
    }
    CHECK(ran.number("routers/0/terminals_lost") == 2);
    CHECK(ran.out == run(fmt::format("failures {}{} --top 3 --threads 1", spec, rest)).out);
  }
}

TEST_CASE("symmetry skips only failures that are alike") {
  for (const std::string question :
       {"torus:4x3,p=2 --routing min --traffic uniform", "torus:5x5 --routing min --traffic tornado",
        "mesh:3x3,p=2 --routing valiant --traffic hotspot:fraction=0.3,at=8",
        "torus:2x3 --routing optimal --traffic uniform", "torus:6,p=2 --routing min --traffic shift:by=3",
        "fattree:k=2,n=3 --routing spray --traffic bit-complement",
        "dragonfly:p=1,a=2,h=2,arrangement=relative --routing ugal --traffic adversarial"}) {
    const std::string spec = question.substr(0, question.find(' ')), rest = question.substr(spec.size());
    const Ran ran = run(fmt::format("failures {} --top 1000 --json", question));
    INFO(question, ran.err);
    const Topology network = make_topology(spec);
    for (const std::string kind : {"links", "routers"}) {
      for (std::size_t at = 0; at < (kind == "links" ? network.channels().size() / 2 : network.routers()); ++at) {
        const std::string row = fmt::format("{}/{}/", kind, at);
        const Ran alone = run(fmt::format("throughput {},remove-{}={}{}{}cut-off=drop --json", spec, kind,
                                          ran.text(row + "name"), rest, contains(rest, ":") ? "," : ":"));
        CHECK(ran.number(row + "fabric_throughput") ==
              doctest::Approx(alone.number("fabric_throughput")).epsilon(0.002));
      }
    }
  }
}

TEST_CASE("under a file's tables, a failure cuts off the traffic that was routed through it") {
  const std::string dump = "docs/examples/cluster.ibnetdiscover",
                    tables = " --routing tables:path=docs/examples/cluster.lfts --json";
  const Ran ran = run("failures " + dump + tables + " --top 100");
  INFO(ran.err);
  const Topology network = make_topology(dump);
  const auto hosts = static_cast<double>(network.terminals().size());
  for (const std::string kind : {"links", "routers"}) {
    for (std::size_t at = 0; at < (kind == "links" ? network.channels().size() / 2 : network.routers()); ++at) {
      const std::string row = fmt::format("{}/{}/", kind, at);
      const std::string damaged =
          fmt::format("file:path={},remove-{}={}{}", dump, kind, ran.text(row + "name"), tables);
      const double lost = ran.number(row + "terminals_lost"), left = hosts - lost;
      const double delivered = run("paths " + damaged).number("delivered") - lost * (lost - 1);
      CHECK(ran.number(row + "cut_off") == doctest::Approx((left * (left - 1) - delivered) / (hosts * hosts)));
      if (lost > 0) continue;
      CHECK(ran.number(row + "fabric_throughput") ==
            doctest::Approx(
                run("throughput " + damaged + " --traffic uniform:cut-off=drop").number("fabric_throughput")));
    }
  }
  CHECK(ran.number("links/0/cut_off") > 0);
  const Ran worst = run("failures " + dump + tables + " --top 1");
  for (const char* key : {"links/0/cut_off", "links/0/fabric_throughput", "routers/0/cut_off"})
    CHECK(worst.number(key) == ran.number(key));
}

TEST_CASE("failures that cut traffic off come first, with the share that is lost") {
  // On a line of 5, the second link parts 2 routers from 3, and the middle router parts 2 from 2.
  const Ran ran = run("failures mesh:5 --routing min --json");
  CHECK(ran.number("links/0/cut_off") == doctest::Approx(12.0 / 25));
  CHECK(ran.text("routers/0/name") == "2");
  CHECK(ran.number("routers/0/cut_off") == doctest::Approx(8.0 / 25));
  CHECK(ran.number("routers/4/cut_off") == 0);
  CHECK(run("failures torus:4x4 --routing romm").exit == 2);
}

TEST_CASE("the least added capacity meets its bound, and the written network carries the target") {
  // Tornado puts 3 flows on each of a ring's 8 links, so a load of 1/2 needs 1/2 more on each.
  CHECK(run("improve links torus:8 --traffic tornado --routing min --target 0.5 --json").number("added") ==
        doctest::Approx(4));
  const Scratch scratch;
  const std::string out = scratch.path("wider.graphml");
  for (const std::string question :
       {"dragonfly:p=2,a=4,h=2 --model 3", "torus:4x4,p=3,remove-links=0-1 --routing optimal",
        "dragonfly:p=2,a=4,h=2 --model draw", "dragonfly:p=3,a=6,h=3 --model draw --gap 0.02"}) {
    const Ran ran =
        run(fmt::format("improve links {} --traffic permutation --target 0.9 --json --out {}", question, out));
    INFO(question, ran.err);
    CHECK(ran.number("added") > 0);
    CHECK(ran.number("added") <= ran.number("lower_bound") * (contains(question, "gap") ? 1.02 : 1.00001));
    const Ran written =
        run("throughput " + out + question.substr(question.find(' ')) + " --traffic permutation --json");
    CHECK(written.number("upper_bound") >= 0.9 * (1 - 1e-6));
    CHECK(written.number("lower_bound") <= 0.9 * 1.005);
  }
}

TEST_CASE("new links beat the best of 100 random choices, keep to the radix, and are what the written network has") {
  const Scratch scratch;
  const std::string out = scratch.path("more.graphml");
  const std::string rest = " --traffic permutation --routing optimal --gap 0.01 --json";
  const Ran ran = run("improve links jellyfish:routers=20,degree=3,p=2 --add 4 --radix 6 --out " + out + rest);
  CHECK(run("throughput " + out + rest).number("lower_bound") == doctest::Approx(ran.number("after")).epsilon(0.01));
  const Topology improved = make_topology(out);
  CHECK(improved.channels().size() == 68);
  for (RouterId router = 0; router < 20; ++router) CHECK(improved.channels_from(router).size() <= 4);
  const Topology given = make_topology("jellyfish:routers=20,degree=3,p=2");
  Random random(1);
  for (int choice = 0; choice < 100; ++choice) {
    TopologyParts parts = given.parts();
    for (int link = 0; link < 4; ++link) {
      const RouterId one = random.below(20), other = (one + 1 + random.below(19)) % 20;
      parts.channels.insert(parts.channels.end(), {{one, other}, {other, one}});
    }
    const ThroughputOptions options{.routing = Routing::optimal, .gap = 0.01, .fabric_only = true};
    CHECK(solve_throughput(Topology(parts), make_traffic(given, "permutation"), options).throughput <
          ran.number("after"));
  }
  CHECK(contains(run("improve links torus:4 --add 1 --radix 3").err, "free ports"));
}

TEST_CASE("restoring a slow cable is solved anew") {
  const Scratch scratch;
  const std::string ring = scratch.write("ring.edges", "0 1 0.25\n1 2 1\n2 3 1\n3 4 1\n4 0 1\n");
  for (const std::string& command : {"improve links " + ring + " --target 0.5", "explain " + ring}) {
    const Ran ran = run(command + " --traffic shift:by=1 --routing static --json");
    CHECK(ran.text("repairs/0/cable") == "0->1");
    CHECK(ran.number("repairs/0/fabric_throughput") == 1);
    CHECK(ran.number("repairs/0/times") == 4);
  }
}

}  // namespace loadline::test
