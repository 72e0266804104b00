#include "report/charts/surround.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text.hpp"

namespace loadline::charts {
namespace {

constexpr double edge = 10;
constexpr double title_font = 13;
constexpr double small_font = 11;
constexpr double title_line = 17;
constexpr double small_line = 14;
constexpr double legend_line = 16;
constexpr double key_room = 28;

}  // namespace

Surround::Surround(const Figure& figure, double width, std::vector<LegendEntry> legend,
                   const std::vector<std::string>& remarks)
    : figure_(figure), width_(width) {
  constexpr double boldness = 1.1;
  const double room = width - 2 * edge;
  if (!figure.is_bare) {
    title_ = wrapped(figure.title, room * 12 / (title_font * boldness));
    subject_ = wrapped(figure.subject, room * 12 / small_font);
    caption_ = wrapped(figure.caption + " " + joined(remarks, " "), room * 12 / small_font);
  }

  const auto width_of = [](const LegendEntry& entry) { return key_room + text_width(shortened(entry.text)) + 8; };
  double total = 0;
  for (const LegendEntry& entry : legend) total += width_of(entry);
  // One row if that holds them all, and else columns, of which a long entry takes several.
  const double column = room / std::max(1.0, std::floor(room / 110));
  double x = edge;
  double y = 0;
  for (LegendEntry& entry : legend) {
    const double step = total <= room ? width_of(entry) : column * std::ceil(width_of(entry) / column);
    if (x > edge && x + step > width) std::tie(x, y) = std::pair(edge, legend_height_);
    auto lines = wrapped(shortened(entry.text), room - key_room);
    legend_height_ = std::max(legend_height_, y + legend_line * std::max<std::size_t>(lines.size(), 1));
    legend_.push_back({std::move(entry), std::move(lines), x, y});
    x += step;
  }
}

double Surround::room_above() const {
  return (figure_.is_bare ? 10 : 22) + title_line * title_.size() + small_line * subject_.size();
}

double Surround::room_below() const { return legend_height_ + small_line * caption_.size() + 17; }

Svg Surround::draw(double bottom) const {
  Svg svg(width_, bottom + room_below(), figure_.title, figure_.centimetres ? figure_.centimetres->width : 0);
  double y = 3;
  const auto write_small = [&](const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      svg.text(edge, y += small_line, line, {{"font-size", small_font}, {"fill", "#555"}});
    }
  };
  for (const std::string& line : title_) {
    svg.text(edge, y += title_line, line, {{"font-size", title_font}, {"font-weight", "bold"}});
  }
  y += 1;
  write_small(subject_);
  for (const Placed& placed : legend_) {
    y = bottom + 3 + placed.y;
    placed.entry.draw_key(svg, placed.x + 11, y + 12);
    for (const std::string& line : placed.lines) svg.text(placed.x + key_room, y += legend_line, line);
  }
  y = bottom + legend_height_ + 8;
  write_small(caption_);
  return svg;
}

std::string missing_text(std::size_t missing, bool has_value) {
  return has_value ? fmt::format("{} missing", missing) : fmt::format("no result, {} missing", missing);
}

}  // namespace loadline::charts
