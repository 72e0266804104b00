#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "report/charts/charts.hpp"
#include "report/charts/marks.hpp"
#include "report/charts/scale.hpp"
#include "report/charts/surround.hpp"
#include "report/charts/tags.hpp"

namespace loadline::charts {
namespace {

using Style = Series::Style;

constexpr const char* neutral_colour = "#555";
constexpr double saturated_strip = 26;  ///< Above the frame, where no value can be read off.
constexpr double least_frame_height = 90;
constexpr std::size_t most_front_names = 4;  ///< More are numbered, and named in the legend.
constexpr std::size_t most_tags = 60;

bool is_marked(const Series& series) { return series.style == Style::line || series.style == Style::dots; }
bool is_joined(const Series& series) { return series.style != Style::dots && series.style != Style::column; }

/// The points before the first saturated one.
std::span<const PlotPoint> unsaturated(const Series& series) {
  return {series.points.begin(), std::ranges::find_if(series.points, &PlotPoint::is_saturated)};
}

Svg::Attributes stroke_of(Style style, std::size_t look) {
  return {{"stroke", style == Style::front ? neutral_colour : series_colour(look)},
          {"stroke-width", style == Style::front ? 1 : 1.8},
          {"stroke-dasharray", style == Style::curve ? "2 2.5" : "none"},
          {"fill", "none"}};
}

Svg::Attributes limit_stroke(std::optional<std::size_t> look) {
  return {{"stroke", look ? series_colour(*look) : neutral_colour}, {"stroke-dasharray", "6 5"}, {"stroke-width", 1.2}};
}

std::vector<double> values_on(const Plot& plot, bool on_x) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    const auto points = unsaturated(series);
    for (const PlotPoint& point : points) {
      values.push_back(on_x ? point.x : point.y);
      if (!on_x && point.spread) values.insert(values.end(), {point.spread->low, point.spread->high});
    }
    if (on_x && points.size() < series.points.size()) values.push_back(series.points[points.size()].x);
    if (on_x && series.style == Style::column && points.size() > 1) {
      const double half = (points[1].x - points[0].x) / 2;
      values.insert(values.end(), {points.front().x - half, points.back().x + half});
    }
  }
  for (const MarkedLimit& limit : plot.limits) {
    if (limit.on_x == on_x) values.push_back(limit.value);
  }
  return values;
}

/// The look of each of a plot's colour numbers.
std::map<std::size_t, std::size_t> looks_in(const Plot& plot, Palette& palette) {
  std::vector<std::size_t> numbers;
  std::vector<std::string> names;
  const auto add = [&](std::size_t number, const std::string& name) {
    if (std::ranges::count(numbers, number) > 0) return;
    numbers.push_back(number);
    names.push_back(name);
  };
  for (std::size_t at = 0; at < plot.series.size(); ++at) {
    if (plot.series[at].style != Style::front) add(plot.series[at].colour.value_or(at), plot.series[at].name);
  }
  for (const MarkedLimit& limit : plot.limits) {
    if (limit.colour) add(*limit.colour, limit.label);
  }
  std::map<std::size_t, std::size_t> looks;
  for (std::size_t at = 0; const std::size_t look : palette.looks_of(names)) looks[numbers[at++]] = look;
  return looks;
}

/// Draws what lies inside the axes, and gathers what the caption must say of it.
class Painter {
 public:
  Painter(Svg& svg, const Frame& frame, const Scale& x, const Scale& y)
      : svg_(svg), frame_(frame), x_(x), y_(y), tags_(svg, frame) {}

  void draw_series(const Series& series, std::size_t look, bool numbers_front) {
    const auto points = unsaturated(series);
    if (is_joined(series)) draw_line(series, look);
    if (series.style == Style::column) draw_columns(points, look);
    for (std::size_t number = 1; const PlotPoint& point : points) {
      if (series.style == Style::front) tag(point, numbers_front ? std::to_string(number++) : shortened(point.label));
      if (is_marked(series)) draw_point(point, series.name, look);
    }
    if (points.size() < series.points.size()) draw_saturation(series, look);
  }

  void draw_limit(const MarkedLimit& limit, std::optional<std::size_t> look) {
    const Scale& scale = limit.on_x ? x_ : y_;
    if (!scale.holds(limit.value)) return;
    const double at = scale.pixel(limit.value);
    const Frame ends = limit.on_x ? Frame{at, at, frame_.top, frame_.bottom} : Frame{frame_.left, frame_.right, at, at};
    const std::string text = fmt::format("{}: {:.4g}", shortened(limit.label), limit.value);
    Svg::Attributes dashes = limit_stroke(look);
    dashes.emplace_back("stroke-dashoffset", 4.0 * limits_drawn_++);  // Lines that coincide show in turn.
    svg_.line(ends.left, ends.top, ends.right, ends.bottom, dashes, text);
    tags_.avoid_line(ends.left, ends.top, ends.right, ends.bottom);
    if (look) {
      marks_.add({ends.right, ends.bottom, *look, text});
    } else {
      limit_tags_.push_back({text, at, limit.on_x});
    }
  }

