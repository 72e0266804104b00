// Speeds and times as files state them, and from those speeds to flits per cycle.
#include <cmath>

#include "topology/formats/assemble.hpp"

namespace loadline::topology {
namespace {

using NamedRate = std::pair<std::string_view, double>;

// Data rates, after line coding: 8b/10b up to QDR and 64b/66b from there on.
constexpr NamedRate gigabits_of_lane[] = {
    {"sdr", 2},  {"ddr", 4},  {"qdr", 8},   {"fdr10", 10}, {"fdr", 14.0625 * 64 / 66},
    {"edr", 25}, {"hdr", 50}, {"ndr", 100}, {"xdr", 200},
};
constexpr NamedRate gigabits_of_prefix[] = {{"k", 1e-6}, {"m", 1e-3}, {"g", 1}, {"t", 1e3}, {"", 1e-9}};

std::optional<double> parse_amount(std::string_view text, std::initializer_list<NamedRate> units) {
  const auto digits = text.find_last_of("0123456789") + 1;
  const auto amount = parse_number(text.substr(0, digits));
  const auto* const unit = std::ranges::find(units, lower_case(trimmed(text.substr(digits))), &NamedRate::first);
  return amount && *amount >= 0 && unit != units.end() ? std::optional(*amount * unit->second) : std::nullopt;
}

/// 0 for what is no speed.
double gigabits_in(std::string_view text) {
  if (const Match link = R"( *(?:(\d+) *x *)?(.dr|fdr10) *)"_re.match(text)) {
    const auto lane = std::ranges::find(gigabits_of_lane, lower_case(link[2]), &NamedRate::first);
    if (lane != std::end(gigabits_of_lane)) return parse_number(link[1]).value_or(4) * lane->second;
  } else if (const Match rate =
                 R"(([\d.e+-]*\d) *(?=\S)([kmgt]?) *(bps|b/s|bits?(?:/s)?|b?e|b|ige)? *)"_re.match(text)) {
    const double scale = std::ranges::find(gigabits_of_prefix, lower_case(rate[2]), &NamedRate::first)->second;
    return parse_number(rate[1]).value_or(0) * scale * (rate[3] == "B/s" || rate[3] == "Bps" ? 8 : 1);
  }
  return 0;
}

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

std::optional<Speed> parse_physical_speed(std::string_view text) {
  // Most of a file's links repeat the speed before.
  thread_local std::string last_text;
  thread_local double gigabits = 0;
  if (text != last_text) gigabits = gigabits_in(last_text = text);
  if (gigabits <= 0 || !std::isfinite(gigabits)) return std::nullopt;
  return Speed{gigabits, Speed::Unit::gigabits};
}

std::optional<double> parse_nanoseconds(std::string_view text) {
  return parse_amount(text, {{"ps", 1e-3}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

std::optional<double> parse_metres(std::string_view text) {
  return parse_amount(
      text,
      {{"", 1}, {"m", 1}, {"metres", 1}, {"meters", 1}, {"cm", 0.01}, {"km", 1e3}, {"ft", 0.3048}, {"feet", 0.3048}});
}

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
