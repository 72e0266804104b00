#include <bit>

#include "sim/network.hpp"

namespace loadline::sim {

// Finds the largest set of input VCs in which each waits only for others of the set. It reads the state and not the
// clock, so it finds a deadlock while other traffic still flows, and never mistakes a long wait for one.
class Network::Watchdog {
 public:
  explicit Watchdog(const Network& network)
      : network_(network), state_(network.state_), stuck_(state_.input_vcs.size()) {
    for (VcId id = 0; id < stuck_.size(); ++id) {
      const VcState state = state_.input_vcs[id].state;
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
      channels.push_back(state_.fabric.lanes[state_.inputs[id >> state_.vc_bits].lane].channel);
      id = stuck_behind(id);
    } while (id != start);
    return channels;
  }

 private:
  // Whether the packets in a VC's buffer are stuck, and keep back so many credits that fewer than `needed` can return.
  bool jammed(VcId output, std::uint32_t needed) const {
    if (state_.lanes[output >> state_.vc_bits].end == LaneEnd::terminal || !stuck_[state_.far_end(output)])
      return false;
    const RouterConfig& router = state_.fabric.router;
    const std::uint32_t held = output < state_.output_buffers.size() ? state_.output_buffers[output].flits : 0;
    return state_.input_vcs[state_.far_end(output)].flits + held + needed >
           router.buffer_flits + router.output_buffer_flits;
  }

  bool never_free(VcId output) const {
    const OutputVc& vc = state_.output_vcs[output];
    return vc.holder != no_vc ? stuck_[vc.holder] : jammed(output, vc.credits_to_reuse);
  }

  // A stuck VC of the next lane, if this one waits only for such; otherwise none.
  VcId stuck_behind(VcId input) {
    const InputVc& vc = state_.input_vcs[input];
    if (vc.state == VcState::blocked) return jammed(vc.out, 1) ? state_.far_end(vc.out) : no_vc;
    state_.list_requests(input, network_.packets_at(state_.router_of(input))[vc.front], requests_, nearer_);
    VcId wanted = no_vc;
    for (const Request& request : requests_) {
      for (VcSet rest = request.vcs; rest != 0; rest &= rest - 1) {
        wanted = (request.lane << state_.vc_bits) + std::countr_zero(rest);
        if (!never_free(wanted)) return no_vc;
      }
    }
    return state_.far_end(wanted);
  }

  const Network& network_;
  const NetworkState& state_;
  std::vector<bool> stuck_;
  std::vector<VcId> suspects_;
  std::vector<Request> requests_;
  routing::Path nearer_;
};

std::vector<ChannelId> Network::find_deadlock() const { return Watchdog(*this).cycle(); }

}  // namespace loadline::sim
