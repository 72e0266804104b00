#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/output/plots.hpp"
#include "study/output/traces.hpp"

namespace loadline::study {
namespace {

constexpr std::size_t most_panels = 24;
constexpr std::size_t most_lines = 64;
constexpr std::size_t most_requested_bars = 400;

bool holds_numbers(const Slice& all, const std::string& key) {
  const ResultField* field = result_named(key);
  if (field == nullptr) return all.having(key).size() > 0;
  return std::holds_alternative<double>(field->zero.value) || std::holds_alternative<std::int64_t>(field->zero.value);
}

bool is_bars(const FigureRequest& request, const Slice& all) {
  using enum FigureRequest::Kind;
  return request.kind == bars || (request.kind == automatic && !holds_numbers(all, request.x));
}

charts::Axis requested_axis(const std::string& key, const AxisRequest& request) {
  return {.label = request.label.value_or(axis_label(key)), .log = request.log == true, .range = request.range};
}

/// The figures of one request. Only seeds are averaged: any other axis that varies makes series, or else panels.
class RequestPlotter {
 public:
  RequestPlotter(const Sheet& sheet, const FigureRequest& request)
      : request_(request), rows_(sheet, request.labels), series_(request.series.value_or(Keys())) {
    for (const auto& [key, values] : request.rows) rows_ = rows_.where(key, values);
    const auto follows_load = [](const std::string& key) {
      return engine_of(key) == "simulate" || engine_of(key) == "latency";
    };
    if (!request.series && result_named(request.x) != nullptr && request.x != "family" &&
        rows_.having("terminals").split_by({"family"}).size() > 1) {
      series_.emplace_back("family");
    }
    for (const std::string& axis : keys_without(sheet.axes, seed_keys)) {
      if (axis == "load" && std::ranges::none_of(request.y, follows_load)) continue;
      if (varies(axis)) (request.series ? panels_ : series_).push_back(axis);
    }
  }

  void plot(Plots& plots) const {
    std::vector<Slice> panels = rows_.split_by(panels_, request_.x);
    if (panels.empty()) plots.notes.push_back(request_.place + " is left out, as no case is among its rows.");
    for (; panels.size() > most_panels; panels.pop_back()) ++plots.left_out;
    for (const Slice& panel : panels) {
      const bool bars = is_bars(request_, rows_);
      const std::size_t count = bars ? panel.split_by(shown()).size() : panel.split_by(series_, request_.x).size();
      if (count * request_.y.size() > (bars ? most_requested_bars : most_lines)) {
        plots.notes.push_back(fmt::format("{} is left out, as it has {} {}; choose fewer with `rows`.", request_.place,
                                          count * request_.y.size(), bars ? "bars" : "series"));
        return;
      }
      const auto noun = [](const std::string& key) { return axis_label(key).substr(0, axis_label(key).find(" (")); };
      const std::string usual =
          fmt::format("{} {} {}", noun(request_.y.front()), bars ? "by" : "against", lower_case(noun(request_.x)));
      const std::string title = titled(request_.title.value_or(usual), panel);
      Keys drawn = request_.y;
      if (!bars) drawn.push_back(request_.x);
      if (marks_lp_limit()) drawn.emplace_back("throughput");
      charts::Figure figure =
          described(bars ? draw_bars(title, panel) : draw_lines(title, panel), panel, drawn, shown());
      if (request_.caption) figure.caption = *request_.caption + " " + figure.caption;
      if (!request_.name.empty()) figure.name = titled(request_.name, panel);
      figure.is_bare = request_.is_bare;
      figure.centimetres = request_.centimetres;
      plots.figures.push_back(std::move(figure));
    }
  }

 private:
  Keys shown() const {
    Keys keys = series_;
    keys.push_back(request_.x);
    return keys;
  }

