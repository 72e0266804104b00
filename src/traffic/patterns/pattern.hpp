#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/settings.hpp"
#include "loadline/traffic.hpp"

namespace loadline::traffic {

/// Traffic in any unit between the ranks 0 .. ranks - 1. Unless the job is placed, rank r is terminal r.
struct Job {
  std::uint32_t ranks = 0;
  std::vector<Rate> rates;
  std::vector<Block> blocks;
  std::vector<std::string> notes;
};

struct PatternInput {
  const Topology& topology;  ///< As it was before any failure, so that damage never changes the pattern.
  const Settings& settings;
  std::uint32_t ranks = 0;  ///< The job's size: the network's terminals, unless the key `ranks` gives fewer.
  std::uint64_t seed = 1;
};

/// Help, validation and the contract test all come from these records.
struct Pattern {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<std::string> examples;
  Job (*build)(const PatternInput& input) = nullptr;
  bool has_own_size = false;  ///< Its other keys give its ranks, so it is a job without the key `ranks`.
};

const std::vector<Pattern>& patterns();

std::vector<Pattern> spread_patterns();
std::vector<Pattern> permutation_patterns();
std::vector<Pattern> geometric_patterns();
std::vector<Pattern> adversarial_patterns();

/// The key of the patterns that can run as a job smaller than the network.
Parameter ranks_parameter();

/// Every rank sends 1 to `partner(rank)`.
Job one_partner_each(std::uint32_t ranks, const std::function<TerminalId(TerminalId)>& partner);

/// Every terminal sends 1 to the same slot of the router whose coordinates `move` makes from its own router's.
/// Throws InputError unless the network is a grid.
Job moved_on_grid(const Topology& topology, std::string_view pattern,
                  const std::function<void(std::vector<std::uint32_t>&)>& move);
/// Throws InputError unless the network is a grid.
const Grid& grid_for(const Topology& topology, std::string_view pattern);

/// The terminals of one group of a dragonfly or a Dragonfly+; 0 on other networks.
std::uint32_t terminals_in_group(const Topology& topology);

/// A setting that shifts by any whole number, brought into 0 .. count - 1.
std::uint32_t offset_setting(const Settings& settings, std::string_view key, std::uint32_t count);

}  // namespace loadline::traffic
