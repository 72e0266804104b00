#pragma once

#include "loadline/throughput_problem.hpp"
#include "study/design/compare.hpp"
#include "topology/families/family.hpp"

namespace loadline::study {

struct DesignOptions {
  topology::Budget budget;
  std::vector<std::string> families;       ///< Empty takes all. The folded Clos is always taken.
  double least_throughput = 0.2;           ///< Configurations whose bound is lower are dropped.
  std::optional<std::uint32_t> screened;   ///< The most configurations of one family that are looked at.
  std::optional<std::uint32_t> finalists;  ///< The most that are listed.
  CompareOptions comparison;  ///< For the finalists. Its patterns are replaced, and it must have one routing.
};

/// How far a configuration came.
enum class Stage { listed, bound, thinned, failed, screened, solved, finalist };

inline constexpr Choice<Stage> stage_choices[] = {
    {"listed", Stage::listed, "the search stopped before its turn"},
    {"bound", Stage::bound, "its bound is too low, or a cheaper configuration reaches it"},
    {"thinned", Stage::thinned, "it lies between configurations that were screened"},
    {"failed", Stage::failed, "it could not be built or solved"},
    {"screened", Stage::screened, "a rough solve proved that a cheaper configuration does as well"},
    {"solved", Stage::solved, "it was solved in full, and is beaten, a twin of a finalist, or one too many"},
    {"finalist", Stage::finalist, "it is listed"},
};

/// Throughputs under random permutations and in the worst case.
struct Merit {
  double cost = 0;
  double typical = 0;
  double bad = 0;
  double error = 0;  ///< Of either throughput, if the simulator found them.
};

/// A ceiling on the fabric's throughput under uniform traffic, for every routing: capacity divided by the fewest
/// crossings that the traffic needs, over all channels, over each link class and over each router's own channels.
/// Crossings are counted from a few terminals, which is exact where all terminals are placed alike. Infinite if no
/// traffic crosses a channel.
double capacity_bound(const Topology& topology);
/// A ceiling on the throughput that `compare_networks` gives this network under the pattern and the first routing. It
/// comes from solves that end as `request` says, or without one from counting crossings. Throws Stopped.
double mean_ceiling(const std::string& spec, const std::string& pattern, const CompareOptions& options,
                    const std::optional<SolveRequest>& request, const Deadline& deadline);

struct Configuration {
  std::string spec;  ///< Without the failures.
  std::string family;
  bool is_clos = false;
  Bill bill;
  topology::Cost cost;
  double bound = 0;                        ///< From `capacity_bound`.
  Merit ceiling{0, 1, 1, 0};               ///< What it cannot exceed; once it is solved, what it reaches.
  std::optional<double> screened_typical;  ///< The ceiling after a rough solve.
  std::optional<double> screened_bad;
  Stage stage = Stage::listed;
  std::string reason;  ///< Why it failed.

  /// Builds it with the options' failures, and fills in its bill, cost and bound, or else why it failed.
  void measure(const CompareOptions& options);
};

/// Its scores are the typical one and the bad case.
struct Finalist : Candidate {
  std::string spec;
  bool on_front = false;  ///< No configuration dominates it.
};

struct Design {
  std::vector<Configuration> configurations;  ///< Everything that fits, by cost.
  std::vector<Finalist> finalists;            ///< By cost.
  std::vector<std::string> warnings;
  bool stopped = false;
};

/// Throws InputError if a family is unknown, a failure is wrong or nothing fits.
Design design_network(const DesignOptions& options, const Deadline& deadline);

/// Replaces each family after the first network by its size that has as many terminals and the nearest cost. Files stay
/// as they are. Throws InputError if a family has no such size, and Stopped.
std::vector<std::string> resized_to_first(std::vector<std::string> specs, CompareOptions options);

}  // namespace loadline::study