  /// Returns the remarks.
  std::vector<std::string> finish() && {
    for (const Mark& mark : marks_.all()) {
      if (mark.is_pale) svg_.open("g", {{"opacity", 0.4}});
      draw_marker(svg_, mark.x, mark.y, mark.look, mark.tooltip, mark.ring);
      if (mark.is_pale) svg_.close();
      tags_.avoid_mark(mark.x, mark.y, mark.radius());
    }
    std::vector<std::string> unwritten;
    for (const auto& [text, pixel, upright] : limit_tags_) {
      if (!tags_.write_along(upright, pixel, text)) unwritten.push_back(text);
    }
    for (std::size_t count = 0; const auto& [text, x, y, in_words] : point_tags_) {
      if (++count > most_tags || !tags_.write_near(x, y, text)) unwritten.push_back(in_words);
    }
    bool is_crowded = false;
    for (const Mark& mark : marks_.all()) {
      if (mark.points == 1) continue;
      is_crowded |=
          marks_.all().size() > most_tags || !tags_.write_near(mark.x, mark.y, fmt::format("×{}", mark.points));
    }
    std::vector<std::string> remarks;
    if (has_saturated_) remarks.emplace_back("A curve ends at its first saturated run, marked above the frame (sat.).");
    if (std::ranges::any_of(marks_.all(), &Mark::ring)) remarks.emplace_back("Outlines go round points that coincide.");
    if (is_crowded) remarks.emplace_back("A mark may stand for several points.");
    if (has_missing_) remarks.emplace_back(missing_remark);
    if (outside_ > 0) remarks.push_back(fmt::format("Points beyond the axes: {}.", outside_));
    if (const std::size_t count = unwritten.size(); count > 8) {
      unwritten.resize(8);
      unwritten.back() = fmt::format("and {} more, which the data lists", count - 7);
    }
    if (!unwritten.empty()) remarks.push_back("Not labelled: " + joined(unwritten, "; ") + ".");
    return remarks;
  }

 private:
  bool has_place(const PlotPoint& point) const { return x_.allows(point.x) && y_.allows(point.y); }

  void tag(const PlotPoint& point, const std::string& text, const std::string& owner = {}) {
    if (!x_.holds(point.x) || (y_.allows(point.y) && !y_.holds(point.y))) return;
    point_tags_.push_back({text, x_.pixel(point.x), y_.allows(point.y) ? y_.pixel(point.y) : frame_.bottom,
                           fmt::format("{}{} at {}", owner, text, x_.text(point.x))});
  }

  /// Adds the part of a straight line that lies in the frame (Liang and Barsky).
  void add_segment(std::string& path, const PlotPoint& from, const PlotPoint& to) {
    const double x = x_.unbounded_pixel(from.x);
    const double y = y_.unbounded_pixel(from.y);
    const double across = x_.unbounded_pixel(to.x) - x;
    const double down = y_.unbounded_pixel(to.y) - y;
    double first = 0;
    double last = 1;
    const std::pair<double, double> sides[] = {
        {-across, x - frame_.left}, {across, frame_.right - x}, {-down, y - frame_.top}, {down, frame_.bottom - y}};
    for (const auto& [toward, room] : sides) {
      if (toward < 0) first = std::max(first, room / toward);
      if (toward > 0) last = std::min(last, room / toward);
      if (toward == 0 && room < -0.01) return;
    }
    if (first > last || !std::isfinite(across + down)) return;
    const Frame ends{x + first * across, x + last * across, y + first * down, y + last * down};
    const std::string start = fmt::format("{:.1f} {:.1f}", ends.left, ends.top);
    if (!path.ends_with("L" + start)) path += "M" + start;
    path += fmt::format("L{:.1f} {:.1f}", ends.right, ends.bottom);
    tags_.avoid_line(ends.left, ends.top, ends.right, ends.bottom);
  }

  /// A point with no value leaves a gap.
  void draw_line(const Series& series, std::size_t look) {
    const auto points = unsaturated(series);
    std::string path;
    for (std::size_t at = 1; at < points.size(); ++at) {
      if (!has_place(points[at - 1]) || !has_place(points[at])) continue;
      const bool steps = series.style == Style::front;
      const PlotPoint corner{steps ? points[at].x : points[at - 1].x, points[at - 1].y};
      if (steps) add_segment(path, points[at - 1], corner);
      add_segment(path, corner, points[at]);
    }
    Svg::Attributes attributes = stroke_of(series.style, look);
    attributes.emplace_back("d", path);
    svg_.shape("path", attributes, series.name);
  }

