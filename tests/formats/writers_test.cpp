#include <filesystem>

#include "core/files.hpp"
#include "formats/outline.hpp"
#include "loadline/traffic.hpp"
#include "support/optional.hpp"
#include "topology/formats/formats.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::test {
namespace {

/// By number, which every format keeps.
std::string numbered_outline(const Topology& network) {
  TopologyParts parts{
      .routers = network.routers(), .channels = network.parts().channels, .link_classes = network.parts().link_classes};
  std::vector<int> terminals(network.routers());
  for (const Terminal& terminal : network.terminals()) ++terminals[terminal.router];
  std::string text = joined(named_channels(Topology(std::move(parts))));
  for (const int count : terminals) text += fmt::format(" {}", count);
  return text;
}

std::vector<double> dense_rates(const Demand& demand) {
  const std::size_t side = demand.terminals();
  std::vector<double> rates(side * side);
  for (const Rate& rate : demand.rates()) rates[rate.source * side + rate.destination] += rate.rate;
  for (const Block& block : demand.blocks()) {
    for (std::size_t pair = 0; pair < block.sources * block.destinations; ++pair) {
      const std::size_t source = block.senders()[pair / block.destinations];
      rates[source * side + block.receivers()[pair % block.destinations]] += block.rate;
    }
  }
  return rates;
}

const std::string awkward_names =
    "source,target\n\"a \"\"b\"\" <c> & d\",e\\\ne\\,%f;\n\"%f;\",Zürich\nZürich,--x\n--x,#7\n"
    "a_b,a b\na b,graph\ngraph,e\\\n";

}  // namespace

TEST_CASE("a written network reads back as the same graph") {
  const Scratch scratch;
  std::vector<std::string> specs = {"torus:2x3,p=2",
                                    "torus:3,directed=true",
                                    "torus:1",
                                    "dragonfly:p=2,a=3,h=1,global=0.5",
                                    "fattree:k=2,n=3",
                                    "leafspine:leaves=3,spines=2,p=2,links=2",
                                    "slimfly:q=3",
                                    "mesh:3x3,remove-routers=4",
                                    scratch.write("awkward.csv", awkward_names)};
  for (const auto& entry : std::filesystem::directory_iterator("topologies/samples")) {
    if (lacks_reader(read_file(entry.path()))) continue;
    specs.push_back(entry.path().string() + (entry.path().extension() == ".conf" ? ",uplinks=2" : ""));
  }
  for (const std::string& spec : specs) {
    const Topology network = make_topology(spec);
    for (const std::string& format : topology::written_topology_formats()) {
      // A dump renames what has only numbers, and has no one-way links. The fabric's tests read it back.
      if (format == "ibnetdiscover") continue;
      INFO(spec, " as ", format);
      const std::string losses = joined(write_topology(network, scratch.path("out"), format));
      if (contains(losses, "the capacities") || (format == "dot" && !reads_dot())) continue;
      const Topology read =
          make_topology(scratch.path("out") + (contains(losses, "parallel=true") ? ",parallel=true" : "") +
                        (contains(losses, "links=directed") ? ",links=directed" : ""));
      CHECK(numbered_outline(read) == numbered_outline(network));
      if (!contains(losses, "names")) CHECK(outline(read) == outline(network));
      if (!contains(losses, "names") && !contains(losses, "terminals'")) {
        CHECK(terminal_outline(read) == terminal_outline(network));
      }
    }
  }
}

TEST_CASE("GraphML keeps coordinates and groups, and the other formats say that they lose them") {
  const Scratch scratch;
  const auto rate = [](const std::string& topology) {
    return run("throughput " + topology + " --traffic permutation --routing min --json").number("fabric_throughput");
  };
  for (const std::string spec : {"torus:4x2x3", "mesh:4x3", "hyperx:3x3,p=2", "dragonfly:p=2,a=4,h=2"}) {
    INFO(spec);
    CHECK(write_topology(make_topology(spec), scratch.path("kept.graphml")).empty());
    CHECK(rate(scratch.path("kept.graphml")) == doctest::Approx(rate(spec)));
    CHECK(contains(joined(write_topology(make_topology(spec), scratch.path("lost.edges"))), "minimal paths default"));
    CHECK(rate(scratch.path("lost.edges")) == doctest::Approx(rate(spec + " --minimal shortest")));
  }
}

