#include "throughput/draw_program.hpp"

#include <algorithm>

#include "core/deadline.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/legs.hpp"

namespace loadline::throughput {
namespace {

constexpr double most_listed_pairs = 1e6;

/// The number of the flow's pairs, or any number above `most`.
double count_pairs(const Legs& legs, const Flow& flow, double most) {
  const double minimal = legs.count_minimal(flow.source, flow.destination);
  const routing::Intermediates intermediates = legs.paths().valiant()->intermediates(flow.source, flow.destination);
  if (intermediates.size() == 0) return minimal * minimal;
  double pairs = minimal * intermediates.size();
  for (std::uint32_t at = 0; at < intermediates.size() && pairs <= most; ++at) {
    pairs += minimal * (legs.count_minimal(flow.source, intermediates[at]) *
                            legs.count_minimal(intermediates[at], flow.destination) -
                        1);
  }
  return pairs;
}

bool can_list_all_pairs(const Legs& legs, std::span<const Flow> flows) {
  double left = most_listed_pairs;
  for (std::size_t at = 0; at < flows.size() && left >= 0; ++at) left -= count_pairs(legs, flows[at], left);
  return left >= 0;
}

struct Pairs {
  lp::SparseColumns sparse;
  std::vector<Bundle> bundles;
  std::vector<double> rates;
  std::vector<std::uint32_t> counts;  ///< For each flow.

  void add(const routing::Path& minimal, const routing::Path& valiant, double rate) {
    sparse.add_path(minimal);
    sparse.add_path(valiant);
    sparse.end_group();
    bundles.push_back({PathKind::minimal, true, static_cast<std::uint16_t>(minimal.size())});
    bundles.push_back({PathKind::valiant, true, static_cast<std::uint16_t>(valiant.size())});
    rates.push_back(rate);
    ++counts.back();
  }
};

void list_pairs(const routing::Paths& paths, const Flow& flow, Pairs& pairs) {
  std::vector<routing::ChancePath> minimal;
  std::vector<routing::ChancePath> valiant;
  paths.minimal().list(flow.source, flow.destination, minimal);
  paths.detours()->list(flow.source, flow.destination, valiant);
  for (const routing::ChancePath& first : minimal) {
    for (const routing::ChancePath& second : valiant)
      pairs.add(first.channels, second.channels, flow.rate * first.chance * second.chance);
  }
}

/// Spreads the sample evenly over the intermediates, and over the minimal paths where those are few.
void sample_pairs(const Legs& legs, const Flow& flow, std::uint32_t quota, Random random, Pairs& pairs) {
  const routing::Paths& paths = legs.paths();
  const routing::Intermediates intermediates = paths.valiant()->intermediates(flow.source, flow.destination);
  std::vector<routing::ChancePath> listed;
  if (legs.count_minimal(flow.source, flow.destination) <= quota)
    paths.minimal().list(flow.source, flow.destination, listed);
  const std::uint32_t rounds = std::max<std::uint32_t>(listed.size(), 1);
  std::uint32_t draws = quota / rounds;
  if (intermediates.size() > 0 && draws > intermediates.size()) draws -= draws % intermediates.size();
  routing::Path minimal;
  routing::Path valiant;
  for (std::uint32_t round = 0; round < rounds; ++round) {
    for (std::uint32_t draw = 0; draw < draws; ++draw) {
      minimal.clear();
      valiant.clear();
      if (listed.empty()) paths.minimal().sample(flow.source, flow.destination, random, minimal);
      if (intermediates.size() == 0) {
        paths.minimal().sample(flow.source, flow.destination, random, valiant);
      } else {
        const std::uint64_t stratum = std::uint64_t{draw} * intermediates.size();
        const RouterId via = intermediates[(stratum + random.below(intermediates.size())) / draws];
        paths.minimal().sample(flow.source, via, random, valiant);
        paths.minimal().sample(via, flow.destination, random, valiant);
      }
      pairs.add(listed.empty() ? minimal : listed[round].channels, valiant, flow.rate / (rounds * draws));
    }
  }
}

/// 256 pairs a flow are within 1% of many more. Where flows are so many that they average each other out, fewer do.
std::uint32_t sample_quota(std::size_t flows) {
  const auto count = static_cast<double>(flows);
  return static_cast<std::uint32_t>(std::clamp(3e6 / count, 2.0, std::max(256.0, std::min(1024.0, 2.5e5 / count))));
}

}  // namespace

std::shared_ptr<FlowProgram> draw_program(const routing::Paths& paths, std::vector<Flow> flows) {
  const Legs legs(paths);
  legs.prepare();
  const bool sampled = !can_list_all_pairs(legs, flows);
  const std::uint32_t quota = sample_quota(flows.size());
  const double bytes_per_pair = 200 + 24.0 * paths.minimal().longest();
  if (sampled) require_memory(bytes_per_pair * quota * flows.size(), "the sample of ‹model=draw›", "use ‹model=3›");

  constexpr std::size_t piece = 64;
  std::vector<Pairs> parts(flows.size() / piece + 1);
  parallel_pieces(flows.size(), piece, [&](std::size_t begin, std::size_t end) {
    check_stop();
    Pairs& pairs = parts[begin / piece];
    for (std::size_t index = begin; index < end; ++index) {
      pairs.counts.push_back(0);
      if (sampled && count_pairs(legs, flows[index], quota) > quota) {
        sample_pairs(legs, flows[index], quota, Random(paths.algorithm().seed, index), pairs);
      } else {
        list_pairs(paths, flows[index], pairs);
      }
    }
  });
  Pairs all;
  std::vector<std::uint32_t> first_group{0};
  for (Pairs& part : parts) {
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
