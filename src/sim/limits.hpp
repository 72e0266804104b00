#pragma once

#include <cstdint>

namespace loadline::sim {

inline constexpr std::uint32_t most_vcs = 64;  ///< A set of VCs is one word.
inline constexpr std::uint32_t most_packet_flits = 65'535;
inline constexpr std::uint32_t most_buffer_flits = 65'535;
inline constexpr std::uint32_t most_link_latency = 100'000;
inline constexpr std::uint32_t most_lanes = 128;  ///< Of one channel or terminal; each carries a flit a cycle.
inline constexpr std::uint32_t most_path_hops = 20'000;
inline constexpr std::uint32_t most_loads = 1'000;
inline constexpr std::uint64_t most_cycles = 1'000'000'000;
inline constexpr double most_speedup = 64;
inline constexpr double most_load = most_lanes;

}  // namespace loadline::sim
