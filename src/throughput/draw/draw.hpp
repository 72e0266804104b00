#pragma once

#include "throughput/draw/solver.hpp"
#include "throughput/flow_program.hpp"

// `Model::draw`: a packet can only choose within the set of candidate paths that is drawn for it.
namespace loadline::throughput {

enum class DrawMethod {
  listed,    ///< An LP with a group of columns for each candidate set.
  smoothed,  ///< `DrawSolver`, which stores no candidate set.
  sampled,   ///< An LP of a seeded, stratified sample of the candidate sets.
};

/// With `needs_lp`, or a gap of 0, it is never `smoothed`.
DrawMethod draw_method(const routing::Paths& paths, std::span<const Flow> flows, double gap, bool needs_lp,
                       const DrawParameters& parameters = {});
/// The same, and it lists the flows only where the answer depends on them.
DrawMethod draw_method(const routing::Paths& paths, const traffic::RouterTraffic& traffic, double gap, bool needs_lp,
                       const DrawParameters& parameters = {});

/// The LP of `DrawMethod::listed`, or of `DrawMethod::sampled`.
std::shared_ptr<FlowProgram> draw_program(const routing::Paths& paths, std::vector<Flow> flows, bool sampled,
                                          std::uint64_t sample_number = 0);

}  // namespace loadline::throughput
