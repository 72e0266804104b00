// From the names and numbers in a traffic file to the network's terminals or routers.
#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"
#include "topology/names.hpp"
#include "traffic/formats/readers.hpp"
#include "traffic/placement.hpp"

namespace loadline::traffic {
namespace {

using Level = TrafficMatrix::Level;
using Ids = std::vector<std::uint32_t>;

constexpr Choice<std::optional<Level>> level_choices[] = {
    {"auto", std::nullopt, ""}, {"terminal", Level::terminal, ""}, {"router", Level::router, ""}};

enum class IdKind { automatic, names, from_0, from_1 };
constexpr Choice<IdKind> id_choices[] = {{"auto", IdKind::automatic, ""},
                                         {"names", IdKind::names, ""},
                                         {"from-0", IdKind::from_0, ""},
                                         {"from-1", IdKind::from_1, ""}};

std::string_view noun_of(Level level) { return level == Level::router ? "router" : "terminal"; }

/// Spreadsheets and pandas write the id 7 as "7.0".
std::optional<double> whole_id(std::string_view text) {
  const auto number = parse_number(text);
  return number && *number == std::floor(*number) ? number : std::nullopt;
}

class Resolver {
 public:
  Resolver(ListedTraffic listed, const Settings& settings, const Topology& topology, bool gave_placement)
      : listed_(std::move(listed)),
        path_(settings.text("path")),
        level_(settings.choice("level", level_choices)),
        kind_(settings.choice("ids", id_choices)),
        both_ways_(settings.flag("both-ways")),
        topology_(topology),
        gave_placement_(gave_placement) {
    if (!level_) level_ = listed_.level;
    if (listed_.missing_ranks > 0 && !settings.flag("partial")) {
      refuse(
          "{}: what {} of the {} ranks sent is missing, as each rank writes its own file; name their folder to read "
          "all, or give partial=true if those ranks sent nothing",
          path_, listed_.missing_ranks, listed_.side);
    }
  }

  TrafficMatrix resolve() {
    matrix_.notes = std::move(listed_.notes);
    for (const auto& [name, line] : listed_.ends) {
      if (is_decoded(name)) continue;
      refuse("{}:{}: the name {} does not decode; give the file's encoding, as in encoding=windows-1252", path_, line,
             excerpt(name));
    }
    if (!resolve_names()) listed_.side > 0 ? resolve_positions() : resolve_numbers();
    matrix_.rates.reserve(listed_.entries.size());
    for (const auto& [source, destination, rate] : listed_.entries) {
      if (rate == 0) continue;
      const Rate pair = ids_.empty() ? Rate{source, destination, rate} : Rate{ids_[source], ids_[destination], rate};
      matrix_.rates.push_back(pair);
      if (both_ways_ && source != destination) matrix_.rates.push_back({pair.destination, pair.source, rate});
    }
    if (matrix_.rates.empty()) refuse("{}: the file holds no traffic; give at least one pair a rate above 0", path_);
    return std::move(matrix_);
  }

 private:
  std::uint32_t count_of(Level level) const {
    return level == Level::router ? topology_.routers() : topology_.terminals().size();
  }

  /// The ids of the ends, up to the first that is no name.
  Ids look_up(Level level) const {
    const topology::NameIndex index(level == Level::router ? topology_.parts().router_names
                                                           : topology_.parts().terminal_names);
    Ids ids;
    for (const auto& end : listed_.ends) {
      const auto id = index.find(end.text);
      if (!id) break;
      ids.push_back(*id);
    }
    return ids;
  }

  bool resolve_names() {
    if (listed_.ends.empty() || kind_ == IdKind::from_0 || kind_ == IdKind::from_1) return false;
    const bool all_numbers =
        std::ranges::all_of(listed_.ends, [](const auto& end) { return whole_id(end.text).has_value(); });
    if (all_numbers && gave_placement_ && kind_ != IdKind::names) return false;
    std::size_t most_found = 0;
    for (const Level level : {Level::terminal, Level::router}) {
      // Bare numbers speak of terminals unless the user or the header says otherwise.
      if (level_ ? level != *level_ : level == Level::router && all_numbers && kind_ != IdKind::names) continue;
      Ids ids = look_up(level);
      most_found = std::max(most_found, ids.size());
      if (ids.size() < listed_.ends.size()) continue;
      place(level, std::move(ids));
      matrix_.notes.push_back(fmt::format("Its ends are the names of {}s{}.", noun_of(level),
                                          all_numbers ? "; ids=from-0 takes them as positions" : ""));
      return true;
    }
    // A matrix's labels may be a job's own, such as "rank 0".
    if (kind_ != IdKind::names && (all_numbers || (listed_.side > 0 && most_found == 0))) return false;
    const auto is_name = [](const auto& end) { return !whole_id(end.text); };
    const auto& end =
        most_found > 0 || all_numbers ? listed_.ends[most_found] : *std::ranges::find_if(listed_.ends, is_name);
    refuse("{}:{}: {} does not name exactly one {} of the network; use names such as {} throughout, or numbers from 0",
           path_, end.line, excerpt(end.text), level_ ? noun_of(*level_) : "terminal or router",
           excerpt(level_ == Level::router ? topology_.router_name(0) : topology_.terminal_name(0)));
  }

