#include "sim/link_trends.hpp"

#include <cmath>
#include <map>

#include "sim/statistics.hpp"

namespace loadline::sim {
namespace {

constexpr LinkTrendParameters trend_parameters;

// One link over a window, in packets.
struct LinkWindow {
  double room;
  double growth;
  double asked;

  // That of a Poisson count, which is also how far the queue of a link that is just full wanders.
  double error() const { return std::sqrt(asked + trend_parameters.end_variance); }
  bool may_reach(double utilisation) const {
    return asked + trend_parameters.contender_errors * error() >= utilisation * room;
  }
  double share(double errors) const {
    const double excess = growth - errors * error();
    return excess > 0 ? (asked - growth) / (asked - growth + excess) : 1;
  }
};

}  // namespace

LinkTrends link_trends(std::span<const LinkFlits> before, std::span<const LinkFlits> after, double cycles,
                       double packet_flits, double least_errors) {
  const auto window_of = [&](std::size_t link) {
    const double growth = static_cast<double>(after[link].waiting) - static_cast<double>(before[link].waiting);
    const double carried = static_cast<double>(after[link].carried) - static_cast<double>(before[link].carried);
    return LinkWindow{after[link].capacity * cycles / packet_flits, growth / packet_flits,
                      std::max(0.0, std::max(0.0, carried) + growth) / packet_flits};
  };
  LinkTrends trends;
  // A link competes for the worst place only with those that may be full and whose counts are about as noisy.
  std::map<int, std::size_t> full_by_octave;
  for (std::size_t link = 0; link < after.size(); ++link) {
    const LinkWindow window = window_of(link);
    const double capacity = after[link].capacity;
    if (window.may_reach(trend_parameters.busy_utilisation)) {
      trends.thinnest_busy = std::min(trends.thinnest_busy, capacity);
    }
    if (!window.may_reach(1)) continue;
    trends.thinnest_full = std::min(trends.thinnest_full, capacity);
    ++full_by_octave[std::ilogb(capacity)];
  }
  if (!full_by_octave.empty()) trends.alike_and_full = full_by_octave.begin()->second;
  for (std::size_t link = 0; link < after.size(); ++link) {
    const LinkWindow window = window_of(link);
    const std::size_t rivals = window.may_reach(1) ? full_by_octave[std::ilogb(after[link].capacity)] : after.size();
    const double errors = std::max(least_errors, largest_normal_error(rivals));
    if (window.share(errors) < trends.share) {
      trends.worst = link;
      trends.share = window.share(errors);
    }
    trends.plain_share = std::min(trends.plain_share, window.share(errors + trend_parameters.plain_errors));
    const double asked = window.asked - errors * window.error();
    if (asked > 0) trends.headroom = std::min(trends.headroom, window.room / asked);
  }
  return trends;
}

}  // namespace loadline::sim
