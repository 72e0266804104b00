#include <algorithm>
#include <utility>

#include "collective/timing/radix_queue.hpp"
#include "collective/timing/transport.hpp"

namespace loadline::collective {
namespace {

/// A discrete-event model in which packets cut through the routers, and each link serves them first come, first served.
/// An event is a packet's head reaching a link. The links are the channels, then each port's injection and ejection.
///
/// Under `Method::packets`, a message's packets spread evenly over its minimal paths unless the routing detours. A
/// packet may join a link's queue only when the buffer beyond has room, so a full link holds back the packets behind
/// it. Under the other methods a message is one packet and buffers are unbounded. Under `Method::flows` it also skips
/// the channels, and its ports are slowed to the rate that the channels allow in its step.
class PacketNetwork final : public Transport, routing::Congestion {
 public:
  PacketNetwork(const Job& job, PairRoutes& routes, Method method, const Profile& profile, const TimingOptions& options,
                const Deadline& deadline)
      : job_(job),
        routes_(routes),
        method_(method),
        steps_(profile.steps),
        most_packets_(std::max(fewest_packets(routes.paths()), profile.affordable_packets())),
        deadline_(deadline),
        rule_(routes.paths().algorithm().rule(routes.paths(), ugal_bias(job.costs))),
        spreads_evenly_(has_buffers() && !routes.paths().forwarding() && routes.can_keep(job.terminals.size())),
        seed_(options.routing.seed),
        random_(seed_),
        flit_bytes_(options.flit_bytes),
        channels_(job.topology.channels().size()) {
    if (has_buffers()) plan_ = routes.paths().algorithm().vc_plan(routes.paths());
    const std::uint32_t port_links = 2 * job.topology.terminals().size();
    links_.reserve(channels_ + port_links);
    for (ChannelId id = 0; id < channels_; ++id) add_link(job.channel_rate(id), plan_ ? plan_->classes(id) : 1);
    for (std::uint32_t link = 0; link < port_links; ++link) add_link(job.port_rate(link / 2), 1);
  }

  void send(std::uint32_t id, const Leg& leg, std::uint32_t step, double now) override {
    const std::uint32_t slot = messages_.acquire();
    Outgoing& message = messages_[slot] = {leg, id};
    if (has_buffers()) {
      message.packets = packets_of(leg.bytes);
      message.offset = Random(seed_, id).unit();
      request_buffer(next_packet(slot));
      return admit_waiting(now);
    }
    double flight = 0;
    if (method_ == Method::flows) {
      const StepTime& own =
          std::ranges::upper_bound(steps_, step, {}, [](const StepTime& s) { return s.run.first; })[-1];
      message.leg.bytes *= own.slowdown;
      if (job_.router(leg.from) != job_.router(leg.to)) flight = own.hops * job_.costs.hop_latency;
    }
    cross(next_packet(slot), now, flight);
  }

  std::optional<Event> advance(double until) override {
    while (heads_.next_time() <= until && heads_.next_time() != never) {
      if (moves_++ % 4096 == 0 && deadline_.should_stop()) break;
      const auto [now, id] = heads_.take_next();
      prefetch(heads_.ties());
      std::optional<Event> arrival;
      if (packets_[id].is_ejected()) {
        arrival = deliver(id, now);
      } else {
        reach_router(id, now);
      }
      admit_waiting(now);
      if (arrival) return arrival;
    }
    return std::nullopt;
  }

 private:
  // The ideal router's.
  static constexpr std::uint32_t vcs = 8;
  static constexpr double vc_flits = 64;
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  struct Outgoing {
    Leg leg;
    std::uint32_t id = 0;
    std::uint32_t packets = 1;
    std::uint32_t offered = 0;
    std::uint32_t delivered = 0;
    double offset = 0;  ///< Rotates the message's order of paths, so that messages do not all start on the same one.
  };
  struct Hop {
    std::uint32_t link = 0;
    std::uint32_t vc_class = 0;
  };
  struct alignas(64) Packet {
    std::vector<Hop> hops;  ///< From its injection to its ejection.
    std::uint32_t crossed = 0;
    std::uint32_t message = 0;
    std::uint32_t number = 0;   ///< In its message.
    std::uint32_t next = none;  ///< In its `Queue`.
    double bytes = 0;
    double tail = 0;  ///< The earliest that its last byte can reach the next link.

    bool is_ejected() const { return crossed > 1 && crossed == hops.size(); }
  };
  struct Queue {
    std::uint32_t first = none;
    std::uint32_t last = none;
  };
  struct Link {
    double rate = 0;
    double free_at = 0;
  };
  /// One class of a link's VCs.
  struct Buffer {
    std::uint32_t vcs = 0;
    double room = 0;  ///< Bytes.
    std::uint32_t held = 0;
    std::uint32_t requesting = 0;  ///< Those held that wait for their next buffer: one for each VC at most.
    Queue behind;                  ///< Those that have arrived and cannot make their request yet.
    Queue outside;                 ///< Those that wait for this buffer.
  };

