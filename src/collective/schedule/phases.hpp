#pragma once

#include "collective/schedule/schedule.hpp"

// What the two kinds of algorithm share.
namespace loadline::collective {

/// Data flows up a tree, down it, or both.
std::vector<Phase> tree_phases(const Lane& call);
/// Every rank sends and receives at once.
std::vector<Phase> exchange_phases(const Lane& call);

/// The members of a group, node by node, and within a node by position. Without locations, each is a node of its own.
std::vector<std::vector<Rank>> by_node(std::span<const Rank> group, std::span<const Location> locations);
/// The ring with that number, from `root` on. It leaves each node at the position at which it enters the next.
std::vector<Rank> ring_through(std::span<const std::vector<Rank>> nodes, std::uint32_t ring, Rank root);

/// Where part `index` begins when `bytes` are cut into `parts` that differ by a byte at most.
inline std::uint64_t cut(std::uint64_t bytes, std::uint64_t parts, std::uint64_t index) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(bytes) * index / parts);
}

/// Narrows `whole` to its parts [begin, end) of `parts`.
inline Message part_of(Message whole, std::uint64_t parts, std::uint64_t begin, std::uint64_t end) {
  if (parts == 1) return whole;
  const std::uint64_t skipped = cut(whole.bytes, parts, begin);
  whole.bytes = cut(whole.bytes, parts, end) - skipped;
  whole.first += skipped;
  return whole;
}

inline std::uint64_t segments_of(std::uint64_t bytes, std::uint64_t segment_bytes) {
  return segment_bytes == 0 || bytes == 0 ? 1 : (bytes - 1) / segment_bytes + 1;
}

/// Throws InputError if one step, or all the steps that are not alike, have too many messages to go through. The
/// numbers are those of one lane.
void require_listable(const Lane& call, double in_one_step, double in_distinct_steps);

}  // namespace loadline::collective
