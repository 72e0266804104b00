#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/deadline.hpp"
#include "routing/paths.hpp"

namespace loadline::sim {

/// Gives each hop of one leg of a path a class of VCs, so that no legs can wait for each other in a circle.
/// Safe to share between threads.
class LegClasses {
 public:
  virtual ~LegClasses() = default;
  /// How many classes a leg may take on `channel`.
  virtual std::uint32_t count(ChannelId channel) const = 0;
  /// Writes one class for each hop of `leg`.
  virtual void assign(std::span<const ChannelId> leg, std::uint16_t* classes) const = 0;
};

/// The scheme with the fewest classes that is known to suit the minimal paths of `paths`. A family's own scheme holds
/// only on the intact network; elsewhere the paths are searched. If `deadline` ends that search, the result must not
/// run.
std::unique_ptr<const LegClasses> minimal_leg_classes(const routing::Paths& paths, const Deadline& deadline);
/// For a whole path of `romm` or `rlb`, taken as one leg.
std::unique_ptr<const LegClasses> quadrant_classes(const Topology& torus);
/// For any paths of at most `longest` hops.
std::unique_ptr<const LegClasses> hop_classes(std::uint32_t longest);
/// One class for everything, which is safe only where the paths themselves are.
std::unique_ptr<const LegClasses> single_class();

}  // namespace loadline::sim
