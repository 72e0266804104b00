// Patterns in which a terminal has many partners. They are kept as blocks, never pair by pair.
#include <algorithm>

#include "core/error.hpp"
#include "traffic/patterns/pattern.hpp"

namespace loadline::traffic {
namespace {

Job uniform_job(const PatternInput& input) { return {input.ranks, {}, {{0, input.ranks, 0, input.ranks, 1}}}; }

Job hotspot_job(const PatternInput& input) {
  if (!input.settings.given("fraction")) {
    refuse("hotspot: fraction is missing; give the share that goes to the hot terminal, as in hotspot:fraction=0.1");
  }
  const auto at = static_cast<TerminalId>(input.settings.integer("at", 0, input.ranks - 1));
  return {input.ranks, {}, {{0, input.ranks, at, 1, 1}}};
}

/// Calls `add(first, count)` for each run of `size` consecutive ranks. The last run may be short.
Job in_groups(std::uint32_t ranks, std::uint32_t size, const std::function<void(Job&, TerminalId, TerminalId)>& add) {
  Job job{ranks};
  for (TerminalId first = 0; first < ranks; first += size) add(job, first, std::min(size, ranks - first));
  if (ranks % size != 0) job.notes.push_back(fmt::format("The last group has only {} of {}.", ranks % size, size));
  return job;
}

Job all_to_all_job(const PatternInput& input) {
  const std::uint32_t size = input.settings.given("size") ? input.settings.integer("size", 1, input.ranks)
                                                          : terminals_in_group(input.topology);
  if (size == 0)
    refuse("all-to-all: {} has no groups; give their size, as in all-to-all:size=8", input.topology.parts().name);
  return in_groups(input.ranks, size, [](Job& job, TerminalId first, TerminalId count) {
    job.blocks.push_back({first, count, first, count, 1.0 / count});
  });
}

Job many_to_one_job(const PatternInput& input) {
  const std::uint32_t size =
      input.settings.given("size") ? input.settings.integer("size", 2, input.ranks) : input.ranks;
  const auto at = static_cast<TerminalId>(input.settings.integer("at", 0, size - 1));
  return in_groups(input.ranks, size, [&](Job& job, TerminalId first, TerminalId count) {
    const TerminalId receiver = first + std::min(at, count - 1);
    for (TerminalId sender = first; sender < first + count; ++sender) {
      if (sender != receiver) job.rates.push_back({sender, receiver, 1});
    }
  });
}

}  // namespace

std::vector<Pattern> spread_patterns() {
  return {
      {"uniform", "to every terminal evenly, itself included", {ranks_parameter()}, {"uniform"}, uniform_job},
      {"hotspot",
       "a fraction to one terminal, and the rest uniformly",
       {{"at", "N", "the hot terminal", "0"}, ranks_parameter()},
       {"hotspot:fraction=0.1,at=5"},
       hotspot_job},
      {"all-to-all",
       "uniform inside each group of consecutive terminals",
       {{"size", "N", "terminals a group; a dragonfly's own unless given"}, ranks_parameter()},
       {"all-to-all:size=8"},
       all_to_all_job},
      {"many-to-one",
       "to one terminal of each group of consecutive terminals, from all the others",
       {{"size", "N", "terminals a group; all unless given"},
        {"at", "N", "the receiver's position in its group", "0"},
        ranks_parameter()},
       {"many-to-one:size=8", "many-to-one:at=3"},
       many_to_one_job},
  };
}

}  // namespace loadline::traffic
