#include "topology/formats/speed.hpp"

#include <algorithm>
#include <cmath>
#include <string>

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
constexpr std::string_view bit_units[] = {"bps", "b/s", "bit", "bits", "bit/s", "bits/s", "b", "be", "e", "ige", ""};

std::optional<double> infiniband_gigabits(std::string_view text) {
  const auto times = text.starts_with('x') ? std::string_view::npos : text.find('x');
  const auto lanes = times == std::string_view::npos ? 4 : parse_integer(text.substr(0, times));
  const auto lane = std::ranges::find(gigabits_of_lane, text.substr(times + 1), &NamedRate::first);
  if (!lanes || lane == std::end(gigabits_of_lane)) return std::nullopt;
  return static_cast<double>(*lanes) * lane->second;
}

std::optional<double> metric_gigabits(std::string_view text) {
  const auto digits = text.find_last_of("0123456789") + 1;
  const auto amount = parse_number(text.substr(0, digits));
  const std::string unit = lower_case(text.substr(digits));
  if (!amount || unit.empty()) return std::nullopt;
  const auto& [prefix, scale] =
      *std::ranges::find_if(gigabits_of_prefix, [&](const NamedRate& rate) { return unit.starts_with(rate.first); });
  if (std::ranges::find(bit_units, unit.substr(prefix.size())) == std::end(bit_units)) return std::nullopt;
  const bool in_bytes = text.ends_with("B/s") || text.ends_with("Bps");
  return *amount * scale * (in_bytes ? 8 : 1);
}

}  // namespace

std::optional<Speed> parse_physical_speed(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  auto gigabits = infiniband_gigabits(lower_case(packed));
  if (!gigabits) gigabits = metric_gigabits(packed);
  if (!gigabits || *gigabits <= 0 || !std::isfinite(*gigabits)) return std::nullopt;
  return Speed{*gigabits, Speed::Unit::gigabits};
}

std::optional<double> parse_nanoseconds(std::string_view text) {
  constexpr NamedRate units[] = {{"ps", 1e-3}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const auto digits = text.find_last_of("0123456789") + 1;
  const auto amount = parse_number(text.substr(0, digits));
  const auto unit = std::ranges::find(units, lower_case(trimmed(text.substr(digits))), &NamedRate::first);
  return amount && *amount >= 0 && unit != std::end(units) ? std::optional(*amount * unit->second) : std::nullopt;
}

}  // namespace loadline::topology
