#include "latency/steering.hpp"

#include <numbers>
#include <numeric>

#include "core/memory.hpp"
#include "latency/routes.hpp"

namespace loadline::latency {
namespace {

struct SteeringParameters {
  std::size_t least_packets = 512;  ///< In a round, which otherwise has one for each channel.
  std::size_t least_rounds = 16;
  double settled_error = 0.01;
};
constexpr SteeringParameters steering_parameters;

/// How often a flit on a link may wait for the one before it, which it cannot if both came over one slower input.
class InputContention {
 public:
  void count(std::uint32_t input, float weight, double slower_than_input) {
    pairs_ += weight * last_weight_;
    contending_pairs_ += weight * last_weight_ * (input == last_input_ ? std::max(0.0, slower_than_input) : 1);
    last_input_ = input;
    last_weight_ = weight;
  }
  double share() const { return pairs_ > 0 ? contending_pairs_ / pairs_ : 0; }
  float last_weight() const { return last_weight_; }

 private:
  double pairs_ = 0;
  double contending_pairs_ = 0;
  std::uint32_t last_input_ = 0;
  float last_weight_ = 0;
};

/// Means over the packets of one round.
struct RoundMeans {
  double hops = 0;
  double head_cycles = 0;
  double waits = 0;
};

RoundMeans mean_of(std::span<const RoundMeans> rounds) {
  RoundMeans mean;
  for (const RoundMeans& round : rounds) {
    mean.hops += round.hops / rounds.size();
    mean.head_cycles += round.head_cycles / rounds.size();
    mean.waits += round.waits / rounds.size();
  }
  return mean;
}

/// Each round lets a sample of packets choose, and balances the queues for all choices so far.
class SteeringRounds {
 public:
  SteeringRounds(const Fabric& fabric, const Demand& demand, const routing::Rule& rule, double load, std::uint64_t seed,
                 std::span<SteeredQueue> queues)
      : fabric_(fabric),
        demand_(demand),
        rule_(rule),
        load_(load),
        all_sent_(std::reduce(demand.sent().begin(), demand.sent().end())),
        queues_(queues),
        drawn_(fabric, queues, seed),
        contention_(fabric.links()),
        random_(seed, 2),
        positions_(demand.terminals()) {
    const std::size_t senders = std::ranges::count_if(demand.sent(), [](double rate) { return rate > 0; });
    const std::size_t packets = std::max(steering_parameters.least_packets, queues.size());
    per_sender_ = (packets + senders - 1) / senders;
    for (TerminalId source = 0; source < demand.terminals(); ++source) {
      positions_[source] = random_.unit();
      if (demand.sent()[source] > 0) sources_.insert(sources_.end(), per_sender_, source);
    }
  }

  RoundMeans run(std::size_t round) {
    // Later rounds weigh more, so that the empty network is forgotten while the sample still grows.
    const double importance = static_cast<double>(round + 1) * (round + 1);
    all_importance_ += importance;
    RoundMeans means{.head_cycles = Fabric::injection_cycles};
    random_.shuffle(sources_);
    for (const TerminalId source : sources_) send(source, importance, means);
    means.waits = balance_queues();
    return means;
  }

 private:
  double service_cycles(LinkId link) const { return fabric_.router.packet_flits / fabric_.capacity(link); }

  void send(TerminalId source, double importance, RoundMeans& means) {
    // Steps of the golden ratio spread a sender's packets evenly over its destinations.
    double& position = positions_[source];
    position += std::numbers::phi;
    position -= std::floor(position);
    const TerminalId destination = destination_at(demand_, source, position);
    const routing::Route& route = drawn_.choose(rule_, source, destination, random_);
    const double rate = demand_.sent()[source] / per_sender_;
    const auto weight = static_cast<float>(rate * importance);
    LinkId input = fabric_.ejection(source);
    const auto cross = [&](LinkId link) {
      contention_[link].count(input, weight, 1 - fabric_.capacity(link) / fabric_.capacity(input));
      means.head_cycles += rate / all_sent_ * fabric_.head_cycles(link);
      input = link;
    };
    double delay = 0;
    for (const ChannelId channel : route.channels) {
      const SteeredQueue::Length seen = drawn_.length(channel);
      queues_[channel].count_choice(seen, weight, static_cast<float>(delay / service_cycles(channel)));
      delay += fabric_.head_cycles(channel) + seen.packets / fabric_.capacity(channel);
      cross(channel);
    }
    cross(fabric_.ejection(destination));
    for (const ChannelId channel : drawn_.looked_at()) queues_[channel].count_look(drawn_.length(channel), weight);
    means.hops += rate / all_sent_ * route.channels.size();
  }

