#include "collective/selection/timings.hpp"

#include <fmt/core.h>

#include "core/files.hpp"
#include "support/support.hpp"

namespace loadline::selection {
namespace {

const std::string plain_header = "collective,algorithm,ranks,bytes,microseconds\n";
const std::string three_rows = "bcast,chain,4,8,1.5\nbcast,chain,4,64,2\nbcast,chain,8,64,3\n";

Timings timings_in(const std::string& text, TimingFile file = {}) {
  const test::Scratch scratch;
  file.path = scratch.write("timings", text);
  Timings timings;
  read_timings(file, timings);
  return timings;
}

test::Ran fit_text(const std::string& text, const std::string& flags = "") {
  const test::Scratch scratch;
  return test::run("collective fit " + scratch.write("timings", text) + " --json " + flags);
}

TEST_CASE("a table reads the same as people save it") {
  for (const std::string& text : {
           plain_header + "bcast,binary_tree,4,8,1.5\n",
           std::string(
               "Our cluster\r\n\r\nRanks;Bytes;Collective;Algorithm;Microseconds\r\n4;8;MPI_Bcast;Binary Tree;1,5\r\n"),
           std::string("op\talgorithm\tnp\tsize\ttime (ms)\nbroadcast\t5\t4\t8\t0.0015\n"),
       }) {
    const Timings timings = timings_in(text);
    REQUIRE(timings.rows.size() == 1);
    const auto& [method, point] = timings.rows[0];
    CHECK(method.collective->name == "bcast");
    CHECK(method.algorithm->name == "binary_tree");
    CHECK((point.ranks == 4 && point.bytes == 8));
    CHECK(point.microseconds == doctest::Approx(1.5));
  }
}

TEST_CASE("the unit in a heading counts") {
  const TimingFile described{.collective = "bcast", .algorithm = "chain", .ranks = 4};
  for (const std::string text : {
           "Size (KB),Time (us)\n0.5,1500\n",
           "Size（KB）,Time（ms）\n0.5,1.5\n",
           "#\u00a0Size  Avg\u00a0Latency(us)\n512\u00a01500\n",
           "size_kib,latency_ms\n0.5,1.5\n",
           "Message size [MiB];Time [s]\n0,00048828125;0,0015\n",
           "sizeKB,timeNs\n0.5,1500000\n",
           "Size (bytes per rank),Latency (µs)\n512,1500\n",
           "Size,Min Latency(us),Avg Latency(us),Max Latency(us)\n512,1,2,1500\n",
           "bytes,time (max; ms)\n512,1.5\n",
           "# Size (KB)  Avg Latency(us)\n0.5  1500\n",
       }) {
    INFO(text);
    const Point point = timings_in(text, described).rows.at(0).point;
    CHECK(point.bytes == 512);
    CHECK(point.microseconds == doctest::Approx(1500));
  }
  CHECK(timings_in("bytes,us,Segment size (KB)\n8,1,4\n", described).rows.at(0).method.segment_bytes == 4096);
  const auto refusal_of = [&](const std::string& text) { return test::refusal([&] { timings_in(text, described); }); };
  CHECK(test::contains(refusal_of("size (doubles),us\n8,1\n"), "'size (doubles)' does not convert to bytes"));
  CHECK(test::contains(refusal_of("bytes,time (cycles)\n8,1\n"), "does not convert to microseconds"));
  CHECK(test::contains(refusal_of("bytes,time (us)\n8,1\nbytes,time (ms)\n8,1\n"), ":3: a second table"));
  CHECK(test::contains(refusal_of("size (B),us\n8,1\nsize (KB),us\n8,1\n"), ":3: a second table"));
}

TEST_CASE("times with no unit are refused until one is given") {
  const std::string text = "collective,algorithm,ranks,bytes,time\n" + three_rows;
  CHECK(fit_text(text).exit == 2);
  CHECK(test::contains(fit_text(text).err, ":1: the column 'time' states no unit; give it with --time-unit"));
  CHECK(timings_in(text, {.time_unit = "ms"}).rows.at(0).point.microseconds == 1500);
  CHECK(fit_text(text, "--time-unit s").number("timings") == 3);
  // A heading's own unit wins.
  CHECK(timings_in(plain_header + three_rows, {.time_unit = "s"}).rows.at(0).point.microseconds == 1.5);
}

TEST_CASE("runs that differ in another column are not merged unasked") {
  const auto with_column = [](const std::string& heading, const std::string& first, const std::string& second) {
    std::string text = "collective,algorithm,ranks,bytes,microseconds," + heading + "\n";
    for (const int bytes : {8, 64, 512}) {
      text += fmt::format("bcast,chain,4,{0},1,{1}\nbcast,chain,4,{0},9,{2}\n", bytes, first, second);
    }
    return text;
  };
  const std::string mapped = with_column("Map by", "core", "node");
  CHECK(test::contains(fit_text(mapped).err, "where mapby is 'core' and not 'node'"));
  for (const char* heading : {"ppn", "N", "comment"}) CHECK(fit_text(with_column(heading, "1", "2")).exit == 2);
  const Timings apart =
      timings_in("op,algorithm,ranks,bytes,us,cpu\nbcast,chain,4,8,1,a\nbcast,binomial,4,8,2,b\n", {});
  CHECK(test::contains(apart.notes.at(0), "rows that differ in cpu are fitted together"));
  CHECK(fit_text(mapped, "--merge map_by").number("timings") == 6);
  CHECK(fit_text(mapped, "--where mapby=Node").number("timings") == 3);
  CHECK(timings_in(mapped, {.where = "map by=node"}).rows.at(2).point.microseconds == 9);
  CHECK(test::contains(fit_text(mapped, "--where mapping=node").err, "not among the file's extra columns"));
  CHECK(fit_text(with_column("run_id", "1", "2")).number("timings") == 6);
  CHECK(fit_text(with_column("site", "a", "a")).number("timings") == 6);
  const test::Scratch scratch;
  const std::string thin = scratch.write("thin", with_column("node", "thin", "thin"));
  CHECK(test::run("collective fit " + thin + " " + scratch.write("fat", with_column("node", "fat", "fat"))).exit == 2);
}

TEST_CASE("a benchmark's runs are told apart, and only blocking MPI calls are fitted") {
  const auto run_of = [](const std::string& title, int time) {
    return fmt::format("\n# OSU {0} Latency Test v7.3\n# Size  Avg Latency(us)\n4 {1}\n8 {1}\n16 {1}\n", title, time);
  };
  const std::string flags = "--ranks 4 --algorithm 3";
  const std::string twice = run_of("MPI Allreduce", 1) + run_of("MPI Broadcast", 2) + run_of("MPI Allreduce", 3);
  CHECK(test::contains(fit_text(twice, flags).err, "where run is '1' and not '2'"));
  CHECK(fit_text(run_of("MPI Allreduce", 1) + "4 2\n8 2\n", flags).exit == 2);
  CHECK(fit_text(twice, flags + " --merge run").number("timings") == 9);
  CHECK(timings_in(twice, {.algorithm = "3", .ranks = 4, .where = "run=2"}).rows.at(0).point.microseconds == 3);
  for (const std::string title : {"MPI Allreduce Persistent", "MPI All-to-All Personalized Exchange Persistent",
                                  "NCCL-CUDA Allreduce", "OpenSHMEM Broadcast"}) {
    const test::Ran ran = fit_text(run_of("MPI-CUDA Allreduce", 1) + run_of(title, 2), flags);
    CHECK(ran.number("timings") == 3);
    CHECK(test::contains(ran.err, "rules choose for MPI's blocking ones"));
  }
}

TEST_CASE("a launcher's labels are not part of the output") {
  for (const std::string label :
       {"[1,0]<stdout>:", "[prterun-n1-77@1,0]<stdout>: ", " 0: ", "[0] ", "Mon Jan  5 10:00:00 2026[1,0]<stdout>:"}) {
    const std::string inside = label.ends_with(">:") ? label : "";
    const std::string text = fmt::format(
        "{0}# OSU MPI Gather Latency Test v7.3\n{0}# Size  Avg Latency(us)\n{0}64  {1}2.5\n", label, inside);
    const Point point = timings_in(text, {.algorithm = "binomial", .ranks = 4}).rows.at(0).point;
    CHECK((point.bytes == 64 && point.microseconds == 2.5));
  }
}

TEST_CASE("tagged output that a spreadsheet cut at the tag's comma reads the same") {
  for (const char* line : {"[1,0]<stdout>:{},\n", "\"[1\",\"0]<stdout>:{}\"\n", "[1,0]<STDOUT>:{},checked\n"}) {
    std::string text;
    for (const char* printed : {"# OSU MPI Gather Latency Test v7.3", "# Size  Avg Latency(us)", "64  2.5"})
      text += fmt::format(fmt::runtime(line), printed);
    const Point point = timings_in(text, {.algorithm = "binomial", .ranks = 4}).rows.at(0).point;
    CHECK((point.bytes == 64 && point.microseconds == 2.5));
  }
}

TEST_CASE("OSU's output needs a rank count and an algorithm") {
  const std::string text =
      "\n# OSU MPI All-to-All Personalized Exchange Latency Test v7.3\n# Datatype: MPI_CHAR.\n"
      "# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations\n"
      "1   2.00  1.00  3.00  1000\n2   2.50  1.00  3.50  1000\n4  2.7";
  CHECK(test::contains(fit_text(text).err, "does not state the rank count or the algorithm"));
  const Timings timings = timings_in(text, {.algorithm = "pairwise", .ranks = 6});
  REQUIRE(timings.rows.size() == 2);
  CHECK(timings.rows[1].method.collective->name == "alltoall");
  CHECK(timings.rows[1].point.ranks == 6);
  CHECK(timings.rows[1].point.microseconds == 3.5);
  CHECK(timings.skipped.at(0).lines == std::vector<std::size_t>{7});

  const Timings barrier = timings_in("# OSU MPI Barrier Latency Test v5.6\n# Avg Latency(us)\n   4.25\n",
                                     {.algorithm = "bruck", .ranks = 6});
  CHECK(barrier.rows.at(0).point.microseconds == 4.25);
  CHECK(test::contains(barrier.notes.at(0), "means over the ranks"));
}

TEST_CASE("IMB's output holds several tables, and rows without a time") {
  const std::string columns = "  #bytes #repetitions  t_min[usec]  t_max[usec]  t_avg[usec]\n";
  const std::string text = "# Benchmarking Gather\n# #processes = 4\n" + columns +
                           "0 1000 0.01 0.02 0.01\n8 1000 1 3 2\n16 1000 1 4 2\n\n"
                           "# Benchmarking Gather\n# #processes = 8\n# ( 2 additional processes waiting )\n" +
                           columns +
                           "8 1000 1 5 2\n1024 out-of-mem.; needed X= 2 GB\n2048 out-of-mem.; needed X= 4 GB\n";
  const Timings timings = timings_in(text, {.algorithm = "binomial"});
  REQUIRE(timings.rows.size() == 3);
  CHECK(timings.rows[2].point.ranks == 8);
  CHECK(timings.rows[2].point.microseconds == 5);
  const test::Ran ran = fit_text(text, "--algorithm binomial");
  CHECK(ran.number("skipped_rows") == 2);
  CHECK(test::contains(ran.err, "skipped 2 rows (lines 13, 14): 'out-of-mem.'"));
}

TEST_CASE("rows that cannot be used are counted and named") {
  const test::Ran ran = fit_text(plain_header + three_rows +
                                 "bcast,binomal,4,8,1\nscan,linear,4,8,1\nbcast,chain,4,9,-1\nbcast,chain,4,9,\n");
  CHECK(ran.number("timings") == 3);
  CHECK(ran.number("skipped_rows") == 4);
  CHECK(ran.number("skipped/0/line") == 5);
  CHECK(test::contains(ran.err, "nearest is 'binomial'"));
  CHECK(test::contains(ran.err, "unknown collective 'scan'"));
}

TEST_CASE("timings that cannot be fitted are refused, and an earlier model stays") {
  const test::Scratch scratch;
  const std::string model = scratch.write("model.json", "earlier");
  const std::pair<std::string, std::string> cases[] = {
      {plain_header, "no usable timing"},
      {"a,b\n1,2\n", "no column of times"},
      {plain_header + "bcast,magic,4,8,1\n", "unknown bcast algorithm 'magic'"},
      {plain_header + "bcast,chain,4,8,1\nbcast,chain,4,16,1\n", "too few timings"},
      {plain_header + "bcast,default,4,8,1\nbcast,default,4,16,1\nbcast,default,4,32,1\n", "only `default`"},
      {plain_header + "bcast,chain,,8,1\n", ":2: the file does not state the rank count"},
      {plain_header + "bcast,chain,-4,8,1\n", "rank count"},
      {plain_header + "bcast,chain,4,8,1,5\n", "6 cells"},
  };
  for (const auto& [text, message] : cases) {
    const test::Ran ran = fit_text(text, "--out " + model);
    CHECK(ran.exit == 2);
    CHECK_MESSAGE(test::contains(ran.err, message), ran.err);
  }
  CHECK(fit_text(plain_header + three_rows, "--time-limit 0 --out " + model).exit == 3);
  CHECK(read_file(model) == "earlier");
}

TEST_CASE("each file may have its own algorithm, rank count and segment size") {
  const test::Scratch scratch;
  const std::string file = "file:" + scratch.write("sizes.csv", "bytes,microseconds\n8,1\n64,2\n512,9\n");
  const test::Ran ran = test::run("collective fit " + file + ",algorithm=binary " + file +
                                  ",algorithm=pipeline,segment-bytes=128 --op reduce --ranks 8 --json");
  CHECK(ran.number("fits/0/segment_bytes") == 128);
  CHECK(ran.text("fits/1/algorithm") == "binary");
}

}  // namespace
}  // namespace loadline::selection
