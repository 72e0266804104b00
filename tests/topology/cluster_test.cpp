#include <fmt/core.h>

#include "support/support.hpp"
#include "topology/cables.hpp"
#include "topology/hosts.hpp"
#include "topology/plain.hpp"

namespace loadline::test {
namespace {

std::vector<RouterId> routers_of_host(const Topology& topology, TerminalId host) {
  const topology::HostPorts hosts(topology.parts());
  std::vector<RouterId> routers;
  for (const TerminalId port : hosts.of(host)) routers.push_back(hosts.port(port).router);
  return routers;
}

std::vector<std::size_t> channels_by_class(const Topology& topology) {
  std::vector<std::size_t> counts(topology.parts().link_classes.size());
  for (const Channel& channel : topology.channels()) ++counts[channel.link_class];
  return counts;
}

}  // namespace

TEST_CASE("hosts take the places that planes, nodes and rails define") {
  // The family has 8 routers, and 2 terminals on each of the first 6.
  const std::string family = "leafspine:leaves=6,spines=2,p=2,node=3,planes=2";
  const Topology plain = make_topology(family);
  const Topology rails = make_topology(family + ",rails=true");
  for (TerminalId host = 0; host < 12; ++host) {
    const RouterId node = host / 3;
    const RouterId leaf = node / 2 * 3 + host % 3;
    CHECK(routers_of_host(plain, host) == std::vector<RouterId>{host / 2, 8 + host / 2, 16 + node});
    CHECK(routers_of_host(rails, host) == std::vector<RouterId>{leaf, 8 + leaf, 16 + node});
  }
  const Topology only = make_topology(family + ",rails=only");
  REQUIRE(only.terminals().size() == 36);
  for (TerminalId host = 0; host < 36; ++host) {
    const RouterId leaf = host % 3 * 8 + host / 3 / 2;
    CHECK(routers_of_host(only, host) == std::vector<RouterId>{leaf, 24 + leaf, 48 + host / 3});
  }
  CHECK(only.channels().size() == 6 * 24);
  CHECK((only.parts().relay && !rails.parts().relay));
  CHECK(only.by_port().terminal_name(36 + 5) == "5/nic1");
  CHECK(only.by_port().terminal_name(72 + 5) == "5/scale-up");
}

TEST_CASE("keys that do not fit a network name the one to change") {
  const std::pair<const char*, const char*> cases[] = {{"rails=true", "node=8"},
                                                       {"scale-up=4", "node=8"},
                                                       {"relay=true", "node=8"},
                                                       {"node=5", "does not divide"},
                                                       {"planes=0", "planes"},
                                                       {"node=4,rails=true", "multiple of 16"},
                                                       {"node=2,rails=maybe", "only"},
                                                       {"gbps=-1", "gbps"},
                                                       {"fail-class=host", "fail-links"},
                                                       {"fail-links=0.1,fail-class=global", "levels-0-1"}};
  for (const auto& one : cases) {
    const std::string spec = std::string("leafspine:leaves=3,spines=2,p=4,") + one.first;
    CAPTURE(spec);
    CHECK(contains(refusal([&] { make_topology(spec); }), one.second));
  }
  CHECK(contains(refusal([] { make_topology("torus:4x6,twist=true"); }), "k or 2k"));
  CHECK(contains(refusal([] { make_topology("torus:64x64,node=4096,rails=only,planes=64"); }), "limit"));
}

TEST_CASE("a cluster is connected when every host can reach every other") {
  const auto connected = [](const std::string& keys) {
    return run("topology leafspine:leaves=4,spines=2,p=2," + keys + " --json").text("connected");
  };
  CHECK(connected("node=2,rails=only") == "true");
  CHECK(connected("node=2,rails=only,relay=false") == "false");
  CHECK(connected("planes=2,remove-routers=0") == "true");
  CHECK(connected("planes=2,remove-routers=0+7") == "false");
  CHECK(connected("planes=2,remove-links=3/nic0") == "true");
  CHECK(connected("planes=2,remove-links=3/nic0+3/nic1") == "false");
  CHECK(connected("remove-routers=4") == "true");
}

TEST_CASE("random failures keep to the classes that are named, and spare the hosts' cables") {
  const std::string network = "dragonfly:p=2,a=4,h=2,node=2,fail-links=25%";
  CHECK(channels_by_class(make_topology(network + ",fail-class=global")) == std::vector<std::size_t>{108, 54});
  CHECK(make_topology(network).parts().failed_ports.empty());
  const Topology nics = make_topology(network + ",fail-class=host");
  CHECK(nics.channels().size() == 180);
  CHECK(nics.parts().failed_ports.size() == 18);
  CHECK(nics.parts().failed_ports.back() < 72);
  CHECK(make_topology(network + ",fail-class=scale-up").parts().failed_ports.front() >= 72);
}

TEST_CASE("a twisted torus moves the short dimensions' wrap-around links half-way round the long ones") {
  const Topology topology = make_topology("torus:3x6x6,twist=true");
  const auto at = [](RouterId x, RouterId y, RouterId z) { return x + 3 * (y % 6) + 18 * (z % 6); };
  Ends expected;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    const RouterId x = router % 3;
    const RouterId y = router / 3 % 6;
    const RouterId z = router / 18;
    for (const RouterId next : {x < 2 ? at(x + 1, y, z) : at(0, y + 3, z + 3), at(x, y + 1, z), at(x, y, z + 1)}) {
      expected.insert({{router, next}, {next, router}});
    }
  }
  CHECK(ends_of(topology) == expected);
}

TEST_CASE("every cable can be removed by the name that results give it") {
  const Scratch scratch;
  const std::string dump = scratch.write("fabric.ibnetdiscover", R"(
Switch 8 "S-0000000000000001" # "leaf-1+a" base port 0 lid 1 lmc 0
[1] "H-0000000000000003"[1](3) # "n1" lid 3 4xQDR
[5] "S-0000000000000002"[7] # "leaf#2" lid 2 4xQDR
[6] "S-0000000000000002"[4] # "leaf#2" lid 2 4xSDR

Switch 8 "S-0000000000000002" # "leaf#2" base port 0 lid 2 lmc 0
[4] "S-0000000000000001"[6] # "leaf-1+a" lid 1 4xSDR
[7] "S-0000000000000001"[5] # "leaf-1+a" lid 1 4xQDR

Ca 1 "H-0000000000000003" # "n1"
[1](3) "S-0000000000000001"[1] # lid 3 lmc 0 "leaf-1+a" lid 1 4xQDR
)");
  for (const std::string& network : {dump, std::string("leafspine:leaves=2,spines=1,p=1,links=3")}) {
    const Topology whole = make_topology(network);
    for (ChannelId id = 0; id < whole.channels().size(); ++id) {
      const std::string name = topology::cable_name(whole, id);
      CAPTURE(name);
      const Topology damaged = make_topology(fmt::format("{},remove-links={}", network, name));
      CHECK(damaged.channels().size() == whole.channels().size() - 2);
      for (ChannelId left = 0; left < damaged.channels().size(); ++left) {
        CHECK(topology::cable_name(damaged, left) != name);
        CHECK(damaged.channels()[left].capacity == whole.channels()[damaged.parts().intact_ids[left]].capacity);
      }
    }
  }
  const Topology without_slow = make_topology(dump + ",remove-links=leaf#2[4]");
  for (const Channel& left : without_slow.channels()) CHECK(left.capacity == 1);
  CHECK(contains(refusal([&] { make_topology(dump + ",remove-links=leaf#2[4]->leaf-1+a[5]"); }), "remove-links"));
}

}  // namespace loadline::test
