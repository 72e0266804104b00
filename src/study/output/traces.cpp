#include "study/output/traces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace loadline::study {

std::string_view engine_of(const std::string& key) {
  const ResultField* field = result_named(key);
  if (field == nullptr) return {};
  return key == "throughput" ? "lp" : field->engine.substr(0, field->engine.find(' '));
}

std::string axis_label(const std::string& key) {
  if (const ResultField* field = result_named(key); field != nullptr && !field->axis.empty()) return field->axis;
  static const TextMap labels{
      {"load", "Offered load (flits per cycle per terminal)"},
      {"fail_links", "Failed links (share of all links)"},
      {"fail_routers", "Failed routers (share of all routers)"},
      {"packet_flits", "Packet (flits)"},
      {"buffer_flits", "Buffer (flits for each VC)"},
      {"link_latency", "Link latency (cycles)"},
      {"bias", "Bias (flits)"},
  };
  return labels.contains(key) ? labels.at(key) : key;
}

std::string titled(const std::string& title, const Slice& panel) {
  return panel.label().empty() || title.empty() ? title + panel.label() : title + ": " + panel.label();
}

std::size_t add_trace(charts::Plot& plot, const Slice& line, const std::string& x, const std::string& y,
                      const std::string& name, std::optional<std::size_t> colour) {
  charts::Series series{.name = name, .colour = colour.value_or(plot.series.size())};
  if (y == "model_latency") series.style = charts::Series::Style::curve;
  for (const Slice& at_x : line.having(x).split_by({x})) {
    series.points.push_back(at_x.mean(y));
    series.points.back().x = at_x.numbers(x).front();
  }
  std::ranges::sort(series.points, {}, &charts::PlotPoint::x);
  // Only more load is sure to stay saturated. On any other axis the line goes on after a gap.
  for (charts::PlotPoint& point : series.points) {
    if (!point.is_saturated || x == "load") continue;
    plot.series.push_back({"", {point}, series.style, series.colour});
    point.is_saturated = false;
  }
  const auto own = std::ranges::find_if(
      plot.series, [&](const charts::Series& other) { return other.colour == series.colour && other.name.empty(); });
  return *plot.series.insert(own, std::move(series))->colour;
}

void add_lp_limit(charts::Plot& plot, const Slice& line, std::size_t colour) {
  if (line.having("throughput").size() > 0)
    plot.limits.push_back({"LP limit", line.mean("throughput").y, true, colour});
}

std::vector<charts::Bar> bars_of(const Slice& panel, const Keys& groups, const Keys& series, const std::string& y) {
  std::vector<charts::Bar> bars;
  for (const Slice& group : panel.split_by(groups)) {
    for (const Slice& bar : group.split_by(series)) {
      const charts::PlotPoint mean = bar.mean(y);
      bars.push_back({group.label(), bar.label(), mean.y, mean.spread, mean.missing, mean.is_saturated});
    }
  }
  return bars;
}

charts::Figure described(charts::Figure figure, const Slice& panel, const Keys& drawn, const Keys& shows) {
  static const TextMap engine_names{
      {"lp", "the LP"}, {"simulate", "flit-level simulation"}, {"latency", "the queueing model"}};
  Keys engines;
  std::size_t unplaced = 0;
  for (const std::string& key : drawn) {
    const auto engine = engine_names.find(engine_of(key));
    if (engine == engine_names.end()) unplaced = std::max(unplaced, panel.size() - panel.having(key).size());
    if (engine == engine_names.end() || panel.having(key).size() == 0 || has(engines, engine->second)) continue;
    engines.push_back(engine->second);
  }
  figure.subject = panel.subject(shows, has(engines, engine_names.at("lp")));
  const bool simulates = has(engines, engine_names.at("simulate")) || has(engines, engine_names.at("latency"));
  if (simulates && panel.text("router") == cell_text({})) figure.subject += "; router " + CaseKey().value("router");
  Keys sentences;
  if (engines.size() > 2) engines = {engines[0] + ", " + engines[1], engines[2]};
  if (!engines.empty()) sentences.push_back(fmt::format("From {}.", joined(engines, " and ")));
  const std::size_t seeds = panel.split_by(seed_keys).size();
  if (seeds > 1 && !has(shows, "seed")) {
    sentences.push_back(fmt::format("Means over {} seeds; whiskers reach the least and the most.", seeds));
  }
  if (unplaced > 0) sentences.push_back(fmt::format("Cases with no place on these axes: {}.", unplaced));
  figure.caption = joined(sentences, " ");
  return figure;
}

}  // namespace loadline::study
