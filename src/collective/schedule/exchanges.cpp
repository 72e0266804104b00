#include <algorithm>
#include <bit>

#include "collective/schedule/phases.hpp"

namespace loadline::collective {
namespace {

using Messages = std::vector<Message>;

/// Doubling needs a power of two of participants. Of the first 2 * `extra` ranks, each odd one sends its data to the
/// even one before it and takes no part until the end.
class Doubling {
 public:
  explicit Doubling(const Call& call)
      : call_(call), participants_(std::bit_floor(call.ranks)), extra_(call.ranks - participants_) {}

  std::vector<Phase> phases() const {
    const std::uint64_t rounds = std::countr_zero(participants_);
    const std::uint64_t folds = extra_ > 0 ? 1 : 0;
    std::vector<Phase> phases{phase(folds, &Doubling::fold_in)};
    if (call_.algorithm == Algorithm::rabenseifner) {
      phases.push_back(phase(rounds, &Doubling::halve));
      phases.push_back(phase(rounds, &Doubling::regather));
    } else {
      phases.push_back(phase(rounds, &Doubling::swap_all));
    }
    if (call_.operation != Operation::reduce) phases.push_back(phase(folds, &Doubling::fold_out));
    return phases;
  }

 private:
  Phase phase(std::uint64_t steps, void (Doubling::*add)(std::uint64_t, Messages&) const) const {
    return {steps, [self = *this, add](std::uint64_t step, Messages& messages) { (self.*add)(step, messages); }};
  }

  Rank rank_of(Rank participant) const { return participant + std::min(participant, extra_); }
  bool gathers() const { return call_.operation == Operation::allgather; }

  /// The blocks of some ranks in an allgather; otherwise the whole vector.
  Message carrying(Rank source, Rank destination, Rank first_block, Rank blocks, bool combines) const {
    if (gathers()) return {source, destination, first_block * call_.bytes, blocks * call_.bytes};
    return {source, destination, 0, call_.bytes, combines};
  }

  void fold_in(std::uint64_t /*step*/, Messages& messages) const {
    for (Rank odd = 1; odd < 2 * extra_; odd += 2) messages.push_back(carrying(odd, odd - 1, odd, 1, true));
  }

  void fold_out(std::uint64_t /*step*/, Messages& messages) const {
    for (Rank odd = 1; odd < 2 * extra_; odd += 2) {
      messages.push_back(carrying(odd - 1, odd, odd + 1, call_.ranks - 1, false));
    }
  }

  void swap_all(std::uint64_t round, Messages& messages) const {
    const Rank distance = Rank{1} << round;
    for (Rank participant = 0; participant < participants_; ++participant) {
      const Rank first_of_half = participant & ~(distance - 1);
      messages.push_back(carrying(rank_of(participant), rank_of(participant ^ distance), rank_of(first_of_half),
                                  rank_of(first_of_half + distance) - rank_of(first_of_half), true));
    }
  }

  /// Narrows `whole` to what `participant` is responsible for after `rounds` of halving: each bit, lowest first, picks
  /// a half.
  Message share_of(Rank participant, std::uint64_t rounds, const Message& whole) const {
    std::uint64_t part = 0;
    for (std::uint64_t bit = 0; bit < rounds; ++bit) part = 2 * part + (participant >> bit) % 2;
    return part_of(whole, std::uint64_t{1} << rounds, part, part + 1);
  }

  void halve(std::uint64_t round, Messages& messages) const {
    for (Rank participant = 0; participant < participants_; ++participant) {
      const Rank partner = participant ^ (Rank{1} << round);
      messages.push_back(share_of(partner, round + 1, {rank_of(participant), rank_of(partner), 0, call_.bytes, true}));
    }
  }

  /// Undoes the halving: everywhere, or for a reduce only toward the root.
  void regather(std::uint64_t step, Messages& messages) const {
    const std::uint64_t round = std::countr_zero(participants_) - 1 - step;
    const Rank distance = Rank{1} << round;
    const bool to_root = call_.operation == Operation::reduce;
    for (Rank participant = to_root ? distance : 0; participant < (to_root ? 2 * distance : participants_);
         ++participant) {
      messages.push_back(
          share_of(participant, round + 1, {rank_of(participant), rank_of(participant ^ distance), 0, call_.bytes}));
    }
  }

