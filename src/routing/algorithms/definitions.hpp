#pragma once

#include "routing/paths.hpp"

// What the files of this folder share.
namespace loadline::routing {

/// UGAL's paths and hand.
Algorithm ugal_algorithm(const Settings& keys);

/// UGAL's choice by what one router sees: the queue of a path's first channel, times its hops.
class LocalRule : public CandidateRule {
 public:
  using CandidateRule::CandidateRule;

 protected:
  double cost(std::span<const ChannelId> path, const Congestion& congestion) const override {
    return congestion.queued(path.first(1)) * static_cast<double>(path.size());
  }
};

}  // namespace loadline::routing
