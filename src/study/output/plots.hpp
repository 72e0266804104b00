#pragma once

#include <vector>

#include "report/charts/svg.hpp"
#include "study/output/sheet.hpp"

namespace loadline::study {

struct Plots {
  std::vector<charts::Figure> figures;
  std::size_t left_out = 0;  ///< Past the most that are drawn of one kind.
};

/// The plots that the sheet's axes call for.
Plots plot_study(const Sheet& sheet);

}  // namespace loadline::study
