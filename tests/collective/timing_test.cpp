#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "collective/schedule/options.hpp"
#include "collective/timing/radix_queue.hpp"
#include "support/support.hpp"

using namespace loadline;

namespace {

test::Ran timed(const std::string& arguments) { return test::run("collective time " + arguments + " --json"); }

double microseconds(const std::string& arguments) {
  const test::Ran ran = timed(arguments);
  INFO(ran.err);
  REQUIRE(ran.exit == 0);
  return ran.number("seconds") * 1e6;
}

doctest::Approx exactly(double value) { return doctest::Approx(value).epsilon(1e-9); }

// A byte a nanosecond, and nothing else.
const std::string only_bandwidth = " --bandwidth-gbps 8 --hop-latency-ns 0 --overhead-ns 0 --reduce-ns-per-byte 0";

}  // namespace

TEST_CASE("with no contention, every schedule takes its textbook time under every method") {
  // In microseconds: alpha for a message, and beta and gamma for the 6,400 bytes of one.
  const double p = 16, log_p = 4, alpha = 2 * 0.7 + 0.3, beta = 6.4, gamma = 1.6, o = 0.7, k = 8;
  std::map<std::string, double> forms = {
      {"bcast --algorithm split-binary --ranks 15", 3 * (alpha + beta) + alpha + beta / 2},
      {"allreduce --algorithm recursive-doubling", log_p * (alpha + beta + gamma)},
      {"allreduce --algorithm recursive-doubling --ranks 12", 5 * (alpha + beta) + 4 * gamma},
      {"allreduce --algorithm rabenseifner", 2 * log_p * alpha + (p - 1) / p * (2 * beta + gamma)},
      {"reduce --algorithm rabenseifner", 2 * log_p * alpha + (p - 1) / p * (2 * beta + gamma)},
      {"allreduce --algorithm ring", 2 * (p - 1) * alpha + (p - 1) / p * (2 * beta + gamma)},
      {"allreduce --algorithm rings", 2 * (p - 1) * alpha + (p - 1) / p * (2 * beta + gamma)},
      {"bcast --algorithm rings", (p - 1) * (alpha + beta)},
      {"reduce --algorithm rings", (p - 1) * (alpha + beta + gamma)},
      {"allgather --algorithm rings", (p - 1) * (alpha + beta)},
      {"allgather --algorithm ring --group-size 4 --group-stride 2", 3 * (alpha + beta)},
      {"allgather --algorithm linear", alpha + (p - 1) * beta},
      {"allgather --algorithm ring", (p - 1) * (alpha + beta)},
      {"allgather --algorithm pairwise", (p - 1) * (alpha + beta)},
      {"allgather --algorithm recursive-doubling", log_p * alpha + (p - 1) * beta},
      {"allgather --algorithm bruck --ranks 11", 4 * alpha + 10 * beta},
      {"alltoall --algorithm linear", alpha + (p - 1) * beta},
      {"alltoall --algorithm linear --ranks 7 --segment-bytes 3200", alpha + 6 * beta},
      {"alltoall --algorithm pairwise", (p - 1) * (alpha + beta)},
      {"alltoall --algorithm bruck", log_p * (alpha + p / 2 * beta)},
      {"barrier --algorithm recursive-doubling", log_p * alpha},
      {"barrier --algorithm bruck --ranks 11", 4 * alpha},
  };
  // As packets, a parent's children share its port evenly. Their messages then arrive one packet apart, and wait for
  // its processor.
  std::map<std::string, double> waits_as_packets;
  const auto add_tree = [&](const std::string& algorithm, double steps, double children, double segments = 1) {
    const double down = steps * (alpha + children * beta / segments);
    const double up = down + steps * gamma / segments;
    forms["bcast --algorithm " + algorithm] = down;
    forms["reduce --algorithm " + algorithm] = up;
    forms["allreduce --algorithm " + algorithm] = up + down;
    for (const char* operation : {"reduce", "allreduce"}) {
      waits_as_packets[operation + (" --algorithm " + algorithm)] = steps * (children - 1) * (o + gamma - beta / 32);
    }
    if (segments == 1) forms["barrier --algorithm " + algorithm] = 2 * steps * (alpha + (children - 1) * o);
  };
  add_tree("linear", 1, p - 1);
  add_tree("chain", p - 1, 1);
  add_tree("pipeline --segment-bytes 800", p - 2 + k, 1, k);
  add_tree("binary --ranks 15", 3, 2);
  add_tree("tree --degree 3 --ranks 13", 2, 3);
  add_tree("binomial", log_p, 1);

  using enum collective::Operation;
  for (const auto operation : {bcast, reduce, allreduce, allgather, alltoall, barrier}) {
    for (const collective::Algorithm algorithm : algorithms_for(operation)) {
      const std::string call = operation_name(operation) + " --algorithm " + algorithm_name(algorithm);
      CHECK_MESSAGE(
          std::ranges::any_of(forms, [&](const auto& form) { return (form.first + " ").starts_with(call + " "); }),
          call, " has no closed form here");
    }
  }
  const std::string costs = " --bandwidth-gbps 8 --overhead-ns 700 --reduce-ns-per-byte 0.25 --bytes 6400 --op ";
  // One switch, and a clique whose every path passes two routers.
  for (const char* network : {"mesh:1,p=16 --hop-latency-ns 300", "hyperx:16 --hop-latency-ns 150"}) {
    for (const std::string method : {"auto", "events", "packets", "flows", "lockstep"}) {
      for (const auto& [call, time] : forms) {
        const std::string arguments = fmt::format("{}{}{} --method {}", network, costs, call, method);
        INFO(arguments);
        const double wait = method == "packets" || method == "auto" ? waits_as_packets[call] : 0;
        CHECK(microseconds(arguments) == exactly(time + wait));
      }
    }
  }
  const test::Ran replayed =
      timed("mesh:1,p=6 --op alltoall --algorithm linear --bytes 64K --simulate" + only_bandwidth);
  CHECK(replayed.number("simulated_seconds") == doctest::Approx(5 * 65536e-9).epsilon(0.01).scale(0));
}

