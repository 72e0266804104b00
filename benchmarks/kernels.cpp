// Each kernel's CPU time on one thread, beside the machine's bandwidth. Networks given as arguments replace the usual.
#include <fmt/format.h>

#include <ctime>
#include <numeric>

#include "core/parallel.hpp"
#include "throughput/kernels/kernel_maker.hpp"
#include "throughput/kernels/lanes.hpp"
#include "throughput/problem.hpp"

namespace {

using namespace loadline;

template <class Work>
double least_seconds(const Work& work, int rounds = 5) {
  double least = 1e9;
  for (int round = 0; round < rounds; ++round) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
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

void measure(const Case& item, double bandwidth) {
  const Topology topology = make_topology(item.network);
  const throughput::Problem problem = throughput::make_problem(topology, make_traffic(topology, "permutation"), {});
  const std::vector<Flow> flows = problem.traffic.flows();
  std::unique_ptr<throughput::ValiantKernel> kernel;
  const double set_up =
      least_seconds([&] { kernel = throughput::KernelMaker(throughput::Legs(problem.paths)).best(flows); }, 1);
  std::vector<float> by_channel(topology.channels().size(), 1);
  std::vector<float> by_slot(flows.size() * kernel->slots());
  const double price = least_seconds([&] { kernel->price(by_channel, by_slot); });
  std::iota(by_slot.begin(), by_slot.end(), 1.0F);
  const double load = least_seconds([&] { kernel->load(by_slot, by_channel); });
  const auto count = static_cast<double>(flows.size());
  const auto share = [&](double bytes, double seconds) {
    return bytes > 0 ? fmt::format("{:.0f}%", 100 * count * bytes / seconds / bandwidth) : "";
  };
  fmt::print("| {} | `{}` | {:.0f} | {:.3g} | {} | {:.3g} | {} | {:.1f} |\n", item.kernel, item.network, 1e3 * set_up,
             1e3 * price, share(item.price_bytes, price), 1e3 * load, share(item.load_bytes, load),
             count * topology.routers() / price / 1e9);
}

}  // namespace

int main(int count, char** arguments) {
  // dragonfly: 26 lanes, 8 values to read, of which loading also writes 6. grid: 4,096 intermediates, 4 tables.
  // two-hop: 4 channels for each of 29 neighbours, each an index and a value. table: from each end, 250 intermediates,
  // each an index and 4 values.
  std::vector<Case> cases = {{"dragonfly", "dragonfly:p=8,a=16,h=8", 26 * 8 * 4, 26 * 14 * 4},
                             {"grid", "torus:16x16x16", 4096 * 5 * 4, 4096 * 7 * 4},
                             {"two-hop", "slimfly:q=19", 4 * 29 * 8, 4 * 29 * 12},
                             {"corrected", "dragonfly:p=8,a=16,h=8,fail-links=0.01"},
                             {"corrected", "torus:16x16x16,remove-links=0-1"},
                             {"table", "jellyfish:routers=1000,degree=16,p=8", 2 * 250 * 18, 2 * 250 * 34},
                             {"table", "fattree:k=22,n=3"}};
  if (count > 1) cases.clear();
  for (int at = 1; at < count; ++at) cases.push_back({"", arguments[at]});
  const double cache = bandwidth(std::size_t{8} << 20);
  if (count == 1) {
    fmt::print("Bandwidth of one core: {:.0f} GB/s on 8 MB, {:.0f} GB/s on 512 MB\n\n", cache / 1e9,
               bandwidth(std::size_t{512} << 20) / 1e9);
  }
  fmt::print("| Kernel | Network | Set-up, ms | Price, ms | Share | Load, ms | Share | Intermediates priced a ns |\n");
  fmt::print("|---|---|---|---|---|---|---|---|\n");
  with_threads(1, [&] {
    for (const Case& item : cases) measure(item, cache);
  });
}
