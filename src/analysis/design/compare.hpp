#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/design/cost.hpp"
#include "loadline/throughput.hpp"

namespace loadline::analysis {

/// What stands for typical traffic and for a bad case, on every family alike.
inline constexpr const char* typical_traffic = "permutation";
inline constexpr const char* bad_traffic = "worst-case";

struct CompareOptions {
  std::vector<std::string> patterns = {typical_traffic, bad_traffic};
  std::vector<Routing> routings = {Routing::ugal};
  Model model = Model::draw;
  double gap = 0.01;
  std::uint64_t seed = 1;
  std::uint32_t seeds = 1;  ///< Random patterns, networks and failures take this many seeds, from `seed` up.
  bool with_optimal = false;
  CostModel cost;
};

struct ComparedNetwork {
  std::string spec;
  std::string family;
  Bill bill;
  std::optional<std::uint32_t> diameter;  ///< With the first seed. Empty if it is not connected, or too large.
  double cost = 0;
};

/// A network at saturation, for a picture.
struct LoadedNetwork {
  Topology topology;
  std::vector<double> loads;  ///< Each channel's flits per cycle, under one of the routings that reach the throughput.
};

/// One network under one pattern and routing. Throughputs are flits per cycle for the busiest sender.
struct Score {
  std::size_t network = 0;
  std::string traffic;
  Routing routing = Routing::ugal;
  std::uint32_t runs = 0;  ///< The seeds that gave a result. With none, the figures mean nothing.
  double mean = 0;
  double least = 0;
  double most = 0;
  double per_cable = 0;  ///< Flits per cycle that all terminals deliver together, for each cable.
  double per_port = 0;
  std::optional<double> share_of_optimal;
  std::uint32_t rank = 0;  ///< By `mean`, among the networks. Those within the gap of each other share a rank.
  bool sampled = false;
  std::string reason;  ///< Why a seed gave no result.
  std::optional<LoadedNetwork> with_first_seed;
};

struct Comparison {
  std::vector<ComparedNetwork> networks;
  std::vector<Score> scores;  ///< By network, then pattern, then routing.
  std::vector<std::string> warnings;
  bool stopped = false;  ///< A time limit or an interrupt came first; solves that did not end are left out.
};

/// Throws InputError if a topology or a pattern is wrong in itself. A pattern or routing that does not apply to one
/// network gives a score with a reason.
Comparison compare_networks(const std::vector<std::string>& specs, const CompareOptions& options,
                            const RunControl& control = {});

}  // namespace loadline::analysis
