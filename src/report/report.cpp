#include "loadline/report.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loadline {
namespace {

template <class Kind>
const Kind* find_item(std::span<const Report::Item> items, std::string_view key) {
  for (const Report::Item& item : items) {
    if (const auto* one = std::get_if<Kind>(&item); one != nullptr && one->key == key) return one;
  }
  return nullptr;
}

template <class Kind>
const Kind& item_at(std::span<const Report::Item> items, std::string_view key) {
  if (const Kind* found = find_item<Kind>(items, key)) return *found;
  throw std::out_of_range(fmt::format("the report has no '{}' of that kind", key));
}

}  // namespace

const Cell& Table::at(std::size_t row, std::string_view column) const {
  return rows.at(row).at(std::ranges::find(columns, column, &Column::key) - columns.begin());
}

std::string Table::title_over(std::size_t rows_visible) const {
  const std::size_t visible = std::min(rows_visible, rows.size());
  const std::size_t all = rows.size() + rows_dropped;
  return visible < all && !title.empty() ? fmt::format("{} ({} of {})", title, visible, all) : title;
}

Report& Report::field(std::string key, std::string label, Cell value, std::string unit) {
  items_.emplace_back(Field{std::move(key), std::move(label), std::move(value), std::move(unit)});
  return *this;
}

Report& Report::listing(std::string key, std::string label, std::string lines) {
  items_.emplace_back(Field{std::move(key), std::move(label), std::move(lines), {}, true});
  return *this;
}

Report& Report::table(Table table) {
  items_.emplace_back(std::move(table));
  return *this;
}

Report& Report::note(std::string_view sentence) {
  items_.emplace_back(spelled(sentence));
  return *this;
}

Report& Report::notes(std::span<const std::string> sentences) {
  for (const std::string& sentence : sentences) note(sentence);
  return *this;
}

Report& Report::stopped_if(bool stopped) {
  if (stopped) outcome = Outcome::stopped;
  return *this;
}

bool Report::has(std::string_view key) const {
  return find_item<Field>(items_, key) != nullptr || find_item<Table>(items_, key) != nullptr;
}

const Cell& Report::at(std::string_view key) const { return item_at<Field>(items_, key).value; }

const Table& Report::table_at(std::string_view key) const { return item_at<Table>(items_, key); }

std::vector<std::string> Report::notes() const {
  std::vector<std::string> sentences;
  for (const Item& item : items_) {
    if (const auto* sentence = std::get_if<std::string>(&item)) sentences.push_back(*sentence);
  }
  return sentences;
}

}  // namespace loadline
