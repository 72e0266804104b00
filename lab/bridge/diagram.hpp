#pragma once

#include <span>

#include "report/json.hpp"
#include "report/pictures/strands.hpp"

namespace loadline::lab {

/// The library's layout of a network, as shapes for the page to colour and to click. It keeps the failed links.
class Diagram {
 public:
  explicit Diagram(const Topology& network);

  Json shapes() const;
  /// For each of the shapes' lines, the largest or the sum of its channels' `values`.
  Json layer(std::span<const double> values, double pictures::Strand::*measure = &pictures::Strand::peak) const;
  /// The shapes' dots that hold any of `routers`.
  Json dots_of(std::span<const RouterId> routers) const;

 private:
  const Topology& intact() const { return network_.parts().intact ? *network_.parts().intact : network_; }
  /// One for each channel of the intact network, and 0 where that failed.
  std::vector<double> on_intact(std::span<const double> values) const;
  void add_dots(const pictures::View& view, Json& shapes) const;
  void add_lines(const pictures::View& view, Json& shapes) const;
  void add_links(const pictures::View& view, Json& shapes) const;

  Topology network_;
  pictures::Layout layout_;
  pictures::Directions directions_ = pictures::Directions::apart;
  std::vector<double> works_;            ///< For each channel of the intact network, 1 or 0.
  std::vector<std::string> link_names_;  ///< For the same, its link as the key remove-links takes it.
};

}  // namespace loadline::lab
