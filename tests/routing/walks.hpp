#pragma once

#include <cmath>

#include "routing/paths.hpp"
#include "support/path_lister.hpp"
#include "support/support.hpp"

// Comparing a path set with the walks that it should have.
namespace loadline::test {

inline Walks merged(const std::vector<routing::ChancePath>& paths) {
  Walks walks;
  for (const routing::ChancePath& path : paths) walks[path.channels] += path.chance;
  return walks;
}

inline bool same_walks(const Walks& found, const Walks& expected) {
  return std::ranges::equal(found, expected, [](const auto& a, const auto& b) {
    return a.first == b.first && std::abs(a.second - b.second) < 1e-12;
  });
}

/// Whether `draw` gives only expected walks, at their chances: a chi-squared test, which chance alone all but never
/// fails.
inline bool draws_fairly(const Walks& expected, const std::function<void(routing::Path&)>& draw) {
  const std::size_t draws = expected.size() == 1 ? 4 : 600 + 20 * expected.size();
  Walks seen;
  for (std::size_t done = 0; done < draws; ++done) {
    routing::Path path = {no_channel};  // A draw appends, and must leave this alone.
    draw(path);
    const Walk walk(path.begin() + 1, path.end());
    if (path.front() != no_channel || !expected.contains(walk)) return false;
    ++seen[walk];
  }
  double statistic = 0;
  for (const auto& [walk, chance] : expected) statistic += std::pow(seen[walk] - chance * draws, 2) / (chance * draws);
  return statistic < expected.size() + 6 * std::sqrt(2.0 * expected.size()) + 10;
}

/// The walks from each state, built in the order that the arcs promise.
inline std::vector<Walks> walks_of_chain(const routing::PathDag& dag, RouterId destination) {
  std::vector<Walks> walks(dag.states);
  walks[destination][{}] = 1;
  std::set<std::uint32_t> closed;
  for (std::size_t index = 0; index < dag.arcs.size(); ++index) {
    const routing::PathDag::Arc& arc = dag.arcs[index];
    if (index > 0 && dag.arcs[index - 1].from != arc.from) closed.insert(dag.arcs[index - 1].from);
    REQUIRE((!closed.contains(arc.from) && (closed.contains(arc.to) || arc.to == destination)));
    for (const auto& [rest, chance] : walks[arc.to]) {
      Walk walk = {arc.channel};
      walk.insert(walk.end(), rest.begin(), rest.end());
      walks[arc.from][walk] += arc.chance * chance;
    }
  }
  return walks;
}

}  // namespace loadline::test
