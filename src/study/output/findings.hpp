#pragma once

#include "report/charts/page.hpp"
#include "study/output/slices.hpp"

namespace loadline::study {

/// Adds the table that answers a study to its page: where each curve saturates, or else which cases carry the most.
charts::Finding add_finding(Report& page, const Slice& all);

}  // namespace loadline::study
