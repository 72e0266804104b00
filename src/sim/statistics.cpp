#include "sim/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace loadline::sim {
namespace {

// The 97.5th percentile of Student's t, by degrees of freedom from 1.
constexpr std::array<double, batch_count - 1> student_t = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306,
                                                           2.262,  2.228, 2.201, 2.179, 2.160, 2.145, 2.131};

// Latencies keep their highest 11 bits: exact below 2,048 cycles, and within 0.1% above.
constexpr int kept_bits = 11;
constexpr std::uint32_t bins_per_doubling = 1U << (kept_bits - 1);

std::uint32_t bin_of(std::uint32_t latency) {
  const int dropped = std::max(0, static_cast<int>(std::bit_width(latency)) - kept_bits);
  return dropped * bins_per_doubling + (latency >> dropped);
}

double latency_of(std::uint32_t bin) {
  const int dropped = std::max(0, static_cast<int>(bin / bins_per_doubling) - 1);
  return std::ldexp(bin - dropped * bins_per_doubling, dropped);
}

struct ShareParameters {
  double least_errors = 2;  // Standard errors that a sender is allowed.
  // One packet on its way at either end tilts the line, and a sender of few packets leaves no residual to show for it.
  double end_variance = 2;
  double source_errors = 2;  // More, before the growth of a source's queue proves anything.
};
constexpr ShareParameters share_parameters;

struct Growth {
  double packets = 0;
  double standard_error = 0;
};

// A least-squares line through one sender's backlog.
Growth backlog_growth(std::span<const SenderCounts> samples, TerminalId sender) {
  const auto count = static_cast<double>(samples.size());
  const double span = samples.back().cycle - samples.front().cycle;
  const auto time = [&](const SenderCounts& sample) { return (sample.cycle - samples.front().cycle) / span; };
  const auto backlog = [&](const SenderCounts& sample) {
    return static_cast<double>(sample.created[sender] - sample.delivered[sender]);
  };
  double mean_time = 0;
  double mean_backlog = 0;
  for (const SenderCounts& sample : samples) {
    mean_time += time(sample) / count;
    mean_backlog += backlog(sample) / count;
  }
  double time_squares = 0;
  double products = 0;
  double backlog_squares = 0;
  for (const SenderCounts& sample : samples) {
    time_squares += std::pow(time(sample) - mean_time, 2);
    products += (time(sample) - mean_time) * (backlog(sample) - mean_backlog);
    backlog_squares += std::pow(backlog(sample) - mean_backlog, 2);
  }
  const double slope = products / time_squares;
  const double residual = std::max(0.0, backlog_squares - slope * products) / std::max(1.0, count - 2);
  return {slope, std::sqrt(residual / time_squares + share_parameters.end_variance)};
}

}  // namespace

double BatchRatio::value() const {
  Sums total;
  for (const Sums& batch : batches_) total = {total.above + batch.above, total.below + batch.below};
  return total.below > 0 ? total.above / total.below : 0;
}

double BatchRatio::error() const {
  const double ratio = value();
  double squares = 0;
  double below = 0;
  std::size_t used = 0;
  for (const Sums& batch : batches_) {
    squares += std::pow(batch.above - ratio * batch.below, 2);
    below += batch.below;
    used += batch.below > 0 ? 1 : 0;
  }
  if (used < 2) return ratio;
  return student_t[used - 2] * std::sqrt(squares * used / (used - 1.0)) / below;
}

void PacketTally::add(std::size_t batch, std::uint32_t latency, std::uint32_t channels, bool minimal) {
  latency_.add(batch, latency, 1);
  const std::uint32_t bin = bin_of(latency);
  if (bin >= histogram_.size()) histogram_.resize(bin + 1);
  ++histogram_[bin];
  longest_ = std::max(longest_, latency);
  ++packets_;
  hops_ += channels;
  crossing_ += channels > 0 ? 1 : 0;
  diverted_ += minimal ? 0 : 1;
}

double PacketTally::percentile(double share) const {
  std::uint32_t bin = 0;
  for (std::uint64_t seen = histogram_[0]; seen < share * packets_;) seen += histogram_[++bin];
  return latency_of(bin);
}

void PacketTally::describe(Simulation& result) const {
  result.packets = packets_;
  if (packets_ == 0) return;
  result.latency = {latency_.value(), latency_.error(), percentile(0.5),
                    percentile(0.95), percentile(0.99), static_cast<double>(longest_)};
  result.mean_hops = static_cast<double>(hops_) / packets_;
  result.minimal_fraction = crossing_ == 0 ? 1 : 1 - static_cast<double>(diverted_) / crossing_;
}

JobTallies::JobTallies(std::span<const std::uint32_t> job_of_sender)
    : job_of_sender_(job_of_sender), jobs_(job_of_sender.empty() ? 0 : std::ranges::max(job_of_sender) + 1) {}

void JobTallies::describe(Simulation& result) const {
  all_.describe(result);
  result.jobs.clear();
  for (const PacketTally& tally : jobs_) {
    Simulation own;
    tally.describe(own);
    result.jobs.push_back({own.latency, own.mean_hops, own.minimal_fraction, own.packets});
  }
}

double largest_normal_error(std::size_t count) { return std::sqrt(2 * std::log(count)); }

WorstShare worst_share(std::span<const SenderCounts> samples) {
  WorstShare worst;
  if (samples.size() < 2) return worst;
  const std::size_t senders = samples.front().created.size();
  const double allowed_errors = std::max(share_parameters.least_errors, largest_normal_error(senders));
  double least_share = std::numeric_limits<double>::infinity();
  double all_created = 0;
  double all_growth = 0;
  double all_variance = 0;
  for (TerminalId sender = 0; sender < senders; ++sender) {
    const auto created = static_cast<double>(samples.back().created[sender] - samples.front().created[sender]);
    if (created == 0) continue;
    const Growth growth = backlog_growth(samples, sender);
    worst.raw_share = std::min(worst.raw_share, 1 - growth.packets / created);
    const double share = 1 - (growth.packets - allowed_errors * growth.standard_error) / created;
    if (share < least_share) worst.sender = sender;
    least_share = std::min(least_share, share);
    worst.share = std::min(worst.share, share);
    worst.largest_backlog =
        std::max(worst.largest_backlog, samples.back().created[sender] - samples.back().delivered[sender]);
    // At worst, the queue of a sender that keeps up is a random walk: its arrivals less as irregular a service.
    const auto injected = static_cast<double>(samples.back().injected[sender] - samples.front().injected[sender]);
    worst.held_back |= required_share * created - injected >
                       (allowed_errors + share_parameters.source_errors) * std::sqrt(2 * created);
    all_created += created;
    all_growth += growth.packets;
    all_variance += std::pow(growth.standard_error, 2);
  }
  // The worst sender does no better than all of them together, whose share is known far more closely.
  if (all_created > 0) {
    worst.share =
        std::min(worst.share, 1 - (all_growth - share_parameters.least_errors * std::sqrt(all_variance)) / all_created);
  }
  worst.share = std::max(worst.share, 0.0);
  return worst;
}

}  // namespace loadline::sim
