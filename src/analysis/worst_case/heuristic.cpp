#include "analysis/worst_case/heuristic.hpp"

#include <cmath>

#include "analysis/worst_case/by_host.hpp"
#include "analysis/worst_case/heaviest_channel.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "loadline/throughput_problem.hpp"
#include "routing/paths.hpp"
#include "topology/search.hpp"
#include "traffic/ports.hpp"
#include "traffic/terminal_limit.hpp"

namespace loadline::analysis {
namespace {

/// The hops between every two hosts, row by row.
std::vector<std::uint16_t> hops_between(const Topology& topology, const Hosts& hosts, const Deadline& deadline) {
  const std::size_t size = hosts.size();
  require_memory(2.0 * size * size, "the longest matching", "use a smaller network, or ‹traffic=adversarial›");
  std::vector<std::uint16_t> table(size * size);
  parallel_pieces(size, 32, [&](std::size_t begin, std::size_t end) {
    deadline.check();
    topology::BreadthFirst search(topology.routers());
    for (std::size_t from = begin; from < end; ++from) {
      if (search.hops[search.restart(topology, {&hosts.routers[from], 1}).back()] > 65000)
        refuse("worst-case: a path has over 65,000 hops; use a smaller network");
      for (std::size_t to = 0; to < size; ++to) table[from * size + to] = search.hops[hosts.routers[to]];
    }
  });
  return table;
}

/// The permutation whose minimal paths cost the most at `prices`. With `picks_path` a pair pays for its cheapest
/// minimal path, and otherwise for their mean.
std::vector<Rate> costliest_matching(const routing::Paths& paths, bool picks_path, const Hosts& hosts,
                                     std::span<const double> prices, const Deadline& deadline) {
  const std::size_t size = hosts.size();
  require_memory(2.0 * size * size, "the search for a worse permutation", "leave out search=");
  std::vector<std::uint16_t> weights(size * size);
  // Coarse weights keep the matching quick, and are enough for a candidate that is then solved.
  const double unit = std::ranges::max(prices) / 64;
  parallel_pieces(size, 32, [&](std::size_t begin, std::size_t end) {
    deadline.check();
    routing::PathDag dag;
    routing::CheapestPaths found;
    for (std::size_t to = begin; to < end; ++to) {
      paths.minimal().toward(hosts.routers[to], dag);
      if (picks_path) {
        dag.cheapest(hosts.routers[to], prices, found);
      } else {
        dag.mean_costs(prices, found.costs);
      }
      for (std::size_t from = 0; from < size; ++from) {
        weights[from * size + to] = std::lround(std::min(found.costs[hosts.routers[from]] / unit, 65535.0));
      }
    }
  });
  return hosts.permutation(heaviest_matching<std::uint16_t>(weights, hosts.counts, hosts.counts, deadline));
}

/// Two routers exchange as many partners as they can.
void swap_partners(const Topology& topology, std::vector<Rate>& rates, Random& random) {
  std::ranges::sort(rates, {},
                    [&](const Rate& rate) { return std::pair(topology.terminals()[rate.source].router, rate.source); });
  const auto sent_by_drawn_router = [&] {
    const auto router_of = [&](const Rate& rate) { return topology.terminals()[rate.source].router; };
    return std::ranges::equal_range(rates, router_of(rates[random.below(rates.size())]), {}, router_of);
  };
  const auto first = sent_by_drawn_router();
  const auto second = sent_by_drawn_router();
  for (std::size_t at = 0; at < std::min(first.size(), second.size()); ++at) {
    std::swap(first[at].destination, second[at].destination);
  }
}

struct Candidate {
  Demand demand;
  std::string name;
};

/// The worst of the candidates so far.
class WorstCandidate {
 public:
  WorstCandidate(const Topology& topology, ThroughputOptions options, const Deadline& deadline, traffic::Job& worst)
      : topology_(topology), options_(std::move(options)), deadline_(deadline), worst_(worst) {
    options_.routing = options_.routing.for_lp();
    options_.fewest_hops = options_.keep_splits = false;
    options_.fabric_only = true;
  }

