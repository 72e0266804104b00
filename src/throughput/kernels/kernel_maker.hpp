#pragma once

#include <optional>

#include "throughput/kernels/kernel.hpp"

namespace loadline::throughput {

/// Picks the fastest kernel that serves some flows. What depends on the network alone is built once, and shared by the
/// kernels of later calls. One thread calls it at a time.
class KernelMaker {
 public:
  explicit KernelMaker(Legs legs) : legs_(std::move(legs)) {}

  const Legs& legs() const { return legs_; }
  /// Null if no kernel serves the detours. `flows` ascend by destination and then source, and must outlive the kernel.
  /// A `lean` one lists little or nothing for each flow, for when they are very many.
  std::unique_ptr<ValiantKernel> best(std::span<const Flow> flows, bool lean = false);
  /// The same, but with no use of a family's structure.
  std::unique_ptr<ValiantKernel> general(std::span<const Flow> flows);

 private:
  std::unique_ptr<ValiantKernel> corrected(std::span<const Flow> flows, bool lean);
  bool is_damage_light(std::span<const Flow> flows, bool lean);

  Legs legs_;
  std::shared_ptr<const BlockTable> table_;
  std::optional<Legs> intact_;
  std::optional<double> changed_share_;
  std::shared_ptr<const ChangedLegs> changed_;
};

}  // namespace loadline::throughput
