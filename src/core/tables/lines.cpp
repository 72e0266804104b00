#include "core/tables/lines.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "core/error.hpp"

namespace loadline {

bool Lines::next() {
  if (rest_.empty()) return false;
  const auto end = std::ranges::find_if(rest_, [](char letter) { return letter == '\n' || letter == '\r'; });
  line_ = rest_.substr(0, end - rest_.begin());
  rest_.remove_prefix(line_.size());
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  ++number_;
  return true;
}

std::vector<std::string_view> words(std::string_view line) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  std::vector<std::string_view> found;
  for (auto start = std::ranges::find_if_not(line, is_blank); start != line.end();) {
    const auto end = std::find_if(start, line.end(), is_blank);
    found.emplace_back(start, end);
    start = std::find_if_not(end, line.end(), is_blank);
  }
  return found;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = boost::locale::conv::utf_to_utf<char>(std::string(text.substr(0, longest)));
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  std::ranges::replace_if(shown, is_control, ' ');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

bool is_decoded(std::string_view text) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  constexpr char32_t substitute = 0x1A;
  constexpr char32_t replacement = 0xFFFD;
  for (auto next = text.begin(); next != text.end();) {
    const auto letter = Utf8::decode(next, text.end());
    if (!boost::locale::utf::is_valid_codepoint(letter) || letter == substitute || letter == replacement) return false;
  }
  return true;
}

void require_text(std::string_view name, std::string_view bytes) {
  constexpr char newest_pickle = 5;
  if (bytes.size() > 1 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= newest_pickle) {
    refuse("{}: this is a Python pickle; load it in Python and pass the object, or save it as GraphML or CSV", name);
  }
  if (bytes.find('\0') != std::string_view::npos) {
    refuse(
        "{}: this is not UTF-8 text (it may be a workbook, compressed, or UTF-16 with no byte-order mark); unpack "
        "it or save it as UTF-8",
        name);
  }
}

}  // namespace loadline
