#include "analysis/worst_case/matching.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace loadline::analysis {
namespace {

// The Hungarian method in phases. Potentials keep row + column >= weight, and only pairs where they are equal are
// matched. Each phase matches all that it can before it moves them, so the few distinct weights of hop counts and of
// regular networks need few phases.
template <class Weight>
class Hungarian {
 public:
  Hungarian(std::span<const Weight> weights, std::span<const std::uint32_t> rows,
            std::span<const std::uint32_t> columns)
      : weights_(weights),
        rows_(rows),
        columns_(columns),
        row_left_(rows.begin(), rows.end()),
        column_left_(columns.begin(), columns.end()),
        row_potential_(rows.size()),
        column_potential_(columns.size(), -infinity),
        senders_(columns.size()) {
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      const auto own = weights_of(row);
      const double most = row_potential_[row] = std::ranges::max(own);
      for (std::size_t at = 0; at < own.size(); ++at)
        column_potential_[at] = std::max(column_potential_[at], own[at] - most);
    }
    rounding_ = 1e-12 * std::ranges::max(row_potential_);
  }

  std::vector<Match> solve(const Deadline& deadline) {
    while (std::ranges::max(row_left_) > 0) {
      deadline.check();
      if (!match_more()) move_potentials();
    }
    std::vector<Match> matches;
    for (const auto& senders : senders_) matches.insert(matches.end(), senders.begin(), senders.end());
    return matches;
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  std::span<const Weight> weights_of(std::uint32_t row) const {
    return weights_.subspan(row * columns_.size(), columns_.size());
  }
  double slack(std::uint32_t row, std::uint32_t column) const {
    return row_potential_[row] + column_potential_[column] - weights_[row * columns_.size() + column];
  }

  bool match_more() {
    row_seen_.assign(rows_.size(), 0);
    column_seen_.assign(columns_.size(), 0);
    open_.clear();
    for (std::uint32_t column = 0; column < columns_.size(); ++column) {
      if (column_left_[column] > 0) open_.push_back(column);
    }
    bool matched = false;
    for (std::uint32_t row = 0; row < rows_.size(); ++row) {
      while (row_left_[row] > 0) {
        const std::uint32_t placed = place(row, row_left_[row]);
        if (placed == 0) break;
        row_left_[row] -= placed;
        matched = true;
      }
    }
    return matched;
  }

  // Finds receivers for up to `count` of the row's senders, moving others aside if need be. Returns how many.
  std::uint32_t place(std::uint32_t row, std::uint32_t count) {
    row_seen_[row] = 1;
    for (auto open = open_.begin(); open != open_.end(); ++open) {
      const std::uint32_t column = *open;
      if (slack(row, column) > rounding_) continue;
      count = std::min(count, column_left_[column]);
      column_left_[column] -= count;
      if (column_left_[column] == 0) open_.erase(open);
      return add({row, column, count});
    }
    for (std::uint32_t column = 0; column < columns_.size(); ++column) {
      if (column_seen_[column] != 0 || slack(row, column) > rounding_) continue;
      column_seen_[column] = 1;
      for (Match& other : senders_[column]) {
        const std::uint32_t moved = row_seen_[other.row] != 0 ? 0 : place(other.row, std::min(count, other.count));
        if (moved == 0) continue;
        other.count -= moved;
        std::erase_if(senders_[column], [](const Match& match) { return match.count == 0; });
        return add({row, column, moved});
      }
    }
    return 0;
  }

  std::uint32_t add(const Match& match) {
    std::vector<Match>& senders = senders_[match.column];
    const auto known = std::ranges::find(senders, match.row, &Match::row);
    if (known == senders.end()) {
      senders.push_back(match);
    } else {
      known->count += match.count;
    }
    // What stands for more than this may serve another path of the same phase.
    if (rows_[match.row] > match.count) row_seen_[match.row] = 0;
    if (columns_[match.column] > match.count) column_seen_[match.column] = 0;
    return match.count;
  }

  // Dijkstra's search by slack, from the unmatched senders to the nearest unmatched receiver.
  void move_potentials() {
    std::vector<double> row_distance(rows_.size(), infinity);
    std::vector<double> distance(columns_.size(), infinity);
    const auto reach = [&](std::uint32_t row, double at) {
      if (row_distance[row] < infinity) return;
      row_distance[row] = at;
      const auto own = weights_of(row);
      const double base = at + row_potential_[row];
      for (std::size_t column = 0; column < own.size(); ++column) {
        distance[column] = std::min(distance[column], base + column_potential_[column] - own[column]);
      }
    };
    for (std::uint32_t row = 0; row < rows_.size(); ++row) {
      if (row_left_[row] > 0) reach(row, 0);
    }
    std::vector<std::uint32_t> waiting(columns_.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    double nearest = 0;
    for (bool found = false; !found;) {
      const auto next = std::ranges::min_element(waiting, {}, [&](std::uint32_t column) { return distance[column]; });
      nearest = distance[*next];
      found = column_left_[*next] > 0;
      for (const Match& match : senders_[*next]) reach(match.row, nearest);
      *next = waiting.back();
      waiting.pop_back();
    }
    for (std::size_t row = 0; row < rows_.size(); ++row)
      row_potential_[row] -= std::max(0.0, nearest - row_distance[row]);
    for (std::size_t at = 0; at < columns_.size(); ++at) column_potential_[at] += std::max(0.0, nearest - distance[at]);
  }

  std::span<const Weight> weights_;
  std::span<const std::uint32_t> rows_, columns_;
  std::vector<std::uint32_t> row_left_, column_left_, open_;
  std::vector<double> row_potential_, column_potential_;
  std::vector<std::vector<Match>> senders_;
  std::vector<std::uint8_t> row_seen_, column_seen_;
  double rounding_ = 0;
};

}  // namespace

template <class Weight>
std::vector<Match> heaviest_matching(std::span<const Weight> weights, std::span<const std::uint32_t> rows,
                                     std::span<const std::uint32_t> columns, const Deadline& deadline) {
  return Hungarian<Weight>(weights, rows, columns).solve(deadline);
}

using MatchCounts = std::span<const std::uint32_t>;
template std::vector<Match> heaviest_matching(std::span<const double>, MatchCounts, MatchCounts, const Deadline&);
template std::vector<Match> heaviest_matching(std::span<const std::uint16_t>, MatchCounts, MatchCounts,
                                              const Deadline&);

}  // namespace loadline::analysis
