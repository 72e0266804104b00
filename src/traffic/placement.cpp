#include "traffic/placement.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <unordered_map>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/failures.hpp"
#include "topology/host_lists.hpp"
#include "topology/names.hpp"
#include "topology/slots.hpp"

namespace loadline::traffic {
namespace {

std::string_view seat_word(Seat seat) { return seat == Seat::terminal ? "terminal" : "router"; }

/// Turns the entries of a placement into seats, and checks that each exists and is used once.
class SeatList {
 public:
  SeatList(const Topology& topology, Seat seat)
      : word_(seat_word(seat)),
        seats_(all_seats(topology, seat)),
        names_(seat == Seat::terminal ? topology::NameIndex::of_terminals(topology)
                                      : topology::NameIndex::of_routers(topology)) {}

  std::vector<std::uint32_t> read(const Placement& placement) && {
    if (placement.kind() == Placement::Kind::file) read_lines(placement.spec(), read_file(placement.spec()));
    const auto entry = [](std::size_t index) {
      return Entry{fmt::format("{}[{}]", spelled("‹placement›"), index), fmt::format("by entry {}", index)};
    };
    for (std::size_t at = 0; at < placement.names().size(); ++at) add_hosts(placement.names()[at], entry(at));
    for (std::size_t at = 0; at < placement.terminals().size(); ++at)
      add(placement.terminals()[at], std::to_string(placement.terminals()[at]), entry(at));
    return std::move(listed_);
  }

 private:
  struct Entry {
    std::string place;     ///< Starts a message about this entry.
    std::string position;  ///< Follows "was taken" in a message about a later one.
  };
  static Entry line_entry(const std::string& path, std::size_t line) {
    return {fmt::format("{}:{}", path, line), fmt::format("on line {}", line)};
  }

  /// A list with one seat on each line, a table with the columns rank and terminal, or lines of host ranges.
  void read_lines(const std::string& path, const std::string& text) {
    const TextTable table(path, text);
    const Headings seat_headings = {word_, "host", "hostname", "node"};
    if (const auto header = table.find_header({{"rank"}, seat_headings})) return add_by_rank(path, *header);
    const auto header = table.find_header({seat_headings});
    if (header) {
      for (const Row& row : header->body) add_cell(path, row, header->columns[0]);
      return;
    }
    std::vector<std::string_view> lines(1);
    for (Lines each(text); each.next();) lines.push_back(trimmed(each.text()));
    const auto line_of = [&](const Row& row) { return lines.at(row.line()); };
    std::span<const Row> rows = table.rows();
    if (rows.size() > 1 && is_title(rows[0], line_of(rows[0]), line_of(rows[1]))) rows = rows.subspan(1);
    const bool has_ranges = std::ranges::any_of(rows, [&](const Row& row) { return is_range(line_of(row)); });
    for (const Row& row : rows) {
      // A name may contain blanks, and a range commas, so the whole line comes first.
      if (has_ranges || (row.size() > 1 && names_.find(line_of(row)))) {
        add_hosts(unquoted(line_of(row)), line_entry(path, row.line()));
        continue;
      }
      if (row.size() > 1 && rows.size() > 1) {
        refuse("{}: the row has {} cells; give one {} on each line, or the header rank,{}", row.place(), row.size(),
               word_, word_);
      }
      for (std::size_t column = 0; column < row.size(); ++column) add_cell(path, row, column);
    }
  }

  static std::string_view unquoted(std::string_view line) {
    return line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? line.substr(1, line.size() - 2) : line;
  }

  bool is_range(std::string_view text) const { return text.find('[') != text.npos && !find(unquoted(text)); }

  /// A title has more words than an entry and does not start with a seat, so a misspelt name is never taken for one.
  bool is_title(const Row& row, std::string_view line, std::string_view next_line) const {
    return words(line).size() > words(next_line).size() && !is_range(line) && !find(line) && !find(row[0]) &&
           !find(words(line).front());
  }

  void add_by_rank(const std::string& path, const Header& header) {
    std::vector<const Row*> by_rank(header.body.size());
    for (const Row& row : header.body) {
      const Row*& slot = by_rank[row.integer(header.columns[0], "rank", 0, std::ssize(by_rank) - 1)];
      if (slot != nullptr) refuse("{}: rank {} is listed twice; keep one", row.place(), row[header.columns[0]]);
      slot = &row;
    }
    for (const Row* row : by_rank) add_cell(path, *row, header.columns[1]);
  }

  void add_cell(const std::string& path, const Row& row, std::size_t column) {
    if (row[column].empty()) refuse("{}: the {} is missing; give it in column {}", row.place(), word_, column + 1);
    add_name(row[column], line_entry(path, row.line()));
  }

  /// One name, or a list of Slurm host ranges.
  void add_hosts(std::string_view text, const Entry& entry) {
    if (text.empty() || find(text)) return add_name(text, entry);
    for (const std::string& name : host_lists_.expand(text, entry.place)) add_name(trimmed(name), entry);
  }

  std::optional<std::uint32_t> find(std::string_view name) const {
    if (const auto id = names_.find(name)) return id;
    // Where some names are numbers, a number could otherwise mean two seats.
    const double number = names_.has_numbers() ? -1 : parse_number(name).value_or(-1);
    const bool is_id = number >= 0 && !seats_.empty() && number <= seats_.back() && number == std::floor(number);
    return is_id ? std::optional(static_cast<std::uint32_t>(number)) : std::nullopt;
  }

  void add_name(std::string_view name, const Entry& entry) {
    const auto id = find(name);
    if (!id) refuse("{}: {}", entry.place, names_.why_not(name, word_));
    add(*id, name, entry);
  }

  void add(std::uint32_t id, std::string_view name, const Entry& entry) {
    if (!std::ranges::binary_search(seats_, id)) {
      refuse("{}: {} {} is no place for a rank, as the network has no such terminal; name another", entry.place, word_,
             excerpt(name));
    }
    if (const auto [earlier, is_new] = taken_.emplace(id, entry.position); !is_new)
      refuse("{}: {} {} was taken {}; give each rank its own", entry.place, word_, excerpt(name), earlier->second);
    listed_.push_back(id);
  }

  std::string_view word_;
  std::vector<std::uint32_t> seats_;
  topology::NameIndex names_;
  topology::HostLists host_lists_;
  std::unordered_map<std::uint32_t, std::string> taken_;
  std::vector<std::uint32_t> listed_;
};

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
  if (placement.kind() == Kind::names || placement.kind() == Kind::terminals)
    return SeatList(topology, seat).read(placement);
  try {
    if (placement.kind() == Kind::file) return SeatList(topology, seat).read(placement);
  } catch (const InputError& error) {
    refuse("placement (linear, random or a file): {}", error.what());
  }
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
