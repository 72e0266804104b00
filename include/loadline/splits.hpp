#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "loadline/topology.hpp"

namespace loadline {

/// How often a flit is expected to cross a channel.
struct Crossing {
  ChannelId channel = 0;
  double times = 0;
};

struct ChancePath {
  std::vector<ChannelId> channels;
  double chance = 0;
};

enum class PathKind : std::uint8_t { minimal, valiant, other };

/// One variable of the LP: some paths of one flow, used in proportion to their chances.
struct BundleShare {
  std::string label;  ///< For people, such as "Valiant, 5 hops".
  PathKind kind = PathKind::minimal;
  std::uint32_t hops = 0;  ///< 0 if its paths differ in length.
  double share = 0;        ///< Of its flow.
  std::vector<Crossing> crossings;
};

/// The routing that a solve found: how it divides each flow. Safe to share between threads.
class Splits {
 public:
  virtual ~Splits() = default;
  /// By destination and then source, at the rates that they have when the busiest sender offers 1.
  virtual std::span<const Flow> flows() const = 0;
  /// The bundles of flows()[flow]. Where bundles are generated as needed, only those that were generated.
  virtual std::vector<BundleShare> bundles(std::size_t flow) const = 0;
  /// The paths that it takes, each once. Throws InputError if they are millions.
  virtual std::vector<ChancePath> paths(std::size_t flow) const = 0;
  /// For each flow, the expected sum of `weights` over the channels that one of its flits crosses.
  virtual std::vector<double> costs(std::span<const double> weights) const = 0;
  /// False for an oblivious routing, also where one turned out to be as good as the adaptive one that was asked for.
  virtual bool has_choices() const = 0;
  /// The sum of rate times cost, if each flow made its cheapest choices. With prices as weights, it proves a bound.
  virtual double least_cost(std::span<const double> weights) const = 0;
};

/// Writes the routing as a file of weighted paths, which `minimal_spec` can name. Throws InputError, before it writes
/// anything, if they are too many.
void write_paths(std::ostream& out, const Topology& topology, const Splits& splits);

}  // namespace loadline
