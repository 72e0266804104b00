#include "traffic/job_mix.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/placement.hpp"

namespace loadline::traffic {
namespace {

/// The key `load=X` of a job, with the separators round it.
const Regex& load_key() { return R"(([:,])\s*load\s*=\s*([^,\s]*)\s*,|[:,]\s*load\s*=\s*([^,\s]*)\s*$)"_re; }

std::optional<double> load_of(std::string_view spec) {
  constexpr double most_load = 1e6;
  const Match key = load_key().search(spec);
  const std::optional<double> load = parse_number(key[key[1].empty() ? 3 : 2]);
  if (key && !(load > 0.0 && load <= most_load))
    refuse("job {}: the load is no number above 0; give one such as 0.2", spec);
  return load;
}

/// Those that send or receive.
std::vector<TerminalId> terminals_in_use(const Demand& demand) {
  std::vector<TerminalId> terminals;
  for (TerminalId id = 0; id < demand.terminals(); ++id) {
    if (demand.sent()[id] > 0 || demand.received()[id] > 0) terminals.push_back(id);
  }
  return terminals;
}

void require_apart(const Topology& topology, std::span<const PlacedJob> jobs) {
  std::vector<std::size_t> owner(topology.terminals().size());
  for (std::size_t number = 1; number <= jobs.size(); ++number) {
    for (const TerminalId terminal : jobs[number - 1].terminals) {
      if (const std::size_t earlier = std::exchange(owner[terminal], number); earlier != 0) {
        refuse(
            "jobs {} and {} both run on terminal {}, as a file that names its hosts keeps them; give a ‹placement› "
            "without those hosts",
            earlier, number, topology.terminal_name(terminal));
      }
    }
  }
}

}  // namespace

std::vector<std::string> job_specs(std::string_view list) {
  std::vector<std::string> specs = split_spec_list(list);
  if (specs.empty()) refuse("‹job› is empty; give a pattern such as uniform:ranks=16, or a file");
  return specs;
}

std::string job_pattern(std::string_view spec) {
  return load_of(spec) ? load_key().replace(spec, "$1") : std::string(spec);
}

std::vector<PlacedJob> place_jobs(const Topology& topology, std::string_view list, const TrafficOptions& options,
                                  const JobMaker& make) {
  const std::vector<std::string> specs = job_specs(list);
  const auto terminals = static_cast<TerminalId>(topology.terminals().size());
  if (terminals == 0) refuse("{} has no terminals, so it can run no job", topology.parts().name);
  std::vector<OwnTraffic> unplaced;
  std::uint64_t ranks = 0;
  for (const std::string& spec : specs) {
    const OwnTraffic& own = unplaced.emplace_back(make(job_pattern(spec)));
    ranks += own.is_placed ? 0 : own.job.ranks;
  }
  if (ranks > terminals) {
    refuse("the jobs have {} ranks in all, but the network has {} terminals; give each job fewer with ranks=N", ranks,
           terminals);
  }
  const std::vector<TerminalId> seats = place(topology, ranks, options.placement, options.seed);
  std::span<const TerminalId> left = seats;
  std::vector<PlacedJob> jobs;
  for (std::size_t at = 0; at < specs.size(); ++at) {
    auto& [job, is_placed, drops] = unplaced[at];
    const auto own = left.first(is_placed ? 0 : job.ranks);
    left = left.subspan(own.size());
    if (!is_placed) job = seated(std::move(job), own, terminals);
    Demand demand(terminals, std::move(job.rates), std::move(job.blocks), std::move(job.notes));
    std::vector<TerminalId> taken = is_placed ? terminals_in_use(demand) : std::vector(own.begin(), own.end());
    jobs.push_back({specs[at], load_of(specs[at]), std::move(taken),
                    drops ? without_cut_off(topology, demand) : std::move(demand)});
  }
  require_apart(topology, jobs);
  return jobs;
}

Demand mixed_demand(std::span<const PlacedJob> jobs, std::span<const double> factors) {
  std::vector<Rate> rates;
  std::vector<Block> blocks;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    for (const Rate& rate : jobs[job].demand.rates()) rates.emplace_back(rate).rate *= factors[job];
    for (const Block& block : jobs[job].demand.blocks()) blocks.emplace_back(block).rate *= factors[job];
  }
  return {jobs.front().demand.terminals(), std::move(rates), std::move(blocks)};
}

}  // namespace loadline::traffic