  void draw_point(const PlotPoint& point, const std::string& name, std::size_t look) {
    if (point.missing > 0) {
      const std::string& own_name = point.label.empty() ? name : point.label;
      const std::string owner = own_name.empty() ? "" : shortened(own_name) + ": ";
      const bool has_value = y_.allows(point.y);
      tag(point, (has_value ? "" : owner) + missing_text(point.missing, has_value), has_value ? owner : "");
      has_missing_ = true;
    }
    if (!x_.holds(point.x) || !y_.holds(point.y)) {
      outside_ += std::isfinite(point.x + point.y) ? 1 : 0;
      return;
    }
    const double x = x_.pixel(point.x);
    if (point.spread && point.spread->high > point.spread->low) {
      const double low = y_.pixel(point.spread->low);
      const double high = y_.pixel(point.spread->high);
      svg_.shape("path", {{"d", fmt::format("M{:.1f} {:.1f}h6h-3V{:.1f}h-3h6", x - 3, low, high)},
                          {"stroke", series_colour(look)},
                          {"fill", "none"}});
      tags_.avoid_line(x, low, x, high);
    }
    marks_.add({x, y_.pixel(point.y), look,
                fmt::format("{} ({}, {:.5g})", point.label.empty() ? name : point.label, x_.text(point.x), point.y),
                point.is_pale});
  }

  void draw_saturation(const Series& series, std::size_t look) {
    const auto before = unsaturated(series);
    const double load = series.points[before.size()].x;
    if (!x_.holds(load)) return;
    const double y = frame_.top - saturated_strip / 2 - 3;
    if (!std::exchange(has_saturated_, true)) svg_.text(frame_.left - 9, y + 4, "sat.", {{"text-anchor", "end"}});
    // Latency has no bound here, so the line is upright. A slope would suggest values that it does not have.
    const double foot = !before.empty() && has_place(before.back()) ? y_.pixel(before.back().y) : frame_.top;
    svg_.line(x_.pixel(load), foot, x_.pixel(load), y, {{"stroke", series_colour(look)}, {"stroke-dasharray", "1 3"}});
    if (is_marked(series))
      marks_.add({x_.pixel(load), y, look, fmt::format("{} is saturated at {:.5g}", series.name, load)});
  }

  void draw_columns(std::span<const PlotPoint> points, std::size_t look) {
    const double width = points.size() > 1 ? x_.pixel(points[1].x) - x_.pixel(points[0].x) : 20;
    for (const PlotPoint& point : points) {
      if (point.y <= 0 || !has_place(point)) continue;
      svg_.shape("rect",
                 {{"x", x_.pixel(point.x) - width / 2},
                  {"y", y_.pixel(point.y)},
                  {"width", std::max(1.0, width - 1)},
                  {"height", frame_.bottom - y_.pixel(point.y)},
                  {"fill", series_colour(look)}},
                 point.label);
      tags_.avoid_line(x_.pixel(point.x), y_.pixel(point.y), x_.pixel(point.x), frame_.bottom);
    }
  }

  struct PointTag {
    std::string text;
    double x;
    double y;
    std::string in_words;  ///< For the caption, if there is no room.
  };
  struct LimitTag {
    std::string text;
    double pixel;
    bool upright;
  };

  Svg& svg_;
  Frame frame_;
  const Scale& x_;
  const Scale& y_;
  Tags tags_;
  Marks marks_;
  std::vector<PointTag> point_tags_;
  std::vector<LimitTag> limit_tags_;
  int limits_drawn_ = 0;
  std::size_t outside_ = 0;
  bool has_missing_ = false;
  bool has_saturated_ = false;
};

/// One plot at one size.
class PlotDrawing {
 public:
  PlotDrawing(const Plot& plot, const Figure& figure, Palette& palette, Size size)
      : plot_(plot), figure_(figure), size_(size), looks_(looks_in(plot, palette)) {}

  /// The remarks take room from the frame, which can change them.
  std::string draw() {
    std::string svg;
    std::vector<std::string> remarks;
    for (int round = 0; round < 4; ++round) {
      const std::vector<std::string> assumed = remarks;
      std::tie(svg, remarks) = draw_with(assumed);
      if (remarks == assumed) break;
    }
    return svg;
  }

 private:
  std::size_t look_of(const Series& series) const {
    return series.style == Style::front ? 0 : looks_.at(series.colour.value_or(&series - plot_.series.data()));
  }
  std::optional<std::size_t> look_of(const MarkedLimit& limit) const {
    return limit.colour ? std::optional(looks_.at(*limit.colour)) : std::nullopt;
  }
  bool numbers_front(const Series& series) const {
    return series.style == Style::front && (series.points.size() > most_front_names || size_.width < 500);
  }

