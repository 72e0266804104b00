// The commands as functions, which is how every front end calls them.
#include <sstream>

#include "core/files.hpp"
#include "loadline/commands.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

std::string as_keyword(std::string_view name, std::string_view value) {
  return std::string(name).append("=").append(value.empty() ? "..." : value);
}

std::string json_text(const Report& report) {
  std::ostringstream out;
  write_json(out, report);
  return out.str();
}

}  // namespace

TEST_CASE("a command takes text, numbers, switches and lists, and its report is the command line's") {
  const Options options{
      {"topology", "torus:16"}, {"traffic", "tornado"}, {"routing", "min"}, {"gap", 0}, {"fewest-hops", true}};
  const Report report = commands::throughput(options);
  CHECK(report.outcome == Outcome::done);
  CHECK(report.at("throughput").number() == doctest::Approx(1.0 / 7));
  CHECK(report.at("terminals").integer() == 16);
  CHECK(report.at("model").is_none());
  CHECK(report.table_at("bottlenecks").rows.size() == 16);
  CHECK(report.table_at("bottlenecks").at(15, "load").number() == doctest::Approx(1));
  CHECK_THROWS_AS(report.at("bottlenecks"), std::out_of_range);
  CHECK(json_text(report) ==
        run("throughput torus:16 --traffic tornado --routing min --gap 0 --fewest-hops --json").out);
  CHECK(json_text(commands::latency({{"topology", "torus:4"}, {"routing", "min"}, {"load", std::vector{0.1, 0.25}}})) ==
        run("latency torus:4 --routing min --load 0.1,0.25 --json").out);
}

TEST_CASE("a built network and matrix stand in for specs, and loads and prices come back") {
  const Topology ring = make_topology("torus:8");
  const Demand pair(8, {{0, 2, 1}, {1, 3, 1}});
  const Report report = commands::throughput({{"topology", ring}, {"traffic", pair}, {"routing", "min"}});
  CHECK(report.at("throughput").number() == doctest::Approx(0.5));
  for (ChannelId id = 0; id < ring.channels().size(); ++id) {
    const bool shared = ring.channel_name(id) == "1->2";
    CHECK((report.loads.at(id) > 0.99) == shared);
    CHECK(report.prices.at(id) == doctest::Approx(shared ? 1 : 0));
  }
  CHECK(contains(refusal([&] { commands::throughput({{"topology", "torus:9"}, {"traffic", pair}}); }), "8 terminals"));
  CHECK(contains(refusal([&] { commands::throughput({{"topology", ring}, {"gap", ring}}); }), "‹gap›"));

  const Report worst = commands::worst_case({{"topology", "torus:9"}, {"routing", "min"}});
  const Options found{{"topology", worst.network.value()}, {"traffic", *worst.demand}, {"routing", "min"}};
  CHECK(commands::throughput(found).at("throughput").number() == doctest::Approx(0.25));
}

TEST_CASE("a stream gets what a file would") {
  const Scratch folder;
  std::ostringstream page;
  commands::explain({{"topology", "torus:4"}, {"report", page}});
  commands::explain({{"topology", "torus:4"}, {"report", folder.path("page.html")}});
  CHECK(contains(page.str(), "<svg"));
  CHECK(page.str() == read_file(folder.path("page.html")));
}

TEST_CASE("options are checked against the command's records") {
  CHECK(contains(refusal([] { commands::throughput({{"topology", "torus:4"}, {"gapp", 0}}); }), "nearest is 'gap'"));
  CHECK(contains(refusal([] { commands::throughput({}); }), "TOPOLOGY is missing"));
  CHECK(contains(refusal([] { commands::check({{"topology", "none"}, {"tolerance", -1}}); }), "‹tolerance› is '-1'"));
  CHECK(contains(refusal([] { commands::explain({{"topology", "none"}, {"show", "lp,prof"}}); }), "'proof'"));
  CHECK(contains(refusal([] { commands::run("thruput", {}); }), "'throughput'"));
}

TEST_CASE("a front end spells the options that errors and notes name") {
  const RunControl control{.spelling = as_keyword};
  const Options options{{"topology", "slimfly:q=3"}, {"minimal", "dor"}};
  CHECK(contains(refusal([&] { commands::throughput(options, control); }), "use minimal=shortest"));
  CHECK(contains(refusal([&] { commands::throughput(options); }), "use ‹minimal=shortest›"));
  CHECK(contains(commands::throughput({{"topology", "torus:4"}}, control).notes().back(), " fewest-hops=... picks"));
  for (const commands::Command& command : commands::all())
    CHECK_FALSE(contains(run(command.name + " --help").out, "‹"));
  for (const char* topic : {"all", "file", "uniform"})
    CHECK_FALSE(contains(run(std::string("list ") + topic).out, "‹"));
}

TEST_CASE("an interrupt is an outcome") {
  const std::atomic<bool> interrupt = true;
  CHECK(commands::simulate({{"topology", "torus:4x4"}}, {.interrupt = &interrupt}).outcome == Outcome::stopped);
}

TEST_CASE("no string outside the command line holds one of its flags") {
  std::string flags = "json|threads|time-limit|seed|\\{";
  for (const commands::Command& command : commands::all()) {
    for (const Parameter& option : command.options) flags += "|" + option.name;
  }
  const auto holders = [&](const std::string& where) {
    return shell("grep -rnE --include='*.[ch]pp' '^[^\"]*(\"[^\"]*\"[^\"]*)*\"([^\"]*[ `(])?--(" + flags + ")' " +
                 where)
        .out;
  };
  CHECK(holders("src/cli") != "");
  CHECK(holders("--exclude-dir=cli --exclude-dir=measure src include") == "");
}

}  // namespace loadline::test
