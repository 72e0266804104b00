#pragma once

#include <span>
#include <string>
#include <vector>

#include "loadline/throughput.hpp"
#include "routing/paths.hpp"

namespace loadline {

/// One variable of the LP, spelled out.
struct BundleShare {
  std::string label;  ///< Such as "Valiant, 5 hops".
  bool minimal = false;
  double share = 0;  ///< Of its flow.
  std::vector<routing::Crossing> crossings;
};

/// How the routing that was found divides each flow.
class Splits {
 public:
  virtual ~Splits() = default;
  virtual std::span<const Flow> flows() const = 0;
  /// The bundles of flows()[flow]. Where bundles are generated as needed, only those that were generated.
  virtual std::vector<BundleShare> bundles(std::size_t flow) const = 0;
  /// For each flow, the expected sum of `weights` over the channels that one of its flits crosses.
  virtual std::vector<double> costs(std::span<const double> weights) const = 0;
  /// The same, summed over the flows by their rates, if each took its cheapest bundle, generated or not.
  virtual double least_cost(std::span<const double> weights) const = 0;
};

namespace throughput {

/// Every bundle of one flow under `options`, with no shares: the columns of the whole LP. For tiny networks.
std::vector<BundleShare> list_bundles(const Topology& topology, const Flow& flow, const ThroughputOptions& options);

}  // namespace throughput
}  // namespace loadline
