#include <filesystem>

#include "core/files.hpp"
#include "pictures/parsed.hpp"
#include "support/support.hpp"

using namespace loadline;
using namespace loadline::test;

namespace {

using Texts = std::vector<std::string>;

std::string drawn(const std::string& arguments, const std::string& name = "picture.svg") {
  const Scratch scratch;
  const Ran ran = run("picture " + arguments + " --out " + scratch.path(name));
  INFO(ran.err);
  REQUIRE(ran.exit == 0);
  return read_file(scratch.path(name));
}

Texts sorted(Texts texts) {
  std::ranges::sort(texts);
  return texts;
}

}  // namespace

TEST_CASE("tornado on a ring fills the clockwise channels and leaves the others idle") {
  Texts expected;
  for (int router = 0; router < 8; ++router) {
    expected.push_back(std::to_string(router) + "->" + std::to_string((router + 1) % 8) + ": 100.0%");
    expected.push_back(std::to_string(router) + "->" + std::to_string((router + 7) % 8) + ": 0.0%");
  }
  const std::string scenario = "torus:8 --traffic tornado --routing min";
  const std::string svg = drawn(scenario);
  CHECK(sorted(Parsed(svg).all("//g[@class='channels']//title")) == sorted(expected));
  CHECK(contains(svg, "At saturation: 0.333"));
  CHECK(Parsed(drawn(scenario + " --show histogram")).all("//rect/title") ==
        Texts{"dimension 0, 0% to 5%: 8", "dimension 0, 95% to 100%: 8"});
}

TEST_CASE("loads are those at saturation, also where the terminals set the limit") {
  // Uniform traffic puts k / 8 on each channel of a ring of k.
  CHECK(Parsed(drawn("torus:4 --routing min --show histogram")).all("//rect/title") ==
        Texts{"dimension 0, 50% to 55%: 8"});
}

TEST_CASE("a flow's picture gives each channel its share") {
  const Parsed tie(drawn("torus:4 --routing min --flow 0,2"));
  CHECK(sorted(tie.all("//g[@class='minimal']//title")) ==
        Texts{"0->1: 50 of 100 flits", "0->3: 50 of 100 flits", "1->2: 50 of 100 flits", "3->2: 50 of 100 flits"});
  CHECK(tie.all("//g[@class='other']/path").empty());
  // In a clique of 4, two of the four intermediates are the flow's own ends.
  const Parsed valiant(drawn("hyperx:4 --routing valiant --flow 0,1"));
  CHECK(sorted(valiant.all("//g[@class='other']//title")) == Texts{"0->1: 50 of 100 flits", "0->2: 25 of 100 flits",
                                                                   "0->3: 25 of 100 flits", "2->1: 25 of 100 flits",
                                                                   "3->1: 25 of 100 flits"});
}

TEST_CASE("on a large network, a flow with few paths is drawn router by router") {
  const Parsed picture(drawn("torus:8x8x8 --traffic shift:by=73 --routing min --flow 0,73"));
  CHECK(picture.all("//circle/title") == Texts{"router 0", "router 1", "router 9", "router 73"});
}

TEST_CASE("among millions of flows, only a named one is drawn") {
  const std::string scenario = "torus:48x48 --routing min";
  CHECK(Parsed(drawn(scenario + " --flow 0,49")).letters("//g[@class='minimal']/path[not(@fill)]/@d", 'M') == 2);
  const std::string page = drawn(scenario, "page.html");
  CHECK(contains(page, "--flow A,B names one"));
  CHECK(contains(page, "Histogram of channel loads"));
}

TEST_CASE("names in another encoding leave the picture valid UTF-8") {
  const Scratch scratch;
  const std::string svg = drawn(scratch.write("cities.edges", "K\xf6ln Z\xfcrich\n") + ",encoding=windows-1252");
  CHECK(!contains(svg, "\xf6"));
  CHECK(contains(svg, "Z\xc3\xbcrich"));
}

TEST_CASE("the default flow crosses a bottleneck") {
  const Scratch scratch;
  const std::string traffic = scratch.write("traffic.csv", "src,dst,rate\n0,1,1\n2,5,1\n3,4,0.5\n6,7,1\n");
  const Ran ran =
      run("picture mesh:8 --routing min --show flow --json --traffic " + traffic + " --out " + scratch.path("f.svg"));
  CHECK(ran.text("flow") == "2,5");
}

TEST_CASE("a page holds every picture, at any thread count the same") {
  const std::string scenario = "dragonfly:p=2,a=4,h=2 --traffic adversarial";
  const std::string page = drawn(scenario + " --threads 1", "page.HTML");
  for (const std::string show : {"network", "flow", "matrix", "histogram"}) {
    CAPTURE(show);
    CHECK(contains(page, drawn(std::string(scenario).append(" --threads 2 --show ").append(show))));
  }
  CHECK(contains(drawn("torus:1,p=2", "page.html"), "no flow to draw"));
}

TEST_CASE("bad requests are refused, and leave no file") {
  const Scratch scratch;
  const std::pair<std::string, std::string> cases[] = {
      {"torus:4 --show netwrok", "network"},
      {"torus:4 --flow 3", "SOURCE,DESTINATION"},
      {"torus:4 --flow 0,4", "no router is called '4'"},
      {"torus:8 --traffic tornado --flow 1,2", "such as 1,4"},
      {"torus:4 --flow 0,1 --show matrix", "--show flow"},
      {"torus:1 --show flow", "no flow to draw"},
      {"torus:48x48 --show flow", "too many flows"},
      {"torus:4 --routing ugal-l", "ugal-l"},
  };
  for (const auto& [arguments, message] : cases) {
    const Ran ran = run("picture " + arguments + " --out " + scratch.path("f.svg"));
    INFO(ran.err);
    CHECK(ran.exit == 2);
    CHECK(contains(ran.err, message));
  }
  for (const std::string& out : {scratch.path("f.png"), scratch.path("missing/f.svg"), std::string("/dev/full")}) {
    const Ran ran = run("picture torus:4 --out " + out);
    CHECK(ran.exit == 2);
    CHECK(contains(ran.err, out));
  }
  CHECK(run("picture torus:4").exit == 2);
  CHECK(std::filesystem::is_empty(scratch.path()));
}

TEST_CASE("a time limit ends with status 3 and a whole page that says so") {
  const Scratch scratch;
  const Ran ran =
      run("picture dragonfly:p=2,a=4,h=2 --traffic permutation --time-limit 0 --out " + scratch.path("f.html"));
  CHECK(ran.exit == 3);
  const std::string page = read_file(scratch.path("f.html"));
  CHECK(contains(page, "stopped"));
  CHECK(page.ends_with("</html>\n"));
}

TEST_CASE("the README's picture is what its command draws") {
  const bool same =
      drawn("dragonfly:p=2,a=4,h=2 --traffic adversarial --routing min") == read_file("docs/images/dragonfly.svg");
  CHECK_MESSAGE(same, "draw it again, with the command in docs/pictures.md");
}
