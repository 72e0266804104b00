#include "study/output/slices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/text.hpp"
#include "study/output/sheet.hpp"

namespace loadline::study {
namespace {

std::optional<double> number_in(const Cell& cell) {
  if (const auto* whole = std::get_if<std::int64_t>(&cell.value)) return *whole;
  if (const auto* number = std::get_if<double>(&cell.value)) return *number;
  return std::nullopt;
}

}  // namespace

Slice::Slice(const Table& table) : table_(&table) {
  for (const Row& row : table.rows) rows_.push_back(&row);
}

const Cell& Slice::cell(const Row& row, const std::string& key) const {
  static const Cell none;
  const auto column = std::ranges::find(table_->columns, key, &Column::key);
  return column == table_->columns.end() ? none : row[column - table_->columns.begin()];
}

std::string Slice::text(const std::string& key) const { return cell_text(cell(*rows_.front(), key)); }

std::vector<double> Slice::numbers(const std::string& key) const {
  std::vector<double> numbers;
  for (const Row* row : rows_) {
    if (const auto number = number_in(cell(*row, key))) numbers.push_back(*number);
  }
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
  std::erase_if(kept.rows_, [&](const Row* row) { return !number_in(cell(*row, key)); });
  return kept;
}

std::string Slice::label_of(const Row& row, const Keys& keys, const std::string& ignored) const {
  Keys parts;
  for (const std::string& key : keys) {
    if (key == "model" && cell_text(cell(row, "routing")) != "ugal") continue;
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
    if (is_new) slices.push_back({table_, place->first});
    slices[place->second].rows_.push_back(row);
  }
  return slices;
}

}  // namespace loadline::study
