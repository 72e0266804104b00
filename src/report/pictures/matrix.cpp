#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "report/pictures/pictures.hpp"
#include "report/pictures/sheet.hpp"

namespace loadline::pictures {
namespace {

/// Cells keep to the borders of groups, or else of routers, so that a pattern's blocks stay sharp.
TerminalId cell_size_for(const Topology& topology) {
  constexpr std::uint32_t most_cells = 140;
  const TopologyParts& parts = topology.parts();
  const TerminalId terminals = parts.terminals.size();
  ensure(terminals > 0, "a traffic matrix needs terminals");
  const TerminalId on_router = std::ranges::count(parts.terminals, parts.terminals[0].router, &Terminal::router);
  const TerminalId block = on_router * (parts.grid ? parts.grid->sizes[0] : std::max(parts.group_size, 1U));
  const TerminalId least = pieces_of(terminals, most_cells);
  for (TerminalId size = least; size < 2 * least; ++size) {
    if (block % size == 0 || size % block == 0) return size;
  }
  return least;
}

/// For each step of colour, its runs of cells along the rows, as a path in units of one cell.
std::map<int, std::string> cell_runs(const TrafficCells& cells, double most) {
  std::map<int, std::string> runs;
  for (std::uint32_t row = 0; row < cells.side(); ++row) {
    const auto step_at = [&](std::uint32_t column) {
      return cells.rate(row, column) > 0 ? heat_step(cells.rate(row, column) / most) : -1;
    };
    for (std::uint32_t first = 0, end = 0; first < cells.side(); first = end) {
      const int step = step_at(first);
      while (end < cells.side() && step_at(end) == step) ++end;
      if (step >= 0) runs[step] += fmt::format("M{} {}.5h{}", first, row, end - first);
    }
  }
  return runs;
}

void draw_matrix_axes(charts::Svg& svg, const TrafficCells& cells, Point corner, double cell) {
  const double side = cell * cells.side();
  std::uint32_t stride = 1;
  while (stride * cell < 12 + charts::text_width(std::to_string(cells.terminals()))) stride *= 2;
  for (std::uint32_t index = 0; index < cells.side(); index += stride) {
    const std::string first = std::to_string(index * cells.cell_size());
    const double along = (index + 0.5) * cell;
    svg.line(corner.x + along, corner.y - 4, corner.x + along, corner.y, {{"stroke", quiet_ink}});
    svg.line(corner.x - 4, corner.y + along, corner.x, corner.y + along, {{"stroke", quiet_ink}});
    svg.text(corner.x + along, corner.y - 8, first, {{"text-anchor", "middle"}, {"font-size", 11}});
    svg.text(corner.x - 8, corner.y + along + 4, first, {{"text-anchor", "end"}, {"font-size", 11}});
  }
  svg.shape(
      "rect",
      {{"x", corner.x}, {"y", corner.y}, {"width", side}, {"height", side}, {"fill", "none"}, {"stroke", quiet_ink}});
  svg.text(corner.x + side / 2, corner.y - 28, "Receiving terminal", {{"text-anchor", "middle"}});
  svg.text(-corner.y - side / 2, corner.x - 22 - charts::text_width(std::to_string(cells.terminals())),
           "Sending terminal", {{"text-anchor", "middle"}, {"transform", "rotate(-90)"}});
}

}  // namespace

TrafficCells::TrafficCells(const Topology& topology)
    : terminals_(topology.terminals().size()),
      cell_size_(cell_size_for(topology)),
      side_(pieces_of(terminals_, cell_size_)),
      sums_(side_ * side_) {}

void TrafficCells::add(TerminalRange sources, TerminalRange destinations, double rate) {
  ensure(std::max(sources.last(), destinations.last()) < terminals_, "traffic runs between the network's terminals");
  const auto overlap = [&](TerminalRange range, std::uint32_t cell) -> double {
    const auto below = [&](TerminalId end) {
      return std::min(range.count, pieces_of(std::max(end, range.first) - range.first, range.stride));
    };
    return below((cell + 1) * cell_size_) - below(cell * cell_size_);
  };
  for (auto row = sources.first / cell_size_; row <= sources.last() / cell_size_; ++row) {
    for (auto column = destinations.first / cell_size_; column <= destinations.last() / cell_size_; ++column) {
      sums_[row * side_ + column] += rate * overlap(sources, row) * overlap(destinations, column);
    }
  }
}

double TrafficCells::rate(std::uint32_t row, std::uint32_t column) const {
  return sums_[row * side_ + column] / std::min(cell_size_, terminals_ - row * cell_size_);
}

charts::Figure draw_matrix(const TrafficCells& cells, const std::string& subject) {
  double most = 0;
  for (std::uint32_t index = 0; index < cells.side() * cells.side(); ++index) {
    most = std::max(most, cells.rate(index / cells.side(), index % cells.side()));
  }
  const std::string caption =
      cells.cell_size() == 1
          ? "A cell shows what one terminal sends to one other. White is no traffic."
          : fmt::format(
                "A cell is {0} terminals by {0}, and shows what the mean sender of its row sends to all the "
                "terminals of its column. White is no traffic.",
                cells.cell_size());
  Table data{.columns = {{"first_sender"}, {"first_receiver"}, {"rate"}}};
  for (std::uint32_t row = 0; row < cells.side(); ++row) {
    for (std::uint32_t column = 0; column < cells.side(); ++column) {
      const double rate = cells.rate(row, column);
      if (rate > 0) data.rows.push_back({row * cells.cell_size(), column * cells.cell_size(), rate});
    }
  }
  return draw_sheet("Traffic matrix", subject, data, [cells, most, caption](double width) -> Sheet {
    const double cell =
        is_narrow(width) ? std::min(32.0, (width - 110) / cells.side()) : std::min(32U, 600 / cells.side());
    const Point corner{std::round((width - cell * cells.side()) / 2) + (is_narrow(width) ? 28 : 16), 48};
    const double bottom = corner.y + cell * cells.side() + 14;
    const auto draw = [=](charts::Svg& svg) {
      svg.open("g", {{"class", "cells"},
                     {"transform", fmt::format("translate({}) scale({})", coordinates(corner), cell)},
                     {"shape-rendering", "crispEdges"}});
      for (const auto& [step, path] : cell_runs(cells, most)) {
        svg.shape("path", {{"d", path}, {"stroke", charts::heat_colour(1.0 * step / heat_steps)}});
      }
      svg.close();
      draw_matrix_axes(svg, cells, corner, cell);
      draw_colour_bar(svg, {sheet_margin, bottom}, "Flits per cycle, when the busiest sender offers 1", most, "");
    };
    return {bottom + 54, caption, draw};
  });
}

}  // namespace loadline::pictures
