#include "study/output/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "core/text.hpp"
#include "sim/options.hpp"

namespace loadline::study {
namespace {

double average(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

}  // namespace

bool has(const Keys& keys, const std::string& key) { return std::ranges::count(keys, key) > 0; }

Keys with(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

Keys keys_without(Keys keys, const Keys& dropped) {
  std::erase_if(keys, [&](const std::string& key) { return has(dropped, key); });
  return keys;
}

Slice::Slice(const Sheet& sheet, const TextMap& labels) : sheet_(&sheet), labels_(&labels) {
  for (const Row& row : sheet.table.rows) rows_.push_back(&row);
}

const Cell& Slice::cell(const Row& row, const std::string& key) const {
  static const Cell none;
  static const Keys of_network = {"family", "terminals", "routers", "cables", "ports"};
  const std::vector<Column>& columns = sheet_->table.columns;
  const std::size_t at = std::ranges::find(columns, key, &Column::key) - columns.begin();
  if (at == columns.size()) return none;
  if (!row[at].is_none() || !has(of_network, key)) return row[at];
  const auto built = sheet_->built_rows.find(cell_text(cell(row, "topology")));
  return built == sheet_->built_rows.end() ? none : sheet_->table.rows[built->second][at];
}

std::string Slice::text(const std::string& key) const { return cell_text(cell(*rows_.front(), key)); }

std::vector<double> Slice::numbers(const std::string& key) const {
  std::vector<double> numbers;
  for (const Row* row : rows_) {
    if (const Cell& value = cell(*row, key); value.is_number()) numbers.push_back(value.number());
  }
  return numbers;
}

bool Slice::is_saturated(const Row& row, const std::string& key) const {
  if (key == "model_latency") {
    return cell(row, key).is_none() && cell_text(cell(row, "status")) == name_of(status_choices, Status::ok);
  }
  const Cell& status = cell(row, "sim_status");
  return key.starts_with("latency") && !status.is_none() &&
         status.text() != name_of(sim::simulation_status_choices, SimulationStatus::stable) &&
         status.text() != name_of(sim::simulation_status_choices, SimulationStatus::undecided);
}

charts::PlotPoint Slice::mean(const std::string& key) const {
  charts::PlotPoint point{.y = NAN};
  std::vector<double> values;
  for (const Slice& seed : split_by(seed_keys)) {
    if (const std::vector<double> own = seed.numbers(key); !own.empty()) {
      values.push_back(average(own));
    } else if (seed.where("status", {name_of(status_choices, Status::ok)}).size() == 0) {
      ++point.missing;
    }
  }
  point.is_saturated = std::ranges::any_of(rows_, [&](const Row* row) { return is_saturated(*row, key); });
  if (values.empty() || point.is_saturated) return point;
  point.y = average(values);
  point.spread = {std::ranges::min(values), std::ranges::max(values)};
  return point;
}

std::string Slice::subject(const Keys& shows, bool with_lp) const {
  constexpr std::size_t most_listed = 4;
  static const Keys unsaid = {"seed", "run", "solver"};
  Keys parts;
  for (const Column& column : sheet_->table.columns) {
    const std::string& key = column.key;
    if (key == "status") break;
    if (has(unsaid, key) || (!with_lp && (key == "model" || key == "gap" || key == "fewest_hops"))) continue;
    Keys values;
    bool is_relabelled = false;
    for (const Slice& each : split_by({key})) {
      if (each.label().empty() || cell(*each.rows_.front(), key).is_none()) continue;
      values.push_back(charts::shortened(each.text(key)));
      is_relabelled |= labels_->contains(each.text(key));
    }
    if (values.empty() || (values.size() > 1 && has(shows, key) && (!is_relabelled || key != "topology"))) continue;
    const std::string listed = values.size() > most_listed
                                   ? fmt::format("{} to {} ({} in all)", values.front(), values.back(), values.size())
                                   : joined(values, " / ");
    const bool name_follows = key == "traffic" || key == "routing";
    parts.push_back(key == "topology" ? listed
                                      : joined(name_follows ? Keys{listed, key} : Keys{column.heading, listed}, " "));
  }
  return joined(parts, "; ");
}

std::optional<std::string> Slice::comparable(const std::string& measure) const {
  const std::string in_gbps = measure == "throughput" ? "gbps" : measure + "_gbps";
  const std::size_t with_unit = having(in_gbps).size();
  if (with_unit == 0) return measure;
  return with_unit == having(measure).size() ? std::optional(in_gbps) : std::nullopt;
}

Slice Slice::having(const std::string& key) const {
  Slice kept = *this;
  std::erase_if(kept.rows_, [&](const Row* row) { return !cell(*row, key).is_number(); });
  return kept;
}

std::vector<Slice> Slice::ascending(const std::string& key) const {
  std::vector<Slice> slices = having(key).split_by({key});
  std::ranges::sort(slices, {}, [&](const Slice& each) { return cell(*each.rows_.front(), key).number(); });
  return slices;
}

Slice Slice::where(const std::string& key, const Keys& values) const {
  Slice kept = *this;
  std::erase_if(kept.rows_, [&](const Row* row) {
    const Cell& found = cell(*row, key);
    return std::ranges::none_of(values, [&](const std::string& value) {
      return found.is_number() ? parse_number(canonical("fail-links", value)) == found.number()
                               : lower_case(value) == lower_case(cell_text(found));
    });
  });
  return kept;
}

std::string Slice::label_of(const Row& row, const Keys& keys, const std::string& ignored, const TextMap& labels) const {
  Keys parts;
  for (const std::string& key : keys) {
    if (key == "model" && !sheet_->routings_with_models.contains(cell_text(cell(row, "routing")))) continue;
    const Cell& found = cell(row, key);
    std::string value =
        std::holds_alternative<double>(found.value) ? fmt::format("{}", found.number()) : cell_text(found);
    if (ignored.starts_with(key + "_") && std::ranges::count(sheet_->inner_axes, ignored) > 0) {
      value = spec_without(value, ignored.substr(key.size() + 1));
    }
    const bool explains_itself = key == "topology" || key == "family" || key == "traffic" || key == "routing";
    const std::string name = explains_itself ? value : fmt::format("{} {}", key, value);
    const auto label = labels.contains(name) || found.is_number() ? labels.find(name) : labels.find(value);
    parts.push_back(label != labels.end() ? label->second : name);
  }
  return joined(parts);
}

std::vector<Slice> Slice::split_by(const Keys& keys, const std::string& ignored) const {
  std::vector<Slice> slices;
  std::unordered_map<std::string, std::size_t> places;
  for (const Row* row : rows_) {
    const auto [place, is_new] = places.try_emplace(label_of(*row, keys, ignored, {}), slices.size());
    if (is_new) slices.push_back({*this, label_of(*row, keys, ignored, *labels_)});
    slices[place->second].rows_.push_back(row);
  }
  return slices;
}

}  // namespace loadline::study
