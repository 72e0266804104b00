#include "throughput/legs.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <mutex>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "throughput/flow_program.hpp"

namespace loadline::throughput {
namespace {

/// Adds the nodes of the state that `arcs` leave.
void add_state(std::span<const routing::PathDag::Arc> arcs, std::vector<std::uint32_t>& lengths, LegDag& dag) {
  const auto for_each_onward = [&](const auto& visit) {
    for (const routing::PathDag::Arc& arc : arcs) {
      for (std::uint32_t to = arc.to; to < dag.nodes.size() && dag.nodes[to].chance > 0; to += dag.states)
        visit(arc, to);
    }
  };
  lengths.clear();
  for_each_onward([&](const routing::PathDag::Arc&, std::uint32_t to) {
    if (std::ranges::find(lengths, dag.nodes[to].hops + 1) == lengths.end()) lengths.push_back(dag.nodes[to].hops + 1);
  });
  if (lengths.size() * dag.states > dag.nodes.size()) dag.nodes.resize(lengths.size() * dag.states);
  for (std::uint32_t layer = 0; layer < lengths.size(); ++layer) {
    const std::uint32_t from = layer * dag.states + arcs[0].from;
    LegDag::Node node{0, static_cast<std::uint32_t>(dag.arcs.size()), lengths[layer]};
    for_each_onward([&](const routing::PathDag::Arc& arc, std::uint32_t to) {
      if (dag.nodes[to].hops + 1 != node.hops) return;
      dag.arcs.push_back({from, to, arc.channel});
      node.chance += dag.arc_chances.emplace_back(arc.chance * dag.nodes[to].chance);
    });
    for (std::size_t at = node.first_arc; at < dag.arcs.size(); ++at) {
      dag.arcs[at].rough_chance = static_cast<float>(dag.arc_chances[at] /= node.chance);
    }
    dag.nodes[from] = node;
  }
}

LegDag leg_dag(const routing::Paths& paths, RouterId destination) {
  check_stop();
  thread_local routing::PathDag plain;
  paths.minimal().toward(destination, plain);
  return split_by_length(plain, destination);
}

bool has_few_paths(const routing::Paths& paths) {
  const TopologyParts& parts = paths.topology().parts();
  using Form = routing::MinimalPaths::Traits::Form;
  // Each dimension can double a pair's dimension-order paths.
  const Form form = paths.minimal().traits().form;
  const bool many_ties =
      form == Form::dimension_order && parts.grid->sizes.size() > 6 && parts.grid->kind == Grid::Kind::torus;
  return paths.minimal().traits().quick_to_list && !many_ties;
}

/// Appends what a flit from `node` crosses.
void spread_from(const LegDag& dag, std::uint32_t node, Legs::Reading& reading) {
  reading.frontier.assign(1, {node, 1});
  for (std::uint32_t left = dag.nodes[node].hops; left > 0; --left) {
    reading.next.clear();
    for (const auto [from, mass] : reading.frontier) {
      for (std::size_t at = dag.nodes[from].first_arc; at < dag.arcs.size() && dag.arcs[at].from == from; ++at) {
        reading.entries.push_back({dag.arcs[at].channel, mass * dag.arc_chances[at]});
        reading.next.push_back({dag.arcs[at].to, reading.entries.back().times});
      }
    }
    if (reading.next.size() > 1) lp::merge_entries(reading.next);
    std::swap(reading.frontier, reading.next);
  }
}

void add_scaled(HopColumns& to, std::uint32_t hops, std::span<const lp::Entry> entries, double chance) {
  if (hops >= to.columns.size()) {
    to.columns.resize(hops + 1);
    to.chances.resize(hops + 1);
  }
  lp::Column& column = to.columns[hops];
  // Merging when the column is full bounds it by the channels, however many legs are added.
  if (column.size() > 4096 && column.size() + entries.size() > column.capacity()) {
    lp::merge_entries(column);
    column.reserve(2 * column.size());
  }
  for (const lp::Entry& entry : entries) column.push_back({entry.row, entry.times * chance});
}

}  // namespace

LegDag split_by_length(const routing::PathDag& plain, std::uint32_t destination) {
  LegDag dag{plain.states, std::vector<LegDag::Node>(plain.states)};
  dag.nodes[destination].chance = 1;
  dag.arcs.reserve(plain.arcs.size());
  dag.arc_chances.reserve(plain.arcs.size());
  std::vector<std::uint32_t> lengths;
  for (std::size_t begin = 0, end = 0; begin < plain.arcs.size(); begin = end) {
    while (end < plain.arcs.size() && plain.arcs[end].from == plain.arcs[begin].from) ++end;
    add_state(std::span(plain.arcs).subspan(begin, end - begin), lengths, dag);
  }
  return dag;
}

void require_short_legs(std::size_t hops) {
  if (hops > 8000) refuse("a minimal path is past the limit of 8,000 hops; use a smaller network");
}

bool is_worth_listing(const routing::MinimalPaths& paths, RouterId source, RouterId destination) {
  constexpr double few_paths = 32;
  return !paths.traits().searched && paths.count(source, destination) <= few_paths;
}

HopBundles HopColumns::bundles(bool merged) && {
  HopBundles found;
  const double total = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (std::uint32_t hops = 0; hops < columns.size(); ++hops) {
    if (chances[hops] == 0) continue;
    for (lp::Entry& entry : columns[hops]) entry.times /= merged ? total : chances[hops];
    if (merged && !found.empty()) {
      found[0].first = 0;
      found[0].second.insert(found[0].second.end(), columns[hops].begin(), columns[hops].end());
    } else {
      found.emplace_back(hops, std::move(columns[hops]));
    }
  }
  for (auto& [hops, column] : found) lp::merge_entries(column);
  return found;
}

struct Legs::KeptDags {
  std::vector<std::atomic<const LegDag*>> toward;
  std::mutex mutex;
  std::deque<LegDag> owned;
  double bytes = 0;
  bool all_fit = false;
};

Legs::Legs(routing::Paths paths)
    : paths_(std::move(paths)), has_few_paths_(has_few_paths(paths_)), kept_(std::make_shared<KeptDags>()) {
  kept_->toward = std::vector<std::atomic<const LegDag*>>(paths_.topology().routers());
}

const LegDag& Legs::dag(RouterId destination) const {
  if (const LegDag* const kept = kept_->toward[destination].load(std::memory_order_acquire)) return *kept;
  LegDag built = leg_dag(paths_, destination);
  require_short_legs(std::ranges::max(built.nodes, {}, &LegDag::Node::hops).hops);
  const std::scoped_lock lock(kept_->mutex);
  if (const LegDag* const earlier = kept_->toward[destination]) return *earlier;
  constexpr double modest_bytes = 64e6;
  if (!kept_->all_fit && kept_->bytes > modest_bytes) {
    require_memory(kept_->bytes / kept_->owned.size() * kept_->toward.size(), "the table of router pairs",
                   "use a network with fewer routers");
    kept_->all_fit = true;
  }
  kept_->bytes += 24.0 * built.arcs.size() + 16.0 * built.nodes.size();
  kept_->toward[destination].store(&kept_->owned.emplace_back(std::move(built)), std::memory_order_release);
  return kept_->owned.back();
}

void Legs::read(RouterId source, RouterId destination, Reading& reading) const {
  reading.parts.clear();
  reading.entries.clear();
  if (has_few_paths_ || (reading.is_one_pass && is_worth_listing(paths_.minimal(), source, destination))) {
    paths_.minimal().list(source, destination, reading.listed);
    for (const auto& [channels, chance] : reading.listed) {
      const std::size_t begin = reading.entries.size();
      for (const ChannelId channel : channels) reading.entries.push_back({channel, 1});
      reading.parts.push_back({static_cast<std::uint32_t>(channels.size()), chance, begin, reading.entries.size()});
    }
    return;
  }
  if (reading.is_one_pass && reading.last_destination != destination) {
    reading.last_dag = leg_dag(paths_, destination);
    reading.last_destination = destination;
  }
  const LegDag& dag = reading.is_one_pass ? reading.last_dag : this->dag(destination);
  for (std::uint32_t node = source; node < dag.nodes.size() && dag.nodes[node].chance > 0; node += dag.states) {
    const std::size_t begin = reading.entries.size();
    spread_from(dag, node, reading);
    reading.parts.push_back({dag.nodes[node].hops, dag.nodes[node].chance, begin, reading.entries.size()});
  }
}

HopColumns Legs::minimal(RouterId source, RouterId destination) const {
  thread_local Reading reading;
  return minimal(source, destination, reading);
}

HopColumns Legs::minimal(RouterId source, RouterId destination, Reading& reading) const {
  read(source, destination, reading);
  HopColumns found;
  for (const Reading::Part& part : reading.parts) {
    add_scaled(found, part.hops, reading.of(part), part.chance);
    found.chances[part.hops] += part.chance;
  }
  return found;
}

HopColumns Legs::valiant(RouterId source, RouterId destination) const {
  std::vector<routing::ValiantPaths::Turn> turns;
  paths_.valiant()->list_turns(source, destination, turns);
  Reading out{.parts = {{1, 1, 0, 1}}};
  Reading in;
  HopColumns found;
  for (const auto [via, hop] : turns) {
    if (hop == no_channel) read(source, via, out);
    if (hop != no_channel) out.entries = {{hop, 1}};
    read(via, destination, in);
    for (const Reading::Part& first : out.parts) {
      for (const Reading::Part& second : in.parts) {
        const double chance = first.chance * second.chance * paths_.valiant()->keys().weight(first.hops + second.hops);
        if (chance == 0) continue;
        add_scaled(found, first.hops + second.hops, out.of(first), chance);
        add_scaled(found, first.hops + second.hops, in.of(second), chance);
        found.chances[first.hops + second.hops] += chance;
      }
    }
  }
  return found;
}

HopBundles Legs::detours(const Flow& flow, bool merged) const {
  if (paths_.valiant() != nullptr && !paths_.valiant()->crosses_a_group(flow.source, flow.destination))
    return valiant(flow.source, flow.destination).bundles(merged);
  lp::Column column;
  if (merged && paths_.valiant() == nullptr) {
    std::vector<double> loads(paths_.topology().channels().size());
    paths_.detours()->add_load({flow.source, flow.destination, 1}, loads);
    for (ChannelId channel = 0; channel < loads.size(); ++channel) {
      if (loads[channel] > 0) column.push_back({channel, loads[channel]});
    }
    return {{0, std::move(column)}};
  }
  std::vector<routing::ChancePath> listed;
  list_detours(paths_, flow, listed);
  HopColumns found;
  for (const auto& [channels, chance] : listed) {
    column.clear();
    for (const ChannelId channel : channels) column.push_back({channel, 1});
    add_scaled(found, channels.size(), column, chance);
    found.chances[channels.size()] += chance;
  }
  return std::move(found).bundles(merged);
}

std::array<routing::Intermediates::Range, 3> id_ranges(const routing::Intermediates& intermediates) {
  std::array<routing::Intermediates::Range, 3> ranges{};
  std::size_t count = 0;
  std::uint32_t begin = 0;
  const auto close_at = [&](std::uint32_t end) {
    if (begin < end) ranges[count++] = {intermediates.pool[begin], intermediates.pool[end - 1] + 1};
  };
  for (const routing::Intermediates::Range& skipped : intermediates.skipped) {
    if (skipped.begin == skipped.end) continue;
    close_at(skipped.begin);
    begin = skipped.end;
  }
  close_at(intermediates.pool.size());
  return ranges;
}

}  // namespace loadline::throughput
