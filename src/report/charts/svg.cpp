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

Attribute::Attribute(const char* key, double number) : name(key), value(fmt::format("{:.6g}", number)) {}

Svg::Svg(double width, double height, std::string_view title, double centimetres) {
  const auto length = [&](double pixels) {
    return centimetres > 0 ? fmt::format("{:.4g}cm", pixels * centimetres / width) : fmt::format("{:.6g}", pixels);
  };
  open("svg", {{"xmlns", "http://www.w3.org/2000/svg"},
               {"width", length(width)},
               {"height", length(height)},
               {"viewBox", fmt::format("0 0 {:.6g} {:.6g}", width, height)},
               {"role", "img"},
               {"aria-label", title},
               {"font-family", "Helvetica, Arial, sans-serif"},
               {"font-size", 12}});
  shape("rect", {{"width", width}, {"height", height}, {"fill", "#fff"}});
}

void Svg::open(const char* name, const Attributes& attributes) {
  markup_.append("<").append(name);
  for (const Attribute& attribute : attributes) markup_ += fmt::format(" {}=\"{}\"", attribute.name, attribute.value);
  markup_ += '>';
  open_.push_back(name);
}

void Svg::close() {
  markup_.append("</").append(open_.back()).append(">\n");
  open_.pop_back();
}

void Svg::shape(const char* name, const Attributes& attributes, std::string_view tooltip) {
  open(name, attributes);
  if (!tooltip.empty()) markup_.append("<title>").append(escaped(tooltip)).append("</title>");
  close();
}

void Svg::line(double x1, double y1, double x2, double y2, Attributes attributes, std::string_view tooltip) {
  attributes.insert(attributes.begin(), {{"x1", x1}, {"y1", y1}, {"x2", x2}, {"y2", y2}});
  shape("line", attributes, tooltip);
}

void Svg::text(double x, double y, std::string_view content, Attributes attributes) {
  attributes.insert(attributes.begin(), {{"x", x}, {"y", y}});
  open("text", attributes);
  markup_ += escaped(content);
  close();
}

std::string Svg::finish() && {
  while (!open_.empty()) close();
  return std::move(markup_);
}

}  // namespace loadline::charts
