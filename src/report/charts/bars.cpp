#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/charts/charts.hpp"
#include "report/charts/marks.hpp"
#include "report/charts/scale.hpp"
#include "report/charts/surround.hpp"

namespace loadline::charts {
namespace {

constexpr double usual_bar_step = 15;
constexpr double group_gap = 10;
constexpr double name_line = 15;
constexpr double value_font = 10.5;

std::vector<std::string> distinct_names(std::span<const Bar> bars, std::string Bar::*member) {
  std::vector<std::string> names;
  for (const Bar& bar : bars) {
    if (std::ranges::find(names, bar.*member) == names.end()) names.push_back(bar.*member);
  }
  return names;
}

double bar_end(const Bar& bar) { return bar.spread ? std::max(bar.spread->high, bar.value) : bar.value; }

std::string value_text(const Bar& bar) {
  if (bar.is_saturated) return "saturated";
  if (!std::isfinite(bar.value)) return missing_text(bar.missing, false);
  const std::string value = fmt::format(fmt::runtime(std::abs(bar.value) < 999 ? "{:.3g}" : "{:.0f}"), bar.value);
  return bar.missing > 0 ? fmt::format("{} ({})", value, missing_text(bar.missing, true)) : value;
}

/// Bars at one size. The groups' names stand to their left, or above them where that would leave them too short.
class BarDrawing {
 public:
  BarDrawing(const Axis& axis, const std::vector<Bar>& bars, Palette& palette, Size size)
      : axis_(axis), bars_(bars), palette_(palette), size_(size), looks_(palette.looks_of(series_)) {
    double widest_name = 0;
    double widest_value = 0;
    for (const Bar& bar : bars) {
      widest_name = std::max(widest_name, text_width(shortened(bar.group)));
      if (std::isfinite(bar.value)) widest_value = std::max(widest_value, text_width(value_text(bar)));
    }
    names_above_ = widest_name > 0.3 * size.width;
    frame_.left = (names_above_ ? 0 : widest_name) + (series_.size() > 1 ? 32 : 18);
    frame_.right = size.width - std::clamp(widest_value * value_font / 12 + 8, 24.0, 0.4 * size.width);
  }

  std::string draw(const Figure& figure) {
    std::vector<std::string> remarks;
    if (std::ranges::any_of(bars_, &Bar::missing)) remarks.emplace_back(missing_remark);
    const auto is_cut = [&](const Bar& bar) { return bar.value > axis_.range->high || bar.value < axis_.range->low; };
    if (axis_.range && std::ranges::any_of(bars_, is_cut)) remarks.emplace_back("The axis cuts some bars off.");
    const Surround surround(figure, size_.width, legend(), remarks);
    const double axis_room = x_axis_room(axis_.label, frame_.right - frame_.left);
    frame_.top = surround.room_above();
    double between = 0;
    for (const std::string& group : groups_) between += group_gap + name_line * lines_above(group).size();
    const double room = size_.height - frame_.top - between - axis_room - surround.room_below();
    if (size_.height > 0 && !bars_.empty()) step_ = std::max(12.0, room / bars_.size());
    frame_.bottom = frame_.top + between + step_ * bars_.size();

    Svg svg = surround.draw(frame_.bottom + axis_room);
    std::vector<double> ends;
    for (const Bar& bar : bars_) ends.insert(ends.end(), {bar.value, bar_end(bar)});
    const Scale scale(axis_, ends, frame_.left, frame_.right);
    draw_x_axis(svg, frame_, scale, axis_.label);
    double top = frame_.top + group_gap / 2;
    for (const std::string& group : groups_) {
      for (const std::string& line : lines_above(group)) svg.text(frame_.left + 4, (top += name_line) - 4, line);
      const double group_top = top;
      for (const Bar& bar : bars_) {
        if (bar.group == group) draw_bar(svg, scale, bar, (top += step_) - step_ / 2);
      }
      if (!names_above_) {
        svg.text(frame_.left - (series_.size() > 1 ? 22 : 8), (group_top + top) / 2 + 4, shortened(group),
                 {{"text-anchor", "end"}});
      }
      top += group_gap;
    }
    return std::move(svg).finish();
  }

