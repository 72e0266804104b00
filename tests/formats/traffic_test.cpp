#include <filesystem>

#include "core/files.hpp"
#include "formats/outline.hpp"
#include "loadline/traffic.hpp"

namespace loadline::test {
namespace {

/// The pairs as "source>destination*rate", by the terminals' names.
std::string pairs_in(const std::string& text, const std::string& topology = "torus:4", const std::string& keys = "",
                     const std::string& placement = "") {
  const Scratch scratch;
  const Topology network = make_topology(topology);
  const Demand demand = make_traffic(network, scratch.write("input", text) + keys, {.placement = placement});
  std::vector<std::string> shown;
  const auto show = [&](TerminalId source, TerminalId destination, double rate) {
    shown.push_back(
        fmt::format("{}>{}*{:.4g}", network.terminal_name(source), network.terminal_name(destination), rate));
  };
  for (const Rate& rate : demand.rates()) show(rate.source, rate.destination, rate.rate);
  for (const Block& block : demand.blocks()) {
    for (TerminalId pair = 0; pair < block.sources * block.destinations; ++pair) {
      show(block.senders()[pair / block.destinations], block.receivers()[pair % block.destinations], block.rate);
    }
  }
  return joined(shown, " ");
}

const std::string ring_matrix = "0 1 0 0\n0 0 2 0\n0 0 0 2\n2 0 0 0\n";

}  // namespace

TEST_CASE("each traffic sample gives its rates, however it is saved") {
  const std::string slurm = "topologies/samples/topology.conf,uplinks=1";
  const std::array<std::string, 3> samples[] = {
      {"pairs.csv", "torus:6", "0>3*1 1>4*0.5 1>5*0.25 2>5*0.75 3>0*1"},
      {"exchange.mtx", "torus:6", "0>3*1 1>4*0.5 2>5*0.25 3>0*1 4>1*0.5 5>2*0.25"},
      {"dense.txt", "torus:6", "0>1*0.6667 0>5*0.1667 1>0*0.6667 1>2*0.3333 2>1*0.3333 2>3*0.6667 3>2*0.6667"},
      {"ring.prof", "torus:4", "0>1*0.75 0>2*0.25 1>2*0.5 2>3*0.75 3>0*1"},
      {"demands.txt", slurm, "node01>node05*1 node02>node01*0.5"},
      {"demands.xml", slurm, "node01>node05*1 node02>node01*0.5"},
      {"named.csv", slurm, "node01>node05*0.8 node01>node06*0.2 node02>login*0.4 gpu1-0>node01*0.8"},
      {"routers.csv", slurm, "node01>node05*0.25 node01>node06*0.25 node01>node07*0.25 node01>node09*0.25 node02>"}};
  using Folder = std::filesystem::directory_iterator;
  CHECK(std::distance(Folder("patterns/samples"), Folder()) == std::ssize(samples));
  for (const auto& [file, topology, start] : samples) {
    const std::string text = read_file("patterns/samples/" + file);
    const std::string clean = pairs_in(text, topology);
    CHECK(clean.substr(0, start.size()) == start);
    for (const std::string& variant : resaved(text)) CHECK(pairs_in(variant, topology) == clean);
  }
}

TEST_CASE("a table of pairs is read as people and spreadsheets save it") {
  for (const std::string text : {
           "src,dst,rate\n0,1,0.5\n1,2,1\n",
           "0 1 0.5\n1 2 1\n",
           "src;dst;rate\n0;1;0,5\n1;2;1\n",
           "src,dst,rate\n0,1,\"0,5\"\n1,2,1\n",
           "src\tdst\ta\tb\trate\n0\t1\t\t\t0.5\n1\t2\t\t\t1\n",
           "Traffic from A to B, March\n,,\nRATE,Dst,Src\n50%,1,0\n,,\n1,2,1\n",
           "dst src rate (Gb/s)\n1 0 5\n2 1 10\n",
           "#pair_id,src,dst,share\n7,0,1,1E-09\n8,1,2,2E-09\n",
           "sep=;\n;sender;receiver;bytes\n;0;1;1\u00A0000\n;1;2;2 000\n",
           "src,dst,bytes\n0,1,\"1,000,000\"\n1,2,\"2,000,000\"\n",
           "job,src,dst,rate\n#N/A,0,1,1\n2,1.0,2.0,2 # peak\n",
           "src,dst,rate\n0,1,1\n1,2,1\nsrc,dst,rate\n1,2,1\n",
           "src,dst\n0,1\n1,2\n1,2\n",
           "id,src,dst,bw\n7,0,1,5\n8,1,2,10\n",
           "id,src,dst,bw\n7,0,1,5\n8,1,2,10\nTotal,1,3,15\n",
           "bw,src,dst\n5,0,1\n10,1,2\n",
           "id,s,d,bw\n7,0,1,5\n8,1,2,10\n",
           "demand_id traffic_class dst_gpu src_gpu BW\n9 3 1 0 5\n8 2 2 1 10\n",
           "src,dst,count,bw\n0,1,9,5\n1,2,1,10\n",
           "id,src,dst\n1,0,1\n2,1,2\n3,1,2\n",
           "\"src,dst,rate\"\n\"0,1,1\"\n\"1,2,2\"\n",
       }) {
    INFO(text);
    CHECK(pairs_in(text) == "0>1*0.5 1>2*1");
  }
  CHECK(pairs_in("src,dst,rate\n1,4,1\n", "torus:4", ",ids=from-1") == "0>3*1");
  CHECK(pairs_in("src,dst,bytes,calls\n0,1,9,1\n1,2,1,2\n", "torus:4", ",rate=calls") == "0>1*0.5 1>2*1");
}

TEST_CASE("in every form of matrix the row is the sender") {
  for (const std::string& text : std::vector<std::string>{
           ring_matrix,
           "Bytes sent\n4 4\n" + ring_matrix,
           "0;0,5;0;0\n0;0;1;0\n0;0;0;1\n1;0;0;0\n",
           ",0,1,2,3\n0,,1,,\n1,,,2,\n2,,,,2\n3,2,,,\n",
           ",0,1,2,3\n0,0,1,0,0\n1,0,0,2,0\n2,0,0,0,2\n3,2,0,0,0\n",
           ",0,2,1,3\n0,0,0,1,0\n2,0,0,0,2\n1,0,2,0,0\n3,2,0,0,0\n",
           ",3.0,2.0,1.0,0.0\n0,0,0,1,0\n1,0,2,0,0\n2,2,0,0,0\n3,0,0,0,2\n",
           ",d,c,b,a\na,0,0,1,0\nb,0,2,0,0\nc,2,0,0,0\nd,0,0,0,2\n",
           "%%MatrixMarket matrix coordinate integer general\n%%More\n4 4 4\n1 2 1\n2 3 2\n3 4 2\n4 1 2\n",
           "\"%%MatrixMarket matrix coordinate real general\",,\n4,4,4\n1,2,1\n2,3,2\n3,4,2\n4,1,2\n",
           "%%MatrixMarket matrix array real general\n4 4\n0\n0\n0\n2\n1\n0\n0\n0\n0\n2\n0\n0\n0\n0\n2\n0\n",
       }) {
    INFO(text);
    CHECK(pairs_in(text) == "0>1*0.5 1>2*1 2>3*1 3>0*1");
  }
  CHECK(pairs_in("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 1\n3 1\n") == "0>2*1 2>0*1");
}

TEST_CASE("a matrix follows its labels, and with none says which order it takes") {
  const Scratch scratch;
  const std::string named = scratch.write("named.edges", "c a\na b\nb d\nd c\n");
  CHECK(pairs_in("a,b,c,d\n0,1,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0\n", named) == "a>b*1");
  const std::string seats = scratch.write("seats", "3.0\n2.0\n1.0\n0.0\n");
  CHECK(pairs_in(ring_matrix, "torus:4", "", seats) == "0>3*1 1>0*1 2>1*1 3>2*0.5");
  const Topology unordered = make_topology(scratch.write("unordered.edges", "0 2\n2 1\n1 3\n3 0\n"));
  const Demand demand = make_traffic(unordered, scratch.write("matrix", ring_matrix));
  CHECK(contains(joined(demand.notes()), "in the network's order ('0', '1', '2', '3')"));
}

TEST_CASE("SNDlib's numbered nodes are routers, whose demands may run both ways") {
  const Scratch scratch;
  const std::string from_one = scratch.write("ring.edges", "1 2\n2 3\n3 1\n");
  const std::string demands = "DEMANDS (\n  D1 ( 1 2 ) 1 5 UNLIMITED\n)\n";
  CHECK(pairs_in(demands, from_one) == "0>1*1");
  CHECK(pairs_in(demands, from_one, ",both-ways=true") == "0>1*1 1>0*1");
}

TEST_CASE("Open MPI's monitoring files are read by their folder, prefix or pattern") {
  const Scratch scratch;
  const auto report = [&](const std::string& run, int rank, int bytes) {
    return scratch.write(
        fmt::format("{}.{}.prof", run, rank),
        fmt::format("# POINT TO POINT\nE\t{}\t{}\t{} bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1,2\n", rank,
                    (rank + 1) % 3, bytes));
  };
  const auto read = [](const std::string& spec) { return make_traffic(make_topology("torus:3"), spec); };
  const std::string first = report("a", 0, 10);
  report("a", 1, 20);
  report("a", 2, 40);
  for (const std::string name : {"", "a", "a.*.prof"}) {
    const Demand demand = read(scratch.path(name));
    REQUIRE(demand.rates().size() == 3);
    CHECK(demand.rates()[0].rate == 0.25);
  }
  CHECK(read(scratch.path("a,rate=messages")).rates()[0].rate == 1);
  CHECK(contains(refusal([&] { read(first); }), "what 2 of the 3 ranks sent is missing"));
  CHECK(read(first + ",partial=true").rates().size() == 1);
  CHECK(contains(refusal([&] { make_traffic(make_topology("torus:4"), first + ",partial=true"); }), "has 3 ranks"));
  report("b", 0, 10);
  CHECK(contains(refusal([&] { read(scratch.path()); }), "both report rank 0"));
  CHECK(read(scratch.path("*.prof")).rates()[0].rate == 0.5);
  CHECK(pairs_in("hello\n[1,1]<stdout>:E\t1\t2\t8 bytes\t1 msgs sent\n") == "1>2*1");
}

TEST_CASE("a matrix of another size than the network is never stretched or cut") {
  const Scratch scratch;
  CHECK(contains(refusal([] { pairs_in(ring_matrix, "torus:6"); }), "placement"));
  CHECK(contains(refusal([] { pairs_in(ring_matrix, "torus:3"); }), "4 ranks, but the network has 3"));
  CHECK(pairs_in(ring_matrix, "torus:6", "", "linear") == "0>1*0.5 1>2*1 2>3*1 3>0*1");
  CHECK(pairs_in(ring_matrix, "torus:6", "", scratch.write("seats", "5\n0\n4\n2\n")) == "0>4*1 2>5*1 4>2*1 5>0*0.5");
  const std::string either = refusal([] { pairs_in(ring_matrix, "torus:4,p=2"); });
  CHECK(contains(either, "level=router"));
  CHECK(contains(either, "placement"));
  CHECK(
      pairs_in(ring_matrix, "torus:4,p=2", ",level=router").starts_with("0>2*0.25 0>3*0.25 1>2*0.25 1>3*0.25 2>4*0.5"));
}

TEST_CASE("wrong or ambiguous traffic gets its line and the cause") {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  const std::pair<std::string, std::string> cases[] = {
      {"src,dst,rate\n", "holds no traffic"},
      {"src,dst,rate\n0,1,-1\n", "input:2: the rate -1 is negative"},
      {"src,dst,rate\n0,1,inf\n", "input:2: the rate is 'inf'"},
      {"src,dst,rate\n0,1,1\n1,2", "input:3: the rate is missing"},
      {"src,dst,rate\n0,1,1\n#REF!,2,1\n", "input:3: '#REF!' does not name"},
      {"src,dst,rate\n1,4,1\n", "input:2: there is no terminal '4'"},
      {"src,dst,rate\n0,1,0,5\n", "input:2: the row has 4 cells where 3"},
      {"src;dst;rate\n0;1;1.250\n", "input:2: '1.250' can mean 1.25 or 1250"},
      {"src,dst,rate,rate\n0,1,1,2\n", "input:1: columns 3 and 4 are both headed 'rate'"},
      {"dst,other,rate\n0,1,1\n", "input:1: the header does not name both ends"},
      {"src,dst,a,b\n0,1,1,2\n", "input:1: no column is plainly the rate"},
      {"src,dst,latency\n0,1,1\n", "input:1: no column is plainly the rate"},
      {"id,src,dst,hops\n7,0,1,1\n", "input:1: no column is plainly the rate"},
      {"id,a,b\n0,1,2\n", "input:1: the header does not name both ends"},
      {"id,x,y,bw\n0,0,1,1\n1,1,2,1\n2,2,3,1\n3,3,0,1\n", "input:1: the header does not name both ends"},
      {"E\t0\t1\t8 bytes\t1 msgs sent\nE\t1\t2\t80", "input:2: the line is not 'E FROM TO"},
      {"DEMANDS (\n D1 ( 0 1 ) 1 2.0 UNLIMITED\n", "no whole section"},
      {"DEMANDS (\n D1 ( 0 1 ) 1 -2 UNLIMITED\n)\n", "input:2: the demand is '-2' units"},
      {"<network>\n<demands>\n<demand><source>0</source></demand></demands></network>", "input:3: the demand lacks"},
      {"0 1 1\n1 2 1\n2 3 1\n", "a 3x3 matrix or 3 pairs"},
      {ring_matrix.substr(0, 28), "input:4: the row has 2 cells"},
      {banner + "4 4 2\n1 2 1\n", "input:2: the sizes promise 2 entries and 1 follow"},
      {banner + "4 4 1\n0 2 1\n", "input:3: the row is '0'"},
      {banner + "4 3 1\n1 2 1\n", "input:2: the matrix is 4x3"},
      {banner + "999999999 999999999 1\n1 2 1\n", "input:2: the number of rows"},
  };
  for (const auto& one : cases) {
    const std::string message = refusal([&] { pairs_in(one.first); });
    CHECK_MESSAGE(contains(message, one.second), one.first, " gave: ", message);
  }
}

}  // namespace loadline::test
