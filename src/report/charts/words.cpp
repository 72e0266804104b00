#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/charts/svg.hpp"

namespace loadline::charts {
namespace {

bool continues_letter(char byte) { return (byte & 0xc0) == 0x80; }

double letter_width(char letter) {
  const auto is_among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
  if (continues_letter(letter)) return 0;
  if ((letter & 0x80) != 0 || is_among("mMW%@")) return 11.8;
  if (is_among("ijlI.,:;!|' ")) return 3.5;
  if (is_among("ftr()[]/-")) return 4.4;
  return (letter >= 'A' && letter <= 'Z') || is_among("w=+<>&#") ? 8.8 : 7;
}

/// How many of the bytes go on the first line.
std::size_t first_line_length(std::string_view text, double width) {
  std::size_t fitting = 0;
  for (double used = 0; fitting < text.size(); ++fitting) {
    used += letter_width(text[fitting]);
    if (used > width && fitting > 0 && !continues_letter(text[fitting])) break;
  }
  if (fitting == text.size()) return fitting;
  if (const std::size_t space = text.rfind(' ', fitting); space != std::string_view::npos && space > 0) return space;
  const std::size_t comma = text.find_last_of(",:/", fitting - 1);
  return comma != std::string_view::npos ? comma + 1 : fitting;
}

}  // namespace

double text_width(std::string_view text, double size) {
  double width = 0;
  for (const char letter : text) width += letter_width(letter);
  return width * size / 12;
}

std::vector<std::string> wrapped(std::string_view text, double width) {
  std::vector<std::string> lines;
  for (std::string_view rest : split(text, '\n')) {
    while (!(rest = trimmed(rest)).empty()) {
      rest.remove_prefix(lines.emplace_back(rest.substr(0, first_line_length(rest, width))).size());
    }
  }
  return lines;
}

std::string shortened(const std::string& text, std::size_t start, std::size_t end) {
  if (text.size() <= start + end + 3) return text;
  const auto start_of_letter = [&](std::size_t at) {
    while (at > 0 && continues_letter(text[at])) --at;
    return at;
  };
  return text.substr(0, start_of_letter(start)) + "..." + text.substr(start_of_letter(text.size() - end));
}

std::string bytes_text(double bytes) {
  static constexpr const char* units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < std::size(units); ++unit) bytes /= 1024;
  return fmt::format("{:.5g} {}", bytes, units[unit]);
}

}  // namespace loadline::charts