  void place(Level level, Ids ids) {
    matrix_.level = level;
    matrix_.placed = true;
    matrix_.size = count_of(level);
    ids_ = std::move(ids);
  }

  void resolve_numbers() {
    const Level level = level_.value_or(Level::terminal);
    const std::uint32_t base = kind_ == IdKind::from_1 ? 1 : 0;
    const std::uint32_t count = gave_placement_ ? topology::most_terminals : count_of(level);
    const bool names_zero = std::ranges::any_of(listed_.ends, [](const auto& end) { return whole_id(end.text) == 0; });
    Ids ids;
    for (const auto& end : listed_.ends) {
      const auto number = whole_id(end.text);
      if (!number || *number < base || *number >= count + base) {
        refuse("{}:{}: there is no {} {}; the network's are numbered {} to {}{}", path_, end.line, noun_of(level),
               excerpt(end.text), base, count_of(level) + base - 1,
               number == count && !names_zero ? ", so if the file counts from 1, give ids=from-1" : "");
      }
      ids.push_back(static_cast<std::uint32_t>(*number) - base);
    }
    const std::uint32_t size = ids.empty() ? 0 : std::ranges::max(ids) + 1;
    place(level, std::move(ids));
    matrix_.placed = !gave_placement_;
    matrix_.size = size;
    std::string note = fmt::format("Its ends are {} numbers from {}", noun_of(level), base);
    if (size < count_of(level)) {
      note += fmt::format(", and reach only the first {} of {}", size, count_of(level));
      if (!gave_placement_) note += "; ‹placement› puts them elsewhere";
      if (!level_ && size <= topology_.routers() && topology_.routers() < count_of(level)) {
        note += "; level=router takes them as routers";
      }
    }
    if (base == 0 && !names_zero) note += "; 0 does not occur, and ids=from-1 counts from 1";
    matrix_.notes.push_back(note + ".");
  }

  void resolve_positions() {
    const std::uint32_t side = listed_.side;
    Ids in_use = all_seats(topology_, Seat::router);
    const bool fits_routers = side == topology_.routers() || side == in_use.size();
    if (!level_ && !gave_placement_ && fits_routers && side != topology_.terminals().size()) {
      refuse(
          "{0}: the matrix has {1} rows and the network {2} terminals, so it is either traffic between routers (give "
          "file:path={0},level=router) or a job of {1} terminals (give ‹placement=linear›, random or a file)",
          path_, side, topology_.terminals().size());
    }
    if (level_ == Level::router && fits_routers && !gave_placement_) {
      place(Level::router, side == topology_.routers() ? Ids() : std::move(in_use));
    }
    matrix_.level = level_.value_or(Level::terminal);
    if (!matrix_.placed) matrix_.size = side;
    matrix_.placed |= listed_.may_be_larger && !gave_placement_ && side <= count_of(matrix_.level);
    if (order_by_labels()) return;
    if (!listed_.ends.empty()) matrix_.notes.emplace_back("Its rows were taken in order, whatever their labels.");
    if (topology_.parts().family == "file" && !gave_placement_) note_order();
  }

  /// Labels that are numbers put the rows in numeric order, as a network's file does its nodes.
  bool order_by_labels() {
    std::vector<std::pair<double, std::uint32_t>> rows;
    for (const auto& end : listed_.ends) {
      const auto number = whole_id(end.text);
      if (!number) return false;
      rows.emplace_back(*number, rows.size());
    }
    if (rows.empty()) return false;
    std::ranges::sort(rows);
    Ids ids(rows.size());
    for (std::uint32_t at = 0; at < rows.size(); ++at) ids[rows[at].second] = ids_.empty() ? at : ids_[at];
    ids_ = std::move(ids);
    matrix_.notes.emplace_back("Its rows were taken in the numeric order of their labels.");
    return true;
  }

  /// Programs such as NetworkX write a matrix in the order of the file's nodes, which need not be the network's.
  void note_order() {
    constexpr std::uint32_t shown = 4;
    const Level level = matrix_.level;
    std::vector<std::string> names;
    const std::uint32_t rows = std::min(listed_.side, count_of(level));
    for (std::uint32_t row = 0; row < std::min(shown, rows); ++row) {
      const std::uint32_t id = ids_.empty() ? row : ids_[row];
      names.push_back(excerpt(level == Level::router ? topology_.router_name(id) : topology_.terminal_name(id)));
    }
    if (rows > shown) names.emplace_back("...");
    matrix_.notes.push_back(
        fmt::format("It names no {0}s, so it takes them in the network's order ({1}). Where the nodes have numbers, "
                    "that is numeric order, however their file lists them; labels on the rows and columns give "
                    "another.",
                    noun_of(level), joined(names)));
  }

  ListedTraffic listed_;
  std::string path_;
  std::optional<Level> level_;
  IdKind kind_;
  bool both_ways_;
  const Topology& topology_;
  bool gave_placement_;
  Ids ids_;  // Each end's id; empty if the entries hold ids already.
  TrafficMatrix matrix_;
};

}  // namespace

TrafficMatrix resolve_traffic(ListedTraffic listed, const Settings& settings, const Topology& topology,
                              bool gave_placement) {
  return Resolver(std::move(listed), settings, topology, gave_placement).resolve();
}

}  // namespace loadline::traffic
