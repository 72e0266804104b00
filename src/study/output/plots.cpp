#include "study/output/plots.hpp"

#include <algorithm>
#include <cmath>

#include "report/charts/front.hpp"
#include "study/output/slices.hpp"

namespace loadline::study {
namespace {

constexpr std::size_t most_of_a_kind = 8;
constexpr std::size_t most_series = 8;
constexpr std::size_t most_bars = 64;
constexpr std::size_t least_seeds_for_histogram = 20;

struct Measure {
  std::string key;
  std::string name;

  std::string axis_label() const { return name + " (flits per cycle per terminal)"; }
};

bool has(const Keys& keys, const std::string& key) { return std::ranges::count(keys, key) > 0; }

Keys without(Keys keys, const Keys& dropped) {
  std::erase_if(keys, [&](const std::string& key) { return has(dropped, key); });
  return keys;
}

std::string titled(const std::string& title, const Slice& panel) {
  return panel.label().empty() ? title : title + ": " + panel.label();
}

charts::Axis axis_for(const std::string& key, const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  std::string label = key;
  if (key == "terminals") label = "Size (terminals)";
  if (key == "load") label = "Offered load (flits per cycle per terminal)";
  if (key == "fail_links") label = "Failed links (share of all links)";
  if (key == "fail_routers") label = "Failed routers (share of all routers)";
  return {.label = label, .log = key != "load" && least > 0 && most >= 16 * least};
}

/// One line: the mean of `y` at each `x`.
charts::Series trace(const Slice& slice, const std::string& x, const std::string& y) {
  charts::Series series{slice.label()};
  for (const Slice& at_x : slice.having(x).having(y).split_by({x})) {
    series.points.push_back(at_x.mean(y));
    series.points.back().x = at_x.numbers(x).front();
  }
  std::ranges::sort(series.points, {}, &charts::PlotPoint::x);
  return series;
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
  while (layout.series.size() > 1 && rows.split_by(layout.series, ignored).size() > most_series) {
    to_panels(layout.series.front());
  }
  return layout;
}

class Plotter {
 public:
  explicit Plotter(const Sheet& sheet)
      : sheet_(sheet), all_(sheet), axes_(without(sheet.axes, {"seed", "fail_seed", "load"})) {}

  Plots plot() && {
    plot_latency();
    plot_measure({"throughput", "Throughput"});
    plot_measure({"saturation", "Simulated saturation"});
    plot_agreement();
    return std::move(plots_);
  }

 private:
  std::vector<Slice> first_few(std::vector<Slice> panels) {
    for (; panels.size() > most_of_a_kind; panels.pop_back()) ++plots_.left_out;
    return panels;
  }

  void add_with_spread(charts::Figure figure) {
    if (has(sheet_.axes, "seed") || has(sheet_.axes, "fail_seed"))
      figure.caption = "Means over the seeds; whiskers reach the least and the most.";
    plots_.figures.push_back(std::move(figure));
  }

  void plot_measure(const Measure& measure) {
    const auto by_load = all_.having(measure.key).split_by({"load"});
    if (by_load.empty()) return;
    // The measure does not depend on the load, so one load's rows hold it all.
    const Slice rows = by_load.front().split_by({}).front();
    const std::size_t before = plots_.figures.size();
    plot_sweeps(rows, measure);
    plot_bars(rows, measure, plots_.figures.size() == before ? most_bars : most_bars / 4);
    plot_fronts(rows, measure);
    const std::vector<Slice> over_seeds = rows.split_by(axes_);
    if (rows.split_by({"seed", "fail_seed"}).size() >= least_seeds_for_histogram &&
        over_seeds.size() <= most_of_a_kind) {
      plot_histograms(over_seeds, measure);
    }
    if (plots_.figures.size() == before) plot_histograms({rows}, measure);
  }

  void plot_sweeps(const Slice& rows, const Measure& measure) {
    Keys by_family = axes_;
    std::ranges::replace(by_family, std::string("topology"), std::string("family"));
    const bool size_varies = has(axes_, "topology") && plot_sweep(rows, measure, "terminals", by_family);
    for (const std::string& axis : axes_) plot_sweep(rows, measure, axis, without(axes_, {axis}));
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
    for (const Slice& panel : first_few(swept.split_by(layout.panels, x))) {
      const std::string against = x == "terminals" ? "size" : x.starts_with("fail_") ? "failures" : x;
      charts::Plot plot{
          titled(measure.name + " against " + against, panel), axis_for(x, panel.numbers(x)), {measure.axis_label()}};
      for (const Slice& line : panel.split_by(layout.series, x)) plot.series.push_back(trace(line, x, measure.key));
      add_with_spread(charts::draw_plot(plot));
    }
    return true;
  }

