#pragma once

#include <compare>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loadline/placement.hpp"
#include "loadline/topology.hpp"

namespace loadline {

struct Rate {
  TerminalId source = 0;
  TerminalId destination = 0;
  double rate = 0;
};

/// The terminals first, first + stride, first + 2*stride and so on, `count` in all.
struct TerminalRange {
  TerminalId first = 0;
  TerminalId count = 0;
  TerminalId stride = 1;

  TerminalId operator[](TerminalId index) const { return first + index * stride; }
  TerminalId last() const { return (*this)[count - 1]; }
  bool contains(TerminalId id) const {
    return id >= first && (id - first) % stride == 0 && (id - first) / stride < count;
  }
  auto operator<=>(const TerminalRange&) const = default;
};

/// Every terminal of one range sends `rate` to every terminal of another. The pairs are never listed.
struct Block {
  TerminalId first_source = 0;
  TerminalId sources = 0;
  TerminalId first_destination = 0;
  TerminalId destinations = 0;
  double rate = 0;
  TerminalId source_stride = 1;
  TerminalId destination_stride = 1;

  static Block between(const TerminalRange& from, const TerminalRange& to, double rate) {
    return {from.first, from.count, to.first, to.count, rate, from.stride, to.stride};
  }
  TerminalRange senders() const { return {first_source, sources, source_stride}; }
  TerminalRange receivers() const { return {first_destination, destinations, destination_stride}; }
};

/// An immutable matrix of terminal-to-terminal rates, scaled so that the busiest sender offers 1 flit per cycle.
/// Copies are cheap and share their data.
class Demand {
 public:
  /// Repeated pairs add up, and any unit will do. Throws InputError for a terminal out of range, a rate that is
  /// negative or not finite, or a matrix of zeros.
  Demand(TerminalId terminals, std::vector<Rate> rates, std::vector<Block> blocks = {},
         std::vector<std::string> notes = {});

  /// This traffic, restated as rates between `ports` ports. They are not scaled again, and `total` stays the same.
  Demand restated(TerminalId ports, std::vector<Rate> rates, std::vector<Block> blocks) const;

  TerminalId terminals() const { return static_cast<TerminalId>(data_->sent.size()); }
  /// Sorted by source, then destination; each pair once; all positive. The blocks add to these.
  std::span<const Rate> rates() const { return data_->rates; }
  std::span<const Block> blocks() const { return data_->blocks; }
  /// Each terminal's row and column sum.
  std::span<const double> sent() const { return data_->sent; }
  std::span<const double> received() const { return data_->received; }
  /// What all hosts offer together. Traffic that passes through a relay counts once.
  double total() const { return data_->total; }
  /// Sentences for the user, such as how a file was understood.
  std::span<const std::string> notes() const { return data_->notes; }

 private:
  struct Data {
    std::vector<Rate> rates;
    std::vector<Block> blocks;
    std::vector<std::string> notes;
    std::vector<double> sent;
    std::vector<double> received;
    double total = 0;

    void add_up(TerminalId terminals, double unit);
  };

  std::shared_ptr<const Data> data_;
};

struct TrafficOptions {
  std::uint64_t seed = 1;  ///< Seeds whatever names no seed of its own.
  Placement placement;     ///< For a job smaller than the network: "linear", "random", a file's path or a list.
};

/// Builds `pattern:key=value,...`, a preset's name or a file's path for `topology`.
/// Throws InputError if the text or the file is wrong, or the pattern does not fit the network.
Demand make_traffic(const Topology& topology, std::string_view spec, const TrafficOptions& options = {});

}  // namespace loadline
