#include "report/charts/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>

namespace loadline::charts {

std::string escaped(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  // An XML reader refuses a whole picture for one byte that is not UTF-8.
  for (const char letter : boost::locale::conv::utf_to_utf<char>(std::string(text))) {
    if (letter == '<' || letter == '>' || letter == '&' || letter == '"' || letter == '\'') {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      const bool banned_in_xml = static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t';
      safe += banned_in_xml ? '?' : letter;
    }
  }
  return safe;
}

std::string series_colour(std::size_t index) {
  static constexpr const char* colours[] = {"#0072b2", "#d55e00", "#009e73", "#e69f00",
                                            "#cc79a7", "#56b4e9", "#000000", "#999999"};
  return colours[index % std::size(colours)];
}

std::string heat_colour(double share) {
  static constexpr double stops[][3] = {{240, 228, 120}, {94, 201, 98}, {33, 145, 140}, {59, 82, 139}, {68, 1, 84}};
  constexpr std::size_t last = std::size(stops) - 1;
  const double position = (share > 0 ? std::min(share, 1.0) : 0) * last;
  const std::size_t below = std::min(static_cast<std::size_t>(position), last - 1);
  const auto part = [&](int index) {
    return std::lround(std::lerp(stops[below][index], stops[below + 1][index], position - below));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", part(0), part(1), part(2));
}

std::string coordinates(Point point) {
  return fmt::format("{:g} {:g}", std::round(10 * point.x) / 10, std::round(10 * point.y) / 10);
}

Attribute::Attribute(const char* key, double number)
    : name(key), value(fmt::format("{:g}", std::round(100 * number) / 100)) {}

void Svg::start(const char* name, const Attributes& attributes) {
  markup.append("<").append(name);
  for (const Attribute& attribute : attributes) markup += fmt::format(" {}=\"{}\"", attribute.name, attribute.value);
  markup += '>';
}

void Svg::shape(const char* name, const Attributes& attributes, std::string_view tooltip) {
  start(name, attributes);
  markup += fmt::format("{}</{}>\n", tooltip.empty() ? "" : "<title>" + escaped(tooltip) + "</title>", name);
}

void Svg::path(const std::string& course, Attributes attributes, std::string_view tooltip) {
  if (std::ranges::count(attributes, std::string_view("fill"), &Attribute::name) == 0)
    attributes.emplace_back("fill", "none");
  attributes.emplace_back("d", course);
  if (!course.empty()) shape("path", attributes, tooltip);
}

void Svg::line(Point from, Point to, Attributes attributes, std::string_view tooltip) {
  attributes.insert(attributes.begin(), {{"x1", from.x}, {"y1", from.y}, {"x2", to.x}, {"y2", to.y}});
  shape("line", attributes, tooltip);
}

void Svg::rectangle(Box box, Attributes attributes, std::string_view tooltip) {
  attributes.insert(
      attributes.begin(),
      {{"x", box.left}, {"y", box.top}, {"width", box.right - box.left}, {"height", box.bottom - box.top}});
  shape("rect", attributes, tooltip);
}

void Svg::text(Point at, std::string_view content, const char* anchor, Attributes attributes) {
  if (content.empty()) return;
  attributes.insert(attributes.begin(), {{"x", at.x}, {"y", at.y}, {"text-anchor", anchor}});
  start("text", attributes);
  markup += escaped(content) + "</text>\n";
}

void Svg::upright_text(Point at, std::string_view content, Attributes attributes) {
  attributes.emplace_back("transform", "rotate(-90)");
  text(right_of(at), content, "middle", std::move(attributes));
}

}  // namespace loadline::charts
