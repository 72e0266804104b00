#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace loadline {

/// What a regular expression found. Group 0 is the whole, and a group that took no part is empty.
struct Match {
  bool found = false;
  std::array<std::string_view, 10> groups;

  explicit operator bool() const { return found; }
  std::string_view operator[](std::size_t group) const { return groups[group]; }
};

/// A regular expression in Perl's syntax that ignores letter case. `.` matches any byte, and `^` and `$` match at each
/// line. A repeated group takes stack for each repeat, so repeat only single characters without a bound.
class Regex {
 public:
  explicit Regex(const char* pattern);

  /// Of the whole text.
  Match match(std::string_view text) const;
  Match search(std::string_view text) const;
  std::vector<Match> search_all(std::string_view text) const;
  /// Replaces every match. `$1` in `replacement` stands for the first group.
  std::string replace(std::string_view text, const char* replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

template <std::size_t Size>
struct RegexText {
  constexpr RegexText(const char (&text)[Size]) { std::copy_n(text, Size, letters); }
  char letters[Size]{};
};

/// `R"(\d+)"_re` is compiled once, when it is first used.
template <RegexText text>
const Regex& operator""_re() {
  static const Regex regex(text.letters);
  return regex;
}

}  // namespace loadline
