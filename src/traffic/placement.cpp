#include "traffic/placement.hpp"

#include <cmath>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/regex/regex.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/failures.hpp"
#include "topology/host_lists.hpp"
#include "topology/names.hpp"
#include "topology/slots.hpp"

namespace loadline::traffic {
namespace {

/// Turns the entries of a placement into seats, and checks that each exists and is used once.
struct SeatList {
  std::string_view word;
  std::vector<std::uint32_t> seats;
  topology::NameIndex names;
  topology::HostLists host_lists;
  std::string place;     ///< Starts a message about the entry that is being read.
  std::string position;  ///< Follows "was taken" in a message about a later one.
  std::unordered_map<std::uint32_t, std::string> taken;
  std::vector<std::uint32_t> listed;

  std::optional<std::uint32_t> find(std::string_view name) const {
    if (const auto id = names.find(name)) return id;
    // Where some names are numbers, a number could otherwise mean two seats.
    const double number = names.has_numbers() ? -1 : parse_number(name).value_or(-1);
    const bool is_id = number >= 0 && !seats.empty() && number <= seats.back() && number == std::floor(number);
    return is_id ? std::optional(static_cast<std::uint32_t>(number)) : std::nullopt;
  }

  void add(std::optional<std::uint32_t> id, std::string_view name) {
    if (!id) refuse("{}: {}", place, names.why_not(name, word));
    if (!std::ranges::binary_search(seats, *id))
      refuse("{}: {} {} is no place for a rank, as the network has no such terminal; name another", place, word,
             excerpt(name));
    if (const auto [earlier, is_new] = taken.emplace(*id, position); !is_new)
      refuse("{}: {} {} was taken {}; give each rank its own", place, word, excerpt(name), earlier->second);
    listed.push_back(*id);
  }

  /// One name, or a list of Slurm host ranges.
  void add_hosts(std::string_view text) {
    if (text.empty() || find(text)) return add(find(text), text);
    for (const std::string& name : host_lists.expand(text, place)) add(find(trimmed(name)), trimmed(name));
  }

  void add_from(const Row& row, std::string_view hosts) {
    place = row.place();
    position = fmt::format("on line {}", row.line());
    if (hosts.empty()) refuse("{}: the {} is missing; give it", place, word);
    add_hosts(hosts);
  }

  /// A table with the columns rank and terminal, or with the second alone.
  bool read_table(const TextTable& table) {
    const Headings seat_headings = {word, "host", "hostname", "node"};
    const auto ranked = table.find_header({seat_headings, {"rank"}});
    const auto header = ranked ? ranked : table.find_header({seat_headings});
    if (!header) return false;
    std::map<std::int64_t, const Row*> by_rank;
    for (const Row& row : header->body) {
      const std::int64_t rank =
          ranked ? row.integer(header->columns[1], "rank", 0, std::ssize(header->body) - 1) : std::ssize(by_rank);
      if (!by_rank.emplace(rank, &row).second) refuse("{}: rank {} is listed twice; keep one", row.place(), rank);
    }
    for (const auto& [rank, row] : by_rank) add_from(*row, (*row)[header->columns[0]]);
    return true;
  }

