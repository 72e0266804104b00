#include <algorithm>
#include <cmath>

#include "collective/timing/transport.hpp"

namespace loadline::collective {
namespace {

/// Each sender's current message is a fluid that spreads over its paths, and the fluids share every channel and every
/// receiver max-min fairly. Both kinds are "links" here: the channels first, then one for each rank.
class FairFlows final : public Transport {
 public:
  FairFlows(const Job& job, PairRoutes& routes, const Profile& profile, const Deadline& deadline)
      : job_(job), routes_(routes), profile_(profile), deadline_(deadline), senders_(job.terminals.size()) {
    links_.reserve(job.topology.channels().size() + senders_.size());
    for (ChannelId id = 0; id < job.topology.channels().size(); ++id) links_.push_back({job.channel_rate(id)});
    for (Rank rank = 0; rank < senders_.size(); ++rank) links_.push_back({job.terminal_rate(rank)});
  }

  void send(std::uint32_t id, const Transfer& transfer, double now) override {
    now_ = now;
    Sender& sender = senders_[transfer.source];
    sender.queue.emplace_back(id, transfer);
    if (sender.queue.size() == 1) start(transfer.source);
  }

  std::optional<Event> advance(double until) override {
    while (true) {
      const double next = std::min({until, next_time(ends_), next_time(arrivals_)});
      if (changes_ > 0 && next > now_ && sharing_time() < next) {
        if (deadline_.should_stop()) return std::nullopt;
        now_ = sharing_time();
        share();
        continue;
      }
      if (next == never) return std::nullopt;
      now_ = next;
      if (next == next_time(ends_)) {
        finish(take_next(ends_).id);
      } else {
        return next == next_time(arrivals_) ? std::optional(take_next(arrivals_)) : std::nullopt;
      }
    }
  }

 private:
  struct Link {
    double capacity = 0;
    double wanted = 0;  ///< If every flow went as fast as it may alone.
    double weight = 0;  ///< The flows, each by its share.
    // For `share`.
    double left = 0;
    double unsettled = 0;
    std::uint32_t first_user = none;
    bool is_contended() const { return wanted > capacity * (1 + 1e-9); }
  };
  struct Sender {
    std::vector<std::pair<std::uint32_t, Transfer>> queue;
    std::size_t current = 0;
    std::vector<Crossing> uses;
    double latency = 0;
    double top_rate = 0;
    double rate = 0;
    double end = 0;
    std::uint32_t place = 0;  ///< In `active_`.
    bool settled = false;
  };
  struct User {
    Rank sender;
    std::uint32_t next;
  };
  static constexpr std::size_t stale_part = 16;
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  const std::optional<Pace>& pace_of(std::uint32_t step) const {
    const auto after =
        std::ranges::upper_bound(profile_.steps, step, {}, [](const StepTime& s) { return s.run.first; });
    return profile_.paces[after - profile_.steps.begin() - 1];
  }

  void route(Sender& sender, const Transfer& transfer) {
    const Footprint& minimal = routes_.spread(job_.terminals[transfer.source], job_.terminals[transfer.destination]);
    const std::optional<Pace>& pace = pace_of(transfer.step);
    sender.top_rate = job_.terminal_rate(transfer.source);
    if (pace && minimal.hops > 0) {
      sender.uses.clear();
      sender.top_rate = std::min(sender.top_rate, pace->rate);
      sender.latency = job_.costs.latency(std::max<double>(minimal.hops, pace->hops));
    } else {
      sender.uses = minimal.crossings;
      sender.latency = job_.costs.latency(minimal.hops);
    }
    sender.uses.push_back({static_cast<ChannelId>(job_.topology.channels().size() + transfer.destination), 1});
  }

  /// `sign` is 1 for a flow that comes and -1 for one that goes. Only contended links make the shares stale.
  void claim(const Sender& sender, double sign) {
    bool contended = false;
    for (const auto& [id, times] : sender.uses) {
      Link& link = links_[id];
      contended |= link.is_contended();
      link.weight += sign * times;
      link.wanted += sign * times * sender.top_rate;
      contended |= link.is_contended();
    }
    if (contended) ++changes_;
  }

