#include "report/charts/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace loadline::charts {
namespace {

constexpr std::string_view grid_colour = "#e3e3e3";
constexpr std::string_view axis_colour = "#444";

constexpr double label_line = 14;

/// Every how-manyth tick has room for its number.
std::size_t tick_stride(const Scale& scale, double room) {
  const auto ticks = scale.ticks();
  double least = HUGE_VAL;
  for (std::size_t at = 1; at < ticks.size(); ++at) {
    least = std::min(least, std::abs(scale.pixel(ticks[at]) - scale.pixel(ticks[at - 1])));
  }
  return static_cast<std::size_t>(std::clamp(std::ceil(room / least), 1.0, 100.0));
}

}  // namespace

double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= rough * (1 - 1e-9)) return digit * power;
  }
  return 10 * power;
}

Scale::Scale(const Axis& axis, std::span<const double> values, double first_pixel, double last_pixel)
    : log_(axis.log || axis.in_bytes), in_bytes_(axis.in_bytes), first_pixel_(first_pixel), last_pixel_(last_pixel) {
  std::vector<double> shown;
  for (const double value : values) {
    if (allows(value)) shown.push_back(std::min(value, axis.most.value_or(value)));
  }
  if (!log_ && axis.from_zero) shown.push_back(0);
  if (shown.empty()) shown.push_back(1);
  if (axis.range) shown = {axis.range->low, axis.range->high};
  const auto [least, most] = std::ranges::minmax(shown);
  if (in_bytes_) {
    choose_byte_ticks(least, most);
  } else if (log_) {
    choose_log_ticks(least, most);
  } else {
    const auto is_whole = [](double value) { return value == std::round(value); };
    choose_linear_ticks(least, most, most > 1 && !axis.range && std::ranges::all_of(shown, is_whole));
  }
  range_ = axis.range.value_or(Spread{ticks_.front(), ticks_.back()});
  std::erase_if(ticks_, [&](double tick) { return !holds(tick); });
  if (ticks_.size() < 2) ticks_ = {range_.low, range_.high};
}

void Scale::choose_linear_ticks(double least, double most, bool whole) {
  if (most - least <= 1e-9 * std::abs(most)) most = least + std::max(std::abs(least) / 10, least == 0 ? 1.0 : 0.0);
  const double step = std::max(round_step((most - least) / 7), whole ? 1.0 : 0.0);
  const auto last = std::llround(std::ceil(most / step - 1e-6));
  for (auto tick = std::llround(std::floor(least / step + 1e-6)); tick <= last; ++tick) ticks_.push_back(tick * step);
}

void Scale::choose_log_ticks(double least, double most) {
  const auto first = std::lround(std::floor(std::log10(least) + 1e-9));
  const auto last = std::max(first + 1, std::lround(std::ceil(std::log10(most) - 1e-9)));
  if (last - first > 3) {
    const auto stride = (last - first + 7) / 8;
    for (auto power = first; power < last + stride; power += stride) ticks_.push_back(std::pow(10, power));
    return;
  }
  for (auto power = first; power <= last; ++power) {
    for (const double digit : {1, 2, 5}) {
      const double tick = digit * std::pow(10, power);
      if (tick <= least) ticks_.clear();
      if (ticks_.size() < 2 || ticks_.back() < most) ticks_.push_back(tick);
    }
  }
}

void Scale::choose_byte_ticks(double least, double most) {
  const auto first = std::lround(std::floor(std::log2(least)));
  const auto last = std::max(first + 1, std::lround(std::ceil(std::log2(most))));
  const auto stride = (last - first + 7) / 8;
  for (auto power = first; power < last + stride; power += stride) ticks_.push_back(std::exp2(power));
}

bool Scale::allows(double value) const { return std::abs(value) < 1e300 && (!log_ || value > 0); }

bool Scale::holds(double value) const {
  const double slack = 1e-6 * (position(range_.high) - position(range_.low));
  return allows(value) && position(value) >= position(range_.low) - slack &&
         position(value) <= position(range_.high) + slack;
}

double Scale::position(double value) const { return log_ ? std::log(value) : value; }

double Scale::pixel(double value) const { return unbounded_pixel(std::clamp(value, range_.low, range_.high)); }

double Scale::unbounded_pixel(double value) const {
  const double first = position(range_.low);
  return std::lerp(first_pixel_, last_pixel_, (position(value) - first) / (position(range_.high) - first));
}

std::string Scale::text(double value) const { return in_bytes_ ? bytes_text(value) : fmt::format("{:.7g}", value); }

double Scale::widest_tick() const {
  double width = 0;
  for (const double tick : ticks_) width = std::max(width, text_width(text(tick)));
  return width;
}

double x_axis_room(const std::string& label, double length) { return 26 + label_line * wrapped(label, length).size(); }

double y_axis_room(const Scale& scale, const std::string& label, double length) {
  return 24 + label_line * wrapped(label, length).size() + std::max(22.0, scale.widest_tick());
}

void draw_x_axis(Svg& svg, const Frame& frame, const Scale& scale, const std::string& label) {
  const std::size_t stride = tick_stride(scale, scale.widest_tick() + 8);
  for (std::size_t at = 0; const double tick : scale.ticks()) {
    const double x = scale.pixel(tick);
    svg.line(x, frame.top, x, frame.bottom, {{"stroke", grid_colour}});
    if (at++ % stride == 0) svg.text(x, frame.bottom + 19, scale.text(tick), {{"text-anchor", "middle"}});
  }
  svg.line(frame.left, frame.top, frame.left, frame.bottom, {{"stroke", axis_colour}});
  svg.line(frame.left, frame.bottom, frame.right, frame.bottom, {{"stroke", axis_colour}});
  double y = frame.bottom + 22;
  for (const std::string& line : wrapped(label, frame.right - frame.left)) {
    svg.text((frame.left + frame.right) / 2, y += label_line, line, {{"text-anchor", "middle"}});
  }
}

void draw_y_axis(Svg& svg, const Frame& frame, const Scale& scale, const std::string& label) {
  const std::size_t stride = tick_stride(scale, 15);
  for (std::size_t at = 0; const double tick : scale.ticks()) {
    const double y = scale.pixel(tick);
    svg.line(frame.left, y, frame.right, y, {{"stroke", grid_colour}});
    if (at++ % stride == 0) svg.text(frame.left - 9, y + 4, scale.text(tick), {{"text-anchor", "end"}});
  }
  double x = 5;
  for (const std::string& line : wrapped(label, frame.bottom - frame.top)) {
    svg.text(-(frame.top + frame.bottom) / 2, x += label_line, line,
             {{"text-anchor", "middle"}, {"transform", "rotate(-90)"}});
  }
}

}  // namespace loadline::charts
