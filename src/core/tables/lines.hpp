#pragma once

#include <optional>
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

/// The text with LF at the end of every line.
std::string with_plain_line_ends(std::string_view text);
/// The text with spaces for the no-break spaces that mail, web pages and spreadsheets leave.
std::string with_plain_spaces(std::string_view text);
/// What an MPI job printed, without the labels of `mpirun --tag-output` or `--timestamp-output`, `srun --label` or
/// `mpiexec -prepend-rank`. Every line keeps its number.
std::string without_rank_labels(std::string_view output);

/// Whether the text starts with `//`, or with a `#` that is not part of a spreadsheet's error such as #N/A.
bool opens_comment(std::string_view text);
/// What follows the `#`, `%` or `//` of a comment line; empty for any other line. Markdown's fences and Excel's "sep=;"
/// count as comments.
std::optional<std::string_view> comment_text(std::string_view line);

/// A user's text for a message: in quotes, shortened, and without control characters.
std::string excerpt(std::string_view text);

/// "1 link", "2 links".
std::string counted(std::size_t count, std::string_view noun);

/// A file's bytes as UTF-8. They are in the encoding of their byte-order mark, which is dropped, or else in `encoding`;
/// with neither they are returned as they are. A byte that does not decode becomes U+FFFD or U+001A. Throws InputError
/// if the encoding is unknown.
std::string decoded(std::string bytes, const std::string& encoding);
/// The same for every Unicode spelling of a name: an accented letter may be one character or two, and a digit wide.
std::string composed(std::string_view name);
/// False for text that was read in the wrong encoding: it is not UTF-8, or holds a decoder's mark for a bad byte.
bool is_decoded(std::string_view text);

/// Throws InputError for an archive, a workbook, a pickle or unmarked UTF-16, none of which a reader can take as text.
void require_text(std::string_view name, std::string_view bytes);
/// Throws InputError, saying what to bring instead, if the text is a file of another tool that no reader knows. Its
/// lines could otherwise pass for a list of links or of traffic.
void refuse_foreign_file(std::string_view name, std::string_view text);

}  // namespace loadline
