#include "traffic/placement.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/failures.hpp"
#include "topology/names.hpp"
#include "topology/slots.hpp"

namespace loadline::traffic {
namespace {

std::string_view seat_word(Seat seat) { return seat == Seat::terminal ? "terminal" : "router"; }

/// A file that gives each rank's seat: a list, or a table with the columns rank and terminal.
class SeatFile {
 public:
  SeatFile(const Topology& topology, const std::string& path, Seat seat)
      : table_(path, read_file(path)),
        word_(seat_word(seat)),
        seats_(all_seats(topology, seat)),
        names_(seat == Seat::terminal ? topology::NameIndex::of_terminals(topology)
                                      : topology::NameIndex::of_routers(topology)) {}

  std::vector<std::uint32_t> read() {
    const Headings seat_headings = {word_, "host", "hostname", "node"};
    if (const auto header = table_.find_header({{"rank"}, seat_headings})) return by_rank(*header);
    std::vector<std::uint32_t> seats;
    if (const auto header = table_.find_header({seat_headings})) {
      for (const Row& row : header->body) seats.push_back(take(row, header->columns[0]));
      return seats;
    }
    for (const Row& row : table_.rows()) {
      if (row.size() > 1 && table_.rows().size() > 1) {
        refuse("{}: the row has {} cells; give one {} a line, or the header rank,{}", row.place(), row.size(), word_,
               word_);
      }
      for (std::size_t column = 0; column < row.size(); ++column) seats.push_back(take(row, column));
    }
    return seats;
  }

 private:
  std::vector<std::uint32_t> by_rank(const Header& header) {
    constexpr std::uint32_t unset = ~std::uint32_t{0};
    std::vector<std::uint32_t> seats(header.body.size(), unset);
    for (const Row& row : header.body) {
      std::uint32_t& seat = seats[row.integer(header.columns[0], "rank", 0, std::ssize(seats) - 1)];
      if (seat != unset) refuse("{}: rank {} is listed twice; keep one", row.place(), row[header.columns[0]]);
      seat = take(row, header.columns[1]);
    }
    return seats;
  }

  std::uint32_t take(const Row& row, std::size_t column) {
    if (row[column].empty()) refuse("{}: the {} is missing; give it in column {}", row.place(), word_, column + 1);
    auto id = names_.find(row[column]);
    // Where some names are numbers, a number could otherwise mean two seats.
    if (!id && !names_.has_numbers() && parse_number(row[column])) id = row.integer(column, word_, 0, seats_.back());
    if (!id) refuse("{}: {}", row.place(), names_.why_not(row[column], word_));
    if (!std::ranges::binary_search(seats_, *id)) {
      refuse("{}: router {} has no terminal for a rank to run on; name another", row.place(), excerpt(row[column]));
    }
    if (const auto [earlier, is_new] = lines_.emplace(*id, row.line()); !is_new) {
      refuse("{}: {} {} was taken on line {}; give each rank its own", row.place(), word_, excerpt(row[column]),
             earlier->second);
    }
    return *id;
  }

  TextTable table_;
  std::string_view word_;
  std::vector<std::uint32_t> seats_;
  topology::NameIndex names_;
  std::unordered_map<std::uint32_t, std::size_t> lines_;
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

bool is_placement_file(const std::string& how) {
  return !how.empty() && lower_case(how) != "linear" && lower_case(how) != "random";
}

std::vector<std::uint32_t> place(const Topology& topology, std::uint32_t ranks, const std::string& how,
                                 std::uint64_t seed, Seat seat) {
  constexpr std::uint64_t stream = 0x91ace;
  std::vector<std::uint32_t> seats = all_seats(topology, seat);
  if (ranks > seats.size()) {
    refuse("the job has {} ranks, but the network has room for {}, one to a {}; choose a larger network", ranks,
           seats.size(), seat_word(seat));
  }
  if (is_placement_file(how)) {
    try {
      seats = SeatFile(topology, how, seat).read();
    } catch (const InputError& error) {
      refuse("placement (linear, random or a file): {}", error.what());
    }
    if (seats.size() < ranks) refuse("{}: it places {} of the job's {} ranks; list them all", how, seats.size(), ranks);
  } else {
    if (lower_case(how) == "random") Random(seed, stream).shuffle(seats);
    std::ranges::stable_partition(seats, [&](std::uint32_t id) {
      return !topology::has_failed(topology, seat == Seat::terminal ? topology.terminals()[id].router : id);
    });
  }
  seats.resize(ranks);
  return seats;
}

}  // namespace loadline::traffic
