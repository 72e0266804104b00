#pragma once

#include "study/case.hpp"
#include "study/plan/study_file.hpp"

namespace loadline::study {

/// Checks every value, builds every topology once, and expands the product. `seed` serves a file that gives none.
/// Throws InputError with the line. What depends on a combination, such as a pattern that does not fit one network, is
/// left to its case.
Plan make_plan(StudyFile file, std::uint64_t seed);

/// The folder of the file at `path`, with its final slash, or "".
std::string folder_of(const std::string& path);

}  // namespace loadline::study
