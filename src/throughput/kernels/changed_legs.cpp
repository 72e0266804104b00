#include "throughput/kernels/changed_legs.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "lp/parallel_sum.hpp"
#include "routing/minimal_sets.hpp"

namespace loadline::throughput {
namespace {

constexpr std::uint32_t sampled_destinations = 16;

/// Spread over the ids by the golden ratio, so as not to keep to one line of a grid.
RouterId sampled_destination(std::uint32_t index, RouterId routers) {
  return static_cast<RouterId>(std::fmod(0.3 + 0.6180339887 * index, 1.0) * routers);
}

}  // namespace

/// Finds the changes, one destination at a time.
class ChangedLegs::Comparer {
 public:
  Comparer(const routing::Paths& damaged, const routing::Paths& intact, std::span<const ChannelId> surviving_ids)
      : damaged_(damaged), intact_(intact), surviving_ids_(surviving_ids) {}

  /// The sources that had a path over a failed channel.
  std::span<const RouterId> find_sources(RouterId destination) {
    intact_.minimal().toward(destination, dag_);
    marks_.assign(dag_.states, 0);
    for (const routing::PathDag::Arc& arc : dag_.arcs)
      marks_[arc.from] |= marks_[arc.to] | (surviving_ids_[arc.channel] == no_channel ? 1 : 0);
    sources_.clear();
    for (RouterId source = 0; source < intact_.topology().routers(); ++source) {
      if (marks_[source] != 0) sources_.push_back(source);
    }
    return sources_;
  }

  /// Rows are numbered from 0.
  Circuit compare(RouterId destination, std::span<const ChannelId> intact_ids, std::vector<Row>& rows,
                  std::vector<Change>& changes) {
    if (find_sources(destination).empty()) return {};
    const LegDag before = part_in_use(destination);
    damaged_.minimal().toward(destination, dag_);
    LegDag after = part_in_use(destination);
    Circuit circuit{.nodes = after.nodes.size() + before.nodes.size(),
                    .arcs = std::move(after.arcs),
                    .arc_chances = std::move(after.arc_chances)};
    const std::uint32_t offset = after.nodes.size();
    for (LegDag::Arc& arc : circuit.arcs) arc.channel = intact_ids[arc.channel];
    circuit.arcs.reserve(circuit.arcs.size() + before.arcs.size());
    circuit.arc_chances.reserve(circuit.arcs.capacity());
    for (const LegDag::Arc& arc : before.arcs)
      circuit.arcs.push_back({offset + arc.from, offset + arc.to, arc.channel, arc.rough_chance});
    circuit.arc_chances.insert(circuit.arc_chances.end(), before.arc_chances.begin(), before.arc_chances.end());

    for (std::uint32_t state = 0; state < sources_.size(); ++state) {
      const std::uint32_t first_row = rows.size();
      const auto add_terms = [&](const LegDag& dag, std::uint32_t first_node, double sign) {
        for (std::uint32_t node = state; node < dag.nodes.size() && dag.nodes[node].chance > 0; node += dag.states) {
          std::uint32_t row = first_row;
          while (row < rows.size() && rows[row].hops != dag.nodes[node].hops) ++row;
          if (row == rows.size()) rows.push_back({dag.nodes[node].hops});
          rows[row].chance += sign * dag.nodes[node].chance;
          if (std::abs(rows[row].chance) < 1e-13) rows[row].chance = 0;
          circuit.terms.push_back({row, first_node + node, sign * dag.nodes[node].chance});
        }
      };
      add_terms(after, 0, 1);
      add_terms(before, offset, -1);
      changes.push_back({sources_[state], first_row, static_cast<std::uint32_t>(rows.size())});
    }
    circuit.rows = rows.size();
    return circuit;
  }

 private:
  /// What the sources reach of `dag_`. They become its first states.
  LegDag part_in_use(RouterId destination) {
    constexpr std::uint32_t unused = ~std::uint32_t{0};
    marks_.assign(dag_.states, unused);
    std::uint32_t states = 0;
    for (const RouterId source : sources_) marks_[source] = states++;
    marks_[destination] = states++;
    for (const routing::PathDag::Arc& arc : std::views::reverse(dag_.arcs)) {
      if (marks_[arc.from] != unused && marks_[arc.to] == unused) marks_[arc.to] = states++;
    }
    std::erase_if(dag_.arcs, [&](const routing::PathDag::Arc& arc) { return marks_[arc.from] == unused; });
    for (routing::PathDag::Arc& arc : dag_.arcs) arc = {marks_[arc.from], marks_[arc.to], arc.channel, arc.chance};
    dag_.states = states;
    return split_by_length(dag_, marks_[destination]);
  }