  /// Until the next sharing, a new flow takes an even share of its tightest link.
  void start(Rank rank) {
    Sender& sender = senders_[rank];
    const Transfer& transfer = sender.queue[sender.current].second;
    route(sender, transfer);
    claim(sender, 1);
    sender.rate = sender.top_rate;
    for (const Crossing& use : sender.uses) {
      const Link& link = links_[use.channel];
      if (link.is_contended()) sender.rate = std::min(sender.rate, link.capacity / link.weight);
    }
    sender.end = now_ + transfer.bytes / sender.rate;
    sender.place = active_.size();
    active_.push_back(rank);
    ends_.push({sender.end, rank});
  }

  void finish(Rank rank) {
    Sender& sender = senders_[rank];
    arrivals_.push({now_ + sender.latency, sender.queue[sender.current].first});
    claim(sender, -1);
    senders_[active_[sender.place] = active_.back()].place = sender.place;
    active_.pop_back();
    if (++sender.current < sender.queue.size()) return start(rank);
    sender.queue.clear();
    sender.current = 0;
  }

  /// Sharing takes time for every flow, so it waits until one in `stale_part` has changed or their rates have aged.
  double sharing_time() const { return stale_part * changes_ >= active_.size() ? now_ : std::max(now_, stale_at_); }

  /// Progressive filling: the rates rise together, and each stops at its own top or when one of its links is full.
  void share() {
    EventQueue limits = list_limits();
    while (!limits.empty()) {
      const auto [level, id] = take_next(limits);
      if (id >= links_.size()) {
        settle(senders_[id - links_.size()], level);
        continue;
      }
      const Link& link = links_[id];
      if (link.unsettled < 1e-12) continue;
      if (const double raised = link.left / link.unsettled; raised > level * (1 + 1e-9)) {
        limits.push({raised, id});
        continue;
      }
      for (std::uint32_t user = link.first_user; user != none; user = users_[user].next) {
        settle(senders_[users_[user].sender], level);
      }
    }
    for (const std::uint32_t id : contended_) links_[id].first_user = none;
    reschedule();
  }

  /// The rate at which each contended link would fill and each flow would top out, in place of an event's time.
  EventQueue list_limits() {
    std::vector<Event> limits;
    users_.clear();
    contended_.clear();
    for (const Rank rank : active_) {
      Sender& sender = senders_[rank];
      const std::size_t earlier_users = users_.size();
      for (const Crossing& use : sender.uses) {
        Link& link = links_[use.channel];
        if (!link.is_contended()) continue;
        if (link.first_user == none) {
          link.left = link.capacity;
          link.unsettled = link.weight;
          contended_.push_back(use.channel);
          limits.push_back({link.capacity / link.weight, use.channel});
        }
        users_.push_back({rank, link.first_user});
        link.first_user = users_.size() - 1;
      }
      sender.settled = false;
      if (users_.size() == earlier_users) {
        settle(sender, sender.top_rate);
      } else {
        limits.push_back({sender.top_rate, static_cast<std::uint32_t>(links_.size() + rank)});
      }
    }
    return EventQueue(std::greater<>(), std::move(limits));
  }

  void settle(Sender& sender, double rate) {
    if (sender.settled) return;
    sender.settled = true;
    if (rate != sender.rate) sender.end = now_ + (sender.end - now_) * sender.rate / rate;
    sender.rate = rate;
    for (const auto& [id, times] : sender.uses) {
      links_[id].left -= times * rate;
      links_[id].unsettled -= times;
    }
  }

  void reschedule() {
    std::vector<Event> ends;
    ends.reserve(active_.size());
    double seconds_left = 0;
    for (const Rank rank : active_) {
      ends.push_back({senders_[rank].end, rank});
      seconds_left += senders_[rank].end - now_;
    }
    stale_at_ = now_ + seconds_left / std::max<std::size_t>(1, active_.size()) / stale_part;
    ends_ = EventQueue(std::greater<>(), std::move(ends));
    changes_ = 0;
  }

  const Job& job_;
  PairRoutes& routes_;
  const Profile& profile_;
  const Deadline& deadline_;
  std::vector<Sender> senders_;
  std::vector<Link> links_;
  std::vector<Rank> active_;
  std::vector<User> users_;
  std::vector<std::uint32_t> contended_;
  EventQueue ends_;
  EventQueue arrivals_;
  double now_ = 0;
  double stale_at_ = 0;
  std::size_t changes_ = 0;
};

}  // namespace

std::unique_ptr<Transport> flow_transport(const Job& job, PairRoutes& routes, const Profile& profile,
                                          const Deadline& deadline) {
  return std::make_unique<FairFlows>(job, routes, profile, deadline);
}

}  // namespace loadline::collective
