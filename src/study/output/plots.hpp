#pragma once

#include <vector>

#include "report/charts/svg.hpp"
#include "study/output/sheet.hpp"
#include "study/plan/figure_requests.hpp"

namespace loadline::study {

struct Plots {
  std::vector<charts::Figure> figures;
  std::size_t left_out = 0;  ///< Past the most that are drawn of one kind.
  std::vector<std::string> notes;
};

/// The figures that the study file asks for, and then those that the sheet's axes call for, all finished.
Plots plot_study(const Sheet& sheet, const Presentation& presentation);

/// Throws InputError if a figure names a column or a value that the study lacks. The sheet needs no results yet.
void check_requests(const Sheet& sheet, const Presentation& presentation);
void plot_requests(const Sheet& sheet, const Presentation& presentation, Plots& plots);

}  // namespace loadline::study
