#include "core/settings.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

/// A whole number, which may end in K, M or G for powers of 1024.
std::uint64_t parse_size(std::string_view text, std::uint64_t least, std::uint64_t most, const std::string& place) {
  const Match amount = R"(\s*(.*?)\s*(?:([kmg])(?:i?b)?|b)?\s*)"_re.match(text);
  const int power = amount[2].empty() ? 0 : 1 + std::string_view("kmg").find(lower_case(amount[2]));
  const double size = std::ldexp(parse_number(amount[1]).value_or(-1), 10 * power);
  if (size < least || size > most || size != std::floor(size)) {
    refuse("{} has '{}'; give a whole number from {} to the limit of {}, such as 8 or 4K", place, text, least, most);
  }
  return size;
}

}  // namespace

Parameter among(std::vector<std::string> choices, Parameter parameter) {
  parameter.choices = std::move(choices);
  return parameter;
}

Parameter whole_number(double least, double most, Parameter parameter) {
  parameter.range = {least, most, true};
  return parameter;
}

Parameter real_number(double least, double most, Parameter parameter) {
  parameter.range = {least, most, false};
  return parameter;
}

Parameter output_file(Parameter parameter) {
  parameter.output = Parameter::Output::file;
  return parameter;
}

Parameter output_folder(Parameter parameter) {
  parameter.output = Parameter::Output::folder;
  return parameter;
}

Settings::Settings(std::string prefix, std::vector<Parameter> parameters)
    : prefix_(std::move(prefix)), parameters_(std::move(parameters)), values_(parameters_.size()) {}

bool Settings::declares(std::string_view key) const {
  return std::ranges::find(parameters_, key, &Parameter::name) != parameters_.end();
}

std::size_t Settings::index(std::string_view key) const {
  ensure(declares(key), "a setting was read that no parameter declares");
  return std::ranges::find(parameters_, key, &Parameter::name) - parameters_.begin();
}

void Settings::set(std::string_view key, std::string value, std::string place) {
  if (!declares(key)) {
    std::vector<std::string> names(parameters_.size());
    std::ranges::transform(parameters_, names.begin(), &Parameter::name);
    refuse("{}{}", place.empty() ? prefix_ : place + ": ", unknown_name("key", key, names));
  }
  values_[index(key)] = {true, std::move(value), std::move(place)};
}

void Settings::set_built(std::string_view key, std::string label, std::any value, std::string place) {
  set(key, std::move(label), std::move(place));
  values_[index(key)].built = std::move(value);
}

bool Settings::given(std::string_view key) const { return values_[index(key)].present; }

std::string Settings::place(std::string_view key) const {
  const std::string& own = values_[index(key)].place;
  if (!own.empty()) return own;
  return prefix_.empty() ? fmt::format("‹{}›", key) : prefix_ + std::string(key);
}

std::string Settings::text(std::string_view key) const {
  const std::size_t at = index(key);
  if (values_[at].present) return values_[at].value;
  if (parameters_[at].fallback.empty()) refuse("{} is missing; give it: {}", place(key), parameters_[at].help);
  return parameters_[at].fallback;
}

std::int64_t Settings::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
  if (parameters_[index(key)].value_name.starts_with("BYTES")) return parse_size(text(key), least, most, place(key));
  const auto value = parse_integer(text(key));
  if (!value || *value < least || *value > most) {
    refuse("{} is '{}'; give a whole number from {} to the limit of {}", place(key), text(key), least, most);
  }
  return *value;
}

std::vector<std::uint64_t> Settings::sizes(std::string_view key, std::uint64_t least, std::uint64_t most) const {
  const std::string list = text(key);
  std::vector<std::uint64_t> all;
  for (const std::string_view item : split(list, ',')) {
    if (item.size() > 1 && item.starts_with('0') && !all.empty()) {
      refuse("{} is '{}'; commas separate the values of a list, so write each value without them", place(key), list);
    }
    const std::size_t dots = item.find("..");
    const std::uint64_t first = parse_size(item.substr(0, dots), least, most, place(key));
    const std::uint64_t last = dots == item.npos ? first : parse_size(item.substr(dots + 2), first, most, place(key));
    for (std::uint64_t size = first; size < last; size = std::max<std::uint64_t>(1, 2 * size)) all.push_back(size);
    all.push_back(last);
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

double Settings::number(std::string_view key, double least, double most) const {
  const auto value = parse_number(text(key));
  if (!value || *value < least || *value > most) {
    refuse("{} is '{}'; give a number from {:g} to {:g}", place(key), text(key), least, most);
  }
  return *value;
}

std::int64_t Settings::integer(std::string_view key) const {
  const Parameter::Range range = parameters_[index(key)].range.value();
  return integer(key, static_cast<std::int64_t>(range.least), static_cast<std::int64_t>(range.most));
}

double Settings::number(std::string_view key) const {
  const Parameter::Range range = parameters_[index(key)].range.value();
  return number(key, range.least, range.most);
}

std::string Settings::optional_text(std::string_view key) const {
  return given(key) ? text(key) : parameters_[index(key)].fallback;
}

std::vector<Settings> Settings::each(std::string_view key) const {
  std::vector<Settings> copies;
  const std::string list = text(key);
  for (const std::string_view value : split_spec(list, ',')) {
    copies.emplace_back(*this).set(key, std::string(trimmed(value)), values_[index(key)].place);
  }
  return copies;
}

void Settings::validate() const {
  for (const Parameter& parameter : parameters_) {
    const std::string& key = parameter.name;
    if (!given(key) || (parameter.choices.empty() && !parameter.range)) continue;
    for (const Settings& one : parameter.is_list() ? each(key) : std::vector{*this}) {
      if (!parameter.range) {
        one.position(key, parameter.choices);
      } else if (parameter.range->whole) {
        one.integer(key);
      } else {
        one.number(key);
      }
    }
  }
}

bool Settings::flag(std::string_view key) const {
  if (!given(key) && parameters_[index(key)].fallback.empty()) return false;
  return position(key, std::vector<std::string>{"false", "true"}) == 1;
}

std::size_t Settings::position(std::string_view key, std::span<const std::string> names) const {
  const auto found = std::ranges::find(names, lower_case(text(key)));
  if (found == names.end()) refuse("{}: {}", place(key), unknown_name("value", text(key), names));
  return found - names.begin();
}

std::vector<Parameter> operator+(std::vector<Parameter> first, const std::vector<Parameter>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::vector<Parameter> without(std::vector<Parameter> parameters, std::initializer_list<std::string_view> names) {
  std::erase_if(parameters, [&](const Parameter& parameter) { return std::ranges::count(names, parameter.name) > 0; });
  return parameters;
}

}  // namespace loadline
