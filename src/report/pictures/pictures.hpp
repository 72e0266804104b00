#pragma once

#include <algorithm>

#include "report/charts/figure.hpp"

// Pictures of one network. Each explains itself, and merges routers or terminals where there are too many to tell
// apart. `subject` is the line under the title, such as the traffic and the routing.
namespace loadline::pictures {

/// Colours come in this many steps above zero, so that shapes of one colour can share an element.
inline constexpr int heat_steps = 40;
inline int heat_step(double share) { return std::lround(std::clamp(share, 0.0, 1.0) * heat_steps); }
/// Draws the colours of the values from 0 to `most`, under `label`, below what the canvas holds.
void add_colour_bar(charts::Canvas& canvas, const std::string& label, double most, std::string_view unit);
/// A row for each channel, with its value in each of the `lists`. Nothing if they would swell a page.
Table channel_data(const Topology& topology, const std::map<std::string, std::span<const double>>& lists);

/// The network in its natural layout. `loads` holds each channel's flits per cycle.
charts::Figure draw_network(const Topology& topology, std::span<const double> loads, const std::string& subject);

/// How many channels of each class carry what share of their capacity.
charts::Figure draw_load_histogram(const Topology& topology, std::span<const double> loads, const std::string& subject);

/// The part of a flow that takes one kind of path.
struct FlowPart {
  double share = 0;
  std::vector<double> crossings;  ///< For each channel, its crossings for one flit of the whole flow. May be empty.
};

struct FlowPaths {
  RouterId source = 0;
  RouterId destination = 0;
  FlowPart minimal;
  FlowPart other;
  std::string other_name = "Valiant";
};

charts::Figure draw_flow(const Topology& topology, const FlowPaths& flow, const std::string& subject);

/// Terminal-to-terminal rates, summed into few enough cells to draw.
class TrafficCells {
 public:
  explicit TrafficCells(const Topology& topology);

  /// Every terminal of `sources` sends `rate` flits per cycle to every terminal of `destinations`.
  void add(TerminalRange sources, TerminalRange destinations, double rate);

  TerminalId terminals() const { return terminals_; }
  /// Terminals along the side of a cell. The last row and column may hold fewer.
  TerminalId cell_size() const { return cell_size_; }
  std::uint32_t side() const { return side_; }
  /// The flits per cycle that the row's mean terminal sends to all those of the column.
  double rate(std::uint32_t row, std::uint32_t column) const;

 private:
  TerminalId terminals_;
  TerminalId cell_size_;
  std::uint32_t side_;
  std::vector<double> sums_;
};

charts::Figure draw_matrix(const TrafficCells& cells, const std::string& subject);

}  // namespace loadline::pictures
