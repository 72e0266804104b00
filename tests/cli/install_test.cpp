// An installed copy, used from another folder as a newcomer would.
#include <fmt/core.h>

#include "cli/front.hpp"
#include "core/files.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

/// Runs a script in a folder that holds the installed files, with $source naming the source tree.
Ran beside_installed(const std::string& script) {
  static const Scratch root;
  static const Ran installing =
      shell(fmt::format("meson install -C '{}' --no-rebuild --quiet --destdir '{}'", build_folder(), root.path()));
  REQUIRE_MESSAGE(installing.exit == 0, installing.out, installing.err);
  return shell(fmt::format("set -eo pipefail; source=$PWD; cd \"$(find '{}' -name bin)/..\"\n{}", root.path(), script));
}

std::string completions(const std::string& line) {
  return beside_installed(fmt::format(R"(. share/bash-completion/completions/loadline.bash
      COMP_WORDS=({}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _loadline || true; echo -n "${{COMPREPLY[*]}}")",
                                      line))
      .out;
}

}  // namespace

TEST_CASE("the installed program knows its presets and reads its samples") {
  CHECK(beside_installed("bin/loadline throughput booksim-torus --traffic next-router --routing min --json")
            .number("throughput") == doctest::Approx(1));
  CHECK(beside_installed("diff -r \"$source/topologies\" share/loadline/topologies").exit == 0);
}

TEST_CASE("a program outside the tree builds through pkg-config and gets a throughput") {
  const Ran ran = beside_installed(R"(export PKG_CONFIG_PATH=$(find "$PWD" -name pkgconfig)
      flags=$(pkg-config --define-variable=prefix="$PWD" --cflags --libs loadline)
      ${CXX:-c++} -std=c++20 "$source/tests/cli/outside/main.cpp" $flags -o ring
      ${CXX:-c++} -std=c++20 "$source/tests/cli/outside/commands.cpp" $flags -o commands
      ./ring && ./commands)");
  // Three hops one way or five the other: 1/3 by the short way, and 1/3 + 1/5 by both. On 9 routers, 4 flows share a
  // link.
  CHECK_MESSAGE(ran.out == "0.333333\n0.533333\n0.25 min\n<!DOCTYPE html>\n", ran.err);
  CHECK(contains(read_file("docs/library.md"), read_file("tests/cli/outside/main.cpp")));
  CHECK(contains(read_file("docs/library.md"), read_file("tests/cli/outside/commands.cpp")));
}

TEST_CASE("the same program configures with Loadline as its Meson subproject") {
  const Scratch parent;
  const Ran ran = shell(fmt::format(R"(set -e; source=$PWD; cd '{}'
      cp "$source"/tests/cli/outside/* . && mkdir subprojects && ln -s "$source" subprojects/loadline
      meson setup build --force-fallback-for=loadline >&2
      ninja -C build -t commands ring | tail -1)",
                                    parent.path()));
  CHECK_MESSAGE(contains(ran.out, "subprojects/loadline/src/libloadline.a"), ran.err);
  CHECK(contains(read_file("docs/library.md"), read_file("tests/cli/outside/meson.build")));
}

TEST_CASE("the public headers need only each other, the standard library and Boost.Graph") {
  const Ran ran = beside_installed(
      R"(grep -h '#include' include/loadline/* | grep -vE '<[a-z_]+>|"loadline/|<boost/graph/' || echo -n none)");
  CHECK(ran.out == "none");
}

TEST_CASE("the manual page has every command and option, and groff has no complaint") {
  const Ran page = beside_installed("groff -man -ww -Tascii -P-cbou -rLL=200n share/man/man1/loadline.1");
  CHECK(page.err == "");
  for (const cli::Command& command : commands::all()) {
    CHECK(contains(page.out, "loadline " + command.name));
    for (const Parameter& option : command.options) CHECK_MESSAGE(contains(page.out, "--" + option.name), option.name);
  }
}

TEST_CASE("bash completes commands, options and names") {
  CHECK(completions("loadline thr") == "throughput");
  CHECK(completions("loadline collective fi") == "fit");
  CHECK(completions("loadline throughput polar") == "polarfly");
  CHECK(completions("loadline throughput torus : 8x8 --fewe") == "--fewest-hops");
  CHECK(completions("loadline throughput torus : 8x8 --traffic tor") == "tornado");
  CHECK(completions("loadline simulate torus : 8x8 --routing val") == "valiant");
  CHECK(completions("loadline topology torus : 8x8 --out t") == "");
}

TEST_CASE("the build refuses an include against the order of the modules") {
  const Scratch tree;
  const Ran ran = shell(fmt::format(R"(mkdir -p '{0}/src/core'; echo '#include "sim/options.hpp"' > '{0}/src/core/a.cpp'
      scripts/check_modules.py '{0}' '{0}/stamp' core= sim=core)",
                                    tree.path()));
  CHECK(ran.exit == 1);
  CHECK(contains(ran.err, "a.cpp:1: core may not use sim"));
}

}  // namespace loadline::test
