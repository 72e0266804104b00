#include <algorithm>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/draw/draw.hpp"
#include "throughput/oblivious.hpp"

namespace loadline::throughput {
namespace {

struct PathCounts {
  double minimal = 0;
  double detours = 0;  // 0 where the minimal paths stand in.
};

PathCounts count_paths(const routing::Paths& paths, const Flow& flow) {
  return {paths.minimal().count(flow.source, flow.destination),
          paths.detours() ? paths.detours()->count(flow.source, flow.destination) : 0};
}

double multisets(double kinds, std::uint32_t size) {
  double count = 1;
  for (std::uint32_t more = 1; more <= size; ++more) count *= (kinds + more - 1) / more;
  return count;
}

double count_sets(const routing::Paths& paths, const Flow& flow) {
  const routing::CandidateCounts candidates = paths.algorithm().candidates;
  const PathCounts counts = count_paths(paths, flow);
  if (counts.detours == 0) return multisets(counts.minimal, candidates.minimal + candidates.detours);
  return multisets(counts.minimal, candidates.minimal) * multisets(counts.detours, candidates.detours);
}

/// Whether `count` sums to more than `most` over the flows.
bool exceeds(std::span<const Flow> flows, double most, const std::function<double(const Flow&)>& count) {
  for (const Flow& flow : flows) {
    check_stop();
    most -= count(flow);
    if (most < 0) return true;
  }
  return false;
}

double estimated_sum(std::span<const Flow> flows, const std::function<double(const Flow&)>& count) {
  const std::size_t some = std::min<std::size_t>(flows.size(), 64);
  double sum = 0;
  for (std::size_t at = 0; at < some; ++at) sum += count(flows[at * flows.size() / some]);
  return sum * static_cast<double>(flows.size()) / static_cast<double>(some);
}

bool has_too_many_paths(const routing::Paths& paths, std::span<const Flow> flows, double most) {
  if (const routing::ValiantPaths* valiant = paths.valiant(); valiant != nullptr && valiant->keys().is_plain()) {
    const auto least = [&](const Flow& flow) { return valiant->intermediates(flow.source, flow.destination).size(); };
    if (exceeds(flows, most, least)) return true;
  }
  const auto both = [&](const Flow& flow) {
    const PathCounts counts = count_paths(paths, flow);
    return counts.minimal + counts.detours;
  };
  return estimated_sum(flows, both) > most / 10 && exceeds(flows, most, both);
}

struct CandidateSets {
  lp::SparseColumns sparse;
  std::vector<Bundle> bundles;
  std::vector<double> rates;
  std::vector<std::uint32_t> counts;  ///< For each flow.

