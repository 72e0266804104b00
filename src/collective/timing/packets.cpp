#include <algorithm>
#include <deque>
#include <utility>

#include "collective/timing/radix_queue.hpp"
#include "collective/timing/transport.hpp"

namespace loadline::collective {
namespace {

/// Each message is cut into packets, which spread evenly over its minimal paths unless they take a drawn detour. A
/// packet may join a link's queue only when the buffer beyond has room, so a full link holds back the packets behind
/// it, wherever those are bound.
class BufferedPackets final : public Transport, routing::Congestion {
 public:
  BufferedPackets(const Job& job, PairRoutes& routes, const TimingOptions& options, const Deadline& deadline)
      : job_(job),
        routes_(routes),
        deadline_(deadline),
        rule_(routing::candidate_rule(routes.paths(), ugal_bias(job.costs))),
        plan_(routes.paths().algorithm().vc_plan(routes.paths())),
        seed_(options.routing.seed),
        random_(seed_),
        flit_bytes_(options.flit_bytes),
        outboxes_(job.terminals.size()) {
    for (ChannelId id = 0; id < job.topology.channels().size(); ++id)
      add_link(job.channel_rate(id), plan_->classes(id));
    for (Rank rank = 0; rank < 2 * outboxes_.size(); ++rank) add_link(job.terminal_rate(rank / 2), 1);
  }

  void send(std::uint32_t id, const Transfer& transfer, double now) override {
    const std::uint32_t slot = messages_.acquire();
    messages_[slot] = {transfer, id, packets_of(transfer.bytes, flit_bytes_), Random(seed_, id).unit()};
    outboxes_[transfer.source].push_back(slot);
    if (outboxes_[transfer.source].size() == 1) offer_next_packet(transfer.source);
    admit_waiting(now);
  }

  std::optional<Event> advance(double until) override {
    while (true) {
      const double next_head = heads_.next_time();
      if (!arrivals_.empty() && arrivals_.top().time <= std::min(until, next_head)) return take_next(arrivals_);
      if (next_head == never || next_head > until) return std::nullopt;
      if (moves_ % 4096 == 0 && deadline_.should_stop()) return std::nullopt;
      ++moves_;
      arrive(heads_.take_next());
      admit_waiting(next_head);
    }
  }

 private:
  // The ideal router's.
  static constexpr std::uint32_t vcs = 8;
  static constexpr double vc_flits = 64;
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  struct Outgoing {
    Transfer transfer;
    std::uint32_t id = 0;
    std::uint32_t packets = 0;
    double offset = 0;  ///< Turns the message's order of paths, so that messages do not all start on the same one.
    std::uint32_t offered = 0;
    std::uint32_t delivered = 0;
  };
  struct Packet {
    std::vector<std::uint32_t> buffers;  ///< Those that it passes, from its injection to its ejection.
    std::uint32_t entered = 0;
    std::uint32_t message = 0;
    std::uint32_t number = 0;   ///< In its message.
    std::uint32_t next = none;  ///< In its `Line`.
    double bytes = 0;
    double tail = 0;  ///< The earliest that its last byte can come to the next link.

    bool is_ejected() const { return entered > 1 && entered == buffers.size(); }
  };
  struct Line {
    std::uint32_t first = none;
    std::uint32_t last = none;
  };
  struct Link {
    double rate = 0;
    std::uint32_t first_buffer = 0;
    double free_at = 0;
    double wanted_by = 0;  ///< The bytes at its router that are not yet in its queue.
  };
  /// One class of a link's VCs.
  struct Buffer {
    std::uint32_t link = 0;
    std::uint32_t vcs = 0;
    double room = 0;  ///< Bytes.
    std::uint32_t held = 0;
    std::uint32_t asking = 0;  ///< Those held that wait for their next buffer: one for each VC at most.
    Line behind;               ///< Those that have arrived and cannot ask yet.
    Line outside;              ///< Those that ask for this buffer.
  };

  void add_link(double rate, std::uint32_t classes) {
    const std::uint32_t own_vcs = std::max(1U, vcs / classes);
    const double room = own_vcs * (vc_flits * flit_bytes_ + 2 * job_.costs.hop_latency * rate);
    links_.push_back({rate, static_cast<std::uint32_t>(buffers_.size())});
    buffers_.insert(buffers_.end(), classes, {static_cast<std::uint32_t>(links_.size() - 1), own_vcs, room});
  }

  std::uint32_t injection_buffer(Rank rank) const {
    return links_[job_.topology.channels().size() + 2 * rank].first_buffer;
  }

  void join(Line& line, std::uint32_t id) {
    packets_[id].next = none;
    (line.first == none ? line.first : packets_[line.last].next) = id;
    line.last = id;
  }
  std::uint32_t leave(Line& line) { return std::exchange(line.first, packets_[line.first].next); }

  void offer_next_packet(Rank rank) {
    const std::uint32_t slot = outboxes_[rank].front();
    Outgoing& message = messages_[slot];
    const std::uint32_t id = packets_.acquire();
    Packet& packet = packets_[id];
    packet = {.buffers = std::move(packet.buffers),
              .message = slot,
              .number = message.offered++,
              .bytes = static_cast<double>(message.transfer.bytes) / message.packets};
    packet.buffers = {injection_buffer(rank)};
    ask(id);
  }

