#include "study/plan/expansion.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"

namespace loadline::study {
namespace {

using Texts = std::vector<std::string>;

Texts expand_range(double from, double to, double step, const std::string& place) {
  if (!(step > 0 && to >= from)) {
    refuse("{}: the range from {} to {} in steps of {} is empty; count upward", place, from, to, step);
  }
  const double steps = std::floor((to - from) / step + 1e-9);
  if (steps == 0 && to > from) {
    refuse("{}: a step of {} does not fit between {} and {}; give a smaller one, as in 0.1..0.9..0.2", place, step,
           from, to);
  }
  require_few_cases(steps + 1, place);
  Texts values;
  for (int index = 0; index <= static_cast<int>(steps); ++index) {
    const double value = from + index * step;
    // Twelve digits drop the error of binary fractions: three steps of 0.1 are 0.3.
    values.push_back(value == std::round(value) ? fmt::format("{}", value + 0.0) : fmt::format("{:.12g}", value));
  }
  return values;
}

std::optional<Texts> as_range(std::string_view text, const std::string& place) {
  const Match range = R"((.+?)\.\.(.+?)(?:\.\.(.+))?)"_re.match(text);
  const auto number = [&](std::size_t group) { return parse_number(trimmed(range[group])); };
  const std::optional<double> step = range[3].empty() ? 1 : number(3);
  if (!number(1) || !number(2) || !step) return std::nullopt;
  return expand_range(*number(1), *number(2), *step, place);
}

Texts alternatives(std::string_view inside, const std::string& place) {
  Texts values;
  for (const std::string_view piece : split_spec(inside, ',')) {
    const Texts more = as_range(piece, place).value_or(Texts{std::string(trimmed(piece))});
    values.insert(values.end(), more.begin(), more.end());
    require_few_cases(values.size(), place);
  }
  return values;
}

}  // namespace

void require_few_cases(double count, const std::string& place) {
  if (count <= most_cases) return;
  refuse("{}: this makes {:.15g} cases, past the limit of {}; shorten a list, or split the study", place, count,
         most_cases);
}

std::vector<std::string> expand_text(std::string_view text, const std::string& place) {
  if (auto range = as_range(text, place)) return std::move(*range);
  std::vector<Texts> parts;
  double count = 1;
  for (const Match& piece : R"(\{([^{}]*)\}|[^{}]+|[{}])"_re.search_all(text)) {
    if (piece[0] == "{" || piece[0] == "}")
      refuse("{}: the braces in '{}' do not pair up; write as in slimfly:q={{5,7,11}}, without nesting", place, text);
    count *=
        parts.emplace_back(piece[0].starts_with('{') ? alternatives(piece[1], place) : Texts{std::string(piece[0])})
            .size();
    if (count > 1e15) break;
  }
  require_few_cases(count, place);
  Texts texts{""};
  for (const Texts& part : parts) {
    for (const std::string& start : std::exchange(texts, {})) {
      for (const std::string& piece : part) texts.push_back(start + piece);
    }
  }
  return texts;
}

}  // namespace loadline::study
