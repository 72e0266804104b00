#pragma once

#include "core/settings.hpp"
#include "loadline/throughput.hpp"

namespace loadline::throughput {

inline constexpr Choice<Model> model_choices[] = {
    {"0", Model::m0, "each minimal path, each Valiant path"},
    {"1", Model::m1, "each minimal path, Valiant paths by hop count"},
    {"2", Model::m2, "each minimal path, all Valiant paths as one"},
    {"3", Model::m3, "minimal and Valiant paths by hop count"},
    {"4", Model::m4, "minimal paths by hop count, all Valiant paths as one"},
    {"5", Model::m5, "all minimal paths as one, all Valiant paths as one"},
    {"draw", Model::draw, "a choice among the candidate paths that are drawn for each packet"},
};

inline constexpr Choice<Solver> solver_choices[] = {
    {"auto", Solver::automatic, "by the size and symmetry of the LP"},
    {"clp", Solver::clp, "the simplex method"},
    {"first-order", Solver::first_order, "the matrix-free method, finished by CLP at ‹gap=0›"},
};

inline constexpr Choice<Limit> limit_choices[] = {
    {"fabric", Limit::fabric, "a channel is full"},
    {"ejection", Limit::ejection, "a terminal receives all that it can"},
    {"injection", Limit::injection, "a terminal sends all that it can"},
};

inline constexpr Choice<Termination> termination_choices[] = {
    {"gap_closed", Termination::gap_closed, "the bounds are within the gap"},
    {"terminals_limit", Termination::terminals_limit, "the terminals are proved to be the limit"},
    {"threshold", Termination::threshold, "the answer is proved to be above or below the threshold that was given"},
    {"time_limit", Termination::time_limit, "the time ran out"},
    {"interrupt", Termination::interrupt, "an interrupt came"},
    {"stalled", Termination::stalled, "the method could get no further"},
};

}  // namespace loadline::throughput
