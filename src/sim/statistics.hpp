#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "loadline/simulate.hpp"

namespace loadline::sim {

/// The share of its flits that every sender must deliver for a load to count as carried.
inline constexpr double required_share = 0.98;

/// A measurement is cut into at most so many batches, whose spread gives its sampling error.
inline constexpr std::size_t batch_count = 16;

/// A ratio of two sums, such as cycles over packets, kept for each batch.
class BatchRatio {
 public:
  void add(std::size_t batch, double above, double below) {
    batches_[batch].above += above;
    batches_[batch].below += below;
  }
  /// 0 if nothing was added.
  double value() const;
  /// Half the width of the 95% confidence interval; with a single batch, the value itself.
  double error() const;

 private:
  struct Sums {
    double above = 0;
    double below = 0;
  };
  std::array<Sums, batch_count> batches_;
};

/// What a set of delivered packets went through.
class PacketTally {
 public:
  void add(std::size_t batch, std::uint32_t latency, std::uint32_t channels, bool minimal);
  std::uint64_t packets() const { return packets_; }
  /// Fills in the latency, hops, minimal fraction and packets.
  void describe(Simulation& result) const;

 private:
  double percentile(double share) const;

  BatchRatio latency_;
  std::vector<std::uint64_t> histogram_;
  std::uint32_t longest_ = 0;
  std::uint64_t packets_ = 0;
  std::uint64_t hops_ = 0;
  std::uint64_t crossing_ = 0;
  std::uint64_t diverted_ = 0;
};

/// A `PacketTally` of all packets, and one for each job.
class JobTallies {
 public:
  explicit JobTallies(std::span<const std::uint32_t> job_of_sender = {});

  void add(TerminalId sender, std::size_t batch, std::uint32_t latency, std::uint32_t channels, bool minimal) {
    all_.add(batch, latency, channels, minimal);
    if (!jobs_.empty()) jobs_[job_of_sender_[sender]].add(batch, latency, channels, minimal);
  }
  std::uint64_t packets() const { return all_.packets(); }
  /// Fills in what `PacketTally` does, and the jobs.
  void describe(Simulation& result) const;

 private:
  std::span<const std::uint32_t> job_of_sender_;
  PacketTally all_;
  std::vector<PacketTally> jobs_;
};

/// About the largest of so many standard normal errors: what chance alone does to the worst of many.
double largest_normal_error(std::size_t count);

/// Each sender's packets so far, at one moment.
struct SenderCounts {
  double cycle = 0;
  std::vector<std::uint64_t> created;
  std::vector<std::uint64_t> delivered;
  std::vector<std::uint64_t> injected;
};

/// The share of its packets that the worst sender delivers.
struct WorstShare {
  TerminalId sender = 0;
  double share = 1;                   ///< With each sender given the benefit of its sampling error.
  double raw_share = 1;               ///< Without.
  std::uint64_t largest_backlog = 0;  ///< Packets created and not delivered, of any one sender, at the end.
  /// Whether the queue at some source, outside the network, grew by far more than it can at a load that is carried.
  bool held_back = false;
};

/// A sender falls short by the growth of its backlog. That is fitted to all the samples, since the backlog of a sender
/// that keeps up also differs, by chance, between the first and the last.
WorstShare worst_share(std::span<const SenderCounts> samples);

}  // namespace loadline::sim
