#include "topology/formats/lexer.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loadline::topology {

std::string_view Lexer::take(std::size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  for (std::size_t at = 0; at < taken.size(); ++at) {
    if (taken[at] == '\n' || (taken[at] == '\r' && !rest_.substr(at).starts_with("\r\n"))) ++line_;
  }
  rest_.remove_prefix(taken.size());
  return taken;
}

void Lexer::skip_blanks_and_comments() {
  while (true) {
    take(std::ranges::find_if(rest_, [](unsigned char letter) { return letter > ' '; }) - rest_.begin());
    if (rest_.starts_with('#') || rest_.starts_with("//")) {
      take(rest_.find_first_of("\r\n"));
    } else if (rest_.starts_with("/*")) {
      const auto end = rest_.find("*/", 2);
      if (end == std::string_view::npos) refuse("{}:{}: a comment opens here and never closes; close it", path_, line_);
      take(end + 2);
    } else {
      return;
    }
  }
}

std::size_t Lexer::string_length() const {
  const bool angled = rest_[0] == '<';
  std::size_t depth = 1;
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    if (!angled && syntax_.dot_strings && rest_[at] == '\\') {
      ++at;
    } else if (angled && rest_[at] == '<') {
      ++depth;
    } else if (rest_[at] == (angled ? '>' : '"') && --depth == 0) {
      return at + 1;
    }
  }
  refuse("{}:{}: a string opens here and never closes; close it, or check that the file is whole", path_, line_);
}

Token Lexer::next() {
  skip_blanks_and_comments();
  const std::size_t line = line_;
  if (rest_.empty()) return {Token::Kind::end, {}, line};
  const auto is_mark = [&](char letter) { return std::ranges::find(syntax_.marks, letter) != syntax_.marks.end(); };
  const auto opens_string = [&](char letter) { return letter == '"' || (syntax_.dot_strings && letter == '<'); };
  if (is_mark(rest_[0])) return {Token::Kind::mark, take(1), line};
  if (opens_string(rest_[0])) {
    const std::string_view whole = take(string_length());
    return {Token::Kind::quoted, whole.substr(1, whole.size() - 2), line};
  }
  const auto ends_word = [&](std::size_t at) {
    const char letter = rest_[at];
    const bool opens_comment = letter == '/' && (rest_.substr(at, 2) == "//" || rest_.substr(at, 2) == "/*");
    return static_cast<unsigned char>(letter) <= ' ' || is_mark(letter) || opens_string(letter) || opens_comment;
  };
  std::size_t length = 1;
  while (length < rest_.size() && !ends_word(length)) ++length;
  return {Token::Kind::word, take(length), line};
}

}  // namespace loadline::topology
