#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "report/charts/charts.hpp"
#include "report/pictures/pictures.hpp"
#include "report/pictures/scene.hpp"

namespace loadline::pictures {
namespace {

/// A solver leaves traces of load that mean nothing.
constexpr double idle_below = 1e-6;

int colour_rank(const Strand& strand) { return strand.peak < idle_below ? -1 : heat_step(strand.peak); }
std::string rank_colour(int rank) { return rank < 0 ? "#cfcfcf" : charts::heat_colour(1.0 * rank / heat_steps); }

std::vector<double> shares_of(const Topology& topology, std::span<const double> loads) {
  ensure(loads.size() == topology.channels().size(), "a picture needs one load for each channel");
  std::vector<double> shares(loads.size());
  for (ChannelId id = 0; id < loads.size(); ++id)
    shares[id] = std::max(0.0, loads[id] / topology.channels()[id].capacity);
  return shares;
}

double ink_of(const View& view, const Strand& strand) {
  return length(strand.stub) > 0 ? 2 * length(strand.stub) : length(view.dots[strand.from] - view.dots[strand.to]);
}

bool has_room_for_arrows(const View& view, std::span<const Strand> strands) {
  double ink = 0;
  for (const Strand& strand : strands) ink += strand.peak < idle_below ? 0 : ink_of(view, strand);
  const auto [left, right] = std::ranges::minmax(view.dots, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(view.dots, {}, &Point::y);
  const double area = (right.x - left.x) * (bottom.y - top.y);
  return view.radius >= 5.5 && strands.size() <= 1100 && ink <= std::max(5000.0, area / 8);
}

/// Draws the busiest lines last and widest, so that they show, and so that load reads without colour too.
void draw_loaded_view(Scene& scene, const Topology& topology, const View& view, std::vector<Strand> strands,
                      bool has_arrows) {
  std::ranges::stable_sort(strands, {}, colour_rank);
  // The more ink a line and the busier ones take, the thinner it is. A few full channels thus stand out in a crowd.
  std::map<int, double> ink_from_rank;
  std::vector<std::string> fills(view.dots.size());
  double ink = 1;
  for (auto strand = strands.rbegin(); strand != strands.rend(); ++strand) {
    ink_from_rank[colour_rank(*strand)] = ink += ink_of(view, *strand);
    // A dot of a folded grid holds the channels of the other views, which show them better.
    if (strand->from == strand->to && scene.layout.views.size() == 1)
      fills[strand->from] = rank_colour(colour_rank(*strand));
  }
  const auto pen_of = [&](const Strand& strand) -> Pen {
    const int rank = colour_rank(strand);
    const double allowed = std::clamp(45'000 / ink_from_rank[rank], 0.6, std::clamp(0.3 * view.radius, 2.6, 3.2));
    const double width = allowed * (rank < 0 ? 0.4 : 0.55 + 0.45 * rank / heat_steps);
    return {"channels", rank_colour(rank), width, has_arrows ? 0.5 * width + 0.9 : 0, has_arrows && rank >= 0};
  };
  const std::function tooltip_of = [&](const Strand& strand) {
    const std::string others =
        fmt::format(", the busiest of {}; mean {:.1f}%", strand.channels, 100 * strand.sum / strand.channels);
    return fmt::format("{}: {:.1f}%{}", topology.channel_name(strand.peak_channel), 100 * strand.peak,
                       strand.channels > 1 ? others : "");
  };
  scene.draw_lines(view, strands, pen_of, strands.size() <= 640 ? tooltip_of : nullptr);
  scene.draw_dots(view, fills);
}

std::string capacity_text(const Topology& topology) {
  if (topology.channels().empty()) return "none";
  const auto [least, most] = std::ranges::minmax(topology.channels(), {}, &Channel::capacity);
  const std::string from = least.capacity < most.capacity ? fmt::format("{:.4g} to ", least.capacity) : "";
  return fmt::format("{}{:.4g} flit{} per cycle", from, most.capacity, from.empty() && most.capacity == 1 ? "" : "s");
}

void draw_loads(charts::Canvas& canvas, const Topology& topology, const Layout& layout,
                std::span<const double> shares) {
  canvas.legend.push_back({"idle", charts::line_key(rank_colour(-1), 1.5)});
  Scene scene(canvas, topology, layout);
  bool has_arrows = true;
  bool merges_channels = false;
  bool fills_dots = false;
  for (const View& view : scene.layout.views) {
    const std::vector<Strand> strands = strands_of(topology, view, shares, Directions::apart);
    has_arrows &= has_room_for_arrows(view, strands);
    for (const Strand& strand : strands) {
      merges_channels |= strand.from != strand.to && strand.channels > 1;
      fills_dots |= strand.from == strand.to && layout.views.size() == 1;
    }
  }
  for (const View& view : scene.layout.views) {
    draw_loaded_view(scene, topology, view,
                     strands_of(topology, view, shares, has_arrows ? Directions::apart : Directions::together),
                     has_arrows);
  }
  scene.write_labels();
  add_colour_bar(canvas, "Load, as a share of capacity (" + capacity_text(topology) + ")", 100, "%");
  constexpr const char* meanings[2][2] = {
      {"A line shows the busier direction of its link.",
       "A line shows the busiest channel between its dots, in either direction."},
      {"Each arrow is one channel.", "An arrow shows the busiest channel between its dots."}};
  canvas.remarks.emplace_back(meanings[has_arrows][merges_channels]);
  if (fills_dots) canvas.remarks.emplace_back("A dot's colour shows the busiest channel inside it.");
  if (topology.parts().intact && merges_channels)
    canvas.remarks.emplace_back("A cross alone marks where some of the links failed.");
}

}  // namespace

Table channel_data(const Topology& topology, const std::map<std::string, std::span<const double>>& lists) {
  constexpr std::size_t most_channels = 5000;
  if (topology.channels().size() > most_channels) return {};
  Table table{.columns = {{"channel"}, {"class"}, {"capacity"}}};
  for (const auto& [key, values] : lists) table.columns.push_back({key});
  for (ChannelId id = 0; const Channel& channel : topology.channels()) {
    table.rows.push_back(
        {topology.channel_name(id), topology.parts().link_classes[channel.link_class], channel.capacity});
    for (const auto& [key, values] : lists) table.rows.back().emplace_back(values.empty() ? 0.0 : values[id]);
    ++id;
  }
  return table;
}

charts::Figure draw_network(const Topology& topology, std::span<const double> loads, const std::string& subject) {
  const auto draw = [topology, shares = shares_of(topology, loads), layout = lay_out(topology)](
                        charts::Canvas& canvas) { draw_loads(canvas, topology, layout, shares); };
  return charts::drawn({.title = "Channel loads", .subject = subject, .is_picture = true, .draw = draw},
                       channel_data(topology, {{"load", loads}}));
}

charts::Figure draw_load_histogram(const Topology& topology, std::span<const double> loads,
                                   const std::string& subject) {
  constexpr std::size_t most_colours = 8;
  constexpr int bins = 20;
  constexpr double percent = 100.0 / bins;
  const std::vector<std::string>& classes = topology.parts().link_classes;
  // A bin holds its lower edge, and the last one holds the full channels too.
  std::map<std::string, std::array<int, bins>> counts;
  double mean = 0;
  for (ChannelId id = 0; const double share : shares_of(topology, loads)) {
    const std::string& name = classes[topology.channels()[id++].link_class];
    ++counts[classes.size() > most_colours ? "link" : name]
            [static_cast<int>(std::min(share * bins + 1e-6, bins - 1.0))];
    mean += 100 * share / loads.size();
  }
  charts::Plot plot{
      "Histogram of channel loads", {.label = "Load (% of the channel's capacity)", .range = {{0, 100}}}, {"Channels"}};
  std::array<double, bins> totals{};
  for (const auto& [name, channels] : counts) {
    charts::Series& columns = plot.series_named(counts.size() > 1 ? name : "", charts::Series::Style::column);
    for (int bin = 0; bin < bins; ++bin) {
      const std::string label =
          fmt::format("{}, {}% to {}%: {}", name, bin * percent, (bin + 1) * percent, channels[bin]);
      columns.points.push_back({(bin + 0.5) * percent, totals[bin] += channels[bin], {}, label});
    }
  }
  charts::Figure figure = charts::draw_plot(plot);
  figure.subject = subject;
  figure.caption = fmt::format("The {} channels carry {:.3g}% of their capacity on average.", loads.size(), mean);
  return charts::drawn(figure, channel_data(topology, {{"load", loads}}));
}

}  // namespace loadline::pictures
