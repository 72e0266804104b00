#include "report/charts/figure.hpp"

#include <fmt/core.h>

#include <sstream>

#include "core/regex/regex.hpp"
#include "core/text.hpp"

namespace loadline::charts {
namespace {

constexpr double chart_width = 600;
constexpr double phone_width = 360;
constexpr Size column_centimetres{8.5};
/// On paper, this makes the usual text 8 points high.
constexpr double pixels_per_centimetre = 12 / (8 * 2.54 / 72);
constexpr double edge = 10;

/// The lines of text above or below a canvas.
struct Margin : Svg {
  void write(const std::string& words, double size, const Attributes& style, double left = edge) {
    // The slack is for bold letters, and for fonts that are wider than Helvetica.
    for (const std::string& line : wrapped(words, (width - edge - left) * 12 / (size > 12 ? 1.1 * size : size))) {
      text({left, height += size + 4}, line, "start", style);
    }
  }
  void write_small(const std::string& words) { write(words, 11, {{"font-size", 11}, {"fill", quiet_ink}}); }

  /// One row if that holds them all, and else columns, of which a long entry takes several.
  void write_legend(const std::vector<LegendEntry>& legend) {
    constexpr double key_room = 28;
    const double room = width - 2 * edge;
    const double column = room / std::max(1.0, std::floor(room / 110));
    const auto width_of = [](const LegendEntry& entry) { return key_room + text_width(shortened(entry.text)) + 8; };
    double total = 0;
    for (const LegendEntry& entry : legend) total += width_of(entry);
    for (Point at{edge, height}; const LegendEntry& entry : legend) {
      const double step = total <= room ? width_of(entry) : column * std::ceil(width_of(entry) / column);
      if (at.x > edge && at.x + step > width) at = {edge, height};
      entry.draw_key(*this, at + Point{11, 12});
      height = at.y;
      write(shortened(entry.text), 12, {}, at.x + key_room);
      at.x += step;
    }
  }

  double width = 0;
  double height = 3;
};

std::string svg_of(const Figure& figure, const Margin& above, const Canvas& canvas, const Margin& below,
                   bool on_paper) {
  const double height = above.height + canvas.height + below.height;
  const auto measure = [&](double pixels) {
    return on_paper ? fmt::format("{:.4g}cm", pixels / pixels_per_centimetre) : fmt::format("{:.6g}", pixels);
  };
  Svg svg;
  svg.start("svg", {{"xmlns", "http://www.w3.org/2000/svg"},
                    {"width", measure(canvas.width)},
                    {"height", measure(height)},
                    {"viewBox", fmt::format("0 0 {:.6g} {:.6g}", canvas.width, height)},
                    {"role", "img"},
                    {"aria-label", figure.title + ". " + figure.subject},
                    {"font-family", "Helvetica, Arial, sans-serif"},
                    {"font-size", 12}});
  svg.rectangle({0, canvas.width, 0, height}, {{"fill", "#fff"}});
  constexpr const char* moved_down = "<g transform=\"translate(0 {:.6g})\">{}</g>\n";
  return svg.markup + above.markup + fmt::format(moved_down, above.height, canvas.markup) +
         fmt::format(moved_down, above.height + canvas.height, below.markup) + "</svg>\n";
}

/// Returns the SVG, and the caption with its remarks.
std::pair<std::string, std::string> render(const Figure& figure, Palette& palette, Size size, bool on_paper = false) {
  Margin above{.width = size.width};
  if (!figure.is_bare) {
    above.write(figure.title, 13, {{"font-size", 13}, {"font-weight", "bold"}});
    above.write_small(figure.subject);
  }
  above.height += figure.is_bare ? 7 : 18;
  // At a given height, the legend and the remarks take room from the canvas, which can change the remarks.
  std::optional<double> room;
  for (int round = 0;; ++round) {
    Canvas canvas{.palette = palette, .width = size.width, .room = room};
    figure.draw(canvas);
    const std::string caption(trimmed(figure.caption + " " + joined(canvas.remarks, " ")));
    Margin below{.width = size.width};
    below.write_legend(canvas.legend);
    below.height += 5;
    if (!figure.is_bare) below.write_small(caption);
    below.height += 9;
    room = size.height - above.height - below.height;
    if (size.height == 0 || room == canvas.room || round == 4)
      return {svg_of(figure, above, canvas, below, on_paper), caption};
  }
}

Size usual_size(const Figure& figure) { return {figure.is_picture ? picture_width : chart_width}; }

/// "Throughput: ugal" is throughput-ugal, or throughput-ugal-2 if that is taken.
std::string file_stem(const std::string& title, const std::set<std::string>& taken) {
  constexpr std::size_t longest = 120;
  std::string stem = "^-|-$"_re.replace("[^a-z0-9]+"_re.replace(lower_case(title.substr(0, longest)), "-"), "");
  if (stem.empty()) stem = "figure";
  std::string name = stem;
  for (int copy = 2; taken.contains(name); ++copy) name = fmt::format("{}-{}", stem, copy);
  return name;
}

}  // namespace

Figure drawn(Figure figure, const Table& data) {
  std::ostringstream csv;
  if (!data.columns.empty()) write_csv(csv, data);
  figure.data = csv.str();
  Palette palette;
  figure.svg = render(figure, palette, usual_size(figure)).first;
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
  std::set<std::string> names;
  for (const Figure& figure : figures) palette.looks_of(figure.series);
  for (Figure& figure : figures) {
    figure.name = *names.insert(file_stem(figure.name.empty() ? figure.title : figure.name, names)).first;
    if (figure.subject.empty()) figure.subject = subject;
    figure.narrow_svg = render(figure, palette, {phone_width}).first;
    const bool on_paper = figure.centimetres || figure.is_bare;
    if (figure.is_picture && !on_paper) continue;
    const auto [width, height] = figure.centimetres.value_or(column_centimetres);
    const Size size =
        on_paper ? Size{width * pixels_per_centimetre, height * pixels_per_centimetre} : usual_size(figure);
    std::tie(figure.svg, figure.caption) = render(figure, palette, size, on_paper);
  }
}

}  // namespace loadline::charts
