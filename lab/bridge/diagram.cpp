#include "bridge/diagram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "topology/links.hpp"

namespace loadline::lab {
namespace {

using pictures::Course;
using pictures::Directions;
using pictures::Strand;
using pictures::View;

struct DiagramParameters {
  // Past either, a link is one line and has no arrows.
  std::size_t most_arrows = 700;
  double least_radius_with_arrows = 5.5;
  double lane = 2.4;  ///< Pixels between a channel and the middle of its link.
  double label_lane = 17;
  double arrow_width = 2.5;
};
constexpr DiagramParameters diagramming;

/// "0-4", which a shell takes without quotes; but "a-1->b-2" where the routers' names hold hyphens.
std::string link_name(const Topology& network, ChannelId id) {
  std::string name = network.channel_name(id);
  if (std::ranges::count(name, '-') == 1) name.erase(name.find('-') + 1, 1);
  return name;
}

/// The same for both directions of a link, and for no other link of any view.
std::string link_key(const View& view, const Strand& strand) {
  const pictures::Point one = view.dots[std::min(strand.from, strand.to)];
  const pictures::Point other = view.dots[std::max(strand.from, strand.to)];
  return fmt::format("{:.0f} {:.0f} {:.0f} {:.0f} {}", one.x, one.y, other.x, other.y, length(strand.stub) > 0);
}

}  // namespace

Diagram::Diagram(const Topology& network) : network_(network), layout_(pictures::lay_out(network)) {
  works_ = on_intact(std::vector<double>(network.channels().size(), 1));
  link_names_.resize(works_.size());
  for (const topology::Link link : topology::links_of(intact())) {
    link_names_[link.forth] = link_name(intact(), link.forth);
    if (link.back != no_channel) link_names_[link.back] = link_names_[link.forth];
  }
  for (const View& view : layout_.views) {
    if (view.radius < diagramming.least_radius_with_arrows ||
        strands_of(intact(), view, works_, Directions::apart).size() > diagramming.most_arrows) {
      directions_ = Directions::together;
    }
  }
}

std::vector<double> Diagram::on_intact(std::span<const double> values) const {
  std::vector<double> placed(intact().channels().size());
  for (ChannelId id = 0; id < values.size(); ++id)
    placed[network_.parts().intact ? network_.parts().intact_ids[id] : id] = values[id] > 0 ? values[id] : 0;
  return placed;
}

Json Diagram::shapes() const {
  Json shapes;
  shapes["width"] = pictures::sheet_width;
  shapes["height"] = layout_.height;
  shapes["caption"] = layout_.caption;
  shapes["hasArrows"] = directions_ == Directions::apart;
  for (const char* list : {"bands", "labels", "dots", "lines", "links"}) shapes[list] = Json::array();
  for (const pictures::Band& band : layout_.bands)
    shapes["bands"].push_back({{"path", band.path}, {"width", band.width}});
  for (const pictures::Label& label : layout_.labels) {
    shapes["labels"].push_back(
        {{"x", label.at.x}, {"y", label.at.y}, {"text", label.text}, {"isUpright", label.upright}});
  }
  for (const View& view : layout_.views) {
    add_lines(view, shapes);
    add_links(view, shapes);
    add_dots(view, shapes);
  }
  std::set<std::string> failed;
  for (ChannelId id = 0; id < works_.size(); ++id) {
    if (works_[id] == 0) failed.insert(link_names_[id]);
  }
  shapes["failed"] = failed;
  return shapes;
}

void Diagram::add_dots(const View& view, Json& shapes) const {
  std::vector<std::vector<RouterId>> members(view.dots.size());
  for (RouterId router = 0; router < network_.routers(); ++router) {
    if (view.dot_of[router] != pictures::no_dot) members[view.dot_of[router]].push_back(router);
  }
  for (pictures::DotId dot = 0; dot < members.size(); ++dot) {
    shapes["dots"].push_back({{"x", view.dots[dot].x},
                              {"y", view.dots[dot].y},
                              {"radius", view.radius},
                              {"name", members[dot].empty() ? "" : network_.router_name(members[dot].front())},
                              {"routers", members[dot].size()}});
  }
}

void Diagram::add_lines(const View& view, Json& shapes) const {
  const bool has_arrows = directions_ == Directions::apart;
  for (const Strand& strand : strands_of(intact(), view, works_, directions_)) {
    Json line = {{"name", intact().channel_name(strand.peak_channel)},
                 {"channels", std::lround(strand.sum)},
                 {"link", link_key(view, strand)}};
    if (strand.from != strand.to) {
      const Course course(view, strand, has_arrows ? diagramming.lane : 0);
      line["path"] = course.path();
      const pictures::Point beside = Course(view, strand, diagramming.label_lane).middle();
      line["beside"] = {{"x", beside.x}, {"y", beside.y}};
      line["head"] = has_arrows ? course.arrowhead(diagramming.arrow_width) : "";
    } else if (layout_.views.size() == 1) {
      line["inside"] = strand.from;
    }
    shapes["lines"].push_back(line);
  }
}

void Diagram::add_links(const View& view, Json& shapes) const {
  std::vector<double> is_broken = works_;
  for (double& value : is_broken) value = 1 - value;
  const std::vector<Strand> working = strands_of(intact(), view, works_, Directions::together);
  const std::vector<Strand> broken = strands_of(intact(), view, is_broken, Directions::together);
  const auto one_of = [&](const Strand& strand) { return strand.peak > 0 ? link_names_[strand.peak_channel] : ""; };
  for (std::size_t at = 0; at < working.size(); ++at) {
    const bool is_inside = working[at].from == working[at].to;
    if (is_inside && broken[at].peak == 0) continue;
    const Course course(view, working[at]);
    const pictures::Point middle = is_inside ? view.dots[working[at].from] : course.middle();
    shapes["links"].push_back({{"key", link_key(view, working[at])},
                               {"path", is_inside ? "" : course.path()},
                               {"x", middle.x},
                               {"y", middle.y},
                               {"working", one_of(working[at])},
                               {"broken", one_of(broken[at])}});
  }
}

Json Diagram::layer(std::span<const double> values, double Strand::*measure) const {
  const std::vector<double> placed = on_intact(values);
  std::vector<double> found;
  for (const View& view : layout_.views) {
    for (const Strand& strand : strands_of(intact(), view, placed, directions_)) found.push_back(strand.*measure);
  }
  return found;
}

Json Diagram::dots_of(std::span<const RouterId> routers) const {
  std::set<std::size_t> dots;
  std::size_t first = 0;
  for (const View& view : layout_.views) {
    for (const RouterId router : routers) {
      if (view.dot_of[router] != pictures::no_dot) dots.insert(first + view.dot_of[router]);
    }
    first += view.dots.size();
  }
  return dots;
}

}  // namespace loadline::lab
