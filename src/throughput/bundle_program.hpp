#pragma once

#include "throughput/flow_program.hpp"

namespace loadline::throughput {

class KernelMaker;

enum class KernelChoice { best, general };

/// The LP of a bundling. Minimal bundles are stored, and Valiant bundles are computed by a kernel if one applies. Other
/// detours are stored, and single paths come from column generation. `flows` must be sorted by destination and source.
std::shared_ptr<FlowProgram> bundle_program(const routing::Paths& paths, std::vector<Flow> flows,
                                            const Bundling& bundling, KernelChoice kernel = KernelChoice::best);
/// The same, sharing the tables that depend on the network alone.
std::shared_ptr<FlowProgram> bundle_program(KernelMaker& kernels, std::vector<Flow> flows, const Bundling& bundling,
                                            KernelChoice kernel = KernelChoice::best);

}  // namespace loadline::throughput
