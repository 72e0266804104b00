#include <algorithm>
#include <bit>
#include <memory>

#include "collective/schedule/phases.hpp"

namespace loadline::collective {
namespace {

struct Edge {
  Rank parent;
  Rank child;
};

/// A tree's edges, by the step at which a broadcast of one segment crosses them.
using Stages = std::vector<std::vector<Edge>>;

Rank parent_of(const Call& call, Rank child) {
  if (call.algorithm == Algorithm::linear) return 0;
  if (call.algorithm == Algorithm::binary) return (child - 1) / 2;
  if (call.algorithm == Algorithm::tree) return (child - 1) / call.degree;
  // One heap of the odd ranks and one of the even.
  if (call.algorithm == Algorithm::split_binary) return child <= 2 ? 0 : (child - 3) / 4 * 2 + 2 - child % 2;
  // Chains of consecutive ranks, whose lengths differ by one at most.
  const auto chain_of = [&](std::uint64_t rank) { return (rank - 1) * call.degree / (call.ranks - 1); };
  return child == 1 || chain_of(child) != chain_of(child - 1) ? 0 : child - 1;
}

Stages stages_of(const Call& call) {
  Stages stages;
  if (call.algorithm == Algorithm::binomial) {
    // The farthest child comes first, so that the stages with many messages have short ones.
    for (Rank distance = std::bit_ceil(call.ranks) / 2; distance > 0; distance /= 2) {
      stages.emplace_back();
      for (Rank parent = 0; parent + distance < call.ranks; parent += 2 * distance)
        stages.back().push_back({parent, parent + distance});
    }
    return stages;
  }
  std::vector<std::uint32_t> depth(call.ranks);
  for (Rank child = 1; child < call.ranks; ++child) {
    const Rank parent = parent_of(call, child);
    depth[child] = depth[parent] + 1;
    if (stages.size() < depth[child]) stages.emplace_back();
    stages[depth[parent]].push_back({parent, child});
  }
  return stages;
}

/// In a split binary tree, the odd ranks get the first half and the even ranks the second.
Message half_held_by(Rank rank, Message whole) { return part_of(whole, 2, 1 - rank % 2, 2 - rank % 2); }

enum class Way { down, up };

/// Segment i crosses the edges of stage s in step s + i.
void add_sweep(const Lane& call, const std::shared_ptr<const Stages>& tree, Way way, std::vector<Phase>& phases) {
  const bool halves = call.algorithm == Algorithm::split_binary;
  const std::uint64_t segments = segments_of(halves ? (call.bytes + 1) / 2 : call.bytes, call.segment_bytes);
  const std::uint64_t stages = tree->size();
  require_listable(call, 0, static_cast<double>(call.ranks) * std::min(segments, stages));

  const auto from_step = [&](std::uint64_t offset) {
    return [=, bytes = call.bytes](std::uint64_t index, std::vector<Message>& messages) {
      const std::uint64_t step = offset + index;
      for (std::uint64_t stage = step < segments ? 0 : step - segments + 1; stage <= step && stage < stages; ++stage) {
        for (const auto [parent, child] : tree->at(way == Way::down ? stage : stages - 1 - stage)) {
          Message whole = way == Way::down ? Message{parent, child, 0, bytes} : Message{child, parent, 0, bytes, true};
          if (halves) whole = half_held_by(child, whole);
          messages.push_back(part_of(whole, segments, step - stage, step - stage + 1));
        }
      }
    };
  };
  const std::uint64_t full_steps = segments < stages ? 0 : segments - stages + 1;
  phases.push_back({stages - 1, from_step(0)});
  phases.push_back({full_steps, from_step(stages - 1), true});
  phases.push_back({segments - full_steps, from_step(stages - 1 + full_steps)});
}

/// Each odd rank swaps halves with the next. A last one with no partner gets its other half from the root.
Phase swap_of_halves(const Call& call) {
  return {1, [call](std::uint64_t, std::vector<Message>& messages) {
            for (Rank odd = 1; odd < call.ranks; odd += 2) {
              const Rank even = (odd + 1) % call.ranks;
              messages.push_back(half_held_by(even, {even, odd, 0, call.bytes}));
              if (even != 0) messages.push_back(half_held_by(odd, {odd, even, 0, call.bytes}));
            }
          }};
}

}  // namespace

std::vector<Phase> tree_phases(const Lane& call) {
  const auto tree = std::make_shared<const Stages>(stages_of(call));
  std::vector<Phase> phases;
  if (call.operation != Operation::bcast) add_sweep(call, tree, Way::up, phases);
  if (call.operation != Operation::reduce) add_sweep(call, tree, Way::down, phases);
  if (call.algorithm == Algorithm::split_binary) phases.push_back(swap_of_halves(call));
  return phases;
}

}  // namespace loadline::collective
