#include "throughput/dense.hpp"

#include <algorithm>
#include <numeric>

#include "core/memory.hpp"
#include "lp/block_descent.hpp"
#include "throughput/bundle_program.hpp"
#include "throughput/working_set.hpp"

namespace loadline::throughput {
namespace {

struct DenseParameters {
  double widest_gap = 0.02;  // Of a round of the working set.
  int most_rounds = 40;
  double widest_set = 0.02;  // Of the flows. Past it, blocks take over.
  std::size_t blocks = 32;
  double bytes_a_flow = 60;
  double bytes_a_bundle = 40;
  double most_bytes = 3.5e9;
};
constexpr DenseParameters dense;

/// Each channel's price is the utilisation that it has over `level`, or over nearly the most if that is lower.
std::vector<double> prices_of_excess(const Topology& topology, std::span<const double> loads, double level) {
  level = std::min(level, 0.99 * lp::max_utilisation_of(loads, capacities_of(topology)));
  std::vector<double> prices(loads.size());
  for (ChannelId id = 0; id < loads.size(); ++id)
    prices[id] = std::max(0.0, loads[id] / topology.channels()[id].capacity - level);
  return prices;
}

class DenseSolver {
 public:
  DenseSolver(const Problem& problem, const Bundling& bundling, const lp::Goal& goal, const Deadline& deadline,
              Bracket& best)
      : problem_(problem),
        bundling_(bundling),
        goal_(goal),
        deadline_(deadline),
        best_(best),
        set_(problem, bundling, best.loads) {}

  bool solve() && {
    const auto flows = static_cast<double>(problem_.traffic.flow_bound());
    if (set_.size() == 0)
      set_.widen(
          prices_of_excess(problem_.paths.topology(), best_.loads, std::max(best_.lower_bound, goal_.low_enough)), 0);
    for (int round = 0; !is_done(); ++round) {
      if (round == dense.most_rounds || set_.size() == 0) return false;
      if (static_cast<double>(set_.size()) > dense.widest_set * flows && suits_blocks()) return solve_by_blocks();
      if (2 * static_cast<double>(set_.size()) > flows) return false;
      solve_and_widen();
    }
    if (goal_.least_load && program_) shorten();
    return true;
  }

 private:
  /// A routing under this needs no better bound.
  double enough() const { return std::max(goal_.low_enough, best_.lower_bound * (1 + goal_.gap)); }
  bool is_done() const { return best_.closes(goal_.gap) || best_.max_utilisation < goal_.low_enough; }

  Bracket solve_present(double gap, bool least_load) {
    const lp::Goal goal{.gap = gap,
                        .low_enough = least_load ? goal_.low_enough : enough(),
                        .least_load = least_load,
                        .start = point_.shares.empty() ? nullptr : &point_};
    lp::Solution solution = lp::solve(*program_, goal, deadline_);
    point_ = solution.certificate.point;
    best_.iterations += solution.steps;
    return {solution.certificate.max_utilisation,
            solution.certificate.lower_bound,
            std::move(solution.loads),
            point_.prices,
            set_.minimal_fraction(*program_, solution.shares),
            "working-set+" + solution.solver,
            solution.stopped,
            false,
            nullptr,
            std::move(solution.certificate.loads),
            best_.iterations};
  }

  void solve_and_widen() {
    const auto earlier = std::exchange(program_, set_.program());
    if (earlier) point_ = carried_over(*earlier, point_, *program_);
    round_gap_ =
        std::max(goal_.gap / 2, std::min(dense.widest_gap, (best_.max_utilisation / best_.lower_bound - 1) / 8));
    Bracket found = solve_present(round_gap_, false);
    const double present_bound = std::exchange(found.lower_bound, 0);
    best_.improve(std::move(found));
    deadline_.check();
    if (is_done()) return;
    const double harmless = present_bound - best_.max_utilisation / (1 + goal_.gap);
    best_.raise_bound(present_bound - set_.widen(point_.prices, std::max(harmless, present_bound * goal_.gap / 4)),
                      point_.prices);
  }

