#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "report/charts/scale.hpp"
#include "report/charts/tags.hpp"

namespace loadline::charts {
namespace {

using Style = Series::Style;

constexpr double saturated_strip = 26;  ///< Above the frame, where no value can be read off.
constexpr double least_frame_height = 90;
constexpr std::size_t most_front_names = 4;  ///< More are numbered, and named in the legend.
constexpr std::size_t most_tags = 60;

bool is_marked(Style style) { return style == Style::line || style == Style::dots; }
bool is_joined(Style style) { return style != Style::dots && style != Style::column; }

/// The points before the first saturated one.
std::span<const PlotPoint> unsaturated(const Series& series) {
  return {series.points.begin(), std::ranges::find_if(series.points, &PlotPoint::is_saturated)};
}
bool saturates(const Series& series) { return std::ranges::any_of(series.points, &PlotPoint::is_saturated); }

Svg::Attributes stroke_of(Style style, std::size_t look) {
  return {{"stroke", style == Style::front ? quiet_ink : series_colour(look)},
          {"stroke-width", style == Style::front ? 1 : 1.8},
          {"stroke-dasharray", style == Style::curve ? "2 2.5" : "none"}};
}

/// Lines that coincide show in turn, if each has its own `turn`.
Svg::Attributes limit_stroke(std::optional<std::size_t> look, double turn = 0) {
  return {{"stroke", look ? series_colour(*look) : quiet_ink},
          {"stroke-dasharray", "6 5"},
          {"stroke-dashoffset", 4 * turn},
          {"stroke-width", 1.2}};
}

Scale scale_of(const Plot& plot, bool on_x) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      if (on_x) values.push_back(point.x);
      if (point.is_saturated) break;
      const auto [low, high] = point.spread.value_or(Spread{point.y, point.y});
      if (!on_x) values.insert(values.end(), {point.y, low, high});
    }
  }
  for (const MarkedLimit& limit : plot.limits) {
    if (limit.on_x == on_x) values.push_back(limit.value);
  }
  return {on_x ? plot.x : plot.y, values};
}

/// Draws one plot at one size. Its series all have their colour numbers.
class Painter {
 public:
  Painter(const Plot& plot, Canvas& canvas) : plot_(plot), canvas_(canvas) {}

  void draw() {
    y_.draw_beside(canvas_, frame_);
    x_.draw_below(canvas_, frame_);
    canvas_.height = frame_.bottom + x_.room_below();
    if (frame_.top > 0) canvas_.text({frame_.left - 9, saturated_strip / 2 + 1}, "sat.", "end");
    choose_looks();
    for (const Series& series : plot_.series) draw_series(series, looks_[*series.colour]);
    for (const MarkedLimit& limit : plot_.limits) draw_limit(limit);
    for (const Mark& mark : marks_.all()) {
      draw_marker(canvas_, mark);
      tags_.avoid_mark(mark.at, mark.radius());
    }
    if (frame_.top > 0) remark("A curve ends at its first saturated run, marked above the frame (sat.).");
    if (std::ranges::any_of(marks_.all(), &Mark::ring)) remark("Outlines go round points that coincide.");
    if (outside_ > 0) remark(fmt::format("Points beyond the axes: {}.", outside_));
    write_tags();
  }

 private:
  /// A text that waits until everything that it must avoid is drawn.
  struct Tag {
    std::string text;
    std::string in_words;  ///< For the caption, if there is no room.
    Point near;
    std::vector<Point> instead;  ///< If not empty, the places that it may take.
  };

  Box fit_frame() {
    const double top = y_.last_pixel = std::ranges::any_of(plot_.series, saturates) ? saturated_strip : 0;
    x_.last_pixel = canvas_.width - std::max(14.0, x_.widest_tick() / 2 + 4);
    // Each axis's label wraps at the length that the other leaves.
    for (int round = 0; round < 3; ++round) {
      const double height = canvas_.room ? *canvas_.room - x_.room_below() - top : 160 + 0.2 * canvas_.width;
      y_.first_pixel = top + std::max(least_frame_height, height);
      x_.first_pixel = std::min(y_.room_beside(), canvas_.width / 2);
    }
    return {x_.first_pixel, x_.last_pixel, top, y_.first_pixel};
  }

