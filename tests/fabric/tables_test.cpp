// Forwarding tables, against a plain walk of the same ports and against what OpenSM computed.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <numeric>
#include <set>

#include "core/input.hpp"
#include "fabric/dumped.hpp"
#include "loadline/commands.hpp"
#include "topology/subnet.hpp"

namespace loadline::test {
namespace {

using TableForm = DumpedFabric::Form;

struct WalkedPairs {
  double delivered = 0;
  double hops = 0;
  std::vector<double> routes;
  std::set<std::pair<ChannelId, ChannelId>> turns;

  explicit WalkedPairs(const DumpedFabric& fabric) : routes(fabric.network.channels().size()) {
    for (TerminalId source = 0; source < fabric.hosts(); ++source) {
      for (TerminalId destination = 0; destination < fabric.hosts(); ++destination) {
        const auto route = fabric.walk(source, destination);
        if (source == destination || !route) continue;
        ++delivered;
        hops += static_cast<double>(route->size());
        for (const ChannelId channel : *route) ++routes[channel];
        for (std::size_t hop = 1; hop < route->size(); ++hop) turns.emplace((*route)[hop - 1], (*route)[hop]);
      }
    }
  }

  /// A turn into a channel that leads nowhere is in no cycle.
  bool has_cycle() const {
    auto left = turns;
    for (std::size_t before = 0; before != left.size();) {
      before = left.size();
      std::set<ChannelId> held;
      for (const auto& turn : left) held.insert(turn.first);
      std::erase_if(left, [&](const auto& turn) { return !held.contains(turn.second); });
    }
    return !left.empty();
  }
};

std::string opensm_sample(const std::string& name) {
  return fmt::format(" tests/fabric/opensm/{0}.ibnetdiscover --json --routing tables:path=tests/fabric/opensm/{0}.lfts",
                     name);
}

TEST_CASE("tables in every form give the loads, lengths and credit loops of a plain walk") {
  const Scratch folder;
  std::set<bool> verdicts;
  std::uint64_t seed = 0;
  for (const char* spec :
       {"torus:3x2,p=2", "leafspine:leaves=2,spines=1,p=3,links=2", "mesh:2x2,p=1", "hyperx:3,p=1"}) {
    for (const TableForm form : {TableForm::lfts, TableForm::ibroute, TableForm::fdbs}) {
      const DumpedFabric fabric(spec, ++seed);
      const WalkedPairs walked(fabric);
      const std::string arguments = fabric.arguments(folder, fabric.tables(form));
      const Ran audit = run("paths" + arguments);
      REQUIRE(audit.err == "");
      CHECK(audit.number("delivered") == fabric.hosts() * (fabric.hosts() - 1));
      CHECK(audit.number("mean_hops") == doctest::Approx(walked.hops / walked.delivered));
      CHECK(audit.number("cables/0/routes") == std::ranges::max(walked.routes));
      CHECK(audit.text("credit_loop") == (walked.has_cycle() ? "true" : "false"));
      CHECK(run("throughput" + arguments).number("lower_bound") ==
            doctest::Approx(fabric.hosts() / std::ranges::max(walked.routes)));
      verdicts.insert(walked.has_cycle());
    }
  }
  CHECK(verdicts.size() == 2);
}

TEST_CASE("tables with random wrong ports deliver what a plain walk does, and each lost pair has a cause") {
  const Scratch folder;
  std::set<std::string> causes;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    DumpedFabric fabric("torus:3x3,p=2", seed);
    Random random(seed, 1);
    for (int fault = 0; fault < 8; ++fault)
      fabric.ports[random.below(9)][random.below(18)] = fault == 0 ? 255 : random.below(8);
    const WalkedPairs walked(fabric);
    const Report audit = commands::paths({{"topology", folder.write("f.ibnetdiscover", fabric.dump())},
                                          {"routing", "tables:path=" + folder.write("t", fabric.tables())}});
    CHECK(audit.at("delivered").number() == walked.delivered);
    CHECK(audit.at("credit_loop").truth() == walked.has_cycle());
    double lost = 0;
    const Table& table = audit.table_at("undelivered");
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      lost += table.at(row, "pairs").number();
      causes.insert(table.at(row, "cause").text());
    }
    CHECK(lost + walked.delivered == 18 * 17);
  }
  CHECK(causes == std::set<std::string>{"loop", "no cable", "no entry", "wrong port"});
}

