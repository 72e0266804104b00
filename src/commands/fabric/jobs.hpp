#pragma once

#include "commands/invocation.hpp"

// What `rates` and `simulate` do with ‹job›.
namespace loadline::commands {

Parameter job_parameter();
Report report_job_rates(Invocation& call);
/// One run for each of `loads`, or one in all if there are none.
Report report_job_runs(Invocation& call, std::span<const double> loads);

}  // namespace loadline::commands
