#include "report/pictures/pictures.hpp"

#include <fmt/core.h>

#include <set>

#include "core/random.hpp"
#include "pictures/parsed.hpp"
#include "report/pictures/layout.hpp"
#include "support/support.hpp"
#include "topology/families/family.hpp"

using namespace loadline;
using namespace loadline::pictures;
using test::Parsed;

namespace {

/// Every family's examples, and the smallest, the oddest and a large network of each layout.
std::vector<std::string> specs_to_draw() {
  std::vector<std::string> specs{"torus:2",
                                 "torus:1x5",
                                 "mesh:7",
                                 "mesh:60",
                                 "torus:2000",
                                 "torus:2x2",
                                 "torus:32x32",
                                 "mesh:150x3",
                                 "torus:130x70",
                                 "torus:4x4x4",
                                 "torus:3x3x3",
                                 "torus:12x12x8",
                                 "mesh:2x2x2x2",
                                 "mesh:2x2x2x2x2",
                                 "torus:3x3x2x2",
                                 "torus:4x4x4x4x4",
                                 "mesh:2x2x2x2x2x2x2x2x2x2x2",
                                 "hypercube:10",
                                 "hyperx:9",
                                 "hyperx:8x8",
                                 "hyperx:3x3x3",
                                 "hyperx:32x32",
                                 "hyperx:11x10x10",
                                 "dragonfly:p=1,a=1,h=1",
                                 "dragonfly:p=1,a=8,h=1,g=2",
                                 "dragonfly:p=8,a=16,h=8",
                                 "dragonfly+:p=1,leaves=8,h=8",
                                 "slimfly:q=23",
                                 "polarfly:q=2",
                                 "polarfly:q=32",
                                 "fattree:k=20,n=3",
                                 "fattree:k=2,n=8",
                                 "leafspine:leaves=1000,spines=7,p=1",
                                 "jellyfish:routers=1201,degree=8",
                                 "jellyfish:routers=1000,degree=3",
                                 "jellyfish:routers=16,degree=3"};
  for (const topology::Family& family : topology::families())
    specs.insert(specs.end(), family.examples.begin(), family.examples.end());
  return specs;
}

std::vector<double> random_loads(const Topology& topology, double most, Random& random) {
  std::vector<double> loads;
  for (const Channel& channel : topology.channels()) loads.push_back(most * random.unit() * channel.capacity);
  return loads;
}

std::string lines_coloured(double share) {
  return fmt::format("//g[@class='channels'][@stroke='{}']/path[not(@fill)]", charts::heat_colour(share));
}

}  // namespace

TEST_CASE("every layout gives each router a dot of its own or a shared one, on the sheet and clear of the others") {
  for (const std::string& spec : specs_to_draw()) {
    CAPTURE(spec);
    const Topology topology = make_topology(spec);
    const Layout layout = lay_out(topology);
    REQUIRE(!layout.views.empty());
    for (const View& view : layout.views) {
      REQUIRE(view.dot_of.size() == topology.routers());
      const std::set<DotId> used(view.dot_of.begin(), view.dot_of.end());
      CHECK(used.size() == view.dots.size());
      CHECK(*used.rbegin() < view.dots.size());
      std::vector<Point> dots = view.dots;
      CHECK(std::ranges::all_of(dots, [&](Point dot) {
        return dot.x > view.radius && dot.x < sheet_width - view.radius && dot.y > view.radius &&
               dot.y < layout.height - view.radius;
      }));
      std::ranges::sort(dots, {}, &Point::x);
      double nearest = 2 * view.radius;
      for (std::size_t a = 0; a < dots.size(); ++a) {
        for (std::size_t b = a + 1; b < dots.size() && dots[b].x - dots[a].x < nearest; ++b) {
          nearest = std::min(nearest, length(dots[a] - dots[b]));
        }
      }
      CHECK(nearest == 2 * view.radius);
    }
  }
}

