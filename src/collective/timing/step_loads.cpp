#include "collective/timing/step_loads.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loadline::collective {

void Step::assign(const Job& job, const Schedule& schedule, const Schedule::Run& of, bool may_sample) {
  run = of;
  if (!may_sample) schedule.step(run.first, messages);
  count = may_sample ? schedule.sample(run.first, messages) : messages.size();
  has_relays = false;
  legs.clear();
  for (const Message& message : messages)
    has_relays |= job.add_legs(message.source, message.destination, message.bytes, legs);
}

void ChannelLoads::add(const Footprint& footprint, double bytes) {
  for (const auto& [channel, times] : footprint.crossings) {
    Load& load = loads_[channel];
    if (load.flows == 0) used_.push_back(channel);
    load.flows += times;
    load.bytes += times * bytes;
  }
  hops_ = std::max(hops_, footprint.hops);
}

FabricLoad ChannelLoads::take() {
  FabricLoad fabric{.hops = static_cast<double>(std::exchange(hops_, 0))};
  for (const ChannelId channel : used_) {
    const Load load = std::exchange(loads_[channel], {});
    fabric.link_flows = std::max(fabric.link_flows, load.flows);
    const double seconds = load.bytes / job_.channel_rate(channel);
    if (seconds <= fabric.seconds) continue;
    fabric.seconds = seconds;
    fabric.busiest = channel;
  }
  used_.clear();
  // Three thirds are one flow, whatever the rounding.
  const double whole_flows = std::round(fabric.link_flows);
  if (std::abs(fabric.link_flows - whole_flows) < 1e-9 * whole_flows) fabric.link_flows = whole_flows;
  return fabric;
}

void RankLoads::Peak::raise(double other_seconds, std::uint32_t other_id) {
  if (other_seconds > seconds) *this = {other_seconds, other_id};
}

void RankLoads::assign(const Step& step) {
  peaks_ = {.messages = step.count, .has_relays = step.has_relays};
  for (const Message& message : step.messages) {
    const double receiving = job_.costs.receive_time(message.bytes, message.combines);
    Load& sender = processors_[message.source];
    Load& receiver = processors_[message.destination];
    peaks_.sending.raise(sender.sending += job_.costs.overhead, message.source);
    peaks_.receiving.raise(receiver.receiving += receiving, message.destination);
    peaks_.processor.raise(sender.sending + sender.receiving, message.source);
    peaks_.processor.raise(receiver.sending + receiver.receiving, message.destination);
    peaks_.one_receive = std::max(peaks_.one_receive, receiving);
    peaks_.largest_bytes = std::max(peaks_.largest_bytes, message.bytes);
  }
  for (const auto& [from, to, bytes] : step.legs) {
    const double injection = bytes / job_.port_rate(from);
    const double ejection = bytes / job_.port_rate(to);
    peaks_.injection.raise(ports_[from].sending += injection, from);
    peaks_.ejection.raise(ports_[to].receiving += ejection, to);
    peaks_.one_transfer = std::max({peaks_.one_transfer, injection, ejection});
  }
  for (const Message& message : step.messages) processors_[message.source] = processors_[message.destination] = {};
  for (const Leg& leg : step.legs) ports_[leg.from] = ports_[leg.to] = {};
}

void RankLoads::raise_ports(std::span<const double> sent, std::span<const double> received) {
  for (TerminalId port = 0; port < sent.size(); ++port) {
    peaks_.injection.raise(sent[port] / job_.port_rate(port), port);
    peaks_.ejection.raise(received[port] / job_.port_rate(port), port);
  }
}

bool RankLoads::is_limited_by(const FabricLoad& fabric) const { return fabric.seconds > port_seconds() * (1 + 1e-9); }

StepTime RankLoads::time(const Schedule::Run& run, const FabricLoad& fabric) const {
  using enum Bottleneck::Kind;
  const double flight = job_.costs.latency(fabric.hops + (peaks_.has_relays ? 1 : 0));
  const double drain = std::max(fabric.seconds, port_seconds());
  // The messages pass the sender, the links and the receiver in turn, and the slowest of the three sets the pace.
  const double one_message = job_.costs.overhead + peaks_.one_transfer + flight + peaks_.one_receive;
  const double queueing = std::max({peaks_.sending.seconds - job_.costs.overhead, drain - peaks_.one_transfer,
                                    peaks_.receiving.seconds - peaks_.one_receive});

  Bottleneck bottleneck{injection, peaks_.injection.id};
  if (peaks_.ejection.seconds > peaks_.injection.seconds) bottleneck = {ejection, peaks_.ejection.id};
  if (is_limited_by(fabric)) bottleneck = {channel, fabric.busiest};
  if (peaks_.processor.seconds > drain) bottleneck = {processor, peaks_.processor.id};
  if (flight > std::max(drain, peaks_.processor.seconds)) bottleneck = {latency};
  const double seconds = std::max(one_message + queueing, peaks_.processor.seconds);
  const double slowdown = is_limited_by(fabric) ? fabric.seconds / port_seconds() : 1;
  return {run, peaks_.messages, peaks_.largest_bytes, fabric.link_flows, seconds, bottleneck, slowdown, fabric.hops};
}

std::string bottleneck_text(const Job& job, const Bottleneck& bottleneck) {
  const auto port = [&] {
    if (job.hosts.has_extra_ports()) return job.topology.terminal_name(bottleneck.id);
    return "rank " + std::to_string(std::ranges::find(job.terminals, bottleneck.id) - job.terminals.begin());
  };
  switch (bottleneck.kind) {
    case Bottleneck::Kind::processor:
      return "processor of rank " + std::to_string(bottleneck.id);
    case Bottleneck::Kind::injection:
      return "injection at " + port();
    case Bottleneck::Kind::ejection:
      return "ejection at " + port();
    case Bottleneck::Kind::channel:
      return "channel " + job.topology.channel_name(bottleneck.id);
    default:
      return "latency";
  }
}

}  // namespace loadline::collective