  std::vector<LegendEntry> legend() const {
    std::vector<LegendEntry> entries;
    for (const Series& series : plot_.series) {
      if (series.name.empty()) continue;
      entries.push_back({series.name, [&, look = look_of(series)](Svg& svg, double x, double y) {
                           if (is_joined(series)) svg.line(x - 11, y, x + 11, y, stroke_of(series.style, look));
                           if (is_marked(series) || series.style == Style::column) draw_marker(svg, x, y, look);
                         }});
      for (std::size_t at = 0; numbers_front(series) && at < series.points.size(); ++at) {
        entries.push_back({series.points[at].label, [at](Svg& svg, double x, double y) {
                             svg.text(x, y + 4, std::to_string(at + 1), {{"text-anchor", "middle"}});
                           }});
      }
    }
    for (const MarkedLimit& limit : plot_.limits) {
      if (!limit.colour || std::ranges::count(entries, limit.label, &LegendEntry::text) > 0) continue;
      const bool is_shared = std::ranges::count(plot_.limits, limit.label, &MarkedLimit::label) > 1;
      entries.push_back({limit.label, [look = is_shared ? std::nullopt : look_of(limit)](Svg& svg, double x, double y) {
                           svg.line(x - 9, y, x + 9, y, limit_stroke(look));
                         }});
    }
    return entries;
  }

  Frame frame_within(const Surround& surround) const {
    const auto saturates = [](const Series& series) { return unsaturated(series).size() < series.points.size(); };
    const Scale x(plot_.x, values_on(plot_, true), 0, 1);
    const Scale y(plot_.y, values_on(plot_, false), 0, 1);
    Frame frame{.right = size_.width - std::max(14.0, x.widest_tick() / 2 + 4),
                .top = surround.room_above() + (std::ranges::any_of(plot_.series, saturates) ? saturated_strip : 0)};
    // Each axis's label wraps at the length that the other leaves.
    for (int round = 0; round < 3; ++round) {
      const double below = x_axis_room(plot_.x.label, frame.right - frame.left) + surround.room_below();
      const double height = size_.height > 0 ? size_.height - below - frame.top : 160 + 0.2 * size_.width;
      frame.bottom = frame.top + std::max(least_frame_height, height);
      frame.left = std::min(y_axis_room(y, plot_.y.label, frame.bottom - frame.top), size_.width / 2);
    }
    return frame;
  }

  std::pair<std::string, std::vector<std::string>> draw_with(const std::vector<std::string>& remarks) const {
    const Surround surround(figure_, size_.width, legend(), remarks);
    const Frame frame = frame_within(surround);
    Svg svg = surround.draw(frame.bottom + x_axis_room(plot_.x.label, frame.right - frame.left));
    const Scale x(plot_.x, values_on(plot_, true), frame.left, frame.right);
    const Scale y(plot_.y, values_on(plot_, false), frame.bottom, frame.top);
    draw_y_axis(svg, frame, y, plot_.y.label);
    draw_x_axis(svg, frame, x, plot_.x.label);
    Painter painter(svg, frame, x, y);
    for (const Series& series : plot_.series) painter.draw_series(series, look_of(series), numbers_front(series));
    for (const MarkedLimit& limit : plot_.limits) painter.draw_limit(limit, look_of(limit));
    std::vector<std::string> found = std::move(painter).finish();
    return {std::move(svg).finish(), std::move(found)};
  }

  const Plot& plot_;
  const Figure& figure_;
  Size size_;
  std::map<std::size_t, std::size_t> looks_;
};

Table plot_data(const Plot& plot) {
  Table table{
      .columns = {
          {"series"}, {plot.x.label}, {plot.y.label}, {"low"}, {"high"}, {"missing"}, {"saturated"}, {"label"}}};
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      const bool has_value = std::isfinite(point.y) && !point.is_saturated;
      const bool has_spread = has_value && point.spread;
      table.rows.push_back({series.name, point.x, has_value ? point.y : Cell(), has_spread ? point.spread->low : Cell(),
                            has_spread ? point.spread->high : Cell(), point.missing, point.is_saturated, point.label});
    }
  }
  for (const MarkedLimit& limit : plot.limits) {
    std::vector<Cell>& row = table.rows.emplace_back(table.columns.size());
    row.front() = limit.label;
    row[limit.on_x ? 1 : 2] = limit.value;
    for (std::size_t at = plot.series.size(); at-- > 0;) {
      if (limit.colour == plot.series[at].colour.value_or(at)) row.back() = plot.series[at].name;
    }
  }
  return table;
}

}  // namespace

Figure draw_plot(const Plot& plot) {
  return make_figure(plot.title, fmt::format("{} against {}.", plot.y.label, plot.x.label), plot_data(plot),
                     [plot](const Figure& figure, Palette& palette, Size size) {
                       return PlotDrawing(plot, figure, palette, size).draw();
                     });
}

}  // namespace loadline::charts
