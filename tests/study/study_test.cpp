#include <set>
#include <thread>

#include "study/bench.hpp"
#include "study/case_key.hpp"
#include "study/plan/expansion.hpp"
#include "study/running/memo.hpp"
#include "study/running/memory_gate.hpp"
#include "study/study.hpp"

namespace loadline::test {
namespace {

using doctest::Approx;

std::string expanded(const std::string& text) { return joined(study::expand_text(text, "here"), " "); }

TEST_CASE("braces and ranges expand to every combination") {
  CHECK(expanded("torus:{4,6}x{2..3}") == "torus:4x2 torus:4x3 torus:6x2 torus:6x3");
  CHECK(expanded("0.1..0.5..0.1") == "0.1 0.2 0.3 0.4 0.5");
  CHECK(expanded("hotspot:fraction={0..1..0.4, 1}") ==
        "hotspot:fraction=0 hotspot:fraction=0.4 hotspot:fraction=0.8 hotspot:fraction=1");
  CHECK(expanded("../nets/a.edges") == "../nets/a.edges");
}

TEST_CASE("each row of a study is what the single command gives") {
  const Bench bench;
  const Ran ran = bench.study(R"(
    topology = ["torus:4x{3,4}", "dragonfly:p=1,a=3,h=1"]
    fail-links = [0, "8%"]
    traffic = ["permutation", "uniform", "worst-case"]
    routing = ["min", "ugal"]
    model = [3, "draw"]
    seed = {from = 4, to = 5})");
  REQUIRE(ran.number("cases") == 144);
  CHECK(bench.csv().starts_with("topology,traffic,routing,model,seed,fail_links,status,throughput,"));
  std::set<std::string> commands;
  for (int index = 0; index < 144; ++index) {
    const Ran row = bench.row(index);
    std::string command = "throughput --json " + row.text("topology") + ",fail-links=" + row.text("fail_links");
    for (const std::string key : {"traffic", "routing", "model", "seed"}) {
      command.append(" --").append(key).append(" ").append(row.text(key));
    }
    commands.insert(command);
    const Ran alone = run(command);
    CAPTURE(command);
    REQUIRE(row.text("status") == (alone.exit == 0 ? "ok" : "failed"));
    if (alone.exit == 0) CHECK(row.number("throughput") == alone.number("throughput"));
  }
  CHECK(commands.size() == 144);
  CHECK(ran.number("ok") > 100);
}

TEST_CASE("cases do not share a searched worst case across models") {
  const Bench bench;
  bench.study("topology = 'dragonfly:p=1,a=3,h=1'\ntraffic = 'worst-case:search=8'\nmodel = [5, 0]", "--threads 1");
  const Ran alone = run("throughput dragonfly:p=1,a=3,h=1 --traffic worst-case:search=8 --model 0 --json");
  CHECK(bench.row(1).number("fabric_throughput") == alone.number("fabric_throughput"));
}

TEST_CASE("a study runs the simulator and the latency model beside the LP") {
  const Bench bench;
  const std::string common = "topology = 'torus:6'\ntraffic = 'tornado'\nrouting = 'min'\n";
  REQUIRE(bench.study(common + "load = [0.1, 0.3]\nrun = ['both', 'latency']\nvcs = 4").number("ok") == 2);
  const Ran alone = run("simulate torus:6 --traffic tornado --routing min --load 0.3 --vcs 4 --json");
  CHECK(bench.row(1).number("latency") == alone.number("latency"));
  CHECK(bench.row(1).number("model_latency") == Approx(alone.number("latency")).epsilon(0.3));
  CHECK(bench.row(1).number("throughput") == Approx(0.5));
  CHECK(contains(bench.page(), "Latency against load"));
  CHECK(contains(bench.page(), "LP limit: 0.5"));

  REQUIRE(bench.study(common + "run = 'simulate'").number("ok") == 1);
  CHECK(bench.row(0).number("saturation") == Approx(0.5).epsilon(0.04));
  CHECK(bench.row(0).text("throughput") == "null");
}

TEST_CASE("a case that fails becomes a row, and is run again only on request") {
  const Bench bench;
  const std::string text = "topology = ['torus:3x3', 'torus:4x4']\ntraffic = 'bit-reversal'";
  CHECK(bench.study(text).exit == 0);
  CHECK(bench.row(0).text("status") == "failed");
  CHECK(contains(bench.row(0).text("reason"), "power of two"));
  CHECK(bench.row(1).text("status") == "ok");
  CHECK(bench.study(text).number("ran") == 0);
  CHECK(bench.study(text, "--retry").number("ran") == 1);
}

TEST_CASE("a case that times out becomes a row, and is run again when it is given longer") {
  const Bench bench;
  const std::string text = "topology = 'torus:4x4'\ntraffic = 'permutation'\n";
  CHECK(bench.study(text + "case-time-limit = 1e-9").number("timeout") == 1);
  CHECK(bench.study(text + "case-time-limit = 1e-9").number("ran") == 0);
  CHECK(bench.study(text + "case-time-limit = 1e-9", "--case-time-limit 600").number("ok") == 1);
}

TEST_CASE("a study that is stopped leaves pending rows") {
  const Bench bench;
  CHECK(bench.study("topology = 'torus:4x4'", "--time-limit 0").exit == 3);
  CHECK(bench.row(0).text("status") == "pending");
  CHECK(bench.study("topology = 'torus:4x4'").number("ran") == 1);
}

TEST_CASE("a bad study file is refused with its line before anything is written") {
  const std::pair<std::string, std::string> mistakes[] = {
      {"trafic = 'uniform'", "study.toml:2: unknown key 'trafic'; the nearest is 'traffic'"},
      {"traffic = 7", "study.toml:2: traffic: the type is wrong"},
      {"traffic = ['uniform',\n'tornadoe']", "study.toml:3: traffic: unknown"},
      {"traffic = 'shift:bye=1'", "the nearest is 'by'"},
      {"traffic = 'missing.csv'", "study.toml:2: traffic: missing.csv"},
      {"routing = 'ugl'", "study.toml:2: routing: unknown routing 'ugl'; the nearest is 'ugal'"},
      {"seed = [1, 2.5]", "study.toml:2: seed is '2.5'"},
      {"seed = [[1]]", "study.toml:2: seed: the type is wrong"},
      {"seed = []", "study.toml:2: seed: the list is empty"},
      {"seed = '5..1'", "is empty"},
      {"seed = {from = 1, too = 3}", "the nearest is 'to'"},
      {"seed = '1..1e12'", "1000000000000 cases"},
      {"seed = '1..1000'\nfail-links = '0..0.1..0.0001'", "1001000 cases"},
      {"load = '0.1..0.9'", "give a smaller one"},
      {"load = -1", "study.toml:2: load"},
      {"fail-links = 3", "study.toml:2: fail-links"},
      {"traffic = 'shift:by={1,2'", "do not pair up"},
      {"routing = ['min', 'ugal-l']", "study.toml:2: routing: only the simulator has ugal-l"},
      {"vcs = 4", "only the simulator"},
      {"run = 'sim'", "study.toml:2: run: unknown value"},
      {"Topology = 'torus:4'", "given twice"},
      {"model = ", "study.toml:2"},
  };
  const Bench bench;
  for (const auto& mistake : mistakes) {
    const Ran ran = bench.study("topology = 'torus:4x4'\n" + mistake.first);
    CHECK(ran.exit == 2);
    CHECK_MESSAGE(contains(ran.err, mistake.second), mistake.first, " gave ", ran.err);
  }
  CHECK(contains(bench.study("seed = 1").err, "`topology` is missing"));
  CHECK(contains(bench.study("\ntopology = 'slimfly:q={5,6}'").err, "study.toml:2: topology: slimfly"));
  CHECK(bench.study("topology = 'torus:4'", "--shard 3/2").exit == 2);
  CHECK(bench.study("topology = 'torus:{4..6}'", "--dry-run").number("to_run") == 3);
  CHECK(shell("test -e " + bench.out).exit == 1);
}

TEST_CASE("a folder that holds something else is left alone") {
  const Bench bench;
  shell("mkdir " + bench.out + "; echo mine >" + bench.out + "/results.csv");
  CHECK(contains(bench.study("topology = 'torus:4'").err, "something other than a study"));
  CHECK(bench.study("topology = 'torus:4'", "--dry-run").exit == 2);
  CHECK(run("report " + bench.out).exit == 2);
  CHECK(shell("ls -A " + bench.out).out == "results.csv\n");
  CHECK(bench.csv() == "mine\n");
}

TEST_CASE("after an edit of the study or of an input file, only what changed is run") {
  const Bench bench;
  bench.scratch.write("ring.edges", "0 1\n1 2\n2 3\n3 0\n");
  const std::string common = "topology = ['ring.edges', 'torus:5']\ntraffic = 'shift:by=1'\n";
  CHECK(bench.study(common + "routing = 'min'").number("ran") == 2);
  CHECK(bench.row(0).number("throughput") == 1);
  const std::string wider = common + "routing = ['valiant', 'MIN']\ngap = 1e-3\ntitle = 'New'";
  CHECK(bench.study(wider, "--dry-run").number("to_run") == 2);
  CHECK(bench.study(wider).number("ran") == 2);
  bench.scratch.write("ring.edges", "0 1 0.5\n1 2\n2 3\n3 0\n");
  const Ran ran = bench.study(common + "routing = 'min'");
  CHECK(ran.number("ran") == 1);
  CHECK(ran.number("cases") == 2);
  CHECK(contains(ran.text("notes"), "does not list: 3."));
  CHECK(bench.row(0).number("throughput") == 0.5);
}

TEST_CASE("the digest is CRC-64/XZ") { CHECK(study::digest_of("123456789") == "crc64:995dc9bbdf1939fa"); }

TEST_CASE("names stay text in every output") {
  const Bench bench;
  bench.scratch.write("=1+1<script>.edges", "a b\n");
  REQUIRE(bench.study("title = '</title><script>'\ntopology = ['=1+1<script>.edges', 'torus:3']").number("ok") == 2);
  CHECK(contains(bench.csv(), "\n'=1+1<script>.edges,"));
  CHECK(bench.page().find("<script>") == bench.page().rfind("<script>"));
  CHECK(contains(read_file(bench.out + "/plots/throughput.svg"), "=1+1&#60;script&#62;.edges"));
}

TEST_CASE("the plots follow the axes") {
  const std::pair<std::string, std::string> studies[] = {
      {"topology = 'torus:{4..7}'", "Throughput against size"},
      {"topology = 'torus:{4..7}'", "Pareto front"},
      {"topology = 'hyperx:6'\nfail-links = [0, 0.1]", "Throughput against failures"},
      {"topology = 'torus:4'\ntraffic = 'hotspot:fraction={0.1,0.2}'", "Throughput against traffic_fraction"},
      {"topology = 'torus:8'\ntraffic = 'permutation'\nseed = '1..20'", "Distribution of the cases"},
  };
  const Bench bench;
  for (const auto& [text, title] : studies) {
    bench.study("routing = 'min'\n" + text);
    CHECK(contains(bench.page(), title));
  }
  bench.scratch.write("out/plots/mine.svg", "");
  CHECK(bench.study("topology = 'torus:4'").number("plots") == 1);
  CHECK(shell("ls " + bench.out + "/plots").out == "mine.svg\nthroughput.csv\nthroughput.svg\n");
}

TEST_CASE("shards divide the cases evenly, and none gets one value of an axis") {
  for (const std::uint32_t count : {2, 3, 7}) {
    std::vector<std::set<int>> remainders(count);
    std::vector<int> sizes(count);
    for (int position = 0; position < 420; ++position) {
      for (std::uint32_t index = 0; index < count; ++index) {
        if (!study::Shard{index, count}.holds(position)) continue;
        ++sizes[index];
        remainders[index].insert(position % count);
      }
    }
    CHECK(sizes == std::vector<int>(count, 420 / count));
    CHECK(remainders[0].size() == count);
  }
}

TEST_CASE("threads stay within the memory budget and make a shared value once") {
  study::MemoryGate gate(10);
  study::Memo<int> memo(1, [](int) { return 4.0; });
  std::atomic<int> held = 0;
  std::atomic<int> excesses = 0;
  std::atomic<int> made = 0;
  std::vector<std::jthread> threads;
  for (const int bytes : {3, 4, 6, 7, 50}) {
    threads.emplace_back([&, bytes] {
      for (int round = 0; round < 20; ++round) {
        const auto pass = gate.enter(bytes);
        const int total = held += bytes;
        if (total > 10 && total != bytes) ++excesses;
        memo.get("key", [&] { return ++made; });
        std::this_thread::sleep_for(std::chrono::microseconds(50));
        held -= bytes;
      }
    });
  }
  threads.clear();
  CHECK(excesses == 0);
  CHECK(made == 1);
}

TEST_CASE("a routing's key is an axis, with its default on it") {
  const Bench bench;
  const Ran ran = bench.study(
      "topology = 'dragonfly:p=2,a=2,h=2,g=3'\ntraffic = 'adversarial'\nmodel = 'draw'\n"
      "routing = 'ugal:max-hops={3..4..0.5},valiant={1,2}'");
  CHECK(ran.number("ok") == 6);
  CHECK(bench.row(2).number("routing_max_hops") == 3.5);
  CHECK(bench.row(2).number("routing_valiant") == 1);
  CHECK(bench.row(3).number("routing_valiant") == 2);
  CHECK(contains(bench.page(), "ugal:max-hops=3.5,valiant=*"));
  CHECK(contains(bench.page(), "ugal:max-hops=*,valiant=2"));
}

TEST_CASE("the model column is the model that was solved, and more candidates refuse any but draw") {
  const Bench bench;
  const std::string question = "topology = 'torus:6'\ntraffic = 'tornado'\n";
  bench.study(question + "routing = 'ugal:valiant={1,2}'");
  CHECK(bench.row(0).text("model") == run("throughput torus:6 --json").text("model"));
  CHECK(bench.row(1).text("model") == "draw");
  const double solved =
      run("throughput torus:6 --traffic tornado --routing ugal:valiant=2 --json").number("throughput");
  CHECK(bench.row(1).number("throughput") == doctest::Approx(solved).epsilon(0.002));

  bench.study(question + "routing = 'ugal-l:valiant=2,signal=credits'\nload = 0.1\ncycles = 100");
  CHECK(bench.row(0).text("model") == "draw");
  CHECK(bench.row(0).number("throughput") == doctest::Approx(solved).epsilon(0.002));

  bench.study(question + "routing = 'ugal:valiant=2'\nmodel = [3, 'draw']");
  CHECK(bench.row(0).text("model") == "3");
  CHECK(bench.row(0).text("status") == "failed");
  CHECK(bench.row(1).text("status") == "ok");
  const std::string table = "table torus:6 --traffic tornado --routing ugal:valiant=2 --json";
  CHECK(run(table).text("model") == "draw");
  CHECK(run(table + " --model 3").exit == 2);
}

TEST_CASE("a study ranks by Gb/s if every network has a unit, and not at all if only some have") {
  // Under tornado, a ring of 8 carries 1/3 and a ring of 10 carries 1/4.
  const Bench bench;
  const std::string question = "traffic = 'tornado'\nrouting = 'min'\ntopology = ";
  bench.study(question + "['torus:8,gbps=90', 'torus:10,gbps=200']");
  CHECK(bench.row(0).number("gbps") == doctest::Approx(30));
  CHECK(contains(bench.page(), "to 50 Gb/s (torus:10,gbps=200)"));
  bench.study(question + "['torus:8', 'torus:10,gbps=200']");
  CHECK(contains(bench.page(), "are not ranked"));
}

TEST_CASE("a study runs its cheap cases first, and lists them in its own order") {
  const Bench bench;
  bench.study("topology = ['torus:5x5', 'torus:4']\ntraffic = 'tornado'\nrouting = ['ugal', 'min']", "--threads 1");
  const std::string finished = shell("grep -h '\"ok\"' " + bench.out +
                                     "/loadline-store/results-* | grep -oE '\"(min|ugal|torus:[^\"]*)\"' | xargs")
                                   .out;
  CHECK(finished.starts_with("min torus:4 "));
  CHECK(finished.ends_with("ugal torus:5x5\n"));
  CHECK(bench.row(0).text("topology") == "torus:5x5");
}

TEST_CASE("a study warns when it ranks families under a model whose bias differs by family") {
  const auto warns = [](const std::string& text) { return contains(Bench().study(text).out, "bias differs"); };
  const std::string families = "topology = ['torus:4', 'mesh:4']\n";
  CHECK(warns(families + "model = 3"));
  CHECK(warns(families + "model = [0, 'draw']"));
  CHECK_FALSE(warns(families + "model = 'draw'"));
  CHECK_FALSE(warns(families + "routing = ['min', 'ugal:valiant=2']"));
  CHECK_FALSE(warns("topology = 'torus:{4,5}'"));
}

TEST_CASE("the worked studies are valid") {
  for (const std::string name :
       {"first", "models", "families", "failures", "latency", "detours", "detours-confirmed"}) {
    CHECK(run("study --dry-run --json studies/" + name + ".toml").number("cases") > 1);
  }
}

}  // namespace
}  // namespace loadline::test
