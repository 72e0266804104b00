// A caller's own matrix, jobs smaller than the network, and pairs that are cut off.
#include <algorithm>

#include "support/support.hpp"
#include "traffic/dense.hpp"
#include "traffic/placement.hpp"
#include "traffic/router_traffic.hpp"

namespace loadline::test {

TEST_CASE("a demand adds up repeats and is scaled to its busiest sender") {
  for (const double unit : {1.0, 1e-300, 4e307}) {
    const Demand demand(3, {{2, 0, unit}, {0, 1, unit}, {0, 0, 2 * unit}, {0, 1, unit}, {1, 2, 0}});
    CHECK(dense(demand) == Dense{{0.5, 0.5, 0}, {0, 0, 0}, {0.25, 0, 0}});
    CHECK(demand.rates().size() == 3);
  }
}

TEST_CASE("a caller's matrix is checked") {
  const auto refused = [](Rate rate) { return refusal([&] { const Demand demand(3, {rate}); }); };
  CHECK(contains(refused({0, 3, 1}), "past the last terminal"));
  CHECK(contains(refused({0, 1, -1}), "from 0 up"));
  CHECK(contains(refused({0, 1, std::nan("")}), "finite"));
  CHECK(contains(refused({0, 1, 0}), "all zeros"));
  CHECK(contains(refusal([] {
                   traffic::require_connected(make_topology("torus:4"), Demand(3, {{0, 1, 1}}));
                 }),
                 "has 4"));
}

TEST_CASE("a small job runs where it is placed") {
  CHECK(follows(dense("torus:8", "uniform:ranks=4", {.placement = "linear"}),
                [](int from, int to) { return from < 4 && to < 4 ? 0.25 : 0; }));

  const Scratch scratch;
  for (const char* seats : {"6\n1\n3\n", "rank,terminal\r\n2,3\r\n0,6\r\n1,1\r\n"}) {
    const Dense ring = dense("torus:8", "shift:by=1,ranks=3", {.placement = scratch.write("seats.txt", seats)});
    CHECK(ring[6][1] + ring[1][3] + ring[3][6] == 3);
  }

  const Dense scattered = dense("torus:16", "uniform:ranks=4", {.placement = "random"});
  CHECK(follows(scattered, [&](int from, int to) { return 4 * scattered[from][from] * scattered[to][to]; }));
  CHECK(scattered != dense("torus:16", "uniform:ranks=4", {.seed = 2, .placement = "random"}));
}

TEST_CASE("a host is found by the first word of its name, in any letter case, wherever it is named") {
  const Scratch scratch;
  const std::string fabric = scratch.write("hosts.gml", R"(graph [ node [ id 0 label "sw" ]
    node [ id 1 label "n1 HCA-1" type "host" ] node [ id 2 label "n2 HCA-1" type "host" ]
    node [ id 3 label "n3 HCA-1" type "host" ] node [ id 4 label "n3 HCA-2" type "host" ]
    edge [ source 0 target 1 ] edge [ source 0 target 2 ] edge [ source 0 target 3 ] edge [ source 0 target 4 ] ])");
  const auto placed = [&](const std::string& seats) {
    return dense(fabric, "many-to-one:ranks=2", {.placement = scratch.write("seats.txt", seats)});
  };
  CHECK(placed("N2\nn1\n")[0][1] == 1);
  CHECK(placed("3.0\nn1\n")[0][3] == 1);
  CHECK(dense(fabric, scratch.write("pairs.csv", "src,dst,remark\nn1,N2,checked\n"))[0][1] == 1);
  CHECK(run("paths " + fabric + " --from N1 --to n2").exit == 0);
  const std::string doubt = "'n3' could be 'n3 HCA-1' or 'n3 HCA-2'";
  CHECK(contains(refusal([&] { placed("n1\nn3\n"); }), "seats.txt:2: " + doubt));
  CHECK(contains(run("paths " + fabric + " --from n1 --to n3").err, doubt));
}

