#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>

#include "report/charts/svg.hpp"

// How series are told apart. A look is a number that stands for a colour and a marker; 64 of them differ.
namespace loadline::charts {

/// The looks of the names in one report. A name has one look, which differs from those that it shares a chart with.
class Palette {
 public:
  /// `originals` gives the name behind each label that the user chose.
  explicit Palette(std::map<std::string, std::string> originals = {}) : originals_(std::move(originals)) {}

  /// Says that these names share a chart. Do so for all charts before asking for any look.
  void keep_apart(std::span<const std::string> names);
  /// For the names of one chart. A family, such as "torus", shares the look of its first spec if the two never meet.
  std::vector<std::size_t> looks_of(std::span<const std::string> names);
  /// That of a name which some chart has.
  std::optional<std::size_t> known_look(const std::string& name) const;
  /// In the order in which they got their looks.
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::string original_of(const std::string& name) const;
  std::size_t new_look(const std::string& name, const std::set<std::size_t>& taken) const;

  std::map<std::string, std::string> originals_;
  std::map<std::string, std::set<std::string>> neighbours_;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> looks_;
  std::map<std::string, std::size_t> first_of_family_;
};

struct Mark {
  Point at;
  std::size_t look = 0;
  std::string tooltip;
  bool is_pale = false;
  std::size_t ring = 0;  ///< Above 0, it is a larger outline, which goes round the markers that are there already.
  std::size_t points = 1;

  double radius() const;
};

void draw_marker(Svg& svg, const Mark& mark);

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