  const routing::Paths& damaged_;
  const routing::Paths& intact_;
  std::span<const ChannelId> surviving_ids_;
  routing::PathDag dag_;
  std::vector<std::uint32_t> marks_;
  std::vector<RouterId> sources_;
};

double ChangedLegs::estimate_share(const routing::Paths& damaged, const routing::Paths& intact) {
  const std::vector<ChannelId> surviving_ids = routing::surviving_ids(damaged.topology());
  const RouterId routers = intact.topology().routers();
  Comparer comparer(damaged, intact, surviving_ids);
  double changed = 0;
  for (std::uint32_t index = 0; index < sampled_destinations; ++index)
    changed += static_cast<double>(comparer.find_sources(sampled_destination(index, routers)).size());
  return changed / sampled_destinations / routers;
}

ChangedLegs::ChangedLegs(const routing::Paths& damaged, const routing::Paths& intact)
    : intact_ids_(damaged.topology().channels().size()), circuits_(intact.topology().routers()) {
  const RouterId routers = intact.topology().routers();
  const std::vector<ChannelId> surviving_ids = routing::surviving_ids(damaged.topology());
  for (ChannelId id = 0; id < surviving_ids.size(); ++id) {
    if (surviving_ids[id] != no_channel) intact_ids_[surviving_ids[id]] = id;
  }
  double bytes = 0;
  for (std::uint32_t index = 0; index < sampled_destinations; ++index) {
    std::vector<Row> rows;
    std::vector<Change> changes;
    const Circuit example = Comparer(damaged, intact, surviving_ids)
                                .compare(sampled_destination(index, routers), intact_ids_, rows, changes);
    bytes += 24.0 * example.arcs.size() + 100.0 * example.rows;
  }
  require_memory(bytes / sampled_destinations * routers, "the paths round the failures",
                 "use fewer failures or a smaller network");

  for (auto& lists : changes_) lists.resize(routers);
  std::vector<std::vector<Row>> rows(routers);
  parallel_pieces(routers, 32, [&](std::size_t begin, std::size_t end) {
    Comparer comparer(damaged, intact, surviving_ids);
    for (RouterId destination = begin; destination < end; ++destination) {
      check_stop();
      circuits_[destination] = comparer.compare(destination, intact_ids_, rows[destination], changes_[1][destination]);
    }
  });
  for (RouterId destination = 0; destination < routers; ++destination) {
    const std::uint32_t first = circuits_[destination].first_row = rows_.size();
    rows_.insert(rows_.end(), rows[destination].begin(), rows[destination].end());
    for (Change& change : changes_[1][destination]) {
      change = {change.other, first + change.first_row, first + change.end_row};
      changes_[0][change.other].push_back({destination, change.first_row, change.end_row});
    }
    arcs_ += circuits_[destination].arcs.size();
  }
  std::erase_if(circuits_, [](const Circuit& circuit) { return circuit.rows == 0; });
}

template <class Real>
Real ChangedLegs::Circuit::chance(std::size_t arc) const {
  if constexpr (std::is_same_v<Real, float>) {
    return arcs[arc].rough_chance;
  } else {
    return arc_chances[arc];
  }
}

template <class Real>
void ChangedLegs::price(std::span<const Real> weights, std::span<Real> by_row) const {
  parallel_pieces(circuits_.size(), 1 + (circuits_.size() << 15) / (arcs_ + 1),
                  [&](std::size_t begin, std::size_t end) {
                    std::vector<Real> costs;
                    for (const Circuit& circuit : std::span(circuits_).subspan(begin, end - begin)) {
                      costs.assign(circuit.nodes, 0);
                      for (std::size_t at = 0; at < circuit.arcs.size(); ++at) {
                        const LegDag::Arc& arc = circuit.arcs[at];
                        costs[arc.from] += circuit.chance<Real>(at) * (weights[arc.channel] + costs[arc.to]);
                      }
                      const auto own = by_row.subspan(circuit.first_row, circuit.rows);
                      std::ranges::fill(own, 0);
                      for (const Circuit::Term& term : circuit.terms)
                        own[term.row] += static_cast<Real>(term.chance) * costs[term.node];
                    }
                  });
}

template <class Real>
void ChangedLegs::load(std::span<const Real> by_row, std::span<Real> loads) const {
  const std::size_t pieces = arcs_ / (4 * loads.size() + (1 << 14));
  lp::parallel_sum(circuits_.size(), pieces, loads, [&](std::size_t begin, std::size_t end, std::span<Real> own) {
    std::vector<Real> masses;
    for (const Circuit& circuit : std::span(circuits_).subspan(begin, end - begin)) {
      masses.assign(circuit.nodes, 0);
      for (const Circuit::Term& term : circuit.terms)
        masses[term.node] = static_cast<Real>(term.chance) * by_row[circuit.first_row + term.row];
      for (std::size_t at = circuit.arcs.size(); at-- > 0;) {
        const LegDag::Arc& arc = circuit.arcs[at];
        const Real moved = circuit.chance<Real>(at) * masses[arc.from];
        masses[arc.to] += moved;
        own[arc.channel] += moved;
      }
    }
  });
}

template void ChangedLegs::price(std::span<const float>, std::span<float>) const;
template void ChangedLegs::price(std::span<const double>, std::span<double>) const;
template void ChangedLegs::load(std::span<const float>, std::span<float>) const;
template void ChangedLegs::load(std::span<const double>, std::span<double>) const;

}  // namespace loadline::throughput
