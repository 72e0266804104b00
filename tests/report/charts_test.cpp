#include <cmath>
#include <set>
#include <sstream>

#include "report/charts/front.hpp"
#include "report/charts/marks.hpp"
#include "report/charts/page.hpp"
#include "report/charts/scale.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

std::vector<double> ticks_for(const charts::Axis& axis, const std::vector<double>& values) {
  return charts::Scale(axis, values).ticks;
}

TEST_CASE("an axis runs between round numbers that hold its values") {
  CHECK(ticks_for({}, {3, 47}) == std::vector<double>{0, 10, 20, 30, 40, 50});
  CHECK(ticks_for({.most = 4}, {1, 900}) == std::vector<double>{0, 1, 2, 3, 4});
  CHECK(ticks_for({.log = true}, {30, 0, 400}) == std::vector<double>{20, 50, 100, 200, 500});
  CHECK(ticks_for({.range = charts::Spread{5, 32}}, {900}) == std::vector<double>{5, 10, 15, 20, 25, 30});
  CHECK(ticks_for({.in_bytes = true}, {1000, 3000}) == std::vector<double>{512, 1024, 2048, 4096});
  CHECK(charts::Scale({.in_bytes = true}, {}).text(3 << 19) == "1.5 MiB");
  CHECK(charts::Scale({.log = true}, std::vector{1.0, 1e6}).share(100) == doctest::Approx(1.0 / 3));
}

TEST_CASE("every chart is well-formed XML with finite coordinates, whatever its data") {
  const std::string name = "</svg><script>&\"\x01";
  const std::vector<double> samples[] = {{}, {0}, {5, 5}, {-2, 1e-12, 1e15}, {NAN, INFINITY, 1}, {1, 1 + 1e-13}};
  std::string all = "<all>";
  for (const auto& values : samples) {
    charts::Series series{name};
    std::vector<charts::Bar> bars;
    for (const double value : values) {
      series.points.push_back({value, value, charts::Spread{0, 2}, name});
      bars.push_back({name, name, value, charts::Spread{0, 2}});
    }
    for (const bool log : {false, true}) {
      all += charts::draw_plot({name, {name, log, false}, {name, log}, {series}, {{name, 1}}}).svg;
    }
    all += charts::draw_bars(name, name, bars).svg + charts::draw_histogram(name, name, name, values).svg;
  }
  for (const char* banned : {"<script", "nan", "inf"}) CHECK_MESSAGE(!contains(all, banned), std::string(banned));
  const Scratch scratch;
  const std::string path = scratch.write("all.xml", all + "</all>");
  CHECK(shell("python3 -c 'import sys, xml.dom.minidom as d; d.parse(sys.argv[1])' " + path).exit == 0);
}

TEST_CASE("a line that leaves the plot keeps its slope") {
  const auto line_to = [](double x, double y) {
    const std::string svg =
        charts::draw_plot({"", {}, {.most = 4}, {{"", {{0, 0}, {x, y}}, charts::Series::Style::curve}}, {{"", 8}}}).svg;
    const std::size_t start = svg.find(" d=\"M", svg.find("stroke-dasharray"));
    return svg.substr(start, svg.find('>', start) - start);
  };
  CHECK(line_to(8, 16) == line_to(2, 4));
  CHECK(line_to(8, 16) != line_to(8, 4));
}

TEST_CASE("a histogram counts each value once") {
  const std::string svg = charts::draw_histogram("", "", "", std::vector{0.0, 0.1, 0.3, 0.3, 0.35, 0.4}, 4).svg;
  for (const char* bin : {">0 to 0.1: 1<", ">0.1 to 0.2: 1<", ">0.3 to 0.4: 3<", ">0.4 to 0.5: 1<"}) {
    CHECK(contains(svg, bin));
  }
}

TEST_CASE("a front names only the points that nothing beats") {
  const charts::Contender contenders[] = {
      {"a", {3, 0.9, {}, "wide"}}, {"a", {2, 0.4, {}, "beaten"}}, {"b", {1, 0.5, {}, "cheap"}}};
  const std::string svg = charts::draw_front("", {}, {}, contenders).svg;
  CHECK(contains(svg, ">wide</text>"));
  CHECK(contains(svg, ">cheap</text>"));
  CHECK(!contains(svg, ">beaten</text>"));

  // Within a solver's tolerance, a beaten network may be a hair better than the one that beats it.
  const charts::Contender close[] = {{"a", {1, 0.5, {}, "cheap"}, false}, {"a", {2, 0.501, {}, "beaten"}, true}};
  CHECK(!contains(charts::draw_front("", {}, {}, close).svg, ">beaten</text>"));
}

TEST_CASE("a name keeps its look through a report, and the names of one chart never share one") {
  using Names = std::vector<std::string>;
  charts::Palette palette(std::map<std::string, std::string>{{"Minimal", "min"}});
  Names many{"mesh", "mesh:4", "min"};
  for (int number = 0; number < 40; ++number) many.push_back(std::to_string(number));
  palette.keep_apart(many);
  const auto routings = palette.looks_of(Names{"min", "valiant", "ugal"});
  CHECK(palette.looks_of(Names{"ugal", "min"}) == std::vector{routings[2], routings[0]});
  const auto networks = palette.looks_of(Names{"torus:4", "torus:6", "mesh:4"});
  CHECK(palette.looks_of(Names{"torus", "Minimal"}) == std::vector{networks[0], routings[0]});
  const auto mesh = palette.looks_of(Names{"mesh"});
  const auto looks = palette.looks_of(many);
  CHECK(std::set(looks.begin(), looks.end()).size() == many.size());
  CHECK(std::vector{looks[0], looks[1], looks[2]} == std::vector{mesh[0], networks[2], routings[0]});
}

TEST_CASE("points that coincide can all be seen") {
  charts::Marks marks;
  for (const std::size_t look : {0, 1, 2, 0}) marks.add({{50, 50}, look});
  REQUIRE(marks.all().size() == 3);
  CHECK(marks.all()[0].points == 2);
  CHECK(marks.all()[0].radius() + 2 < marks.all()[1].radius());
  CHECK(marks.all()[1].radius() + 2 < marks.all()[2].radius());
}

TEST_CASE("a page escapes every text, and leaves out what the text leaves out") {
  Report report;
  report.field("a", "<i>", "<i>", "<i>").field("b", "", "secret").note("<i>");
  report.table({"t", "<i>", {{"c", "<i>"}, {"d", ""}}, {{"<i>", "secret"}}});
  std::ostringstream page;
  charts::write_page(page, "<i>", report, std::vector{charts::Figure{"\"><i>", "", "<i>"}}, {"<i>"});
  CHECK(contains(page.str(), "<td>&#60;i&#62;</td>"));
  CHECK(!contains(page.str(), "<i>"));
  CHECK(!contains(page.str(), ">secret<"));
}

}  // namespace
}  // namespace loadline::test
