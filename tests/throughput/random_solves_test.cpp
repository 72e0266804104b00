// Seeded random solves, each of which must close its gap. LOADLINE_RANDOM_SOLVES=2000 runs that many in place of the
// quick share, and LOADLINE_FIRST_RANDOM_SOLVE=N starts at number N.
#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "core/random.hpp"
#include "support/support.hpp"
#include "topology/families/family.hpp"

namespace loadline::test {
namespace {

using Words = std::vector<std::string>;

std::uint64_t number_in_environment(const char* name, std::uint64_t fallback) {
  const char* const text = std::getenv(name);
  return text == nullptr ? fallback : std::stoull(text);
}

/// The last size of each family is large enough for the methods of large LPs. Any other family gives its own examples.
Words networks_of(const topology::Family& family) {
  static const std::map<std::string, Words> sizes = {
      {"torus", {"4x3", "5x5,p=2", "3x3x3", "4x4,directed=true", "8x6"}},
      {"mesh", {"3x3", "5x4,p=2", "6x6"}},
      {"dragonfly", {"p=2,a=3,h=1", "p=2,a=4,h=2", "p=3,a=4,h=2,g=5,arrangement=relative", "p=3,a=6,h=3"}},
      {"slimfly", {"q=3", "q=5", "q=7"}},
      {"dragonfly+", {"p=2,leaves=2,h=2", "p=3,leaves=3,h=2"}},
      {"polarfly", {"q=3", "q=5", "q=7", "q=11"}},
      {"hyperx", {"3x3,p=2", "4x4,p=4", "4x4x3,p=3"}},
      {"hypercube", {"n=3", "n=4,p=2", "n=5,p=2"}},
      {"fattree", {"k=2,n=3", "k=3,n=3", "k=6,n=2"}},
      {"leafspine", {"leaves=4,spines=2,p=7", "leaves=12,spines=4,p=6,links=2"}},
      {"clos", {"radix=6,terminals=30", "radix=8,terminals=100,taper=2"}},
      {"jellyfish", {"routers=12,degree=3,p=2", "routers=40,degree=5,p=2", "routers=80,degree=8,p=4"}}};
  if (!sizes.contains(family.name)) return family.examples;
  Words specs = sizes.at(family.name);
  for (std::string& spec : specs) spec.insert(0, family.name + ":");
  return specs;
}

struct RandomSolve {
  std::string command;
  double gap = 0;
};

RandomSolve random_solve(std::uint64_t number) {
  Random random(number);
  const auto one_of = [&](const Words& words) { return words[random.below(words.size())]; };
  const auto& families = topology::families();
  const std::string network = one_of(networks_of(families[number % families.size()]));
  const std::string damage = one_of({"", "", ",fail-links=0.05"});
  const std::string traffic =
      one_of({"permutation:", "permutation:", "permutation:fraction=0.5,", "uniform:", "adversarial:", "shift:by=3,",
              "bit-complement:", "hotspot:fraction=0.1,"});
  const std::string routing =
      one_of({"ugal --model draw", "ugal --model draw", "ugal --model draw", "ugal:minimal=2,valiant=2",
              "ugal:valiant=3", "ugal:minimal=2,valiant=0", "ugal:via=neighbors --model draw",
              "ugal:max-hops=4.5 --model draw", "ugal --model 0", "ugal --model 1", "ugal --model 2", "ugal --model 3",
              "ugal --model 4", "ugal --model 5", "min-adaptive", "optimal"});
  const std::string gap = one_of({"0.001", "0.001", "0.003", "0.01"});
  return {fmt::format("throughput {}{} --traffic {}cut-off=drop --routing {} --gap {} --seed {}{} --json", network,
                      damage, traffic, routing, gap, number, one_of({"", "", " --fewest-hops"})),
          std::stod(gap)};
}

}  // namespace

TEST_CASE("random solves over all families, models and candidate counts close their gap") {
  const std::uint64_t first = number_in_environment("LOADLINE_FIRST_RANDOM_SOLVE", 0);
  const std::uint64_t count = number_in_environment("LOADLINE_RANDOM_SOLVES", 48);
  for (std::uint64_t number = first; number < first + count; ++number) {
    const RandomSolve solve = random_solve(number);
    const Ran ran = run(solve.command);
    INFO("number ", number, ": loadline ", solve.command, "\n", ran.err);
    CHECK(ran.exit == 0);
    if (ran.exit != 0 || ran.text("fabric_throughput") == "null") continue;
    // Only uniform and half-uniform traffic on the largest networks here has over a million paths.
    if (ran.text("termination") == "terminals_limit") {
      CHECK(ran.number("terminals") > 300);
      CHECK(ran.number("bottleneck_count") == 0);
      continue;
    }
    CHECK(ran.text("termination") == "gap_closed");
    CHECK(ran.number("upper_bound") >= ran.number("lower_bound"));
    CHECK(ran.number("upper_bound") <= ran.number("lower_bound") * (1 + solve.gap));
    if (ran.number("bottleneck_count") > 0) CHECK(ran.number("bottlenecks/0/utilisation") > 0.989);
  }
}

}  // namespace loadline::test
