#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace loadline {

/// Steps through a text's lines, which may end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  /// Moves to the next line; false after the last.
  bool next();
  /// Without its line end.
  std::string_view text() const { return line_; }
  /// From 1.
  std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
};

/// The pieces between runs of spaces and tabs.
std::vector<std::string_view> words(std::string_view line);

/// A user's text for a message: in quotes, shortened, and without control characters.
std::string excerpt(std::string_view text);

/// "1 link", "2 links".
std::string counted(std::size_t count, std::string_view noun);

/// False for text that was read in the wrong encoding: it is not UTF-8, or holds a decoder's mark for a bad byte.
bool is_decoded(std::string_view text);

/// Throws InputError for an archive, a workbook, a pickle or unmarked UTF-16, none of which a reader can take as text.
void require_text(std::string_view name, std::string_view bytes);

}  // namespace loadline