  /// A colour number looks like the first series or limit that has it.
  void choose_looks() {
    std::vector<std::string> names;
    const auto add = [&](std::optional<std::size_t> colour, const std::string& name) {
      if (colour && looks_.try_emplace(*colour, names.size()).second) names.push_back(name);
    };
    for (const Series& series : plot_.series)
      add(series.style == Style::front ? std::nullopt : series.colour, series.name);
    for (const MarkedLimit& limit : plot_.limits) add(limit.colour, limit.label);
    const std::vector<std::size_t> chosen = canvas_.palette.looks_of(names);
    for (auto& [colour, look] : looks_) look = chosen[look];
  }

  void remark(const std::string& sentence) {
    if (std::ranges::count(canvas_.remarks, sentence) == 0) canvas_.remarks.push_back(sentence);
  }
  bool has_place(const PlotPoint& point) const { return x_.allows(point.x) && y_.allows(point.y); }
  Point pixel(const PlotPoint& point) const {
    return {x_.pixel(point.x), y_.allows(point.y) ? y_.pixel(point.y) : frame_.bottom};
  }

  void tag(const PlotPoint& point, const std::string& text, const std::string& owner = {}) {
    if (!x_.holds(point.x) || (y_.allows(point.y) && !y_.holds(point.y))) return;
    waiting_.push_back({text, fmt::format("{}{} at {}", owner, text, x_.text(point.x)), pixel(point)});
  }

  void draw_series(const Series& series, std::size_t look) {
    const auto draw_key = [style = series.style, look](Svg& svg, Point at) {
      if (is_joined(style)) svg.line(at - Point{11, 0}, at + Point{11, 0}, stroke_of(style, look));
      if (is_marked(style)) draw_marker(svg, {at, look});
      if (style == Style::column)
        svg.rectangle({at.x - 6, at.x + 6, at.y - 6, at.y + 6}, {{"fill", series_colour(look)}});
    };
    if (!series.name.empty()) canvas_.legend.push_back({series.name, draw_key});
    const auto points = unsaturated(series);
    if (is_joined(series.style)) draw_line(series, look);
    if (series.style == Style::column) draw_columns(points, look);
    if (series.style == Style::front) name_front(points);
    if (is_marked(series.style))
      std::ranges::for_each(points, [&](auto& point) { draw_point(point, series.name, look); });
    if (saturates(series)) draw_saturation(series, look);
  }

  void name_front(std::span<const PlotPoint> points) {
    const bool numbers = points.size() > most_front_names || canvas_.width < 500;
    for (std::size_t count = 0; const PlotPoint& point : points) {
      const std::string text = numbers ? std::to_string(++count) : shortened(point.label);
      tag(point, text);
      if (!numbers) continue;
      canvas_.legend.push_back({point.label, [text](Svg& svg, Point at) {
                                  svg.text(at + Point{0, 4}, text, "middle");
                                }});
    }
  }

  /// Adds the part of a straight line that lies in the frame (Liang and Barsky).
  void add_segment(std::string& path, const PlotPoint& from, const PlotPoint& to) {
    const Point start{x_.share(from.x), y_.share(from.y)};
    const Point way = Point{x_.share(to.x), y_.share(to.y)} - start;
    double first = 0;
    double last = 1;
    for (const auto& [toward, room] :
         {Point{-way.x, start.x}, {way.x, 1 - start.x}, {-way.y, start.y}, {way.y, 1 - start.y}}) {
      if (toward < 0) first = std::max(first, room / toward);
      if (toward > 0) last = std::min(last, room / toward);
      if (toward == 0 && room < -1e-6) return;
    }
    if (first > last || !std::isfinite(way.x + way.y)) return;
    const auto at = [&](double along) -> Point {
      const Point share = start + along * way;
      return {std::lerp(frame_.left, frame_.right, share.x), std::lerp(frame_.bottom, frame_.top, share.y)};
    };
    if (!path.ends_with("L" + coordinates(at(first)))) path += "M" + coordinates(at(first));
    path += "L" + coordinates(at(last));
    tags_.avoid_line(at(first), at(last));
  }