 private:
  std::vector<std::string> lines_above(const std::string& group) const {
    return wrapped(names_above_ ? shortened(group) : "", size_.width - frame_.left - 10);
  }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries;
    for (std::size_t at = 0; at < series_.size(); ++at) {
      if (series_[at].empty()) continue;
      entries.push_back(
          {series_[at], [look = looks_[at]](Svg& svg, double x, double y) { draw_marker(svg, x, y, look); }});
    }
    return entries;
  }

  void draw_bar(Svg& svg, const Scale& scale, const Bar& bar, double middle) const {
    const std::size_t look = looks_[std::ranges::find(series_, bar.series) - series_.begin()];
    // With no series, a bar must not wear the colour of something else.
    const auto own = bar.series.empty() ? palette_.known_look(bar.group) : look;
    const std::string colour = own ? series_colour(*own) : "#8796a5";
    if (series_.size() > 1) draw_marker(svg, frame_.left - 10, middle, look);
    double end = scale.pixel(0);
    if (std::isfinite(bar.value)) {
      const auto [left, right] = std::minmax({scale.pixel(0), scale.pixel(bar.value)});
      svg.shape("rect",
                {{"x", left},
                 {"y", middle - 0.43 * step_},
                 {"width", right - left},
                 {"height", 0.86 * step_},
                 {"fill", colour}},
                fmt::format("{} {}: {:.5g}", bar.group, bar.series, bar.value));
      end = std::max(right, scale.pixel(bar_end(bar)));
    }
    if (bar.spread && bar.spread->high > bar.spread->low) {
      const std::string whisker = fmt::format("M{:.1f} {:.1f}v7v-3.5H{:.1f}v-3.5v7", scale.pixel(bar.spread->low),
                                              middle - 3.5, scale.pixel(bar.spread->high));
      svg.shape("path", {{"d", whisker}, {"stroke", colour == "#000000" ? "#999" : "#000"}, {"fill", "none"}},
                fmt::format("{:.5g} to {:.5g}", bar.spread->low, bar.spread->high));
    }
    svg.text(end + 4, middle + 4, value_text(bar), {{"font-size", value_font}});
  }

  const Axis& axis_;
  const std::vector<Bar>& bars_;
  const Palette& palette_;
  Size size_;
  std::vector<std::string> groups_ = distinct_names(bars_, &Bar::group);
  std::vector<std::string> series_ = distinct_names(bars_, &Bar::series);
  std::vector<std::size_t> looks_;
  bool names_above_ = false;
  Frame frame_;
  double step_ = usual_bar_step;
};

}  // namespace

Figure draw_bars(const std::string& title, const std::string& axis_label, std::span<const Bar> bars) {
  return draw_bars_on(title, {axis_label}, bars);
}

Figure draw_bars_on(const std::string& title, const Axis& axis, std::span<const Bar> bars) {
  std::vector<Bar> shown(bars.begin(), bars.end());
  std::erase_if(shown,
                [](const Bar& bar) { return !std::isfinite(bar.value) && bar.missing == 0 && !bar.is_saturated; });
  Table data{.columns = {{"group"}, {"series"}, {axis.label}, {"low"}, {"high"}, {"missing"}, {"saturated"}}};
  for (const Bar& bar : shown) {
    data.rows.push_back({bar.group, bar.series, std::isfinite(bar.value) ? bar.value : Cell(),
                         bar.spread ? bar.spread->low : Cell(), bar.spread ? bar.spread->high : Cell(), bar.missing,
                         bar.is_saturated});
  }
  return make_figure(title, fmt::format("Each bar's length and number: {}.", axis.label), data,
                     [axis, shown](const Figure& figure, Palette& palette, Size size) {
                       return BarDrawing(axis, shown, palette, size).draw(figure);
                     });
}

}  // namespace loadline::charts