TEST_CASE("one full channel shows however much is merged, and the file stays small") {
  Random random(5);
  for (const std::string& spec : specs_to_draw()) {
    CAPTURE(spec);
    const Topology topology = make_topology(spec);
    std::vector<double> loads = random_loads(topology, 0.9, random);
    const ChannelId full = random.below(loads.size());
    loads[full] = topology.channels()[full].capacity;
    const std::string svg = pictures::draw_network(topology, loads, spec).svg;
    const Parsed picture(svg);
    const std::size_t pieces = picture.letters(lines_coloured(1) + "/@d", 'M') +
                               picture.all(fmt::format("//circle[@fill='{}']", charts::heat_colour(1))).size();
    CHECK(pieces >= 1);
    CHECK(pieces <= 4);  // Two stubs, in two views.
    CHECK(svg.size() < 300'000);
    CHECK(!test::contains(svg, "nan"));
  }
}

TEST_CASE("an arrow runs from its channel's router to the next, in the colour of load over capacity") {
  const Topology topology = make_topology("dragonfly:p=1,a=3,h=1,global=4");
  const View view = lay_out(topology).views[0];
  for (ChannelId id = 0; id < topology.channels().size(); ++id) {
    const Channel& channel = topology.channels()[id];
    std::vector<double> loads(topology.channels().size());
    loads[id] = 1;
    const Parsed picture(pictures::draw_network(topology, loads, "").svg);
    const auto paths = picture.all(lines_coloured(channel.from / 3 == channel.to / 3 ? 1 : 0.25) + "/@d");
    REQUIRE(paths.size() == 1);
    const std::size_t last = paths[0].rfind(' ');
    const Point start{std::stod(paths[0].substr(1)), std::stod(paths[0].substr(paths[0].find(' ')))};
    const Point end{std::stod(paths[0].substr(paths[0].rfind(' ', last - 1))), std::stod(paths[0].substr(last))};
    CHECK(length(start - view.dots[view.dot_of[channel.from]]) < view.radius);
    CHECK(length(end - view.dots[view.dot_of[channel.to]]) < view.radius);
  }
}

TEST_CASE("families stand in their natural shapes") {
  const auto places = [](const std::string& spec) {
    const View view = lay_out(make_topology(spec)).views[0];
    std::vector<Point> found;
    found.reserve(view.dot_of.size());
    for (const DotId dot : view.dot_of) found.push_back(view.dots[dot]);
    return found;
  };
  const auto grid = places("torus:5x3");
  for (RouterId router = 0; router < 15; ++router) {
    CHECK(grid[router].x == grid[router % 5].x);
    CHECK(grid[router].y == grid[router / 5 * 5].y);
  }
  for (const RouterId q : {5, 23}) {
    const auto halves = places(fmt::format("slimfly:q={}", q));
    CHECK(std::ranges::max(std::span(halves).first(q * q), {}, &Point::x).x < sheet_width / 2);
    CHECK(std::ranges::min(std::span(halves).last(q * q), {}, &Point::x).x > sheet_width / 2);
  }
  const auto tree = places("fattree:k=3,n=3");
  for (RouterId router = 0; router + 9 < 27; ++router) CHECK(tree[router].y > tree[router + 9].y);
  const auto groups = places("dragonfly:p=4,a=8,h=4");
  for (RouterId router = 1; router < groups.size(); ++router) {
    CHECK((length(groups[router] - groups[router - 1]) == 0) == (router % 8 != 0));
  }
}

TEST_CASE("a network of no known shape finds its levels, or lies flat") {
  const auto stripped = [](const std::string& spec) {
    const TopologyParts parts = make_topology(spec).parts();
    return Topology({.family = "file",
                     .routers = parts.routers,
                     .channels = parts.channels,
                     .terminals = parts.terminals,
                     .link_classes = parts.link_classes});
  };
  const View tree = lay_out(stripped("fattree:k=3,n=3")).views[0];
  for (RouterId router = 0; router + 9 < 27; ++router) {
    CHECK(tree.dots[tree.dot_of[router]].y > tree.dots[tree.dot_of[router + 9]].y);
  }
  const Topology mesh = stripped("mesh:9x6");
  const View flat = lay_out(mesh).views[0];
  std::vector<double> lengths;
  for (const Channel& channel : mesh.channels())
    lengths.push_back(length(flat.dots[channel.from] - flat.dots[channel.to]));
  CHECK(std::ranges::max(lengths) < 1.3 * std::ranges::min(lengths));
  CHECK(length(flat.dots[0] - flat.dots[53]) > 8 * lengths[0]);
}

TEST_CASE("each failed link is dashed and crossed, and one of parallel links is only crossed") {
  const auto marks = [](const std::string& spec) {
    const Topology topology = make_topology(spec);
    const Parsed picture(pictures::draw_network(topology, std::vector<double>(topology.channels().size()), "").svg);
    // The legend has one of each.
    return std::pair(picture.letters("//g[@class='failed']/path[@stroke-dasharray]/@d", 'M') - 1,
                     picture.letters("//g[@class='failed']/path[last()]/@d", 'M') - 1);
  };
  using Marks = std::pair<std::size_t, std::size_t>;
  CHECK(marks("mesh:4x4,remove-links=0-1+5-9+10-11") == Marks{3, 3});
  CHECK(marks("mesh:4x4,remove-routers=5") == Marks{4, 4});
  CHECK(marks("leafspine:leaves=3,spines=2,p=1,links=2,remove-links=0-3") == Marks{0, 1});
  CHECK(marks("dragonfly:p=4,a=8,h=4,remove-links=0-1") == Marks{0, 1});
}

TEST_CASE("the colours of load darken steadily, so that no hue is needed to read them") {
  double before = 1e9;
  for (int step = 0; step <= 40; ++step) {
    const unsigned long colour = std::stoul(charts::heat_colour(step / 40.0).substr(1), nullptr, 16);
    const auto linear = [&](int shift) { return std::pow((colour >> shift & 255) / 255.0, 2.2); };
    const double luminance = 0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0);
    CHECK(luminance < before);
    before = luminance;
  }
}

