#pragma once

#include <span>
#include <string>
#include <vector>

#include "study/case.hpp"

// What makes a ranking of cases unfair.
namespace loadline::study {

/// The models that the cases' LPs depend on, each once.
std::vector<std::string> models_used(std::span<const Case> cases);

/// For cases that are ranked against each other. Empty if nothing in their questions tilts the ranking.
std::vector<std::string> ranking_warnings(std::span<const Case> cases, bool families_differ);

}  // namespace loadline::study