  bool has_buffers() const { return method_ == Method::packets; }
  std::uint32_t injection(TerminalId port) const { return channels_ + 2 * port; }
  Buffer& buffer_of(Hop hop) { return buffers_[first_buffer_[hop.link] + hop.vc_class]; }

  void add_link(double rate, std::uint32_t classes) {
    links_.push_back({rate});
    if (!has_buffers()) return;
    const std::uint32_t own_vcs = std::max(1U, vcs / classes);
    const double room = own_vcs * (vc_flits * flit_bytes_ + 2 * job_.costs.hop_latency * rate);
    first_buffer_.push_back(buffers_.size());
    buffers_.insert(buffers_.end(), classes, {own_vcs, room});
    blocked_bytes_.push_back(0);
  }

  void push_back(Queue& queue, std::uint32_t id) {
    packets_[id].next = none;
    (queue.first == none ? queue.first : packets_[queue.last].next) = id;
    queue.last = id;
  }
  void push_front(Queue& queue, std::uint32_t id) {
    if (queue.first == none) queue.last = id;
    packets_[id].next = std::exchange(queue.first, id);
  }
  std::uint32_t pop_front(Queue& queue) { return std::exchange(queue.first, packets_[queue.first].next); }

  /// Enough to spread evenly and to fill buffers gradually, and few enough to be quick.
  std::uint32_t packets_of(double bytes) const {
    constexpr double flits_each = 32;
    const double flits = std::max(1.0, bytes / flit_bytes_);
    return std::min({flits, std::clamp(flits / flits_each, 32.0, 256.0), most_packets_});
  }

  std::uint32_t next_packet(std::uint32_t slot) {
    Outgoing& message = messages_[slot];
    const std::uint32_t id = packets_.acquire();
    Packet& packet = packets_[id];
    packet = {.hops = std::move(packet.hops),
              .message = slot,
              .number = message.offered++,
              .bytes = message.leg.bytes / message.packets};
    packet.hops = {{injection(message.leg.from)}};
    return id;
  }

  /// The packet queues for its next link, and `delay` is added to that link's latency.
  void cross(std::uint32_t id, double now, double delay = 0) {
    Packet& packet = packets_[id];
    Link& link = links_[packet.hops[packet.crossed++].link];
    const double start = std::max(now, link.free_at);
    const double latency = job_.costs.hop_latency + delay;
    link.free_at = std::max(start + packet.bytes / link.rate, packet.tail);
    packet.tail = link.free_at + latency;
    heads_.push({packet.is_ejected() ? link.free_at : start + latency, id});
  }

  /// With a million heads in flight, each move would wait for memory three times: for its packet, route and link.
  /// The compiler drops a call that only prefetches, so this one must be inlined.
  [[gnu::always_inline]] void prefetch(std::span<const Event> upcoming) const {
    constexpr std::size_t lead = 4;
    if (upcoming.size() > 3 * lead) __builtin_prefetch(&packets_[upcoming[3 * lead].id]);
    if (upcoming.size() <= 2 * lead) return;
    const Packet& later = packets_[upcoming[2 * lead].id];
    __builtin_prefetch(later.hops.data() + later.crossed);
    const Packet& soon = packets_[upcoming[lead].id];
    if (soon.crossed < soon.hops.size()) __builtin_prefetch(&links_[soon.hops[soon.crossed].link]);
  }

  void reach_router(std::uint32_t id, double now) {
    Packet& packet = packets_[id];
    if (packet.crossed == 1) choose_route(packet, now);
    if (!has_buffers()) return cross(id, now);
    blocked_bytes_[packet.hops[packet.crossed].link] += packet.bytes;
    Buffer& buffer = buffer_of(packet.hops[packet.crossed - 1]);
    if (buffer.requesting == buffer.vcs) return push_back(buffer.behind, id);
    ++buffer.requesting;
    request_buffer(id);
  }

  void choose_route(Packet& packet, double now) {
    const Outgoing& message = messages_[packet.message];
    const RouterId source = job_.router(message.leg.from);
    const RouterId destination = job_.router(message.leg.to);
    if (source != destination && method_ != Method::flows) {
      planned_.clear();
      if (spreads_evenly_) {
        const double place = message.offset + van_der_corput(packet.number);
        routes_.toward(destination).append_at(source, place < 1 ? place : place - 1, planned_);
      }
      choosing_ = {now, packet.bytes};
      if (const auto& forwarding = routes_.paths().forwarding()) {
        // A message's packets take the pair's flows in turn, as too few of them would not average out if drawn.
        const std::uint32_t way = (message.id + packet.number) % forwarding->traits().flows;
        forwarding->route(message.leg.from, message.leg.to, route_.channels, way);
        route_.first_leg = route_.channels.size();
      } else {
        rule_->choose({source, destination, 0, planned_}, *this, random_, route_);
      }
      classes_.resize(route_.channels.size());
      if (plan_) plan_->assign(route_, 0, classes_.data());
      packet.hops.reserve(classes_.size() + 2);
      for (std::size_t hop = 0; hop < classes_.size(); ++hop)
        packet.hops.push_back({route_.channels[hop], classes_[hop]});
    }
    packet.hops.push_back({injection(message.leg.to) + 1});
  }

