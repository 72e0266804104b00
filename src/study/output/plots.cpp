#include <fmt/core.h>

#include <algorithm>

#include "report/charts/front.hpp"
#include "study/output/figures.hpp"

namespace loadline::study {
namespace {

// For the figures that nobody asked for.
constexpr std::size_t most_of_a_kind = 8;
constexpr std::size_t most_series = 8;
constexpr std::size_t most_bars = 64;
constexpr std::size_t least_seeds_for_histogram = 20;
// For those of the study file.
constexpr std::size_t most_panels = 24;
constexpr std::size_t most_lines = 64;
constexpr std::size_t most_requested_bars = 400;

/// Decides which figures a study gets, and which of its axes make their series or separate panels.
struct Plotter {
  /// Only seeds are averaged: any other axis that varies makes series, or else panels.
  void plot_requested(FigureRequest request) {
    Slice rows(all.sheet(), request.labels);
    for (const auto& [key, values] : request.rows) rows = rows.where(key, values);
    const bool bars = is_bars(request, rows);
    if (bars) request.kind = FigureRequest::Kind::bars;
    Keys series = request.series.value_or(Keys());
    if (!request.series && result_named(request.x) != nullptr && request.x != "family" && has_families(rows))
      series = {"family"};
    const auto follows_load = [](const std::string& key) {
      return engine_of(key) == "simulate" || engine_of(key) == "latency";
    };
    Keys apart;
    for (const std::string& axis : keys_without(all.sheet().axes, seed_keys)) {
      const auto points = (bars ? rows : rows.having(request.x)).split_by(with(with(series, apart), {request.x}));
      const bool is_mixed = std::ranges::any_of(points, [&](const Slice& point) { return point.varies(axis); });
      if (is_mixed && (axis != "load" || std::ranges::any_of(request.y, follows_load)))
        (request.series ? apart : series).push_back(axis);
    }
    request.series = series;
    if (rows.size() == 0) notes.push_back(request.place + " is left out, as no case is among its rows.");
    for (const Slice& panel : first_few(rows.split_by(apart, request.x), most_panels)) {
      const std::size_t count =
          request.y.size() *
          (bars ? panel.split_by(with(series, {request.x})) : panel.split_by(series, request.x)).size();
      if (count > (bars ? most_requested_bars : most_lines)) {
        return notes.push_back(fmt::format("{} is left out, as it has {} {}; choose fewer with `rows`.", request.place,
                                           count, bars ? "bars" : "series"));
      }
      figures.push_back(draw_request(request, panel));
    }
  }

  void plot_latency() {
    // Just short of saturation, a latency can dwarf the rest of its curve.
    constexpr double shown_multiple_of_least = 10;
    if (!all.has_any("accepted") && !all.has_any("model_latency")) return;
    FigureRequest request("load", {"latency", "model_latency"}, "Latency against load");
    request.labels = {{"latency", axes.empty() ? "simulated" : ""}, {"model_latency", "queueing model"}};
    std::erase_if(request.y, [&](const std::string& key) {
      return std::ranges::count(all.sheet().table.columns, key, &Column::key) == 0;
    });
    for (const Slice& panel : first_few(panels_for(request, axes))) {
      request.y_axis.most.reset();
      for (const Slice& line : panel.split_by(*request.series)) {
        for (const std::string& key : request.y) {
          if (!line.has_any(key)) continue;
          request.y_axis.most =
              std::max(request.y_axis.most.value_or(0), shown_multiple_of_least * std::ranges::min(line.numbers(key)));
        }
      }
      figures.push_back(draw_request(request, panel));
    }
  }

  void plot_measure(const std::string& measure, const std::string& name) {
    const std::string y = all.comparable(measure).value_or(measure);
    if (!all.has_any(y)) return;
    const std::size_t before = figures.size();
    Keys by_family = axes;
    std::ranges::replace(by_family, std::string("topology"), std::string("family"));
    if (!has_families(all)) std::erase(by_family, "family");
    // Two networks of one family and one size would be averaged into one point.
    const bool sizes_clash = std::ranges::any_of(all.having("terminals").split_by(with(by_family, {"terminals"})),
                                                 [](const Slice& point) { return point.varies("topology"); });
    const bool size_varies = has(axes, "topology") && !sizes_clash && plot_sweep("terminals", y, name, by_family);
    for (const std::string& axis : axes) plot_sweep(axis, y, name, keys_without(axes, {axis}));
    for (const std::string& axis : all.sheet().inner_axes) {
      if (!size_varies || !axis.starts_with("topology")) plot_sweep(axis, y, name, axes);
    }
    plot_bars({axes.empty() ? "topology" : axes.front(), {y}, name},
              figures.size() == before ? most_bars : most_bars / 4);
    if (all.split_by({"topology"}).size() >= 4) plot_fronts(y, name);
    const std::vector<Slice> over_seeds = all.split_by(axes);
    if (all.split_by(seed_keys).size() >= least_seeds_for_histogram && over_seeds.size() <= most_of_a_kind) {
      for (const Slice& panel : over_seeds) plot_histogram(panel, y);
    }
    if (figures.size() == before) plot_histogram(all, y);
  }

  /// Returns whether `x` is a number that varies along some line.
  bool plot_sweep(const std::string& x, const std::string& y, const std::string& name, const Keys& others) {
    // Failed routers change the size of one topology, which is no sweep of sizes.
    const auto varies = [&](const Slice& rows) {
      return rows.having(x).varies(x) && (x != "terminals" || rows.varies("topology"));
    };
    if (std::ranges::none_of(all.having(x).split_by(others, x), varies)) return false;
    FigureRequest request(x, {y},
                          name + " against " +
                              (x == "terminals"         ? "size"
                               : x.starts_with("fail_") ? "failures"
                                                        : x));
    for (const Slice& panel : first_few(panels_for(request, others, varies))) {
      const auto [least, most] = std::ranges::minmax(panel.numbers(x));
      request.x_axis.log = least > 0 && most >= 16 * least;
      figures.push_back(draw_request(request, panel));
    }
    return true;
  }

