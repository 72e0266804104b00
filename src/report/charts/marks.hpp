#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "report/charts/svg.hpp"

// How series are told apart. A look is a number that stands for a colour and a marker; 64 of them differ.
namespace loadline::charts {

/// The looks of the names in one report.
class Palette {
 public:
  /// For the names of one chart, which get different looks. A family, such as "torus", shares that of its first spec.
  std::vector<std::size_t> looks_of(std::span<const std::string> names);

  /// That of a name which an earlier chart had.
  std::optional<std::size_t> known_look(const std::string& name) const;

 private:
  std::size_t new_look(const std::string& name, std::span<const std::size_t> taken) const;

  std::map<std::string, std::size_t> looks_;
  std::map<std::string, std::size_t> first_of_family_;
};

/// A `ring` above 0 is a larger outline, which goes round the markers that are there already.
void draw_marker(Svg& svg, double x, double y, std::size_t look, std::string_view tooltip = {}, std::size_t ring = 0);

struct Mark {
  double x = 0;
  double y = 0;
  std::size_t look = 0;
  std::string tooltip;
  std::size_t ring = 0;
  std::size_t points = 1;

  double radius() const;
};

/// The marks of one plot, arranged so that none hides another.
class Marks {
 public:
  /// It joins a mark of its own look on the same spot, and goes round those of other looks.
  void add(Mark mark);
  std::span<const Mark> all() const { return marks_; }

 private:
  std::vector<Mark> marks_;
  std::multimap<std::pair<int, int>, std::size_t> by_cell_;
};

}  // namespace loadline::charts