  /// Whether one point would otherwise mix values of `axis`.
  bool varies(const std::string& axis) const {
    Keys keys = shown();
    keys.insert(keys.end(), panels_.begin(), panels_.end());
    const Slice placed = is_bars(request_, rows_) ? rows_ : rows_.having(request_.x);
    return std::ranges::any_of(placed.split_by(keys), [&](const Slice& at) { return at.split_by({axis}).size() > 1; });
  }

  bool marks_lp_limit() const {
    return request_.x == "load" && request_.y.front().find("latency") != std::string::npos && !is_bars(request_, rows_);
  }

  std::string series_name(const std::string& label, const std::string& y) const {
    if (request_.y.size() == 1) return label;
    const std::string& column = request_.labels.contains(y) ? request_.labels.at(y) : y;
    return label.empty() ? column : label + ", " + column;
  }

  charts::Figure draw_bars(const std::string& title, const Slice& panel) const {
    std::vector<charts::Bar> bars;
    for (const std::string& y : request_.y) {
      for (charts::Bar& bar : bars_of(panel, {request_.x}, series_, y)) {
        bar.series = series_name(bar.series, y);
        bars.push_back(std::move(bar));
      }
    }
    return charts::draw_bars(title, requested_axis(request_.y.front(), request_.y_axis).label, bars,
                             request_.y_axis.range);
  }

  charts::Figure draw_lines(const std::string& title, const Slice& panel) const {
    charts::Plot plot{title, requested_axis(request_.x, request_.x_axis),
                      requested_axis(request_.y.front(), request_.y_axis)};
    for (const Slice& line : panel.split_by(series_, request_.x)) {
      std::optional<std::size_t> first;
      for (const std::string& y : request_.y) {
        // A model's dotted curve takes the colour of what it models.
        const std::size_t colour = add_trace(plot, line, request_.x, y, series_name(line.label(), y),
                                             y == "model_latency" ? first : std::nullopt);
        first = first.value_or(colour);
      }
      if (marks_lp_limit() && first) add_lp_limit(plot, line, *first);
    }
    for (charts::Series& series : plot.series) {
      if (request_.kind == FigureRequest::Kind::dots) series.style = charts::Series::Style::dots;
    }
    return charts::draw_plot(plot);
  }

  const FigureRequest& request_;
  Slice rows_;
  Keys series_;
  Keys panels_;
};

void check_request(const Slice& all, const FigureRequest& request) {
  Keys columns;
  for (const Column& column : all.sheet().table.columns) columns.push_back(column.key);
  const auto require = [&](const std::string& key, const char* role, bool as_number) {
    if (!has(columns, key)) refuse("{}: {}: {}", request.place, role, unknown_name("column", key, columns));
    if (as_number && !holds_numbers(all, key)) {
      refuse("{}: {}: the column {} holds no numbers; name one that does", request.place, role, key);
    }
  };
  require(request.x, "x", !is_bars(request, all));
  for (const std::string& key : request.y) require(key, "y", true);
  for (const std::string& key : request.series.value_or(Keys())) require(key, "series", false);
  if (is_bars(request, all) && (request.x_axis.range || request.x_axis.log || request.y_axis.log == true)) {
    refuse("{}: bars have no x-range, x-scale or log scale; remove the key, or give x a column of numbers",
           request.place);
  }
  for (const auto& [key, values] : request.rows) {
    require(key, "rows", false);
    if (result_named(key) != nullptr || key == "status") continue;
    for (const std::string& value : values) {
      if (all.where(key, {value}).size() > 0) continue;
      Keys known;
      for (const Slice& each : all.split_by({key})) known.push_back(each.text(key));
      refuse("{}: rows: {}", request.place, unknown_name(key, value, known));
    }
  }
}

}  // namespace

void check_requests(const Sheet& sheet, const Presentation& presentation) {
  for (const FigureRequest& request : presentation.figures) check_request(Slice(sheet, request.labels), request);
}

void plot_requests(const Sheet& sheet, const Presentation& presentation, Plots& plots) {
  for (const FigureRequest& request : presentation.figures) RequestPlotter(sheet, request).plot(plots);
}

}  // namespace loadline::study
