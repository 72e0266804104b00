#include "report/pictures/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace loadline::pictures {
namespace {

std::string sheet_svg(const charts::Figure& figure, const Sheet& sheet, double width) {
  constexpr double line_height = 16;
  constexpr double title_line = 19;
  const auto lines_of = [&](const std::string& text, double size) {
    return charts::wrapped(figure.is_bare ? "" : text, (width - sheet_margin) * 12 / size);
  };
  const auto title = lines_of(figure.title, 17);
  const auto subject = lines_of(figure.subject, 12);
  const auto caption = lines_of(sheet.caption, 12);
  const double top = (figure.is_bare ? 6 : 19) + title_line * title.size() + line_height * subject.size();
  const double bottom = std::ceil(top + sheet.height);
  charts::Svg svg(width, bottom + line_height * caption.size() + 14, figure.title + ". " + figure.subject,
                  figure.centimetres ? figure.centimetres->width : 0);
  const auto write = [&](const std::vector<std::string>& lines, double y) {
    for (const std::string& line : lines) {
      svg.text(sheet_margin, y += line_height, line, {{"fill", quiet_ink}, {"font-size", 11.5}});
    }
  };
  double y = 5;
  for (const std::string& line : title)
    svg.text(sheet_margin, y += title_line, line, {{"font-size", 15}, {"font-weight", "bold"}});
  write(subject, y + 3);
  svg.open("g", {{"transform", fmt::format("translate(0 {})", top)}});
  sheet.draw(svg);
  svg.close();
  write(caption, bottom);
  return std::move(svg).finish();
}

}  // namespace

charts::Figure draw_sheet(const std::string& title, const std::string& subject, const Table& data,
                          const std::function<Sheet(double width)>& compose) {
  std::ostringstream csv;
  if (!data.rows.empty()) write_csv(csv, data);
  const Sheet sheet = compose(sheet_width);
  charts::Figure figure{
      .title = title, .caption = sheet.caption, .subject = subject, .data = csv.str(), .is_picture = true};
  figure.svg = sheet_svg(figure, sheet, sheet_width);
  figure.draw = [compose](const charts::Figure& own, charts::Palette& /*palette*/, charts::Size size) {
    return sheet_svg(own, compose(size.width), size.width);
  };
  return figure;
}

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

int heat_step(double share) { return std::lround(std::clamp(share, 0.0, 1.0) * heat_steps); }

void draw_colour_bar(charts::Svg& svg, Point corner, const std::string& label, double most, std::string_view unit) {
  constexpr double step_width = 7;
  svg.text(corner.x, corner.y + 12, label);
  svg.open("g", {{"shape-rendering", "crispEdges"}, {"stroke-width", 12}});
  for (int step = 0; step <= heat_steps; ++step) {
    const std::string path = fmt::format("M{}h{}", coordinates(corner + Point{step * step_width, 25}), step_width);
    svg.shape("path", {{"d", path}, {"stroke", charts::heat_colour(1.0 * step / heat_steps)}});
  }
  svg.close();
  for (int quarter = 0; quarter <= 4; ++quarter) {
    const double x = corner.x + step_width * (0.5 + quarter * heat_steps / 4.0);
    svg.line(x, corner.y + 31, x, corner.y + 35, {{"stroke", quiet_ink}});
    svg.text(x, corner.y + 47, fmt::format("{:.3g}{}", most * quarter / 4, quarter > 0 ? unit : ""),
             {{"text-anchor", "middle"}, {"font-size", 11}});
  }
}

std::string coordinates(Point point) {
  return fmt::format("{:g} {:g}", std::round(10 * point.x) / 10, std::round(10 * point.y) / 10);
}

}  // namespace loadline::pictures
