// A cutting-plane method. The factors that a network can carry together form a convex set, and the prices of any solve
// give a plane that bounds that set. So it finds the max-min fair factors under the planes known so far, solves the LP
// at those factors, adds the new plane, and repeats until the network carries the factors.
#include "analysis/rates/job_rates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/rates/filling.hpp"
#include "core/error.hpp"
#include "loadline/throughput_problem.hpp"
#include "routing/algorithm.hpp"
#include "traffic/router_traffic.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::analysis {
namespace {

struct JobParameters {
  double exact_gap = 1e-6;  ///< Used in place of a gap of 0, to stay clear of CLP's tolerances.
  // The gap is shared between each solve, and the small costs that are dropped from a plane. Inexact prices put a
  // little on channels that limit nobody, and that must not hold a job back.
  double solve_share = 1.0 / 3;
  double noise_share = 0.5;
  std::size_t most_solves_a_job = 40;
  std::size_t most_flows_followed = 2000000;
  std::size_t most_channels_tried = 24;
  std::size_t most_channels_kept = 1000;
};
constexpr JobParameters sharing;

/// A constraint on the jobs' factors: the sum of factor times cost is at most 1.
struct Plane {
  std::vector<double> costs;  ///< By job.
  std::vector<ChannelId> channels;
};

class JobSolver {
 public:
  JobSolver(const Topology& topology, std::span<const traffic::PlacedJob> jobs, const ThroughputOptions& options,
            const Deadline& deadline)
      : topology_(topology),
        jobs_(jobs),
        is_oblivious_(options.routing.algorithm().is_oblivious()),
        gap_(std::max(options.gap, sharing.exact_gap)),
        deadline_(deadline),
        problem_(topology, jobs.front().demand, options_of_each_solve(options)),
        result_{std::vector<JobRate>(jobs.size())} {}

  JobRates solve() && {
    result_.stopped = !run_until_stopped(deadline_, [&] {
      for (std::size_t job = 0; job < jobs_.size(); ++job) solve_alone(job);
      require_fixed_loads_carried();
      is_oblivious_ ? bound_by_channels() : bound_by_prices();
      conclude();
    });
    return std::move(result_);
  }

 private:
  static ThroughputOptions options_of_each_solve(ThroughputOptions options) {
    options.gap *= sharing.solve_share;
    options.fewest_hops = false;
    options.keep_splits = true;
    return options;
  }

  /// Nothing here depends on how far the fabric could go beyond the terminals' limit, so the solve stops there.
  Throughput solved(const Demand& demand, bool with_splits = false) {
    deadline_.progress(fmt::format("solve {}", ++result_.solves));
    RunControl control = deadline_.remaining();
    control.progress = nullptr;
    problem_.set_demand(demand);
    Throughput found = problem_.solve(
        {.stop_if_above = traffic::terminal_limit(topology_, demand).throughput, .bounds_only = !with_splits}, control);
    if (found.stopped) throw Stopped();
    for (const std::string& note : found.notes) {
      if (std::ranges::count(result_.notes, note) == 0) result_.notes.push_back(note);
    }
    return found;
  }

  void solve_alone(std::size_t job) {
    Throughput alone = solved(jobs_[job].demand);
    result_.jobs[job].alone = alone.throughput;
    alone.prices = {};
    if (!is_oblivious_) alone.loads = {};
    const double load = jobs_[job].load.value_or(0);
    if (load > alone.throughput * (1 + gap_ * sharing.solve_share)) {
      refuse("job {} ({}): a load of {:.6g} cannot be carried, even alone; the most that can is {:.6g}", job + 1,
             jobs_[job].spec, load, alone.throughput);
    }
    alone_.push_back(std::move(alone));
  }

  /// The fixed loads, and `factor` for every other job.
  std::vector<double> factors_at(double factor) const {
    std::vector<double> factors;
    for (const traffic::PlacedJob& job : jobs_) factors.push_back(job.load.value_or(factor));
    return factors;
  }

  void require_fixed_loads_carried() {
    const std::vector<double> loads = factors_at(0);
    if (std::ranges::count_if(loads, [](double load) { return load > 0; }) < 2) return;
    const double share = solved(traffic::mixed_demand(jobs_, loads)).throughput / std::ranges::max(loads);
    if (share * (1 + gap_ * sharing.solve_share) >= 1) return;
    std::string most;
    for (std::size_t job = 0; job < loads.size(); ++job) {
      if (loads[job] > 0)
        most += fmt::format("{}{:.6g} for job {}", most.empty() ? "" : ", ", share * loads[job], job + 1);
    }
    refuse("‹job›: the fixed loads cannot be carried together; in the same proportions, the most that can is {}", most);
  }

