// From the speeds that a file states to flits per cycle.
#include <algorithm>
#include <cmath>
#include <map>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"

namespace loadline::topology {
namespace {

using SpeedCounts = std::map<double, std::size_t>;

/// The smaller on a tie.
double commonest(const SpeedCounts& counts) {
  return std::ranges::max_element(counts, {}, &SpeedCounts::value_type::second)->first;
}

/// The unit of the stated speeds, which must agree on it.
Speed::Unit common_unit(const Drawing& drawing) {
  auto unit = Speed::Unit::unstated;
  for (const DrawnEdge& edge : drawing.edges) {
    if (edge.speed.unit == Speed::Unit::unstated) continue;
    if (unit != Speed::Unit::unstated &&
        (unit == Speed::Unit::gigabits) != (edge.speed.unit == Speed::Unit::gigabits)) {
      drawing.refuse_at(edge.line,
                        "some speeds have a unit and some have none, first differing at {}; give all the same kind, or "
                        "ignore them with capacity=none",
                        drawing.ends(edge));
    }
    unit = std::max(unit, edge.speed.unit);
  }
  return unit;
}

/// The speed that stands for one flit per cycle.
double reference_speed(Drawing& drawing) {
  const Speed::Unit unit = common_unit(drawing);
  if (unit == Speed::Unit::unstated) return 1;
  SpeedCounts of_terminals;
  SpeedCounts of_links;
  for (const DrawnEdge& edge : drawing.edges) {
    if (edge.speed.unit == Speed::Unit::unstated) continue;
    ++(drawing.has_host(edge) ? of_terminals : of_links)[edge.speed.value];
  }
  if (unit == Speed::Unit::flits) {
    drawing.notes.emplace_back("Capacities were kept as they are, in flits per cycle.");
    return 1;
  }
  const double reference = commonest(of_terminals.empty() ? of_links : of_terminals);
  drawing.gbps = unit == Speed::Unit::gigabits ? std::optional(reference) : std::nullopt;
  drawing.notes.push_back(fmt::format(
      "Speeds were divided by the commonest {} speed, {:.4g}{}, which is 1 flit per cycle; capacity=none ignores them.",
      of_terminals.empty() ? "link" : "terminal-link", reference, unit == Speed::Unit::gigabits ? " Gb/s" : ""));
  return reference;
}

/// A plain capacity defaults to 1, and so do hosts' cables if none has a speed. Beside physical speeds, 1 would be a
/// guess.
void settle_missing_speeds(Drawing& drawing) {
  const auto has_speed = [](const DrawnEdge& edge) { return edge.speed.unit > Speed::Unit::flits; };
  const bool is_physical = std::ranges::any_of(drawing.edges, has_speed);
  const bool hosts_have_speeds = std::ranges::any_of(
      drawing.edges, [&](const DrawnEdge& edge) { return has_speed(edge) && drawing.has_host(edge); });
  const std::string& rate = drawing.options.rate;
  const auto given =
      parse_number(rate) > 0 ? Speed{*parse_number(rate), Speed::Unit::unknown} : parse_physical_speed(rate);
  if (!rate.empty() && !given) drawing.refuse_at(0, "rate={} is no speed; give one such as 100Gbps", rate);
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
  if (drawing.options.capacity == "none") {
    for (DrawnEdge& edge : drawing.edges) edge.speed = {};
    drawing.gbps.reset();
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