TEST_CASE("contention is what the routing causes") {
  // On a ring of 8, partners are 1, 2 and 4 apart, and the last go both ways: 1, 2 and 2 flows on a channel.
  const std::string doubling =
      " --op allreduce --algorithm recursive-doubling --bytes 100000 --method flows" + only_bandwidth;
  const test::Ran ring = timed("torus:8 --routing min" + doubling);
  CHECK(ring.number("seconds") * 1e6 == exactly(500));
  CHECK(ring.number("max_link_flows") == 2);
  CHECK(ring.number("step_times/0/max_link_flows") == 1);
  CHECK(test::contains(ring.text("bottleneck"), "channel"));

  // Four ranks on each of two leaves share one uplink.
  CHECK(microseconds("leafspine:leaves=2,spines=1,p=4 --routing min" + doubling) == exactly(100 + 100 + 400));
  CHECK(microseconds("fattree:k=4,n=3 --routing min --placement random" + doubling) == exactly(600));

  // In a clique of 4 routers with 2 ranks each, the LP adds the two detours to the one direct link.
  CHECK(microseconds("hyperx:4,p=2 --routing min" + doubling) == exactly(100 + 200 + 200));
  CHECK(microseconds("hyperx:4,p=2 --routing optimal --gap 0" + doubling) == doctest::Approx(300).epsilon(1e-6));
  const std::string dragonfly = "dragonfly:p=2,a=4,h=2 --ranks 64" + doubling;
  CHECK(microseconds(dragonfly + " --routing ugal") < 0.6 * microseconds(dragonfly + " --routing min"));
}

TEST_CASE("large messages go as packets only where channels are contended") {
  const std::string doubling = " --op allreduce --algorithm recursive-doubling --bytes 100000" + only_bandwidth;
  CHECK(timed("fattree:k=4,n=2" + doubling).text("method") == "flows");
  CHECK(timed("torus:8 --routing optimal" + doubling).text("method") == "flows");
  CHECK(timed("torus:8 --routing rlb" + doubling).text("method") == "packets");
  const test::Ran shared = timed("leafspine:leaves=2,spines=1,p=4 --routing min" + doubling);
  CHECK(shared.text("method") == "packets");
  CHECK(shared.number("seconds") * 1e6 == exactly(100 + 100 + 400));
  CHECK(shared.number("lockstep_seconds") * 1e6 == exactly(100 + 100 + 400));
}