  void shorten() {
    Bracket shorter = solve_present(round_gap_, true);
    shorter.lower_bound = std::min(best_.lower_bound, shorter.max_utilisation);
    shorter.prices = best_.prices;
    best_.has_fewest_hops = shorter.has_fewest_hops = false;
    if (shorter.closes(goal_.gap) || shorter.max_utilisation < goal_.low_enough) best_ = std::move(shorter);
  }

  bool suits_blocks() const {
    using enum Bundling::Grain;
    if (bundling_.any_path || bundling_.detours == each_path) return false;
    const double bundles = 2.0 + (bundling_.detours == by_hops ? problem_.paths.minimal().longest() : 0);
    const double bytes =
        (dense.bytes_a_flow + dense.bytes_a_bundle * bundles) * static_cast<double>(problem_.traffic.flow_bound());
    return bytes < std::min(dense.most_bytes, available_memory());
  }

  /// The light flows at random, and then the heavy ones if there are any.
  std::vector<std::vector<Flow>> dealt_flows() const {
    std::vector<std::vector<Flow>> dealt(dense.blocks + 1);
    std::vector<Flow> flows;
    for (RouterId destination = 0; destination < problem_.paths.topology().routers(); ++destination) {
      check_stop();
      problem_.traffic.flows_into(destination, flows);
      for (const Flow& flow : flows)
        dealt[set_.is_heavy(flow) ? dense.blocks : scrambled(flow) % dense.blocks].push_back(flow);
    }
    return dealt;
  }

  bool solve_by_blocks() {
    std::vector<std::vector<Flow>> dealt = dealt_flows();
    const std::size_t heavy = dealt.back().empty() ? 0 : 1;
    std::vector<std::shared_ptr<FlowProgram>> programs;
    std::vector<lp::Block> blocks;
    for (std::vector<Flow>& flows : dealt) {
      if (flows.empty()) continue;
      const KernelChoice kernel = set_.is_heavy(flows[0]) ? KernelChoice::best : KernelChoice::lean;
      FlowProgram& program =
          *programs.emplace_back(bundle_program(set_.kernels(), std::move(flows), bundling_, kernel));
      if (program.generates()) return false;
      blocks.push_back(
          {&program, (program_ ? carried_over(*program_, point_, program) : lp::starting_point(program)).shares});
    }
    lp::Solution solution = lp::solve_by_blocks(blocks, heavy, program_ ? point_.prices : best_.prices,
                                                {.gap = goal_.gap, .low_enough = enough()}, deadline_);
    double minimal = 0;
    double total = 0;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const double rate = std::reduce(programs[index]->rates().begin(), programs[index]->rates().end());
      minimal += rate * programs[index]->minimal_fraction(blocks[index].shares);
      total += rate;
    }
    const std::size_t iterations = best_.iterations + solution.steps;
    best_.improve({solution.certificate.max_utilisation, solution.certificate.lower_bound, std::move(solution.loads),
                   std::move(solution.certificate.point.prices), minimal / total, solution.solver});
    best_.iterations = iterations;
    best_.has_fewest_hops = !goal_.least_load;
    if (!is_done()) deadline_.check();
    return is_done();
  }

  const Problem& problem_;
  const Bundling& bundling_;
  const lp::Goal& goal_;
  const Deadline& deadline_;
  Bracket& best_;
  WorkingSet set_;
  std::shared_ptr<FlowProgram> program_;  // Of the working set, when it was last solved.
  lp::Point point_;
  double round_gap_ = 0;
};

}  // namespace

bool solve_dense(const Problem& problem, const Bundling& bundling, const lp::Goal& goal, const Deadline& deadline,
                 Bracket& best) {
  return DenseSolver(problem, bundling, goal, deadline, best).solve();
}

}  // namespace loadline::throughput
