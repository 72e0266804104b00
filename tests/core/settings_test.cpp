#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/spec.hpp"
#include "support/support.hpp"

namespace loadline::test {

TEST_CASE("a spec fills its parameters and names what is wrong") {
  const std::vector<Parameter> parameters{{"size", "N", "the size"}, {"colour", "NAME", "the colour", "red"}};
  const Settings settings = spec_settings("Ring: 8", parameters);
  CHECK(spec_name("Ring: 8") == "ring");
  CHECK(settings.integer("size", 1, 10) == 8);
  CHECK(settings.text("colour") == "red");
  CHECK(contains(refusal([&] { settings.integer("size", 1, 4); }), "ring: size is '8'"));
  CHECK(contains(refusal([&] { spec_settings("ring:color=blue", parameters); }), "nearest is 'colour'"));
  CHECK(contains(refusal([&] { spec_settings("ring:8,size=9", parameters); }), "twice"));
  CHECK(contains(refusal([&] { spec_settings("ring", parameters).text("size"); }), "missing"));
}

TEST_CASE("separators inside parentheses belong to the value") {
  const std::string rule = "(minimal ? min(a, b) : a+b == 2)";
  const std::vector<Parameter> keys{{"cost", "EXPRESSION", "the cost"}, {"delay", "D", "the delay"}};
  CHECK(spec_settings("ugal-l:cost=" + rule + ",delay=3", keys).text("cost") == rule);
  CHECK(spec_settings("ugal-l:" + rule, keys).text("cost") == rule);
  CHECK(split_spec_list("min, ugal-l:delay=3,cost=" + rule + ",par") ==
        std::vector<std::string>{"min", "ugal-l:delay=3,cost=" + rule, "par"});
  // A parenthesis that is never closed is part of a name.
  CHECK(spec_settings("file:cost=a(1.txt,delay=3", keys).text("delay") == "3");
}

TEST_CASE("advice names only the options that the running command has") {
  const std::vector<Parameter> options{{"gap", "G", "the gap"}};
  const std::vector<Parameter> keys{{"vcs", "N", "the VCs"}, {"router", "NAME", "the router"}};
  const AmbientScope entered({.options = options, .file_keys = keys});
  CHECK(spelled("too big; use ‹model=3›, or fewer paths") == "too big; use fewer paths");
  CHECK(spelled("too big; use a smaller network, or ‹traffic=uniform›") == "too big; use a smaller network");
  CHECK(spelled("no CLP; use ‹gap=0.1› and ‹solver=auto›") == "no CLP; use ‹gap=0.1›");
  CHECK(spelled("One of many; ‹fewest-hops› picks the shortest.") == "One of many.");
  CHECK(spelled("It may be off. ‹simulate› shows by how much.") == "It may be off.");
  CHECK(spelled("the paths of ‹model=draw› need 9 GB") == "the paths of model draw need 9 GB");
  CHECK(spelled("too long; use `throughput` with ‹write-lp›") == "too long; use `throughput` with ‹write-lp›");
  CHECK(spelled("‹vcs› is 1; give ‹vcs=4› or ‹router=ideal›") == "`vcs` is 1; give `vcs = 4` or `router = \"ideal\"`");
}

TEST_CASE("a number of bytes takes a unit, and a list of sizes takes ranges") {
  Settings settings("", {{"bytes", "BYTES", "the size"}});
  settings.set("bytes", "64K");
  CHECK(settings.integer("bytes", 0, 1 << 20) == 65536);
  CHECK(contains(refusal([&] { settings.integer("bytes", 0, 1000); }), "limit of 1000"));
  settings.set("bytes", "1MiB,1K..3K,8");
  CHECK(settings.sizes("bytes", 0, 1 << 20) == std::vector<std::uint64_t>{8, 1024, 2048, 3072, 1 << 20});
  settings.set("bytes", "1,024");
  CHECK(contains(refusal([&] { settings.sizes("bytes", 0, 1 << 20); }), "commas"));
}

}  // namespace loadline::test