TEST_CASE("a route that fails is refused by every engine, with its switch and LID, but only if it has traffic") {
  const Scratch folder;
  DumpedFabric fabric("mesh:3,p=2", 1);
  fabric.ports[1][4] = fabric.ports[1][0];
  const std::string arguments = fabric.arguments(folder, fabric.tables());
  for (const std::string command : {"throughput", "simulate --load 0.1", "latency --load 0.1", "rates", "explain",
                                    "throughput --traffic worst-case", "collective time --op alltoall --bytes 8"}) {
    const Ran ran = run(command + arguments);
    CHECK_MESSAGE(ran.exit == 2, command);
    CHECK_MESSAGE(contains(ran.err, "switch s0 sends LID 5 (0x0005, h4) to port 1, from where it comes back in a loop"),
                  ran.err);
  }
  CHECK(run("throughput" + arguments + " --traffic " + folder.write("t.csv", "src,dst,rate\nh0,h5,1\n")).exit == 0);
  const Ran route = run("paths" + arguments + " --from h0 --to h4");
  CHECK(route.text("arrives") == "false");
  CHECK(route.text("route/0/cable") == "s0[1]->s1[2]");
  CHECK(route.text("route/1/cable") == "s1[2]->s0[1]");
  CHECK_THROWS(route.text("route/2/cable"));
  CHECK(run("paths" + arguments + " --from h0 --to h5").text("route/1/cable") == "s1[1]->s2[1]");
}

TEST_CASE("cut-off=drop analyses the pairs that damaged tables still deliver") {
  const Scratch folder;
  DumpedFabric fabric("torus:3x3,p=2", 4);
  fabric.ports[1][8] = fabric.ports[5][3] = fabric.ports[7][14] = 255;
  const std::string arguments = fabric.arguments(folder, fabric.tables());
  double most_sent = 0;
  for (TerminalId source = 0; source < 18; ++source) {
    double sent = 0;
    for (TerminalId destination = 0; destination < 18; ++destination)
      sent += source == destination || fabric.walk(source, destination) ? 1 : 0;
    most_sent = std::max(most_sent, sent);
  }
  CHECK(contains(run("throughput" + arguments).err, "cut-off=drop"));
  const Ran dropped = run("throughput --traffic uniform:cut-off=drop" + arguments);
  CHECK(dropped.number("fabric_throughput") ==
        doctest::Approx(most_sent / std::ranges::max(WalkedPairs(fabric).routes)));
  CHECK(contains(dropped.out, "The routes do not deliver"));
  for (const std::string command :
       {"simulate --load 0.1 --cycles 200 --traffic uniform:cut-off=drop", "rates --traffic uniform:cut-off=drop",
        "rates --job uniform:ranks=18,cut-off=drop", "throughput --traffic worst-case:cut-off=drop"})
    CHECK_MESSAGE(run(command + arguments).exit == 0, command);
}

TEST_CASE("a file that is cut anywhere never yields a wrong port, and says that it is cut off") {
  const Scratch folder;
  const DumpedFabric fabric("mesh:2,p=11", 1);
  for (const TableForm form : {TableForm::lfts, TableForm::fdbs}) {
    const std::string whole = fabric.tables(form);
    const std::size_t entry = whole.rfind("0x0015");
    for (std::size_t kept = entry - 2; kept < entry + 14; ++kept) {
      const Ran audit = run("paths" + fabric.arguments(folder, whole.substr(0, kept)));
      CHECK(audit.text("undelivered/0/cause") == "no entry");
      CHECK_THROWS(audit.text("undelivered/1/cause"));
      CHECK(contains(audit.err, "the table of switch s1 is cut off"));
    }
    CHECK(contains(run("throughput" + fabric.arguments(folder, whole.substr(0, entry))).err, "is cut off"));
  }
}

TEST_CASE("tables of another fabric, missing tables and repeated LIDs are named") {
  const Scratch folder;
  const DumpedFabric fabric("mesh:3,p=2", 1);
  const std::string foreign =
      fabric.arguments(folder, boost::replace_all_copy(fabric.tables(), "0x0000000000002", "0x0000000000007"));
  CHECK(contains(run("throughput" + foreign).err, "switch 0x0000000000007000, which is not in the dump"));
  CHECK(run("paths" + foreign).number("delivered") == 0);
  const std::string renumbered = fabric.arguments(folder, DumpedFabric("mesh:3,p=3", 1).tables());
  CHECK(run("throughput" + renumbered).exit == 2);
  const std::string moved =
      fabric.arguments(folder, boost::replace_all_copy(fabric.tables(), "0x0000000000001003", "0x0000000000001009"));
  CHECK(contains(run("paths" + moved).err, "the dump gives it to h3"));
  CHECK(run("paths" + moved).number("delivered") == 30);
  for (const std::string command : {"throughput", "simulate --load 0.1", "latency --load 0.1", "rates",
                                    "traffic --traffic worst-case", "collective time --op alltoall --bytes 8"})
    CHECK_MESSAGE(contains(run(command + moved).err, "; give the tables of this fabric"), command);
  const std::string lacking =
      fabric.arguments(folder, fabric.table(0, TableForm::lfts) + fabric.table(1, TableForm::lfts));
  CHECK(contains(run("throughput" + lacking).err, "switch s2 has no table"));
  const Ran repeated = run(
      "paths" + fabric.arguments(folder, boost::replace_first_copy(fabric.tables(), "0x0004 ", "0x0003 009\n0x0004 ")));
  CHECK(repeated.number("delivered") == 30);
  CHECK(contains(repeated.err, "LID 3 (0x0003) is repeated in the table of switch s0"));
  CHECK(contains(run("paths" + fabric.arguments(folder, fabric.dump())).err, "holds no forwarding table"));
  CHECK(contains(run("paths " + folder.path("fabric.ibnetdiscover") + " --routing tables").err, "tables:path="));
}

