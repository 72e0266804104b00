#include <algorithm>
#include <atomic>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/draw/draw.hpp"

namespace loadline::throughput {
namespace {

struct DrawParameters {
  double most_hands_at_gap_0 = 1e6;
  double most_paths = 1e9;
  double most_quick_columns = 2e5;  // Past these, the smoothed method is the quicker.
  std::size_t flows_for_an_estimate = 64;
  // 256 hands a flow are within 1% of many more. Where flows are so many that they average each other out, fewer do.
  double sample_hands = 3e6;
  double ample_hands = 2.5e5;
  double usual_quota = 256;
  double largest_quota = 1024;
};
constexpr DrawParameters drawing;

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

double count_hands(const routing::Paths& paths, const Flow& flow) {
  const routing::Hand hand = paths.algorithm().hand;
  const PathCounts counts = count_paths(paths, flow);
  if (counts.detours == 0) return multisets(counts.minimal, hand.minimal + hand.detours);
  return multisets(counts.minimal, hand.minimal) * multisets(counts.detours, hand.detours);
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
  const std::size_t some = std::min(flows.size(), drawing.flows_for_an_estimate);
  double sum = 0;
  for (std::size_t at = 0; at < some; ++at) sum += count(flows[at * flows.size() / some]);
  return sum * static_cast<double>(flows.size()) / static_cast<double>(some);
}

bool has_too_many_paths(const routing::Paths& paths, std::span<const Flow> flows) {
  if (const routing::ValiantPaths* valiant = paths.valiant(); valiant != nullptr && valiant->keys().is_plain()) {
    const auto least = [&](const Flow& flow) { return valiant->intermediates(flow.source, flow.destination).size(); };
    if (exceeds(flows, drawing.most_paths, least)) return true;
  }
  const auto both = [&](const Flow& flow) {
    const PathCounts counts = count_paths(paths, flow);
    return counts.minimal + counts.detours;
  };
  return estimated_sum(flows, both) > drawing.most_paths / 10 && exceeds(flows, drawing.most_paths, both);
}

struct Hands {
  lp::SparseColumns sparse;
  std::vector<Bundle> bundles;
  std::vector<double> rates;
  std::vector<std::uint32_t> counts;  ///< For each flow.

  void add_path(const routing::Path& path, PathKind kind) {
    sparse.add_path(path);
    bundles.push_back({kind, true, static_cast<std::uint16_t>(path.size())});
  }
  void end_hand(double rate) {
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

void list_hands(const routing::Paths& paths, const Flow& flow, Hands& hands) {
  std::vector<ChancePath> minimal, detours;
  paths.minimal().list(flow.source, flow.destination, minimal);
  list_detours(paths, flow, detours);
  routing::Hand hand = paths.algorithm().hand;
  if (detours.empty()) hand = {hand.minimal + hand.detours, 0};
  std::vector<const routing::Path*> first, second;
  for_each_multiset(minimal, 0, hand.minimal, 1, first, [&](double minimal_chance) {
    for_each_multiset(detours, 0, hand.detours, minimal_chance, second, [&](double chance) {
      for (const routing::Path* path : first) hands.add_path(*path, PathKind::minimal);
      for (const routing::Path* path : second) hands.add_path(*path, kind_of_detour(paths, flow, path->size()));
      hands.end_hand(flow.rate * chance);
    });
  });
}

/// Spreads the first candidates evenly over the intermediates, and over the minimal paths where those are few.
void sample_hands(const routing::Paths& paths, const Flow& flow, std::uint32_t quota, Random random, Hands& hands) {
  const RouterId source = flow.source, destination = flow.destination;
  const routing::Hand hand = paths.algorithm().hand;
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
      for (std::uint32_t candidate = 0; candidate < hand.minimal; ++candidate, path.clear()) {
        if (candidate == 0) path = round.channels;
        if (path.empty()) paths.minimal().sample(source, destination, random, path);
        hands.add_path(path, PathKind::minimal);
      }
      for (std::uint32_t candidate = 0; candidate < hand.detours; ++candidate, path.clear()) {
        bool minimal = false;
        if (candidate == 0 && strata.size() > 0) {
          const RouterId via = strata[(std::uint64_t{draw} * strata.size() + random.below(strata.size())) / draws];
          paths.minimal().sample(source, via, random, path);
          paths.minimal().sample(via, destination, random, path);
        } else {
          minimal = paths.detours()->draw(source, destination, random, path).minimal;
        }
        hands.add_path(path, minimal ? PathKind::minimal : kind_of_detour(paths, flow, path.size()));
      }
      hands.end_hand(flow.rate * round.chance / draws);
    }
  }
}

std::uint32_t sample_quota(double flows) {
  const double ample = std::clamp(drawing.ample_hands / flows, drawing.usual_quota, drawing.largest_quota);
  return static_cast<std::uint32_t>(std::clamp(drawing.sample_hands / flows, 2.0, ample));
}

}  // namespace

DrawMethod draw_method(const routing::Paths& paths, std::span<const Flow> flows, double gap, bool needs_lp) {
  const routing::Hand hand = paths.algorithm().hand;
  const auto hands = [&](const Flow& flow) { return count_hands(paths, flow); };
  const bool is_exact = gap == 0 || needs_lp;
  const double most =
      is_exact ? drawing.most_hands_at_gap_0 : drawing.most_quick_columns / (hand.minimal + hand.detours);
  if (!exceeds(flows, most, hands)) return DrawMethod::listed;
  if (gap == 0 || has_too_many_paths(paths, flows)) return DrawMethod::sampled;
  return needs_lp ? DrawMethod::listed : DrawMethod::smoothed;
}

std::shared_ptr<FlowProgram> draw_program(const routing::Paths& paths, std::vector<Flow> flows, bool sampled) {
  const routing::Hand hand = paths.algorithm().hand;
  const std::uint32_t quota = sample_quota(static_cast<double>(flows.size()));
  const double bytes_a_hand = (hand.minimal + hand.detours) * (100 + 12.0 * paths.minimal().longest());
  const double all_hands = sampled ? static_cast<double>(quota * flows.size())
                                   : estimated_sum(flows, [&](const Flow& flow) { return count_hands(paths, flow); });
  require_memory(bytes_a_hand * all_hands, "the hands of ‹model=draw›", "use ‹model=3›, or fewer candidates");

  constexpr std::size_t piece = 64;
  std::vector<Hands> parts(flows.size() / piece + 1);
  parallel_pieces(flows.size(), piece, [&](std::size_t begin, std::size_t end) {
    Hands& hands = parts[begin / piece];
    for (std::size_t index = begin; index < end; ++index) {
      hands.counts.push_back(0);
      const Flow& flow = flows[index];
      const bool has_many_turns = paths.valiant() != nullptr && paths.valiant()->keys().is_plain() &&
                                  paths.valiant()->intermediates(flow.source, flow.destination).size() > quota;
      if (sampled && (has_many_turns || count_hands(paths, flow) > quota)) {
        sample_hands(paths, flow, quota, Random(paths.seed(), index), hands);
      } else {
        list_hands(paths, flow, hands);
      }
    }
  });
  Hands all;
  std::vector<std::uint32_t> first_group{0};
  for (Hands& part : parts) {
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
