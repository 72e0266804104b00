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

/// Calls `add(job, group)` for each group of `size` ranks, `stride` apart. The last groups may be short.
Job in_groups(const PatternInput& input, std::uint32_t size, const std::function<void(Job&, TerminalRange)>& add) {
  const Settings& settings = input.settings;
  const std::uint32_t stride = settings.declares("stride") ? settings.integer("stride", 1, input.ranks) : 1;
  const std::uint64_t span = std::uint64_t{size} * stride;
  Job job{input.ranks};
  for (std::uint64_t start = 0; start < input.ranks; start += span) {
    for (TerminalId first = start; first < std::min<std::uint64_t>(start + stride, input.ranks); ++first) {
      add(job, {first, std::min(size, (input.ranks - first - 1) / stride + 1), stride});
    }
  }
  if (const std::uint32_t left = input.ranks % span; left != 0 && size < input.ranks) {
    job.notes.push_back(stride == 1 ? fmt::format("The last group has only {} of {}.", left, size)
                                    : fmt::format("The last {} terminals are in groups of fewer than {}.", left, size));
  }
  return job;
}

std::uint32_t group_size_setting(const PatternInput& input, std::uint32_t least, std::uint32_t otherwise) {
  return input.settings.given("size") ? input.settings.integer("size", least, input.ranks) : otherwise;
}

Job all_to_all_job(const PatternInput& input) {
  const std::uint32_t own = terminals_in_group(input.topology);
  return in_groups(input, group_size_setting(input, 1, own > 0 ? own : input.ranks), [](Job& job, TerminalRange group) {
    job.blocks.push_back(Block::between(group, group, 1.0 / group.count));
  });
}

Job ring_job(const PatternInput& input) {
  return in_groups(input, group_size_setting(input, 1, input.ranks), [](Job& job, TerminalRange group) {
    for (TerminalId i = 0; i < group.count; ++i) job.rates.push_back({group[i], group[(i + 1) % group.count], 1});
  });
}

Job many_to_one_job(const PatternInput& input) {
  const std::uint32_t size = group_size_setting(input, 2, input.ranks);
  const auto at = static_cast<TerminalId>(input.settings.integer("at", 0, size - 1));
  return in_groups(input, size, [&](Job& job, TerminalRange group) {
    const TerminalId receiver = group[std::min(at, group.count - 1)];
    for (TerminalId i = 0; i < group.count; ++i) {
      if (group[i] != receiver) job.rates.push_back({group[i], receiver, 1});
    }
  });
}

Parameter stride_parameter() { return {"stride", "N", "the distance between the members of a group", "1"}; }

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
       "to every member of its group evenly, itself included",
       {{"size", "N", "the members of a group; a dragonfly's group, or else all, unless given"},
        stride_parameter(),
        ranks_parameter()},
       {"all-to-all:size=8", "all-to-all:size=4,stride=2"},
       all_to_all_job},
      {"ring",
       "to the next member of its group, and from the last to the first",
       {{"size", "N", "the members of a group; all unless given"}, stride_parameter(), ranks_parameter()},
       {"ring", "ring:size=4,stride=2"},
       ring_job},
      {"many-to-one",
       "to one terminal of each group of consecutive terminals, from all the others",
       {{"size", "N", "terminals per group; all unless given"},
        {"at", "N", "the receiver's position in its group", "0"},
        ranks_parameter()},
       {"many-to-one:size=8", "many-to-one:at=3"},
       many_to_one_job},
  };
}

}  // namespace loadline::traffic