TEST_CASE("two tables for one switch are refused unless they agree, and multicast tables do not count") {
  const Scratch folder;
  DumpedFabric fabric("hyperx:3,p=2", 1);
  const std::string first = fabric.tables(TableForm::fdbs);
  const std::string multicast = "Switch 0x0000000000002000\nLID    : Out Port(s)\n0xC000 : 0x001 0x002\n";
  const Ran agreeing = run("throughput" + fabric.arguments(folder, first + fabric.tables() + multicast));
  CHECK(agreeing.exit == 0);
  CHECK(agreeing.err == "");
  CHECK(contains(run("paths" + fabric.arguments(folder, multicast)).err, "is for multicast"));
  const std::string with_private = boost::replace_first_copy(first, "\nosm_", "\nPLFT_NUM: 1\n0x0001 : 009\nosm_");
  CHECK(contains(run("throughput" + fabric.arguments(folder, with_private)).err, "has two different tables"));
  for (const std::uint32_t port : {3 - fabric.ports[0][5], 255U}) {
    fabric.ports[0][5] = port;
    for (const std::string& both : {first + fabric.tables(), fabric.tables() + first}) {
      CHECK(contains(run("rates" + fabric.arguments(folder, both)).err, "; give one table for each switch"));
      CHECK(run("paths" + fabric.arguments(folder, both)).exit == 0);
    }
  }
}

TEST_CASE("the top LID that dump_fts leaves out is blamed on the tool") {
  const Scratch folder;
  const DumpedFabric fabric("mesh:2,p=32", 1);
  const std::string lacking =
      fabric.arguments(folder, boost::replace_all_copy(fabric.tables(TableForm::ibroute), "\n0x0040", "\n#"));
  CHECK(run("paths" + lacking).text("undelivered/0/cause") == "not dumped");
  CHECK(contains(run("throughput" + lacking).err, "dump_fts and ibroute leave out the top LID"));
}

TEST_CASE("paths follows every LID under an LMC, even if only the tables show it") {
  const Scratch folder;
  const std::string ports =
      "SW 1 1 0xa1 4x HDR - CA 4 1 0xb1 ( 's1' - 'n1' )\nCA 4 1 0xb1 4x HDR - SW 1 1 0xa1 ( 'n1' - 's1' )\n"
      "SW 1 2 0xa1 4x HDR - CA 6 1 0xc1 ( 's1' - 'n2' )\nCA 6 1 0xc1 4x HDR - SW 1 2 0xa1 ( 'n2' - 's1' )\n";
  const std::string tables = folder.write("t",
                                          "Unicast lids [0-7] of switch guid 0xa1\n0x4 001 # portguid 0xb1\n"
                                          "0x5 001 # portguid 0xb1\n0x6 002 # portguid 0xc1\n"
                                          "0x7 001 # portguid 0xc1\n4 lids dumped\n");
  const Ran inferred = run("paths --json --routing tables:path=" + tables + " " + folder.write("f", ports));
  CHECK(inferred.number("delivered") == 1);
  CHECK(inferred.number("undelivered/0/lid") == 7);

  const std::string sample = "tests/fabric/opensm/leafspine-minhop-lmc1";
  const Topology network = make_topology(sample + ".ibnetdiscover");
  const double hosts = network.terminals().size();
  const std::string entry = fmt::format("\n0x{:04x}", network.parts().subnet->terminals[0].address.lid + 1);
  const std::string damaged = folder.write("d", boost::replace_all_copy(read_file(sample + ".lfts"), entry, "\n#"));
  const std::string arguments = " " + sample + ".ibnetdiscover --json --routing tables:path=" + damaged;
  CHECK(run("paths" + arguments).number("delivered") == (hosts - 1) * (hosts - 1));
  CHECK(run("throughput" + arguments).exit == 0);
}

