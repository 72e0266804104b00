// Usage: solves COUNT TOPOLOGY TRAFFIC. Prints the library's own CPU seconds for so many solves on one thread: by the
// command, and by the solver alone on a network and a matrix that are already built.
#include <fmt/core.h>

#include <ctime>
#include <span>
#include <string>

#include "loadline/commands.hpp"
#include "loadline/throughput.hpp"

int main(int argc, char** argv) {
  using namespace loadline;
  const std::span arguments(argv, argc);
  if (arguments.size() != 4) return 2;
  const auto print_time = [&](const auto& solve) {
    solve();
    const std::clock_t start = std::clock();
    for (int left = std::stoi(arguments[1]); left > 0; --left) solve();
    fmt::print("{}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  };
  const Topology network = make_topology(arguments[2]);
  const Demand demand = make_traffic(network, arguments[3]);
  print_time([&] { commands::throughput({{"topology", arguments[2]}, {"traffic", arguments[3]}}, {.threads = 1}); });
  print_time([&] { solve_throughput(network, demand, {}, {.threads = 1}); });
}