  /// No job gets more than it would alone, which is resource `job`. The planes follow.
  void fill() {
    const std::size_t count = jobs_.size();
    const std::vector<double> fixed = factors_at(0);
    std::vector<double> room;
    room.reserve(count + planes_.size());
    for (const Throughput& alone : alone_) room.push_back(alone.throughput);
    for (const Plane& plane : planes_) room.push_back(1 - use_of(plane, fixed));
    Filling filling(std::move(room), count);
    for (std::uint32_t job = 0; job < count; ++job) {
      if (jobs_[job].load) continue;
      filling.claim(job, filling.add_part(), 1);
      filling.use(job, 1);
      for (std::size_t at = 0; at < planes_.size(); ++at) {
        if (planes_[at].costs[job] > 0) filling.use(count + at, planes_[at].costs[job]);
      }
    }
    shares_ = std::move(filling).fill();
    factors_ = fixed;
    for (std::size_t job = 0; job < count; ++job) factors_[job] += shares_[job].factor;
  }

  static double use_of(const Plane& plane, std::span<const double> factors) {
    return std::inner_product(factors.begin(), factors.end(), plane.costs.begin(), 0.0);
  }

  /// Under an oblivious routing, each channel is a plane.
  void bound_by_channels() {
    constexpr double rounding = 1e-12;
    for (ChannelId id = 0; id < topology_.channels().size(); ++id) {
      Plane plane{{}, {id}};
      for (const Throughput& alone : alone_) {
        const double cost = alone.loads[id] / topology_.channels()[id].capacity;
        plane.costs.push_back(cost * alone.throughput > rounding ? cost : 0);
      }
      if (is_shared(plane.costs)) planes_.push_back(std::move(plane));
    }
    fill();
    for (const Plane& plane : planes_) {
      if (use_of(plane, factors_) < 1 - sharing.exact_gap) continue;
      const ChannelId id = plane.channels.front();
      Contention& full = result_.contended.emplace_back(Contention{id, plane.costs});
      for (std::size_t job = 0; job < jobs_.size(); ++job)
        full.loads[job] *= factors_[job] * topology_.channels()[id].capacity;
      if (result_.contended.size() == sharing.most_channels_kept) return;
    }
  }

  static bool is_shared(std::span<const double> loads, double least = 0) {
    return std::ranges::count_if(loads, [&](double load) { return load > least; }) > 1;
  }

  void bound_by_prices() {
    fill();
    if (jobs_.size() == 1) return;
    std::size_t flows = 0;
    for (const traffic::PlacedJob& job : jobs_) {
      flows += traffic_.emplace_back(topology_, job.demand).flow_bound();
    }
    follows_flows_ = flows <= sharing.most_flows_followed;
    // Often one plane stops all the jobs, and then equal factors are the answer.
    probe(factors_at(std::ranges::min(alone_, {}, &Throughput::throughput).throughput));
    for (fill(); excess() > 1 + gap_ && result_.solves < sharing.most_solves_a_job * jobs_.size(); fill())
      probe(factors_);
    const double over = excess();
    if (over > 1 + gap_) {
      result_.notes.push_back(
          fmt::format("The search ended with a gap of {:.3g}, wider than was asked for.", over - 1));
    }
    for (std::size_t job = 0; job < jobs_.size() && over > 1; ++job) {
      if (!jobs_[job].load) factors_[job] /= over;
    }
    if (splits_) find_contention();
  }

  /// The least that the factors must be divided by to be under some that were carried.
  double excess() const {
    double least = HUGE_VAL;
    for (const std::vector<double>& carried : carried_) {
      double most = 0;
      for (std::size_t job = 0; job < jobs_.size(); ++job) {
        if (factors_[job] > 0) most = std::max(most, factors_[job] / carried[job]);
      }
      least = std::min(least, most);
    }
    return least;
  }

  void probe(const std::vector<double>& factors) {
    const Throughput together = solved(traffic::mixed_demand(jobs_, factors), follows_flows_);
    const double largest = std::ranges::max(factors);
    for (double& factor : carried_.emplace_back(factors)) factor *= together.throughput / largest;
    splits_ = together.splits;
    if (together.throughput >= largest || !together.upper_bound) return;
    Plane plane{{}, together.bottlenecks};
    for (const traffic::PlacedJob& job : jobs_) {
      problem_.set_demand(job.demand);
      plane.costs.push_back(1 / problem_.bound(together.prices));
    }
    // Where the candidate sets are sampled, a job's own sample may cost a little less than its part of the joint one.
    const double shortfall = largest / *together.upper_bound / use_of(plane, factors);
    for (double& cost : plane.costs) cost *= std::max(1.0, shortfall);
    drop_noise(plane, factors);
    planes_.push_back(std::move(plane));
  }