TEST_CASE("GraphML keeps the structure of a damaged network") {
  const Scratch scratch;
  const std::string file = scratch.path("damaged.graphml");
  const auto rate = [](const std::string& topology) {
    return run("throughput " + topology + " --traffic adversarial:cut-off=drop --routing min --json")
        .number("fabric_throughput");
  };
  for (const std::string spec : {"torus:2x5,remove-links=0-1+2-4", "dragonfly:p=2,a=4,h=2,g=5,global=2,fail-links=10%",
                                 "mesh:4x4,remove-routers=5", "torus:4x3,planes=2,fail-links=10%"}) {
    INFO(spec);
    const Topology network = make_topology(spec);
    CHECK(write_topology(network, file).empty());
    const Topology read = make_topology(file);
    CHECK(rate(file) == doctest::Approx(rate(spec)));
    CHECK(outline(read) == outline(network));
    REQUIRE(read.parts().intact != nullptr);
    CHECK(outline(*read.parts().intact) == outline(*network.parts().intact));
  }
  write_topology(make_topology("torus:4,remove-links=0-1"), file);
  CHECK(contains(notes_of(make_topology(file + ",planes=2")), "no longer fits"));
}

TEST_CASE("coordinates that an edit has made false are not used") {
  const Scratch scratch;
  write_topology(make_topology("torus:4"), scratch.path("ring.graphml"));
  std::string text = read_file(scratch.path("ring.graphml"));
  text.replace(text.find("target=\"1\""), 10, "target=\"2\"");
  const Topology edited = network_in(text);
  CHECK_FALSE(edited.parts().grid.has_value());
  CHECK(contains(joined(edited.parts().notes), "no longer fits"));
}

TEST_CASE("files of version 1 still read") {
  const std::string stored[] = {"# loadline-edges 1 links=directed\n# router a 2\n# router b 0\na b 2\nb a 1\n",
                                R"(digraph network { graph [loadline_format="1", link_classes="link", links="directed"];
         "a" [terminals="2"]; "b" [terminals="0"]; "a" -> "b" [capacity="2"]; "b" -> "a" [capacity="1"]; })"};
  for (const std::string& text : stored) {
    if (lacks_reader(text)) continue;
    CHECK(outline(network_in(text)) == "a>b*2 b>a");
    CHECK(terminal_outline(network_in(text)) == "a/0@a a/1@a");
  }
  const Topology torus = make_topology("tests/fuzz/corpus/graphml/torus.graphml");
  CHECK(outline(torus) == outline(make_topology("torus:2x2")));
  CHECK(torus.parts().grid.value_or(Grid{}).sizes == std::vector<std::uint32_t>{2, 2});
}

TEST_CASE("each format, as version 0.1 wrote it, reads as the network that was written") {
  // The files in tests/formats/version-1 are never written again.
  for (const std::string format : {"edges", "graphml", "dot", "anynet"}) {
    if (format == "dot" && !reads_dot()) continue;
    INFO(format);
    const auto stored = [&](const std::string& name) {
      return make_topology(fmt::format("tests/formats/version-1/{}.{}", name, format));
    };
    const Topology dragonfly = make_topology("dragonfly:p=2,a=2,h=1");
    CHECK(outline(stored("dragonfly")) == outline(dragonfly));
    CHECK(terminal_outline(stored("dragonfly")) == terminal_outline(dragonfly));
    CHECK(stored("dragonfly").parts().group_size == (format == "graphml" ? 2 : 0));
    if (format == "edges" || format == "anynet") continue;
    CHECK(outline(stored("racks")) == "rack-a-rack-b*4");
    CHECK(terminal_outline(stored("racks")) == "a1@rack-a a2@rack-a b1@rack-b b2@rack-b");
  }
  CHECK(outline(make_topology("tests/formats/version-1/racks.edges")) == "rack-a-rack-b*4");
  for (const std::string format : {"graphml", "dot", "anynet"}) {
    if (format == "dot" && !reads_dot()) continue;
    const Topology pair = make_topology("tests/formats/version-1/latencies." + format);
    CHECK(pair.channels()[0].latency == 7);
    CHECK(pair.channels()[1].latency == 3);
  }
}

