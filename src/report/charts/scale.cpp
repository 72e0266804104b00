#include "report/charts/scale.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace loadline::charts {
namespace {

constexpr std::string_view grid_colour = "#e3e3e3";

std::vector<double> linear_ticks(double least, double most, bool whole) {
  if (most - least <= 1e-9 * std::abs(most)) most = least + std::max(std::abs(least) / 10, least == 0 ? 1.0 : 0.0);
  const double step = std::max(round_step((most - least) / 7), whole ? 1.0 : 0.0);
  const auto last = std::llround(std::ceil(most / step - 1e-6));
  std::vector<double> ticks;
  for (auto tick = std::llround(std::floor(least / step + 1e-6)); tick <= last; ++tick) ticks.push_back(tick * step);
  return ticks;
}

/// Powers of `base`, and over a few powers of ten also twice and five times each.
std::vector<double> log_ticks(double least, double most, double base) {
  const auto first = std::lround(std::floor(std::log(least) / std::log(base) + 1e-9));
  const auto last = std::max(first + 1, std::lround(std::ceil(std::log(most) / std::log(base) - 1e-9)));
  const auto stride = (last - first + 7) / 8;
  std::vector<double> ticks;
  for (auto power = first; power < last + stride; power += stride) {
    for (const double digit : base == 10 && last - first <= 3 ? std::vector{1, 2, 5} : std::vector{1}) {
      const double tick = digit * std::pow(base, power);
      if (tick <= least) ticks.clear();
      if (ticks.size() < 2 || ticks.back() < most) ticks.push_back(tick);
    }
  }
  return ticks;
}

/// Calls `draw` with each tick's pixel and its text, which is empty where it would crowd the others.
void for_each_tick(const Scale& scale, double room, const std::function<void(double, const std::string&)>& draw) {
  double least = HUGE_VAL;
  for (std::size_t at = 1; at < scale.ticks.size(); ++at) {
    least = std::min(least, std::abs(scale.pixel(scale.ticks[at]) - scale.pixel(scale.ticks[at - 1])));
  }
  const auto stride = static_cast<std::size_t>(std::clamp(std::ceil(room / least), 1.0, 100.0));
  for (std::size_t at = 0; const double tick : scale.ticks)
    draw(scale.pixel(tick), at++ % stride == 0 ? scale.text(tick) : "");
}

}  // namespace

double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= rough * (1 - 1e-9)) return digit * power;
  }
  return 10 * power;
}

Scale::Scale(Axis of, std::span<const double> values) : axis(std::move(of)) {
  axis.log |= axis.in_bytes;
  std::vector<double> shown;
  for (const double value : values) {
    if (allows(value)) shown.push_back(std::min(value, axis.most.value_or(value)));
  }
  if (!axis.log && axis.from_zero) shown.push_back(0);
  if (shown.empty()) shown.push_back(1);
  if (axis.range) shown = {axis.range->low, axis.range->high};
  const auto [least, most] = std::ranges::minmax(shown);
  const bool whole = most > 1 && !axis.range && std::ranges::all_of(shown, [](double x) { return x == std::round(x); });
  ticks = axis.log ? log_ticks(least, most, axis.in_bytes ? 2 : 10) : linear_ticks(least, most, whole);
  if (!axis.range) axis.range = {ticks.front(), ticks.back()};
  std::erase_if(ticks, [&](double tick) { return !holds(tick); });
  if (ticks.size() < 2) ticks = {axis.range->low, axis.range->high};
}

double Scale::share(double value) const {
  const auto [low, high] = *axis.range;
  return axis.log ? std::log(std::max(value, 0.0) / low) / std::log(high / low) : (value - low) / (high - low);
}

std::string Scale::text(double value) const { return axis.in_bytes ? bytes_text(value) : fmt::format("{:.7g}", value); }

double Scale::widest_tick() const {
  double width = 0;
  for (const double tick : ticks) width = std::max(width, text_width(text(tick)));
  return width;
}

void Scale::draw_below(Svg& svg, const Box& frame) const {
  for_each_tick(*this, widest_tick() + 8, [&](double x, const std::string& number) {
    svg.line({x, frame.top}, {x, frame.bottom}, {{"stroke", grid_colour}});
    svg.text({x, frame.bottom + 19}, number, "middle");
  });
  svg.path(fmt::format("M{}V{:.1f}H{:.1f}", coordinates({frame.left, frame.top}), frame.bottom, frame.right),
           {{"stroke", "#444"}});
  Point at{(frame.left + frame.right) / 2, frame.bottom + 22};
  for (const std::string& line : label_lines()) svg.text(at = at + Point{0, 14}, line, "middle");
}

void Scale::draw_beside(Svg& svg, const Box& frame) const {
  for_each_tick(*this, 15, [&](double y, const std::string& number) {
    svg.line({frame.left, y}, {frame.right, y}, {{"stroke", grid_colour}});
    svg.text({frame.left - 9, y + 4}, number, "end");
  });
  Point at{5, (frame.top + frame.bottom) / 2};
  for (const std::string& line : label_lines()) svg.upright_text(at = at + Point{14, 0}, line);
}

std::string missing_text(std::size_t missing, bool has_value) {
  return fmt::format("{}{} missing", has_value ? "" : "no result, ", missing);
}

}  // namespace loadline::charts
