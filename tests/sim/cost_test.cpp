// A choice rule as a cost: built in, written as an expression, or given as a C++ function.
#include <fmt/format.h>

#include "core/input.hpp"
#include "sim/cases.hpp"

namespace loadline::test {
namespace {

const std::string small_dragonfly = "dragonfly:p=2,a=4,h=2";

Simulation brief_run(const std::string& network, const std::string& traffic, double load, SimulationOptions options) {
  options.warmup_cycles = 100;
  options.cycles = options.cycles.value_or(300);
  const Topology topology = make_topology(network);
  return simulate(topology, make_traffic(topology, traffic), load, options, {.threads = 1});
}

void check_same_run(const Simulation& first, const Simulation& second) {
  CHECK(first.minimal_fraction < 0.99);
  CHECK(first.utilisation == second.utilisation);
  CHECK(first.latency->mean == second.latency->mean);
}

// Every reading that a router takes in a run under UGAL-L's own cost.
std::vector<CandidateReadings> readings_of(const std::string& network, double load, SimulationOptions options) {
  std::vector<CandidateReadings> seen;
  options.cost = [&](const CandidateReadings& readings) {
    seen.push_back(readings);
    return readings.queue * readings.hops;
  };
  brief_run(network, "adversarial", load, options);
  return seen;
}

}  // namespace

TEST_CASE("a built-in rule written as an expression gives exactly its result") {
  std::vector<std::pair<std::string, std::string>> twins = {
      {"ugal-l", "ugal-l:cost=(queue*hops)"},
      {"ugal-l:signal=credits", "ugal-l:cost=(credits*hops)"},
      {"ugal-l:minimal=2,valiant=3", "ugal-l:cost=(hops*queue),minimal=2,valiant=3"},
      {"ugal", "ugal-l:cost=(path_queue)"},
      {"par", "par:cost=(queue*hops)"},
      {"ugal-pb:delay=20", "ugal-l:cost=((queue + global_queue)*hops),delay=20"}};
  for (const routing::Definition& one : routing::definitions()) {
    if (one.summary.starts_with("ugal-l:cost=")) twins.emplace_back(one.name, one.summary);
  }
  CHECK(twins.size() == 10);
  for (const auto& twin : twins) {
    for (const double bias : {0.0, 3.0}) {
      INFO(twin.first, " with bias ", bias);
      const auto run_of = [&](const std::string& routing) {
        return brief_run(small_dragonfly, "adversarial", 0.3, {.routing = routing, .buffer_flits = 16, .bias = bias});
      };
      check_same_run(run_of(twin.first), run_of(twin.second));
    }
  }
  const std::string plus = "dragonfly+:p=2,leaves=2,h=2";
  check_same_run(brief_run(plus, "adversarial", 0.4, {.routing = "par"}),
                 brief_run(plus, "adversarial", 0.4, {.routing = "par:cost=(hops*queue)"}));
}

TEST_CASE("a C++ function gives the result of the same expression") {
  SimulationOptions function{.routing = Routing::par};
  function.cost = [](const CandidateReadings& of) { return std::max(of.vc_credits, of.next_queue) - 2 * of.minimal; };
  const SimulationOptions expression{.routing = "par:cost=(max(vc_credits, next_queue) - 2*minimal)"};
  check_same_run(brief_run(small_dragonfly, "adversarial", 0.3, function),
                 brief_run(small_dragonfly, "adversarial", 0.3, expression));
  function.routing = Routing::ugal;
  CHECK(contains(refusal([&] { brief_run(small_dragonfly, "uniform", 0.3, function); }), "use ugal-l"));
}

TEST_CASE("constant costs give minimal or Valiant routing, and a tie goes minimally") {
  const auto minimal_fraction = [](const char* cost, double bias = 0) {
    const SimulationOptions options{.routing = fmt::format("ugal-l:cost=({})", cost), .bias = bias};
    return brief_run(small_dragonfly, "adversarial", 0.1, options).minimal_fraction;
  };
  CHECK(minimal_fraction("minimal ? 0 : 1") == 1);
  CHECK(minimal_fraction("minimal ? 1 : 0") == 0);
  CHECK(minimal_fraction("minimal == 1 ? 0 : -1") == 0);
  CHECK(minimal_fraction("7") == 1);
  CHECK(minimal_fraction("minimal", 1) == 1);
  CHECK(minimal_fraction("minimal", 0.5) == 0);
}

TEST_CASE("the readings agree with each other, with and without output buffers") {
  for (const std::uint32_t output_flits : {0U, 6U}) {
    SimulationOptions options{.routing = Routing::ugal_l, .packet_flits = 3, .buffer_flits = 8, .speedup = 2};
    options.output_buffer_flits = output_flits;
    const std::string network = small_dragonfly + ",local=1.5,global=0.7";
    const auto classed = readings_of(network, 0.4, options);
    const auto count = [&](const auto& holds) {
      return static_cast<std::size_t>(std::ranges::count_if(classed, holds));
    };
    CHECK(count([](auto& of) { return of.vc_credits < of.credits; }) > 100);
    CHECK(count([](auto& of) { return of.vc_queue > 0 && of.vc_queue < of.queue; }) > 100);
    CHECK(count([](auto& of) { return of.vc_credits > of.credits || of.queue + of.next_queue > of.path_queue; }) == 0);
    CHECK(count([](auto& of) { return of.global_queue > of.path_queue || of.hops > (of.minimal != 0 ? 3 : 6); }) == 0);
    // Readings come in pairs, and the two candidates share a channel or do not.
    for (std::size_t at = 0; at < 2000; at += 2) {
      REQUIRE(classed[at].shared == classed[at + 1].shared);
      if (classed[at].shared != 0) REQUIRE(classed[at].queue == classed[at + 1].queue);
    }
    options.vc_classes = false;
    const auto differs = [](auto& of) { return of.vc_queue != of.queue || of.vc_credits != of.credits; };
    CHECK(std::ranges::count_if(readings_of(small_dragonfly, 0.2, options), differs) == 0);
  }
}

TEST_CASE("with a delay, other routers' queues change only at each snapshot") {
  // Routers 0 and 2 of a line both send through router 1's thin link to router 3, whose queue keeps growing.
  TopologyParts parts{.name = "fork", .routers = 4};
  for (const Channel& link : std::vector<Channel>{{0, 1, 1}, {2, 1, 1}, {1, 3, 0.01}}) {
    parts.channels.push_back(link);
    parts.channels.push_back({link.to, link.from, link.capacity});
  }
  for (RouterId router = 0; router < 4; ++router) parts.terminals.push_back({router, 1});
  const Topology topology(std::move(parts));
  for (const std::size_t delay : {0, 9}) {
    std::vector<double> seen;
    SimulationOptions options{
        .routing = fmt::format("ugal-l:valiant=0,delay={}", delay), .warmup_cycles = 0, .cycles = 62};
    options.cost = [&](const CandidateReadings& readings) { return seen.emplace_back(readings.next_queue); };
    simulate(topology, Demand(4, {{0, 3, 1}}), 1, options);
    REQUIRE(seen.size() >= 60);
    // A packet enters in every cycle, so the queue grows by one in each.
    for (std::size_t cycle = 20; cycle < 60; ++cycle) {
      const double step = seen[cycle] - seen[cycle - 1];
      CHECK((step == 0 || step == delay + 1));
      CHECK(seen[cycle] - seen[cycle - delay - 1] == delay + 1);
    }
  }
}

TEST_CASE("a study sweeps the numbers of a cost, and each is a column") {
  const Scratch scratch;
  const std::string study =
      scratch.write("costs.toml",
                    "topology = 'torus:6'\ntraffic = 'tornado'\nload = 0.2\ncycles = 300\n"
                    "routing = 'ugal-l:cost=(minimal ? max(queue, 1) : {2,3}*queue + {0..100..50})'");
  CHECK(run(fmt::format("study {} --out {} --json", study, scratch.path("out"))).number("ok") == 6);
  const std::string results = read_file(scratch.path("out/results.csv"));
  CHECK(contains(results, ",routing_cost_2,routing_cost_3,"));
  CHECK_FALSE(contains(results, "routing_cost_1"));
  CHECK(contains(read_file(scratch.path("out/report.html")), "3*queue + #"));
  CHECK(run("study --dry-run --json studies/rules.toml").number("cases") == 12);
}

TEST_CASE("a wrong cost is refused with its cause") {
  const std::pair<std::string, std::string> cases[] = {{"ugal-l:cost=(qeue*hops)", "queue"},
                                                       {"ugal-l:cost=(queue*)", "not an expression"},
                                                       {"ugal-l:cost=(queue", "not an expression"},
                                                       {"ugal-l:cost=()", "not an expression"},
                                                       {"ugal-l:cost=(rnd())", "not an expression"},
                                                       {"ugal-l:cost=(minimal=1?0:1)", "=="},
                                                       {"ugal-l:cost=(queue/credits)", "not a number"},
                                                       {"ugal-l:cost=(queue),signal=credits", "either signal or cost"},
                                                       {"ugal:cost=(queue)", "cost"}};
  for (const auto& one : cases) {
    const std::string message = refusal([&] { brief_run(small_dragonfly, "uniform", 0.1, {.routing = one.first}); });
    INFO(one.first, ": ", message);
    CHECK(contains(message, one.second));
  }
  CHECK(contains(run("simulate dragonfly+:p=2,leaves=2,h=2 --routing par:cost=(path_queue)").err, "no path_queue"));
  CHECK(contains(run("list routings").out, "cost=((queue + global_queue)*hops)"));
}

}  // namespace loadline::test