TEST_CASE("the cells of a matrix equal a sum over every pair of terminals") {
  Random random(3);
  for (const TerminalId terminals : {7U, 141U, 431U}) {
    pictures::TrafficCells cells(make_topology(fmt::format("torus:{}", terminals)));
    const TerminalId size = cells.cell_size();
    std::vector<double> expected(cells.side() * cells.side());
    for (int block = 0; block < 12; ++block) {
      const auto range = [&] {
        const TerminalId first = random.below(terminals);
        return TerminalRange{first, block % 3 == 0 ? terminals - first : 1 + random.below(terminals - first)};
      };
      const auto from = range();
      const auto to = range();
      const double rate = random.unit();
      cells.add(from, to, rate);
      for (TerminalId source = from.first; source < from.first + from.count; ++source) {
        const double senders = source / size == terminals / size ? terminals % size : size;
        for (TerminalId other = to.first; other < to.first + to.count; ++other) {
          expected[source / size * cells.side() + other / size] += rate / senders;
        }
      }
    }
    double worst = 0;
    for (std::uint32_t at = 0; at < expected.size(); ++at) {
      worst = std::max(worst, std::abs(cells.rate(at / cells.side(), at % cells.side()) - expected[at]));
    }
    CHECK(worst < 1e-9);
  }
}

TEST_CASE("a matrix has its senders in rows") {
  pictures::TrafficCells cells(make_topology("torus:6"));
  cells.add({1, 1}, {2, 3}, 0.5);
  cells.add({4, 1}, {0, 1}, 2);
  const Parsed picture(pictures::draw_matrix(cells, "").svg);
  const auto runs = [&](double share) {
    return picture.all(fmt::format("//g[@class='cells']/path[@stroke='{}']/@d", charts::heat_colour(share)));
  };
  CHECK(picture.all("//g[@class='cells']/path").size() == 2);
  CHECK(runs(0.25) == std::vector<std::string>{"M2 1.5h3"});
  CHECK(runs(1) == std::vector<std::string>{"M0 4.5h1"});
}

TEST_CASE("names stay text in every picture") {
  const std::string name = "<script>&\"'</svg>";
  const Topology topology({.routers = 2,
                           .channels = {{0, 1}, {1, 0, 1, 1}},
                           .terminals = {{0}, {1}},
                           .link_classes = {name, "b"},
                           .router_names = {name, "b"}});
  const std::vector<double> loads{1, 0};
  for (const charts::Figure& figure :
       {pictures::draw_network(topology, loads, name), pictures::draw_load_histogram(topology, loads, name),
        pictures::draw_flow(topology, {0, 1, {1, loads}}, name),
        pictures::draw_matrix(pictures::TrafficCells(topology), name)}) {
    const Parsed picture(figure.svg);
    CHECK(picture.all("//script").empty());
    CHECK(std::ranges::count(picture.all("//text"), name) > 0);
  }
}

TEST_CASE("random networks, with islands, one-way channels and any family's name, are drawn whole") {
  Random random(9);
  const std::string names[] = {"file", "polarfly", "slimfly", "dragonfly+"};
  for (int round = 0; round < 120; ++round) {
    CAPTURE(round);
    TopologyParts parts{.family = names[round % 4], .routers = 2 + random.below(round % 3 == 0 ? 500 : 18)};
    for (std::uint32_t left = random.below(1 + parts.routers * random.below(5)); left > 0; --left) {
      const RouterId from = random.below(parts.routers);
      parts.channels.push_back({from, (from + 1 + random.below(parts.routers - 1)) % parts.routers});
    }
    for (std::uint32_t left = 1 + random.below(parts.routers); left > 0; --left) parts.terminals.push_back({left - 1});
    const Topology topology(parts);
    const std::vector<double> loads = random_loads(topology, 1, random);
    const Layout layout = lay_out(topology);
    const View& view = layout.views[0];
    CHECK(std::ranges::max(view.dot_of) < view.dots.size());
    CHECK(std::ranges::all_of(
        view.dots, [&](Point dot) { return dot.x > 0 && dot.x < sheet_width && dot.y > 0 && dot.y < layout.height; }));
    CHECK(Parsed(pictures::draw_network(topology, loads, "").svg).all("//circle").size() == view.dots.size());
    CHECK(!test::contains(pictures::draw_flow(topology, {0, 1, {1, loads}}, "").svg, "nan"));
  }
}

TEST_CASE("a network with no channel is still drawn") {
  for (const char* spec : {"torus:1", "fattree:k=4,n=1"}) {
    const Topology topology = make_topology(spec);
    CHECK(Parsed(pictures::draw_network(topology, {}, "").svg).all("//circle").size() == 1);
    CHECK(Parsed(pictures::draw_load_histogram(topology, {}, "").svg).all("//rect/title").empty());
  }
}
