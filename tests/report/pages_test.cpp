#include "core/files.hpp"
#include "support/optional.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

TEST_CASE("every kind of report reads in a browser: wide and narrow, light and dark, and printed" *
          doctest::skip(!has_program("node") || !has_program("chromium") || !has_program("pdftotext"))) {
  const Scratch scratch;
  const Ran ran = shell("timeout 500 node tests/browser/reports.js " + scratch.path());
  CHECK_MESSAGE(ran.exit == 0, ran.out, ran.err);
  CHECK(contains(ran.out, "reports were opened"));
}

TEST_CASE("a figure that is saved alone says what it shows, and has its data beside it") {
  const Scratch scratch;
  const std::string path = scratch.path("f.svg");
  REQUIRE(run("simulate torus:6 --traffic tornado --routing min --load 0.1,0.7,0.9 --cycles 500 --svg " + path).exit ==
          0);
  for (const char* part : {"torus:6; tornado traffic; min routing; router ideal", "(cycles)", "simulation", ">sat.<"}) {
    CHECK_MESSAGE(contains(read_file(path), part), std::string(part));
  }
  CHECK(contains(read_file(path + ".csv"), ",0.7,,,,0,true,"));
  CHECK(run("simulate torus:6 --load 0.1 --svg " + path + " --csv " + path + ".csv").exit == 2);
}

TEST_CASE("results and pictures name the minimal set and the model that they hold for") {
  const Scratch scratch;
  const std::string path = scratch.path("f.html");
  for (const std::string command :
       {"picture torus:5 --model draw --out ", "compare torus:5 --report ", "explain torus:5 --model draw --report "}) {
    CHECK(run(command + path + " --minimal ksp:k=2 --json").text("minimal") == "ksp:k=2");
    CHECK_MESSAGE(contains(read_file(path), "ugal routing (minimal ksp:k=2, model draw)"), command);
  }
  CHECK(contains(read_file(path), "<code>simulate</code>"));
  CHECK(contains(read_file(path), "the cheapest path that it drew"));
  CHECK(run("check torus:5 --routing ugal-l:valiant=2 --cycles 200 --tolerance 9 --json").text("model") == "draw");
}

TEST_CASE("a page opens with its finding") {
  const Scratch scratch;
  const auto page_of = [&](const std::string& command) {
    REQUIRE(run(command + " --report " + scratch.path("page.html")).exit == 0);
    return read_file(scratch.path("page.html"));
  };
  // Minimal routing carries 1/d at distance d.
  const std::string compared = page_of("compare torus:10 torus:8 --traffic tornado --routing min");
  CHECK(compared.find("torus:8 leads at 0.333") < compared.find("data-name=\"results\""));
  CHECK(compared.find("data-name=\"results\"") < compared.find("data-name=\"networks\""));
  CHECK(compared.find(">throughput</th>") < compared.find(">traffic</th>"));

  REQUIRE(run("collective fit docs/examples/timings.csv --out " + scratch.path("m.json")).exit == 0);
  const std::string select = "collective select " + scratch.path("m.json") + " --op bcast --ranks 4 --bytes 65536";
  CHECK(contains(page_of(select), "The best on 4 ranks: " + run(select + " --json").text("algorithm")));
  CHECK(contains(page_of(select), " at 64 KiB."));
}

}  // namespace
}  // namespace loadline::test
