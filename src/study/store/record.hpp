#pragma once

#include "study/case_key.hpp"
#include "study/quantities.hpp"
#include "study/running/runner.hpp"

namespace loadline::study {

inline constexpr Choice<Status> status_choices[] = {
    {"ok", Status::ok, "Finished"},
    {"failed", Status::failed, "Failed"},
    {"timeout", Status::timeout, "Timed out"},
    {"pending", Status::pending, "Pending"},
};

/// The counts that studies, `compare` and `design` report of a network.
inline const std::vector<quantities::Quantity<Bill>> bill_quantities = {
    {&Bill::terminals, {"terminals", "terminals", "", "Size (terminals)"}},
    {&Bill::routers, {"routers", "routers"}},
    {&Bill::radix, {"radix", "radix"}},
    {&Bill::cables, {"cables", "cables"}},
    {&Bill::ports, {"ports", "ports"}},
};

/// One value that a case can yield. The store, its checks and the columns of every output come from these.
struct ResultField : quantities::Quantity<Answers> {
  std::string_view engine;  ///< The one that fills it; empty if every case does.
};

const std::vector<ResultField>& result_fields();
/// Null if there is none with that key.
const ResultField* result_named(std::string_view key);

/// A column's name for people, with its unit.
std::string axis_label(const std::string& key);

/// Rises with each release that corrects results; `Record::is_outdated` says which.
inline constexpr int current_revision = 4;

/// A case and what came of it.
struct Record {
  CaseKey subject;
  Status status = Status::pending;
  std::string reason;
  std::vector<Cell> results = std::vector<Cell>(result_fields().size());
  std::string version;  ///< Of the product that ran it.
  double seconds = 0;
  std::optional<double> time_limit;  ///< Seconds that the case was allowed.
  int revision = current_revision;

  /// The key must be that of a `ResultField`.
  const Cell& result(std::string_view key) const { return results[result_named(key) - result_fields().data()]; }
  /// Whether a correction since its revision may have changed the result.
  bool is_outdated() const;
  /// Whether a run could have given these values.
  bool is_possible() const;
};

}  // namespace loadline::study