  /// Returns a packet's mean wait, by Little's law.
  double balance_queues() {
    const double flits = fabric_.router.packet_flits;
    double waiting = 0;
    for (ChannelId channel = 0; channel < queues_.size(); ++channel) {
      SteeredQueue::Service service{.load = load_ / all_importance_ / fabric_.capacity(channel)};
      if (flits == 1) {
        service.spread = contention_[channel].share() / 2;
      } else {
        service.lone = service_cycles(channel) / fabric_.cycles_alone(channel);
      }
      queues_[channel].balance(service, contention_[channel].last_weight());
      waiting += queues_[channel].utilisation() * queues_[channel].found();
    }
    for (TerminalId terminal = 0; terminal < demand_.terminals(); ++terminal) {
      const LinkId link = fabric_.ejection(terminal);
      const double busy = load_ * demand_.received()[terminal] / fabric_.capacity(link);
      waiting += busy * contention_[link].share() * busy / (2 * (1 - busy));
    }
    return waiting * flits / (load_ * all_sent_);
  }

  const Fabric& fabric_;
  const Demand& demand_;
  const routing::Rule& rule_;
  double load_;
  double all_sent_;
  std::span<SteeredQueue> queues_;
  DrawnQueues drawn_;
  std::vector<InputContention> contention_;  // For each link.
  Random random_;
  std::vector<double> positions_;  // Of each terminal, in its row of the matrix.
  std::vector<TerminalId> sources_;
  std::size_t per_sender_ = 1;
  double all_importance_ = 0;
};

/// Whether the last two quarters of the rounds agree.
bool has_settled(std::span<const RoundMeans> rounds) {
  if (rounds.size() < steering_parameters.least_rounds) return false;
  const std::size_t quarter = rounds.size() / 4;
  const RoundMeans last = mean_of(rounds.last(quarter)), before = mean_of(rounds.last(2 * quarter).first(quarter));
  const double change = std::abs(last.head_cycles - before.head_cycles) + std::abs(last.waits - before.waits);
  return change <= steering_parameters.settled_error * (last.head_cycles + last.waits);
}

}  // namespace

DrawnQueues::DrawnQueues(const Fabric& fabric, std::span<const SteeredQueue> queues, std::uint64_t seed)
    : fabric_(fabric), queues_(queues), random_(seed, 3), sights_(queues.size()) {}

const routing::Route& DrawnQueues::choose(const routing::Rule& rule, TerminalId source, TerminalId destination,
                                          Random& random) {
  ++packet_;
  looked_at_.clear();
  const auto terminals = fabric_.topology.terminals();
  const routing::Head head{.router = terminals[source].router,
                           .destination = terminals[destination].router,
                           .sender = source,
                           .receiver = destination};
  if (head.router != head.destination) {
    rule.choose(head, *this, random, route_);
  } else {
    route_.channels.clear();
    route_.first_leg = 0;
  }
  return route_;
}

const DrawnQueues::Sight& DrawnQueues::sight(ChannelId channel) const {
  Sight& sight = sights_[channel];
  if (sight.packet == packet_) return sight;
  looked_at_.push_back(channel);
  const SteeredQueue::Length length = queues_[channel].draw(random_);
  sight = {packet_, length, static_cast<double>(length.packets)};
  const RouterConfig& router = fabric_.router;
  if (router.packet_flits > 1 && length.packets > 0) {
    // A router holds only the flits of a lone packet that are in its pipeline. Each further one backs up half a packet.
    const double backed_up = std::min<double>(router.buffer_flits, router.packet_flits / 2.0);
    const double mean = std::ceil(3 / router.speedup) - 0.5 + (length.packets - 1) * backed_up;
    sight.flits = std::round(mean * (0.5 + random_.unit()));
  }
  return sight;
}

SteeredQueue::Length DrawnQueues::length(ChannelId channel) const { return sight(channel).length; }

double DrawnQueues::queued(std::span<const ChannelId> channels) const {
  double flits = 0;
  if (queues_.empty()) return flits;
  for (const ChannelId channel : channels) flits += sight(channel).flits;
  return flits;
}

Steering steer(const Fabric& fabric, const Demand& demand, const routing::Rule& rule, double load, std::uint64_t seed,
               const Deadline& deadline, int most_rounds) {
  const std::size_t channels = fabric.topology.channels().size();
  require_memory(2.0 * sizeof(SteeredQueue) * channels, "the latency model", "use a smaller network");
  Steering steering{LatencyStatus::unconverged, std::vector<SteeredQueue>(channels)};
  SteeringRounds sample(fabric, demand, rule, load, seed, steering.queues);
  std::vector<RoundMeans> rounds;
  while (steering.status == LatencyStatus::unconverged && std::ssize(rounds) < most_rounds) {
    if (deadline.should_stop()) return {LatencyStatus::stopped};
    rounds.push_back(sample.run(rounds.size()));
    if (std::ranges::any_of(steering.queues, &SteeredQueue::overflows)) return {LatencyStatus::saturated};
    if (has_settled(rounds)) steering.status = LatencyStatus::stable;
  }
  const RoundMeans mean = mean_of(std::span(rounds).last(rounds.size() / 2));
  steering.hops = mean.hops;
  steering.head_cycles = mean.head_cycles;
  steering.waits = mean.waits;
  return steering;
}

}  // namespace loadline::latency
