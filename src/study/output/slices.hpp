#pragma once

#include "report/charts/charts.hpp"
#include "study/output/sheet.hpp"

namespace loadline::study {

using Keys = std::vector<std::string>;

bool has(const Keys& keys, const std::string& key);
Keys with(Keys keys, const Keys& more);
Keys keys_without(Keys keys, const Keys& dropped);
/// The axes whose values are repeats of one experiment.
inline const Keys seed_keys = {"seed", "fail_seed"};

/// Some rows of a sheet. The sheet and the labels must outlive it. A column that the table lacks reads as empty.
class Slice {
 public:
  Slice(const Sheet& sheet, const TextMap& labels);

  const Sheet& sheet() const { return *sheet_; }
  /// What the rows have in common, such as "ugal, model 3".
  const std::string& label() const { return label_; }
  std::size_t size() const { return rows_.size(); }
  /// Of the first row.
  std::string text(const std::string& key) const;
  std::vector<double> numbers(const std::string& key) const;
  /// The mean over the seeds as y, from their least to their most, and how many of them gave no result. A latency is
  /// saturated if it is with any seed.
  charts::PlotPoint mean(const std::string& key) const;
  /// The networks, traffic, routings and models of the rows. Those that vary are left to the figure if it `shows` them.
  std::string subject(const Keys& shows, bool with_lp) const;

  /// The column in which these rows' `throughput` or `saturation` can be compared: the one in Gb/s if every network has
  /// a unit, and `measure` itself if none has. Empty for a mixture.
  std::optional<std::string> comparable(const std::string& measure) const;

  /// The rows that have a number under `key`.
  Slice having(const std::string& key) const;
  bool has_any(const std::string& key) const { return having(key).size() > 0; }
  bool varies(const std::string& key) const { return split_by({key}).size() > 1; }
  /// The rows that have each number under `key`, from the lowest.
  std::vector<Slice> ascending(const std::string& key) const;
  /// The rows that have one of `values` there.
  Slice where(const std::string& key, const Keys& values) const;
  /// The rows that agree in `keys`, in order of appearance. `ignored` names an inner axis, such as `traffic_fraction`,
  /// in which their specs may differ. Models count as one unless the routing has them.
  std::vector<Slice> split_by(const Keys& keys, const std::string& ignored = {}) const;

 private:
  using Row = std::vector<Cell>;
  Slice(const Slice& whole, std::string label)
      : sheet_(whole.sheet_), labels_(whole.labels_), label_(std::move(label)) {}
  const Cell& cell(const Row& row, const std::string& key) const;
  std::string label_of(const Row& row, const Keys& keys, const std::string& ignored, const TextMap& labels) const;
  bool is_saturated(const Row& row, const std::string& key) const;

  const Sheet* sheet_;
  const TextMap* labels_;
  std::string label_;
  std::vector<const Row*> rows_;
};

}  // namespace loadline::study
