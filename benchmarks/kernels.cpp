// Each kernel's rate on one thread, beside the machine's maximum utilisation for the instruction that bounds it.
#include <fmt/format.h>

#include <chrono>
#include <numeric>

#include "core/parallel.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"
#include "throughput/problem.hpp"

namespace {

using namespace loadline;

template <class Work>
double least_seconds(const Work& work) {
  double least = 1e9;
  for (int round = 0; round < 15; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

LOADLINE_VECTORISED void add_arrays(float* to, const float* from, std::size_t count) {
  using L = throughput::Lanes<float>;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count; at += L::width) L::add(to + at, L::read(from + at));
}

/// Bytes a second read and written by `a[i] += b[i]` on arrays of `bytes` in all.
double bandwidth(std::size_t bytes) {
  std::vector<float> to(bytes / 8, 1);
  const std::vector<float> from(to.size(), 1);
  const std::size_t passes = 1 + (std::size_t{1} << 26) / bytes;
  const double seconds = least_seconds([&] {
    for (std::size_t pass = 0; pass < passes; ++pass) add_arrays(to.data(), from.data(), to.size());
  });
  return 12.0 * static_cast<double>(to.size() * passes) / seconds;
}

struct Case {
  std::string kernel, network;
  /// The bytes of tables that the inner loops read and write for one flow.
  double price_bytes = 0, load_bytes = 0;
};

void measure(const Case& item, double max_utilisation) {
  const Topology topology = make_topology(item.network);
  const throughput::Problem problem = throughput::make_problem(topology, make_traffic(topology, "permutation"), {});
  const std::vector<Flow> flows = problem.traffic.flows();
  const throughput::Legs legs(problem.paths);
  const auto kernel = item.kernel == "dragonfly" ? throughput::dragonfly_kernel(problem.paths, flows)
                      : item.kernel == "grid"    ? throughput::grid_kernel(problem.paths, flows)
                      : item.kernel == "two-hop" ? throughput::two_hop_kernel(legs, flows)
                                                 : throughput::table_kernel(legs, flows);
  std::vector<float> by_channel(topology.channels().size(), 1);
  std::vector<float> by_slot(flows.size() * kernel->slots());
  const double price = least_seconds([&] { kernel->price(by_channel, by_slot); });
  std::iota(by_slot.begin(), by_slot.end(), 1.0F);
  const double load = least_seconds([&] { kernel->load(by_slot, by_channel); });
  const auto count = static_cast<double>(flows.size());
  fmt::print("| {} | `{}` | {:.1f} | {:.0f}% | {:.1f} | {:.0f}% | {:.1f} |\n", item.kernel, item.network, 1e3 * price,
             100 * count * item.price_bytes / price / max_utilisation, 1e3 * load,
             100 * count * item.load_bytes / load / max_utilisation, count * topology.routers() / price / 1e9);
}

}  // namespace

int main() {
  const double cache = bandwidth(std::size_t{8} << 20);
  fmt::print("Bandwidth of one core: {:.0f} GB/s on 8 MB, {:.0f} GB/s on 512 MB\n\n", cache / 1e9,
             bandwidth(std::size_t{512} << 20) / 1e9);
  fmt::print("| Kernel | Network | Price, ms | Share | Load, ms | Share | Intermediates priced a ns |\n");
  fmt::print("|---|---|---|---|---|---|---|\n");
  // dragonfly: 136 lanes, 9 tables to read, of which loading also writes 5. grid: 4,096 intermediates, 4 tables.
  // two-hop: 4 channels for each of 29 neighbours, each an index and a value. table: 1,008 columns, 2 costs and 2 hops.
  const Case cases[] = {{"dragonfly", "dragonfly:p=8,a=16,h=8", 136 * 9 * 4, 136 * 14 * 4},
                        {"grid", "torus:16x16x16", 4096 * 5 * 4, 4096 * 7 * 4},
                        {"two-hop", "slimfly:q=19", 4 * 29 * 8, 4 * 29 * 12},
                        {"table", "jellyfish:routers=1000,degree=16,p=8", 1008 * 12, 2 * 1008 * 12}};
  with_threads(1, [&] {
    for (const Case& item : cases) measure(item, cache);
  });
}