  Call call_;
  Rank participants_;
  Rank extra_;
};

/// In step s, rank r passes on block r + `lead` - s.
Phase ring_pass(const Call& call, Rank lead, bool combines) {
  const std::uint64_t buffer = call.operation == Operation::allgather ? call.bytes * call.ranks : call.bytes;
  return {call.ranks - 1,
          [=, ranks = call.ranks](std::uint64_t step, Messages& messages) {
            for (Rank rank = 0; rank < ranks; ++rank) {
              const std::uint64_t block = (rank + lead + ranks - step) % ranks;
              messages.push_back(part_of({rank, (rank + 1) % ranks, 0, buffer, combines}, ranks, block, block + 1));
            }
          },
          true};
}

Message bruck_message(const Call& call, Rank rank, Rank distance) {
  const Rank ranks = call.ranks;
  if (call.operation != Operation::alltoall) {
    return {rank, (rank + ranks - distance) % ranks, rank * call.bytes,
            std::min(distance, ranks - distance) * call.bytes};
  }
  // The blocks whose number has the bit `distance` set.
  const Rank blocks = ranks / (2 * distance) * distance + std::max(ranks % (2 * distance), distance) - distance;
  return {rank, (rank + distance) % ranks, 0, blocks * call.bytes, false, distance * call.bytes};
}

Phase bruck(const Call& call) {
  return {static_cast<std::uint64_t>(std::bit_width(call.ranks - 1)), [call](std::uint64_t step, Messages& messages) {
            for (Rank rank = 0; rank < call.ranks; ++rank) messages.push_back(bruck_message(call, rank, 1U << step));
          }};
}

Message direct_message(const Call& call, Rank source, Rank destination) {
  const Rank block = call.operation == Operation::allgather ? source : (destination + call.ranks - source) % call.ranks;
  return {source, destination, block * call.bytes, call.bytes};
}

/// In step s, every rank sends straight to the one s + 1 ahead.
Phase pairwise(const Lane& call) {
  const double each_step = static_cast<double>(call.ranks) * segments_of(call.bytes, call.segment_bytes);
  require_listable(call, each_step, each_step * (call.ranks - 1));
  return {call.ranks - 1, [call](std::uint64_t step, Messages& messages) {
            for (Rank rank = 0; rank < call.ranks; ++rank) {
              messages.push_back(direct_message(call, rank, (rank + step + 1) % call.ranks));
            }
          }};
}

/// Every pair in one step. The ranks move through the nodes together, each at its own position, so that the messages
/// that their network ports send at one time all have different receivers.
Phase all_pairs(const Lane& call) {
  return {1, [call](std::uint64_t, Messages& messages) {
            const double pairs = call.ranks * (call.ranks - 1.0);
            require_listable(call, pairs * segments_of(call.bytes, call.segment_bytes), 0);
            const Rank size = call.node_size;
            const Rank nodes = (call.ranks + size - 1) / size;
            for (Rank turn = 1; turn < nodes * size; ++turn) {
              for (Rank rank = 0; rank < call.ranks; ++rank) {
                const Rank receiver = (rank / size + turn / size) % nodes * size + (rank + turn) % size;
                if (receiver < call.ranks) messages.push_back(direct_message(call, rank, receiver));
              }
            }
          }};
}

}  // namespace

std::vector<Phase> exchange_phases(const Lane& call) {
  switch (call.algorithm) {
    case Algorithm::ring:
      if (call.operation == Operation::allgather) return {ring_pass(call, 0, false)};
      return {ring_pass(call, 0, true), ring_pass(call, 1, false)};
    case Algorithm::bruck:
      return {bruck(call)};
    case Algorithm::linear:
      return {all_pairs(call)};
    case Algorithm::pairwise:
      return {pairwise(call)};
    default:
      return Doubling(call).phases();
  }
}

}  // namespace loadline::collective
