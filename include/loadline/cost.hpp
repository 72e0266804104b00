#pragma once

#include <functional>

namespace loadline {

/// What a router knows about one candidate path. Queues and credits are counted in flits.
struct CandidateReadings {
  double hops = 0;
  double minimal = 0;       ///< 1 if the path is minimal, and otherwise 0.
  double shared = 0;        ///< 1 if a candidate of the other kind leaves by the same channel.
  double queue = 0;         ///< The flits that wait for its first channel.
  double credits = 0;       ///< The credits of that channel that are in use.
  double vc_queue = 0;      ///< `queue`, for only the class of VCs that it would take.
  double vc_credits = 0;    ///< `credits`, for only that class.
  double next_queue = 0;    ///< The queue of its second channel, or 0.
  double global_queue = 0;  ///< The queue of its first global channel on a dragonfly, or 0.
  double path_queue = 0;    ///< The queues of all its channels together.
};

/// The router takes the candidate of the least cost. Several threads may call the function at the same time.
using CostFunction = std::function<double(const CandidateReadings&)>;

}  // namespace loadline
