#include "lp/simplex.hpp"

#include <ClpSimplex.hpp>
#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "lp/certificate.hpp"
#include "lp/clp_run.hpp"

namespace loadline::lp {
namespace {

constexpr double tolerance = clp_tolerance;
// CLP starts with the rows within 2% of the fullest, and the columns within 1% of their group's cheapest. An unneeded
// row or column costs far less than another round of adding them.
constexpr double nearly_full = 0.02;
constexpr double near_cheapest = 0.01;

/// The restricted master problem: the rows and columns that CLP has been given so far.
///
/// Each group has one key column, which CLP does not see. The shares of its other columns are CLP's variables, and the
/// key's share is 1 minus their sum. So a group with one column adds nothing to the LP. With two it adds one
/// variable between 0 and 1. With three or more it also needs a row that limits the sum of its variables.
class RestrictedMaster {
 public:
  RestrictedMaster(Program& program, Point start, const SimplexOptions& options, const Deadline& deadline)
      : program_(program), options_(options), deadline_(deadline), point_(std::move(start)), groups_(program.groups()) {
    const std::vector<double> loads = loads_of(program, point_.shares);
    unit_ = options.ceiling.value_or(max_utilisation_of(loads, program.capacities()));
    for (std::uint32_t row = 0; row < options.widened_by.size(); ++row) {
      widenings_.resize(std::max<std::size_t>(widenings_.size(), options.widened_by[row] + 1));
      widenings_[options.widened_by[row]].rows.push_back(row);
    }
    choose_keys();
    add_starting_variables();
    row_status_.assign(program.rows(), absent);
    for (std::size_t row = 0; row < program.rows(); ++row) {
      if (options.whole || relative_utilisation(loads, row) > 1 - nearly_full) row_status_[row] = ClpSimplex::basic;
    }
  }

  Point solve() && {
    for (Method method = options_.whole && !minimises_load() ? Method::dual : Method::from_values;
         solve_present(method);) {
      if (add_overloaded_rows()) {
        method = Method::dual;
      } else if (add_cheaper_columns()) {
        method = Method::primal;
      } else {
        break;
      }
    }
    return std::move(point_);
  }

 private:
  using Method = ClpMethod;
  /// CLP's status `isFree` is borrowed to mark what is not yet in CLP's problem.
  static constexpr auto absent = ClpSimplex::isFree;

  struct Variable {
    std::uint32_t position = 0;  ///< Among its group's columns.
    Column difference;           ///< Its loads minus the key's.
    ClpSimplex::Status status = ClpSimplex::atLowerBound;
  };
  struct Group {
    std::uint32_t key = 0;
    ClpSimplex::Status status = ClpSimplex::basic;
    std::vector<Variable> variables;
  };
  /// A variable that adds capacity to some rows.
  struct Widening {
    std::vector<std::uint32_t> rows;
    ClpSimplex::Status status = ClpSimplex::atLowerBound;
    double added = 0;
  };
  struct Candidate {
    std::uint32_t group = 0;
    std::uint32_t position = 0;
  };

  bool minimises_load() const { return options_.ceiling && widenings_.empty(); }
  double relative_utilisation(std::span<const double> loads, std::size_t row) const {
    return loads[row] / (program_.capacities()[row] * unit_);
  }
  std::span<double> shares_of(std::size_t group) {
    const auto first = program_.first();
    return {point_.shares.data() + first[group], first[group + 1] - first[group]};
  }

  // The key is the first column whose share is not tiny. A group's sparsest columns come first, so this keeps each
  // `Variable::difference` sparse.
  void choose_keys() {
    std::vector<double> on_keys(program_.columns());
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const auto shares = shares_of(group);
      const double enough = 0.01 * std::ranges::max(shares);
      groups_[group].key = std::ranges::find_if(shares, [&](double share) { return share >= enough; }) - shares.begin();
      on_keys[program_.first()[group] + groups_[group].key] = 1;
    }
    key_loads_ = loads_of(program_, on_keys);
  }

  void add_starting_variables() {
    std::vector<double> costs(program_.columns());
    program_.price(point_.prices, costs);
    std::vector<Candidate> candidates;
    for (std::uint32_t group = 0; group < groups_.size(); ++group) {
      const auto shares = shares_of(group);
      const auto own = std::span(costs).subspan(program_.first()[group], shares.size());
      const double near = std::ranges::min(own) * (1 + near_cheapest);
      for (std::uint32_t at = 0; at < shares.size(); ++at) {
        if (at != groups_[group].key && (options_.whole || shares[at] > 0 || own[at] < near)) {
          candidates.push_back({group, at});
        }
      }
    }
    add_variables(candidates);
  }

