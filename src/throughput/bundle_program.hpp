#pragma once

#include "throughput/flow_program.hpp"

namespace loadline::throughput {

enum class KernelChoice { best, general };

/// The LP of a bundling: minimal bundles listed, Valiant bundles behind the first kernel that serves them,
/// other detours listed, and single paths generated as needed.
/// `flows` ascend by destination and then source.
std::shared_ptr<FlowProgram> bundle_program(const routing::Paths& paths, std::vector<Flow> flows,
                                            const Bundling& bundling, KernelChoice kernel = KernelChoice::best);

}  // namespace loadline::throughput
