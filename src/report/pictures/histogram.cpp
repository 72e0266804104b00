#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "report/charts/scale.hpp"
#include "report/pictures/pictures.hpp"
#include "report/pictures/sheet.hpp"

namespace loadline::pictures {
namespace {

constexpr std::size_t load_bins = 20;
constexpr double bin_percent = 100.0 / load_bins;

struct ClassCounts {
  std::string name;
  std::array<std::uint32_t, load_bins> channels{};
};

/// A bin holds its lower edge, and the last one holds the full channels too.
std::vector<ClassCounts> count_by_class(const Topology& topology, std::span<const double> loads) {
  constexpr std::size_t most_colours = 8;
  std::vector<ClassCounts> classes;
  for (const std::string& name : topology.parts().link_classes) classes.push_back({name});
  if (classes.size() > most_colours) classes = {{"link"}};
  for (ChannelId id = 0; id < loads.size(); ++id) {
    const Channel& channel = topology.channels()[id];
    const auto bin = static_cast<std::size_t>(std::clamp(loads[id] / channel.capacity, 0.0, 1.0) * load_bins + 1e-6);
    ++classes[classes.size() == 1 ? 0 : channel.link_class].channels[std::min(bin, load_bins - 1)];
  }
  std::erase_if(classes, [](const ClassCounts& counts) { return std::ranges::max(counts.channels) == 0; });
  return classes;
}

void draw_stacks(charts::Svg& svg, const charts::Frame& frame, const std::vector<ClassCounts>& classes) {
  std::array<double, load_bins> totals{};
  for (const ClassCounts& counts : classes)
    std::ranges::transform(totals, counts.channels, totals.begin(), std::plus());
  const charts::Scale x({}, std::array{0.0, 100.0}, frame.left, frame.right);
  const charts::Scale y({}, std::array{std::max(2.0, std::ranges::max(totals))}, frame.bottom, frame.top);
  draw_y_axis(svg, frame, y, "Channels");
  draw_x_axis(svg, frame, x, "Load (% of the channel's capacity)");
  for (std::size_t bin = 0; bin < load_bins; ++bin) {
    const double left = x.pixel(bin * bin_percent) + 1;
    const double width = x.pixel(bin_percent) - frame.left - 2;
    double below = 0;
    for (std::size_t index = 0; index < classes.size(); ++index) {
      const std::uint32_t count = classes[index].channels[bin];
      if (count == 0) continue;
      const double top = y.pixel(below + count);
      svg.shape(
          "rect",
          {{"x", left},
           {"y", top},
           {"width", width},
           {"height", y.pixel(below) - top},
           {"fill", charts::series_colour(index)}},
          fmt::format("{}, {}% to {}%: {}", classes[index].name, bin * bin_percent, (bin + 1) * bin_percent, count));
      below += count;
    }
    // The few busiest channels matter most, and their column may be too low to see.
    const std::string total = fmt::format("{:.0f}", below);
    if (below > 0 && charts::text_width(total) * 10 / 12 < width + 2)
      svg.text(left + width / 2, y.pixel(below) - 4, total, {{"text-anchor", "middle"}, {"font-size", 10}});
  }
}

}  // namespace

charts::Figure draw_load_histogram(const Topology& topology, std::span<const double> loads,
                                   const std::string& subject) {
  ensure(loads.size() == topology.channels().size(), "a histogram needs one load for each channel");
  double mean = 0;
  for (ChannelId id = 0; id < loads.size(); ++id) mean += loads[id] / topology.channels()[id].capacity / loads.size();
  const std::string caption =
      fmt::format("The {} channels carry {:.3g}% of their capacity on average.", loads.size(), 100 * mean);
  const auto compose = [classes = count_by_class(topology, loads), caption](double width) -> Sheet {
    const charts::Frame frame{76, width - 24, 20, is_narrow(width) ? 200.0 : 320.0};
    const std::size_t keys = classes.size() > 1 ? classes.size() : 0;
    const auto draw = [=](charts::Svg& svg) {
      draw_stacks(svg, frame, classes);
      for (std::size_t index = 0; index < keys; ++index) {
        const double top = frame.bottom + 46 + 18 * index;
        svg.shape(
            "rect",
            {{"x", frame.left}, {"y", top}, {"width", 12}, {"height", 12}, {"fill", charts::series_colour(index)}});
        svg.text(frame.left + 18, top + 10, charts::shortened(classes[index].name));
      }
    };
    return {frame.bottom + 46 + 18 * keys, caption, draw};
  };
  return draw_sheet("Histogram of channel loads", subject, channel_data(topology, {{"load", loads}}), compose);
}

}  // namespace loadline::pictures