  const std::string& name() const { return name_; }
  const Throughput& fabric() const { return fabric_; }
  const ThroughputOptions& options() const { return options_; }

  /// The candidate's solve ends as soon as it is proved to be no worse than the worst so far.
  void offer(const Candidate& candidate) {
    keep_if_worse(candidate, solve(candidate, options_.gap, fabric_.throughput));
  }

  /// Offers them all. The upper bound on a throughput converges long before the lower one, so a rough solve of each
  /// shows which is likely the worst. If the others can then be proved better, that one needs no further solve.
  void offer_all(std::span<const Candidate> candidates) {
    constexpr double rough_gap = 0.1;
    std::vector<Throughput> rough;
    for (const Candidate& candidate : candidates) {
      Throughput hoped = rough.emplace_back(solve(candidate, std::max(rough_gap, options_.gap), fabric_.throughput));
      hoped.throughput = hoped.upper_bound.value_or(HUGE_VAL);
      keep_if_worse(candidate, std::move(hoped));
    }
    const auto likely = std::ranges::find(candidates, name_, &Candidate::name);
    const auto settle = [&](const Candidate& candidate) {
      const Throughput& known = rough[&candidate - candidates.data()];
      const bool is_exact = known.upper_bound.value_or(HUGE_VAL) <= known.throughput * (1 + options_.gap);
      is_exact || known.throughput >= fabric_.throughput ? keep_if_worse(candidate, known) : offer(candidate);
    };
    for (const Candidate& candidate : candidates) {
      if (candidate.name != likely->name) settle(candidate);
    }
    if (name_ != likely->name) settle(*likely);
  }

 private:
  Throughput solve(const Candidate& candidate, double gap, double stop_if_above) {
    deadline_.progress("worst-case: trying " + candidate.name);
    problem_ ? problem_->set_demand(candidate.demand) : void(problem_.emplace(topology_, candidate.demand, options_));
    Throughput fabric = problem_->solve({gap, stop_if_above}, deadline_.remaining());
    if (fabric.stopped) throw Stopped();
    return fabric;
  }

  void keep_if_worse(const Candidate& candidate, Throughput fabric) {
    // Where hosts have several ports, the terminals' limit also differs between permutations.
    const double throughput =
        std::min(fabric.throughput, traffic::terminal_limit(topology_, candidate.demand).throughput);
    constexpr double clearly_less = 1 - 1e-7;
    const bool is_worse =
        throughput < throughput_ * clearly_less ||
        (throughput * clearly_less <= throughput_ && fabric.throughput < fabric_.throughput * clearly_less);
    if (!is_worse && !name_.empty()) return;
    throughput_ = throughput;
    fabric_ = std::move(fabric);
    name_ = candidate.name;
    worst_.rates.assign(candidate.demand.rates().begin(), candidate.demand.rates().end());
    worst_.blocks.assign(candidate.demand.blocks().begin(), candidate.demand.blocks().end());
  }

