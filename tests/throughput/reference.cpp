#include "throughput/reference.hpp"

#include <ClpSimplex.hpp>
#include <cmath>

#include "support/path_lister.hpp"
#include "support/support.hpp"

namespace loadline::test {
namespace {

using Pairs = std::map<std::pair<RouterId, RouterId>, double>;

Pairs router_pairs(const Topology& topology, const Demand& demand) {
  Pairs pairs;
  const auto add = [&](TerminalId from, TerminalId to, double rate) {
    const std::pair pair{topology.terminals()[from].router, topology.terminals()[to].router};
    if (pair.first != pair.second) pairs[pair] += rate;
  };
  for (const Rate& rate : demand.rates()) add(rate.source, rate.destination, rate.rate);
  for (const Block& block : demand.blocks()) {
    for (TerminalId from = 0; from < block.sources; ++from) {
      for (TerminalId to = 0; to < block.destinations; ++to)
        add(block.senders()[from], block.receivers()[to], block.rate);
    }
  }
  return pairs;
}

/// `grain` is 'p' for each path, 'h' for by hop count, 'a' for all in one, or '-' for none.
void add_bundles(const PathLister& lister, const Walks& walks, char grain, std::vector<std::vector<double>>& bundles) {
  if (grain == '-') return;
  std::map<std::size_t, Walks> parts;
  for (const auto& [walk, chance] : walks) {
    const std::size_t part = grain == 'p' ? parts.size() : grain == 'h' ? walk.size() : 0;
    parts[part][walk] = chance;
  }
  for (auto& [key, part] : parts) {
    double total = 0;
    for (const auto& entry : part) total += entry.second;
    for (auto& entry : part) entry.second /= total;
    bundles.push_back(lister.crossings(part));
  }
}

std::string grains_of(const ThroughputOptions& options) {
  if (options.routing == Routing::min) return "a-";
  if (options.routing == Routing::valiant) return "-a";
  if (options.routing == Routing::min_adaptive) return "p-";
  const std::vector<std::string> models = {"pp", "ph", "pa", "hh", "ha", "aa"};
  return models.at(static_cast<std::size_t>(options.model));
}

void add_simple_paths(const Topology& topology, RouterId at, RouterId to, Walk& walk, Walks& found) {
  if (at == to) found[walk] = 1;
  if (at == to || std::ranges::any_of(walk, [&](ChannelId id) { return topology.channels()[id].from == at; })) return;
  for (const ChannelId id : topology.channels_from(at)) {
    walk.push_back(id);
    add_simple_paths(topology, topology.channels()[id].to, to, walk, found);
    walk.pop_back();
  }
}

}  // namespace

ReferenceLp::ReferenceLp(const Topology& topology, const Demand& demand, const ThroughputOptions& options) {
  for (const Channel& channel : topology.channels()) capacities_.push_back(channel.capacity);
  PathLister lister(topology, options.minimal);
  for (const auto& [pair, rate] : router_pairs(topology, demand)) {
    const auto [from, to] = pair;
    if (options.routing == Routing::optimal) {
      Walk walk;
      Walks all;
      add_simple_paths(topology, from, to, walk, all);
      add_bundles(lister, all, 'p', choices_.emplace_back(Choice{rate}).bundles);
    } else if (options.routing == Routing::ugal && options.model == Model::draw) {
      for (const auto& [valiant, valiant_chance] : lister.valiant(from, to)) {
        for (const auto& [minimal, chance] : lister.minimal(from, to)) {
          choices_.push_back(
              {rate * chance * valiant_chance, {lister.crossings({{minimal, 1}}), lister.crossings({{valiant, 1}})}});
        }
      }
    } else {
      Choice& choice = choices_.emplace_back(Choice{rate});
      add_bundles(lister, lister.minimal(from, to), grains_of(options)[0], choice.bundles);
      add_bundles(lister, lister.valiant(from, to), grains_of(options)[1], choice.bundles);
    }
  }
}

// With `fixed_factor` 0 it maximises the factor; otherwise it minimises the total load at that factor.
double ReferenceLp::solve(const std::vector<double>& capacities, double fixed_factor) const {
  const int channels = static_cast<int>(capacities.size());
  std::vector<double> row_upper = capacities;
  row_upper.resize(channels + choices_.size(), 0);
  std::vector<CoinBigIndex> starts{0};
  std::vector<int> rows;
  std::vector<double> values;
  std::vector<double> objective{fixed_factor > 0 ? 0.0 : -1.0};
  for (int row = channels; const Choice& choice : choices_) {
    rows.push_back(row++);
    values.push_back(choice.rate);
  }
  starts.push_back(static_cast<int>(rows.size()));
  for (int row = channels; const Choice& choice : choices_) {
    for (const std::vector<double>& bundle : choice.bundles) {
      for (int channel = 0; channel < channels; ++channel) {
        if (bundle[channel] == 0) continue;
        rows.push_back(channel);
        values.push_back(bundle[channel]);
      }
      rows.push_back(row);
      values.push_back(-1);
      starts.push_back(static_cast<int>(rows.size()));
      objective.push_back(fixed_factor > 0 ? std::accumulate(bundle.begin(), bundle.end(), 0.0) / fixed_factor : 0);
    }
    ++row;
  }
  ClpSimplex clp;
  clp.setLogLevel(0);
  clp.loadProblem(static_cast<int>(objective.size()), static_cast<int>(row_upper.size()), starts.data(), rows.data(),
                  values.data(), nullptr, nullptr, objective.data(), nullptr, row_upper.data());
  clp.setColumnLower(0, fixed_factor);
  clp.setPrimalTolerance(1e-10);
  clp.setDualTolerance(1e-10);
  clp.dual();
  REQUIRE(clp.isProvenOptimal());
  return std::abs(clp.objectiveValue());
}

double ReferenceLp::optimum() const { return solve(capacities_, 0); }
double ReferenceLp::least_load(double throughput) const { return solve(capacities_, throughput * (1 - 1e-9)); }
bool ReferenceLp::can_route_within(const std::vector<double>& loads) const { return solve(loads, 0) > 1 - 1e-6; }

double ReferenceLp::bound(const std::vector<double>& prices) const {
  double paid = 0;
  for (const Choice& choice : choices_) {
    double least = INFINITY;
    for (const std::vector<double>& bundle : choice.bundles)
      least = std::min(least, std::inner_product(bundle.begin(), bundle.end(), prices.begin(), 0.0));
    paid += choice.rate * least;
  }
  return std::inner_product(prices.begin(), prices.end(), capacities_.begin(), 0.0) / paid;
}

Topology random_network(Random& random, RouterId routers) {
  TopologyParts parts{.name = "random", .family = "file", .routers = routers};
  const auto join = [&](RouterId from, RouterId to, bool both_ways) {
    const double capacity = 0.5 * (1 + random.below(3));
    parts.channels.push_back({from, to, capacity});
    if (both_ways) parts.channels.push_back({to, from, capacity});
  };
  for (RouterId router = 0; router < routers; ++router) {
    join(router, (router + 1) % routers, true);
    if (router % 2 == 0) join(router, (router + 1 + random.below(routers - 1)) % routers, random.below(3) > 0);
    if (router != 2) parts.terminals.resize(parts.terminals.size() + 2, {router});
  }
  return Topology(parts);
}

Demand random_matrix(Random& random, const Topology& topology) {
  const auto terminals = static_cast<TerminalId>(topology.terminals().size());
  std::vector<Rate> rates{{0, terminals - 1, 1}};
  for (TerminalId source = 0; source < terminals; ++source)
    rates.push_back({source, random.below(terminals), std::pow(100, -random.unit())});
  return {terminals, rates};
}

std::vector<NamedOptions> every_listed_routing(const MinimalSet& set) {
  std::vector<NamedOptions> all = {{"min", {.routing = Routing::min}},
                                   {"valiant", {.routing = Routing::valiant}},
                                   {"min-adaptive", {.routing = Routing::min_adaptive}},
                                   {"draw", {.model = Model::draw}}};
  for (int model = 0; model < 6; ++model) all.push_back({std::to_string(model), {.model = static_cast<Model>(model)}});
  for (NamedOptions& named : all) {
    named.options.minimal = set;
    named.options.gap = 0;
  }
  return all;
}

}  // namespace loadline::test
