#pragma once

#include "throughput/flow_program.hpp"

namespace loadline::throughput {

/// The LP of `Model::draw`: a group for each pair of one minimal and one Valiant candidate, with those two columns.
std::shared_ptr<FlowProgram> draw_program(const routing::Paths& paths, std::vector<Flow> flows);

}  // namespace loadline::throughput
