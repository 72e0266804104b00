// What the teaching pages quote must be what their commands print.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "core/files.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

using Words = std::vector<std::string>;

Words words_of(std::string_view line) {
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Reads a page line by line. A quotation is of the last sh block before it.
class PageReader {
 public:
  int quotations = 0;

  void read(const std::string& line) {
    CAPTURE(line);
    if (line.starts_with("```")) {
      fence_ = line.substr(3);
      if (fence_ == "sh") output_.clear();
    } else if (fence_ == "sh") {
      const Ran ran = shell(fmt::format("cd '{}'\n{}", folder_.path(), line));
      REQUIRE_MESSAGE(ran.exit == 0, ran.err);
      for (const std::string_view printed : split(ran.out, '\n')) output_.push_back(words_of(printed));
    } else if (fence_ == "console" && !line.empty()) {
      ++quotations;
      CHECK(std::ranges::count(output_, words_of(line)) > 0);
    } else if (const auto image = line.find("](images/"); image != std::string::npos) {
      CHECK(std::filesystem::exists(folder_.path(line.substr(image + 9, line.size() - image - 10))));
    } else {
      check_bold_figures(line);
    }
  }

 private:
  /// A figure holds to its last digit, or after "about" to 5%.
  void check_bold_figures(const std::string& line) {
    const auto pieces = split(line, '*');
    for (std::size_t at = 2; at < pieces.size(); at += 4) {
      const std::optional<double> quoted = parse_number(pieces[at]);
      const auto has_status = [&](const Words& words) { return words == Words{"status", std::string(pieces[at])}; };
      if (pieces[at] == "stable" || pieces[at] == "saturated" || pieces[at] == "deadlock")
        CHECK(std::ranges::any_of(output_, has_status));
      if (!quoted) continue;
      const auto point = pieces[at].find('.');
      const double last_digit = point == std::string::npos ? 1 : std::pow(0.1, pieces[at].size() - point - 1);
      const double slack = pieces[at - 2].ends_with("about ") ? 0.05 * *quoted : 0.501 * last_digit;
      const auto matches = [&](const std::string& word) {
        return std::abs(parse_number(word).value_or(HUGE_VAL) - *quoted) <= slack;
      };
      ++quotations;
      CHECK_MESSAGE(
          std::ranges::any_of(output_, [&](const Words& words) { return std::ranges::any_of(words, matches); }),
          *quoted);
    }
  }

  Scratch folder_;
  std::string fence_;
  std::vector<Words> output_;
};

TEST_CASE("the teaching pages quote what their commands print") {
  const std::pair<std::string, int> pages[] = {
      {"docs/tutorial.md", 30}, {"docs/explain.md", 4}, {"docs/routing.md", 8}};
  for (const auto& entry : pages) {
    const std::string& page = entry.first;
    CAPTURE(page);
    PageReader reader;
    const std::string text = read_file(page);
    for (const std::string_view line : split(text, '\n')) reader.read(std::string(line));
    CHECK(reader.quotations >= entry.second);
  }
}

}  // namespace
}  // namespace loadline::test