  /// `candidates` ascend by group.
  void add_variables(const std::vector<Candidate>& candidates) {
    parallel_pieces(candidates.size(), 16, [&](std::size_t begin, std::size_t end) {
      // A group belongs to the piece that holds its first candidate.
      while (begin > 0 && begin < end && candidates[begin].group == candidates[begin - 1].group) ++begin;
      for (std::size_t at = begin; at < end && !deadline_.should_stop();) {
        const std::uint32_t index = candidates[at].group;
        const std::vector<Column> columns = program_.expand(index);
        for (; at < candidates.size() && candidates[at].group == index; ++at) {
          Column difference = columns[candidates[at].position];
          for (const Entry& entry : columns[groups_[index].key]) difference.push_back({entry.row, -entry.times});
          merge_entries(difference);
          groups_[index].variables.push_back({candidates[at].position, std::move(difference)});
        }
      }
    });
  }

  /// CLP's rows are the program's chosen rows, and then one for each group with several variables. Its columns are the
  /// maximum utilisation, the groups' variables, and the widenings.
  void load_problem(ClpSimplex& clp, std::vector<int>& row_index) {
    std::vector<double> row_upper;
    std::vector<int> indices;
    std::vector<double> values;
    row_index.assign(program_.rows(), -1);
    for (std::size_t row = 0; row < program_.rows(); ++row) {
      if (row_status_[row] == absent) continue;
      indices.push_back(row_index[row] = static_cast<int>(row_upper.size()));
      values.push_back(-1);
      row_upper.push_back(-relative_utilisation(key_loads_, row));
    }
    // The objective is scaled so that a typical price is near 1, well clear of CLP's tolerance.
    std::vector<double> objective{options_.ceiling ? 0.0 : static_cast<double>(program_.rows())};
    std::vector<CoinBigIndex> starts{0, static_cast<CoinBigIndex>(values.size())};
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const bool has_own_row = groups_[index].variables.size() > 1;
      const double scale = program_.rates()[index] / unit_;
      for (const Variable& variable : groups_[index].variables) {
        double added_load = 0;
        for (const Entry& entry : variable.difference) {
          added_load += entry.times;
          if (row_index[entry.row] < 0 || std::abs(entry.times) < 1e-13) continue;
          indices.push_back(row_index[entry.row]);
          values.push_back(entry.times * scale / program_.capacities()[entry.row]);
        }
        if (has_own_row) {
          indices.push_back(static_cast<int>(row_upper.size()));
          values.push_back(1);
        }
        starts.push_back(static_cast<CoinBigIndex>(values.size()));
        objective.push_back(minimises_load() ? added_load * scale : 0);
      }
      if (has_own_row) row_upper.push_back(1);
    }
    std::vector<double> upper(objective.size(), 1);
    for (const Widening& widening : widenings_) {
      for (const std::uint32_t row : widening.rows) {
        indices.push_back(row_index[row]);
        values.push_back(-1 / program_.capacities()[row]);
      }
      starts.push_back(static_cast<CoinBigIndex>(values.size()));
      objective.push_back(1);
      upper.push_back(COIN_DBL_MAX);
    }
    std::vector<double> lower(objective.size(), 0);
    lower[0] = options_.ceiling ? 1 : 0;
    upper[0] = options_.ceiling ? 1 : COIN_DBL_MAX;
    clp.loadProblem(static_cast<int>(objective.size()), static_cast<int>(row_upper.size()), starts.data(),
                    indices.data(), values.data(), lower.data(), upper.data(), objective.data(), nullptr,
                    row_upper.data());
  }

