#include <fmt/core.h>

#include <algorithm>

#include "report/charts/scale.hpp"

namespace loadline::charts {
namespace {

constexpr double usual_bar_step = 15;
constexpr double group_gap = 10;
constexpr double name_line = 15;
constexpr double value_font = 10.5;

std::vector<std::string> distinct_names(std::span<const Bar> bars, std::string Bar::*member) {
  std::vector<std::string> names;
  for (const Bar& bar : bars) {
    if (std::ranges::count(names, bar.*member) == 0) names.push_back(bar.*member);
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

void draw_bar(Svg& svg, const Scale& scale, const Bar& bar, double middle, double step, const std::string& colour) {
  double end = scale.pixel(0);
  if (std::isfinite(bar.value)) {
    const auto [left, right] = std::minmax({scale.pixel(0), scale.pixel(bar.value)});
    svg.rectangle({left, right, middle - 0.43 * step, middle + 0.43 * step}, {{"fill", colour}},
                  fmt::format("{} {}: {:.5g}", bar.group, bar.series, bar.value));
    end = std::max(right, scale.pixel(bar_end(bar)));
  }
  if (const auto [low, high] = bar.spread.value_or(Spread()); high > low) {
    svg.path(fmt::format("M{}v7v-3.5H{:.1f}v-3.5v7", coordinates({scale.pixel(low), middle - 3.5}), scale.pixel(high)),
             {{"stroke", colour == "#000000" ? "#999" : "#000"}}, fmt::format("{:.5g} to {:.5g}", low, high));
  }
  svg.text({end + 4, middle + 4}, value_text(bar), "start", {{"font-size", value_font}});
}

/// The groups' names stand to the left of the bars, or above them where that would leave the bars too short.
void draw_bar_chart(Canvas& canvas, const Axis& axis, const std::vector<Bar>& bars) {
  const std::vector<std::string> groups = distinct_names(bars, &Bar::group);
  const std::vector<std::string> series = distinct_names(bars, &Bar::series);
  const std::vector<std::size_t> looks = canvas.palette.looks_of(series);
  double widest_name = 0;
  double widest_value = 0;
  std::vector<double> ends;
  for (const Bar& bar : bars) {
    widest_name = std::max(widest_name, text_width(shortened(bar.group)));
    if (std::isfinite(bar.value)) widest_value = std::max(widest_value, text_width(value_text(bar), value_font));
    ends.insert(ends.end(), {bar.value, bar_end(bar)});
  }
  const bool names_above = widest_name > 0.3 * canvas.width;
  const double marker_room = series.size() > 1 ? 22 : 8;
  Scale scale(axis, ends);
  const double left = scale.first_pixel = (names_above ? 0 : widest_name) + marker_room + 10;
  scale.last_pixel = canvas.width - std::clamp(widest_value + 8, 24.0, 0.4 * canvas.width);
  const auto lines_above = [&](const std::string& group) {
    return wrapped(names_above ? shortened(group) : "", canvas.width - left - 10);
  };
  double between = 0;
  for (const std::string& group : groups) between += group_gap + name_line * lines_above(group).size();
  const double step = canvas.room && !bars.empty()
                          ? std::max(12.0, (*canvas.room - between - scale.room_below()) / bars.size())
                          : usual_bar_step;
  scale.draw_below(canvas, {left, scale.last_pixel, 0, between + step * bars.size()});
  canvas.height = between + step * bars.size() + scale.room_below();

  for (double top = -group_gap / 2; const std::string& group : groups) {
    top += group_gap;
    for (const std::string& line : lines_above(group)) canvas.text({left + 4, (top += name_line) - 4}, line);
    const double group_top = top;
    for (const Bar& bar : bars) {
      if (bar.group != group) continue;
      const double middle = (top += step) - step / 2;
      const std::size_t look = looks[std::ranges::find(series, bar.series) - series.begin()];
      if (series.size() > 1) draw_marker(canvas, {{left - 10, middle}, look});
      // With no series, a bar must not wear the colour of something else.
      const auto own = bar.series.empty() ? canvas.palette.known_look(bar.group) : look;
      draw_bar(canvas, scale, bar, middle, step, own ? series_colour(*own) : "#8796a5");
    }
    if (!names_above) canvas.text({left - marker_room, (group_top + top) / 2 + 4}, shortened(group), "end");
  }
  for (std::size_t at = 0; at < series.size(); ++at) {
    if (series[at].empty()) continue;
    canvas.legend.push_back({series[at], [look = looks[at]](Svg& svg, Point key) { draw_marker(svg, {key, look}); }});
  }
  if (std::ranges::any_of(bars, &Bar::missing)) canvas.remarks.emplace_back(missing_remark);
  const auto is_cut = [&](const Bar& bar) { return scale.allows(bar.value) && !scale.holds(bar.value); };
  if (std::ranges::any_of(bars, is_cut)) canvas.remarks.emplace_back("The axis cuts some bars off.");
}

}  // namespace

Figure draw_bars(const std::string& title, const std::string& axis_label, std::vector<Bar> bars,
                 std::optional<Spread> range) {
  std::erase_if(bars,
                [](const Bar& bar) { return !std::isfinite(bar.value) && bar.missing == 0 && !bar.is_saturated; });
  Table data{.columns = {{"group"}, {"series"}, {axis_label}, {"low"}, {"high"}, {"missing"}, {"saturated"}}};
  for (const Bar& bar : bars) {
    data.rows.push_back({bar.group, bar.series, std::isfinite(bar.value) ? bar.value : Cell(),
                         bar.spread ? bar.spread->low : Cell(), bar.spread ? bar.spread->high : Cell(), bar.missing,
                         bar.is_saturated});
  }
  const auto draw = [=](Canvas& canvas) { draw_bar_chart(canvas, {.label = axis_label, .range = range}, bars); };
  return drawn({.title = title, .caption = "Each bar's length and number: " + axis_label + ".", .draw = draw}, data);
}

}  // namespace loadline::charts