TEST_CASE("packets never deadlock, nor beat the busiest channel") {
  for (const char* network : {"torus:7x3", "torus:9,directed=true", "mesh:5x4", "slimfly:q=3,p=2", "polarfly:q=3",
                              "dragonfly:p=2,a=3,h=1", "jellyfish:routers=20,degree=3,p=1"}) {
    for (const char* routing : {"min", "valiant", "ugal", "min-adaptive", "ecmp"}) {
      const std::string arguments = std::string(network) + " --routing " + routing +
                                    " --op alltoall --algorithm linear --bytes 16K --method packets" + only_bandwidth;
      INFO(arguments);
      const test::Ran ran = timed(arguments);
      REQUIRE(ran.exit == 0);
      CHECK(ran.number("seconds") >= 0.97 * ran.number("lockstep_seconds"));
    }
  }
}

TEST_CASE("the radix heap gives events in the order of the binary one") {
  collective::RadixQueue radix;
  collective::EventQueue binary;
  Random random(1);
  double now = 0;
  bool same = true;
  for (std::uint32_t id = 0; id < 20000; ++id) {
    const collective::Event event{now + random.below(3) * random.unit() / (1U << random.below(30)), id};
    radix.push(event);
    binary.push(event);
    while (!binary.empty() && random.below(9) < 4) {
      now = collective::take_next(binary).time;
      same &= radix.next_time() == now && radix.take_next().time == now;
    }
  }
  CHECK(same);
}

TEST_CASE("message events queue at links and at the parent") {
  // Ranks 2 and 3 share the one link to the root's router, at a quarter of the terminals' speed.
  const test::Scratch scratch;
  const std::string slow_link = "file:p=2,path=" + scratch.write("two.edges", "0 1 0.25\n");
  const std::string fan_in = " --op reduce --algorithm linear --bytes 1000 --routing min --method events";
  CHECK(microseconds(slow_link + fan_in + only_bandwidth) == exactly(8));
  // Seven messages arrive a microsecond apart, and each takes the root three.
  CHECK(microseconds("mesh:1,p=8 --bandwidth-gbps 8 --hop-latency-ns 0 --overhead-ns 0 --reduce-ns-per-byte 3" +
                     fan_in) == exactly(1 + 7 * 3));
}

TEST_CASE("the best degree of a tree falls as the messages grow") {
  const test::Ran sweep = timed(
      "torus:8x8x8 --op allreduce --algorithm tree --degree 2..64 --bytes 8,1M --routing min "
      "--overhead-ns 50");
  CHECK(sweep.number("best/0/degree") > sweep.number("best/1/degree"));
  CHECK(sweep.number("best/0/degree") < 64);
  CHECK(sweep.number("cases/11/degree") == 64);
}

TEST_CASE("a tree of 65,536 ranks needs no table of router pairs") {
  const test::Ran ran = timed("torus:16x16x16x16 --op allreduce --algorithm tree --degree 8 --bytes 8 --routing min");
  CHECK(ran.text("method") == "events");
  CHECK(ran.number("messages") == 2 * 65535);
  CHECK(ran.number("steps") == 12);
}

TEST_CASE("the model agrees with the flit-level replay") {
  const std::string lone = "torus:8 --op bcast --algorithm chain --bytes 4096 --routing min --simulate";
  CHECK(std::abs(timed(lone + " --bandwidth-gbps 512 --hop-latency-ns 9").number("error")) < 1e-9);
  for (const char* network :
       {"torus:4x8 --routing min", "torus:5x4 --routing ugal", "fattree:k=4,n=2 --routing ecmp:flows=4",
        "mesh:4x4 --routing min-adaptive", "leafspine:leaves=4,spines=2,p=8 --routing min",
        "fattree:k=3,n=3 --routing min --placement random", "dragonfly:p=2,a=4,h=1 --routing ugal --ranks 32"}) {
    for (const char* call : {"allreduce --algorithm recursive-doubling --bytes 16K",
                             "allgather --algorithm bruck --bytes 16K", "alltoall --algorithm pairwise --bytes 16K",
                             "allreduce --algorithm tree --bytes 16K", "bcast --algorithm binary --bytes 64K"}) {
      const std::string arguments = std::string(network) + " --simulate --op " + call;
      INFO(arguments);
      CHECK(std::abs(timed(arguments).number("error")) < 0.1);
    }
  }
}