  /// The bytes that wait for the channels. One packet on each does not count, as a steady stream is no queue.
  double queued(std::span<const ChannelId> channels) const override {
    double bytes = 0;
    for (const ChannelId channel : channels) {
      const double in_queue = std::max(0.0, links_[channel].free_at - choosing_.now) * links_[channel].rate;
      bytes += has_buffers() ? blocked_bytes_[channel] + std::max(0.0, in_queue - choosing_.bytes) : in_queue;
    }
    return bytes;
  }

  /// 0, 1/2, 1/4, 3/4, 1/8, ...: every stretch of these is spread evenly.
  static double van_der_corput(std::uint32_t number) {
    double fraction = 0;
    for (double bit = 0.5; number > 0; number /= 2, bit /= 2) fraction += number % 2 * bit;
    return fraction;
  }

  void request_buffer(std::uint32_t id) {
    Buffer& wanted = buffer_of(packets_[id].hops[packets_[id].crossed]);
    push_back(wanted.outside, id);
    changed_.push_back(&wanted);
  }

  void admit_waiting(double now) {
    while (!changed_.empty()) {
      Buffer& buffer = *changed_.back();
      changed_.pop_back();
      // A packet here stands for many real ones, so each VC takes one however large it is.
      while (buffer.outside.first != none &&
             (buffer.held < buffer.vcs || packets_[buffer.outside.first].bytes <= buffer.room)) {
        enter(buffer, pop_front(buffer.outside), now);
      }
    }
  }

  void enter(Buffer& buffer, std::uint32_t id, double now) {
    const Packet& packet = packets_[id];
    ++buffer.held;
    buffer.room -= packet.bytes;
    cross(id, now);
    if (packet.crossed == 1) {
      // A port finishes one message before it starts the next.
      const Outgoing& message = messages_[packet.message];
      if (message.offered < message.packets) push_front(buffer.outside, next_packet(packet.message));
      return;
    }
    blocked_bytes_[packet.hops[packet.crossed - 1].link] -= packet.bytes;
    Buffer& left = release(packet, packet.hops[packet.crossed - 2]);
    if (left.behind.first == none) {
      --left.requesting;
    } else {
      request_buffer(pop_front(left.behind));
    }
  }

  Buffer& release(const Packet& packet, Hop hop) {
    Buffer& buffer = buffer_of(hop);
    --buffer.held;
    buffer.room += packet.bytes;
    if (buffer.outside.first != none) changed_.push_back(&buffer);
    return buffer;
  }

  /// Returns the message's arrival, if this was its last packet.
  std::optional<Event> deliver(std::uint32_t id, double now) {
    const Packet& packet = packets_[id];
    if (has_buffers()) release(packet, packet.hops.back());
    packets_.release(id);
    Outgoing& message = messages_[packet.message];
    if (++message.delivered < message.packets) return std::nullopt;
    messages_.release(packet.message);
    return Event{now, message.id};
  }

  const Job& job_;
  PairRoutes& routes_;
  Method method_;
  std::span<const StepTime> steps_;
  double most_packets_;
  const Deadline& deadline_;
  std::unique_ptr<const routing::Rule> rule_;
  bool spreads_evenly_;  ///< Otherwise each packet draws its minimal path.
  std::uint64_t seed_;
  Random random_;
  std::uint32_t flit_bytes_;
  std::uint32_t channels_;
  std::vector<Link> links_;
  Slots<Outgoing> messages_;
  Slots<Packet> packets_;
  RadixQueue heads_;
  std::uint64_t moves_ = 0;

  // Empty where buffers are unbounded.
  std::unique_ptr<const routing::VcPlan> plan_;
  std::vector<Buffer> buffers_;
  std::vector<std::uint32_t> first_buffer_;  ///< For each link.
  std::vector<double> blocked_bytes_;        ///< For each link: at its router, but not yet in its queue.
  std::vector<Buffer*> changed_;             ///< Buffers that may now admit a packet.

  // For the packet whose route is being chosen.
  struct {
    double now = 0, bytes = 0;
  } choosing_;
  routing::Path planned_;
  routing::Route route_;
  std::vector<std::uint16_t> classes_;
};

}  // namespace

std::unique_ptr<Transport> packet_transport(const Job& job, PairRoutes& routes, Method method, const Profile& profile,
                                            const TimingOptions& options, const Deadline& deadline) {
  return std::make_unique<PacketNetwork>(job, routes, method, profile, options, deadline);
}

}  // namespace loadline::collective
