#pragma once

#include <string>
#include <string_view>

namespace loadline {

/// What an MPI job printed, without the labels of `mpirun --tag-output` or `--timestamp-output`, `srun --label` or
/// `mpiexec -prepend-rank`. Every line keeps its number.
std::string without_rank_labels(std::string_view output);

}  // namespace loadline
