// Matrix Market: a banner, a line of sizes, then entries from 1 ("coordinate") or every value by column ("array").
#include "topology/building.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {

ListedTraffic read_matrix_market(std::string_view text, const std::string& path) {
  const Match banner = R"([%#/][^\r\n]{0,6}matrixmarket[^\r\n]*)"_re.search(text);
  const auto has = [&](const Regex& word) { return word.search(banner[0]).found; };
  if (!has("coordinate|array"_re))
    refuse("{}:1: the banner is {}; write '%%MatrixMarket matrix coordinate real general'", path, excerpt(banner[0]));
  if (has("complex|hermitian|skew"_re))
    refuse("{}:1: a complex or skew-symmetric matrix cannot be traffic; give real rates of 0 or more", path);
  const bool is_array = has("array"_re);
  const bool is_pattern = has("pattern"_re);
  const bool is_symmetric = has("symmetric"_re);
  // Whatever stands above the banner is a title.
  const std::size_t start = banner[0].data() - text.data();
  const TextTable table(path, R"([^\r\n])"_re.replace(text.substr(0, start), "").append(text.substr(start)));
  if (table.rows().empty()) refuse("{}: the line of sizes is missing; check that the file is whole", table.name());
  const Row& sizes = table.rows()[0];
  const auto rows = table.rows().subspan(1);
  const auto side = sizes.integer(0, "number of rows", 1, topology::most_terminals);
  if (sizes.integer(1, "number of columns", 1, topology::most_terminals) != side) {
    refuse("{}: the matrix is {}x{}; traffic needs a square one", sizes.place(), side, sizes[1]);
  }
  const auto stated = !is_array      ? sizes.integer(2, "number of entries", 0, std::int64_t{1} << 48)
                      : is_symmetric ? side * (side + 1) / 2
                                     : side * side;
  if (stated != std::ssize(rows)) {
    refuse("{}: the sizes promise {} entries and {} follow; check that the file is whole", sizes.place(), stated,
           rows.size());
  }
  ListedTraffic listed;
  listed.ranks = side;
  const std::size_t width = is_array ? 1 : is_pattern ? 2 : 3;
  Rate entry;
  for (const Row& row : rows) {
    if (row.size() > width) refuse("{}: the row has {} cells; the banner promises {}", row.place(), row.size(), width);
    if (!is_array) {
      entry.source = row.integer(0, "row", 1, side) - 1;
      entry.destination = row.integer(1, "column", 1, side) - 1;
    }
    entry.rate = is_pattern ? 1 : rate_in(row, width - 1);
    listed.rates.push_back(entry);
    if (is_symmetric && entry.source != entry.destination)
      listed.rates.push_back({entry.destination, entry.source, entry.rate});
    if (is_array && ++entry.source == side) {
      ++entry.destination;
      entry.source = is_symmetric ? entry.destination : 0;
    }
  }
  listed.notes.push_back(fmt::format("Read as a {0}x{0} Matrix Market matrix{1}; a row is a sender.", side,
                                     is_symmetric ? ", each entry sending both ways" : ""));
  return listed;
}

}  // namespace loadline::traffic
