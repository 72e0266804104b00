// Patterns that follow the shape of the network or of a grid of ranks.
#include <algorithm>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "topology/building.hpp"
#include "topology/slots.hpp"
#include "traffic/patterns/pattern.hpp"

namespace loadline::traffic {
namespace {

Job tornado_job(const PatternInput& input) {
  const std::vector<std::uint32_t>& sizes = grid_for(input.topology, "tornado").sizes;
  const std::size_t moved =
      input.settings.given("dims") ? input.settings.integer("dims", 1, sizes.size()) : sizes.size();
  return moved_on_grid(input.topology, "tornado", [&](std::vector<std::uint32_t>& at) {
    for (std::size_t i = 0; i < moved; ++i) at[i] = (at[i] + (sizes[i] - 1) / 2) % sizes[i];
  });
}

Job digit_reversal_job(const PatternInput& input) {
  const std::vector<std::uint32_t>& sizes = grid_for(input.topology, "digit-reversal").sizes;
  if (!std::equal(sizes.begin(), sizes.end(), sizes.rbegin())) {
    refuse("digit-reversal: reversed coordinates fall outside {}; use sizes that read the same both ways, as 4x8x4 do",
           input.topology.parts().name);
  }
  return moved_on_grid(input.topology, "digit-reversal", [](auto& at) { std::ranges::reverse(at); });
}

void reserve_rates(Job& job, double count, std::string_view pattern) {
  require_memory(count * sizeof(Rate), pattern, "choose a smaller network");
  job.rates.reserve(static_cast<std::size_t>(count));
}

Job nearest_neighbor_job(const PatternInput& input) {
  const Topology& topology = input.topology;
  const topology::Slots slots(topology);
  Job job{input.ranks};
  double pairs = 0;
  for (const Terminal& terminal : topology.terminals()) pairs += topology.channels_from(terminal.router).size();
  reserve_rates(job, pairs, "nearest-neighbor");
  std::vector<RouterId> adjacent;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    check_stop();
    adjacent.clear();
    for (const ChannelId id : topology.channels_from(router)) adjacent.push_back(topology.channels()[id].to);
    std::ranges::sort(adjacent);
    adjacent.erase(std::unique(adjacent.begin(), adjacent.end()), adjacent.end());
    for (std::size_t slot = 0; slot < slots.on(router).size(); ++slot) {
      std::erase_if(adjacent, [&](RouterId other) { return slots.on(other).size() <= slot; });
      if (adjacent.empty()) {
        refuse("nearest-neighbor: no router next to router {} has a terminal in slot {}; try stencil or shift",
               topology.router_name(router), slot);
      }
      for (const RouterId other : adjacent) {
        job.rates.push_back({slots.on(router)[slot], slots.on(other)[slot], 1.0 / adjacent.size()});
      }
    }
  }
  return job;
}

/// Every step to a neighbour, as -1, 0 or +1 in each dimension.
std::vector<std::vector<int>> stencil_steps(const std::vector<std::uint32_t>& sizes, bool diagonals) {
  std::vector<std::vector<int>> steps{std::vector<int>(sizes.size())};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::size_t bases = sizes[i] == 1 ? 0 : diagonals ? steps.size() : 1;
    for (std::size_t base = 0; base < bases; ++base) {
      for (const int way : {-1, +1}) steps.emplace_back(std::vector(steps[base]))[i] = way;
    }
  }
  steps.erase(steps.begin());
  return steps;
}

Job stencil_job(const PatternInput& input) {
  constexpr std::size_t most_dimensions = 6;
  const std::vector<std::uint32_t> sizes = topology::sizes_setting(input.settings, "size");
  if (sizes.size() > most_dimensions) refuse("stencil: the limit is {} dimensions", most_dimensions);
  double ranks = 1;
  for (const std::uint32_t size : sizes) ranks *= size;
  if (ranks < 2 || ranks > input.ranks) {
    refuse("stencil: its size gives {:.10g} ranks; give from 2 to the network's {} terminals", ranks, input.ranks);
  }
  const bool periodic = input.settings.flag("periodic");
  const auto steps = stencil_steps(sizes, input.settings.flag("diagonals"));
  Job job{static_cast<std::uint32_t>(ranks)};
  reserve_rates(job, ranks * steps.size(), "stencil");
  for (TerminalId rank = 0; rank < job.ranks; ++rank) {
    check_stop();
    for (const std::vector<int>& step : steps) {
      TerminalId neighbour = 0;
      bool inside = true;
      for (std::uint32_t i = 0, stride = 1; i < sizes.size(); stride *= sizes[i++]) {
        const std::uint32_t there = rank / stride % sizes[i] + step[i];  // Below 0 wraps to a large number.
        inside &= there < sizes[i];
        neighbour += (there + sizes[i]) % sizes[i] * stride;
      }
      if (inside || periodic) job.rates.push_back({rank, neighbour, 1});
    }
  }
  return job;
}

}  // namespace

std::vector<Pattern> geometric_patterns() {
  return {
      {"tornado",
       "just under half-way round each dimension of a grid",
       {{"dims", "N", "move in only the first N dimensions"}},
       {"tornado", "tornado:dims=1"},
       tornado_job},
      {"digit-reversal", "to the router with the coordinates reversed", {}, {"digit-reversal"}, digit_reversal_job},
      {"nearest-neighbor", "to each adjacent router evenly", {}, {"nearest-neighbor"}, nearest_neighbor_job},
      {"stencil",
       "to each neighbour in a grid of ranks",
       {{"size", "AxBx...", "ranks along each dimension, such as 16x16 or 8x8x4"},
        {"periodic", "BOOL", "the grid's edges wrap round", "true"},
        {"diagonals", "BOOL", "diagonal neighbours too: 9 points in 2 dimensions, 27 in 3", "false"}},
       {"stencil:8x8", "stencil:4x4x4,periodic=false,diagonals=true"},
       stencil_job,
       true},
  };
}

}  // namespace loadline::traffic