  void plot_bars(const Slice& rows, const Measure& measure, std::size_t most) {
    const std::string group = axes_.empty() ? "topology" : axes_.front();
    const Layout layout = lay_out(rows, without(axes_, {group}));
    std::vector<Slice> panels = rows.split_by(layout.panels);
    std::erase_if(panels, [&](const Slice& panel) { return panel.split_by(axes_).size() > most; });
    for (const Slice& panel : first_few(std::move(panels))) {
      std::vector<charts::Bar> bars;
      for (const Slice& grouped : panel.split_by({group})) {
        for (const Slice& bar : grouped.split_by(layout.series)) {
          const charts::PlotPoint mean = bar.mean(measure.key);
          bars.push_back({grouped.label(), bar.label(), mean.y, mean.spread});
        }
      }
      add_with_spread(charts::draw_bars(titled(measure.name, panel), measure.axis_label(), bars));
    }
  }

  void plot_fronts(const Slice& rows, const Measure& measure) {
    if (rows.split_by({"topology"}).size() < 4) return;
    for (const Slice& panel : first_few(rows.split_by(without(axes_, {"topology"})))) {
      std::vector<charts::Contender> contenders;
      for (const Slice& network : panel.split_by({"topology"})) {
        charts::PlotPoint point = network.mean(measure.key);
        point.x = network.mean("ports").y / network.mean("terminals").y;
        point.label = network.label();
        contenders.push_back({network.text("family"), point});
      }
      add_with_spread(charts::draw_front(titled(measure.name + " against cost", panel),
                                         {"Cost (router ports per terminal)"}, {measure.axis_label()}, contenders));
    }
  }

  void plot_histograms(const std::vector<Slice>& panels, const Measure& measure) {
    for (const Slice& panel : panels) {
      const std::size_t bins = std::clamp(2 * std::sqrt(panel.size()), 8.0, 40.0);
      plots_.figures.push_back(charts::draw_histogram(titled("Distribution of the cases", panel), measure.axis_label(),
                                                      "Cases", panel.numbers(measure.key), bins));
    }
  }

  void plot_latency() {
    if (all_.having("latency").size() + all_.having("model_latency").size() == 0) return;
    const Layout layout = lay_out(all_, axes_);
    for (const Slice& panel : first_few(all_.split_by(layout.panels))) {
      charts::Plot plot{titled("Latency against load", panel), axis_for("load", {1}), {"Mean latency (cycles)"}};
      std::size_t colour = 0;
      for (const Slice& line : panel.split_by(layout.series)) add_latency_lines(plot, line, colour++);
      add_with_spread(charts::draw_plot(plot));
    }
  }

  static void add_latency_lines(charts::Plot& plot, const Slice& line, std::size_t colour) {
    // Past saturation, latency only measures the length of the run.
    constexpr double shown_multiple_of_least = 6;
    for (const bool modelled : {false, true}) {
      charts::Series series = trace(line, "load", modelled ? "model_latency" : "latency");
      if (series.points.empty()) continue;
      series.colour = colour;
      series.style = modelled ? charts::Series::Style::curve : charts::Series::Style::line;
      if (modelled) series.name += series.name.empty() ? "queueing model" : ", queueing model";
      if (series.name.empty()) series.name = "simulated";
      plot.y.most = std::max(plot.y.most.value_or(0), shown_multiple_of_least * series.points.front().y);
      plot.series.push_back(std::move(series));
    }
    if (line.having("throughput").size() > 0)
      plot.limits.push_back({"LP limit", line.mean("throughput").y, true, colour});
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
    plots_.figures.push_back(charts::draw_plot(plot));
  }

  const Sheet& sheet_;
  Slice all_;
  Keys axes_;  ///< Without the seed and the load.
  Plots plots_;
};

}  // namespace

Plots plot_study(const Sheet& sheet) { return Plotter(sheet).plot(); }

}  // namespace loadline::study