TEST_CASE("a comparison names the fastest algorithm for each size") {
  const test::Scratch scratch;
  const test::Ran ran = timed("fattree:k=4,n=2 --op all-reduce --bytes 8,64MiB --out " + scratch.path("times.csv") +
                              " --report " + scratch.path("times.html"));
  CHECK(ran.text("best/0/algorithm") == "recursive-doubling");
  CHECK(ran.text("best/1/algorithm") == "rabenseifner");
  CHECK(test::shell("wc -l < " + scratch.path("times.csv")).out == "19\n");
  CHECK(test::shell("grep -q '<svg' " + scratch.path("times.html")).exit == 0);
}

TEST_CASE("the time does not depend on the thread count") {
  const std::string call = "dragonfly:p=2,a=4,h=2 --op alltoall --algorithm bruck --bytes 4K --placement random";
  CHECK(timed(call + " --threads 1").out == timed(call + " --threads 2").out);
}

TEST_CASE("a time limit ends the timing with status 3") {
  const test::Ran ran = timed("torus:8x8 --op alltoall --algorithm pairwise --bytes 1M --time-limit 0");
  CHECK(ran.exit == 3);
  CHECK(ran.text("seconds") == "null");
  CHECK(ran.number("steps") == 63);
}

TEST_CASE("bad input to a timing names its cause") {
  const test::Scratch scratch;
  const std::pair<std::string, const char*> cases[] = {
      {"torus:4x4 --op allreduce --bytes 8 --ranks 17", "17 ranks are more than the 16 terminals"},
      {"torus:4x4 --op allreduce --bytes 8 --ranks 0", "--ranks"},
      {"torus:4x4 --op allreduce --bytes 8 --algorithm rnig", "'ring'"},
      {"torus:4x4 --op alltoall --bytes 8 --algorithm ring", "linear, bruck, pairwise"},
      {"torus:4x4 --op gather --bytes 8", "unknown operation"},
      {"torus:4x4 --op bcast", "--bytes is missing"},
      {"torus:4x4 --op bcast --bytes -1", "--bytes"},
      {"torus:4x4 --op bcast --bytes 1,000", "commas"},
      {"torus:4x4 --op bcast --bytes 4K..8", "--bytes"},
      {"torus:4x4 --op bcast --bytes 8 --algorithm tree --degree 0", "--degree"},
      {"torus:4x4 --op bcast --bytes 8 --algorithm binomial --degree 3", "--degree applies only"},
      {"torus:4x4 --op bcast --bytes 8 --bandwidth-gbps 0", "--bandwidth-gbps"},
      {"torus:4x4 --op bcast --bytes 8 --group-size 3", "--group-size times --group-stride"},
      {"torus:4,node=2,rails=only,relay=false --op bcast --algorithm chain --bytes 8", "relay"},
      {"torus:4x4 --op bcast --bytes 8 --routing par", "needs a dragonfly"},
      {"torus:4x4 --op bcast --bytes 8 --out " + scratch.path("missing/times.csv"), "cannot be written"},
      {"torus:256x256 --op alltoall --algorithm pairwise --bytes 8", "past the limit"},
      {scratch.write("islands.edges", "0 1\n2 3\n") + " --op barrier", "connected"},
  };
  for (const auto& [arguments, cause] : cases) {
    const test::Ran ran = timed(arguments);
    const std::string said = arguments + ": " + ran.err;
    INFO(said);
    CHECK(ran.exit == 2);
    CHECK(test::contains(ran.err, cause));
  }
}
