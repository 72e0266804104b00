// The files of real fabrics and of other simulators.
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "core/files.hpp"
#include "formats/outline.hpp"
#include "topology/formats/formats.hpp"
#include "topology/subnet.hpp"

namespace loadline::test {
namespace {

/// Two switches on two crossed cables, with a host each. `third` is the record's head for what is on port 9 of the
/// first.
std::string dump_with(const std::string& third) {
  return "Switch\t9 \"S-00000000000000a1\"\t\t# \"s1\" base port 0 lid 1 lmc 0\n"
         "[1]\t\"H-00000000000000b0\"[1](b1) \t\t# \"n1\" lid 4 4xHDR\n"
         "[2]\t\"S-00000000000000a2\"[6]\t\t# \"s2\" lid 2 4xHDR\n"
         "[3]\t\"S-00000000000000a2\"[5]\t\t# \"s2\" lid 2 4xHDR\n"
         "[9]\t\"H-00000000000000f0\"[1](f1) \t\t# \"\" lid 9 4xHDR\n" +
         third +
         "\n[1](f1) \t\"S-00000000000000a1\"[9]\t\t# lid 9 lmc 0 \"s1\" lid 1 4xHDR\n"
         "Ca\t1 \"H-00000000000000b0\"\t\t# \"n1\"\n"
         "[1](b1) \t\"S-00000000000000a1\"[1]\t\t# lid 4 lmc 1 \"s1\" lid 1 4xHDR\n"
         "Ca\t2 \"H-00000000000000c0\"\t\t# \"n2\"\n"
         "[2](c2) \t\"S-00000000000000a2\"[7]\t\t# lid 6 lmc 1 \"s2\" lid 2 4xHDR\n"
         "Switch\t9 \"S-00000000000000a2\"\t\t# \"s2\" base port 0 lid 2 lmc 0\n"
         "[5]\t\"S-00000000000000a1\"[3]\t\t# \"s1\" lid 1 4xHDR\n"
         "[6]\t\"S-00000000000000a1\"[2]\t\t# \"s1\" lid 1 4xHDR\n"
         "[7]\t\"H-00000000000000c0\"[2](c2) \t\t# \"n2\" lid 6 4xHDR\n";
}

const std::string sharp_dump =
    dump_with("Ca\t1 \"H-00000000000000f0\"\t\t# \"Mellanox Technologies Aggregation Node\"");

const std::string port_lines =
    "SW 1 1 0xa1 4x HDR - CA 4 1 0xb1 ( 's1' - 'n1' )\n"
    "SW 1 2 0xa1 4x HDR - SW 2 6 0xa2 ( 's1' - 's2' )\n"
    "SW 1 3 0xa1 4x HDR - SW 2 5 0xa2 ( 's1' - 's2' )\n"
    "SW 1 9 0xa1 4x HDR - CA 9 1 0xf1 ( 's1' - 'Mellanox Technologies Aggregation Node' )\n"
    "CA 9 1 0xf1 4x HDR - SW 1 9 0xa1 ( 'Mellanox Technologies Aggregation Node' - 's1' )\n"
    "CA 4 1 0xb1 4x HDR - SW 1 1 0xa1 ( 'n1' - 's1' )\n"
    "CA 6 2 0xc2 4x HDR - SW 2 7 0xa2 ( 'n2' - 's2' )\n"
    "SW 2 5 0xa2 4x HDR - SW 1 3 0xa1 ( 's2' - 's1' )\n"
    "SW 2 6 0xa2 4x HDR - SW 1 2 0xa1 ( 's2' - 's1' )\n"
    "SW 2 7 0xa2 4x HDR - CA 6 2 0xc2 ( 's2' - 'n2' )\n";

std::string subnet_outline(const Topology& network) {
  const Subnet& subnet = *network.parts().subnet;
  std::string text;
  for (const Subnet::Address& address : subnet.switches) text += fmt::format("{:x}={} ", address.guid, address.lid);
  for (const auto* ends : {&subnet.terminals, &subnet.services}) {
    for (const auto& [address, router, port] : *ends) {
      text += fmt::format("{:x}={}@{}:{} ", address.guid, address.lid, router, port);
    }
  }
  for (ChannelId id = 0; id < network.channels().size(); ++id) {
    const auto [from, to] = subnet.ports(network, id);
    text += fmt::format("{}:{}>{} ", network.channels()[id].from, from, to);
  }
  return text;
}

std::set<std::uint32_t> latencies_of(const Topology& network, std::uint16_t link_class) {
  std::set<std::uint32_t> found;
  for (const Channel& channel : network.channels()) {
    if (channel.link_class == link_class) found.insert(std::max(channel.latency, 1U));
  }
  return found;
}

}  // namespace

TEST_CASE("aggregation nodes and subnet routers are no terminals, with or without a dump's tabs") {
  for (const std::string& text :
       {sharp_dump, port_lines, dump_with("devid=0xcf09\nCa\t1 \"H-00000000000000f0\"\t\t# \"\""),
        dump_with("Rt\t1 \"H-00000000000000f0\"\t\t# \"gateway\""),
        boost::replace_all_copy(port_lines, "CA 9", "RT 9")}) {
    for (const std::string& saved :
         {text, boost::replace_all_copy(text, "\t", ""), "[root@sm ~]# ibnetdiscover\n" + text + "[root@sm ~]# ",
          "vendid=0x2c9\n" + boost::replace_all_copy(text, "\t", "\u00A0")}) {
      INFO(saved);
      CHECK(outline(network_in(saved)) == "s1-s2 s1-s2");
      CHECK(terminal_outline(network_in(saved)) == "n1@s1 n2@s2");
      CHECK(network_in(saved, ",hosts=none").routers() == 4);
    }
  }
  CHECK(contains(notes_of(network_in(sharp_dump)), "Left out 1 SHARP aggregation node"));
  CHECK(network_in(dump_with("Ca\t1 \"H-00000000000000f0\"\t\t# \"aggregation node01\"")).terminals().size() == 3);
}

TEST_CASE("a dump's addresses and ports stay with the network, through failures too") {
  const std::string addresses = "a1=1 a2=2 b1=4@0:1 c2=6@1:7 f1=9@0:9 ";
  for (const std::string& text : {sharp_dump, port_lines}) {
    CHECK(subnet_outline(network_in(text)) == addresses + "0:2>6 0:3>5 1:6>2 1:5>3 ");
    CHECK(subnet_outline(network_in(text, ",remove-links=s1-s2")) == addresses + "0:3>5 1:5>3 ");
    CHECK(subnet_outline(network_in(text, ",remove-links=s1-s2#2")) == addresses + "0:2>6 1:6>2 ");
    CHECK(network_in(text, ",parallel=false").parts().subnet == nullptr);
  }
  CHECK(network_in(sharp_dump).parts().subnet->terminals[1].address.lmc == 1);
}

TEST_CASE("Slurm's Include is followed, and a fault is placed in its own file") {
  const Scratch scratch;
  scratch.write("leaves.conf", "SwitchName=s0 Nodes=a\nSwitchName=s1 Nodes=b\n");
  scratch.write("top.conf", "SwitchName=top Switches=s[0-1]\n");
  scratch.write("wrong.conf", "\nSwitchName=s2 Nodes=n[3-1]\n");
  const auto read = [&](const std::string& text) {
    return make_topology(scratch.write("main.conf", text) + ",uplinks=1");
  };
  for (const char* text :
       {"include leaves.conf\nSwitchName=top Switches=s[0-1]\n", "Include top.conf\nInclude leaves.conf\n",
        "SwitchName=top Switches=s[0-1]\nInclude /no/such/folder/leaves.conf # copied\n"}) {
    CHECK(outline(read(text)) == "s0-top s1-top");
    CHECK(terminal_outline(read(text)) == "a@s0 b@s1");
  }
  const auto refused = [&](const std::string& text) { return refusal([&] { read(text); }); };
  CHECK(contains(refused("Include leaves.conf\nInclude wrong.conf\n"), "wrong.conf:2: '3-1'"));
  CHECK(contains(refused("Include leaves.conf\nSwitchName=t Switches=s9\n"), "main.conf:2: the switch 's9'"));
  CHECK(contains(refused("Include main.conf\n"), "includes itself"));
  CHECK(contains(refused("Include lost.conf\n"), "main.conf:1: the Include names 'lost.conf'"));
  CHECK(contains(refused("RingName=r0 Nodes=n[1-2]\n"), "Slurm's topology/ring"));
}

TEST_CASE("ns-3's and SimAI's counts say which nodes are switches") {
  const std::string links = "0 2 100Gbps 1us 0\n1 3 100000000000 0.001ms 0\n2 3 400Gbps 1000ns 0.0\n";
  for (const std::string& text :
       {"4 2 3\n2 3\n" + links, "4 1 0 2 3 H100\n2\n3\n" + links, "4 1 0 2 3 4090\n2 3\n" + links,
        "4 2 3\n2 3\n" + boost::replace_all_copy(links, "1us", "0.000001"),
        "4 2 3\n2 3\n" + links + "\nFirst line: nodes, switches, links\n"}) {
    CHECK(outline(network_in(text)) == "2-3*4");
    CHECK(terminal_outline(network_in(text)) == "0@2 1@3");
  }
  CHECK(outline(network_in("4 2 3\n2 3\n" + links + "0 9 1Gbps 1us 0\n")) == "2-3*4");
  check_refused({{"4 2 4\n2 3\n" + links, "input:1: the count of links is 4 and the file lists 3"},
                 {"4 3 3\n2 3\n" + links, "input:1: the count of switches is 3 and the file lists 2"},
                 {"3 1 3\n2\n" + links, "input:4: '3' is not one of the 3 nodes"}});
}

TEST_CASE("a BookSim configuration keeps BookSim's latencies, and says what it does not follow") {
  using Cycles = std::set<std::uint32_t>;
  const Topology dragonfly = network_in("topology = dragonflynew; k = 2; n = 1;");
  CHECK(latencies_of(dragonfly, 0) == Cycles{10});
  CHECK(latencies_of(dragonfly, 1) == Cycles{100});
  CHECK(latencies_of(network_in("topology = torus; k = 4;"), 1) == Cycles{2});
  CHECK(latencies_of(network_in("topology = torus; k = 4; use_noc_latency = 0;"), 1) == Cycles{1});
  CHECK(latencies_of(network_in("topology = mesh; k = 4;"), 1) == Cycles{1});
  const std::string damaged = "topology = mesh; k = 4; link_failures = 3; subnets = 2;";
  CHECK(contains(left_open(damaged, topology::Need::links), "fail-links="));
  CHECK(contains(left_open(damaged, topology::Need::links, ",fail-links=0"), "planes=2"));
  CHECK(left_open(damaged, topology::Need::links, ",fail-links=0,planes=2") == "");
}

TEST_CASE("a flattened butterfly's terminals are numbered across the chip") {
  const Topology network = network_in("topology = flatfly; k = 4; n = 2; c = 4; x = 4; y = 4; xr = 2; yr = 2;");
  for (const TerminalId terminal : {0, 1, 8, 9}) CHECK(network.terminals()[terminal].router == 0);
  for (const TerminalId terminal : {20, 21, 28, 29}) CHECK(network.terminals()[terminal].router == 6);
  CHECK(latencies_of(network, 1) == std::set<std::uint32_t>{2, 4, 6});
  const Scratch scratch;
  write_topology(network, scratch.path("kept.graphml"));
  const Topology read = make_topology(scratch.path("kept.graphml"));
  CHECK(read.parts().grid.has_value());
  CHECK(terminal_outline(read) == terminal_outline(network));
}

}  // namespace loadline::test
