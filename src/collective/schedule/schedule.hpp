#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace loadline::collective {

using Rank = std::uint32_t;

enum class Operation { bcast, reduce, allreduce, allgather, alltoall, barrier };

/// Those up to `tree` are trees, except that `linear` in an allgather or all-to-all has every rank send at once.
enum class Algorithm {
  linear,
  chain,
  pipeline,
  binary,
  split_binary,
  binomial,
  tree,
  recursive_doubling,
  rabenseifner,
  ring,
  bruck,
  pairwise,
  rings,
};

inline constexpr std::uint64_t most_bytes = std::uint64_t{1} << 38;
inline constexpr std::uint64_t default_pipeline_segment = 65536;
inline constexpr std::uint32_t default_tree_degree = 4;

/// One call of a collective, made at once in every group of ranks. The first rank of a group is its root.
struct Call {
  Operation operation = Operation::allreduce;
  Algorithm algorithm = Algorithm::recursive_doubling;
  Rank ranks = 1;
  /// The whole vector; for allgather and all-to-all, one rank's block. A barrier ignores it.
  std::uint64_t bytes = 0;
  std::uint32_t degree = 0;         ///< The children of a `tree` node, or the number of chains; 0 for the default.
  std::uint64_t segment_bytes = 0;  ///< The most in one message; 0 for the default, which only a pipeline has.
  Rank group_size = 0;              ///< 0 for as many as there are `group_stride` apart.
  Rank group_stride = 1;            ///< The distance between the members of a group.
};

/// The bus bandwidth in Gb/s, as nccl-tests defines it, of a `Schedule`'s call. Empty for a barrier or no time at all.
std::optional<double> bus_gbps(const Call& call, double seconds);

/// Where a rank runs, on a network whose hosts are grouped in nodes.
struct Location {
  std::uint32_t node = 0;
  std::uint32_t position = 0;
};

/// Some bytes of the sender's buffer, as it was before the step, bound for the same places in the receiver's.
/// In an allgather, block i of the buffer is rank i's. In an all-to-all, block j of rank r starts as its data for rank
/// r + j and ends as the data from rank r - j. Blocks are numbered by the order of the ranks in their group or ring.
struct Message {
  Rank source = 0;
  Rank destination = 0;
  std::uint64_t first = 0;  ///< The range wraps round the end of the buffer.
  std::uint64_t bytes = 0;
  bool combines = false;  ///< The receiver reduces it into its buffer instead of overwriting.
  std::uint64_t run = 0;  ///< If not 0, the range counts only the second, fourth, ... run of this many bytes.
};

/// Consecutive steps, made on demand: a ring of a million ranks has too many messages to store.
struct Phase {
  std::uint64_t steps = 0;
  /// Appends the messages of one step, counted from the phase's first. A rank sends in the order of the list.
  std::function<void(std::uint64_t, std::vector<Message>&)> add;
  bool alike = false;  ///< Every step joins the same pairs, with sizes that differ by a byte at most.
};

/// The call as one group, or one ring of `Algorithm::rings`, sees it. All lanes run the same steps side by side.
struct Lane : Call {
  std::uint64_t copies = 1;  ///< The number of lanes.
  Rank node_size = 1;        ///< Its ranks are in nodes of so many consecutive ones.
};

/// A rank does its sends and receives of one step together, and takes its next step when they are all done.
class Schedule {
 public:
  /// Throws InputError if the algorithm does not do the operation, or the schedule is past the size limit.
  /// `locations` is empty, or has an entry for each rank.
  explicit Schedule(const Call& call, std::span<const Location> locations = {});

  /// With the defaults filled in, and 0 for what does not apply.
  const Call& call() const { return call_; }
  std::uint64_t steps() const;
  /// Replaces `messages` with those of one step, counted from 0.
  void step(std::uint64_t index, std::vector<Message>& messages) const;
  /// Whether its one step joins all pairs of each group, and they are too many to list without need.
  bool is_dense() const;
  /// Like `step`, but a dense step gives only the messages that its roots send and receive. Returns the number of all.
  std::uint64_t sample(std::uint64_t index, std::vector<Message>& messages) const;

  /// Steps that are alike, of which the first stands for all.
  struct Run {
    std::uint64_t first = 0;
    std::uint64_t steps = 0;
  };
  std::vector<Run> runs() const;

 private:
  void spread_over_lanes(std::vector<Message>& messages) const;

  Call call_;
  Lane lane_;
  std::vector<Phase> phases_;               ///< Of one lane.
  std::vector<std::vector<Rank>> members_;  ///< Each lane's ranks, in its order. Empty if there is just the plain one.
};

std::vector<Algorithm> algorithms_for(Operation operation);
/// Throws InputError, naming the choices, unless `algorithm` is one of those.
void require_offered(Operation operation, Algorithm algorithm);
bool takes_degree(Algorithm algorithm);

}  // namespace loadline::collective
