// From the names and numbers in a traffic file to the network's terminals or routers.
#include <cmath>
#include <map>
#include <utility>

#include "topology/building.hpp"
#include "topology/names.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

enum class IdKind { automatic, names, from_0, from_1 };

/// Spreadsheets and pandas write the id 7 as "7.0".
std::optional<double> whole_id(const ListedTraffic::End& end) {
  const auto number = parse_number(end.text);
  return number && *number == std::floor(*number) ? number : std::nullopt;
}

struct Resolver {
  ListedTraffic& listed;
  const Topology& topology;
  std::string path;
  IdKind kind;
  bool gave_placement;
  const bool all_numbers = std::ranges::all_of(listed.ends, [](const auto& end) { return whole_id(end).has_value(); });
  std::vector<std::uint32_t> ids;  ///< Each end's; empty if the rates hold ids already.

  std::uint32_t room() const { return listed.level == Seat::router ? topology.routers() : topology.terminals().size(); }
  std::string quoted_name(std::uint32_t id) const {
    return excerpt(listed.level == Seat::router ? topology.router_name(id) : topology.terminal_name(id));
  }

  /// False if the ends are to be taken as numbers, or as a matrix's own labels.
  bool resolve_names() {
    const bool must = kind == IdKind::names;
    if (listed.ends.empty() || (!must && (kind != IdKind::automatic || (all_numbers && gave_placement)))) return false;
    std::size_t most_found = 0;
    for (const Seat level : {Seat::terminal, Seat::router}) {
      // Bare numbers speak of terminals unless the user or the header says otherwise.
      if (listed.states_level ? level != listed.level : level == Seat::router && all_numbers && !must) continue;
      const topology::NameIndex index(level == Seat::router ? topology.parts().router_names
                                                            : topology.parts().terminal_names);
      const auto stranger = std::ranges::find_if(listed.ends, [&](const auto& end) { return !index.find(end.text); });
      most_found = std::max<std::size_t>(most_found, stranger - listed.ends.begin());
      if (stranger != listed.ends.end()) continue;
      for (const auto& end : listed.ends) ids.push_back(index.find(end.text).value());
      listed.level = level;
      listed.placed = true;
      listed.notes.push_back(fmt::format("Its ends are the names of {}s{}.", seat_word(level),
                                         all_numbers ? "; ids=from-0 takes them as positions" : ""));
      return true;
    }
    // A matrix's labels may be a job's own, such as "rank 0".
    if (!must && (all_numbers || (listed.ranks > 0 && most_found == 0))) return false;
    const auto& end = most_found > 0 || all_numbers
                          ? listed.ends[most_found]
                          : *std::ranges::find(listed.ends, std::optional<double>(), whole_id);
    refuse("{}:{}: {} does not name exactly one {} of the network; use names such as {} throughout, or numbers from 0",
           path, end.line, excerpt(end.text), listed.states_level ? seat_word(listed.level) : "terminal or router",
           quoted_name(0));
  }

  void resolve_numbers() {
    const std::uint32_t base = kind == IdKind::from_1 ? 1 : 0;
    const std::uint32_t count = gave_placement ? topology::most_terminals : room();
    const bool names_zero = std::ranges::count(listed.ends, 0, whole_id) > 0;
    for (const auto& end : listed.ends) {
      const double id = whole_id(end).value_or(-1) - base;
      if (id < 0 || id >= count) {
        refuse("{}:{}: there is no {} {}; the network's are numbered {} to {}{}", path, end.line,
               seat_word(listed.level), excerpt(end.text), base, room() + base - 1,
               id + base == count && !names_zero ? ", so if the file counts from 1, give ids=from-1" : "");
      }
      listed.ranks = std::max(listed.ranks, ids.emplace_back(id) + 1);
    }
    listed.placed = !gave_placement;
    std::string note = fmt::format("Its ends are {} numbers from {}", seat_word(listed.level), base);
    if (listed.ranks < room()) {
      note += fmt::format(", and reach only the first {} of {}", listed.ranks, room());
      if (!gave_placement) note += "; ‹placement› puts them elsewhere";
      if (!listed.states_level && listed.ranks <= topology.routers() && topology.routers() < room())
        note += "; level=router takes them as routers";
    }
    if (base == 0 && !names_zero) note += "; 0 does not occur, and ids=from-1 counts from 1";
    listed.notes.push_back(note + ".");
  }

