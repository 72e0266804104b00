// Usage: warm_starts [TRIALS]. For each network and model, prints the CPU time of a solve after one change as a share
// of a cold solve of the same changed problem, on one thread. The channels are drawn from the bottlenecks.
#include <fmt/core.h>

#include <ctime>
#include <string>

#include "loadline/throughput_problem.hpp"

namespace {

using namespace loadline;

struct Cost {
  double seconds = 0;
  double steps = 0;

  void add(const std::function<Throughput()>& solve) {
    const std::clock_t start = std::clock();
    steps += static_cast<double>(solve().iterations);
    seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  }
};

void compare(const std::string& spec, Model model, int trials) {
  const RunControl one_thread{.threads = 1};
  const Topology network = make_topology(spec);
  const ThroughputOptions options{.model = model};
  ThroughputProblem problem(network, make_traffic(network, "permutation"), options);
  const std::vector<ChannelId> bottlenecks = problem.solve({}, one_thread).bottlenecks;
  for (const bool fails : {false, true}) {
    Cost warm, cold;
    for (int trial = 0; trial < trials; ++trial) {
      const ChannelId channel[] = {bottlenecks[trial * bottlenecks.size() / trials]};
      const double capacity = problem.capacity(channel[0]);
      warm.add([&] {
        fails ? problem.fail(channel) : problem.set_capacity(channel[0], capacity * (trial % 2 == 0 ? 0.99 : 1.01));
        return problem.solve({}, one_thread);
      });
      const Topology changed = problem.network();
      cold.add([&] { return solve_throughput(changed, problem.demand(), options, one_thread); });
      problem.restore();
      problem.set_capacity(channel[0], capacity);
    }
    fmt::print("| `{}` | {} | {} | {:.3g} | {:.0f} | {:.3g} | {:.0f} | {:.2f} |\n", spec,
               model == Model::draw ? "draw" : "3", fails ? "one link fails" : "one capacity, by 1%",
               cold.seconds / trials, cold.steps / trials, warm.seconds / trials, warm.steps / trials,
               warm.seconds / cold.seconds);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int trials = argc > 1 ? std::stoi(argv[1]) : 8;
  fmt::print("| Network | Model | Change | Cold, seconds | Steps | Warm, seconds | Steps | Warm / cold |\n");
  fmt::print("|---|---|---|---|---|---|---|---|\n");
  for (const char* spec : {"dragonfly:p=4,a=8,h=4", "jellyfish:routers=250,degree=16,p=8"}) {
    for (const Model model : {Model::draw, Model::m3}) compare(spec, model, trials);
  }
}
