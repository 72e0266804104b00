#pragma once

#include <mutex>
#include <variant>

#include "loadline/splits.hpp"
#include "lp/smoothed.hpp"
#include "routing/paths.hpp"
#include "throughput/kernels/dragonfly_layout.hpp"
#include "traffic/router_traffic.hpp"

// The ways to evaluate `Model::draw` at given prices. All but the sample give the same result, at different speeds.
namespace loadline::throughput {

class LegTable;

struct DrawQuestion {
  routing::Paths paths;
  traffic::RouterTraffic traffic;
  double total_rate = 0;
  std::vector<double> minimal_loads;  ///< The loads of minimal routing.
};

/// Lists every path of every flow, so it serves any routing.
std::shared_ptr<lp::SmoothedProgram> listed_draw(const DrawQuestion& question);
/// Lists about `detours` seeded draws in all, which the flows share by their rates. It serves two candidates only.
std::shared_ptr<lp::SmoothedProgram> sampled_draw(const DrawQuestion& question, double detours, std::uint64_t seed);
/// For Valiant paths through any router: adds up their costs from a table of legs, and never lists one.
std::shared_ptr<lp::SmoothedProgram> table_draw(const DrawQuestion& question, std::shared_ptr<const LegTable> legs);
/// The same for two candidates on a dragonfly of at least 3 groups, in memory that grows with routers times groups.
std::shared_ptr<lp::SmoothedProgram> dragonfly_draw(const DrawQuestion& question, DragonflyWiring wiring);

/// Replaces `minimal` and `detours` with about `count` draws of each for the flow, or with all the minimal paths if
/// they are few. There are no detours where the minimal paths stand in for them.
void sample_paths(const routing::Paths& paths, const Flow& flow, std::uint32_t count, Random& random,
                  std::vector<ChancePath>& minimal, std::vector<ChancePath>& detours);

/// Works out each flow's shares again from the choice. `program` proves the bounds.
std::shared_ptr<const Splits> noisy_splits(const DrawQuestion& question, std::shared_ptr<lp::SmoothedProgram> program,
                                           lp::NoisyChoice choice, bool is_sampled);

/// What one thread's flows add up to.
struct FlowTotals {
  double least_cost = 0, minimal_rate = 0;
};

/// Adds up the pieces in order, so that rounding does not depend on the number of threads.
inline lp::SmoothedProgram::Response response_of(std::vector<double> loads, std::span<const FlowTotals> pieces,
                                                 double total_rate) {
  lp::SmoothedProgram::Response response{.loads = std::move(loads), .minimal_fraction = 0};
  for (const FlowTotals& piece : pieces) {
    response.least_cost += piece.least_cost;
    response.minimal_fraction += piece.minimal_rate / total_rate;
  }
  return response;
}

/// An evaluator whose work is done by an `Engine` of either precision, which holds the scratch space. One engine is
/// kept at a time.
template <class Layout, template <class> class Engine>
class EvaluatorOf final : public lp::SmoothedProgram {
 public:
  explicit EvaluatorOf(Layout layout) : layout_(std::move(layout)) {}

  Response respond(const lp::NoisyChoice& choice, bool precise) override {
    const std::scoped_lock lock(mutex_);
    return precise ? respond_with<Engine<double>>(choice) : respond_with<Engine<float>>(choice);
  }

 private:
  template <class Chosen>
  Response respond_with(const lp::NoisyChoice& choice) {
    // An evaluation that is stopped leaves its scratch space half written.
    if (!std::holds_alternative<Chosen>(engine_) || !is_clean_) engine_.template emplace<Chosen>(layout_);
    is_clean_ = false;
    Response response = std::get<Chosen>(engine_).respond(choice);
    is_clean_ = true;
    return response;
  }

  Layout layout_;
  std::variant<std::monostate, Engine<float>, Engine<double>> engine_;
  bool is_clean_ = true;
  std::mutex mutex_;  // `Splits` may ask from any thread.
};

}  // namespace loadline::throughput