  /// Calls `on_row(index, status)` and `on_column(index, status, share)` in the order of `load_problem`.
  template <class OnRow, class OnColumn>
  void visit(const OnRow& on_row, const OnColumn& on_column) {
    int row = 0;
    int column = 0;
    for (ClpSimplex::Status& status : row_status_) {
      if (status != absent) on_row(row++, status);
    }
    on_column(column++, utilisation_status_, max_utilisation_);
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      Group& group = groups_[index];
      for (Variable& variable : group.variables)
        on_column(column++, variable.status, shares_of(index)[variable.position]);
      if (group.variables.size() > 1) on_row(row++, group.status);
    }
    for (Widening& widening : widenings_) on_column(column++, widening.status, widening.added);
  }

  /// Returns whether it reached the optimum of the present rows and columns.
  bool solve_present(Method method) {
    if (deadline_.should_stop()) return false;
    const auto model = std::make_shared<ClpSimplex>();
    ClpSimplex& clp = *model;
    clp.setLogLevel(0);
    std::vector<int> row_index;
    load_problem(clp, row_index);
    clp.createStatus();
    visit([&](int row, auto status) { clp.setRowStatus(row, status); },
          [&](int column, auto status, double value) {
            clp.setColumnStatus(column, status);
            if (method == Method::from_values || status != ClpSimplex::atLowerBound)
              clp.primalColumnSolution()[column] = value;
            if (method == Method::from_values && status == ClpSimplex::atLowerBound && value > 0)
              clp.setColumnStatus(column, ClpSimplex::superBasic);
          });
    if (!run_to_optimum(model, method, deadline_)) return false;
    read_solution(clp, row_index);
    return true;
  }

  void read_solution(const ClpSimplex& clp, const std::vector<int>& row_index) {
    std::ranges::fill(point_.shares, 0.0);
    visit([&](int row, auto& status) { status = clp.getRowStatus(row); },
          [&](int column, auto& status, double& value) {
            status = clp.getColumnStatus(column);
            value = clp.primalColumnSolution()[column];
          });
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      const auto shares = shares_of(index);
      shares[groups_[index].key] = 1 - std::accumulate(shares.begin(), shares.end(), 0.0);
    }
    for (std::size_t row = 0; row < program_.rows(); ++row) {
      const double dual = row_index[row] < 0 ? 0 : std::max(0.0, -clp.dualRowSolution()[row_index[row]]);
      point_.prices[row] = dual / program_.capacities()[row] + (minimises_load() ? 1 : 0);
    }
  }

  bool add_overloaded_rows() {
    const std::vector<double> loads = loads_of(program_, point_.shares);
    double fullest_absent = 0;
    for (std::size_t row = 0; row < loads.size(); ++row) {
      if (row_status_[row] == absent) fullest_absent = std::max(fullest_absent, relative_utilisation(loads, row));
    }
    if (fullest_absent <= max_utilisation_ * (1 + tolerance)) return false;
    // Nearly full rows are added too, which saves rounds.
    for (std::size_t row = 0; row < loads.size(); ++row) {
      if (row_status_[row] == absent && relative_utilisation(loads, row) > 0.99 * max_utilisation_)
        row_status_[row] = ClpSimplex::basic;
    }
    return true;
  }

  bool add_cheaper_columns() {
    std::vector<double>* const kept[] = {&point_.shares};
    if (program_.generates()) program_.generate_columns(point_.prices, kept, false);
    std::vector<double> costs(program_.columns());
    program_.price(point_.prices, costs);
    const double noise = 1e-12 * std::ranges::max(point_.prices);
    std::vector<Candidate> candidates;
    for (std::uint32_t index = 0; index < groups_.size(); ++index) {
      const auto own = std::span(costs).subspan(program_.first()[index], shares_of(index).size());
      double present = own[groups_[index].key];
      for (const Variable& variable : groups_[index].variables) present = std::min(present, own[variable.position]);
      const auto cheapest = std::ranges::min_element(own);
      if (*cheapest < present * (1 - tolerance) - noise) {
        candidates.push_back({index, static_cast<std::uint32_t>(cheapest - own.begin())});
      }
    }
    add_variables(candidates);
    return !candidates.empty();
  }

  Program& program_;
  SimplexOptions options_;
  const Deadline& deadline_;
  Point point_;
  std::vector<Group> groups_;
  std::vector<Widening> widenings_;
  std::vector<ClpSimplex::Status> row_status_;
  std::vector<double> key_loads_;
  double unit_ = 1;  ///< CLP measures load over capacity in this unit, so that the maximum utilisation is near 1.
  double max_utilisation_ = 1;
  ClpSimplex::Status utilisation_status_ = ClpSimplex::atLowerBound;
};

}  // namespace

bool has_simplex() { return true; }

Point solve_by_simplex(Program& program, const Point& start, const SimplexOptions& options, const Deadline& deadline) {
  return RestrictedMaster(program, start, options, deadline).solve();
}

}  // namespace loadline::lp
