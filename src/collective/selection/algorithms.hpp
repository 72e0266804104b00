#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace loadline::selection {

/// One call of a collective, and how Open MPI is set up for it.
struct Call {
  double ranks = 2;
  double bytes = 0;          ///< For each rank, as OSU and IMB count them.
  double segment_bytes = 0;  ///< 0 sends the message whole.
  double fanout = 4;         ///< The chains of `chain`.
  double element_bytes = 1;  ///< Some algorithms fall back to another when there are fewer elements than ranks.
  double child_cost = 1;     ///< Sends to c children at once take 1 + child_cost * (c - 1) times as long as one.
};

/// What lies on a call's critical path. Its time is latency * messages + time per byte * bytes.
struct Cost {
  double messages = 0;
  double bytes = 0;
};

struct Algorithm {
  std::string_view name;
  int id = 0;  ///< Open MPI's number; 0 is the library's own choice.
  Cost (*cost)(const Call&) = nullptr;

  bool is_default() const { return id == 0; }
  bool runs_on(double ranks) const { return name != "two_proc" || ranks == 2; }
};

struct Collective {
  std::string_view name;
  int id = 0;                      ///< In a rules file.
  bool rules_count_total = false;  ///< A rule's threshold is the bytes for each rank times the ranks.
  std::vector<Algorithm> algorithms;

  bool has_size() const { return name != "barrier"; }
  bool reduces() const { return name.ends_with("reduce"); }
  /// Open MPI 4.1 compares a rule's threshold with each rank's send count, even where MPI leaves that unused: in place,
  /// and away from a scatter's root. An in-place alltoall is safe, as it takes one algorithm whatever the rule.
  bool ranks_agree_on_size() const { return !name.ends_with("gather") && name != "scatter"; }
};

/// The collectives of Open MPI 4.1's `tuned` component that can be fitted, by ascending id.
std::span<const Collective> collectives();

/// Null if there is none. Letter case, separators and a leading "MPI_" do not matter.
const Collective* find_collective(std::string_view name);
/// By name or by Open MPI's number. Null if there is none.
const Algorithm* find_algorithm(const Collective& collective, std::string_view name);

/// Messages for a name that was not found, with the choices.
std::string unknown_collective(std::string_view name);
std::string unknown_algorithm(const Collective& collective, std::string_view name);

}  // namespace loadline::selection