  /// At its first router, a packet learns the rest of its way.
  void route(Packet& packet, double now) {
    const Outgoing& message = messages_[packet.message];
    const RouterId source = job_.router(message.transfer.source);
    const RouterId destination = job_.router(message.transfer.destination);
    if (source != destination) {
      const double place = message.offset + mirrored_fraction(packet.number);
      planned_.clear();
      routes_.toward(destination).append_at(source, place < 1 ? place : place - 1, planned_);
      choosing_ = {now, packet.bytes};
      rule_->choose({source, destination, 0, planned_, job_.terminals[message.transfer.source],
                     job_.terminals[message.transfer.destination]},
                    *this, random_, route_);
      classes_.resize(route_.channels.size());
      plan_->assign(route_, 0, classes_.data());
      for (std::size_t hop = 0; hop < classes_.size(); ++hop)
        packet.buffers.push_back(links_[route_.channels[hop]].first_buffer + classes_[hop]);
    }
    packet.buffers.push_back(injection_buffer(message.transfer.destination) + 1);
  }

  /// The bytes that wait for the channels, but for one packet on each: a steady stream is no queue.
  double queued(std::span<const ChannelId> channels) const override {
    double bytes = 0;
    for (const ChannelId channel : channels) {
      const Link& link = links_[channel];
      bytes += link.wanted_by + std::max(0.0, (link.free_at - choosing_.now) * link.rate - choosing_.bytes);
    }
    return bytes;
  }

  /// 0, 1/2, 1/4, 3/4, 1/8, ...: every stretch of these is spread evenly.
  static double mirrored_fraction(std::uint32_t number) {
    double fraction = 0;
    for (double bit = 0.5; number > 0; number /= 2, bit /= 2) fraction += number % 2 * bit;
    return fraction;
  }

  void ask(std::uint32_t id) {
    const std::uint32_t wanted = packets_[id].buffers[packets_[id].entered];
    join(buffers_[wanted].outside, id);
    changed_.push_back(wanted);
  }

  void admit_waiting(double now) {
    while (!changed_.empty()) {
      Buffer& buffer = buffers_[changed_.back()];
      changed_.pop_back();
      // A packet here stands for many real ones, so each VC takes one however large it is.
      while (buffer.outside.first != none &&
             (buffer.held < buffer.vcs || packets_[buffer.outside.first].bytes <= buffer.room)) {
        enter(buffer, leave(buffer.outside), now);
      }
    }
  }

  void enter(Buffer& buffer, std::uint32_t id, double now) {
    Packet& packet = packets_[id];
    Link& link = links_[buffer.link];
    ++buffer.held;
    buffer.room -= packet.bytes;
    const double start = std::max(now, link.free_at);
    link.free_at = std::max(start + packet.bytes / link.rate, packet.tail);
    packet.tail = link.free_at + job_.costs.hop_latency;
    ++packet.entered;
    heads_.push({packet.is_ejected() ? link.free_at : start + job_.costs.hop_latency, id});
    if (packet.entered == 1) return continue_injection(messages_[packet.message]);
    link.wanted_by -= packet.bytes;
    Buffer& left = release(packet, packet.buffers[packet.entered - 2]);
    if (left.behind.first == none) {
      --left.asking;
    } else {
      ask(leave(left.behind));
    }
  }

  void continue_injection(const Outgoing& message) {
    auto& outbox = outboxes_[message.transfer.source];
    if (message.offered == message.packets) outbox.pop_front();
    if (!outbox.empty()) offer_next_packet(message.transfer.source);
  }

  Buffer& release(const Packet& packet, std::uint32_t id) {
    Buffer& buffer = buffers_[id];
    --buffer.held;
    buffer.room += packet.bytes;
    if (buffer.outside.first != none) changed_.push_back(id);
    return buffer;
  }

  void arrive(Event head) {
    const std::uint32_t id = head.id;
    Packet& packet = packets_[id];
    if (packet.is_ejected()) return deliver(id, head.time);
    if (packet.entered == 1) route(packet, head.time);
    links_[buffers_[packet.buffers[packet.entered]].link].wanted_by += packet.bytes;
    Buffer& buffer = buffers_[packet.buffers[packet.entered - 1]];
    if (buffer.asking == buffer.vcs) return join(buffer.behind, id);
    ++buffer.asking;
    ask(id);
  }

  void deliver(std::uint32_t id, double now) {
    const Packet& packet = packets_[id];
    release(packet, packet.buffers.back());
    packets_.release(id);
    Outgoing& message = messages_[packet.message];
    if (++message.delivered < message.packets) return;
    arrivals_.push({now, message.id});
    messages_.release(packet.message);
  }

  const Job& job_;
  PairRoutes& routes_;
  const Deadline& deadline_;
  std::unique_ptr<const routing::Rule> rule_;
  std::unique_ptr<const routing::VcPlan> plan_;
  std::uint64_t seed_;
  Random random_;
  std::uint32_t flit_bytes_;
  std::vector<Link> links_;  ///< The channels, then each rank's injection and ejection.
  std::vector<Buffer> buffers_;
  std::vector<std::deque<std::uint32_t>> outboxes_;
  Slots<Outgoing> messages_;
  Slots<Packet> packets_;
  std::vector<std::uint32_t> changed_;  ///< Buffers that may now admit a packet.
  RadixQueue heads_;
  EventQueue arrivals_;
  struct {
    double now = 0, bytes = 0;
  } choosing_;  ///< The packet for which a path is being chosen.
  routing::Path planned_;
  routing::Route route_;
  std::vector<std::uint16_t> classes_;
  std::uint64_t moves_ = 0;
};

}  // namespace

std::unique_ptr<Transport> packet_transport(const Job& job, PairRoutes& routes, const TimingOptions& options,
                                            const Deadline& deadline) {
  return std::make_unique<BufferedPackets>(job, routes, options, deadline);
}

}  // namespace loadline::collective
