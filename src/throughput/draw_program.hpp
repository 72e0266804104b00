#pragma once

#include "throughput/flow_program.hpp"

namespace loadline::throughput {

struct DrawProgram {
  std::shared_ptr<FlowProgram> program;
  bool sampled = false;
};

/// The LP of `Model::draw`: a group for each pair of one minimal and one Valiant candidate, with those two columns.
DrawProgram draw_program(const routing::Paths& paths, std::vector<Flow> flows, std::uint64_t seed);

}  // namespace loadline::throughput