  void resolve_positions() {
    const std::uint32_t side = listed.ranks;
    const std::vector<std::uint32_t> in_use = all_seats(topology, Seat::router);
    const bool fills_routers = !gave_placement && (side == topology.routers() || side == in_use.size());
    if (!listed.states_level && fills_routers && side != room()) {
      refuse(
          "{0}: the matrix has {1} rows and the network {2} terminals, so it is either traffic between routers (give "
          "file:path={0},level=router) or a job of {1} terminals (give ‹placement=linear›, random or a file)",
          path, side, room());
    }
    listed.placed =
        (listed.level == Seat::router && fills_routers) || (listed.may_be_larger && !gave_placement && side <= room());
    if (listed.level == Seat::router && fills_routers && side != room()) ids = in_use;
    if (!listed.ends.empty() && all_numbers) return order_by_labels();
    if (!listed.ends.empty()) listed.notes.emplace_back("Its rows were taken in order, whatever their labels.");
    if (topology.parts().family != "file" || gave_placement) return;
    // Programs such as NetworkX write a matrix in the order of the file's nodes, which need not be the network's.
    constexpr std::uint32_t shown = 4;
    std::vector<std::string> names;
    for (std::uint32_t row = 0; row < std::min({shown + 1, side, room()}); ++row)
      names.push_back(row == shown ? "..." : quoted_name(ids.empty() ? row : ids[row]));
    listed.notes.push_back(fmt::format(
        "It names no {}s, so it takes them in the network's order ({}). Where the nodes have numbers, "
        "that is numeric order, however their file lists them; labels on the rows and columns give another.",
        seat_word(listed.level), joined(names)));
  }

  /// Labels that are numbers put the rows in numeric order, as a network's file does its nodes.
  void order_by_labels() {
    std::multimap<double, std::uint32_t> rows;
    for (const auto& end : listed.ends) rows.emplace(whole_id(end).value(), rows.size());
    const std::vector<std::uint32_t> in_order = std::exchange(ids, std::vector<std::uint32_t>(rows.size()));
    for (std::uint32_t at = 0; const auto& [label, row] : rows) ids[row] = in_order.empty() ? at++ : in_order[at++];
    listed.notes.emplace_back("Its rows were taken in the numeric order of their labels.");
  }
};

}  // namespace

TrafficMatrix resolve_traffic(ListedTraffic listed, const Settings& settings, const Topology& topology,
                              bool gave_placement) {
  constexpr Choice<std::optional<Seat>> levels[] = {
      {"auto", std::nullopt}, {"terminal", Seat::terminal}, {"router", Seat::router}};
  constexpr Choice<IdKind> kinds[] = {
      {"auto", IdKind::automatic}, {"names", IdKind::names}, {"from-0", IdKind::from_0}, {"from-1", IdKind::from_1}};
  const std::optional<Seat> level = settings.choice("level", levels);
  listed.level = level.value_or(listed.states_level ? listed.level : Seat::terminal);
  listed.states_level |= level.has_value();
  Resolver resolver{listed, topology, settings.text("path"), settings.choice("ids", kinds), gave_placement};
  for (const auto& [name, line] : listed.ends) {
    if (!is_decoded(name))
      refuse("{}:{}: the name {} does not decode; give the file's encoding, as in encoding=windows-1252", resolver.path,
             line, excerpt(name));
  }
  if (!resolver.resolve_names()) listed.ranks > 0 ? resolver.resolve_positions() : resolver.resolve_numbers();
  if (listed.placed) listed.ranks = resolver.room();
  const bool both_ways = settings.flag("both-ways");
  for (Rate pair : std::exchange(listed.rates, {})) {
    if (pair.rate == 0) continue;
    if (!resolver.ids.empty()) pair = {resolver.ids[pair.source], resolver.ids[pair.destination], pair.rate};
    listed.rates.push_back(pair);
    if (both_ways && pair.source != pair.destination)
      listed.rates.push_back({pair.destination, pair.source, pair.rate});
  }
  if (listed.rates.empty())
    refuse("{}: the file holds no traffic; give at least one pair a rate above 0", resolver.path);
  return std::move(static_cast<TrafficMatrix&>(listed));
}

}  // namespace loadline::traffic
