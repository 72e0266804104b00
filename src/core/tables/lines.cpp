#include "core/tables/lines.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/text.hpp"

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

std::string with_plain_line_ends(std::string_view text) {
  std::string plain;
  plain.reserve(text.size() + 1);
  for (Lines lines(text); lines.next();) plain.append(lines.text()).push_back('\n');
  return plain;
}

std::string with_plain_spaces(std::string_view text) {
  return text.find('\xC2') == text.npos && text.find('\xE2') == text.npos
             ? std::string(text)
             : "\xC2\xA0|\xE2\x80\xAF"_re.replace(text, " ");
}

std::string without_rank_labels(std::string_view output) {
  // Open MPI tags each piece that it forwards, so a line that was flushed in parts has tags inside it too.
  const Regex& tags = R"(^.*?<std(out|err)>:|(\w{3} \w{3} [ \d:]{16})?(\[[^\[\] ]*\])?<stdout>:)"_re;
  std::string plain;
  for (Lines lines(output); lines.next(); plain += '\n') {
    const std::string_view line = lines.text();
    const std::size_t label = R"(( *(?:\d+:|\[\d+\]))(?: .*)?)"_re.match(line)[1].size();
    plain += line.find(">:") == line.npos ? line.substr(label) : tags.replace(line, "");
  }
  return plain;
}

bool opens_comment(std::string_view text) {
  if (!text.starts_with('#')) return text.starts_with("//");
  return !R"(#(N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!).*)"_re.match(text);
}

std::optional<std::string_view> comment_text(std::string_view line) {
  line = trimmed(line);
  // A spreadsheet puts quotes round a comment that holds its separator.
  if (line.starts_with("\"# ") || line.starts_with("\"%%") || line.starts_with("\"% ")) line.remove_prefix(1);
  if (line.starts_with("```") || (line.size() == 5 && line.starts_with("sep="))) return "";
  if (!opens_comment(line) && !line.starts_with('%')) return std::nullopt;
  return trimmed(line.substr(std::min(line.find_first_not_of(line[0]), line.size())));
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

}  // namespace loadline
