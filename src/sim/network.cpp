#include "sim/network.hpp"

#include <bit>

#include "core/parallel.hpp"
#include "sim/shard.hpp"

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

Network::Network(const Fabric& fabric, PacketFeed& feed, std::uint32_t shards)
    : fabric_(fabric),
      feed_(feed),
      shard_count_(shards),
      vc_bits_(std::bit_width(fabric.router.vcs - 1)),
      class_bits_(fabric.class_bits),
      first_injection_(fabric.injection_lanes.empty() ? fabric.lanes.size() : fabric.injection_lanes.front().first),
      vcs_((fabric.lanes.size() << vc_bits_) + 1, {.credits = static_cast<std::uint16_t>(fabric.router.buffer_flits)}),
      injectors_(fabric.lanes.size() - first_injection_),
      packets_(fabric.rules.escape ? 0 : fabric.rules.longest),
      escape_(fabric.rules.escape ? &*fabric.rules.escape : nullptr),
      last_waiter_(fabric.lanes.size() << class_bits_, no_vc),
      last_adaptive_waiter_(fabric.topology.routers(), no_vc) {
  const std::uint32_t vcs = fabric.router.vcs;
  if (escape_ != nullptr)
    adaptive_vcs_ = lowest_vcs(vcs) & ~lowest_vcs(fabric.options.vc_classes ? escape_->escape_vcs() : 0);
  lanes_.reserve(fabric.lanes.size());
  for (const LaneSpec& spec : fabric.lanes) {
    for (VcSet rest = spec.channel != no_channel ? adaptive_vcs_ : 0; rest != 0; rest &= rest - 1) {
      vcs_[(lanes_.size() << vc_bits_) + std::countr_zero(rest)].credits_to_reuse = fabric.router.buffer_flits;
    }
    lanes_.push_back({.available = lowest_vcs(vcs),
                      .period = 1 / spec.capacity,
                      .first_exit = fabric.first_exit[spec.to],
                      .delay = spec.latency + 1,
                      .division = spec.division,
                      .end = spec.ejects ? LaneEnd::terminal : LaneEnd::router,
                      .is_listed = spec.ejects || !fabric.rules.reads.other_routers});
  }
  if (fabric.router.output_buffer_flits > 0) {
    outputs_.resize(std::size_t{first_injection_} << vc_bits_, {.credits = vcs_.front().credits});
    arbiters_.resize(first_injection_);
    for (Vc& vc : std::span(vcs_).first(outputs_.size())) vc.credits = fabric.router.output_buffer_flits;
  }
  if (fabric.rules.reads.class_queues) class_queues_.resize(std::size_t{first_injection_} << class_bits_);
  if (fabric.rules.reads.other_routers) snapshot_ = next_snapshot_ = std::vector<std::uint32_t>(first_injection_);
  divide_into_shards();
}

Network::~Network() = default;

// Families number the routers of a group or a row together, so most lanes stay within a shard.
void Network::divide_into_shards() {
  const auto shard_of = [&](RouterId router) -> std::uint8_t {
    return std::uint64_t{fabric_.first_exit[router]} * shard_count_ / (first_injection_ + 1);
  };
  std::vector<std::size_t> lanes_in(shard_count_);
  for (LaneId id = 0; id < lanes_.size(); ++id) {
    const LaneShards ends{shard_of(fabric_.lanes[id].from), shard_of(fabric_.lanes[id].to)};
    lane_shards_.push_back(ends);
    ++lanes_in[ends.to];
    if (ends.from != ends.to) lanes_[id].end = LaneEnd::other_shard;
  }
  std::vector<std::vector<TerminalId>> terminals(shard_count_);
  for (const Terminal& terminal : fabric_.topology.terminals()) {
    std::vector<TerminalId>& fellows = terminals[shard_of(terminal.router)];
    fellows.push_back(terminal_places_.size());
    terminal_places_.push_back(fellows.size() - 1);
  }
  for (std::uint32_t index = 0; index < shard_count_; ++index) {
    shards_.push_back(std::make_unique<Shard>(*this, index, std::move(terminals[index]), lanes_in[index]));
  }
}

void Network::wake(TerminalId terminal, Cycle ready) {
  shards_[lane_shards_[fabric_.injection_lanes[terminal].first].to]->wake(terminal_places_[terminal], ready);
}

std::uint32_t Network::packets_in_flight() const {
  std::int64_t packets = 0;
  for (const auto& shard : shards_) packets += shard->balance();
  return packets;
}

void Network::advance(Cycle limit) {
  const std::uint32_t in_flight = packets_in_flight();
  if (in_flight == 0 && std::ranges::none_of(shards_, &Shard::owes_credits)) {
    Cycle next = limit;
    for (const auto& shard : shards_) next = std::min(next, shard->next_busy());
    now_ = std::max(now_, next);
    if (now_ >= limit) return;
  }
  for (const auto& shard : shards_) shard->restock();
  parity_ = 1 - parity_;
  takes_snapshot_ = !snapshot_.empty() && now_ >= snapshot_due_;
  const auto run = [&](std::size_t index) { shards_[index]->advance(); };
  if (shard_count_ > 1 && in_flight >= sharding.least_packets_for_threads) {
    parallel_for(shard_count_, run);
  } else {
    for (std::size_t index = 0; index < shard_count_; ++index) run(index);
  }
  ++now_;
  if (takes_snapshot_) {
    snapshot_.swap(next_snapshot_);
    snapshot_due_ = now_ + fabric_.rules.reads.delay;
  }
  for (const auto& shard : shards_) shard->hand_over_deliveries();
}

std::vector<std::uint64_t> Network::carried() const {
  std::vector<std::uint64_t> flits(fabric_.channel_lanes.size());
  for (LaneId id = 0; id < first_injection_; ++id) {
    const ChannelId channel = fabric_.lanes[id].channel;
    if (channel != no_channel) flits[channel] += lanes_[id].switched - lanes_[id].output_queue(now_);
  }
  return flits;
}

bool Network::adapts(VcId id) const {
  return escape_ != nullptr &&
         fabric_.lanes[lane_id(id)].to != fabric_.topology.terminals()[packets_[vcs_[id].front].destination].router;
}

// What the waiting head of a VC could take. Under Duato's protocol, the adaptive VCs come before the escape VCs.
void Network::list_requests(VcId id, std::vector<Request>& requests, routing::Path& nearer) const {
  requests.clear();
  Packet& packet = packets_[vcs_[id].front];
  if (!adapts(id)) {
    const std::uint32_t hop = packet.hops()[packet.step - 1];
    const LaneId next = lanes_[lane_id(id)].first_exit + (hop >> class_bits_);
    return requests.push_back({next, class_vcs(lanes_[next], hop & ((1U << class_bits_) - 1))});
  }
  const auto add = [&](ChannelId channel, VcSet vcs) {
    const LaneRange& range = fabric_.channel_lanes[channel];
    for (LaneId lane = range.first; lane < range.first + range.count; ++lane) requests.push_back({lane, vcs});
  };
  const RouterId target = fabric_.topology.terminals()[packet.destination].router;
  const routing::EscapeRouting::Escape escape = escape_->choices(fabric_.lanes[lane_id(id)].to, target, nearer);
  for (const ChannelId channel : nearer) add(channel, adaptive_vcs_);
  if (fabric_.options.vc_classes) add(escape.channel, VcSet{1} << escape.vc);
}

}  // namespace loadline::sim