TEST_CASE("each format, as the release 8afcec8 wrote it, reads as the network that was written") {
  // These files are never written again either.
  for (const std::string format : {"edges", "graphml", "dot", "anynet"}) {
    if (format == "dot" && !reads_dot()) continue;
    INFO(format);
    const auto stored = [&](const std::string& name, const std::string& keys = "") {
      return make_topology(fmt::format("tests/formats/version-1-8afcec8/{}.{}{}", name, format, keys));
    };
    const Topology torus = stored("torus", format == "anynet" ? ",parallel=true" : "");
    CHECK(numbered_outline(torus) == numbered_outline(make_topology("torus:3x2,p=2")));
    CHECK(torus.parts().grid.has_value() == (format == "graphml"));
    if (format == "anynet") continue;
    CHECK(outline(stored("names")) == "07-A*3 A-Zürich*2 A-a*1600 Zürich-a*0.5");
    if (format == "edges") continue;
    // That release made each cable of a host a terminal.
    CHECK(terminal_outline(stored("servers")) == "0@4*8 0/1@2 1@4*8 1/1@3");
    CHECK(outline(stored("servers")) == "2-3*4");
  }
  CHECK(make_topology("tests/formats/version-1-8afcec8/fattree.graphml").parts().levels ==
        make_topology("fattree:k=2,n=2").parts().levels);
}

TEST_CASE("NetworkX and Graphviz open what we write" * doctest::skip(!has_program("dot"))) {
  const Scratch scratch;
  scratch.write("awkward.csv", awkward_names);
  scratch.write("count.py", R"(
import networkx as nx
for name in 'torus', 'awkward':
    for graph in (nx.read_graphml(name + '.graphml', force_multigraph=True),
                  nx.read_edgelist(name + '.edges', create_using=nx.MultiGraph, data=[('capacity', float)])):
        print(len(graph), graph.number_of_edges(), nx.diameter(graph))
)");
  const Ran ran = shell("set -e; cd " + scratch.path() + R"(
    for format in graphml edges dot; do
      loadline topology torus:2x5 --out torus.$format >/dev/null
      loadline topology awkward.csv --out awkward.$format >/dev/null
    done
    "${PYTHON:-/usr/bin/python3}" count.py
    for name in torus awkward; do dot -Tplain $name.dot | grep -c ^edge; done)");
  CHECK(ran.err == "");
  CHECK(ran.out == "10 20 3\n10 20 3\n9 8 7\n9 8 7\n20\n8\n");
}

TEST_CASE("written traffic reads back as the same matrix") {
  const Scratch scratch;
  const Topology network = make_topology("torus:4x2,p=2");
  for (const char* pattern : {"uniform", "permutation", "hotspot:fraction=0.3", "tornado:fraction=0.7"}) {
    const Demand demand = make_traffic(network, pattern);
    const std::vector<double> rates = dense_rates(demand);
    for (const std::string& path : {scratch.path("out.csv"), scratch.path("out.mtx")}) {
      INFO(pattern, " as ", path);
      write_file(path, [&](std::ostream& out) { traffic::print_traffic(demand, out, traffic::traffic_format(path)); });
      CHECK(std::ranges::equal(dense_rates(make_traffic(network, path)), rates,
                               [](double one, double other) { return std::abs(one - other) < 1e-14; }));
    }
  }
}

TEST_CASE("a file that cannot be written is refused, and leaves nothing") {
  const Scratch scratch;
  for (const std::string command : {"topology torus:4", "traffic torus:4"}) {
    const std::string format = command.starts_with("topology") ? " --format dot" : " --format csv";
    CHECK(contains(run(command + format + " --out /dev/full").err, "/dev/full: cannot be written"));
    CHECK(run(command + format + " --out " + scratch.path("missing/out")).exit == 2);
    CHECK(run(command + " --out " + scratch.path("out.pdf")).exit == 2);
  }
  CHECK(std::filesystem::is_empty(scratch.path()));
}

}  // namespace loadline::test
