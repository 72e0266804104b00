
#include <fmt/core.h>

#include <algorithm>

#include "study/output/figures.hpp"

namespace loadline::study {
namespace {

/// With more, the table keeps only the best under each condition.
constexpr std::size_t most_ranked = 16;

Cell if_finite(double value) { return std::isfinite(value) ? value : Cell(); }

std::string name_for(const Slice& slice) { return slice.label().empty() ? slice.text("topology") : slice.label(); }

std::string add_saturation_loads(Report& page, const Slice& all, const Keys& axes, const std::string& latency) {
  Table table{"saturation",
              fmt::format("Where the {} saturates (flits per cycle per terminal)",
                          latency == "latency" ? "simulation" : "queueing model"),
              {{"last_stable", "stable up to"},
               {"first_saturated", "saturated at"},
               {"lp_limit", "LP limit"},
               {"case", "case"},
               {"least_latency", "latency at the lowest load (cycles)"},
               {"missing", "runs missing"}}};
  std::vector<double> ends;
  for (const Slice& line : all.split_by(axes)) {
    const std::vector<Slice> loads = line.ascending("load");
    Cell stable;
    Cell saturated;
    std::size_t missing = 0;
    for (const Slice& at : loads) {
      const charts::PlotPoint point = at.mean(latency);
      missing += point.missing;
      if (!saturated.is_none()) continue;
      if (point.is_saturated) saturated = at.numbers("load").front();
      if (std::isfinite(point.y)) stable = at.numbers("load").front();
    }
    if (!saturated.is_none()) ends.push_back(saturated.number());
    table.rows.push_back({stable, saturated, if_finite(line.mean("throughput").y), name_for(line),
                          if_finite(loads.empty() ? NAN : loads.front().mean(latency).y),
                          missing > 0 ? missing : Cell()});
  }
  hide_empty_columns(table);
  const std::size_t curves = table.rows.size();
  page.table(std::move(table));
  if (ends.empty()) return "No load that has a result is saturated.";
  const auto [least, most] = std::ranges::minmax(ends);
  if (curves == 1) return fmt::format("The first saturated load is {}.", least);
  return fmt::format("Curves that saturate: {} of {}, the earliest at load {} and the latest at {}.", ends.size(),
                     curves, least, most);
}

std::string add_ranking(Report& page, const Slice& all, const Keys& axes, const std::string& measure) {
  const std::optional<std::string> column = all.comparable(measure);
  if (!column) {
    return "The networks are not ranked, because only some have a speed in Gb/s; add the key gbps=G to the others.";
  }
  const bool in_gbps = *column != measure;
  const Keys conditions = keys_without(axes, {"topology", "routing", "model"});
  const bool has_conditions = conditions.size() < axes.size();
  const bool keeps_all = all.split_by(axes).size() <= most_ranked;
  Table table{"ranking",
              fmt::format("{} {} ({} per terminal)", keeps_all ? "Ranked by" : "The highest", measure,
                          in_gbps ? "Gb/s" : "flits per cycle"),
              {{*column, measure},
               {"least", "least"},
               {"most", "most"},
               {"missing", "seeds missing"},
               {"case", "case"},
               {"under", "under"}}};
  std::vector<charts::PlotPoint> everything;
  for (const Slice& condition : all.split_by(has_conditions ? conditions : Keys())) {
    std::vector<charts::PlotPoint> points;
    for (const Slice& each : condition.split_by(has_conditions ? keys_without(axes, conditions) : axes)) {
      points.emplace_back(each.mean(*column)).label = name_for(each);
      // The seeds that gave no result may be the hardest, so a mean over the others is not ranked.
      if (points.back().missing > 0) points.back().y = NAN;
      if (!std::isfinite(points.back().y)) continue;
      everything.emplace_back(points.back()).label += condition.label().empty() ? "" : ", " + condition.label();
    }
    std::ranges::stable_sort(points, std::greater(),
                             [](const auto& point) { return std::isfinite(point.y) ? point.y : -1; });
    // A tie for the best is no win, so all who share it stay.
    const double tie = points.front().y * (1 - 1e-3);
    for (std::size_t at = 0; const charts::PlotPoint& point : points) {
      if (++at > (condition.label().empty() || keeps_all ? most_ranked : 1) && !(point.y >= tie && at <= most_ranked))
        break;
      const bool spreads = point.spread && point.spread->low < point.spread->high;
      table.rows.push_back({if_finite(point.y), spreads ? point.spread->low : Cell(),
                            spreads ? point.spread->high : Cell(), point.missing > 0 ? point.missing : Cell(),
                            point.label, condition.label().empty() ? Cell() : condition.label()});
    }
  }
  hide_empty_columns(table);
  page.table(std::move(table));
  if (everything.empty()) return "Nothing is ranked, because no case has a result for every seed.";
  const char* const unit = in_gbps ? " Gb/s" : "";
  const auto [least, most] = std::ranges::minmax(everything, {}, &charts::PlotPoint::y);
  if (least.y == most.y) return fmt::format("The {} is {:.3g}{}.", measure, most.y, unit);
  return fmt::format("The {} runs from {:.3g} ({}) to {:.3g}{} ({}).", measure, least.y, least.label, most.y, unit,
                     most.label);
}

}  // namespace

charts::Finding add_finding(Report& page, const Slice& all) {
  const Keys axes = keys_without(all.sheet().axes, {"seed", "fail_seed", "load"});
  charts::Finding finding{.columns = {"status", "throughput", "gbps", "saturation", "sim_status", "accepted", "latency",
                                      "model_latency", "slowdown", "upper_bound", "limited_by"}};
  finding.columns.insert(finding.columns.end(), all.sheet().axes.begin(), all.sheet().axes.end());
  if (all.has_any("accepted") || all.has_any("model_latency")) {
    finding.answer = add_saturation_loads(page, all, axes, all.has_any("accepted") ? "latency" : "model_latency");
    finding.table = "saturation";
  } else if (all.has_any("saturation") || all.has_any("throughput")) {
    finding.answer = add_ranking(page, all, axes, all.has_any("saturation") ? "saturation" : "throughput");
    finding.table = "ranking";
  }
  if (const std::size_t ok = all.where("status", {name_of(status_choices, Status::ok)}).size(); ok < all.size()) {
    finding.add(fmt::format("Cases that failed, timed out or are pending: {} of {}.", all.size() - ok, all.size()));
  }
  if (finding.answer.empty())
    finding.answer = fmt::format("All {} cases finished, but none has a throughput or a latency.", all.size());
  return finding;
}

}  // namespace loadline::study
