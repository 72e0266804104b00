#pragma once

#include <limits>
#include <span>

#include "sim/state.hpp"

namespace loadline::sim {

struct LinkTrendParameters {
  double plain_errors = 2;      ///< Standard errors that set a plain finding apart from a likely one.
  double contender_errors = 3;  ///< A link within so many standard errors of its capacity may be full.
  double busy_utilisation = 0.5;
  double end_variance = 2;  ///< In packets: one may be on its way at either end of a window.
};

/// What the links were asked for over one window. The flits that wait for an overloaded link pile up in the buffers
/// from the first cycle, however long it takes until they hold back a sender.
struct LinkTrends {
  static constexpr double none = std::numeric_limits<double>::infinity();

  std::size_t worst = 0;
  /// The least share of the flits sent its way that any link carried, with the benefit of its sampling error. Once the
  /// buffers are full, some sender's share is no higher, unless the routing turns flits away.
  double share = 1;
  double plain_share = 1;          ///< With so much benefit that chance is ruled out.
  double headroom = none;          ///< The factor on the load that would fill the fullest link.
  double thinnest_busy = none;     ///< The capacity of the thinnest link that may be half full.
  double thinnest_full = none;     ///< The same for one that may be full.
  std::size_t alike_and_full = 0;  ///< How many links of about that capacity may be full.
};

/// Each link is allowed at least `least_errors` standard errors.
LinkTrends link_trends(std::span<const LinkFlits> before, std::span<const LinkFlits> after, double cycles,
                       double packet_flits, double least_errors);

}  // namespace loadline::sim
