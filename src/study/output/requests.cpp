#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "study/output/figures.hpp"

namespace loadline::study {
namespace {

bool holds_numbers(const Slice& all, const std::string& key) {
  const ResultField* field = result_named(key);
  return field != nullptr ? field->zero.is_number() : all.has_any(key);
}

std::string series_name(const FigureRequest& request, const Slice& line, const std::string& y) {
  const std::string& column = request.labels.contains(y) ? request.labels.at(y) : y;
  if (line.label().empty()) return request.y.size() > 1 || column != y ? column : "";
  return request.y.size() > 1 && !column.empty() ? line.label() + ", " + column : line.label();
}

std::vector<charts::Bar> bars_of(const FigureRequest& request, const Slice& panel) {
  std::vector<charts::Bar> bars;
  for (const std::string& y : request.y) {
    for (const Slice& group : panel.split_by({request.x})) {
      for (const Slice& bar : group.split_by(*request.series)) {
        const charts::PlotPoint mean = bar.mean(y);
        bars.push_back(
            {group.label(), series_name(request, bar, y), mean.y, mean.spread, mean.missing, mean.is_saturated});
      }
    }
  }
  return bars;
}

/// Adds one line: the mean of `y` at each x.
void add_line(charts::Plot& plot, const FigureRequest& request, const Slice& line, const std::string& y,
              std::size_t colour) {
  using Style = charts::Series::Style;
  const auto style = request.kind == FigureRequest::Kind::dots ? Style::dots
                     : y == "model_latency"                    ? Style::curve
                                                               : Style::line;
  const std::size_t own = plot.series.size();
  plot.series.push_back({series_name(request, line, y), {}, style, colour});
  for (const Slice& at_x : line.ascending(request.x)) {
    charts::PlotPoint point = at_x.mean(y);
    point.x = at_x.numbers(request.x).front();
    // Only more load is sure to stay saturated. On any other axis the line goes on after a gap.
    if (point.is_saturated && request.x != "load") plot.series.push_back({"", {point}, style, colour});
    point.is_saturated &= request.x == "load";
    plot.series[own].points.push_back(point);
  }
}

}  // namespace

std::string_view engine_of(const std::string& key) {
  const ResultField* field = result_named(key);
  if (field == nullptr) return {};
  return key == "throughput" ? "lp" : field->engine.substr(0, field->engine.find(' '));
}

std::string titled(const std::string& title, const Slice& panel) {
  return panel.label().empty() || title.empty() ? title + panel.label() : title + ": " + panel.label();
}

bool is_bars(const FigureRequest& request, const Slice& all) {
  using enum FigureRequest::Kind;
  return request.kind == bars || (request.kind == automatic && !holds_numbers(all, request.x));
}

charts::Figure draw_request(const FigureRequest& request, const Slice& panel) {
  const bool bars = request.kind == FigureRequest::Kind::bars;
  const auto noun = [](const std::string& key) { return axis_label(key).substr(0, axis_label(key).find(" (")); };
  const std::string usual =
      fmt::format("{} {} {}", noun(request.y.front()), bars ? "by" : "against", lower_case(noun(request.x)));
  charts::Plot plot{titled(request.title.value_or(usual), panel), request.x_axis, request.y_axis};
  const bool marks_lp_limit = !bars && request.x == "load" && request.y.front().find("latency") != std::string::npos;
  for (const Slice& line : bars ? std::vector<Slice>() : panel.having(request.x).split_by(*request.series, request.x)) {
    const std::size_t first = plot.series.size();
    // A model's dotted curve takes the colour of what it models.
    for (const std::string& y : request.y)
      add_line(plot, request, line, y, y == "model_latency" ? first : plot.series.size());
    if (marks_lp_limit && line.has_any("throughput"))
      plot.limits.push_back({"LP limit", line.mean("throughput").y, true, first});
  }
  charts::Figure figure = bars ? charts::draw_bars(plot.title, plot.y.label, bars_of(request, panel), plot.y.range)
                               : charts::draw_plot(plot);
  const Keys drawn = with(request.y, bars ? Keys() : marks_lp_limit ? Keys{request.x, "throughput"} : Keys{request.x});
  figure = described(std::move(figure), panel, drawn, with(*request.series, {request.x}));
  if (request.caption) figure.caption = *request.caption + " " + figure.caption;
  if (!request.name.empty()) figure.name = titled(request.name, panel);
  figure.is_bare = request.is_bare;
  figure.centimetres = request.centimetres;
  return figure;
}

charts::Figure described(charts::Figure figure, const Slice& panel, const Keys& drawn, Keys shows) {
  static const TextMap engine_names{
      {"lp", "the LP"}, {"simulate", "flit-level simulation"}, {"latency", "the queueing model"}};
  Keys engines;
  std::size_t unplaced = 0;
  for (const std::string& key : drawn) {
    const auto engine = engine_names.find(engine_of(key));
    if (engine == engine_names.end()) unplaced = std::max(unplaced, panel.size() - panel.having(key).size());
    if (engine != engine_names.end() && panel.has_any(key) && !has(engines, engine->second))
      engines.push_back(engine->second);
  }
  const bool has_lp = has(engines, engine_names.at("lp"));
  shows.emplace_back("load");
  figure.subject = panel.subject(shows, has_lp);
  if (engines.size() > (has_lp ? 1 : 0) && panel.text("router") == cell_text({}))
    figure.subject += "; router " + CaseKey().value("router");
  if (engines.size() > 2) engines = {engines[0] + ", " + engines[1], engines[2]};
  Keys sentences;
  if (!engines.empty()) sentences.push_back(fmt::format("From {}.", joined(engines, " and ")));
  if (const std::size_t seeds = panel.split_by(seed_keys).size(); seeds > 1 && !has(shows, "seed")) {
    sentences.push_back(fmt::format("Means over {} seeds; whiskers reach the least and the most.", seeds));
  }
  if (unplaced > 0) sentences.push_back(fmt::format("Cases with no place on these axes: {}.", unplaced));
  return captioned(std::move(figure), joined(sentences, " "));
}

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
  if (is_bars(request, all) && (request.x_axis.range || request.x_axis.log || request.y_axis.log)) {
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

}  // namespace loadline::study
