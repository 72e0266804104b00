// The tables of `improve routes`, against the files that it writes and against the real OpenSM.
#include <atomic>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "core/input.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "fabric/dumped.hpp"
#include "formats/outline.hpp"
#include "loadline/commands.hpp"
#include "routing/forwarding/dependencies.hpp"
#include "support/optional.hpp"
#include "topology/subnet.hpp"

namespace loadline::test {
namespace {

/// The port for each switch's GUID and LID, read without the library.
using Entries = std::map<std::pair<std::uint64_t, unsigned long>, unsigned long>;

Entries entries_in(const std::string& path) {
  Entries entries;
  std::uint64_t guid = 0;
  const std::string text = read_file(path);
  for (const std::string_view piece : split(text, '\n')) {
    const std::string line(piece);
    if (line.starts_with("Unicast")) guid = std::stoull(line.substr(line.find("guid ") + 5), nullptr, 16);
    if (line.starts_with("0x")) entries[{guid, std::stoul(line, nullptr, 16)}] = std::stoul(line.substr(7));
  }
  return entries;
}

/// Walks from every switch to every LID, and checks that all arrive and that together they have no credit loop.
void check_every_lid(const Topology& fabric, const Entries& entries) {
  const Subnet& subnet = *fabric.parts().subnet;
  routing::Dependencies dependencies(fabric);
  subnet.for_each_address([&](const Subnet::Address& address, RouterId home, std::uint32_t last_port) {
    for (std::uint32_t lid = address.lid; lid < address.lid + address.lids(); ++lid) {
      const auto port_at = [&](RouterId router) { return entries.at({subnet.switches[router].guid, lid}); };
      REQUIRE(port_at(home) == last_port);
      for (RouterId source = 0; source < fabric.routers(); ++source) {
        routing::Path route;
        for (RouterId at = source; at != home; at = fabric.channels()[route.back()].to) {
          const auto leaving = fabric.channels_from(at);
          const auto found =
              std::ranges::find(leaving, port_at(at), [&](ChannelId id) { return subnet.ports(fabric, id).from; });
          REQUIRE((found != leaving.end() && route.size() < fabric.routers()));
          route.push_back(*found);
        }
        dependencies.add(route);
      }
    }
  });
  CHECK(dependencies.find_cycle().empty());
}

TEST_CASE("written tables reach every LID with no credit loop, and carry what was reported") {
  const Scratch folder;
  const std::string dump = folder.path("f.ibnetdiscover");
  const std::string tables = folder.path("f.lfts");
  for (const auto& one : {std::pair("fattree:k=3,n=3,fail-links=0.1", "uniform"),
                          {"torus:5x4,p=2,fail-links=0.05", "uniform"},
                          {"dragonfly:p=2,a=3,h=1,global=2", "permutation"},
                          {"torus:2x3", "hotspot:fraction=0.5"},
                          {"tests/fabric/opensm/leafspine-minhop-lmc1.ibnetdiscover", "shift:by=5"}}) {
    const auto [network, traffic] = one;
    INFO(one.first);
    REQUIRE(run(fmt::format("topology {} --out {}", network, dump)).exit == 0);
    const std::string question = fmt::format(" --traffic {} --json", traffic);
    const Ran improved = run(fmt::format("improve routes {} --effort 0.02 --out {}{}", network, tables, question));
    const Ran again = run(fmt::format("throughput {} --routing tables:path={}{}", dump, tables, question));
    CHECK(again.err == "");
    CHECK(again.number("fabric_throughput") == doctest::Approx(improved.number("after")));
    CHECK(improved.number("after") <= improved.number("upper_bound"));
    CHECK((improved.number("after") >= improved.number("before") - 1e-9 ||
           improved.text("credit_loop_before") == "true"));
    check_every_lid(make_topology(dump), entries_in(tables));
  }
}

TEST_CASE("a network written as a dump has the same links, speeds and numbers") {
  const Scratch folder;
  const Topology network = make_topology("dragonfly:p=2,a=3,h=2,global=0.5,local=3,fail-links=0.1");
  write_topology(network, folder.path("a.ibnetdiscover"));
  const Topology read = make_topology(folder.path("a.ibnetdiscover"));
  CHECK(boost::replace_all_copy(outline(read), "switch", "") == outline(network));
  for (TerminalId id = 0; id < network.terminals().size(); ++id)
    CHECK(read.terminals()[id].router == network.terminals()[id].router);
  CHECK(contains(write_topology(make_topology("dragonfly:p=1,a=2,h=1,global=0.77"), folder.path("b.ibnetdiscover"))[0],
                 "exact speeds"));
  CHECK(contains(run("improve routes torus:4,directed=true").err, "runs both ways"));
}

const std::string example_fabric = " docs/examples/cluster.ibnetdiscover";

TEST_CASE("routes use a slow cable only as far as it pays") {
  // Four hosts send to eight others, and 3.25 cables leave their leaf. Whole destinations would give 3 * 12 / 32.
  const Ran improved = run("improve routes --json --effort 0.1" + example_fabric);
  CHECK(improved.number("upper_bound") == doctest::Approx(3.25 * 12 / 32).epsilon(0.002));
  CHECK(improved.number("after") >= 1);
  CHECK(run("improve routes --json --effort 0.1 --threads 1" + example_fabric).out == improved.out);
}

TEST_CASE("max-changes bounds the entries that differ, and repairs tables after a failure") {
  const Scratch folder;
  const std::string present = " --json --effort 0.1 --routing tables:path=docs/examples/cluster.lfts";
  const std::string out = " --out " + folder.path("new");
  const Entries old = entries_in("docs/examples/cluster.lfts");
  const auto differing = [&] {
    return std::ranges::count_if(entries_in(folder.path("new")), [&](const auto& entry) {
      return !old.contains(entry.first) || old.at(entry.first) != entry.second;
    });
  };
  double last = 0;
  for (const int most : {0, 3, 12}) {
    const Ran improved = run(fmt::format("improve routes --max-changes {}{}{}{}", most, example_fabric, present, out));
    REQUIRE_MESSAGE(improved.exit == 0, improved.err);
    CHECK(improved.number("changes") == differing());
    CHECK(differing() <= most);
    CHECK(improved.number("after") > last);
    CHECK((most > 0 || improved.number("after") == improved.number("before")));
    last = improved.number("after");
  }
  const std::string failed = example_fabric + ",remove-links=leaf1-spine1";
  CHECK(contains(run("improve routes --max-changes 1" + failed + present).err, "--max-changes"));
  const Ran repaired = run("improve routes --max-changes 30" + failed + present + out);
  CHECK(repaired.number("before") == 0);
  CHECK(differing() <= 30);
  CHECK(run("paths --json --routing tables:path=" + folder.path("new") + failed).number("delivered") == 132);
  CHECK(contains(run("improve routes torus:4 --routing ecmp --max-changes 1").err, "not a set of tables"));
}

TEST_CASE("a search for routes that is stopped still gives sound tables") {
  const Scratch folder;
  std::atomic<bool> interrupt = false;
  const RunControl control{.interrupt = &interrupt, .progress = [&](std::string_view line) {
                             if (line.starts_with("sweep 2 ")) interrupt = true;
                           }};
  const Report report = commands::improve_routes({{"topology", "torus:5x5"}, {"out", folder.path("t")}}, control);
  CHECK(report.outcome == Outcome::stopped);
  check_every_lid(topology::as_fabric(make_topology("torus:5x5")), entries_in(folder.path("t")));
}

TEST_CASE("OpenSM loads the written tables into a simulated fabric" *
          doctest::skip(!has_program("opensm") || !has_program("ibsim-run") || !has_program("dump_fts"))) {
  const Scratch folder;
  const std::string dump = folder.path("design.ibnetdiscover");
  const std::string tables = folder.path("design.lfts");
  REQUIRE(run("topology torus:4x3,p=2,fail-links=0.1 --out " + dump).exit == 0);
  const Ran improved = run(fmt::format("improve routes {} --effort 0.02 --json --out {}", dump, tables));
  const Ran routed =
      shell(fmt::format("tests/fabric/opensm/route {} {} -R file,no_fallback -U {}", dump, folder.path("sm"), tables));
  REQUIRE_MESSAGE(routed.exit == 0, routed.err);
  const Entries loaded = entries_in(folder.path("sm/fabric.lfts"));
  CHECK(loaded == entries_in(tables));
  check_every_lid(make_topology(folder.path("sm/fabric.ibnetdiscover")), loaded);
  // The folder holds the tables in three forms, among logs and multicast tables.
  const std::string arguments =
      fmt::format(" {0}/fabric.ibnetdiscover --json --routing tables:path={0}", folder.path("sm"));
  const Ran audit = run("paths" + arguments);
  CHECK(audit.err == "");
  CHECK(audit.number("delivered") == audit.number("pairs"));
  CHECK(audit.text("credit_loop") == "false");
  CHECK(run("throughput" + arguments).number("fabric_throughput") == doctest::Approx(improved.number("after")));
}

}  // namespace
}  // namespace loadline::test
