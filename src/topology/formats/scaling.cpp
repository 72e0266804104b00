// From the speeds that a file states to flits per cycle.
#include <cmath>

#include "topology/formats/assemble.hpp"

namespace loadline::topology {
namespace {

/// The speed that stands for one flit per cycle: the commonest of a host's cable, or else of any link.
double reference_speed(Drawing& drawing) {
  using Unit = Speed::Unit;
  Unit unit = Unit::unstated;
  std::map<double, std::size_t> of_terminals;
  std::map<double, std::size_t> of_links;
  for (const DrawnEdge& edge : drawing.edges) {
    if (edge.speed.unit == Unit::unstated) continue;
    if (unit != Unit::unstated && (unit == Unit::gigabits) != (edge.speed.unit == Unit::gigabits)) {
      drawing.refuse_at(edge.line,
                        "some speeds have a unit and some have none, first differing at {}; give all the same kind, or "
                        "ignore them with capacity=none",
                        drawing.ends(edge));
    }
    unit = std::max(unit, edge.speed.unit);
    ++(drawing.has_host(edge) ? of_terminals : of_links)[edge.speed.value];
  }
  if (unit == Unit::flits) drawing.note("Capacities were kept as they are, in flits per cycle.");
  if (unit <= Unit::flits) return 1;
  const auto& counts = of_terminals.empty() ? of_links : of_terminals;
  const double reference = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
  drawing.parts.gbps = unit == Unit::gigabits ? std::optional(reference) : std::nullopt;
  drawing.note(
      "Speeds were divided by the commonest {} speed, {:.4g}{}, which is 1 flit per cycle; capacity=none ignores them.",
      of_terminals.empty() ? "link" : "terminal-link", reference, unit == Unit::gigabits ? " Gb/s" : "");
  return reference;
}

/// A plain capacity defaults to 1, and so do hosts' cables if none has a speed. Beside physical speeds, 1 would be a
/// guess.
void settle_missing_speeds(Drawing& drawing) {
  const auto has_speed = [](const DrawnEdge& edge) { return edge.speed.unit > Speed::Unit::flits; };
  const bool is_physical = std::ranges::any_of(drawing.edges, has_speed);
  const bool hosts_have_speeds = std::ranges::any_of(
      drawing.edges, [&](const DrawnEdge& edge) { return has_speed(edge) && drawing.has_host(edge); });
  const std::string rate = drawing.key("rate");
  const auto given =
      parse_number(rate) > 0 ? Speed{*parse_number(rate), Speed::Unit::unknown} : parse_physical_speed(rate);
  if (!rate.empty() && !given) drawing.reject("rate={} is no speed; give one such as 100Gbps", rate);
  for (DrawnEdge& edge : drawing.edges) {
    if (edge.speed.unit != Speed::Unit::unstated) continue;
    if (given) {
      edge.speed = *given;
    } else if (is_physical && (hosts_have_speeds || !drawing.has_host(edge))) {
      return drawing.leave_open(
          &Unknowns::speeds, edge.line,
          "the link from {} has no speed, while others have; give the speed of all such links, as in "
          "rate=10Gbps, or ignore every speed with capacity=none",
          drawing.ends(edge));
    }
  }
}

}  // namespace

void scale_speeds(Drawing& drawing) {
  if (drawing.key("capacity") == "none") {
    for (DrawnEdge& edge : drawing.edges) edge.speed = {};
    drawing.parts.gbps.reset();
  }
  settle_missing_speeds(drawing);
  const double reference = reference_speed(drawing);
  for (DrawnEdge& edge : drawing.edges) {
    edge.speed = {edge.speed.unit != Speed::Unit::unstated ? edge.speed.value / reference : 1, Speed::Unit::flits};
    if (!std::isnormal(edge.speed.value)) {
      drawing.refuse_at(edge.line, "the speed of {} is too far from the others; check it", drawing.ends(edge));
    }
  }
}

}  // namespace loadline::topology
