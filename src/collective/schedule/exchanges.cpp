#include <algorithm>
#include <bit>

#include "collective/schedule/phases.hpp"

namespace loadline::collective {
namespace {

using Messages = std::vector<Message>;

/// A phase in which each of `senders` sends the message that `message_of` gives for it and the step.
template <class MessageOf>
Phase each_sends(std::uint64_t steps, Rank senders, MessageOf message_of) {
  return {steps, [=](std::uint64_t step, Messages& messages) {
            for (Rank sender = 0; sender < senders; ++sender) messages.push_back(message_of(sender, step));
          }};
}

/// Narrows `whole` to what `participant` is responsible for after `rounds` of halving: each bit, lowest first, picks a
/// half.
Message share_of(Rank participant, std::uint64_t rounds, const Message& whole) {
  std::uint64_t part = 0;
  for (std::uint64_t bit = 0; bit < rounds; ++bit) part = 2 * part + (participant >> bit) % 2;
  return part_of(whole, std::uint64_t{1} << rounds, part, part + 1);
}

/// Doubling needs a power of two of participants. Of the first 2 * `extra` ranks, each odd one sends its data to the
/// even one before it and takes no part until the end.
std::vector<Phase> doubling(const Call& call) {
  const Rank participants = std::bit_floor(call.ranks);
  const Rank extra = call.ranks - participants;
  const std::uint64_t rounds = std::countr_zero(participants);
  const bool to_root = call.operation == Operation::reduce;
  const auto rank_of = [=](Rank participant) { return participant + std::min(participant, extra); };
  // The blocks of some ranks in an allgather; otherwise the whole vector.
  const auto carrying = [=](Rank source, Rank destination, Rank first_block, Rank blocks, bool combines) -> Message {
    if (call.operation != Operation::allgather) return {source, destination, 0, call.bytes, combines};
    return {source, destination, first_block * call.bytes, blocks * call.bytes};
  };
  const auto fold_in = [=](Rank pair, std::uint64_t) {
    return carrying(2 * pair + 1, 2 * pair, 2 * pair + 1, 1, true);
  };
  const auto fold_out = [=](Rank pair, std::uint64_t) {
    return carrying(2 * pair, 2 * pair + 1, 2 * pair + 2, call.ranks - 1, false);
  };
  const auto swap_all = [=](Rank own, std::uint64_t round) {
    const Rank distance = Rank{1} << round;
    const Rank first = own & ~(distance - 1);
    return carrying(rank_of(own), rank_of(own ^ distance), rank_of(first), rank_of(first + distance) - rank_of(first),
                    true);
  };
  const auto halve = [=](Rank own, std::uint64_t round) {
    const Rank partner = own ^ (Rank{1} << round);
    return share_of(partner, round + 1, {rank_of(own), rank_of(partner), 0, call.bytes, true});
  };
  // Undoes the halving: everywhere, or for a reduce only toward the root.
  const auto regather = [=](std::uint64_t step, Messages& messages) {
    const Rank distance = participants >> (step + 1);
    for (Rank own = to_root ? distance : 0; own < (to_root ? 2 * distance : participants); ++own)
      messages.push_back(share_of(own, rounds - step, {rank_of(own), rank_of(own ^ distance), 0, call.bytes}));
  };
  const Phase first = each_sends(extra > 0 ? 1 : 0, extra, fold_in);
  const Phase last = each_sends(extra > 0 && !to_root ? 1 : 0, extra, fold_out);
  if (call.algorithm != Algorithm::rabenseifner) return {first, each_sends(rounds, participants, swap_all), last};
  return {first, each_sends(rounds, participants, halve), {rounds, regather}, last};
}

/// In step s, rank r passes on block r + `lead` - s.
Phase ring_pass(const Call& call, Rank lead, bool combines) {
  const std::uint64_t buffer = call.operation == Operation::allgather ? call.bytes * call.ranks : call.bytes;
  Phase pass = each_sends(call.ranks - 1, call.ranks, [=, ranks = call.ranks](Rank rank, std::uint64_t step) {
    const std::uint64_t block = (rank + lead + ranks - step) % ranks;
    return part_of({rank, (rank + 1) % ranks, 0, buffer, combines}, ranks, block, block + 1);
  });
  pass.alike = true;
  return pass;
}

Phase bruck(const Call& call) {
  return each_sends(
      std::bit_width(call.ranks - 1), call.ranks, [call, ranks = call.ranks](Rank rank, std::uint64_t step) -> Message {
        const Rank distance = Rank{1} << step;
        if (call.operation != Operation::alltoall)
          return {rank, (rank + ranks - distance) % ranks, rank * call.bytes,
                  std::min(distance, ranks - distance) * call.bytes};
        // The blocks whose number has the bit `distance` set.
        const Rank blocks = ranks / (2 * distance) * distance + std::max(ranks % (2 * distance), distance) - distance;
        return {rank, (rank + distance) % ranks, 0, blocks * call.bytes, false, distance * call.bytes};
      });
}

Message direct_message(const Call& call, Rank source, Rank destination) {
  const Rank block = call.operation == Operation::allgather ? source : (destination + call.ranks - source) % call.ranks;
  return {source, destination, block * call.bytes, call.bytes};
}

/// In step s, every rank sends straight to the one s + 1 ahead.
Phase pairwise(const Lane& call) {
  const double each_step = static_cast<double>(call.ranks) * segments_of(call.bytes, call.segment_bytes);
  require_listable(call, each_step, each_step * (call.ranks - 1));
  return each_sends(call.ranks - 1, call.ranks, [call](Rank rank, std::uint64_t step) {
    return direct_message(call, rank, (rank + step + 1) % call.ranks);
  });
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
  if (call.algorithm == Algorithm::bruck) return {bruck(call)};
  if (call.algorithm == Algorithm::linear) return {all_pairs(call)};
  if (call.algorithm == Algorithm::pairwise) return {pairwise(call)};
  if (call.algorithm != Algorithm::ring) return doubling(call);
  if (call.operation == Operation::allgather) return {ring_pass(call, 0, false)};
  return {ring_pass(call, 0, true), ring_pass(call, 1, false)};
}

}  // namespace loadline::collective
