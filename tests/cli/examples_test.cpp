// Every example that a user is shown must work.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/front.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

std::vector<std::string> manual_pages() {
  std::vector<std::string> pages;
  for (const char* folder : {".", "docs", "docs/guides"}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().extension() == ".md") pages.push_back(entry.path());
    }
  }
  std::ranges::sort(pages);
  return pages;
}

/// The lines of a page's sh blocks that run loadline or write a small file for it. Others, such as installs, are left.
std::vector<std::string> lines_to_run(const std::string& page) {
  std::vector<std::string> lines;
  bool in_block = false;
  for (const std::string_view text : split(page, '\n')) {
    const std::string_view line = trimmed(text);
    if (line.starts_with("```")) in_block = line == "```sh";
    if (!in_block) continue;
    if (!lines.empty() && lines.back().ends_with('\\')) {
      lines.back().append("\n").append(line);
    } else if (line.starts_with("loadline ") || line.starts_with("printf ")) {
      lines.emplace_back(line);
    }
  }
  return lines;
}

/// Runs the lines in order in one new folder. A line must succeed, unless it ends with a comment such as "# exit 2".
void check_lines(const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  const Scratch folder;
  REQUIRE(shell(fmt::format("cp -r topologies patterns studies docs '{}'", folder.path())).exit == 0);
  for (const std::string& line : lines) {
    const std::size_t comment = line.rfind("# exit ");
    const int expected = comment == std::string::npos ? 0 : line[comment + 7] - '0';
    const Ran ran = shell(fmt::format("cd '{}'\n{}\nexit \"${{PIPESTATUS[0]}}\"", folder.path(), line));
    CHECK_MESSAGE(ran.exit == expected, line, "\n", ran.err);
  }
}

}  // namespace

TEST_CASE("every command in the manual runs") {
  std::size_t count = 0;
  for (const std::string& page : manual_pages()) {
    CAPTURE(page);
    const std::vector<std::string> lines = lines_to_run(read_file(page));
    check_lines(lines);
    count += lines.size();
  }
  CHECK(count >= commands::all().size());
}

TEST_CASE("every link between the manual's files leads somewhere") {
  for (const std::string& page : manual_pages()) {
    const std::string text = read_file(page);
    for (auto at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string target = text.substr(at + 2, text.find_first_of(")#", at) - at - 2);
      if (contains(target, "://") || !contains(target, ".")) continue;  // Or a lambda, in code.
      CHECK_MESSAGE(exists(std::filesystem::path(page).parent_path() / target), page, " links to ", target);
    }
  }
}

TEST_CASE("every command has its examples in --help, and they run") {
  const std::string overview = run("--help").out;
  const std::string manual = read_file("docs/commands.md");
  std::vector<std::string> lines;
  for (const cli::Command& command : commands::all()) {
    CAPTURE(command.name);
    CHECK(contains(overview, command.summary));
    CHECK(contains(manual, "`" + command.name));
    CHECK_FALSE(cli::examples_of(command).empty());
    const std::string help = run(command.name + " --help").out;
    for (const std::string& example : cli::examples_of(command)) {
      CHECK(contains(help, example));
      if (example.starts_with("loadline ")) lines.push_back(example);
    }
  }
  check_lines(lines);
}

}  // namespace loadline::test
