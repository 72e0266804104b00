#include "study/running/runner.hpp"

#include "loadline/commands.hpp"
#include "routing/algorithm.hpp"
#include "study/bench.hpp"
#include "study/case_key.hpp"

namespace loadline::test {
namespace {

TEST_CASE("every option that shapes a throughput or a simulation is a study key, with the same default") {
  for (const commands::Command& command : commands::all()) {
    if (command.name != "throughput" && command.name != "simulate") continue;
    for (const Parameter& option : command.options) {
      if (option.output != Parameter::Output::none || option.name == "details" || option.name == "bare") continue;
      CAPTURE(option.name);
      const auto key = std::ranges::find(study::case_parameters(), option.name, &Parameter::name);
      REQUIRE(key != study::case_parameters().end());
      CHECK(key->fallback == option.fallback);
    }
  }
}

TEST_CASE("a case's identity holds every key that is not at its default, and no other") {
  const study::CaseKey plain = study::CaseKey().with("topology", "torus:4");
  CHECK(plain.identity() == std::string("topology\0torus:4\0", 17));
  for (const Parameter& key : study::case_parameters()) {
    if (key.name == "topology") continue;
    CHECK(plain.with(key.name, key.fallback).identity() == plain.identity());
    CHECK(plain.with(key.name, "other").identity() != plain.identity());
  }
}

TEST_CASE("cases share an LP exactly when nothing that differs can change it") {
  const Deadline deadline({});
  study::Runner runner(deadline);
  const study::CaseKey ugal = study::CaseKey().with("topology", "torus:4x3").with("traffic", "shift:by=1");
  const study::CaseKey min = ugal.with("routing", "min");
  const auto share = [&](const study::CaseKey& one, const char* key, const char* value) {
    const auto first = runner.run(one.parsed("")).lp;
    REQUIRE(first);
    return first == runner.run(one.with(key, value).parsed("")).lp;
  };
  CHECK(share(ugal, "seed", "2"));
  CHECK(share(min, "model", "5"));
  CHECK(!share(ugal, "model", "5"));
  CHECK(!share(ugal, "gap", "0.1"));
  CHECK(!share(min, "minimal", "shortest"));
  CHECK(share(ugal.with("model", "draw"), "seed", "2"));
  CHECK(!share(min.with("routing", "ecmp"), "seed", "2"));
  CHECK(share(min.with("routing", "ecmp:seed=4"), "seed", "2"));
  CHECK(!share(min.with("traffic", "permutation"), "seed", "2"));
  CHECK(!share(min.with("fail-links", "0.05"), "seed", "2"));
}

TEST_CASE("two spellings of one routing are one case") {
  const Bench bench;
  for (const routing::Definition& definition : routing::definitions()) {
    std::vector<std::string> defaults;
    for (const Parameter& key : definition.keys) {
      if (!key.fallback.empty()) defaults.push_back(key.name + "=" + key.fallback);
    }
    const std::string both = "['" + definition.name + "', '" + definition.name + ":" + joined(defaults, ",") + "']";
    const Ran ran = bench.study("topology = 'torus:4'\nrun = 'both'\nrouting = " + both, "--dry-run");
    CHECK(ran.number("cases") == 1);
    CHECK(ran.text("rows/0/routing") == definition.name);
  }
}

}  // namespace
}  // namespace loadline::test