  void add_path(const routing::Path& path, PathKind kind) {
    sparse.add_path(path);
    bundles.push_back({kind, true, static_cast<std::uint16_t>(path.size())});
  }
  void end_set(double rate) {
    sparse.end_group();
    rates.push_back(rate);
    ++counts.back();
  }
};

/// Calls `visit(chance)` for each way to draw `left` more of `paths` from `first` on, with those in `chosen`.
void for_each_multiset(std::span<const ChancePath> paths, std::size_t first, std::uint32_t left, double chance,
                       std::vector<const routing::Path*>& chosen, const std::function<void(double)>& visit) {
  if (left == 0) return visit(chance);
  for (std::size_t at = first; at < paths.size(); ++at) {
    chosen.push_back(&paths[at].channels);
    double own = chance;
    for (std::uint32_t times = 1; times <= left; ++times) {
      own *= paths[at].chance * (left - times + 1) / times;
      for_each_multiset(paths, at + 1, left - times, own, chosen, visit);
    }
    chosen.pop_back();
  }
}

void list_sets(const routing::Paths& paths, const Flow& flow, CandidateSets& sets) {
  std::vector<ChancePath> minimal, detours;
  paths.minimal().list(flow.source, flow.destination, minimal);
  list_detours(paths, flow, detours);
  routing::CandidateCounts candidates = paths.algorithm().candidates;
  if (detours.empty()) candidates = {candidates.minimal + candidates.detours, 0};
  std::vector<const routing::Path*> first, second;
  for_each_multiset(minimal, 0, candidates.minimal, 1, first, [&](double minimal_chance) {
    for_each_multiset(detours, 0, candidates.detours, minimal_chance, second, [&](double chance) {
      for (const routing::Path* path : first) sets.add_path(*path, PathKind::minimal);
      for (const routing::Path* path : second) sets.add_path(*path, kind_of_detour(paths, flow, path->size()));
      sets.end_set(flow.rate * chance);
    });
  });
}

/// Spreads the first candidates evenly over the intermediates, and over the minimal paths where those are few.
void sample_sets(const routing::Paths& paths, const Flow& flow, std::uint32_t quota, Random random,
                 CandidateSets& sets) {
  const RouterId source = flow.source, destination = flow.destination;
  const routing::CandidateCounts candidates = paths.algorithm().candidates;
  const bool is_plain = paths.valiant() != nullptr && paths.valiant()->keys().is_plain();
  const routing::Intermediates strata =
      is_plain ? paths.valiant()->intermediates(source, destination) : routing::Intermediates();
  std::vector<ChancePath> rounds = {{{}, 1}};
  if (paths.minimal().count(source, destination) <= quota) paths.minimal().list(source, destination, rounds);
  std::uint32_t draws = quota / rounds.size();
  if (strata.size() > 0 && draws > strata.size()) draws -= draws % strata.size();
  routing::Path path;
  for (const ChancePath& round : rounds) {
    for (std::uint32_t draw = 0; draw < draws; ++draw) {
      for (std::uint32_t candidate = 0; candidate < candidates.minimal; ++candidate, path.clear()) {
        if (candidate == 0) path = round.channels;
        if (path.empty()) paths.minimal().sample(source, destination, random, path);
        sets.add_path(path, PathKind::minimal);
      }
      for (std::uint32_t candidate = 0; candidate < candidates.detours; ++candidate, path.clear()) {
        bool minimal = false;
        if (candidate == 0 && strata.size() > 0) {
          const RouterId via = strata[(std::uint64_t{draw} * strata.size() + random.below(strata.size())) / draws];
          paths.minimal().sample(source, via, random, path);
          paths.minimal().sample(via, destination, random, path);
        } else {
          minimal = paths.detours()->draw(source, destination, random, path).minimal;
        }
        sets.add_path(path, minimal ? PathKind::minimal : kind_of_detour(paths, flow, path.size()));
      }
      sets.end_set(flow.rate * round.chance / draws);
    }
  }
}

/// The sets to draw for each flow. 256 give a throughput within 1% of that of many more. Fewer are enough where the
/// flows are so many that their errors average out.
std::uint32_t sample_quota(double flows) {
  constexpr double usual = 256, largest = 1024, ample_in_all = 2.5e5, most_in_all = 3e6;
  return static_cast<std::uint32_t>(
      std::clamp(most_in_all / flows, 2.0, std::clamp(ample_in_all / flows, usual, largest)));
}

}  // namespace

DrawMethod draw_method(const routing::Paths& paths, std::span<const Flow> flows, double gap, bool needs_lp,
                       const DrawParameters& parameters) {
  const auto sets = [&](const Flow& flow) { return count_sets(paths, flow); };
  const double most = gap == 0 || needs_lp ? parameters.most_exact_sets : parameters.most_quick_sets;
  if (!exceeds(flows, most, sets)) return DrawMethod::listed;
  if (gap == 0) return DrawMethod::sampled;
  // `DrawSolver` takes its own sample, but only of two candidates.
  if (!needs_lp && !paths.algorithm().needs_draw()) return DrawMethod::smoothed;
  if (has_too_many_paths(paths, flows, parameters.most_paths)) return DrawMethod::sampled;
  return needs_lp ? DrawMethod::listed : DrawMethod::smoothed;
}

DrawMethod draw_method(const routing::Paths& paths, const traffic::RouterTraffic& traffic, double gap, bool needs_lp,
                       const DrawParameters& parameters) {
  const bool has_many_flows = static_cast<double>(traffic.flow_bound()) > 2 * parameters.most_quick_sets;
  if (has_many_flows && gap > 0 && !needs_lp && !paths.algorithm().needs_draw()) return DrawMethod::smoothed;
  return draw_method(paths, list_flows(traffic), gap, needs_lp, parameters);
}

std::shared_ptr<FlowProgram> draw_program(const routing::Paths& paths, std::vector<Flow> flows, bool sampled,
                                          std::uint64_t sample_number) {
  const routing::CandidateCounts candidates = paths.algorithm().candidates;
  const std::uint32_t quota = sample_quota(static_cast<double>(flows.size()));
  const double bytes_per_set = (candidates.minimal + candidates.detours) * (100 + 12.0 * paths.minimal().longest());
  const double all_sets = sampled ? static_cast<double>(quota * flows.size())
                                  : estimated_sum(flows, [&](const Flow& flow) { return count_sets(paths, flow); });
  require_memory(bytes_per_set * all_sets, "the candidate sets of ‹model=draw›", "use ‹model=3›, or fewer candidates");

  constexpr std::size_t piece = 64;
  std::vector<CandidateSets> parts(flows.size() / piece + 1);
  parallel_pieces(flows.size(), piece, [&](std::size_t begin, std::size_t end) {
    CandidateSets& sets = parts[begin / piece];
    for (std::size_t index = begin; index < end; ++index) {
      sets.counts.push_back(0);
      const Flow& flow = flows[index];
      const bool has_many_turns = paths.valiant() != nullptr && paths.valiant()->keys().is_plain() &&
                                  paths.valiant()->intermediates(flow.source, flow.destination).size() > quota;
      if (sampled && (has_many_turns || count_sets(paths, flow) > quota)) {
        sample_sets(paths, flow, quota, Random(paths.seed(), sample_number * flows.size() + index), sets);
      } else {
        list_sets(paths, flow, sets);
      }
    }
  });
  CandidateSets all;
  std::vector<std::uint32_t> first_group{0};
  for (CandidateSets& part : parts) {
    all.sparse.append(part.sparse);
    all.bundles.insert(all.bundles.end(), part.bundles.begin(), part.bundles.end());
    all.rates.insert(all.rates.end(), part.rates.begin(), part.rates.end());
    for (const std::uint32_t count : part.counts) first_group.push_back(first_group.back() + count);
    part = {};
  }
  auto program = std::make_shared<FlowProgram>(paths.topology(), std::move(flows), std::move(all.rates),
                                               std::move(first_group), std::move(all.sparse), std::move(all.bundles));
  program->sampled = sampled;
  return program;
}

}  // namespace loadline::throughput
