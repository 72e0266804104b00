#include <fmt/core.h>

#include <cctype>
#include <set>
#include <sstream>
#include <utility>

#include "core/text.hpp"
#include "report/charts/marks.hpp"
#include "report/charts/surround.hpp"

namespace loadline::charts {
namespace {

constexpr Size usual_size{600};
constexpr Size phone_size{360};
constexpr Size column_centimetres{8.5};
/// On paper, this makes the usual text 8 points high.
constexpr double pixels_per_centimetre = 12 / (8 * 2.54 / 72);

/// "Throughput: ugal" is throughput-ugal, or throughput-ugal-2 if that is taken.
std::string file_stem(const std::string& title, const std::set<std::string>& taken) {
  constexpr std::size_t longest = 120;
  std::string stem;
  for (const char letter : lower_case(title.substr(0, longest))) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      stem += letter;
    } else if (!stem.empty() && !stem.ends_with('-')) {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  if (stem.empty()) stem = "figure";
  std::string name = stem;
  for (int copy = 2; taken.contains(name); ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

}  // namespace

Figure make_figure(const std::string& title, const std::string& caption, const Table& data,
                   decltype(Figure::draw) draw) {
  std::ostringstream csv;
  write_csv(csv, data);
  Figure figure{.title = title, .caption = caption, .data = csv.str(), .draw = std::move(draw)};
  Palette palette;
  figure.svg = figure.draw(figure, palette, usual_size);
  figure.series = palette.names();
  return figure;
}

Figure captioned(Figure figure, std::string caption) {
  figure.caption = std::move(caption);
  return figure;
}

void finish_figures(std::vector<Figure>& figures, const std::string& subject,
                    std::map<std::string, std::string> originals) {
  Palette palette(std::move(originals));
  for (const Figure& figure : figures) palette.keep_apart(figure.series);
  for (const Figure& figure : figures) palette.looks_of(figure.series);
  std::set<std::string> names;
  for (Figure& figure : figures) {
    figure.name = *names.insert(file_stem(figure.name.empty() ? figure.title : figure.name, names)).first;
    if (figure.subject.empty()) figure.subject = subject;
    auto paper = std::exchange(figure.centimetres, std::nullopt);
    if (figure.is_bare && !paper) paper = column_centimetres;
    figure.narrow_svg = figure.draw(figure, palette, phone_size);
    figure.centimetres = paper;
    if (figure.is_picture && !paper) continue;
    figure.svg = figure.draw(
        figure, palette,
        paper ? Size{paper->width * pixels_per_centimetre, paper->height * pixels_per_centimetre} : usual_size);
  }
}

}  // namespace loadline::charts
