#include "sim/planner.hpp"

#include "routing/names.hpp"

namespace loadline::sim {

Planner::Planner(const Fabric& fabric, const std::vector<Lane>& lanes, const Cycle& now)
    : fabric_(fabric),
      rules_(fabric.rules),
      lanes_(lanes),
      now_(now),
      random_(fabric.options.seed, 0x706c616e),
      next_lane_(fabric.lanes.size()) {}

bool Planner::reads_queues() const { return !routing::is_oblivious(rules_.routing()) && rules_.duato() == nullptr; }

inline double Planner::queue(ChannelId channel) const {
  const LaneRange& range = fabric_.channel_lanes[channel];
  const auto waiting = [&](LaneId id) { return lanes_[id].wanted_by + lanes_[id].output_queue(now_); };
  std::uint32_t flits = waiting(range.first);
  for (LaneId id = range.first + 1; id < range.first + range.count; ++id) flits += waiting(id);
  return flits;
}

inline double Planner::cost(const routing::Path& path) const {
  if (rules_.routing() != Routing::ugal) return queue(path.front()) * static_cast<double>(path.size());
  double sum = 0;
  for (const ChannelId channel : path) sum += queue(channel);
  return sum;
}

void Planner::plan(Packet& packet, RouterId router) {
  const RouterId target = fabric_.topology.terminals()[packet.destination].router;
  packet.undecided = false;
  minimal_.clear();
  if (packet.step > 0) return reconsider(packet, router, target);
  if (router == target || rules_.duato() != nullptr) return write(packet, {}, 0);
  if (routing::is_oblivious(rules_.routing())) return plan_oblivious(packet, router, target);
  if (rules_.routing() == Routing::min_adaptive) {
    search_.append(
        fabric_.dags->toward(target), router, [this](ChannelId channel) { return queue(channel); }, random_, minimal_);
    return write(packet, minimal_, minimal_.size());
  }
  rules_.paths().minimal().sample(router, target, random_, minimal_);
  if (divert(packet, router, target)) return;
  write(packet, minimal_, minimal_.size());
  if (rules_.reconsiders(minimal_)) {
    packet.undecided = true;
    std::uint16_t& first = packet.hops()[0];
    first = (first >> fabric_.class_bits << fabric_.class_bits) | rules_.tentative_class(minimal_.front());
  }
}

void Planner::plan_oblivious(Packet& packet, RouterId router, RouterId target) {
  if (rules_.routing() == Routing::min || rules_.routing() == Routing::rlb) {
    rules_.paths().minimal().sample(router, target, random_, minimal_);
  }
  if (rules_.routing() == Routing::min) return write(packet, minimal_, minimal_.size());
  detour_.clear();
  const std::uint32_t first_leg = rules_.routing() == Routing::valiant
                                      ? rules_.paths().sample_valiant(router, target, random_, detour_)
                                      : rules_.quadrants().sample(router, target, random_, detour_);
  packet.minimal = rules_.routing() == Routing::romm || detour_.size() == minimal_.size();
  write(packet, detour_, first_leg);
}

inline bool Planner::divert(Packet& packet, RouterId router, RouterId target) {
  const double to_beat = cost(minimal_) - fabric_.options.bias;
  if (to_beat <= 0) return false;
  detour_.clear();
  const std::uint32_t first_leg = rules_.paths().sample_valiant(router, target, random_, detour_);
  if (cost(detour_) >= to_beat) return false;
  packet.minimal = false;
  write(packet, detour_, first_leg);
  return true;
}

void Planner::reconsider(Packet& packet, RouterId router, RouterId target) {
  RouterId at = router;
  for (std::uint32_t step = packet.step; step < packet.channels; ++step) {
    const LaneSpec& lane = fabric_.lanes[fabric_.first_exit[at] + (packet.hops()[step] >> fabric_.class_bits)];
    minimal_.push_back(lane.channel);
    at = lane.to;
  }
  divert(packet, router, target);
}

void Planner::fix(Packet& packet, std::span<const ChannelId> route) {
  packet.undecided = false;
  write(packet, route, route.size());
}

void Planner::write(Packet& packet, std::span<const ChannelId> path, std::size_t first_leg) {
  std::uint16_t* hop = packet.hops() + packet.step;
  rules_.assign(path, first_leg, hop);
  for (const ChannelId channel : path) *hop++ |= exit_of(fabric_.channel_lanes[channel]);
  *hop = exit_of(fabric_.ejection_lanes[packet.destination]);
  packet.channels = packet.step + path.size();
}

inline std::uint16_t Planner::exit_of(const LaneRange& range) {
  if (range.count == 1) [[likely]] {
    return range.exit;
  }
  std::uint8_t& lane = next_lane_[range.first];
  lane = (lane + 1) % range.count;
  return range.exit + (lane << fabric_.class_bits);
}

}  // namespace loadline::sim
