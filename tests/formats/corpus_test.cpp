#include <filesystem>

#include "core/files.hpp"
#include "core/random.hpp"
#include "formats/outline.hpp"
#include "fuzz/targets.hpp"
#include "support/support.hpp"

namespace loadline::test {

TEST_CASE("each fuzz target takes its corpus, whole, cut and spliced, with no fault but a refusal") {
  Random random(1);
  for (const fuzz::Target& target : fuzz::targets()) {
    if (target.name == "dot" && !reads_dot()) continue;
    int accepted = 0;
    for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/corpus/" + std::string(target.name))) {
      const std::string text = read_file(entry.path());
      INFO(entry.path().string());
      accepted += refusal([&] { target.parse(text); }).empty() ? 1 : 0;
      for (int round = 0; round < 40; ++round) {
        const std::string head = text.substr(0, random.below(text.size()));
        const std::string damaged = round % 2 == 0 ? head : head + text.substr(random.below(text.size()));
        CHECK_NOTHROW(refusal([&] { target.parse(damaged); }));
      }
    }
    CHECK_MESSAGE(accepted > 0, target.name);
  }
}

}  // namespace loadline::test