  /// Otherwise each line has one seat or host ranges, or one line has all the seats.
  void read_text(const std::string& path, const std::string& text) {
    const TextTable table(path, text);
    if (read_table(table)) return;
    std::vector<std::string_view> lines(1);
    for (Lines each(text); each.next();) lines.push_back(R"re(\s*("?)(.*?)\1\s*)re"_re.match(each.text())[2]);
    const auto line_of = [&](const Row& row) { return lines.at(row.line()); };
    const auto is_range = [&](const Row& row) { return line_of(row).find('[') != text.npos && !find(line_of(row)); };
    std::span<const Row> rows = table.rows();
    // A title has more words than an entry and does not start with a seat, so a misspelt name is never taken for one.
    if (rows.size() > 1 && words(line_of(rows[0])).size() > words(line_of(rows[1])).size() && !is_range(rows[0]) &&
        !find(line_of(rows[0])) && !find(rows[0][0]) && !find(words(line_of(rows[0])).front()))
      rows = rows.subspan(1);
    const bool has_ranges = std::ranges::any_of(rows, is_range);
    for (const Row& row : rows) {
      // A name may contain blanks, and a range commas, so the whole line comes first.
      const bool is_whole = has_ranges || (row.size() > 1 && names.find(line_of(row)));
      if (!is_whole && row.size() > 1 && rows.size() > 1)
        refuse("{0}: the row has {1} cells; give one {2} on each line, or the header rank,{2}", row.place(), row.size(),
               word);
      for (std::size_t column = 0; column < (is_whole ? 1 : row.size()); ++column)
        add_from(row, is_whole ? line_of(row) : row[column]);
    }
  }
};

std::vector<std::uint32_t> listed_seats(const Topology& topology, const Placement& placement, Seat seat) {
  SeatList list{
      seat_word(seat), all_seats(topology, seat),
      seat == Seat::terminal ? topology::NameIndex::of_terminals(topology) : topology::NameIndex::of_routers(topology)};
  try {
    if (placement.kind() == Placement::Kind::file) list.read_text(placement.spec(), read_file(placement.spec()));
  } catch (const InputError& error) {
    refuse("placement (linear, random or a file): {}", error.what());
  }
  const std::vector<TerminalId>& ids = placement.terminals();
  for (std::size_t at = 0; at < ids.size() + placement.names().size(); ++at) {
    list.place = fmt::format("{}[{}]", spelled("‹placement›"), at);
    list.position = fmt::format("by entry {}", at);
    ids.empty() ? list.add_hosts(placement.names()[at]) : list.add(ids[at], std::to_string(ids[at]));
  }
  return std::move(list.listed);
}

}  // namespace

std::vector<std::uint32_t> all_seats(const Topology& topology, Seat seat) {
  std::vector<std::uint32_t> seats;
  if (seat == Seat::terminal) {
    for (TerminalId id = 0; id < topology.terminals().size(); ++id) seats.push_back(id);
    return seats;
  }
  const topology::Slots slots(topology);
  for (RouterId id = 0; id < topology.routers(); ++id) {
    if (!slots.on(id).empty()) seats.push_back(id);
  }
  return seats;
}

std::vector<std::uint32_t> placement_order(const Topology& topology, const Placement& placement, std::uint64_t seed,
                                           Seat seat) {
  using Kind = Placement::Kind;
  constexpr std::uint64_t stream = 0x91ace;
  if (!placement.empty() && placement.kind() != Kind::linear && placement.kind() != Kind::random)
    return listed_seats(topology, placement, seat);
  std::vector<std::uint32_t> seats = all_seats(topology, seat);
  if (placement.kind() == Kind::random) Random(seed, stream).shuffle(seats);
  std::ranges::stable_partition(seats, [&](std::uint32_t id) {
    return !topology::has_failed(topology, seat == Seat::terminal ? topology.terminals()[id].router : id);
  });
  return seats;
}

std::vector<std::uint32_t> place(const Topology& topology, std::uint32_t ranks, const Placement& placement,
                                 std::uint64_t seed, Seat seat) {
  if (const std::size_t room = all_seats(topology, seat).size(); ranks > room) {
    refuse("the job has {} ranks, but the network has room for {}, one on each {}; choose a larger network", ranks,
           room, seat_word(seat));
  }
  std::vector<std::uint32_t> seats = placement_order(topology, placement, seed, seat);
  if (seats.size() < ranks)
    refuse("{}: it places {} of the job's {} ranks; list them all", placement.spec(), seats.size(), ranks);
  seats.resize(ranks);
  return seats;
}

}  // namespace loadline::traffic

loadline::Placement::Placement(std::string_view spec) : spec_(spec) {
  std::error_code ignored;
  const std::string name = lower_case(spec);
  if (name == "linear" || name == "random") {
    kind_ = name == "linear" ? Kind::linear : Kind::random;
  } else if (spec.find('[') != spec.npos && spec.find('/') == spec.npos && !std::filesystem::exists(spec, ignored)) {
    kind_ = Kind::names;
    names_ = {spec_};
  } else if (!spec.empty()) {
    kind_ = Kind::file;
  }
}
