#include "core/tables/launcher.hpp"

#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

/// The length of a leading "12: " or "[12] ".
std::size_t rank_label_size(std::string_view line) {
  const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
  const std::string_view word = line.substr(start, line.find(' ', start) - start);
  const bool is_label = word.starts_with('[') ? word.ends_with(']') && parse_integer(word.substr(1, word.size() - 2))
                                              : word.ends_with(':') && parse_integer(word.substr(0, word.size() - 1));
  return is_label ? start + word.size() : 0;
}

}  // namespace

std::string without_rank_labels(std::string_view output) {
  constexpr std::size_t stream_size = std::string_view("<stdout>:").size();
  const auto find_stream = [](std::string_view line) {
    const std::string lower = line.find(">:") == line.npos ? "" : lower_case(line);
    return std::min(lower.find("<stdout>:"), lower.find("<stderr>:"));
  };
  std::string plain;
  for (Lines lines(output); lines.next(); plain += '\n') {
    std::string_view line = lines.text();
    const std::size_t before_stream = find_stream(line);
    if (before_stream == line.npos) line.remove_prefix(rank_label_size(line));
    // Open MPI tags each piece that it forwards, so a line that was flushed in parts has tags inside it too.
    for (std::size_t at = before_stream; at != line.npos; at = line.find("<stdout>:")) {
      plain += line.substr(0, at - std::min(at, before_stream));
      line.remove_prefix(at + stream_size);
    }
    plain += line;
  }
  return plain;
}

}  // namespace loadline
