#pragma once

#include "throughput/flow_program.hpp"

namespace loadline::throughput {

class KernelMaker;

enum class KernelChoice { best, lean, general };

/// The LP of a bundling: minimal bundles listed, Valiant bundles behind the first kernel that serves them,
/// other detours listed, and single paths generated as needed.
/// `flows` ascend by destination and then source.
std::shared_ptr<FlowProgram> bundle_program(const routing::Paths& paths, std::vector<Flow> flows,
                                            const Bundling& bundling, KernelChoice kernel = KernelChoice::best);
/// The same, for programs of several sets of flows: they share what depends on the network alone.
std::shared_ptr<FlowProgram> bundle_program(KernelMaker& kernels, std::vector<Flow> flows, const Bundling& bundling,
                                            KernelChoice kernel = KernelChoice::best);

}  // namespace loadline::throughput
