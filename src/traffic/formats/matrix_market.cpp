// Matrix Market: a banner, a line of sizes, then entries from 1 ("coordinate") or every value by column ("array").
#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

struct Banner {
  bool is_array = false;
  bool is_pattern = false;
  bool is_symmetric = false;
};

Banner parse_banner(std::string_view line, const std::string& path) {
  const std::string lower = lower_case(line);
  const auto has = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  if (!has("coordinate") && !has("array")) {
    refuse("{}:1: the banner is {}; write '%%MatrixMarket matrix coordinate real general'", path, excerpt(line));
  }
  if (has("complex") || has("hermitian") || has("skew")) {
    refuse("{}:1: a complex or skew-symmetric matrix cannot be traffic; give real rates of 0 or more", path);
  }
  return {has("array"), has("pattern"), has("symmetric")};
}

}  // namespace

ListedTraffic read_matrix_market(const TextTable& table, std::string_view banner_line) {
  const Banner banner = parse_banner(banner_line, table.name());
  if (table.rows().empty()) refuse("{}: the line of sizes is missing; check that the file is whole", table.name());
  const Row& sizes = table.rows()[0];
  const auto rows = table.rows().subspan(1);
  const auto side = sizes.integer(0, "number of rows", 1, topology::most_terminals);
  if (sizes.integer(1, "number of columns", 1, topology::most_terminals) != side) {
    refuse("{}: the matrix is {}x{}; traffic needs a square one", sizes.place(), side, sizes[1]);
  }
  const auto stated = !banner.is_array      ? sizes.integer(2, "number of entries", 0, std::int64_t{1} << 48)
                      : banner.is_symmetric ? side * (side + 1) / 2
                                            : side * side;
  if (stated != std::ssize(rows)) {
    refuse("{}: the sizes promise {} entries and {} follow; check that the file is whole", sizes.place(), stated,
           rows.size());
  }
  ListedTraffic listed{.side = static_cast<std::uint32_t>(side)};
  const std::size_t width = banner.is_array ? 1 : banner.is_pattern ? 2 : 3;
  ListedTraffic::Entry entry;
  for (const Row& row : rows) {
    if (row.size() > width) refuse("{}: the row has {} cells; the banner promises {}", row.place(), row.size(), width);
    if (!banner.is_array) {
      entry.source = row.integer(0, "row", 1, side) - 1;
      entry.destination = row.integer(1, "column", 1, side) - 1;
    }
    entry.rate = banner.is_pattern ? 1 : rate_in(row, width - 1);
    listed.entries.push_back(entry);
    if (banner.is_symmetric && entry.source != entry.destination) {
      listed.entries.push_back({entry.destination, entry.source, entry.rate});
    }
    if (banner.is_array && ++entry.source == side) {
      ++entry.destination;
      entry.source = banner.is_symmetric ? entry.destination : 0;
    }
  }
  listed.notes.push_back(fmt::format("Read as a {0}x{0} Matrix Market matrix{1}; a row is a sender.", side,
                                     banner.is_symmetric ? ", each entry sending both ways" : ""));
  return listed;
}

}  // namespace loadline::traffic
