// Scripts rely on the names in promises.txt. Names may be added there, and never taken away.
#include <algorithm>

#include "cli/front.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

struct Promise {
  std::string subject;
  std::vector<std::string> names;
};

/// The entries that start with `kind`: a line that gives the subject, then indented lines of names.
std::vector<Promise> promises(const std::string& kind) {
  const std::string text = read_file("tests/cli/promises.txt");
  std::vector<Promise> found;
  bool wanted = false;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with(' ')) {
      wanted = line.starts_with(kind + " ");
      if (wanted) found.push_back({std::string(line.substr(kind.size() + 1))});
    } else if (wanted) {
      for (const std::string_view name : split(trimmed(line), ' ')) found.back().names.emplace_back(name);
    }
  }
  REQUIRE_FALSE(found.empty());
  return found;
}

}  // namespace

TEST_CASE("every command keeps its promised flags") {
  const std::vector<Promise> promised = promises("flags");
  for (const Promise& promise : promised) {
    const std::string help = run(promise.subject + " --help").out;
    for (const std::string& flag : promise.names) {
      // Newer versions of CLI11 leave a column for short flags.
      const bool is_listed = contains(help, "\n  " + flag + " ") || contains(help, "\n            " + flag + " ");
      CHECK_MESSAGE(is_listed, promise.subject, " has lost ", flag);
    }
  }
  for (const cli::Command& command : commands::all()) {
    CHECK_MESSAGE(std::ranges::count(promised, command.name, &Promise::subject) == 1, "promise ", command.name);
  }
}

TEST_CASE("every result keeps its promised keys") {
  const Scratch folder;
  for (const Promise& promise : promises("keys")) {
    std::string line = promise.subject;
    while (contains(line, "TMP/")) line.replace(line.find("TMP/"), 4, folder.path());
    CAPTURE(line);
    const Ran ran = run(line + " --json");
    REQUIRE_MESSAGE(ran.exit == 0, ran.err);
    for (const std::string& key : promise.names) CHECK_NOTHROW_MESSAGE(ran.text(key), key);
  }
}

TEST_CASE("every promised family, pattern, routing and preset is listed with its keys") {
  for (const Promise& promise : promises("list")) {
    const Ran ran = run("list " + promise.subject + " --json");
    for (const std::string& name : promise.names) {
      CHECK_MESSAGE(contains(ran.out, '"' + name + '"'), promise.subject, " has lost ", name);
    }
  }
}

}  // namespace loadline::test
