#include "lp/symmetry.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace loadline::lp {
namespace {

using Colours = std::vector<std::uint64_t>;

/// Hashes a value into a colour. It rounds off the low bits, so sums that differ only by rounding get one colour.
std::uint64_t refined(std::uint64_t colour, double value) {
  constexpr int ignored_bits = 26;
  return mixed(colour + mixed((std::bit_cast<std::uint64_t>(value) + (1U << (ignored_bits - 1))) >> ignored_bits));
}

double value_of(std::uint64_t colour) { return 1 + static_cast<double>(colour >> 11) * 0x1p-53; }

/// Numbers the colours in order of appearance, and returns how many there are. It gives up once they pass `most`.
std::size_t number_colours(const Colours& colours, std::size_t most, std::vector<std::uint32_t>& numbers) {
  std::unordered_map<std::uint64_t, std::uint32_t> seen;
  numbers.resize(colours.size());
  for (std::size_t at = 0; at < colours.size() && seen.size() <= most; ++at) {
    numbers[at] = seen.try_emplace(colours[at], seen.size()).first->second;
  }
  return seen.size();
}

}  // namespace

std::optional<Partition> find_symmetry(Program& program, const Deadline& deadline) {
  constexpr std::size_t most_rounds = 24;
  const std::size_t most_rows = std::min<std::size_t>(program.rows() / 8, 4000);
  const auto first = program.first();
  Colours rows(program.rows());
  Colours groups(program.groups());
  Colours columns(program.columns());
  std::vector<double> by_row(program.rows());
  std::vector<double> by_column(program.columns());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = refined(0, program.capacities()[row]);
  for (std::size_t row = 0; row < program.fixed_loads.size(); ++row)
    rows[row] = refined(rows[row], 1 + program.fixed_loads[row]);
  for (std::size_t group = 0; group < groups.size(); ++group) groups[group] = refined(0, program.rates()[group]);

  Partition partition;
  std::size_t row_classes = number_colours(rows, most_rows, partition.rows);
  for (std::size_t round = 0, before = 0; row_classes != before; ++round) {
    if (row_classes > most_rows || round == most_rounds || deadline.should_stop()) return std::nullopt;
    std::ranges::transform(rows, by_row.begin(), value_of);
    program.price(by_row, by_column);
    parallel_pieces(groups.size(), 1 << 12, [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) {
        for (std::size_t at = first[group]; at < first[group + 1]; ++at) {
          groups[group] += columns[at] = refined(columns[at], by_column[at]);
        }
        for (std::size_t at = first[group]; at < first[group + 1]; ++at) {
          columns[at] = mixed(columns[at] ^ groups[group]);
          by_column[at] = value_of(columns[at]);
        }
      }
    });
    program.load(by_column, by_row);
    // Adding 1 hides the rounding noise on rows that nothing loads.
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = refined(rows[row], 1 + by_row[row]);
    before = std::exchange(row_classes, number_colours(rows, most_rows, partition.rows));
  }
  const auto affordable = static_cast<std::size_t>(2e8 / program.expanded_size() * static_cast<double>(groups.size()));
  const std::size_t most_groups = std::min(affordable, groups.size() / 4);
  if (number_colours(groups, most_groups, partition.groups) > most_groups) return std::nullopt;
  number_colours(columns, columns.size(), partition.columns);
  return partition;
}

Quotient::Quotient(const Program& whole, Partition partition)
    : partition_(std::move(partition)), program_(build(whole)) {}

Program Quotient::build(const Program& whole) {
  std::vector<double> capacities(std::ranges::max(partition_.rows) + 1);
  for (std::size_t row = 0; row < whole.rows(); ++row) capacities[partition_.rows[row]] += whole.capacities()[row];
  std::vector<double> rates;
  std::vector<std::size_t> examples;
  for (std::size_t group = 0; group < whole.groups(); ++group) {
    if (partition_.groups[group] == rates.size()) {
      rates.push_back(0);
      examples.push_back(group);
    }
    rates[partition_.groups[group]] += whole.rates()[group];
  }

  std::vector<std::vector<Column>> expanded(examples.size());
  parallel_for(examples.size(), [&](std::size_t index) {
    expanded[index] = whole.expand(examples[index]);
    for (Column& column : expanded[index]) {
      for (Entry& entry : column) entry.row = partition_.rows[entry.row];
      merge_entries(column);
      column.shrink_to_fit();
    }
  });
  SparseColumns sparse;
  images_.resize(std::ranges::max(partition_.columns) + 1);
  for (std::size_t index = 0; index < examples.size(); ++index) {
    for (std::size_t position = 0; position < expanded[index].size(); ++position) {
      Image& image = images_[partition_.columns[whole.first()[examples[index]] + position]];
      if (image.copies++ > 0) continue;
      image.column = sparse.columns();
      sparse.add_column(expanded[index][position]);
    }
    sparse.end_group();
  }
  Program quotient(std::move(capacities), std::move(rates), std::move(sparse));
  quotient.fixed_loads.resize(whole.fixed_loads.empty() ? 0 : quotient.rows());
  for (std::size_t row = 0; row < whole.fixed_loads.size(); ++row)
    quotient.fixed_loads[partition_.rows[row]] += whole.fixed_loads[row];
  return quotient;
}

Point Quotient::lift(const Point& point) const {
  Point lifted;
  lifted.shares.reserve(partition_.columns.size());
  for (const std::uint32_t number : partition_.columns) {
    const Image& image = images_[number];
    lifted.shares.push_back(image.copies == 0 ? 0 : point.shares[image.column] / image.copies);
  }
  for (const std::uint32_t number : partition_.rows) lifted.prices.push_back(point.prices[number]);
  return lifted;
}

}  // namespace loadline::lp
