#pragma once

#include "study/store/folder.hpp"

namespace loadline::study {

/// Throws InputError if the plan asks for a figure that its cases cannot give.
void check_figures(const Plan& plan);

/// Writes results.csv, results.jsonl, report.html and plots/ from what the folder stores, and adds the study's state to
/// `report`. Throws InputError.
Report publish(const Folder& folder, Plan plan, Report report = {});

}  // namespace loadline::study
