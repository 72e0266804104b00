#pragma once

#include <optional>
#include <string_view>

namespace loadline::topology {

/// What a file says that a link carries.
struct Speed {
  enum class Unit : unsigned char {
    unstated,
    flits,     ///< A capacity, kept as it is.
    unknown,   ///< A bare number that only means something beside the others.
    gigabits,  ///< A second.
  };
  double value = 0;
  Unit unit = Unit::unstated;
};

/// Reads "10Gbps", "25 GB/s", "100GbE" or InfiniBand's "4xQDR"; empty for anything else, a bare number included.
std::optional<Speed> parse_physical_speed(std::string_view text);

/// Reads "5ns", "1.5 us", "0.001ms" or "2s"; empty for anything else, a bare number included.
std::optional<double> parse_nanoseconds(std::string_view text);
/// Reads "3", "3m", "50 cm" or "10ft"; empty for anything else.
std::optional<double> parse_metres(std::string_view text);

}  // namespace loadline::topology
