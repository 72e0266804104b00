#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/deadline.hpp"

namespace loadline {

/// Runs `work`, which cannot be asked to stop, in a copy of this process that is killed when `deadline` comes. Only
/// what it leaves in `results` comes back, and it must start no parallel loop. Returns whether it ran to its end.
/// `waiting` is called now and then. Where the system cannot copy a process, `work` runs here.
bool run_killable(const std::function<void()>& work, std::span<const std::span<std::byte>> results,
                  const Deadline& deadline, const std::function<void()>& waiting);

}  // namespace loadline