TEST_CASE("a placement may be host ranges, a titled list, or a list in memory") {
  const Scratch scratch;
  const Topology network = make_topology(scratch.write("net.conf", "SwitchName=s Nodes=n[01-12]\n") + ",uplinks=1");
  const auto seats = [&](const Placement& placement) { return traffic::place(network, 4, placement, 1); };
  const std::vector<TerminalId> expected{8, 9, 1, 11};
  for (const char* text : {"n[09-10,02],n12\n", "n[09-10]\r\nn02\r\n\r\nN12\r\n", "\"n[09-10,02,12]\"\n",
                           "Hosts of job 7\nn09\nn10\nn02\nn12\n", "Nodes, in order\n\n# so far\nn[09-10,02,12]\n"}) {
    CAPTURE(text);
    CHECK(seats(scratch.write("seats.txt", text)) == expected);
  }
  CHECK(seats("n[09-10,02,12]") == expected);
  CHECK(seats(expected) == expected);
  CHECK(seats(Placement(std::vector<std::string>{"n[09-10]", "1", "n12"})) == expected);
  // A misspelt first host is no title, since dropping it would move every rank.
  CHECK(contains(refusal([&] { seats(scratch.write("seats.txt", "m09\nn10\nn02\nn12\nn01\n")); }), "seats.txt:1"));
  CHECK(contains(refusal([&] { seats("n[11-14]"); }), "'n13'"));
  CHECK(contains(refusal([&] { seats(std::vector<TerminalId>{0, 1, 2, 12}); }), "[3]"));
  CHECK(contains(refusal([&] { seats(std::vector<TerminalId>{0, 1, 2, 1}); }), "taken by entry 1"));
}

TEST_CASE("a job is placed round failed routers") {
  const Dense matrix = dense("torus:4,remove-routers=1", "shift:by=1,ranks=3", {.placement = "linear"});
  CHECK(matrix[0][2] + matrix[2][3] + matrix[3][0] == 3);
}

TEST_CASE("a wrong placement file is refused with its line") {
  const Scratch scratch;
  const auto refused = [&](const std::string& seats) {
    return refusal([&] { dense("torus:8", "uniform:ranks=3", {.placement = scratch.write("seats.txt", seats)}); });
  };
  CHECK(contains(refused("1\n2\n1\n"), "taken on line 1"));
  CHECK(contains(refused("1\n2\n8\n"), "seats.txt:3"));
  CHECK(contains(refused("1\n2\n"), "2 of the job's 3 ranks"));
}

TEST_CASE("pairs that are cut off are named and counted") {
  const Topology halves = make_topology("mesh:6,remove-links=1-2");
  const std::string message =
      refusal([&] { traffic::require_connected(halves, make_traffic(halves, "uniform+shift:by=1")); });
  CHECK(contains(message, "terminal 1 (router 1) is not connected to terminal 2 (router 2)"));
  CHECK(contains(message, "16 pairs"));
  CHECK(refusal([&] { traffic::require_connected(halves, make_traffic(halves, "all-to-all:size=2")); }).empty());
}

TEST_CASE("pairs that are cut off are dropped only on request, with a note") {
  const Demand demand = make_traffic(make_topology("mesh:6,remove-links=1-2"), "uniform:cut-off=drop");
  CHECK(follows(dense(demand), [](int from, int to) { return (from < 2) == (to < 2) ? 0.25 : 0; }));
  CHECK(contains(demand.notes().back(), "16 pairs of terminals, with 44.4% of the traffic"));
  CHECK(follows(dense("torus:5,remove-routers=2", "uniform:cut-off=drop"),
                [](int from, int to) { return from != 2 && to != 2 ? 0.25 : 0; }));
}

TEST_CASE("the traffic command prints the matrix") {
  CHECK(run("traffic torus:3 --traffic shift:by=1 --out -").out == "src,dst,rate\n0,1,1\n1,2,1\n2,0,1\n");
  CHECK(run("traffic torus:8 --traffic many-to-one --json").number("most_received") == 7);
}

}  // namespace loadline::test
