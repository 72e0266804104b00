#pragma once

#include "report/charts/charts.hpp"
#include "study/store/record.hpp"

namespace loadline::study {

/// One value of a key, once lists and ranges are expanded.
struct AxisValue {
  std::string text;
  std::string place;  ///< "study.toml:3: routing".
};

/// A plan without its cases.
struct StudyFile : Plan {
  std::map<std::string, std::vector<AxisValue>> axes;
};

/// Checks the syntax, the keys and the types. Throws InputError with the line.
StudyFile read_study_file(const std::string& path);

/// Checks every value, builds every topology once, and expands the product. `seed` and `default_model` serve a file
/// that gives none. Throws InputError with the line. What depends on a combination, such as a pattern that does not fit
/// one network, is left to its case.
Plan make_plan(StudyFile file, std::uint64_t seed, const std::string& default_model);

/// One [[figure]] of a study file, or one that the study gets unasked. Columns are named as in results.csv.
struct FigureRequest {
  enum class Kind { automatic, lines, dots, bars };

  FigureRequest(std::string x_column, std::vector<std::string> y_columns, std::optional<std::string> heading = {})
      : title(std::move(heading)), x(std::move(x_column)), y(std::move(y_columns)) {}

  std::string place;  ///< "study.toml:9: figure".
  std::string name;
  std::optional<std::string> title;
  std::optional<std::string> caption;
  Kind kind = Kind::automatic;
  std::string x;
  std::vector<std::string> y;
  std::optional<std::vector<std::string>> series;
  std::map<std::string, std::vector<std::string>> rows;  ///< The values to keep, by column.
  TextMap labels;                                        ///< With those of the whole study.
  charts::Axis x_axis{axis_label(x)};
  charts::Axis y_axis{axis_label(y.front())};
  std::optional<charts::Size> centimetres;
  bool is_bare = false;
};

/// What a study file says about its figures.
struct Presentation {
  TextMap labels;  ///< Shorter names for specs and other values.
  std::vector<FigureRequest> figures;
};

/// From the whole text of the study file `path`. Checks the keys and the types. Throws InputError with the line.
Presentation read_presentation(const std::string& text, const std::string& path);

/// The folder of the file at `path`, with its final slash, or "".
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace loadline::study
