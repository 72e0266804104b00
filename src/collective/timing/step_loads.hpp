#pragma once

#include <algorithm>

#include "collective/timing/crossings.hpp"
#include "collective/timing/timing.hpp"

namespace loadline::collective {

/// The first of a run of steps that are alike, written out.
struct Step {
  Schedule::Run run;
  std::vector<Message> messages;
  std::vector<Leg> legs;
  std::uint64_t count = 0;  ///< Of its messages, which are more than those listed if it is only a sample.
  bool has_relays = false;

  /// With `may_sample`, it lists what `Schedule::sample` gives.
  void assign(const Job& job, const Schedule& schedule, const Schedule::Run& of, bool may_sample = false);
};

/// What one step asks of the channels.
struct FabricLoad {
  double seconds = 0;  ///< For which the busiest channel is busy.
  ChannelId busiest = 0;
  double link_flows = 0;
  double hops = 0;  ///< Of the longest path.
};

/// Adds up the messages of one step after another, in time proportional to their footprints.
class ChannelLoads {
 public:
  explicit ChannelLoads(const Job& job) : job_(job), loads_(job.topology.channels().size()) {}

  void add(const Footprint& footprint, double bytes);
  /// Also clears the loads for the next step.
  FabricLoad take();

 private:
  struct Load {
    double flows = 0;
    double bytes = 0;
  };
  const Job& job_;
  std::vector<Load> loads_;
  std::vector<ChannelId> used_;
  std::uint32_t hops_ = 0;
};

/// What one step asks of the ranks and their ports, and so, given the fabric's part, how long it takes.
class RankLoads {
 public:
  explicit RankLoads(const Job& job)
      : job_(job), processors_(job.terminals.size()), ports_(job.topology.terminals().size()) {}

  void assign(const Step& step);
  /// Completes a sample with the bytes that each port sends and receives.
  void raise_ports(std::span<const double> sent, std::span<const double> received);
  /// For which the busiest port injects or ejects.
  double port_seconds() const { return std::max(peaks_.injection.seconds, peaks_.ejection.seconds); }
  bool has_incast() const { return peaks_.ejection.seconds > 1.5 * peaks_.injection.seconds; }
  /// Whether a channel is busy for longer than any port.
  bool is_limited_by(const FabricLoad& fabric) const;
  StepTime time(const Schedule::Run& run, const FabricLoad& fabric) const;

 private:
  /// Seconds for which a processor or a port is busy.
  struct Load {
    double sending = 0;
    double receiving = 0;
  };
  struct Peak {
    double seconds = 0;
    std::uint32_t id = 0;  ///< A rank, or a port.
    void raise(double other_seconds, std::uint32_t other_id);
  };
  struct Peaks {
    Peak sending, receiving, injection, ejection, processor;
    double one_transfer = 0;
    double one_receive = 0;
    std::uint64_t largest_bytes = 0;
    std::uint64_t messages = 0;
    bool has_relays = false;
  };
  const Job& job_;
  std::vector<Load> processors_;
  std::vector<Load> ports_;
  Peaks peaks_;
};

}  // namespace loadline::collective
