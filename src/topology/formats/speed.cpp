#include "topology/formats/speed.hpp"

#include <cmath>

#include "core/regex/regex.hpp"
#include "core/text.hpp"

namespace loadline::topology {
namespace {

using NamedRate = std::pair<std::string_view, double>;

// Data rates, after line coding: 8b/10b up to QDR and 64b/66b from there on.
constexpr NamedRate gigabits_of_lane[] = {
    {"sdr", 2},  {"ddr", 4},  {"qdr", 8},   {"fdr10", 10}, {"fdr", 14.0625 * 64 / 66},
    {"edr", 25}, {"hdr", 50}, {"ndr", 100}, {"xdr", 200},
};
constexpr NamedRate gigabits_of_prefix[] = {{"k", 1e-6}, {"m", 1e-3}, {"g", 1}, {"t", 1e3}, {"", 1e-9}};

std::optional<double> parse_amount(std::string_view text, std::initializer_list<NamedRate> units) {
  const auto digits = text.find_last_of("0123456789") + 1;
  const auto amount = parse_number(text.substr(0, digits));
  const auto* const unit = std::ranges::find(units, lower_case(trimmed(text.substr(digits))), &NamedRate::first);
  return amount && *amount >= 0 && unit != units.end() ? std::optional(*amount * unit->second) : std::nullopt;
}

}  // namespace

std::optional<Speed> parse_physical_speed(std::string_view text) {
  double gigabits = 0;
  if (const Match link = R"( *(?:(\d+) *x *)?(.dr|fdr10) *)"_re.match(text)) {
    const auto lane = std::ranges::find(gigabits_of_lane, lower_case(link[2]), &NamedRate::first);
    if (lane != std::end(gigabits_of_lane)) gigabits = parse_number(link[1]).value_or(4) * lane->second;
  } else if (const Match rate =
                 R"(([\d.e+-]*\d) *(?=\S)([kmgt]?) *(bps|b/s|bits?(?:/s)?|b?e|b|ige)? *)"_re.match(text)) {
    const double scale = std::ranges::find(gigabits_of_prefix, lower_case(rate[2]), &NamedRate::first)->second;
    gigabits = parse_number(rate[1]).value_or(0) * scale * (rate[3] == "B/s" || rate[3] == "Bps" ? 8 : 1);
  }
  if (gigabits <= 0 || !std::isfinite(gigabits)) return std::nullopt;
  return Speed{gigabits, Speed::Unit::gigabits};
}

std::optional<double> parse_nanoseconds(std::string_view text) {
  return parse_amount(text, {{"ps", 1e-3}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

std::optional<double> parse_metres(std::string_view text) {
  return parse_amount(
      text,
      {{"", 1}, {"m", 1}, {"metres", 1}, {"meters", 1}, {"cm", 0.01}, {"km", 1e3}, {"ft", 0.3048}, {"feet", 0.3048}});
}

}  // namespace loadline::topology
