#pragma once

#include "study/case_key.hpp"

namespace loadline::study {

/// One value of a key, once lists and ranges are expanded.
struct AxisValue {
  std::string text;
  std::string place;  ///< "study.toml:3: routing".
};

struct StudyFile {
  std::string path;
  Plan plan;  ///< Without its cases.
  std::map<std::string, std::vector<AxisValue>> axes;
};

/// Checks the syntax, the keys and the types. Throws InputError with the line.
StudyFile read_study_file(const std::string& path);

/// Checks every value, builds every topology once, and expands the product. `seed` and `default_model` serve a file
/// that gives none. Throws InputError with the line. What depends on a combination, such as a pattern that does not fit
/// one network, is left to its case.
Plan make_plan(StudyFile file, std::uint64_t seed, const std::string& default_model);

/// The folder of the file at `path`, with its final slash, or "".
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace loadline::study
