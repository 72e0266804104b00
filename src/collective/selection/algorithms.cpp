#include "collective/selection/algorithms.hpp"

#include <algorithm>
#include <cmath>

#include "core/tables/table.hpp"
#include "core/text.hpp"

namespace loadline::selection {
namespace {

Cost operator+(Cost first, Cost second) { return {first.messages + second.messages, first.bytes + second.bytes}; }
Cost steps(double count, double bytes_each) { return {count, count * bytes_each}; }

Call with_bytes(Call call, double bytes) {
  call.bytes = bytes;
  return call;
}

Call unsegmented(Call call) {
  call.segment_bytes = 0;
  return call;
}

/// Nuriyev and Lastovetsky's gamma.
double fan(const Call& call, double children) { return 1 + call.child_cost * (children - 1); }
double rounds_up(const Call& call) { return std::ceil(std::log2(call.ranks)); }
double rounds_down(const Call& call) { return std::floor(std::log2(call.ranks)); }
double power_of_two(const Call& call) { return std::exp2(rounds_down(call)); }
bool fewer_elements_than(const Call& call, double count) { return call.bytes < count * call.element_bytes; }

/// The first segment takes `fill` steps through a tree, and each later one adds the time of the widest fan.
Cost pipelined(const Call& call, double fill, double widest) {
  const double segments = call.segment_bytes > 0 ? std::max(1.0, std::ceil(call.bytes / call.segment_bytes)) : 1;
  return steps(fill + (segments - 1) * fan(call, std::min(widest, call.ranks - 1)), call.bytes / segments);
}

Cost linear(const Call& call) { return steps(fan(call, call.ranks - 1), call.bytes); }
Cost one_by_one(const Call& call) { return steps(call.ranks - 1, call.bytes); }
Cost pipeline(const Call& call) { return pipelined(call, call.ranks - 1, 1); }

// A partly filled level of a tree counts in part, as few ranks wait for it and they share their links with few others.
Cost chain(const Call& call) {
  const double chains = std::min(call.fanout, call.ranks - 1);
  return pipelined(call, fan(call, chains) + (call.ranks - 1) / chains - 1, chains);
}

Cost binary(const Call& call) {
  return pipelined(call, std::max(1.0, (std::log2(call.ranks + 1) - 1) * fan(call, 2)), 2);
}

/// Down the deepest branch, the nodes have (radix - 1) times levels, levels - 1, ..., 1 children.
Cost nomial(const Call& call, double radix) {
  if (call.ranks <= radix) return pipelined(call, fan(call, call.ranks - 1), radix);
  const double levels = std::log2(call.ranks) / std::log2(radix);
  return pipelined(call, levels * fan(call, (radix - 1) * (levels + 1) / 2), (radix - 1) * levels);
}

Cost binomial(const Call& call) { return nomial(call, 2); }
Cost knomial(const Call& call) { return nomial(call, 4); }

/// Each half goes down one subtree, and the two subtrees then exchange halves.
Cost split_binary(const Call& call) {
  if (fewer_elements_than(call, 2) || call.segment_bytes > call.bytes / 2) return pipeline(call);
  return binary(with_bytes(call, call.bytes / 2)) + steps(1, call.bytes / 2);
}

/// The tree's root is the last rank, which forwards the result.
Cost in_order_binary(const Call& call) { return binary(call) + steps(1, call.bytes); }

/// Gathers or scatters a block for each rank in rounds that double in size.
Cost doubling_blocks(const Call& call) { return {rounds_up(call), (call.ranks - 1) * call.bytes}; }

Cost scatter_allgather(const Call& call) {
  if (fewer_elements_than(call, call.ranks)) return linear(call);
  const Call block = with_bytes(call, call.bytes / call.ranks);
  return doubling_blocks(block) + doubling_blocks(block);
}

Cost scatter_allgather_ring(const Call& call) {
  if (fewer_elements_than(call, call.ranks)) return linear(call);
  const Call block = with_bytes(call, call.bytes / call.ranks);
  return doubling_blocks(block) + one_by_one(block);
}

/// Ranks past a power of two send their data first and get the result last.
Cost recursive_doubling(const Call& call) {
  return steps(rounds_down(call) + (call.ranks > power_of_two(call) ? 2 : 0), call.bytes);
}

Cost rabenseifner_reduce(const Call& call) {
  const double active = power_of_two(call);
  if (fewer_elements_than(call, active)) return linear(call);
  return Cost{2 * rounds_down(call), 2 * call.bytes * (1 - 1 / active)} +
         steps(call.ranks > active ? 2 : 0, call.bytes / 2);
}

Cost linear_twice(const Call& call) { return linear(call) + linear(call); }
Cost binomial_twice(const Call& call) { return binomial(unsegmented(call)) + binomial(unsegmented(call)); }

Cost rabenseifner_allreduce(const Call& call) {
  if (fewer_elements_than(call, power_of_two(call))) return linear_twice(call);
  return rabenseifner_reduce(call) + steps(call.ranks > power_of_two(call) ? 1 : 0, call.bytes);
}

Cost ring_allreduce(const Call& call) {
  if (fewer_elements_than(call, call.ranks)) return recursive_doubling(call);
  return steps(2 * (call.ranks - 1), call.bytes / call.ranks);
}

/// The reducing lap is run once for each segment of a rank's block.
Cost segmented_ring(const Call& call) {
  const double laps = call.segment_bytes > 0 ? std::floor(call.bytes / call.ranks / call.segment_bytes) : 0;
  return ring_allreduce(call) + steps(std::max(0.0, laps - 1) * (call.ranks - 1), 0);
}

Cost gather_then_broadcast(const Call& call) {
  return linear(call) + binomial(unsegmented(with_bytes(call, call.bytes * call.ranks)));
}

Cost neighbor_exchange(const Call& call) {
  return std::fmod(call.ranks, 2) == 1 ? one_by_one(call) : Cost{call.ranks / 2, (call.ranks - 1) * call.bytes};
}

/// Round k moves every block whose distance has bit k set.
Cost bruck_alltoall(const Call& call) {
  Cost cost;
  for (int round = 0; round < rounds_up(call); ++round) {
    const double bit = std::exp2(round);
    const double blocks =
        std::floor(call.ranks / (2 * bit)) * bit + std::max(0.0, std::fmod(call.ranks, 2 * bit) - bit);
    cost = cost + steps(1, blocks * call.bytes);
  }
  return cost;
}

Cost double_ring(const Call& call) { return steps(2 * call.ranks, 0); }
Cost up_and_down(const Call& call) { return steps(2 * rounds_up(call), 0); }
/// The root asks each rank in turn for its block.
Cost on_request(const Call& call) { return one_by_one(call) + steps(call.ranks - 1, 0); }

template <class Items>
std::vector<std::string> names_in(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace

// `default` switches between algorithms. Its formula only carries its timings between the measured points.
std::span<const Collective> collectives() {
  static const std::vector<Collective> all = {
      {"allgather",
       0,
       true,
       {{"default", 0, doubling_blocks},
        {"linear", 1, gather_then_broadcast},
        {"bruck", 2, doubling_blocks},
        {"recursive_doubling", 3, doubling_blocks},
        {"ring", 4, one_by_one},
        {"neighbor", 5, neighbor_exchange},
        {"two_proc", 6, one_by_one}}},
      {"allreduce",
       2,
       false,
       {{"default", 0, binomial},
        {"basic_linear", 1, linear_twice},
        {"nonoverlapping", 2, binomial_twice},
        {"recursive_doubling", 3, recursive_doubling},
        {"ring", 4, ring_allreduce},
        {"segmented_ring", 5, segmented_ring},
        {"rabenseifner", 6, rabenseifner_allreduce}}},
      {"alltoall",
       3,
       true,
       {{"default", 0, linear},
        {"linear", 1, linear},
        {"pairwise", 2, one_by_one},
        {"modified_bruck", 3, bruck_alltoall},
        {"linear_sync", 4, linear},
        {"two_proc", 5, one_by_one}}},
      {"barrier",
       6,
       false,
       {{"default", 0, binomial},
        {"linear", 1, linear_twice},
        {"double_ring", 2, double_ring},
        {"recursive_doubling", 3, recursive_doubling},
        {"bruck", 4, doubling_blocks},
        {"two_proc", 5, one_by_one},
        {"tree", 6, up_and_down}}},
      {"bcast",
       7,
       false,
       {{"default", 0, binomial},
        {"basic_linear", 1, linear},
        {"chain", 2, chain},
        {"pipeline", 3, pipeline},
        {"split_binary_tree", 4, split_binary},
        {"binary_tree", 5, binary},
        {"binomial", 6, binomial},
        {"knomial", 7, knomial},
        {"scatter_allgather", 8, scatter_allgather},
        {"scatter_allgather_ring", 9, scatter_allgather_ring}}},
      {"gather",
       9,
       true,
       {{"default", 0, doubling_blocks},
        {"basic_linear", 1, linear},
        {"binomial", 2, doubling_blocks},
        {"linear_sync", 3, on_request}}},
      {"reduce",
       11,
       false,
       {{"default", 0, binomial},
        {"linear", 1, linear},
        {"chain", 2, chain},
        {"pipeline", 3, pipeline},
        {"binary", 4, binary},
        {"binomial", 5, binomial},
        {"in-order_binary", 6, in_order_binary},
        {"rabenseifner", 7, rabenseifner_reduce}}},
      {"scatter",
       15,
       true,
       {{"default", 0, doubling_blocks},
        {"basic_linear", 1, linear},
        {"binomial", 2, doubling_blocks},
        {"linear_nb", 3, linear}}},
  };
  return all;
}

const Collective* find_collective(std::string_view name) {
  std::string wanted = heading_key(name);
  if (wanted.starts_with("mpi")) wanted.erase(0, 3);
  if (wanted == "broadcast") wanted = "bcast";
  const auto found = std::ranges::find(collectives(), wanted, &Collective::name);
  return found == collectives().end() ? nullptr : &*found;
}

const Algorithm* find_algorithm(const Collective& collective, std::string_view name) {
  const std::string wanted = heading_key(name);
  const auto number = wanted == "ignore" ? 0 : parse_integer(trimmed(name));
  const auto found = std::ranges::find_if(collective.algorithms, [&](const Algorithm& algorithm) {
    return algorithm.id == number || heading_key(algorithm.name) == wanted;
  });
  return found == collective.algorithms.end() ? nullptr : &*found;
}

std::string unknown_collective(std::string_view name) {
  return unknown_name("collective", name, names_in(collectives()));
}

std::string unknown_algorithm(const Collective& collective, std::string_view name) {
  return unknown_name(std::string(collective.name) + " algorithm", name, names_in(collective.algorithms));
}

}  // namespace loadline::selection
