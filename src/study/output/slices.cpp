#include "study/output/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/text.hpp"

namespace loadline::study {
Slice::Slice(const Sheet& sheet) : sheet_(&sheet) {
  for (const Row& row : sheet.table.rows) rows_.push_back(&row);
}

const Cell& Slice::cell(const Row& row, const std::string& key) const {
  static const Cell none;
  const auto column = std::ranges::find(sheet_->table.columns, key, &Column::key);
  return column == sheet_->table.columns.end() ? none : row[column - sheet_->table.columns.begin()];
}

std::string Slice::text(const std::string& key) const { return cell_text(cell(*rows_.front(), key)); }

std::vector<double> Slice::numbers(const std::string& key) const {
  std::vector<double> numbers;
  const Slice kept = having(key);
  for (const Row* row : kept.rows_) numbers.push_back(cell(*row, key).number());
  return numbers;
}

charts::PlotPoint Slice::mean(const std::string& key) const {
  const std::vector<double> values = numbers(key);
  const auto [least, most] = std::ranges::minmax(values);
  return {.y = std::accumulate(values.begin(), values.end(), 0.0) / values.size(),
          .spread = charts::Spread{least, most}};
}

Slice Slice::having(const std::string& key) const {
  Slice kept = *this;
  std::erase_if(kept.rows_, [&](const Row* row) {
    const auto& value = cell(*row, key).value;
    return !std::holds_alternative<double>(value) && !std::holds_alternative<std::int64_t>(value);
  });
  return kept;
}

std::string Slice::label_of(const Row& row, const Keys& keys, const std::string& ignored) const {
  Keys parts;
  for (const std::string& key : keys) {
    if (key == "model" && !sheet_->routings_with_models.contains(cell_text(cell(row, "routing")))) continue;
    const std::string value = cell_text(cell(row, key));
    if (ignored.starts_with(key + "_")) {
      parts.push_back(spec_without(value, ignored.substr(key.size() + 1)));
    } else {
      const bool explains_itself = key == "topology" || key == "family" || key == "traffic" || key == "routing";
      parts.push_back(explains_itself ? value : fmt::format("{} {}", key, value));
    }
  }
  return joined(parts);
}

std::vector<Slice> Slice::split_by(const Keys& keys, const std::string& ignored) const {
  std::vector<Slice> slices;
  std::unordered_map<std::string, std::size_t> places;
  for (const Row* row : rows_) {
    const auto [place, is_new] = places.try_emplace(label_of(*row, keys, ignored), slices.size());
    if (is_new) slices.push_back({sheet_, place->first});
    slices[place->second].rows_.push_back(row);
  }
  return slices;
}

}  // namespace loadline::study
