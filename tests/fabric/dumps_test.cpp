// The dumps of InfiniBand's tools. The samples are what those tools wrote for docs/examples/cluster.ibnetdiscover on
// ibsim.
#include <boost/algorithm/string/replace.hpp>

#include "core/input.hpp"
#include "core/random.hpp"
#include "formats/outline.hpp"
#include "topology/subnet.hpp"

namespace loadline::test {
namespace {

std::string cluster_dump(const std::string& extension) { return read_file("tests/fabric/opensm/cluster." + extension); }

/// Everything that a result can depend on, in the order of the network's own numbers.
std::string numbered_fabric(const Topology& network) {
  const Subnet& subnet = *network.parts().subnet;
  std::string text = terminal_outline(network);
  for (const Subnet::Address& address : subnet.switches) text += fmt::format(" {:x}={}", address.guid, address.lid);
  for (const auto& [address, router, port] : subnet.terminals)
    text += fmt::format(" {:x}={}@{}:{}", address.guid, address.lid, router, port);
  for (ChannelId id = 0; id < network.channels().size(); ++id) {
    const auto [from, to] = subnet.ports(network, id);
    text += fmt::format(" {}:{}:{}*{}", network.channel_name(id), from, to, network.channels()[id].capacity);
  }
  return text;
}

std::string with_lines_shuffled(const std::string& text, std::uint64_t seed) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.emplace_back(line);
  Random(seed).shuffle(lines);
  return joined(lines, "\n");
}

TEST_CASE("every tool's dump of a fabric gives one network, in any order of discovery") {
  const Topology network = network_in(cluster_dump("ibnetdiscover"));
  CHECK(outline(network) == outline(make_topology("docs/examples/cluster.ibnetdiscover")));
  CHECK(terminal_outline(network).starts_with("node01@leaf1 node02@leaf1"));
  for (const std::string extension : {"ibnetdiscover-p", "iblinkinfo", "iblinkinfo-l", "lst"}) {
    INFO(extension);
    const std::string text = cluster_dump(extension);
    for (const std::string& saved : resaved(text))
      CHECK(numbered_fabric(network_in(saved)) == numbered_fabric(network));
    CHECK(network_in(text).parts().unused_ports == network.parts().unused_ports);
    CHECK(contains(refusal([&] { network_in(text.substr(0, text.size() / 2)); }), "whole"));
    if (extension != "iblinkinfo")
      CHECK(numbered_fabric(network_in(with_lines_shuffled(text, 1))) == numbered_fabric(network));
  }
}

TEST_CASE("hosts are numbered in the natural order of their names, then by GUID") {
  std::string text = cluster_dump("ibnetdiscover");
  for (const auto& [old_name, name] : {std::pair("node01", "node100"), {"node02", "node9"}, {"node12", "node03"}})
    boost::replace_all(text, old_name, name);
  const Topology network = network_in(text);
  CHECK(terminal_outline(network).starts_with("node03 (H-0000000000100004)@leaf1 node03 (H-0000000000100016)@leaf3"));
  CHECK(terminal_outline(network).ends_with("node9@leaf1 node09@leaf3 node10@leaf3 node11@leaf3 node100@leaf1"));
}

TEST_CASE("a list that names each cable once is whole") {
  const std::string cable =
      "{{ {} Ports:01 NodeGUID:{} PortGUID:{} {{{}}} LID:0002 PN:01 }} "
      "{{ SW Ports:24 NodeGUID:a1 PortGUID:a1 {{s {{1}}}} LID:0001 PN:{} }} PHY=4x LOG=ACT SPD={}\n";
  const Topology network = network_in(fmt::format(fmt::runtime(cable), "CA", "b0", "b1", "n1", "0A", "25") +
                                      fmt::format(fmt::runtime(cable), "CA-SM", "c0", "c1", "n2", "11", "50"));
  CHECK(terminal_outline(network) == "n1@s {1} n2@s {1}*2");
  CHECK(network.parts().subnet->terminals[1].switch_port == 17);
  CHECK(network.parts().unused_ports == 34);
}

TEST_CASE("widths decide if every rate is unknown, and a mixture needs the missing rate") {
  const std::string links = outline(network_in(cluster_dump("ibnetdiscover")));
  for (const auto& [extension, known, unknown] : {std::tuple("ibnetdiscover", "EDR", "???"),
                                                  {"ibnetdiscover-p", "EDR", "???"},
                                                  {"iblinkinfo", "25.78125 Gbps", "undefined (8)"},
                                                  {"lst", "SPD=25", "SPD=??"}}) {
    CHECK(outline(network_in(boost::replace_all_copy(cluster_dump(extension), known, unknown))) == links);
  }
  const std::string mixed = boost::replace_all_copy(cluster_dump("ibnetdiscover"), "1xEDR", "1x???");
  const Scratch folder;
  CHECK(contains(run("throughput " + folder.write("mixed", mixed)).err, "rate=NDR"));
  CHECK(run("topology " + folder.path("mixed")).exit == 0);
  CHECK(run("paths " + folder.path("mixed")).exit == 0);
  CHECK(outline(network_in(mixed, ",rate=EDR")) == links);
  CHECK(outline(network_in(mixed, ",rate=HDR")) == boost::replace_all_copy(links, "0.25", "0.5"));
  CHECK(outline(network_in(mixed, ",capacity=none")) == boost::replace_all_copy(links, "*0.25", ""));
}

}  // namespace
}  // namespace loadline::test
