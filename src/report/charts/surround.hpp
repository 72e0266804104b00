#pragma once

#include <functional>
#include <string>
#include <vector>

#include "loadline/report.hpp"
#include "report/charts/svg.hpp"

// What every chart has round its axes.
namespace loadline::charts {

struct LegendEntry {
  std::string text;
  std::function<void(Svg&, double x, double y)> draw_key;  ///< Centred there, and up to 22 pixels wide.
};

/// The title and the subject above a chart, and the legend and the caption below it.
class Surround {
 public:
  /// `remarks` follow the figure's caption.
  Surround(const Figure& figure, double width, std::vector<LegendEntry> legend,
           const std::vector<std::string>& remarks);

  double room_above() const;
  double room_below() const;
  /// A picture that holds them, for a chart that ends at `bottom`.
  Svg draw(double bottom) const;

 private:
  struct Placed {
    LegendEntry entry;
    std::vector<std::string> lines;
    double x = 0;
    double y = 0;
  };

  const Figure& figure_;
  double width_;
  std::vector<std::string> title_;
  std::vector<std::string> subject_;
  std::vector<std::string> caption_;
  std::vector<Placed> legend_;
  double legend_height_ = 0;
};

/// A chart as it stands alone. `caption` serves until it is given a better one.
Figure make_figure(const std::string& title, const std::string& caption, const Table& data,
                   decltype(Figure::draw) draw);

/// As in "2 missing", and the sentence that explains it.
std::string missing_text(std::size_t missing, bool has_value);
inline constexpr const char* missing_remark = "Missing counts the runs that failed, timed out or are pending.";

}  // namespace loadline::charts
