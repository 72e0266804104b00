#include "formats/outline.hpp"

namespace loadline::test {
namespace {

const std::string square = "0-1 0-3 1-2 2-3";

/// A ring of four routers under `header`. In `row`, {0} and {1} are a link's ends and {2} counts from 1.
std::string square_as(const std::string& header, std::string_view row) {
  std::string text = header + "\n";
  for (int at = 0; at < 4; ++at) text += fmt::format(fmt::runtime(row), at, (at + 1) % 4, at + 1) + "\n";
  return text;
}

}  // namespace

TEST_CASE("a header wins over rows that look like lists of neighbours") {
  check_links(
      {square_as(",source,target,capacity", "{0},{0},{1},1"), square_as("id,source,target,weight", "{0},{0},{1},1"),
       square_as("source,target,capacity,latency", "{0},{1},1,2"), square_as("# src dst hops queue", "{0} {1} 3 2"),
       square_as("source target capacity delay", "{0} {1} 1 2"), square_as("u,v,capacity,latency", "{0},{1},1,2")},
      square);
}

TEST_CASE("an index or a latency is neither a router nor a capacity") {
  check_links({square_as(R"("","V1","V2")", R"("{2}",{0},{1})"), square_as(",0,1", "{0},{0},{1}"),
               square_as("id,u,v", "{2},{0},{1}"), square_as("Cable,,Ends\nid,u,v", "{2},{0}E+00,{1}"),
               square_as("edge;here;there", "e{2};{0};{1}"), square_as("u v latency", "{0} {1} 7"),
               square_as("here,there,Delay (ns)", "{0},{1},50"), square_as("u,v,link_latency_ns", "{0},{1},50"),
               square_as("Our links\nindex,here,there,cost", "{2},{0},{1},9")},
              square);
}

TEST_CASE("a heading of speeds may name the link and the unit") {
  check_links({"src,dst,capacity_gbps\n0,1,50\n1,2,100\n2,3,100\n", "src,dst,Gbps\n0,1,50\n1,2,100\n2,3,100\n",
               "src,dst,LinkBandwidth\n0,1,5\n1,2,10\n2,3,10\n", "src,dst,Link Capacity\n0,1,0.5\n1,2,1\n2,3,1\n"},
              "0-1*0.5 1-2 2-3");
}

TEST_CASE("names that differ only in letter case are one router or two as the user says") {
  check_refused({{"a b\nB c\nc a\n", "input:2: 'B' and 'b' differ only in letter case"},
                 {"a b.\nb c\nc a\n", "exact-names=true"}});
  check_links({"a b\nB c\nc a\n"}, "a-b a-c b-c", ",exact-names=false");
  check_links({"a b\nB c\nc a\n"}, "B-c a-b a-c", ",exact-names=true");
}

TEST_CASE("a column that may not be capacities leaves the speeds open") {
  using topology::Need;
  const std::string counting = square_as("", "{0} {1} {2}");
  const std::string headed = square_as("u,v,km", "{0},{1},{2}");
  const std::string weighted = "0 1 {'weight': 1}\n1 2 {'weight': 2}\n2 3 {'weight': 3}\n3 0 {'weight': 4}\n";
  for (const auto& [text, key] : {std::pair(counting, "capacity=3"),
                                  {headed, "capacity=km"},
                                  {square_as("source target owner km", "{0} {1} us {2}"), "capacity=km"},
                                  {weighted, "capacity=weight"}}) {
    CHECK(left_open(text, Need::links) == "");
    CHECK(contains(left_open(text, Need::speeds), key));
    check_links({text}, "0-1 0-3*4 1-2*2 2-3*3", std::string(",") + key);
    check_links({text}, square, ",capacity=none");
    CHECK(left_open(text, Need::speeds, ",capacity=none") == "");
  }
  for (const char* header : {"u,v,Length (m)", "u,v,cost", "u,v,latency"}) {
    CHECK(left_open(square_as(header, "{0},{1},{2}"), Need::speeds) == "");
  }
}

TEST_CASE("headings that say no more than the plain form leave it as it is") {
  check_links({"u,v,weight\n0,1,2\n1,2,3\n", "here,there,capacity\n0,1,2\n1,2,3\n", "source target\n0 1 2\n1 2 3\n",
               "source,peer,cap\n0,1,2\n1,2,3\n", "Links from leaf to spine\n0 1 2\n1 2 3\n"},
              "0-1*2 1-2*3");
  check_links({"id,n1,n2\n0,1,3\n1,0,2\n2,1,3\n3,0,2\n"}, square);
}

TEST_CASE("a capacity is never rescaled") {
  check_links({"graph { a -- b [capacity=1600] }", "a b 1600\n"}, "a-b*1600");
  CHECK(terminal_outline(network_in("h1 a 2\nh2 b 2\na b 3\n", ",hosts=h")) == "h1@a*2 h2@b*2");
}

TEST_CASE("a link between routers that are named like headings is no header") {
  check_links({"switch1 switch2\nswitch2 switch3\n"}, "switch1-switch2 switch2-switch3");
  check_links({"('switch0', 'switch1')\n('switch1', 'switch2')\n"}, "'switch0'-'switch1' 'switch1'-'switch2'");
  check_links({"node1,node2,capacity\nnode1,node2,3\n"}, "node1-node2*3");
  check_links({"a,b,weight\na,b,3\nb,c,1\n"}, "a-b*3 b-c");
  check_links({"a src\nsrc dst\ndst b\n"}, "a-src b-dst dst-src");
  check_links({"switch1 switch2\nleaf spine\n"}, "leaf-spine");
  check_refused({{"a b\nc d\n", "header=false"}, {"My network\na b\nb c\n", "header=true"}});
  check_links({"a b\nc d\n"}, "a-b c-d", ",header=false");
  check_links({"My network\na b\nb c\n"}, "a-b b-c", ",header=true");
}

TEST_CASE("columns that would need a guess are refused with the key that settles them") {
  const std::string unknown = square_as("id,one,two,three", "{2},{0},{1},5");
  const std::string short_header = square_as(R"("source" "target")", R"("{2}" {0} {1})");
  const std::string bare = square_as("", "{0} {1} 1 2");
  check_refused({{unknown, "columns=2+3"},
                 {short_header, "columns=2+3"},
                 {bare, "columns=1+2,capacity=3"},
                 {square_as("source,capacity", "{0},{1}"), "input:1: the header 'source, capacity' does not say"},
                 {square_as("to speed", "{0} {1}"), "source and target"},
                 {square_as("", "{0},{0},{1}"), "the first column may number the rows"},
                 {"from,to\n0,1\n#N/A,2\n", "input:3: '#N/A 2' names one router"},
                 {square_as("", "{0} {1},x"), "use one separator"},
                 {square_as("", "{0} {1},5"), "use one separator"}});
  check_links({unknown, short_header}, square, ",columns=2+3");
  check_links({bare}, square, ",columns=1+2,capacity=3");
  check_links({unknown}, "0-1*5 0-3*5 1-2*5 2-3*5", ",columns=one+two,capacity=three");
  CHECK(contains(refusal([&] { network_in(unknown, ",columns=one+four"); }), "no row has the headings"));
}

TEST_CASE("a cable sheet's ports tell one cable listed twice from two cables") {
  for (const std::string header : {"StartDevice,StartPort,EndDevice,EndPort", "Switch,Port,Switch,Port",
                                   "Device A,Interface A,Device B,Interface B", "device,port,peer_device,peer_port",
                                   "A-End Host,A-End Port,Z-End Host,Z-End Port"}) {
    check_links({square_as(header, "{0},1,{1},2")}, square);
    check_links({header + "\ns1,p1,s2,p2\ns2,p2,s1,p1\n"}, "s1-s2");
    check_links({header + "\ns1,p1,s2,p1\ns2,p2,s1,p2\n"}, "s1-s2 s1-s2");
  }
}

TEST_CASE("ends are name:port where each has one cable") {
  check_links({square_as("", "{0}:swp1 -- {1}:swp2"), square_as("from,to", "{0}:1,{1}:2"),
               square_as("Cable list", "{0}:et-0/0/1:1 {1}:et-0/0/1:2")},
              square);
  check_links({"a:1 b:1\nb:1 a:1\nb:2 c:1\n"}, "a-b b-c");
  check_links({"g0:a g0:b\ng0:b g1:a\n"}, "g0:a-g0:b g0:b-g1:a");
  check_links({"a:1 b:1\nb:2 c:1\n"}, "a:1-b:1 b:2-c:1", ",ports=false");
  const std::string reused = "a:1 b:1\nb:2 c:1\nc:2 d:1\nd:1 a:2\n";
  check_refused({{reused, "input:1: the ends look like name:port, but 'd:1' has two cables"}});
  check_links({reused}, "a-b a-d b-c c-d", ",ports=true");
}

TEST_CASE("NetworkX's tuples and NumPy's scalars are read") {
  check_links({"(0, 0) (0, 1) (1, 0)\n(0, 1) (1, 1)\n(1, 0) (1, 1)\n(1, 1)\n",
               "((0, 0), (0, 1))\n((0, 0), (1, 0))\n((1, 1), (0, 1))\n((1, 1), (1, 0))\n",
               "(np.int64(0), np.int64(0)) (0, 1) {}\n(0,0) (1, 0) {}\n(0, 1) (1, 1) {}\n(1, 0) (1, 1) {}\n"},
              "(0, 0)-(0, 1) (0, 0)-(1, 0) (0, 1)-(1, 1) (1, 0)-(1, 1)");
  check_links({"0 1 {'capacity': np.float64(2.5)}\n", "0 1 np.float32(2.5)\n", "(0, 1, {'w': 1, 'capacity': 2.5})\n",
               "(0, 1, 2.5)\n", "0,1,{'capacity': 2.5, 'w': 1}\n",
               "graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 capacity NP.FLOAT64(2.5) ] ]"},
              "0-1*2.5");
  check_refused({{"(0, 0) (0, 1)\n(0, 1) (1, 1)\n(1, 1)\n", "input:3: '(1, 1)' names one router"}});
}

TEST_CASE("a multiline adjacency list is read by its counts") {
  check_links({"0 2\n1 {}\n3 {}\n1 1\n2 {}\n2 1\n3 {}\n3 0\n"}, square);
  check_links({"0 2\n1\n3\n2 2\n1\n3\n"}, square, ",format=multiline");
  check_refused({{"0 2\n1 {}\n1 1\n2 {}\n", "input:1: the multiline adjacency list states 2 neighbours here and has 1"},
                 {"0 1\n1 {}\n2 {}\n", "input:3: a multiline adjacency list needs 'router count'"}});
}

TEST_CASE("two Unicode spellings of a name are one router") {
  check_links({"a Z\u00FCrich\nZu\u0308rich b\n", "graph { a -- Z\u00FCrich; Zu\u0308rich -- b }"},
              "Z\u00FCrich-a Z\u00FCrich-b");
  // Our own files may already hold both.
  CHECK(network_in("# loadline-edges 1 links=once\na Z\u00FCrich\nZu\u0308rich a\n").routers() == 3);
}

}  // namespace loadline::test
