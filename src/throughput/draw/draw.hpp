#pragma once

#include "lp/smoothed.hpp"
#include "throughput/flow_program.hpp"

// `Model::draw`: each packet can only choose among the hand of paths that is drawn for it.
namespace loadline::throughput {

enum class DrawMethod {
  listed,    ///< An LP with a group for each hand.
  smoothed,  ///< No hand is stored: see `lp::NoisyChoice`.
  sampled,   ///< An LP of a seeded, stratified sample of the hands.
};

/// With `needs_lp` it is never `smoothed`. Only a gap of 0, or over a billion paths, allows a sample.
DrawMethod draw_method(const routing::Paths& paths, std::span<const Flow> flows, double gap, bool needs_lp);

/// A group for each hand, with a column for each of its paths.
std::shared_ptr<FlowProgram> draw_program(const routing::Paths& paths, std::vector<Flow> flows, bool sampled);

/// The same choices, made anew from the paths' costs at each step.
class SmoothedDraw : public lp::SmoothedProgram {
 public:
  virtual std::span<const Flow> flows() const = 0;
};
std::shared_ptr<SmoothedDraw> smoothed_draw(const routing::Paths& paths, std::vector<Flow> flows);
std::shared_ptr<const Splits> make_splits(const routing::Paths& paths, std::shared_ptr<SmoothedDraw> program,
                                          lp::NoisyChoice choice);

}  // namespace loadline::throughput
