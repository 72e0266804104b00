#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/design/compare.hpp"
#include "core/settings.hpp"
#include "topology/families/family.hpp"

namespace loadline::analysis {

struct DesignOptions {
  topology::Budget budget;
  std::vector<std::string> families;  ///< Empty takes all. The folded Clos is always taken.
  std::string failures;               ///< Such as ",fail-links=0.02", to follow every configuration.
  double least_throughput = 0.2;      ///< Configurations whose bound is lower are dropped.
  std::uint32_t screened = 5;         ///< The most configurations of one family that model 3 solves.
  std::uint32_t finalists = 10;
  CompareOptions comparison;  ///< For the finalists. Its patterns are replaced, and it must have one routing.
};

/// How far a configuration came.
enum class Stage { listed, bound, thinned, failed, screened, finalist };

inline constexpr Choice<Stage> stage_choices[] = {
    {"listed", Stage::listed, "the search stopped before its turn"},
    {"bound", Stage::bound, "its bound is too low, or a cheaper configuration does as well"},
    {"thinned", Stage::thinned, "it lies between configurations that were screened"},
    {"failed", Stage::failed, "it could not be built or solved"},
    {"screened", Stage::screened, "model 3 solved it, and it was not among the best"},
    {"finalist", Stage::finalist, "it was ranked"},
};

/// Throughputs under `typical_traffic` and `bad_traffic`.
struct Merit {
  double cost = 0;
  double typical = 0;
  double bad = 0;
};

/// Whether `one` costs no more, delivers no less of either, and is better in some way. Throughputs within `gap` are
/// equal.
bool dominates(const Merit& one, const Merit& other, double gap);

struct Configuration {
  std::string spec;
  std::string family;
  bool is_clos = false;
  Bill bill;
  double cost = 0;
  double bound = 0;                ///< From `capacity_bound`.
  std::optional<Merit> screening;  ///< By model 3.
  Merit estimate;  ///< Once screened: by the ranking model with one seed, or by model 3 if it is far behind.
  Stage stage = Stage::listed;
  std::string reason;  ///< Why it failed.
};

struct Finalist {
  ComparedNetwork network;
  Score typical;
  Score bad;
  bool on_front = false;  ///< No other finalist dominates it.
};

struct Design {
  std::vector<Configuration> configurations;  ///< Everything that fits, by cost.
  std::vector<Finalist> finalists;            ///< By cost.
  std::vector<std::string> warnings;
  bool stopped = false;
};

/// Throws InputError if a family is unknown, a failure is wrong or nothing fits.
Design design_network(const DesignOptions& options, const RunControl& control = {});

}  // namespace loadline::analysis