  const Topology& topology_;
  ThroughputOptions options_;
  const Deadline& deadline_;
  traffic::Job& worst_;
  std::optional<ThroughputProblem> problem_;
  std::string name_;
  double throughput_ = HUGE_VAL;
  Throughput fabric_{.throughput = HUGE_VAL};
};

/// Adds a permutation without the pairs that failures have parted, which exist only where hosts have several ports.
void add_permutation(const Topology& topology, std::vector<Rate> rates, std::string name, std::vector<Candidate>& all) {
  if (topology.has_extra_ports()) {
    traffic::PortRule rule(topology);
    std::erase_if(rates, [&](const Rate& rate) { return rule.between(rate.source, rate.destination).empty(); });
  }
  if (!rates.empty()) all.push_back({Demand(topology.terminals().size(), std::move(rates)), std::move(name)});
}

/// The next candidate of the local search.
std::vector<Rate> nearby_permutation(const routing::Paths& paths, const Hosts& hosts, const WorstCandidate& worst,
                                     std::vector<Rate> rates, std::uint32_t step, Random& random,
                                     const Deadline& deadline) {
  if (step % 3 == 2 && !rates.empty()) {
    swap_partners(paths.topology(), rates, random);
    return rates;
  }
  // The steps take turns to perturb all the prices, which breaks ties another way, and to raise a few of them.
  std::vector<double> prices = worst.fabric().prices;
  const double highest = std::ranges::max(prices);
  const double noise = step == 0 ? 0 : random.unit();
  for (double& price : prices)
    price = price * (1 - noise * random.unit()) + noise * highest * std::pow(random.unit(), step % 3 == 0 ? 1 : 8);
  const bool picks_path = !paths.algorithm().has_model() || worst.options().model <= Model::m2;
  return costliest_matching(paths, picks_path, hosts, prices, deadline);
}

}  // namespace

std::optional<Demand> classic_pattern(const Topology& topology, const std::string& name) {
  try {
    return make_traffic(topology, name + ":cut-off=drop");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<Rate> longest_matching(const Topology& topology, const Hosts& hosts, const Deadline& deadline) {
  return hosts.permutation(
      heaviest_matching<std::uint16_t>(hops_between(topology, hosts, deadline), hosts.counts, hosts.counts, deadline));
}

std::string find_bad_traffic(const Topology& topology, const Hosts& hosts, const ThroughputOptions& options,
                             std::uint32_t search_steps, const Deadline& deadline, traffic::Job& worst) {
  WorstCandidate candidates(topology, options, deadline, worst);
  worst.rates = longest_matching(topology, hosts, deadline);
  std::vector<Candidate> classic;
  add_permutation(topology, worst.rates, "the longest matching", classic);
  for (const std::string name : {"adversarial", "tornado", "transpose", "bit-complement", "bit-reversal"}) {
    if (const std::optional<Demand> pattern = classic_pattern(topology, name)) classic.push_back({*pattern, name});
  }
  std::vector<Rate> worst_for_min = hosts.half_turn();
  const routing::Paths minimal(topology, Routing::min, options.minimal, options.seed);
  topology.has_extra_ports() ? load_heavily_between_hosts(topology, minimal, hosts, deadline, worst_for_min)
                             : load_heaviest_channel(minimal, hosts, deadline, worst_for_min);
  add_permutation(topology, std::move(worst_for_min), "the worst permutation for min", classic);
  if (classic.empty()) refuse("worst-case: no known pattern has a pair that is connected; choose fewer failures");
  candidates.offer_all(classic);
  const std::string found = fmt::format("For {} the worst case is a heuristic: the worst known pattern is {}",
                                        options.routing.spec(), candidates.name());
  if (search_steps == 0 || !candidates.fabric().fabric_throughput)
    return found + "; worst-case:search=100 looks further.";

  candidates.offer(*std::ranges::find(classic, candidates.name(), &Candidate::name));  // The search needs its prices.
  const double before = candidates.fabric().throughput;
  const routing::Paths paths(topology, candidates.options());
  Random random(0);
  for (std::uint32_t step = 0; step < search_steps; ++step) {
    std::vector<Candidate> next;
    add_permutation(topology, nearby_permutation(paths, hosts, candidates, worst.rates, step, random, deadline),
                    fmt::format("step {} of the local search", step + 1), next);
    if (!next.empty()) candidates.offer(next[0]);
  }
  return fmt::format("{}, and {} steps of local search lowered the fabric's throughput by {:.1f}% from there.", found,
                     search_steps, 100 * (1 - candidates.fabric().throughput / before));
}

}  // namespace loadline::analysis
