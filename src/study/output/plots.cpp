#include "study/output/plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/charts/front.hpp"
#include "study/output/traces.hpp"

namespace loadline::study {
namespace {

constexpr std::size_t most_of_a_kind = 8;
constexpr std::size_t most_series = 8;
constexpr std::size_t most_bars = 64;
constexpr std::size_t least_seeds_for_histogram = 20;

struct Measure {
  std::string key;
  std::string name;
};

charts::Axis axis_for(const std::string& key, const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return {.label = axis_label(key), .log = key != "load" && least > 0 && most >= 16 * least};
}

Keys with(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

/// Which axes make separate plots, and which make the series within one.
struct Layout {
  Keys panels;
  Keys series;
};

/// Patterns get a plot each, since they differ most. Further axes do until the series can be told apart.
Layout lay_out(const Slice& rows, const Keys& axes, const std::string& ignored = {}) {
  Layout layout{.series = axes};
  const auto to_panels = [&](const std::string& key) {
    layout.panels.push_back(key);
    std::erase(layout.series, layout.panels.back());
  };
  if (has(axes, "traffic") && axes.size() > 1) to_panels("traffic");
  // A series of one routing or one family can keep its colour.
  if (has(axes, "routing") && has(axes, "topology")) to_panels("topology");
  if (has(axes, "routing") && has(axes, "family")) to_panels("routing");
  while (layout.series.size() > 1 && rows.split_by(layout.series, ignored).size() > most_series) {
    to_panels(layout.series.front());
  }
  return layout;
}

class Plotter {
 public:
  Plotter(const Slice& all, Plots& plots)
      : sheet_(all.sheet()), all_(all), axes_(keys_without(sheet_.axes, with(seed_keys, {"load"}))), plots_(plots) {}

  void plot() {
    plot_latency();
    plot_measure({all_.comparable("throughput").value_or("throughput"), "Throughput"});
    plot_measure({all_.comparable("saturation").value_or("saturation"), "Simulated saturation"});
    plot_agreement();
  }

 private:
  std::vector<Slice> first_few(std::vector<Slice> panels) {
    for (; panels.size() > most_of_a_kind; panels.pop_back()) ++plots_.left_out;
    return panels;
  }

  void add(charts::Figure figure, const Slice& panel, const Keys& drawn, const Keys& shows) {
    plots_.figures.push_back(described(std::move(figure), panel, drawn, shows));
  }

  void plot_measure(const Measure& measure) {
    const Slice& rows = all_;
    if (rows.having(measure.key).size() == 0) return;
    const std::size_t before = plots_.figures.size();
    plot_sweeps(rows, measure);
    plot_bars(rows, measure, plots_.figures.size() == before ? most_bars : most_bars / 4);
    plot_fronts(rows, measure);
    const std::vector<Slice> over_seeds = rows.split_by(axes_);
    if (rows.split_by(seed_keys).size() >= least_seeds_for_histogram && over_seeds.size() <= most_of_a_kind) {
      plot_histograms(over_seeds, measure);
    }
    if (plots_.figures.size() == before) plot_histograms({rows}, measure);
  }

  void plot_sweeps(const Slice& rows, const Measure& measure) {
    Keys by_family = axes_;
    std::ranges::replace(by_family, std::string("topology"), std::string("family"));
    if (rows.having("terminals").split_by({"family"}).size() == 1) std::erase(by_family, "family");
    const bool size_varies = has(axes_, "topology") && plot_sweep(rows, measure, "terminals", by_family);
    for (const std::string& axis : axes_) plot_sweep(rows, measure, axis, keys_without(axes_, {axis}));
    for (const std::string& axis : sheet_.inner_axes) {
      if (!size_varies || !axis.starts_with("topology")) plot_sweep(rows, measure, axis, axes_);
    }
  }

  /// Returns whether `x` is a number that varies along some line.
  bool plot_sweep(const Slice& rows, const Measure& measure, const std::string& x, const Keys& others) {
    const Slice swept = rows.having(x);
    const auto varies = [&](const Slice& line) {
      // Failed routers change the size of one topology, which is no sweep of sizes.
      return line.split_by({x}).size() > 1 && (x != "terminals" || line.split_by({"topology"}).size() > 1);
    };
    if (std::ranges::none_of(swept.split_by(others, x), varies)) return false;
    const Layout layout = lay_out(swept, others, x);
    std::vector<Slice> panels = rows.split_by(layout.panels, x);
    std::erase_if(panels, [&](const Slice& panel) { return !varies(panel.having(x)); });
    for (const Slice& panel : first_few(std::move(panels))) {
      const std::string against = x == "terminals" ? "size" : x.starts_with("fail_") ? "failures" : x;
      charts::Plot plot{titled(measure.name + " against " + against, panel),
                        axis_for(x, panel.numbers(x)),
                        {axis_label(measure.key)}};
      for (const Slice& line : panel.having(x).split_by(layout.series, x))
        add_trace(plot, line, x, measure.key, line.label());
      add(charts::draw_plot(plot), panel, {x, measure.key}, with(layout.series, {x, "load"}));
    }
    return true;
  }

  void plot_bars(const Slice& rows, const Measure& measure, std::size_t most) {
    const std::string group = axes_.empty() ? "topology" : axes_.front();
    const Layout layout = lay_out(rows, keys_without(axes_, {group}));
    std::vector<Slice> panels = rows.split_by(layout.panels);
    std::erase_if(panels, [&](const Slice& panel) { return panel.split_by(axes_).size() > most; });
    for (const Slice& panel : first_few(std::move(panels))) {
      const auto bars = bars_of(panel, {group}, layout.series, measure.key);
      add(charts::draw_bars(titled(measure.name, panel), axis_label(measure.key), bars), panel, {measure.key},
          with(layout.series, {group, "load"}));
    }
  }

  void plot_fronts(const Slice& rows, const Measure& measure) {
    if (rows.split_by({"topology"}).size() < 4) return;
    for (const Slice& panel : first_few(rows.split_by(keys_without(axes_, {"topology"})))) {
      std::vector<charts::Contender> contenders;
      for (const Slice& network : panel.having("ports").split_by({"topology"})) {
        charts::PlotPoint point = network.mean(measure.key);
        point.x = network.mean("ports").y / network.mean("terminals").y;
        point.label = network.label();
        contenders.push_back({network.split_by({"family"}).front().label(), point});
      }
      add(charts::draw_front(titled(measure.name + " against cost", panel), {"Cost (router ports per terminal)"},
                             {axis_label(measure.key)}, contenders),
          panel, {"ports", measure.key}, {"load"});
      plots_.figures.back().caption += fmt::format(" {}", charts::front_caption);
    }
  }

  void plot_histograms(const std::vector<Slice>& panels, const Measure& measure) {
    for (const Slice& panel : panels) {
      std::vector<double> values;
      std::size_t missing = 0;
      for (const Slice& run : panel.split_by(with(axes_, seed_keys))) {
        const charts::PlotPoint point = run.mean(measure.key);
        values.push_back(point.y);
        missing += point.missing;
      }
      const std::size_t bins = std::clamp(2 * std::sqrt(values.size()), 8.0, 40.0);
      add(charts::draw_histogram(titled("Distribution of the cases", panel), axis_label(measure.key), "Cases", values,
                                 bins),
          panel, {measure.key}, {"seed", "load"});
      plots_.figures.back().caption +=
          fmt::format(" Cases with a result: {} of {}.", values.size() - missing, values.size());
    }
  }

  void plot_latency() {
    if (all_.having("accepted").size() + all_.having("model_latency").size() == 0) return;
    const Layout layout = lay_out(all_, axes_);
    for (const Slice& panel : first_few(all_.split_by(layout.panels))) {
      charts::Plot plot{titled("Latency against load", panel), {axis_label("load")}, {axis_label("latency")}};
      for (const Slice& line : panel.split_by(layout.series)) add_latency_lines(plot, line);
      add(charts::draw_plot(plot), panel, {"latency", "model_latency", "throughput"}, with(layout.series, {"load"}));
    }
  }

  void add_latency_lines(charts::Plot& plot, const Slice& line) const {
    // Just short of saturation, a latency can dwarf the rest of its curve.
    constexpr double shown_multiple_of_least = 10;
    const std::size_t colour = plot.series.size();
    for (const std::string key : {"latency", "model_latency"}) {
      if (std::ranges::count(sheet_.table.columns, key, &Column::key) == 0) continue;
      const std::string engine = key == "latency" ? "simulated" : "queueing model";
      const bool is_first = plot.series.size() == colour;
      add_trace(plot, line, "load", key, line.label().empty() ? engine : line.label() + (is_first ? "" : ", " + engine),
                colour);
      const std::vector<double> latencies = line.numbers(key);
      if (latencies.empty()) continue;
      plot.y.most = std::max(plot.y.most.value_or(0), shown_multiple_of_least * std::ranges::min(latencies));
    }
    add_lp_limit(plot, line, colour);
  }

  void plot_agreement() {
    constexpr std::size_t most_dots = 2000;
    const Slice rows = all_.having("throughput").having("saturation");
    if (rows.size() < 2 || rows.size() > most_dots) return;
    charts::Plot plot{"The LP against the simulator",
                      {"Simulated saturation (flits per cycle per terminal)"},
                      {"LP throughput (flits per cycle per terminal)"}};
    for (const Slice& routing : rows.split_by({"routing", "model"})) {
      charts::Series& dots = plot.series.emplace_back(charts::Series{routing.label(), {}, charts::Series::Style::dots});
      for (const Slice& row : routing.split_by(sheet_.axes)) {
        dots.points.push_back({.x = row.mean("saturation").y, .y = row.mean("throughput").y, .label = row.label()});
      }
    }
    const double most = std::ranges::max(rows.numbers("saturation"));
    plot.series.push_back({"equal", {{0, 0}, {most, most}}, charts::Series::Style::curve});
    add(charts::draw_plot(plot), all_, {"throughput", "saturation"}, {"routing", "model", "seed"});
    plots_.figures.back().caption +=
        fmt::format(" Cases with both results, a point each: {} of {}.", rows.size(), all_.size());
  }

  const Sheet& sheet_;
  Slice all_;
  Keys axes_;  ///< Without the seed and the load.
  Plots& plots_;
};

}  // namespace

Plots plot_study(const Sheet& sheet, const Presentation& presentation) {
  Plots plots;
  plot_requests(sheet, presentation, plots);
  Plotter(Slice(sheet, presentation.labels), plots).plot();
  std::map<std::string, std::string> originals;
  for (const auto& [name, label] : presentation.labels) originals.emplace(label, name);
  for (const FigureRequest& request : presentation.figures) {
    for (const auto& [name, label] : request.labels) originals.emplace(label, name);
  }
  charts::finish_figures(plots.figures, {}, std::move(originals));
  return plots;
}

}  // namespace loadline::study
