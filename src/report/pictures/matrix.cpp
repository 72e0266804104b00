#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "report/pictures/layout.hpp"
#include "report/pictures/pictures.hpp"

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

void draw_cells(charts::Canvas& canvas, const TrafficCells& cells, double most) {
  // Cells of whole pixels are sharper, where there is room for them.
  const double cell =
      std::min(32.0, canvas.width < 710 ? (canvas.width - 110) / cells.side() : std::floor(600.0 / cells.side()));
  const double side = cell * cells.side();
  const Point corner{std::round((canvas.width - side) / 2) + 28, 40};
  canvas.open({{"class", "cells"},
               {"transform", fmt::format("translate({}) scale({})", coordinates(corner), cell)},
               {"shape-rendering", "crispEdges"}});
  for (const auto& [step, path] : cell_runs(cells, most))
    canvas.path(path, {{"stroke", charts::heat_colour(1.0 * step / heat_steps)}});
  canvas.close();
  const double widest = charts::text_width(std::to_string(cells.terminals()));
  std::string ticks = fmt::format("M{0}h{1:.1f}v{1:.1f}h-{1:.1f}z", coordinates(corner), side);
  for (std::uint32_t index = 0; index < cells.side(); index += stride_for(12 + widest, cell)) {
    const Point across = corner + Point{(index + 0.5) * cell, 0};
    const Point down = corner + Point{0, (index + 0.5) * cell};
    ticks += fmt::format("M{}v-4M{}h-4", coordinates(across), coordinates(down));
    canvas.text(across + Point{0, -8}, std::to_string(index * cells.cell_size()), "middle", {{"font-size", 11}});
    canvas.text(down + Point{-8, 4}, std::to_string(index * cells.cell_size()), "end", {{"font-size", 11}});
  }
  canvas.path(ticks, {{"stroke", charts::quiet_ink}});
  canvas.text(corner + Point{side / 2, -28}, "Receiving terminal", "middle");
  canvas.upright_text(corner + Point{-22 - widest, side / 2}, "Sending terminal");
  canvas.height = corner.y + side;
  add_colour_bar(canvas, "Flits per cycle, when the busiest sender offers 1", most, "");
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

void add_colour_bar(charts::Canvas& canvas, const std::string& label, double most, std::string_view unit) {
  const Point corner{10, canvas.height + 10};
  const auto at = [&](double step, double down) { return corner + Point{7 * step, down}; };
  canvas.height += 60;
  canvas.text(at(0, 12), label);
  for (int step = 0; step <= heat_steps; ++step) {
    // Each reaches under the next, so that no seam shows.
    canvas.line(at(step, 25), at(step + 1.1, 25),
                {{"stroke", charts::heat_colour(1.0 * step / heat_steps)}, {"stroke-width", 12}});
    if (step % (heat_steps / 4) != 0) continue;
    canvas.line(at(step + 0.5, 31), at(step + 0.5, 35), {{"stroke", charts::quiet_ink}});
    canvas.text(at(step + 0.5, 47), fmt::format("{:.3g}{}", most * step / heat_steps, step > 0 ? unit : ""), "middle",
                {{"font-size", 11}});
  }
}

charts::Figure draw_matrix(const TrafficCells& cells, const std::string& subject) {
  const std::string caption =
      cells.cell_size() == 1
          ? "A cell shows what one terminal sends to one other. White is no traffic."
          : fmt::format(
                "A cell is {0} terminals by {0}, and shows what the mean sender of its row sends to all the "
                "terminals of its column. White is no traffic.",
                cells.cell_size());
  double most = 0;
  Table data{.columns = {{"first_sender"}, {"first_receiver"}, {"rate"}}};
  for (std::uint32_t row = 0; row < cells.side(); ++row) {
    for (std::uint32_t column = 0; column < cells.side(); ++column) {
      const double rate = cells.rate(row, column);
      most = std::max(most, rate);
      if (rate > 0) data.rows.push_back({row * cells.cell_size(), column * cells.cell_size(), rate});
    }
  }
  const auto draw = [cells, most](charts::Canvas& canvas) { draw_cells(canvas, cells, most); };
  return charts::drawn(
      {.title = "Traffic matrix", .caption = caption, .subject = subject, .is_picture = true, .draw = draw}, data);
}

}  // namespace loadline::pictures
