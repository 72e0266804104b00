#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "study/running/case.hpp"

namespace loadline::study {

using TextMap = std::map<std::string, std::string, std::less<>>;

/// Every key that describes a case: the options of `throughput` and `simulate`, from the same lists.
const std::vector<Parameter>& case_parameters();
/// The keys that only the simulator and the latency model read.
const std::vector<Parameter>& simulator_parameters();
bool is_failure_key(std::string_view key);
/// Whether the key's value is a spec or a path, whose letter case and spelling are the user's.
bool is_spec_key(std::string_view key);
/// The key as a column of results.csv. R and pandas take a name with a hyphen for a subtraction.
std::string column_key(std::string key);
/// The one spelling of a value, so that 0.10 and 1e-1 make the same case.
std::string canonical(const std::string& key, const std::string& text);

/// Whether the model changes the routing's LP.
bool takes_model(const std::string& routing);
/// A routing's spec with the numbers that it leaves at their defaults written out. Any other spec stays as it is.
std::string with_default_keys(const std::string& spec);

/// `value` with paths that work from the current folder. Its files are looked for in `folder` first.
std::string locate(std::string_view key, std::string value, const std::string& folder);
/// "crc64:" and the CRC-64/XZ.
std::string digest_of(std::string_view bytes);

/// A case as a study file writes it and the store keeps it. Only values that differ from the default are held, so a new
/// key leaves stored cases as they are.
class CaseKey {
 public:
  void set(const std::string& key, std::string value);
  CaseKey with(const std::string& key, std::string value) const;
  /// What was set, or else the default, which may be empty.
  std::string value(std::string_view key) const;
  const TextMap& chosen() const { return chosen_; }
  /// With the files found from `folder`. `places` names where values came from, for messages.
  Settings settings(const std::string& folder = {}, const TextMap& places = {}) const;
  Case parsed(const std::string& folder) const;
  /// Whether `run` names `engine`. For "lp jobs" and "simulate jobs", the case must also have jobs.
  bool runs(std::string_view engine) const;
  bool simulates() const { return runs("simulate") || runs("latency"); }
  /// The same for two cases exactly when they ask the same of input files with the same content.
  std::string identity() const;

  TextMap inputs;  ///< The digest of each file that it reads.

 private:
  TextMap chosen_;
};

struct Plan {
  std::string title;
  std::vector<CaseKey> cases;
  std::optional<double> case_time_limit;  ///< Seconds.
  std::string file;                       ///< The study file's path.
  std::string default_model;              ///< For a file that names no model. Empty in a plan of release 0.1.
  std::string axes_digest;                ///< Of what that file says about the cases.
  std::string figures;                    ///< The file's text, if it asks for figures or labels.
};

}  // namespace loadline::study
