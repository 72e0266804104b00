#pragma once

#include "routing/paths.hpp"

// What the files of this folder share.
namespace loadline::routing {

/// via, max-hops, minimal and valiant.
std::vector<Parameter> ugal_keys();
/// UGAL's paths and hand, by those keys.
Algorithm ugal_algorithm(const Settings& keys);

/// The same for routers that choose by what they see themselves.
Algorithm local_ugal_algorithm(const Settings& keys);

/// What a router sees of one of its own channels.
enum class Signal { queues, credits };

Parameter signal_key();
Signal signal_in(const Settings& keys);

inline double reading(Signal signal, const Congestion& congestion, ChannelId channel) {
  return signal == Signal::queues ? congestion.queued({&channel, 1}) : congestion.credits_in_use(channel);
}

/// UGAL's choice by what one router sees: the signal of a path's first channel, times its hops.
class LocalRule : public CandidateRule {
 public:
  LocalRule(const Paths& paths, double bias, Signal signal) : CandidateRule(paths, bias), signal_(signal) {}

 protected:
  double cost(std::span<const ChannelId> path, const Congestion& congestion) const override {
    return reading(signal_, congestion, path.front()) * static_cast<double>(path.size());
  }

 private:
  Signal signal_;
};

}  // namespace loadline::routing
