#pragma once

#include "report/charts/page.hpp"
#include "study/output/slices.hpp"
#include "study/plan/study_file.hpp"

// What a study's report shows of its sheet.
namespace loadline::study {

/// Adds the table that answers a study to its page: where each curve saturates, or else which cases carry the most.
charts::Finding add_finding(Report& page, const Slice& all);

/// The figures that the study file asks for, and then those that the sheet's axes call for, all finished. `notes` gains
/// what was left out.
std::vector<charts::Figure> plot_study(const Sheet& sheet, const Presentation& presentation,
                                       std::vector<std::string>& notes);

/// Throws InputError if a figure names a column or a value that the study lacks. The sheet needs no results yet.
void check_request(const Slice& all, const FigureRequest& request);
/// Whether it gives bars, and not lines or dots.
bool is_bars(const FigureRequest& request, const Slice& all);
/// One figure, of the mean over the seeds for each x and each of the request's `series`, which must be given.
charts::Figure draw_request(const FigureRequest& request, const Slice& panel);

/// Gives a figure of the columns `drawn` its subject and its caption. `shows` are the keys that it tells apart.
charts::Figure described(charts::Figure figure, const Slice& panel, const Keys& drawn, Keys shows);
std::string titled(const std::string& title, const Slice& panel);
/// The one in `run` that fills the column, if any does.
std::string_view engine_of(const std::string& key);

}  // namespace loadline::study
