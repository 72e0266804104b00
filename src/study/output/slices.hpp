#pragma once

#include "report/charts/charts.hpp"
#include "study/output/sheet.hpp"

namespace loadline::study {

using Keys = std::vector<std::string>;

/// Some rows of a sheet, which must outlive it. A column that the table lacks reads as empty.
class Slice {
 public:
  explicit Slice(const Sheet& sheet);

  /// What the rows have in common, such as "ugal, model 3".
  const std::string& label() const { return label_; }
  std::size_t size() const { return rows_.size(); }
  /// Of the first row.
  std::string text(const std::string& key) const;
  std::vector<double> numbers(const std::string& key) const;
  /// The mean as y, with the least and the most as its spread. The column must hold a number.
  charts::PlotPoint mean(const std::string& key) const;

  /// The rows that have a number under `key`.
  Slice having(const std::string& key) const;
  /// The rows that agree in `keys`, in order of appearance. `ignored` names an inner axis, such as `traffic_fraction`,
  /// in which their specs may differ. Models count as one unless the routing has them.
  std::vector<Slice> split_by(const Keys& keys, const std::string& ignored = {}) const;

 private:
  using Row = std::vector<Cell>;
  Slice(const Sheet* sheet, std::string label) : sheet_(sheet), label_(std::move(label)) {}
  const Cell& cell(const Row& row, const std::string& key) const;
  std::string label_of(const Row& row, const Keys& keys, const std::string& ignored) const;

  const Sheet* sheet_;
  std::string label_;
  std::vector<const Row*> rows_;
};

}  // namespace loadline::study
