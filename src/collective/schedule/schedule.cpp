#include "collective/schedule/schedule.hpp"

#include <algorithm>

#include "collective/schedule/options.hpp"
#include "collective/schedule/phases.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace loadline::collective {
namespace {

constexpr double most_step_messages = 1 << 25;
constexpr double most_distinct_messages = 1 << 30;
constexpr Rank most_ranks = 1 << 25;
constexpr double most_listed_pairs = 1 << 18;

bool moves_blocks(const Call& call) {
  return call.operation == Operation::allgather || call.operation == Operation::alltoall;
}
bool uses_tree(const Call& call) { return !moves_blocks(call) && call.algorithm <= Algorithm::tree; }
bool joins_all_pairs(const Call& call) { return moves_blocks(call) && call.algorithm == Algorithm::linear; }

/// The algorithm that each lane runs.
Algorithm lane_algorithm(const Call& call) {
  if (call.algorithm != Algorithm::rings) return call.algorithm;
  return call.operation == Operation::bcast || call.operation == Operation::reduce ? Algorithm::pipeline
                                                                                   : Algorithm::ring;
}

std::vector<std::vector<Rank>> groups_of(const Call& call) {
  std::vector<std::vector<Rank>> groups(call.ranks / call.group_size);
  const Rank stride = call.group_stride;
  for (Rank rank = 0; rank < call.ranks; ++rank) {
    groups[rank / (stride * call.group_size) * stride + rank % stride].push_back(rank);
  }
  return groups;
}

Call completed(Call call) {
  require_offered(call.operation, call.algorithm);
  if (call.ranks == 0 || call.ranks > most_ranks) {
    refuse("a collective of {} ranks: give from 1 to the limit of {}", call.ranks, most_ranks);
  }
  if (call.bytes > most_bytes) refuse("a collective of {} bytes is past the limit of {}", call.bytes, most_bytes);
  if (call.operation == Operation::barrier) call.bytes = 0;
  if (call.degree == 0) call.degree = call.algorithm == Algorithm::tree ? default_tree_degree : 1;
  if (!takes_degree(call.algorithm)) call.degree = 0;
  if (lane_algorithm(call) == Algorithm::pipeline && call.segment_bytes == 0) {
    call.segment_bytes = default_pipeline_segment;
  }
  if (call.group_size == 0) call.group_size = std::max(1U, call.ranks / call.group_stride);
  if (call.ranks % (std::uint64_t{call.group_size} * call.group_stride) != 0) {
    refuse(
        "{} ranks do not divide into groups of {} that are {} apart; make ‹group-size› times ‹group-stride› a divisor "
        "of the ranks",
        call.ranks, call.group_size, call.group_stride);
  }
  return call;
}

void cut_into_segments(const Lane& call, std::vector<Message>& messages) {
  double count = 0;
  for (const Message& message : messages) count += segments_of(message.bytes, call.segment_bytes);
  if (count == messages.size()) return;
  require_listable(call, count, count);
  std::vector<Message> segments;
  segments.reserve(count);
  for (const Message& message : messages) {
    const std::uint64_t parts = segments_of(message.bytes, call.segment_bytes);
    for (std::uint64_t part = 0; part < parts; ++part) segments.push_back(part_of(message, parts, part, part + 1));
  }
  messages = std::move(segments);
}

}  // namespace

std::optional<double> bus_gbps(const Call& call, double seconds) {
  if (call.operation == Operation::barrier || seconds <= 0) return std::nullopt;
  const double others = call.group_size - 1;
  const double vectors = moves_blocks(call)                       ? others
                         : call.operation == Operation::allreduce ? 2 * others / call.group_size
                                                                  : 1;
  return vectors * call.bytes * 8e-9 / seconds;
}

void require_listable(const Lane& call, double in_one_step, double in_distinct_steps) {
  in_one_step *= call.copies;
  in_distinct_steps *= call.copies;
  const bool too_wide = in_one_step > most_step_messages;
  if (!too_wide && in_distinct_steps <= most_distinct_messages) return;
  refuse(
      "{} by {} on {} ranks has {:.0f} messages {}, past the limit of {:.0f}; use fewer ranks{} or another algorithm",
      operation_name(call.operation), algorithm_name(call.algorithm), call.ranks,
      too_wide ? in_one_step : in_distinct_steps, too_wide ? "in one step" : "in steps that differ",
      too_wide ? most_step_messages : most_distinct_messages, call.segment_bytes > 0 ? ", larger segments" : "");
}

