#include <algorithm>
#include <bit>
#include <memory>
#include <span>

#include "collective/schedule/phases.hpp"

namespace loadline::collective {
namespace {

/// A tree whose edges are grouped by the step at which a broadcast of one segment crosses them.
class StagedTree {
 public:
  struct Edge {
    Rank parent;
    Rank child;
  };

  explicit StagedTree(const Call& call) {
    if (call.algorithm == Algorithm::binomial) {
      add_binomial(call.ranks);
    } else {
      add_by_depth(call);
    }
  }

  std::uint64_t stages() const { return first_.size() - 1; }
  std::span<const Edge> stage(std::uint64_t index) const {
    return {edges_.data() + first_[index], edges_.data() + first_[index + 1]};
  }

 private:
  // The farthest child comes first, so that the stages with many messages have short ones.
  void add_binomial(Rank ranks) {
    for (Rank distance = std::bit_ceil(ranks) / 2; distance > 0; distance /= 2) {
      for (Rank parent = 0; parent + distance < ranks; parent += 2 * distance) {
        edges_.push_back({parent, parent + distance});
      }
      first_.push_back(edges_.size());
    }
  }

  void add_by_depth(const Call& call) {
    std::vector<std::uint32_t> depth(call.ranks);
    for (Rank child = 1; child < call.ranks; ++child) {
      edges_.push_back({parent_of(call, child), child});
      depth[child] = depth[edges_.back().parent] + 1;
    }
    std::ranges::stable_sort(edges_, {}, [&](const Edge& edge) { return depth[edge.child]; });
    for (std::size_t end = 1; end <= edges_.size(); ++end) {
      first_.resize(depth[edges_[end - 1].child] + 1);
      first_.back() = end;
    }
  }

  static Rank parent_of(const Call& call, Rank child) {
    switch (call.algorithm) {
      case Algorithm::linear:
        return 0;
      case Algorithm::binary:
        return (child - 1) / 2;
      case Algorithm::tree:
        return (child - 1) / call.degree;
      case Algorithm::split_binary:  // One heap of the odd ranks and one of the even.
        return child <= 2 ? 0 : (child - 3) / 4 * 2 + 2 - child % 2;
      default:
        return starts_chain(call.ranks - 1, call.degree, child - 1) ? 0 : child - 1;
    }
  }

  // Chains of consecutive members, whose lengths differ by one at most.
  static bool starts_chain(std::uint64_t members, std::uint64_t chains, std::uint64_t member) {
    return member == 0 || member * chains / members != (member - 1) * chains / members;
  }

  std::vector<Edge> edges_;
  std::vector<std::size_t> first_ = {0};
};

/// In a split binary tree, the odd ranks get the first half and the even ranks the second.
Message half_held_by(Rank rank, Message whole) { return part_of(whole, 2, 1 - rank % 2, 2 - rank % 2); }

enum class Way { down, up };

/// Segment i crosses the edges of stage s in step s + i.
void add_sweep(const Lane& call, const std::shared_ptr<const StagedTree>& tree, Way way, std::vector<Phase>& phases) {
  const bool halves = call.algorithm == Algorithm::split_binary;
  const std::uint64_t segments = segments_of(halves ? (call.bytes + 1) / 2 : call.bytes, call.segment_bytes);
  const std::uint64_t stages = tree->stages();
  require_listable(call, 0, static_cast<double>(call.ranks) * std::min(segments, stages));

  const auto from_step = [&](std::uint64_t offset) {
    return [=, bytes = call.bytes](std::uint64_t index, std::vector<Message>& messages) {
      const std::uint64_t step = offset + index;
      for (std::uint64_t stage = step < segments ? 0 : step - segments + 1; stage <= step && stage < stages; ++stage) {
        for (const auto [parent, child] : tree->stage(way == Way::down ? stage : stages - 1 - stage)) {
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
  const auto tree = std::make_shared<const StagedTree>(call);
  std::vector<Phase> phases;
  if (call.operation != Operation::bcast) add_sweep(call, tree, Way::up, phases);
  if (call.operation != Operation::reduce) add_sweep(call, tree, Way::down, phases);
  if (call.algorithm == Algorithm::split_binary) phases.push_back(swap_of_halves(call));
  return phases;
}

}  // namespace loadline::collective
