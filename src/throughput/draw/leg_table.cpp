#include "throughput/draw/leg_table.hpp"

#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "lp/parallel_sum.hpp"
#include "throughput/kernels/kernel.hpp"
#include "throughput/kernels/lanes.hpp"

namespace loadline::throughput {
namespace {

constexpr std::string_view fewer_legs = "use ‹model=3›, or a minimal set with fewer paths";
constexpr std::size_t vias_a_piece = 16;  // Their first legs share cache lines.

template <class Real>
LOADLINE_VECTORISED void add_rows(const Real* first, const Real* second, std::size_t count, Real* sums) {
#pragma omp simd
  for (std::size_t at = 0; at < count; ++at) sums[at] = first[at] + second[at];
}

template <class Real>
LOADLINE_VECTORISED void add_to_rows(const Real* shares, Real rate, std::size_t count, Real* first, Real* second) {
#pragma omp simd
  for (std::size_t at = 0; at < count; ++at) {
    first[at] += rate * shares[at];
    second[at] += rate * shares[at];
  }
}

}  // namespace

LegTable::LegTable(const routing::Paths& paths, std::span<const Flow> flows)
    : paths_(paths), trees_(paths.topology().routers()), rows_(trees_.size()) {
  constexpr double bytes_a_leg = 40;
  routing::PathDag dag;
  require_memory(bytes_a_leg * unfold(flows[0].destination, dag).paths * trees_.size(), "the table of legs",
                 fewer_legs);
  parallel_pieces(trees_.size(), vias_a_piece, [&](std::size_t begin, std::size_t end) {
    routing::PathDag scratch;
    for (RouterId router = begin; router < end; ++router) trees_[router] = unfold(router, scratch);
  });
  for (const Flow& flow : flows) rows_[flow.source] = 1;
  for (RouterId router = 0; router < rows_.size(); ++router) {
    if (std::exchange(rows_[router], sources_.size()) == 1) sources_.push_back(router);
  }
  is_single_ =
      goes_via_any_router(paths) && std::ranges::all_of(trees_, [](const Tree& tree) { return tree.first.empty(); });
  first_legs_ = sources_.size() * trees_.size();
  if (!is_single_) lay_out_first_legs();
}

LegTable::Tree LegTable::unfold(RouterId destination, routing::PathDag& dag) const {
  paths_.minimal().toward(destination, dag);
  std::vector<double> counts(dag.states);
  counts[destination] = 1;
  for (const routing::PathDag::Arc& arc : dag.arcs) counts[arc.from] += counts[arc.to];
  routing::require_listable(std::reduce(counts.begin(), counts.end()) / 100, destination == 0 ? 1 : 0, destination);
  Tree tree{.first = {0}};
  for (const double count : counts) tree.first.push_back(tree.paths += static_cast<std::uint32_t>(count));
  tree.steps.reserve(tree.paths - 1);
  tree.chances.assign(tree.paths, 1);
  std::vector<std::uint32_t> next = tree.first;
  for (const routing::PathDag::Arc& arc : dag.arcs) {
    for (std::uint32_t rest = tree.first[arc.to]; rest < tree.first[arc.to + 1]; ++rest) {
      tree.chances[next[arc.from]] = arc.chance * tree.chances[rest];
      tree.steps.push_back({next[arc.from]++, rest, arc.channel});
    }
  }
  if (std::count(counts.begin(), counts.begin() + trees_.size(), 1.0) < std::ssize(trees_)) return tree;
  return {std::move(tree.steps), tree.paths};
}

void LegTable::lay_out_first_legs() {
  for (const RouterId source : sources_) {
    for (const Tree& tree : trees_) {
      begins_.push_back(first_chances_.size());
      for (std::uint32_t path = tree.begin(source); path < tree.begin(source + 1); ++path)
        first_chances_.push_back(tree.chance(path));
    }
    if (first_chances_.size() > UINT32_MAX) refuse("the table of legs is past its limit of 2^32; {}", fewer_legs);
  }
  begins_.push_back(first_legs_ = first_chances_.size());
}

template <class Real>
void LegTable::price_into(RouterId destination, std::span<const Real> weights, std::vector<Real>& row) const {
  const Tree& tree = trees_[destination];
  row.resize(tree.paths);
  row[tree.begin(destination)] = 0;
  for (const Tree::Step& step : tree.steps) row[step.path] = weights[step.channel] + row[step.rest];
}

template <class Real>
void LegTable::load_into(RouterId destination, std::vector<Real>& row, std::span<Real> loads) const {
  for (const Tree::Step& step : std::views::reverse(trees_[destination].steps)) {
    row[step.rest] += row[step.path];
    loads[step.channel] += row[step.path];
  }
}

template <class Real>
void LegTable::price_first_legs(std::span<const Real> weights, std::span<Real> costs) const {
  parallel_pieces(trees_.size(), vias_a_piece, [&](std::size_t begin, std::size_t end) {
    std::array<std::vector<Real>, vias_a_piece> into;
    for (RouterId via = begin; via < end; ++via) price_into(via, weights, into[via - begin]);
    for (std::size_t row = 0; row < sources_.size(); ++row) {
      Real* to = &costs[begin_of(row, begin)];
      for (RouterId via = begin; via < end; ++via) {
        const Tree& tree = trees_[via];
        for (std::uint32_t path = tree.begin(sources_[row]); path < tree.begin(sources_[row] + 1); ++path)
          *to++ = into[via - begin][path];
      }
    }
  });
}

template <class Real>
void LegTable::load_first_legs(std::span<const Real> masses, std::span<Real> loads) const {
  const auto load_piece = [&](RouterId begin, RouterId end, auto& into, std::span<Real> own) {
    for (RouterId via = begin; via < end; ++via) into[via - begin].assign(trees_[via].paths, 0);
    for (std::size_t row = 0; row < sources_.size(); ++row) {
      const Real* from = &masses[begin_of(row, begin)];
      for (RouterId via = begin; via < end; ++via) {
        const Tree& tree = trees_[via];
        for (std::uint32_t path = tree.begin(sources_[row]); path < tree.begin(sources_[row] + 1); ++path)
          into[via - begin][path] = *from++;
      }
    }
    for (RouterId via = begin; via < end; ++via) load_into(via, into[via - begin], own);
  };
  lp::parallel_sum(trees_.size(), first_legs_ / (4 * loads.size()), loads,
                   [&](std::size_t begin, std::size_t end, std::span<Real> own) {
                     std::array<std::vector<Real>, vias_a_piece> into;
                     for (; begin < end; begin += vias_a_piece)
                       load_piece(begin, std::min(end, begin + vias_a_piece), into, own);
                   });
}

template <class Visit>
void LegTable::for_each_run(const Flow& flow, const Visit& visit) const {
  const routing::Intermediates vias = paths_.valiant()->intermediates(flow.source, flow.destination);
  const double each = 1.0 / vias.size();
  const std::size_t row = rows_[flow.source];
  if (is_single_) {
    for (const auto [begin, end] : id_ranges(vias)) visit(begin_of(row, begin), begin, end - begin, each);
    return;
  }
  const Tree& tree = trees_[flow.destination];
  for (std::uint32_t index = 0, count = vias.size(); index < count; ++index) {
    const RouterId via = vias[index];
    for (std::size_t first = begin_of(row, via); first < begin_of(row, via + 1); ++first) {
      for (std::uint32_t second = tree.begin(via); second < tree.begin(via + 1); ++second)
        visit(first, second, 1, each * first_chances_[first] * tree.chance(second));
    }
  }
}

template <class Real>
void LegTable::join(const Flow& flow, const Real* first, const Real* second, Candidates<Real>& detours) const {
  std::size_t size = 0;
  for_each_run(flow, [&](std::size_t out, std::size_t in, std::size_t count, double chance) {
    if (size + count > detours.size()) detours.resize(size + count + 256);
    if (count == 1) detours.costs[size] = first[out] + second[in];
    if (count > 1) add_rows(first + out, second + in, count, &detours.costs[size]);
    std::fill_n(detours.chances.begin() + size, count, static_cast<Real>(chance));
    size += count;
  });
  detours.resize(size);
}

template <class Real>
void LegTable::part(const Flow& flow, const Candidates<Real>& detours, Real* first, Real* second) const {
  const Real* shares = detours.shares.data();
  const auto rate = static_cast<Real>(flow.rate);
  for_each_run(flow, [&](std::size_t out, std::size_t in, std::size_t count, double /*chance*/) {
    if (count > 1) add_to_rows(shares, rate, count, first + out, second + in);
    if (count == 1) first[out] += rate * *shares;
    if (count == 1) second[in] += rate * *shares;
    shares += count;
  });
}

template <class Real>
void LegTable::merge(const Flow& flow, const Real* first, const Real* second, MergedLegs<Real>& merged) const {
  const routing::Intermediates vias = paths_.valiant()->intermediates(flow.source, flow.destination);
  const Tree& tree = trees_[flow.destination];
  const double certain = 1;
  for (std::uint32_t index = 0, count = vias.size(); index < count; ++index) {
    const RouterId via = vias[index];
    const std::size_t out = begin_of(rows_[flow.source], via), in = tree.begin(via);
    merged.add_intermediate(
        {{first + out, first + begin_of(rows_[flow.source], via + 1)}, &first_chances_[out], out},
        {{second + in, second + tree.begin(via + 1)}, tree.chances.empty() ? &certain : &tree.chances[in], in},
        1.0 / count);
  }
}

#define LOADLINE_INSTANTIATE(Real)                                                                     \
  template void LegTable::price_into(RouterId, std::span<const Real>, std::vector<Real>&) const;       \
  template void LegTable::load_into(RouterId, std::vector<Real>&, std::span<Real>) const;              \
  template void LegTable::price_first_legs(std::span<const Real>, std::span<Real>) const;              \
  template void LegTable::load_first_legs(std::span<const Real>, std::span<Real>) const;               \
  template void LegTable::join<Real>(const Flow&, const Real*, const Real*, Candidates<Real>&) const;  \
  template void LegTable::merge<Real>(const Flow&, const Real*, const Real*, MergedLegs<Real>&) const; \
  template void LegTable::part<Real>(const Flow&, const Candidates<Real>&, std::add_pointer_t<Real>,   \
                                     std::add_pointer_t<Real>) const;
LOADLINE_INSTANTIATE(float)
LOADLINE_INSTANTIATE(double)

}  // namespace loadline::throughput
