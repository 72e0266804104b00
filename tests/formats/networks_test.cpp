#include <filesystem>

#include "core/files.hpp"
#include "formats/outline.hpp"

namespace loadline::test {
namespace {

struct NetworkSample {
  std::string file;
  std::string links;
  std::string terminals;
};

const std::string fabric_terminals =
    "node01 HCA-1@leaf #1 node02 HCA-1@leaf #1 node03 HCA-1@leaf #2 storage HCA-1@leaf #2*0.32";

const std::vector<NetworkSample> network_samples = {
    {"backbone.gml", "Basel-Bern Basel-Zürich Basel-Zürich Bern-Zürich St. Gallen-Zürich*0.25",
     "Basel@Basel Zürich@Zürich Bern@Bern St. Gallen@St. Gallen"},
    {"cables.csv", "leaf1-spine1 leaf1-spine1 leaf2-spine1*2", "leaf1@leaf1 spine1@spine1 leaf2@leaf2"},
    {"campus.csv",
     "arts-library arts-sports hall data centre-library*4 data centre-science*4 library-science science-sports hall",
     "library@library science@science sports hall@sports hall arts@arts data centre@data centre"},
    {"fabric-ports.ibnetdiscover", "leaf #1-leaf #2 leaf #1-leaf #2", fabric_terminals},
    {"fabric.ibnetdiscover", "leaf #1-leaf #2 leaf #1-leaf #2", fabric_terminals},
    {"leaf-spine.dot", "leaf1-spine1*2 leaf1-spine2*2 leaf2-spine1*2 leaf2-spine2*2",
     "h1@leaf1 h2@leaf1 h3@leaf2 h4@leaf2"},
    {"leaf-spine.topology", "0-3 0-4 1-3 1-4 2-3 2-4", "0@0 1@1 2@2"},
    {"mesh.booksim", "0-1 0-3 1-2 1-4 2-5 3-4 3-6 4-5 4-7 5-8 6-7 7-8", "0@0 1@1 2@2 3@3 4@4 5@5 6@6 7@7 8@8"},
    {"petersen.adj", "0-1 0-4 0-5 1-2 1-6 2-3 2-7 3-4 3-8 4-9 5-7 5-8 6-8 6-9 7-9",
     "0@0 1@1 2@2 3@3 4@4 5@5 6@6 7@7 8@8 9@9"},
    {"ring.edges", "0-1 0-3*0.5 0-5 1-2 2-3 3-4 4-5", "0@0 1@1 2@2 3@3 4@4 5@5"},
    {"square.multiline", "(0, 0)-(0, 1) (0, 0)-(1, 0)*2.5 (0, 1)-(1, 1) (1, 0)-(1, 1)",
     "(0, 0)@(0, 0) (1, 0)@(1, 0) (0, 1)@(0, 1) (1, 1)@(1, 1)"},
    {"topology.conf", "leaf1-spine1 leaf1-spine2 leaf2-spine1 leaf2-spine2 leaf3-spine1 leaf3-spine2",
     "node01@leaf1 node02@leaf1 node03@leaf1 node04@leaf1 node05@leaf2 node06@leaf2 node07@leaf2 node09@leaf2 "
     "login@leaf3 gpu1-0@leaf3 gpu1-1@leaf3 gpu2-0@leaf3 gpu2-1@leaf3"},
    {"triangle.anynet", "0-1 0-2 1-2", "0@0 1@0 2@1 3@1 4@2 5@2"},
    {"two-leaves.ns3", "4-6*4 5-6*4", "0@4 1@4 2@5 3@5"},
    {"two-racks.graphml", "rack-a-rack-b*4", "a1@rack-a a2@rack-a b1@rack-b b2@rack-b"},
};

std::string repeated(const std::string& piece, int times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

}  // namespace

TEST_CASE("each sample gives the network that it draws, however it is saved") {
  using Folder = std::filesystem::directory_iterator;
  CHECK(std::distance(Folder("topologies/samples"), Folder()) == std::ssize(network_samples));
  for (const NetworkSample& sample : network_samples) {
    const std::string text = read_file("topologies/samples/" + sample.file);
    if (lacks_reader(text)) continue;
    std::vector<std::string> texts = resaved(text);
    texts.push_back(text);
    for (const std::string& variant : texts) {
      INFO(variant);
      const Topology network = network_in(variant);
      CHECK(outline(network) == sample.links);
      CHECK(terminal_outline(network) == sample.terminals);
    }
  }
}

TEST_CASE("a format that can tell is refused wherever it is cut") {
  for (const char* file : {"backbone.gml", "leaf-spine.dot", "two-racks.graphml", "petersen.adj", "leaf-spine.topology",
                           "fabric.ibnetdiscover", "two-leaves.ns3"}) {
    const std::string text = read_file(std::string("topologies/samples/") + file);
    if (lacks_reader(text)) continue;
    for (std::size_t kept = text.size() / 2; kept < text.size() * 9 / 10; kept += 3) {
      CHECK_MESSAGE(contains(refusal([&] { network_in(text.substr(0, kept)); }), "input:"), text.substr(0, kept));
    }
  }
}

TEST_CASE("edge lists are read as people write them") {
  check_links({"0 1\n1 2\n",
               "0,1\n1,2\n",
               "0; 1\n1; 2\n",
               "0\t1\n1\t\t2\n",
               "0->1\n1->2\n",
               "0 -- 1;\n1 -- 2;\n",
               "0-1\n1-2\n",
               "(0, 1),\n(1, 2)\n",
               "0 1 {}\n1 2 {'weight': 3}\n",
               "\"0\",\"1\"\n\"1\",\"2\"\n",
               "0,1 # first\n1,2\n",
               "% a\n0 1 # first\n// b\n1 2\n",
               "0.0 1.0\n1.0e+00 2\n",
               ",,\n,0,1\n,1,2\n",
               "\"0 1\"\n\"1 2\"\n",
               "0 1,\n1 2,\n",
               "sep=;\n0;1\n1;2\n",
               "0\u00A01\n1 2\n",
               "u,v\n0,1\n1,2\n",
               "A line of 3 routers\n\n0 1\n1 2\n",
               "2024 links\n0 1\n1 2\n",
               "3\n0 1\n1 2\n",
               "0 1\n1 0\n1 2\n2 1\n",
               "0 0\n0 1\n1 2\n",
               "Note,TARGET,Source\nx,1,0\ny,2,1\n",
               "```\n0 1\n1 2\n```\n"},
              "0-1 1-2");
  check_links({"a b 0.5\nb c 2\n", "a;b;0,5\nb;c;2\n", "a b 0,5\nb c 2\n", "a,b,\"0,5\"\nb,c,2\n",
               "a b {'capacity': 0.5}\nb c {'capacity': 2}\n", "My links\nfrom;to;capacity\na;b;50%\nb;c;2\n"},
              "a-b*0.5 b-c*2");
  check_links({"My own network\na b\nb c\n", "router router\na b\nb c\n"}, "a-b b-c");
  check_links({"0,0 0,1\n0,1 1,1\n"}, "0,0-0,1 0,1-1,1");
  check_links({"(1, 11) (11, 1) {}\n", "(1, 11),(11, 1)\n"}, "(1, 11)-(11, 1)");
  check_links({"Perth,+AU1 Perth,+AU2 2\n"}, "Perth,+AU1-Perth,+AU2*2");
  check_links({"h0 0\nh1 0\n0 1\n"}, "0-1 0-h0 0-h1");
  check_links({"x y\nc d\n"}, "c-d x-y");
  check_links({"4 4\n0 1\n1 2\n2 3\n3 0\n"}, "0-1 0-3 1-2 2-3");
}

TEST_CASE("adjacency lists and matrices are told from edge lists") {
  check_links({"0 1 3\n1 2\n2 3\n3\n", "0 1 3\n1 0 2\n2 1 3\n3 0 2\n", "0: 1 3\n1: 2\n2: 3\n", "0:1,3\n1:0,2\n2:1,3\n",
               "0: [1, 3]\n2: [1, 3]\n", "4 4\n1 3\n0 2\n1 3\n0 2\n", "0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0\n"},
              "0-1 0-3 1-2 2-3");
  check_links({"3 2 1\n2 5\n1 5 3 7\n2 7\n"}, "1-2*5 2-3*7");
  check_links({",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n"}, "a-b*2 b-c");
  check_links({"0 1 3\n1 2 1\n2 3 1\n3 0 2\n"}, "0-1*3 0-3*2 1-2 2-3");
}

TEST_CASE("the result says how entries became links, and options settle it") {
  const std::string both_ways = "0 1\n1 0\n1 2\n2 1\n";
  CHECK(contains(notes_of(network_in(both_ways)), "an edge list: 3 routers, 3 terminals and 2 links"));
  CHECK(
      contains(notes_of(network_in(both_ways)), "listed both ways were taken as one (2 pairs of entries); links=once"));
  check_links({both_ways}, "0-1 0-1 1-2 1-2", ",links=once");
  check_links({"0 1\n1 2\n2 0\n"}, "0>1 1>2 2>0", ",links=directed");
  check_links({"0 1\n0 1\n"}, "0-1 0-1");
  check_links({"0 1\n0 1\n"}, "0-1", ",parallel=false");
  check_links({"0 1 2\n1 0 3\n"}, "0>1*2 1>0*3");
  check_links({"digraph { a -> b -> c -> a }"}, "a>b b>c c>a");
  check_links({"digraph { a -> b -> c }", "strict graph { a -- b; b -- a; b -- c }"}, "a-b b-c");
  check_links({"digraph { a:1 -> b:1; b:2 -> a:2 }"}, "a-b a-b");
  check_links({"graph { a -- b [weight=10]; b -- c [weight=40] }"}, "a-b*10 b-c*40", ",capacity=weight");
  CHECK(terminal_outline(network_in("h1 s1\ns1 s2\ns2 h2\n", ",hosts=leaves")) == "h1@s1 h2@s2");
  CHECK(terminal_outline(network_in("10 9\n", ",p=2")) == "0@9 1@9 2@10 3@10");
}

TEST_CASE("physical speeds are divided by the commonest, the smaller on a tie") {
  check_links({"a b 10Gbps\nb c 40 Gb/s\n", "a b 1.25GB/s\nb c 40GbE\n", "a b 4xSDR\nb c 4xQDR\n"}, "a-b b-c*4");
  check_links({"a b 100Mbps\nb c 1Gbps\nc d 1Gbps\n"}, "a-b*0.1 b-c c-d");
  check_links({"a b 10000\nb c 40000\n"}, "a-b*1e+04 b-c*4e+04");
}

TEST_CASE("NetBench's headers choose the terminals") {
  const std::string links = "0 1\n1 0\n";
  CHECK(terminal_outline(network_in("|V|=2\n|E|=2\nToRs=set(1)\nServers=set(1)\nSwitches=set(0)\n" + links)) == "0@1");
  CHECK(terminal_outline(network_in("|V|=3\n|E|=4\nAutoExtended=true\nToRs=set(1)\nServers=incl_range(2, 2)\n" + links +
                                    "1 2\n2 1\n")) == "2@1");
}

TEST_CASE("Slurm's own listing of its topology gives each node once") {
  const Topology network = network_in(
      "SwitchName=s0 Level=0 LinkSpeed=1 Nodes=n[09-10]\nSwitchName=s1 Level=0 LinkSpeed=1 Nodes=(null)\n"
      "SwitchName=top Level=1 LinkSpeed=1 Nodes=n[09-10] Switches=s[0-1]\n");
  CHECK(outline(network) == "s0-top s1-top");
  CHECK(terminal_outline(network) == "n09@s0 n10@s0");
}

TEST_CASE("keywords are read in any letter case") {
  check_links({"ROUTER 0 NODE 0 ROUTER 1\n", "GRAPH [ NODE [ ID 0 ] NODE [ ID 1 ] EDGE [ SOURCE 0 TARGET 1 ] ]",
               "GRAPH { 0 -- 1 }", "nodes=n switchname=0\nSWITCHNAME=1 SWITCHES=0\n", "Topology = MESH; K = 2; N = 1;",
               "<GraphML><Graph><Node id='0'/><Node id='1'/><Edge source='0' target='1'/></Graph></GraphML>"},
              "0-1");
}

TEST_CASE("anynet's latencies run one way, and a configuration finds its file") {
  const Scratch scratch;
  scratch.write("links", "router 0 node 0 router 1 7\nnode 1 router 1\n");
  const Topology network = make_topology(scratch.write("config", "topology = anynet;\nnetwork_file = runs/links;\n"));
  CHECK(outline(network) == "0-1");
  CHECK(network.channels()[0].latency == 7);
  CHECK(network.channels()[1].latency == 0);
}

TEST_CASE("a BookSim configuration gives its family, and lists what it used") {
  const std::pair<std::string, std::string> cases[] = {
      {"topology = torus; k = 8; k = 3; // the last counts\n", "torus:3x3"},
      {"topology = dragonflynew;\nk = 2;\nn = 1;\n", "dragonfly:p=2,a=4,h=2"},
      {"/* a tree */\ntopology = fattree;\nk = 2;\nn = 3;\n", "fattree:k=2,n=3"},
      {"topology = flatfly;\nk = 3;\nn = 2;\nc = 3;\n", "hyperx:3x3,p=3"}};
  for (const auto& [text, spec] : cases) {
    CHECK(outline(network_in(text)) == outline(make_topology(spec)));
    CHECK(terminal_outline(network_in(text)) == terminal_outline(make_topology(spec)));
  }
  const std::string notes = notes_of(network_in("topology = mesh;\nk = 3;\nnum_vcs = 4;\n"));
  CHECK(contains(notes, "used: topology=mesh, k=3, n=2 (BookSim's default)"));
  CHECK(contains(notes, "router: num_vcs."));
}

TEST_CASE("a wrong or ambiguous file gets its line and the cause") {
  const std::string cable = "Switch 8 \"a\"\n[1] \"b\"[1]\n";
  const std::string triangle =
      "router 0 node 0 router 1 router 2\nrouter 1 router 0 router 2\nrouter 2 router 0 router 1";
  check_refused({
      {"", "lists no links"},
      {std::string("a\0 \0b\0", 6), "not UTF-8 text"},
      {"{\"nodes\": []}", "JSON"},
      {"0 1\n1 2\n2\n", "input:3: '2' names one router"},
      {"0 1 1\n1 2 0\n", "input:2: the capacity is '0'"},
      {"0 1 nan\n1 2 1\n", "input:1: the capacity is 'nan'"},
      {"a b 1\nb c 10Gbps\n", "input:2: some speeds have a unit"},
      {"a;b;1,250\nb;c;2\n", "input:1: '1,250' can mean 1250 or 1.25"},
      {"a,b\n\"b,c\n", "input:2: a quote opens here"},
      {"Rack 2\n0 1\n1 2\n", "input:1: 'Rack 2' can be a title or a link"},
      {"9 12\n0 1\n1 2\n2 3\n", "input:1: 9 12 can be a link, or counts"},
      {"0 1\n1 0\n1 2\n2 1\n2 3\n3 2\n3 0\n", "input:7: most links are listed both ways, but not '3' to '0'"},
      {"|V|=2\n|E|=4\n0 1\n1 0\n", "input:2: the header states '4' edges"},
      {"# loadline-edges 3\n0 1\n", "input:1: the file has Loadline's format version '3'"},
      {"router 0 node 0\nrouter 1 node 0\n", "input:2: node 0 is joined to both"},
      {"router\u00A00\u00A0node\u00A00\nrouter 1 node 1\n", "input:1: found 'router"},
      {"router 0 node 0 router", "input:1: 'router' lacks its number"},
      {triangle + " router 3\n", "input:3: router 3 has no line of its own"},
      {"topology = mesh;\nk = 4\n", "input:2: 'k' does not start a whole"},
      {"topology = cmesh;\n", "input:1: unknown topology 'cmesh'"},
      {"graph [\nnode [ id 0 ]\nnode [ id 0 ]\n]", "input:3: '0' was already described on line 2"},
      {"graph [\nnode [ id 0 ]\nedge [ source 0 target 1 ]\n]", "input:3: the node '1' is named here but never"},
      {"<graphml><graph>\n<edge source='a' target='b'/></graph></graphml>", "input:2: the node 'a' is named here"},
      {"graph {\na -- b\nb -> c\n}", "input:3: Graphviz cannot read this"},
      {"graph { a -- b }\ngraph { c -- d }", "several graphs"},
      {cable, "input:2: the node 'b' is named here but never described"},
      {cable + "Switch 8 \"b\"\n[2] \"a\"[1]\n", "input:2: the cable from 'a' to 'b' is not listed from its other end"},
      {cable + "[1] \"b\"[2]\n", "input:3: port 1 of 'a' already has a cable, on line 2"},
      {"SwitchName=s Switches=t\n", "input:1: the switch 't' is named here but never described"},
      {"SwitchName=s Nodes=n[3-1]\n", "input:1: '3-1' is not a list of names"},
      {"BlockName=b Nodes=n[1-4]\n", "input:1: this is Slurm's topology/block"},
  });
}

TEST_CASE("a short file cannot ask for much work") {
  std::string names;
  for (int at = 0; at < 2000; ++at) names += fmt::format("n{} ", at);
  check_refused({
      {"SwitchName=s Nodes=n[1-999999999]\n", "past the limit of 1000000 names"},
      {"SwitchName=s Nodes=a[1-9999]b[1-9999]\n", "past the limit of 1000000 names"},
      {"graph { {" + names + "} -- {" + names + "} }", "past the limit of 1000000 edges"},
      {"SwitchName=s Nodes=" + std::string(200, 'n') + "[1-900000]\n", "or 32000000 characters"},
      {"a " + std::string(501, 'b') + "\n", "past the limit of 500 characters a name"},
      {"graph { a [label=\"\"" + repeated("+\"b\"", 60000) + "] }", "past the limit of 100000 characters a string"},
      {"graph { node [terminals=60000] " + names + "}", "past the limit of 4194304 terminals"},
      {"graph { a [terminals=9999999] }", "from 0 to 65536"},
      {"graph {" + repeated("{", 5000), "past the limit of 100 levels"},
      {"<graphml>" + repeated("<graph><node>", 200) + repeated("</node></graph>", 200) + "</graphml>", "limit of 100"},
      {"graph [" + repeated("a [ ", 100000), "the file ends inside the list"},
      {"topology = torus;\nk = 1000;\nn = 20;\n", "limit"},
  });
}

TEST_CASE("XML entities are neither fetched nor expanded") {
  const Scratch scratch;
  const std::string declarations =
      "<!ENTITY far SYSTEM 'file://" + scratch.write("other", "fetched") + "'><!ENTITY near 'expanded'>";
  check_links({"<!DOCTYPE graphml [" + declarations +
               "]><graphml><graph><node id='&near;'/><node id='b'><data key='label'>&far;</data></node>"
               "<edge source='&near;' target='b'/></graph></graphml>"},
              "&far;-&near;");
}

}  // namespace loadline::test
