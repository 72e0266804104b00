#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <map>
#include <sstream>

#include "collective/selection/rules.hpp"
#include "collective/selection/select.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "support/support.hpp"

namespace loadline::selection {
namespace {

using doctest::Approx;
using test::contains;

Method method_named(const char* collective, const char* algorithm) {
  const Collective* found = find_collective(collective);
  return {found, find_algorithm(*found, algorithm)};
}

Cost cost_of(const char* collective, const char* algorithm, const Call& call) {
  return method_named(collective, algorithm).algorithm->cost(call);
}

/// The textbook closed forms, at 2 us a message and 1 ns a byte.
double textbook_allreduce(std::string_view algorithm, double ranks, double bytes) {
  if (algorithm == "recursive_doubling") return std::log2(ranks) * (2 + bytes * 1e-3);
  const double messages = algorithm == "ring" ? 2 * (ranks - 1) : 2 * std::log2(ranks);
  return 2 * messages + 2e-3 * bytes * (ranks - 1) / ranks;
}

std::vector<Timing> textbook_timings(std::initializer_list<const char*> algorithms = {"recursive_doubling", "ring"}) {
  std::vector<Timing> timings;
  for (const char* algorithm : algorithms) {
    for (std::int64_t ranks = 4; ranks <= 64; ranks *= 4) {
      for (std::int64_t bytes = 1024; bytes <= 1 << 22; bytes *= 4) {
        timings.push_back(
            {method_named("allreduce", algorithm), {ranks, bytes, textbook_allreduce(algorithm, ranks, bytes)}});
      }
    }
  }
  return timings;
}

Prediction choice(const Model& model, std::int64_t ranks, std::int64_t bytes, bool corrected = true) {
  return Selector(model, *model.selectable().front(), ranks, corrected).select(bytes).candidates.front();
}

std::string_view name_in(const Prediction& prediction) { return prediction.fit->method.algorithm->name; }

TEST_CASE("formulas count what the algorithms send") {
  const Call call{.ranks = 16, .bytes = 4096, .child_cost = 0};
  CHECK(cost_of("bcast", "binomial", call).bytes == 4 * 4096);
  CHECK(cost_of("bcast", "knomial", call).messages == 2);
  CHECK(cost_of("bcast", "scatter_allgather_ring", call).messages == 4 + 15);
  CHECK(cost_of("bcast", "scatter_allgather", call).bytes == 2 * 4096 * 15 / 16);
  CHECK(cost_of("bcast", "binary_tree", {.ranks = 15, .child_cost = 1}).messages == 3 * 2);
  CHECK(cost_of("bcast", "binomial", {.ranks = 16, .child_cost = 1}).messages == 4 + 3 + 2 + 1);
  const Cost pipeline = cost_of("bcast", "pipeline", {.ranks = 16, .bytes = 4096, .segment_bytes = 512});
  CHECK(pipeline.messages == 15 + 7);
  CHECK(pipeline.bytes == 22 * 512);
  CHECK(cost_of("allreduce", "recursive_doubling", {.ranks = 17}).messages == 4 + 2);
  CHECK(cost_of("allreduce", "ring", {.ranks = 16, .bytes = 8}).messages == 4);  // Too few elements for a ring.
  CHECK(cost_of("allgather", "neighbor", call).messages == 8);
  for (unsigned ranks = 2, blocks = 1; ranks < 70; blocks += std::popcount(ranks++)) {
    CHECK(cost_of("alltoall", "modified_bruck", {.ranks = 1.0 * ranks, .bytes = 1}).bytes == blocks);
  }
}

TEST_CASE("every formula is positive and finite") {
  for (const Collective& collective : collectives()) {
    for (const Algorithm& algorithm : collective.algorithms) {
      for (const Call call : {Call{2, 0}, Call{3, 1, 64}, Call{1000, 1e6, 64, 32}, Call{most_ranks, most_bytes}}) {
        const Cost cost = algorithm.cost(call);
        CHECK((cost.messages >= 1 && cost.bytes >= 0 && std::isfinite(cost.messages + cost.bytes)));
      }
    }
  }
}

TEST_CASE("a fit recovers the parameters and predicts rank counts that it never saw") {
  const Model model = fit_model(textbook_timings({"recursive_doubling", "ring", "rabenseifner"}), 4).model;
  for (const Fitted& fit : model.fits) {
    CHECK(fit.latency == Approx(2));
    CHECK(fit.per_byte * 1e3 == Approx(1));
  }
  CHECK(name_in(choice(model, 32, 1024)) == "recursive_doubling");
  CHECK(choice(model, 32, 100'000).microseconds == Approx(textbook_allreduce("rabenseifner", 32, 100'000)));
  CHECK_FALSE(choice(model, 32, 100'000).extrapolated());
  CHECK(choice(model, 256, 100'000).extrapolated());
  CHECK(choice(model, 32, 1 << 24).extrapolated());
}

TEST_CASE("a fit withstands noise and outliers") {
  auto timings = textbook_timings();
  Random random(1);
  for (std::size_t i = 0; i < timings.size(); ++i) {
    timings[i].point.microseconds *= i % 10 == 3 ? 50 : 0.95 + 0.1 * random.unit();
  }
  for (const Fitted& fit : fit_model(timings, 4).model.fits) {
    CHECK(std::abs(fit.latency / 2 - 1) < 0.1);
    CHECK(std::abs(fit.per_byte / 1e-3 - 1) < 0.1);
  }
}

TEST_CASE("residuals catch a change of protocol that no formula has") {
  auto timings = textbook_timings();
  for (auto& [method, point] : timings) {
    if (method.algorithm->name == "ring" && point.bytes == 1 << 20) point.microseconds *= 10;
  }
  const Model model = fit_model(timings, 4).model;
  CHECK(name_in(choice(model, 32, 1 << 20, false)) == "ring");
  CHECK(name_in(choice(model, 32, 1 << 20)) == "recursive_doubling");
  CHECK(name_in(choice(model, 32, 1 << 22)) == "ring");
}

TEST_CASE("neither the default nor a far guess is selected") {
  auto timings = textbook_timings();
  for (const std::int64_t bytes : {1024, 1100, 1200}) {
    timings.push_back({method_named("allreduce", "default"), {16, bytes, 0.001}});
    timings.push_back({method_named("allreduce", "basic_linear"), {16, bytes, 1}});
  }
  const Model model = fit_model(timings, 4).model;
  CHECK(name_in(choice(model, 16, 1024)) == "basic_linear");
  CHECK(name_in(choice(model, 16, 1 << 22)) == "ring");
}

/// The file of one collective, read as Open MPI reads it.
class ReadRules {
 public:
  explicit ReadRules(const std::vector<CollectiveRules>& rules) {
    std::stringstream text;
    write_rules(text, rules);
    for (std::string line; std::getline(text, line);) numbers_ << line.substr(0, line.find('#')) << ' ';
    REQUIRE(next() == 1);
    REQUIRE(next() == rules.front().collective->id);
    for (std::int64_t blocks = next(); blocks > 0; --blocks) {
      auto& block = algorithm_from_[next()];
      for (std::int64_t count = next(); count > 0; --count) {
        const std::int64_t bytes = next();
        CHECK((block.empty() ? bytes == 0 : bytes > block.rbegin()->first));
        block[bytes] = next();
        CHECK(next() + next() == 0);
      }
    }
    CHECK(next() == -1);
  }

  std::int64_t algorithm(std::int64_t ranks, std::int64_t bytes) const {
    auto block = algorithm_from_.upper_bound(ranks);
    if (block != algorithm_from_.begin()) --block;
    return std::prev(block->second.upper_bound(bytes))->second;
  }

 private:
  std::int64_t next() {
    std::int64_t number = -1;
    numbers_ >> number;
    return number;
  }

  std::stringstream numbers_;
  std::map<std::int64_t, std::map<std::int64_t, std::int64_t>> algorithm_from_;
};

constexpr Assumptions everything{.commutative = true, .equal_counts = true};

TEST_CASE("a rules file makes the same choices where there are timings, and leaves the rest to Open MPI") {
  const Model model = fit_model(textbook_timings(), 4).model;
  const ReadRules rules(make_rules(model, everything));
  for (std::int64_t ranks = 2; ranks <= 66; ++ranks) {
    for (std::int64_t bytes = 512; bytes <= 1 << 23; bytes *= 2) {
      const Prediction best = choice(model, ranks, bytes);
      CHECK(rules.algorithm(ranks, bytes) == (best.extrapolated() ? 0 : best.fit->method.algorithm->id));
    }
  }
  CHECK(rules.algorithm(64, 1 << 22) == 4);
  CHECK(rules.algorithm(64, (1 << 22) + 1) == 0);
  const ReadRules named(make_rules(model, everything, std::vector<std::int64_t>{16, 1000}));
  CHECK(named.algorithm(15, 1024) == 0);
  CHECK(named.algorithm(16, 1024) == 3);
  CHECK(named.algorithm(65, 1024) == 0);
  CHECK(named.algorithm(1000, 1024) == 0);
}

TEST_CASE("a default rules file has no ring, and says what a commutative operation would gain") {
  auto timings = textbook_timings();
  const Model untimed_default = fit_model(timings, 4).model;
  const auto rules = make_rules(untimed_default, {}, std::vector<std::int64_t>{4, 64});
  CHECK(rules[0].against_excluded.factor ==
        Approx(textbook_allreduce("recursive_doubling", 64, 1 << 22) / textbook_allreduce("ring", 64, 1 << 22)));
  CHECK(contains(rules_notes(rules).back(), "‹assume=commutative› would admit an algorithm that is up to 2.96 times"));
  // The ring is 1.3 times as fast on 4 ranks, and 3 times on 64.
  CHECK(ReadRules(rules).algorithm(4, 1 << 22) == 3);
  CHECK(ReadRules(rules).algorithm(64, 1 << 22) == 0);

  for (const auto& [method, point] : textbook_timings({"recursive_doubling"})) {
    const double factor = point.bytes < 1 << 16 ? 0.9 : 1.1;
    timings.push_back({method_named("allreduce", "default"), {point.ranks, point.bytes, factor * point.microseconds}});
  }
  const ReadRules timed_default(make_rules(fit_model(timings, 4).model));
  CHECK(timed_default.algorithm(64, 1024) == 0);
  CHECK(timed_default.algorithm(64, 1 << 22) == 3);
}

TEST_CASE("where ranks can disagree on the size, one rule serves all sizes and its cost is told") {
  const std::array<const char*, 3> cases[] = {
      {"gather", "basic_linear", "binomial"}, {"scatter", "basic_linear", "binomial"}, {"allgather", "ring", "bruck"}};
  for (const auto& [collective, small, large] : cases) {
    // The first takes 1 + m/1000 us and the second 3 + m/4000: 11/5.5 at worst, against 3.025/1.1.
    std::vector<Timing> timings;
    for (const std::int64_t bytes : {100, 1000, 10'000}) {
      timings.push_back({method_named(collective, small), {8, bytes, 1 + bytes / 1000.0}});
      timings.push_back({method_named(collective, large), {8, bytes, 3 + bytes / 4000.0}});
      timings.push_back(
          {method_named(collective, "default"), {8, bytes, (1 + bytes / 1000.0) * (bytes > 100 ? 3 : 1 / 1.5)}});
    }
    const Model model = fit_model(timings, 4).model;
    const auto rules = make_rules(model);
    for (const std::int64_t bytes : {0, 5000, 1'000'000}) {
      CHECK(ReadRules(rules).algorithm(8, bytes) == method_named(collective, small).algorithm->id);
      CHECK(ReadRules(rules).algorithm(9, bytes) == 0);
    }
    CHECK(rules[0].against_best.factor == Approx(2).epsilon(0.01));
    CHECK(contains(rules_notes(rules).back(),
                   "times as long as the best algorithm (8 ranks, 10000 bytes), and up to 1.50"));

    for (auto& [method, point] : timings) point.microseconds /= method.algorithm->is_default() ? 10 : 1;
    CHECK(ReadRules(make_rules(fit_model(timings, 4).model)).algorithm(8, 1000) == 0);
  }
}

TEST_CASE("rules give Bruck's algorithms a fan-out of 2, and say which programs they do not suit") {
  const auto rules_for = [](const char* collective, const char* algorithm) {
    const Method method = method_named(collective, algorithm);
    const std::vector<Timing> timings = {{method, {4, 8, 1}}, {method, {4, 64, 2}}, {method, {8, 64, 3}}};
    std::ostringstream text;
    write_rules(text, make_rules(fit_model(timings, 4).model, everything));
    return text.str();
  };
  CHECK(contains(rules_for("allgather", "bruck"), " 0 2 2 0 # bruck"));
  CHECK(contains(rules_for("alltoall", "modified_bruck"), " 3 2 0 # modified_bruck"));
  CHECK(contains(rules_for("reduce", "binomial"), "only for programs whose reductions are all commutative"));
  CHECK_FALSE(contains(rules_for("reduce", "in-order_binary"), "commutative"));
  CHECK(contains(rules_for("bcast", "scatter_allgather"), "the same count"));
  CHECK_FALSE(contains(rules_for("bcast", "binomial"), "same count"));
}

TEST_CASE("two_proc is chosen for two ranks only") {
  const std::vector<Timing> timings = {{method_named("barrier", "two_proc"), {2, 0, 1}}};
  const Model model = fit_model(timings, 4).model;
  CHECK(name_in(choice(model, 2, 0)) == "two_proc");
  CHECK(contains(test::refusal([&] { choice(model, 3, 0); }), "no barrier algorithm that runs on 3 ranks"));
  std::ostringstream text;
  write_rules(text, make_rules(model));
  CHECK(text.str().ends_with("3 # ranks and up\n  1 # rules\n    0 0 0 0 # default\n"));
}

TEST_CASE("a stored model of format version 1 keeps its meaning") {
  const std::string select = "collective select tests/selection/model-v1.json --op bcast --json ";
  // gamma(7) = 4 messages of 1 + 3 us.
  const test::Ran small = test::run(select + "--ranks 8 --bytes 3000");
  CHECK(small.text("algorithm") == "basic_linear");
  CHECK(small.number("microseconds") == Approx(16));
  // 7.5 steps down two chains and 8 more segments, of 2 us each; the timings are twice the formula.
  const test::Ran large = test::run(select + "--ranks 16 --bytes 9000");
  CHECK(large.text("algorithm") == "chain");
  CHECK(large.number("microseconds") == Approx(62));
  const std::string rules = "collective rules tests/selection/model-v1.json --ranks 16";
  CHECK(contains(test::run(rules + " --assume commutative,equal-counts").out, " 2 2 1000 # chain"));
  CHECK_FALSE(contains(test::run(rules).out, "# chain"));
}

TEST_CASE("the models that releases wrote are read whole, and give the answers that they gave") {
  for (const std::string name : {"v1", "8afcec8"}) {
    const std::string path = "tests/selection/model-" + name + ".json";
    std::ostringstream again;
    write_model(again, read_model(path));
    CHECK(again.str() == read_file(path));
  }
  const test::Ran ran =
      test::run("collective select tests/selection/model-8afcec8.json --ranks 24 --bytes 100000 --json");
  CHECK(ran.text("algorithm") == "binomial");
  CHECK(ran.number("microseconds") == Approx(52.7257404982863));
}

TEST_CASE("a model that is damaged or of another version is refused") {
  const test::Scratch scratch;
  const auto refusal_with = [&](const std::string& from, const std::string& to) {
    std::string text = read_file("tests/selection/model-v1.json");
    text.replace(text.find(from), from.size(), to);
    return test::refusal([&] { read_model(scratch.write("model.json", text)); });
  };
  CHECK(contains(refusal_with("\"version\": 1", "\"version\": 2"), "format version 2"));
  CHECK(contains(refusal_with("\n]}", ""), "not a whole selection model"));
  CHECK(contains(refusal_with("\"fanout\":4", "\"fanout\":0"), "fanout is 0"));
  CHECK(contains(refusal_with("[4,1000,4.0]", "[4,1000]"), "damaged"));
  CHECK(contains(refusal_with("basic_linear", "quantum"), "quantum"));
}

TEST_CASE("select says what is wrong with a question, and when it extrapolates") {
  const std::string select = "collective select tests/selection/model-v1.json ";
  CHECK(contains(test::run(select + "--op reduce --ranks 4 --bytes 8").err, "only for bcast"));
  CHECK(contains(test::run(select + "--op bcats --ranks 4 --bytes 8").err, "nearest is 'bcast'"));
  CHECK(contains(test::run(select + "--bytes 8").err, "--ranks"));
  CHECK(contains(test::run(select + "--ranks 4 --bytes 1,024").err, "commas"));
  CHECK(contains(test::run(select + "--op broadcast --ranks 400 --bytes 2000").out, "measured on 4 to 16 ranks"));
  CHECK(test::run(select + "--ranks 4,16 --bytes 9000 --json").text("choices/1/algorithm") == "chain");
}

}  // namespace
}  // namespace loadline::selection
