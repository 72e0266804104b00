#pragma once

#include <functional>
#include <string>

// The processes that `mpirun` started. Rank 0 leads, and the others ask it for work. Messages are lines of text.
namespace loadline::study {

using Answer = std::function<std::string(const std::string& request)>;
/// Answers requests until every other rank has left.
using Serve = std::function<void(const Answer&)>;

/// Calls `lead` on rank 0, and in a process that is alone. Calls `help` on the other ranks, with a way for any thread
/// to ask rank 0. Once `lead` has ended, every answer is "". Throws InputError if MPI is needed and not available.
void share_work(const std::function<void(const Serve&)>& lead, const std::function<void(const Answer&)>& help);

/// How many of the processes are on this machine.
unsigned local_processes();

}  // namespace loadline::study
