#include <bit>

#include "sim/network.hpp"

namespace loadline::sim {

// Finds the largest set of VCs in which each waits only for others of the set. It reads the state and not the clock, so
// it finds a deadlock while other traffic still flows, and never mistakes a long wait for one.
class Network::Watchdog {
 public:
  explicit Watchdog(const Network& network) : network_(network), stuck_(network.vcs_.size()) {
    for (VcId id = 0; id < stuck_.size(); ++id) {
      const VcState state = network.vcs_[id].state;
      stuck_[id] = state == VcState::waiting || state == VcState::blocked;
      if (stuck_[id]) suspects_.push_back(id);
    }
  }

  std::vector<ChannelId> cycle() {
    const auto cleared = [&](VcId id) {
      stuck_[id] = stuck_behind(id) != no_vc;
      return !stuck_[id];
    };
    while (std::erase_if(suspects_, cleared) > 0) std::ranges::reverse(suspects_);
    if (suspects_.empty()) return {};

    // Every wait leads to another stuck VC, so after as many steps as there are of them, the walk is on a cycle.
    VcId start = suspects_.front();
    for (std::size_t step = 0; step < suspects_.size(); ++step) start = stuck_behind(start);
    std::vector<ChannelId> channels;
    VcId id = start;
    do {
      channels.push_back(network_.fabric_.lanes[network_.lane_id(id)].channel);
      id = stuck_behind(id);
    } while (id != start);
    return channels;
  }

 private:
  // Whether the packets in a VC's buffer are stuck, and keep back so many credits that fewer than `needed` can return.
  bool jammed(VcId id, std::uint32_t needed) const {
    if (!stuck_[id]) return false;
    const RouterConfig& router = network_.fabric_.router;
    const std::uint32_t held = id < network_.outputs_.size() ? network_.outputs_[id].flits : 0;
    return network_.vcs_[id].flits + held + needed > router.buffer_flits + router.output_buffer_flits;
  }

  bool never_free(VcId id) const {
    const Vc& vc = network_.vcs_[id];
    return vc.holder != no_vc ? stuck_[vc.holder] : jammed(id, vc.credits_to_reuse);
  }

  // A stuck VC of the next lane, if this one waits only for such; otherwise none.
  VcId stuck_behind(VcId id) {
    const Vc& vc = network_.vcs_[id];
    if (vc.state == VcState::blocked) return jammed(vc.out, 1) ? vc.out : no_vc;
    network_.list_requests(id, requests_, nearer_);
    VcId wanted = no_vc;
    for (const Request& request : requests_) {
      for (VcSet rest = request.vcs; rest != 0; rest &= rest - 1) {
        wanted = (request.lane << network_.vc_bits_) + std::countr_zero(rest);
        if (!never_free(wanted)) return no_vc;
      }
    }
    return wanted;
  }

  const Network& network_;
  std::vector<bool> stuck_;
  std::vector<VcId> suspects_;
  std::vector<Request> requests_;
  routing::Path nearer_;
};

std::vector<ChannelId> Network::find_deadlock() const { return Watchdog(*this).cycle(); }

}  // namespace loadline::sim