Schedule::Schedule(const Call& call, std::span<const Location> locations) : call_(completed(call)), lane_{call_} {
  lane_.ranks = call_.group_size;
  const bool follows_nodes = call_.algorithm == Algorithm::rings || (joins_all_pairs(call_) && !locations.empty());
  if (follows_nodes) {
    std::vector<std::pair<Rank, std::vector<std::vector<Rank>>>> roots_and_nodes;
    for (const std::vector<Rank>& group : groups_of(call_)) {
      for (const auto& node : roots_and_nodes.emplace_back(group.front(), by_node(group, locations)).second) {
        lane_.node_size = std::max<Rank>(lane_.node_size, node.size());
      }
    }
    for (const auto& [root, nodes] : roots_and_nodes) {
      if (call_.algorithm == Algorithm::rings) {
        for (Rank ring = 0; ring < lane_.node_size; ++ring) members_.push_back(ring_through(nodes, ring, root));
      } else {
        members_.emplace_back();
        for (const auto& node : nodes) members_.back().insert(members_.back().end(), node.begin(), node.end());
      }
    }
  } else if (call_.group_size < call_.ranks) {
    members_ = groups_of(call_);
  }
  lane_.copies = std::max<std::size_t>(1, members_.size());
  if (call_.algorithm == Algorithm::rings) {
    lane_.algorithm = lane_algorithm(call_);
    lane_.degree = 1;
    lane_.bytes = (call_.bytes + lane_.node_size - 1) / lane_.node_size;
  }
  require_listable(lane_, lane_.ranks, 0);
  if (lane_.ranks > 1) phases_ = uses_tree(lane_) ? tree_phases(lane_) : exchange_phases(lane_);
  std::erase_if(phases_, [](const Phase& phase) { return phase.steps == 0; });
}

std::uint64_t Schedule::steps() const {
  std::uint64_t steps = 0;
  for (const Phase& phase : phases_) steps += phase.steps;
  return steps;
}

void Schedule::step(std::uint64_t index, std::vector<Message>& messages) const {
  ensure(index < steps(), "a step past the end of a schedule was asked for");
  auto phase = phases_.begin();
  for (; index >= phase->steps; ++phase) index -= phase->steps;
  messages.clear();
  phase->add(index, messages);
  spread_over_lanes(messages);
}

bool Schedule::is_dense() const {
  return joins_all_pairs(call_) && call_.ranks * (call_.group_size - 1.0) > most_listed_pairs;
}

std::uint64_t Schedule::sample(std::uint64_t index, std::vector<Message>& messages) const {
  if (!is_dense()) {
    step(index, messages);
    return messages.size();
  }
  messages.clear();
  for (Rank other = 1; other < lane_.ranks; ++other) {
    messages.insert(messages.end(), {{0, other, 0, call_.bytes}, {other, 0, 0, call_.bytes}});
  }
  spread_over_lanes(messages);
  return std::uint64_t{lane_.ranks} * (messages.size() / 2);
}

/// Turns the whole messages of one lane into the segments of all.
void Schedule::spread_over_lanes(std::vector<Message>& messages) const {
  if (call_.segment_bytes > 0) cut_into_segments(lane_, messages);
  if (members_.empty()) return;
  std::vector<Message> all;
  all.reserve(messages.size() * members_.size());
  for (const Message& message : messages) {
    for (const std::vector<Rank>& ranks : members_) {
      Message& copy = all.emplace_back(message);
      copy.source = ranks[message.source];
      copy.destination = ranks[message.destination];
    }
  }
  messages = std::move(all);
}

std::vector<Schedule::Run> Schedule::runs() const {
  std::vector<Run> runs;
  std::uint64_t first = 0;
  for (const Phase& phase : phases_) {
    const std::uint64_t length = phase.alike ? phase.steps : 1;
    for (const std::uint64_t end = first + phase.steps; first < end; first += length) runs.push_back({first, length});
  }
  return runs;
}

void require_offered(Operation operation, Algorithm algorithm) {
  const std::vector<Algorithm> offered = algorithms_for(operation);
  if (std::ranges::find(offered, algorithm) != offered.end()) return;
  std::vector<std::string> names(offered.size());
  std::ranges::transform(offered, names.begin(), algorithm_name);
  refuse("{} has no algorithm '{}'; choose from {}", operation_name(operation), algorithm_name(algorithm),
         joined(names));
}

bool takes_degree(Algorithm algorithm) {
  return algorithm == Algorithm::tree || algorithm == Algorithm::chain || algorithm == Algorithm::pipeline;
}

}  // namespace loadline::collective
