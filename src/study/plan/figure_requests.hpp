#pragma once

#include "report/charts/charts.hpp"
#include "study/case_key.hpp"

namespace loadline::study {

struct AxisRequest {
  std::optional<std::string> label;
  std::optional<bool> log;
  std::optional<charts::Spread> range;
};

/// One [[figure]] of a study file. Columns are named as in results.csv.
struct FigureRequest {
  enum class Kind { automatic, lines, dots, bars };

  std::string place;  ///< "study.toml:9: figure".
  std::string name;
  std::optional<std::string> title;
  std::optional<std::string> caption;
  Kind kind = Kind::automatic;
  std::string x;
  std::vector<std::string> y = {"throughput"};
  std::optional<std::vector<std::string>> series;
  std::map<std::string, std::vector<std::string>> rows;  ///< The values to keep, by column.
  TextMap labels;                                        ///< With those of the whole study.
  AxisRequest x_axis;
  AxisRequest y_axis;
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

}  // namespace loadline::study
