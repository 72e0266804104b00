#include "study/plan/expansion.hpp"

#include <cmath>
#include <optional>

#include "core/error.hpp"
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
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t dots = std::min(text.find("..", start), text.size());
    const auto number = parse_number(trimmed(text.substr(start, dots - start)));
    if (!number) return std::nullopt;
    numbers.push_back(*number);
    start = dots + 2;
  }
  if (numbers.size() != 2 && numbers.size() != 3) return std::nullopt;
  return expand_range(numbers[0], numbers[1], numbers.size() == 3 ? numbers[2] : 1, place);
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
  std::string_view rest = text;
  for (auto open = rest.find_first_of("{}"); open != std::string_view::npos; open = rest.find_first_of("{}")) {
    const auto close = rest.find_first_of("{}", open + 1);
    if (rest[open] != '{' || close == std::string_view::npos || rest[close] != '}') {
      refuse("{}: the braces in '{}' do not pair up; write as in slimfly:q={{5,7,11}}, without nesting", place, text);
    }
    parts.push_back({std::string(rest.substr(0, open))});
    parts.push_back(alternatives(rest.substr(open + 1, close - open - 1), place));
    count *= parts.back().size();
    if (count > 1e15) break;
    rest.remove_prefix(close + 1);
  }
  require_few_cases(count, place);
  parts.push_back({std::string(rest)});
  Texts texts{""};
  for (const Texts& part : parts) {
    Texts longer;
    for (const std::string& start : texts) {
      for (const std::string& piece : part) longer.push_back(start + piece);
    }
    texts = std::move(longer);
  }
  return texts;
}

}  // namespace loadline::study
