#pragma once

#include <string>
#include <string_view>

namespace loadline::topology {

struct Token {
  enum class Kind { word, quoted, mark, end };
  Kind kind = Kind::end;
  std::string_view text;  ///< Without its quotes.
  std::size_t line = 0;

  bool is(char mark) const { return kind == Kind::mark && text[0] == mark; }
  bool is_value() const { return kind == Kind::word || kind == Kind::quoted; }
};

struct Syntax {
  std::string_view marks;    ///< Characters that are tokens of their own.
  bool dot_strings = false;  ///< Whether a backslash escapes a quote, and <...> is a string too.
};

/// The tokens of GML, DOT and BookSim's configurations. Skips `#`, `//` and `/* */` comments.
class Lexer {
 public:
  Lexer(std::string_view text, std::string path, Syntax syntax)
      : rest_(text), path_(std::move(path)), syntax_(syntax) {}

  /// Throws InputError for a string or a comment that never ends.
  Token next();

 private:
  std::string_view take(std::size_t length);
  void skip_blanks_and_comments();
  std::size_t string_length() const;

  std::string_view rest_;
  std::string path_;
  Syntax syntax_;
  std::size_t line_ = 1;
};

}  // namespace loadline::topology