  /// Sets the smallest costs to 0, which leaves the plane valid.
  void drop_noise(Plane& plane, std::span<const double> factors) const {
    std::vector<std::size_t> order(jobs_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto bill = [&](std::size_t job) { return factors[job] * plane.costs[job]; };
    std::ranges::stable_sort(order, {}, bill);
    double left = sharing.noise_share * gap_ / (1 + gap_) * use_of(plane, factors);
    for (const std::size_t job : order) {
      left -= bill(job);
      if (left < 0) return;
      plane.costs[job] = 0;
    }
  }

  /// Looks at the highest-priced channels of the full planes, in the routing of the last solve.
  void find_contention() {
    std::vector<const Plane*> full;
    for (const Plane& plane : std::views::reverse(planes_)) {
      if (use_of(plane, factors_) > 1 - 2 * gap_ && is_shared(plane.costs)) full.push_back(&plane);
    }
    std::vector<ChannelId> tried;
    for (std::size_t rank = 0; rank < sharing.most_channels_tried; ++rank) {
      for (const Plane* plane : full) {
        if (tried.size() == sharing.most_channels_tried || rank >= plane->channels.size()) continue;
        const ChannelId id = plane->channels[rank];
        if (std::ranges::count(tried, id) > 0) continue;
        tried.push_back(id);
        std::vector<double> loads = loads_on(id);
        if (is_shared(loads, gap_ * topology_.channels()[id].capacity))
          result_.contended.push_back({id, std::move(loads)});
      }
    }
  }

  std::vector<double> loads_on(ChannelId channel) const {
    std::vector<double> weights(topology_.channels().size());
    weights[channel] = 1;
    const std::vector<double> crossings = splits_->costs(weights);
    const auto all = splits_->flows();
    const auto ends = [](const Flow& flow) { return std::pair(flow.destination, flow.source); };
    std::vector<double> loads(jobs_.size());
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      for (const Flow& flow : traffic_[job].flows()) {
        const auto found = std::ranges::lower_bound(all, ends(flow), {}, ends);
        if (found != all.end() && ends(*found) == ends(flow))
          loads[job] += factors_[job] * flow.rate * std::max(0.0, crossings[found - all.begin()]);
      }
    }
    return loads;
  }

  void conclude() {
    using enum JobRate::Bound;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      JobRate& rate = result_.jobs[job];
      rate.throughput = factors_[job];
      if (jobs_[job].load) continue;
      if (shares_[job].resource < jobs_.size() || factors_[job] * (1 + gap_) >= alone_[job].throughput) {
        rate.limited_by = alone_[job].limited_by == Limit::fabric ? own_traffic : terminals;
        continue;
      }
      rate.limited_by = other_jobs;
      std::vector<double> bills(jobs_.size());
      const Plane& plane = planes_[shares_[job].resource - jobs_.size()];
      for (std::size_t other = 0; other < jobs_.size(); ++other) {
        bills[other] = factors_[other] * plane.costs[other];
        if (other != job && bills[other] > 0) rate.rivals.push_back(other);
      }
      std::ranges::stable_sort(rate.rivals, std::greater(), [&](std::size_t other) { return bills[other]; });
    }
  }

  const Topology& topology_;
  std::span<const traffic::PlacedJob> jobs_;
  const bool is_oblivious_;
  const double gap_;
  const Deadline& deadline_;
  ThroughputProblem problem_;
  bool follows_flows_ = false;
  JobRates result_;
  std::vector<Throughput> alone_;
  std::vector<traffic::RouterTraffic> traffic_;
  std::vector<Plane> planes_;
  std::vector<std::vector<double>> carried_;  ///< Factors for which a routing was found.
  std::shared_ptr<const Splits> splits_;
  std::vector<Filling::Share> shares_;
  std::vector<double> factors_;
};

}  // namespace

JobRates fair_job_rates(const Topology& topology, std::span<const traffic::PlacedJob> jobs,
                        const ThroughputOptions& options, const Deadline& deadline) {
  return JobSolver(topology, jobs, options, deadline).solve();
}

}  // namespace loadline::analysis