  /// A point with no value leaves a gap.
  void draw_line(const Series& series, std::size_t look) {
    const auto points = unsaturated(series);
    const bool steps = series.style == Style::front;
    std::string path;
    for (std::size_t at = 1; at < points.size(); ++at) {
      if (!has_place(points[at - 1]) || !has_place(points[at])) continue;
      const PlotPoint corner{steps ? points[at].x : points[at - 1].x, points[at - 1].y};
      if (steps) add_segment(path, points[at - 1], corner);
      add_segment(path, corner, points[at]);
    }
    canvas_.path(path, stroke_of(series.style, look), series.name);
  }

  void draw_point(const PlotPoint& point, const std::string& series_name, std::size_t look) {
    const std::string& name = point.label.empty() ? series_name : point.label;
    if (point.missing > 0) {
      const std::string owner = name.empty() ? "" : shortened(name) + ": ";
      const bool has_value = y_.allows(point.y);
      tag(point, (has_value ? "" : owner) + missing_text(point.missing, has_value), has_value ? owner : "");
      remark(missing_remark);
    }
    if (!x_.holds(point.x) || !y_.holds(point.y)) {
      outside_ += std::isfinite(point.x + point.y) ? 1 : 0;
      return;
    }
    if (const auto [low, high] = point.spread.value_or(Spread()); high > low) {
      const Point foot = pixel({point.x, low});
      canvas_.path(fmt::format("M{}m-3 0h6h-3V{:.1f}h-3h6", coordinates(foot), y_.pixel(high)),
                   {{"stroke", series_colour(look)}});
      tags_.avoid_line(foot, pixel({point.x, high}));
    }
    marks_.add({pixel(point), look, fmt::format("{} ({}, {:.5g})", name, x_.text(point.x), point.y), point.is_pale});
  }

  void draw_saturation(const Series& series, std::size_t look) {
    const auto before = unsaturated(series);
    const double load = series.points[before.size()].x;
    if (!x_.holds(load)) return;
    const Point top{x_.pixel(load), saturated_strip / 2 - 3};
    // Latency has no bound here, so the line is upright. A slope would suggest values that it does not have.
    const double foot = !before.empty() && has_place(before.back()) ? y_.pixel(before.back().y) : frame_.top;
    canvas_.line({top.x, foot}, top, {{"stroke", series_colour(look)}, {"stroke-dasharray", "1 3"}});
    if (is_marked(series.style)) marks_.add({top, look, fmt::format("{} is saturated at {:.5g}", series.name, load)});
  }

  void draw_columns(std::span<const PlotPoint> points, std::size_t look) {
    const double half = points.size() > 1 ? std::max(1.0, x_.pixel(points[1].x) - x_.pixel(points[0].x) - 1) / 2 : 10;
    for (const PlotPoint& point : points) {
      const Point foot = pixel({point.x, column_tops_[point.x]});
      if (point.y <= column_tops_[point.x]) continue;
      canvas_.rectangle({foot.x - half, foot.x + half, y_.pixel(point.y), foot.y}, {{"fill", series_colour(look)}},
                        point.label);
      tags_.avoid_line(pixel(point), foot);
      column_tops_[point.x] = point.y;
    }
  }

  void draw_limit(const MarkedLimit& limit) {
    const auto look = limit.colour ? std::optional(looks_[*limit.colour]) : std::nullopt;
    if (look && std::ranges::count(canvas_.legend, limit.label, &LegendEntry::text) == 0) {
      const bool is_shared = std::ranges::count(plot_.limits, limit.label, &MarkedLimit::label) > 1;
      canvas_.legend.push_back(
          {limit.label, [dashes = limit_stroke(is_shared ? std::nullopt : look)](Svg& svg, Point at) {
             svg.line(at - Point{9, 0}, at + Point{9, 0}, dashes);
           }});
    }
    if (!(limit.on_x ? x_ : y_).holds(limit.value)) return;
    const Point from =
        limit.on_x ? Point{x_.pixel(limit.value), frame_.top} : Point{frame_.left, y_.pixel(limit.value)};
    const Point to = limit.on_x ? Point{from.x, frame_.bottom} : Point{frame_.right, from.y};
    const std::string text = fmt::format("{}: {:.4g}", shortened(limit.label), limit.value);
    canvas_.line(from, to, limit_stroke(look, &limit - plot_.limits.data()), text);
    tags_.avoid_line(from, to);
    if (look) return marks_.add({to, *look, text});
    const Point aside = limit.on_x ? Point{text_width(text, TagStyle().size) / 2 + 4, 0} : Point{0, 9};
    Tag& along = *waiting_.insert(waiting_.begin(), {text, text});
    for (int step = 10; step < length(to - from); step += 14) {
      for (const double side : {-1, 1}) along.instead.push_back(from + step * unit(to - from) + side * aside);
    }
  }

