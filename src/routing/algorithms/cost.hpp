#pragma once

#include <initializer_list>

#include "routing/paths.hpp"

// The cost by which a router compares candidates: built in, written as an expression, or a C++ function.
namespace loadline::routing {

using Reading = double CandidateReadings::*;

inline constexpr Choice<Reading> reading_choices[] = {
    {"hops", &CandidateReadings::hops, "its length"},
    {"minimal", &CandidateReadings::minimal, "1 if it is minimal"},
    {"shared", &CandidateReadings::shared, "1 if a candidate of the other kind leaves by the same channel"},
    {"queue", &CandidateReadings::queue, "the flits that wait for its first channel"},
    {"credits", &CandidateReadings::credits, "the credits of that channel that are in use"},
    {"vc_queue", &CandidateReadings::vc_queue, "queue, for only the class of VCs that it would take"},
    {"vc_credits", &CandidateReadings::vc_credits, "credits, for only that class"},
    {"next_queue", &CandidateReadings::next_queue, "the queue of its second channel, or 0"},
    {"global_queue", &CandidateReadings::global_queue, "the queue of its first global channel on a dragonfly, or 0"},
    {"path_queue", &CandidateReadings::path_queue, "the queues of all its channels together"},
};

struct Cost {
  /// Makes a function that one thread may call.
  std::function<CostFunction()> evaluator;
  CandidateReadings reads;  ///< 1 for each reading that it uses. The others are not measured.
  /// No cost is lower. A rule need not look at further candidates once it has one that costs this little.
  double least = -HUGE_VAL;

  /// Its function for the thread that owns `route`.
  const CostFunction& in(Route& route) const;
  /// Refuses a value that is not a number.
  static double checked(double value, const CandidateReadings& readings);
  /// What a rule with this cost must be shown.
  Sight sight() const;
};

/// A function that is never negative and uses only the given readings.
Cost built_in_cost(CostFunction function, const CandidateReadings& reads);
/// A function about which nothing is known.
Cost users_cost(CostFunction function);
/// Throws InputError, naming the mistake, unless the text is an expression of the readings.
Cost expression_cost(const std::string& text);

/// The key `signal`, which picks a built-in cost.
Parameter signal_key();
/// The keys `cost` and `delay`.
Parameter cost_key();
Parameter delay_key();
/// The cost that `signal` or `cost` asks for.
Cost cost_in(const Settings& keys);

/// UGAL's choice by a cost: it draws the algorithm's candidates and takes the cheapest. Ties go to a minimal path, and
/// `bias` is added to a detour's cost. If `is_progressive`, a minimal packet decides again after a local first hop.
std::unique_ptr<const Rule> cost_rule(const Paths& paths, double bias, Cost cost, std::uint32_t delay,
                                      bool is_progressive);

}  // namespace loadline::routing