TEST_CASE("a folder of tables, saved in any way, is found beside a study and read again when it changes") {
  const Scratch folder;
  DumpedFabric fabric("hyperx:4,p=2", 3);
  std::filesystem::create_directory(folder.path("routes"));
  folder.write("routes/README", "Dumped on Monday.\n");
  folder.write("f.ibnetdiscover", fabric.dump());
  const std::string study =
      folder.write("s.toml", "topology = \"f.ibnetdiscover\"\nrouting = \"tables:path=routes\"\n");
  for (const std::uint64_t seed : {3, 5}) {
    fabric = DumpedFabric("hyperx:4,p=2", seed);
    for (RouterId router = 0; router < 4; ++router) {
      folder.write(fmt::format("routes/{}", router),
                   "\xEF\xBB\xBF$ ibroute 4\r\n" +
                       boost::replace_all_copy(fabric.table(router, TableForm::ibroute), "\n", "\r\n\r\n"));
    }
    REQUIRE(run("study " + study + " --out " + folder.path("out")).exit == 0);
    const Ran stored{.out = read_file(folder.path("out/results.jsonl"))};
    CHECK(stored.number("fabric_throughput") == doctest::Approx(8 / std::ranges::max(WalkedPairs(fabric).routes)));
    CHECK(contains(stored.text("inputs"), "routes/3 crc64"));
  }
}

TEST_CASE("the worst case of tables is that of the worst of all permutations") {
  const Scratch folder;
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const DumpedFabric fabric(seed % 2 == 0 ? "torus:3,p=2" : "torus:3x2,p=1", seed);
    std::vector<TerminalId> partner(6);
    std::iota(partner.begin(), partner.end(), 0);
    int heaviest = 0;
    do {
      std::vector<int> loads(fabric.network.channels().size());
      for (TerminalId source = 0; source < 6; ++source) {
        const auto route = fabric.walk(source, partner[source]);
        for (const ChannelId channel : *route) heaviest = std::max(heaviest, ++loads[channel]);
      }
    } while (std::ranges::next_permutation(partner).found);
    CHECK(run("throughput --traffic worst-case" + fabric.arguments(folder, fabric.tables())).number("lower_bound") ==
          doctest::Approx(1.0 / heaviest));
  }
}

TEST_CASE("OpenSM's tables with an LMC have their known throughput, and the simulator saturates there") {
  const std::string arguments = opensm_sample("leafspine-minhop-lmc1");
  CHECK(run("paths" + arguments).text("credit_loop") == "false");
  CHECK(run("throughput" + arguments).number("throughput") == doctest::Approx(2.0 / 3));
  const Ran simulated = run("simulate" + arguments + " --warmup-cycles 3000 --cycles 10000");
  CHECK(simulated.number("saturation") == doctest::Approx(2.0 / 3).epsilon(0.03));
  CHECK(simulated.number("vcs_needed") == 1);
}

TEST_CASE("OpenSM's minhop tables deadlock a torus on one lane, round a credit loop of the audit") {
  const std::string arguments = opensm_sample("torus-minhop");
  const std::string overload = "simulate" + arguments + " --router wormhole --load 1 --cycles 5000";
  CHECK(run(overload).text("status") == "saturated");
  const Report jammed = commands::simulate({{"topology", "tests/fabric/opensm/torus-minhop.ibnetdiscover"},
                                            {"routing", "tables:path=tests/fabric/opensm/torus-minhop.lfts"},
                                            {"load", 1},
                                            {"router", "wormhole"},
                                            {"vcs", 1},
                                            {"no-vc-classes", true}});
  REQUIRE(jammed.at("status").text() == "deadlock");
  const Table& cycle = jammed.table_at("deadlock");
  std::string through;
  for (std::size_t row = 0; row < cycle.rows.size(); ++row) through += " --through " + cycle.at(row, "channel").text();
  const Ran audit = run("paths" + arguments + through);
  for (std::size_t row = 0; row < cycle.rows.size(); ++row)
    CHECK(audit.text(fmt::format("loop/{}/channel", row)) == cycle.at(row, "channel").text());
  CHECK_THROWS(audit.text(fmt::format("loop/{}/channel", cycle.rows.size())));
}

TEST_CASE("explain names the slow cable that holds a fabric back") {
  const Ran ran =
      run("explain docs/examples/cluster.ibnetdiscover --routing tables:path=docs/examples/cluster.lfts --json");
  // Two of twelve hosts are behind it for each of four senders, and it has a quarter of the others' speed.
  CHECK(ran.number("throughput") == doctest::Approx(0.25 / (2 * 4 / 12.0)));
  CHECK(ran.number("adaptive_throughput") == doctest::Approx(1));
  CHECK(ran.number("overloaded_count") == 2);
  CHECK(contains(ran.text("overloaded/0/cable"), "leaf2[7]"));
}

}  // namespace
}  // namespace loadline::test