  void write_tags() {
    std::vector<std::string> unwritten;
    for (std::size_t count = 0; const auto& [text, in_words, near, instead] : waiting_) {
      const bool is_written = ++count <= most_tags &&
                              (instead.empty() ? tags_.write_near(near, text) : tags_.write(instead, text).has_value());
      if (!is_written) unwritten.push_back(in_words);
    }
    // The rare values matter most, and their columns may be too low to see.
    for (const auto& [x, top] : column_tops_) {
      if (top > 0) tags_.write({pixel({x, top}) - Point{0, 8}}, cell_text(top));
    }
    for (const Mark& mark : marks_.all()) {
      if (mark.points > 1 &&
          (marks_.all().size() > most_tags || !tags_.write_near(mark.at, fmt::format("×{}", mark.points))))
        remark("A mark may stand for several points.");
    }
    if (const std::size_t count = unwritten.size(); count > 8) {
      unwritten.resize(8);
      unwritten.back() = fmt::format("and {} more, which the data lists", count - 7);
    }
    if (!unwritten.empty()) remark("Not labelled: " + joined(unwritten, "; ") + ".");
  }

  const Plot& plot_;
  Canvas& canvas_;
  Scale x_ = scale_of(plot_, true);
  Scale y_ = scale_of(plot_, false);
  Box frame_ = fit_frame();
  Tags tags_{canvas_, frame_};
  std::map<std::size_t, std::size_t> looks_;  ///< By colour number.
  std::map<double, double> column_tops_;      ///< By x.
  Marks marks_;
  std::vector<Tag> waiting_;
  std::size_t outside_ = 0;
};

Table plot_data(const Plot& plot) {
  Table table;
  table.columns = {{"series"}, {plot.x.label}, {plot.y.label}, {"low"},
                   {"high"},   {"missing"},    {"saturated"},  {"label"}};
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      const bool has_value = std::isfinite(point.y) && !point.is_saturated;
      const bool has_spread = has_value && point.spread;
      table.rows.push_back({series.name, point.x, has_value ? point.y : Cell(), has_spread ? point.spread->low : Cell(),
                            has_spread ? point.spread->high : Cell(), point.missing, point.is_saturated, point.label});
    }
  }
  for (const MarkedLimit& limit : plot.limits) {
    const auto owner = std::ranges::find(plot.series, limit.colour, &Series::colour);
    table.rows.push_back({limit.label,
                          limit.on_x ? limit.value : Cell(),
                          limit.on_x ? Cell() : limit.value,
                          {},
                          {},
                          {},
                          {},
                          owner != plot.series.end() ? owner->name : Cell()});
  }
  return table;
}

}  // namespace

Figure draw_plot(Plot plot) {
  for (std::size_t at = 0; at < plot.series.size(); ++at) plot.series[at].colour = plot.series[at].colour.value_or(at);
  const auto draw = [plot](Canvas& canvas) { Painter(plot, canvas).draw(); };
  return drawn({.title = plot.title, .caption = plot.y.label + " against " + plot.x.label + ".", .draw = draw},
               plot_data(plot));
}

Series& Plot::series_named(const std::string& name, Series::Style style) {
  const auto found = std::ranges::find(series, name, &Series::name);
  return found != series.end() ? *found : series.emplace_back(Series{name, {}, style});
}

}  // namespace loadline::charts
