#include "sim/network.hpp"

#include <bit>

#include "core/parallel.hpp"

namespace loadline::sim {
namespace {

struct ShardParameters {
  std::size_t least_lanes = 2048;  // Of a shard, so that its cycle is far more work than starting it.
  std::size_t most_shards = 64;
  std::uint32_t least_packets_for_threads = 256;  // In flight.
};
constexpr ShardParameters sharding;

}  // namespace

std::uint32_t shards_for(const Fabric& fabric) {
  return std::bit_floor(std::clamp<std::size_t>(fabric.lanes.size() / sharding.least_lanes, 1, sharding.most_shards));
}

NetworkState::NetworkState(const Fabric& layout, std::uint32_t shard_count)
    : fabric(layout),
      shards(shard_count),
      vc_bits(std::bit_width(fabric.router.vcs - 1)),
      first_injection(fabric.injection_lanes.empty() ? fabric.lanes.size() : fabric.injection_lanes.front().first),
      output_vcs(fabric.lanes.size() << vc_bits, {.credits = static_cast<std::uint16_t>(fabric.router.buffer_flits)}),
      output_steps(first_injection),
      injectors(fabric.lanes.size() - first_injection),
      last_waiter(fabric.lanes.size() << fabric.class_bits, no_vc),
      last_adaptive_waiter(fabric.topology.routers(), no_vc),
      outgoing(std::size_t{shards} * shards, {PacketPool(fabric.rules.planned_hops())}),
      incoming(outgoing) {
  const RouterConfig& router = fabric.router;
  const RouteRules& rules = fabric.rules;
  if (rules.escape)
    adaptive_vcs = lowest_vcs(router.vcs) & ~lowest_vcs(fabric.options.vc_classes ? rules.escape->escape_vcs() : 0);
  for (const LaneSpec& spec : fabric.lanes) {
    const LaneId id = lanes.size();
    for (VcSet rest = spec.channel != no_channel ? adaptive_vcs : 0; rest != 0; rest &= rest - 1)
      output_vcs[(id << vc_bits) + std::countr_zero(rest)].credits_to_reuse = router.buffer_flits;
    const LaneEnd at_router = shard_of(spec.from) == shard_of(spec.to) ? LaneEnd::router : LaneEnd::other_shard;
    lanes.push_back({.available = lowest_vcs(router.vcs),
                     .period = 1 / spec.capacity,
                     .far_end = id << vc_bits,
                     .delay = spec.latency + 1,
                     .division = spec.division,
                     .end = spec.ejects ? LaneEnd::terminal : at_router,
                     .far_shard = shard_of(spec.to),
                     .is_listed = spec.ejects || !rules.reads.other_routers});
    if (!spec.ejects) inputs.push_back({id, fabric.first_exit[spec.to], spec.latency + 1, shard_of(spec.from)});
  }
  std::ranges::stable_sort(inputs, {}, &Input::first_exit);
  for (std::size_t input = 0; input < inputs.size(); ++input) lanes[inputs[input].lane].far_end = input << vc_bits;
  input_vcs.resize((inputs.size() << vc_bits) + 1);
  input_steps.resize(inputs.size());
  if (router.output_buffer_flits > 0) {
    output_buffers.resize(std::size_t{first_injection} << vc_bits, {.credits = output_vcs.front().credits});
    arbiters.resize(first_injection);
    for (OutputVc& vc : std::span(output_vcs).first(output_buffers.size())) vc.credits = router.output_buffer_flits;
  }
  if (rules.reads.class_queues) class_queues.resize(std::size_t{first_injection} << fabric.class_bits);
  if (rules.reads.other_routers) snapshot = next_snapshot = std::vector<std::uint32_t>(first_injection);
}

Network::Network(const Fabric& fabric, std::uint32_t shards) : state_(fabric, shards) {
  std::vector<std::vector<TerminalId>> terminals(shards);
  for (const Terminal& terminal : fabric.topology.terminals()) {
    std::vector<TerminalId>& in_shard = terminals[state_.shard_of(terminal.router)];
    in_shard.push_back(terminal_places_.size());
    terminal_places_.push_back(in_shard.size() - 1);
  }
  shards_.reserve(shards);
  for (std::uint32_t index = 0; index < shards; ++index)
    shards_.emplace_back(state_, index, std::move(terminals[index]));
}

void Network::wake(TerminalId terminal, Cycle ready) {
  const RouterId router = state_.fabric.topology.terminals()[terminal].router;
  shards_[state_.shard_of(router)].wake(terminal_places_[terminal], ready);
}

std::uint32_t Network::packets_in_flight() const {
  std::int64_t packets = 0;
  for (const Shard& shard : shards_) packets += shard.balance();
  return packets;
}

bool Network::run_cycle(PacketFeed& feed, Cycle limit) {
  const std::uint32_t in_flight = packets_in_flight();
  if (in_flight == 0 && std::ranges::none_of(shards_, &Shard::owes_credits)) {
    Cycle next = limit;
    for (const Shard& shard : shards_) next = std::min(next, shard.next_busy());
    state_.now = std::max(state_.now, next);
    if (state_.now >= limit) return false;
  }
  state_.incoming.swap(state_.outgoing);
  state_.takes_snapshot = !state_.snapshot.empty() && state_.now >= snapshot_due_;
  const auto run = [&](std::size_t index) { shards_[index].advance(state_, feed); };
  if (shards_.size() > 1 && in_flight >= sharding.least_packets_for_threads) {
    parallel_for(shards_.size(), run);
  } else {
    for (std::size_t index = 0; index < shards_.size(); ++index) run(index);
  }
  ++state_.now;
  if (state_.takes_snapshot) {
    state_.snapshot.swap(state_.next_snapshot);
    snapshot_due_ = state_.now + state_.fabric.rules.reads.delay;
  }
  return true;
}

std::uint64_t Network::flit_hops() const {
  std::uint64_t flits = 0;
  for (const Lane& lane : std::span(state_.lanes).first(state_.first_injection))
    flits += lane.end == LaneEnd::terminal ? 0 : lane.switched - lane.output_queue(state_.now);
  return flits;
}

}  // namespace loadline::sim