  void plot_bars(FigureRequest request, std::size_t most) {
    request.kind = FigureRequest::Kind::bars;
    const auto is_legible = [&](const Slice& panel) { return panel.split_by(axes).size() <= most; };
    for (const Slice& panel : first_few(panels_for(request, keys_without(axes, {request.x}), is_legible)))
      figures.push_back(draw_request(request, panel));
  }

  void plot_fronts(const std::string& y, const std::string& name) {
    for (const Slice& panel : first_few(all.split_by(keys_without(axes, {"topology"})))) {
      std::vector<charts::Contender> contenders;
      for (const Slice& network : panel.having("ports").split_by({"topology"})) {
        charts::PlotPoint point = network.mean(y);
        point.x = network.mean("ports").y / network.mean("terminals").y;
        point.label = network.label();
        contenders.push_back({network.split_by({"family"}).front().label(), point});
      }
      const auto front = charts::draw_front(titled(name + " against cost", panel), {"Cost (router ports per terminal)"},
                                            {axis_label(y)}, contenders);
      figures.emplace_back(described(front, panel, {"ports", y}, {})).caption += " " + front.caption;
    }
  }

  void plot_histogram(const Slice& panel, const std::string& y) {
    std::vector<double> values;
    for (const Slice& run : panel.split_by(with(axes, seed_keys))) values.push_back(run.mean(y).y);
    const auto histogram = charts::draw_histogram(titled("Distribution of the cases", panel), axis_label(y), "Cases",
                                                  values, std::clamp(2 * std::sqrt(values.size()), 8.0, 40.0));
    const auto known = std::ranges::count_if(values, [](double value) { return std::isfinite(value); });
    figures.emplace_back(described(histogram, panel, {y}, {"seed"})).caption +=
        fmt::format(" Cases with a result: {} of {}.", known, values.size());
  }

  void plot_agreement() {
    constexpr std::size_t most_dots = 2000;
    const Slice rows = all.having("throughput").having("saturation");
    if (rows.size() < 2 || rows.size() > most_dots) return;
    charts::Plot plot{
        "The LP against the simulator", {axis_label("saturation")}, {"LP throughput (flits per cycle per terminal)"}};
    for (const Slice& row : rows.split_by(all.sheet().axes)) {
      plot.series_named(row.split_by({"routing", "model"})[0].label(), charts::Series::Style::dots)
          .points.push_back({row.mean("saturation").y, row.mean("throughput").y, {}, row.label()});
    }
    const double most = std::ranges::max(rows.numbers("saturation"));
    plot.series.push_back({"equal", {{0, 0}, {most, most}}, charts::Series::Style::curve});
    figures
        .emplace_back(
            described(charts::draw_plot(plot), all, {"throughput", "saturation"}, {"routing", "model", "seed"}))
        .caption += fmt::format(" Cases with both results, a point each: {} of {}.", rows.size(), all.size());
  }

  /// Sets the request's series, and returns the panels that it `keeps`. Patterns get a panel each, since they differ
  /// most. Further axes do until the series can be told apart.
  std::vector<Slice> panels_for(FigureRequest& request, const Keys& open,
                                const std::function<bool(const Slice&)>& keeps = {}) const {
    Keys apart;
    if (has(open, "traffic") && open.size() > 1) apart.emplace_back("traffic");
    // A series of one routing or one family can keep its colour.
    if (has(open, "routing") && has(open, "topology")) apart.emplace_back("topology");
    if (has(open, "routing") && has(open, "family")) apart.emplace_back("routing");
    Keys& series = request.series.emplace(keys_without(open, apart));
    for (; series.size() > 1 && all.split_by(series, request.x).size() > most_series; series.erase(series.begin()))
      apart.push_back(series.front());
    std::vector<Slice> panels = all.split_by(apart, request.x);
    if (keeps) std::erase_if(panels, std::not_fn(keeps));
    return panels;
  }

  std::vector<Slice> first_few(std::vector<Slice> panels, std::size_t most = most_of_a_kind) {
    for (; panels.size() > most; panels.pop_back()) ++left_out;
    return panels;
  }

  static bool has_families(const Slice& rows) { return rows.having("terminals").varies("family"); }

  Slice all;
  std::vector<std::string>& notes;
  Keys axes = keys_without(all.sheet().axes, with(seed_keys, {"load"}));
  std::vector<charts::Figure> figures;
  std::size_t left_out = 0;
};

}  // namespace

std::vector<charts::Figure> plot_study(const Sheet& sheet, const Presentation& presentation,
                                       std::vector<std::string>& notes) {
  Plotter plotter{{sheet, presentation.labels}, notes};
  std::map<std::string, std::string> originals;
  for (const auto& [name, label] : presentation.labels) originals.emplace(label, name);
  for (const FigureRequest& request : presentation.figures) {
    for (const auto& [name, label] : request.labels) originals.emplace(label, name);
    plotter.plot_requested(request);
  }
  plotter.plot_latency();
  plotter.plot_measure("throughput", "Throughput");
  plotter.plot_measure("saturation", "Simulated saturation");
  plotter.plot_agreement();
  if (plotter.left_out > 0) notes.push_back(fmt::format("Further plots that were left out: {}.", plotter.left_out));
  charts::finish_figures(plotter.figures, {}, std::move(originals));
  return std::move(plotter.figures);
}

}  // namespace loadline::study
