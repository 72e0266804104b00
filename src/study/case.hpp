#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"
#include "loadline/report.hpp"

namespace loadline::study {

using TextMap = std::map<std::string, std::string, std::less<>>;

/// Every key that describes a case. The flags of the same names mean the same.
const std::vector<Parameter>& case_parameters();
/// The keys that only the simulator and the latency model read.
const std::vector<Parameter>& simulator_parameters();
bool is_failure_key(std::string_view key);
/// Whether the key's value is a spec or a path, whose letter case and spelling are the user's.
bool is_spec_key(std::string_view key);

/// One cell of a study's product.
class Case {
 public:
  void set(const std::string& key, std::string value);
  /// What was set, or else the default, which may be empty.
  std::string value(std::string_view key) const;
  /// The values that are not the default. A key that a later release adds thus leaves stored cases as they are.
  const TextMap& chosen() const { return chosen_; }
  /// Every value that the case's engines read, defaults included.
  TextMap scenario() const;
  /// Whether `run` names `engine`: "lp", "simulate" or "latency".
  bool runs(std::string_view engine) const;
  /// The same for two cases exactly when they ask the same of input files with the same content.
  std::string identity() const;

  TextMap inputs;  ///< Each input file's digest, under the path that the study gives.

 private:
  TextMap chosen_;
};

enum class Kind { number, share, count, text, truth };

struct ResultColumn {
  const char* key;
  const char* heading;
  std::string_view engine;  ///< The one that fills it; empty if every case does.
  Kind kind = Kind::number;
};

/// What a case can yield, in the order of the output.
std::span<const ResultColumn> result_columns();

/// One cell for each of `result_columns`.
class Results {
 public:
  Cell& operator[](std::string_view key);
  const Cell& operator[](std::string_view key) const;

 private:
  std::vector<Cell> cells_ = std::vector<Cell>(result_columns().size());
};

enum class Status { ok, failed, timeout, pending };

inline constexpr Choice<Status> status_choices[] = {
    {"ok", Status::ok, "the case ran to its end"},
    {"failed", Status::failed, "the case cannot be run; `reason` says why"},
    {"timeout", Status::timeout, "the case met case-time-limit; any bounds still hold"},
    {"pending", Status::pending, "the case has not been run yet"},
};

/// Rises with each release that corrects results; `Record::is_outdated` says which.
inline constexpr int current_revision = 2;

/// A case and what came of it.
struct Record {
  Case subject;
  Status status = Status::pending;
  std::string reason;
  Results results;
  std::string version;  ///< Of the product that ran it.
  double seconds = 0;
  std::optional<double> time_limit;  ///< Seconds that the case was allowed.
  int revision = current_revision;

  /// Whether a correction since its revision may have changed the result.
  bool is_outdated() const;
  /// Whether a run could have given these values.
  bool is_possible() const;
};

struct Plan {
  std::string title;
  std::vector<Case> cases;
};

}  // namespace loadline::study
