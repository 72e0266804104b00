#pragma once

#include <string_view>

#include "core/settings.hpp"
#include "loadline/topology.hpp"

namespace loadline::topology {

inline constexpr std::uint32_t most_routers = 1U << 24;
inline constexpr std::uint32_t most_terminals = 1U << 24;
inline constexpr std::uint32_t most_channels = 1U << 28;

/// As doubles, so that a product of a user's numbers cannot overflow.
struct NetworkSize {
  double routers = 0;
  double channels = 0;
  double terminals = 0;
};

/// Empty parts with room for `size`. Throws InputError if that is past a limit or the memory available.
TopologyParts sized_parts(std::string_view family, const NetworkSize& size);

/// A setting that counts something, from 1 up.
std::uint32_t count_setting(const Settings& settings, std::string_view key);
/// The same, or `otherwise` if the user gave none.
std::uint32_t count_setting(const Settings& settings, std::string_view key, std::uint64_t otherwise);
/// The seed that `key` gives, or else the run's.
std::uint64_t seed_setting(const Settings& settings, std::string_view key, std::uint64_t run_seed);
/// Sizes written as "8x8x4".
std::vector<std::uint32_t> sizes_setting(const Settings& settings, std::string_view key);

void add_link(TopologyParts& parts, RouterId one, RouterId other, std::uint16_t link_class = 0, double capacity = 1);
/// Puts `each` terminals on each of the first `routers` routers.
void add_terminals(TopologyParts& parts, RouterId routers, std::uint32_t each);
/// Marks a tree whose routers are numbered level by level, and names the class of the links above each level.
void set_levels(TopologyParts& parts, const std::vector<RouterId>& widths);

constexpr std::uint64_t divided_up(std::uint64_t whole, std::uint64_t part) { return (whole + part - 1) / part; }

}  // namespace loadline::topology
