// Traffic as a table of pairs or as a dense matrix.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

using RowSpan = std::span<const Row>;

constexpr std::string_view source_words[] = {"src", "source", "from", "sender", "send", "origin", "tx", "s", "i"};
constexpr std::string_view destination_words[] = {"dst",  "destination", "dest", "to", "receiver",
                                                  "recv", "target",      "rx",   "d",  "j"};
constexpr std::string_view router_words[] = {"router", "switch", "tor", "rack"};
constexpr std::string_view terminal_words[] = {"",   "id",  "terminal", "node",    "host", "rank", "server",  "name",
                                               "pe", "gpu", "nic",      "process", "proc", "task", "endpoint"};
// In order of preference; a heading need only contain one.
constexpr std::string_view rate_words[] = {
    "rate",  "byte", "volume", "demand", "traffic", "flit",   "bandwidth", "bw",    "bps",    "throughput", "weight",
    "share", "prob", "load",   "size",   "value",   "amount", "packet",    "count", "messag", "msg",        "fraction"};
// A heading that ends in one of these, such as "demand_id" or "traffic_class", is no rate.
constexpr std::string_view identifier_words[] = {"id", "index", "idx"};
constexpr std::string_view attribute_words[] = {"time", "timestamp", "name",     "type",    "class",
                                                "tag",  "port",      "priority", "latency", "delay"};

bool ends_in(std::string_view heading, std::span<const std::string_view> endings) {
  const std::string key = heading_key(heading);
  return key.find("per") == key.npos && std::ranges::any_of(endings, [&](auto word) { return key.ends_with(word); });
}

std::optional<std::size_t> plain_rate_column(const Row& header) {
  return find_column(header, Headings(std::begin(rate_words), std::end(rate_words)));
}

/// "src", "srcrank", "rankSrc", and so on.
std::vector<std::string> spellings(std::span<const std::string_view> roles) {
  std::vector<std::string> all;
  for (const auto things : {std::span<const std::string_view>(terminal_words), {router_words}}) {
    for (const std::string_view thing : things) {
      for (const std::string_view role : roles) {
        if (role.size() == 1 && !thing.empty()) continue;
        all.push_back(fmt::format("{}{}", role, thing));
        all.push_back(fmt::format("{}{}", thing, role));
        all.push_back(fmt::format("{}{}id", role, thing));
      }
    }
  }
  return all;
}

const Headings& source_headings() {
  static const auto all = spellings(source_words);
  static const Headings headings(all.begin(), all.end());
  return headings;
}

const Headings& destination_headings() {
  static const auto all = spellings(destination_words);
  static const Headings headings(all.begin(), all.end());
  return headings;
}

/// The first row that names a source and a destination column.
std::optional<Header> find_traffic_header(const TextTable& table) {
  auto header = table.find_header({source_headings(), destination_headings()});
  // The labels above a matrix, or a title such as "traffic from A to B", may hold the same words.
  if (header && !header->body.empty()) {
    const Row& first = header->body[0];
    const bool by_letter = header->row[header->columns[0]].size() == 1 && !plain_rate_column(header->row);
    const std::string_view after = header->row[first.size()];
    const bool fits = first.size() == header->row.size() || after.starts_with('(') || after.starts_with('[');
    if (by_letter ? header->row.size() > 3 : table.separator() == ' ' && !fits) return {};
  }
  return header;
}

/// A header that is only partly known must not contradict the order source, destination, rate.
void require_plain_order(const Row& header) {
  const bool numbers_rows = ends_in(header[0], identifier_words) && !ends_in(header[1], identifier_words);
  if ((numbers_rows && header.size() > 2) || find_column(header, source_headings()).value_or(0) != 0 ||
      find_column(header, destination_headings()).value_or(1) != 1 || plain_rate_column(header).value_or(2) < 2) {
    refuse("{}: the header does not name both ends of a pair; head their columns src and dst", header.place());
  }
}

bool looks_numeric(std::string_view cell) {
  const std::string lower = lower_case(cell);
  return (!cell.empty() && cell.find_first_not_of("0123456789+-.,eE% ") == cell.npos &&
          cell.find_first_of("0123456789") != cell.npos) ||
         lower == "nan" || lower == "inf";
}

bool ends_in_number(const Row& row) { return row.size() > 1 && looks_numeric(row[row.size() - 1]); }

/// The rows below any titles. A title ends in a word, or has words where the last row has numbers.
RowSpan data_rows(const TextTable& table) {
  const RowSpan rows = table.rows();
  if (rows.empty()) refuse("{}: the file has no rows; write the header src,dst,rate and one pair a row", table.name());
  const Row& last = rows.back();
  const auto is_title = [&](const Row& row) {
    const bool states_size = row.size() == 2 && row[0] == row[1] && last.size() > 3;
    if (states_size && parse_integer(row[0]) == last.size()) return true;
    if (looks_numeric(row[0]) && row.size() > 1) return false;
    if (!ends_in_number(last)) return row.size() != last.size();
    return !ends_in_number(row) || (looks_numeric(last[0]) && (row.size() != last.size() || !looks_numeric(row[1])));
  };
  return {std::find_if_not(rows.begin(), rows.end() - 1, is_title), rows.end()};
}

std::optional<std::size_t> rate_column(const Header& header, std::string_view chosen) {
  const std::string wanted = heading_key(chosen);
  if (wanted == "none") return std::nullopt;
  std::vector<std::size_t> others;
  std::vector<std::string> headings;
  bool has_identifier = false;
  bool has_numbers = false;
  for (std::size_t column = 0; column < header.row.size(); ++column) {
    if (std::ranges::count(header.columns, column) > 0 || header.row[column].empty()) continue;
    if (heading_key(header.row[column]) == (wanted.empty() ? "rate" : wanted)) {
      require_one_column(header.row, column);
      return column;
    }
    if (wanted.empty() && ends_in(header.row[column], identifier_words)) {
      has_identifier = true;
      continue;
    }
    if (!ends_in(header.row[column], attribute_words)) others.push_back(column);
    headings.emplace_back(header.row[column]);
    has_numbers = has_numbers || std::ranges::any_of(header.body, [&](const Row& row) {
                    return row[column].find_first_of("0123456789") != std::string_view::npos;
                  });
  }
  if (!wanted.empty()) refuse("{}: {}", header.row.place(), unknown_name("column", chosen, headings));
  for (const std::string_view word : rate_words) {
    for (const std::size_t column : others) {
      if (lower_case(header.row[column]).find(word) != std::string::npos) return column;
    }
  }
  if (!has_numbers) return std::nullopt;
  // The plain form, under a heading of its own.
  if (!has_identifier && headings.size() == 1 && others.size() == 1 && others[0] > header.columns[1] &&
      heading_key(headings[0]).find("time") == std::string::npos) {
    return others[0];
  }
  refuse("{}: no column is plainly the rate; name one of {} with rate=, or give rate=none to count each row as 1",
         header.row.place(), excerpt(joined(headings)));
}

struct PairColumns {
  std::size_t source = 0;
  std::size_t destination = 1;
  std::optional<std::size_t> rate;
  std::size_t width = 0;
};

void add_pairs(RowSpan rows, const PairColumns& columns, ListedTraffic& listed) {
  EndIndex ends(listed);
  listed.entries.reserve(rows.size());
  for (const Row& row : rows) {
    if (row.size() > columns.width && !row[columns.width].starts_with('#')) {
      refuse("{}: the row has {} cells where {} are expected; remove the rest, or put quotes round a decimal comma",
             row.place(), row.size(), columns.width);
    }
    listed.entries.push_back({ends.of(row, columns.source, "source"), ends.of(row, columns.destination, "destination"),
                              columns.rate ? rate_in(row, *columns.rate) : 1});
  }
}

/// A spreadsheet's last row may hold its sums, with a word where the others have their number.
RowSpan without_total(RowSpan rows) {
  if (rows.size() < 2 || !parse_number(rows[0][0])) return rows;
  const std::string label = heading_key(rows.back()[0]);
  return label == "total" || label == "grandtotal" || label == "sum" ? rows.first(rows.size() - 1) : rows;
}

/// A dense matrix's rows, and the labels above and beside them.
struct DenseLayout {
  RowSpan rows;
  const Row* labels = nullptr;
  std::size_t first_column = 0;
};

bool counts_up(const Row& row, std::size_t first_column) {
  const auto start = parse_integer(row[first_column]);
  if (start != 0 && start != 1) return false;
  for (std::size_t column = first_column; column < row.size(); ++column) {
    if (parse_integer(row[column]) != static_cast<std::int64_t>(*start + column - first_column)) return false;
  }
  return true;
}

/// A pivot table has an empty corner, and leaves its zeros empty, so that only its labels show how wide it is.
std::optional<DenseLayout> pivot_layout(RowSpan rows) {
  const auto labels = std::ranges::find_if(rows, [](const Row& row) { return row[0].empty(); });
  if (labels == rows.end() || rows.end() - labels != std::ssize(*labels)) return std::nullopt;
  const RowSpan body(labels + 1, rows.end());
  if (std::ranges::any_of(body, [](const Row& row) { return row[0].empty(); })) return std::nullopt;
  for (std::size_t column = 1; column < labels->size(); ++column) {
    if ((*labels)[column] != body[column - 1][0]) return std::nullopt;
  }
  return DenseLayout{body, &*labels, 1};
}

/// Whether the first row and the first column hold the same distinct numbers, in any order.
bool numbers_both_sides(RowSpan rows) {
  std::set<std::optional<double>> above;
  std::set<std::optional<double>> beside;
  for (std::size_t at = 1; at < rows.size(); ++at) {
    above.insert(parse_number(rows[0][at]));
    beside.insert(parse_number(rows[at][0]));
  }
  return above == beside && above.size() + 1 == rows.size() && !above.contains(std::nullopt);
}

DenseLayout dense_layout(const TextTable& table) {
  if (const auto pivot = pivot_layout(table.rows())) return *pivot;
  RowSpan rows = data_rows(table);
  const Row* labels = rows.data() == table.rows().data() ? nullptr : rows.data() - 1;
  const std::size_t width = rows.back().size();
  const bool has_corner = !looks_numeric(rows[0][0]) && counts_up(rows[0], 1) && rows[0].size() == width &&
                          (rows[0][0].empty() || rows.size() == width);
  const bool is_extra_row = rows.size() == rows[0].size() + 1 && counts_up(rows[0], 0);
  const bool names_columns =
      rows[0][0].empty() && rows.size() > 1 && (rows[0][1] == rows[1][0] || numbers_both_sides(rows));
  if (rows.size() > 1 && (has_corner || is_extra_row || names_columns)) {
    labels = rows.data();
    rows = rows.subspan(1);
  }
  if (labels != nullptr && labels->size() != rows.size() && labels->size() != rows.size() + 1) labels = nullptr;
  const bool has_row_labels = width == rows.size() + 1 && (labels != nullptr || !looks_numeric(rows[0][0]));
  return {rows, labels, has_row_labels ? 1U : 0U};
}

/// Columns are matched to rows by their labels, so that they may be in another order.
std::vector<std::uint32_t> label_dense_ends(const DenseLayout& layout, ListedTraffic& listed) {
  const std::size_t side = layout.rows.size();
  std::vector<std::uint32_t> end_of_column(side);
  for (std::uint32_t column = 0; column < side; ++column) end_of_column[column] = column;
  EndIndex ends(listed);
  if (layout.first_column == 0) {
    if (layout.labels == nullptr || layout.labels->size() != side) return end_of_column;
    for (std::size_t column = 0; column < side; ++column) ends.of((*layout.labels)[column], layout.labels->line());
    if (listed.ends.size() < side) listed.ends.clear();  // A title, whose words repeat.
    return end_of_column;
  }
  for (const Row& row : layout.rows) {
    if (std::cmp_not_equal(ends.of(row, 0, "label"), &row - layout.rows.data())) {
      refuse("{}: {} labels two rows; keep one, or if the matrix has no labels, write 0 in its first cell", row.place(),
             excerpt(row[0]));
    }
  }
  if (layout.labels == nullptr) return end_of_column;
  // The row 1 may be the column 1.0.
  std::map<double, std::uint32_t> row_of_number;
  for (std::uint32_t row = 0; row < side; ++row) {
    if (const auto number = parse_number(listed.ends[row].text)) row_of_number.emplace(*number, row);
  }
  std::vector<std::uint32_t> by_label;
  for (std::size_t column = layout.labels->size() - side; column < layout.labels->size(); ++column) {
    const auto number = parse_number((*layout.labels)[column]);
    const bool by_number = row_of_number.size() == side && number && row_of_number.contains(*number);
    by_label.push_back(by_number ? row_of_number[*number] : ends.of(*layout.labels, column, "label"));
  }
  const std::size_t strangers = listed.ends.size() - side;
  if (strangers > 0 && strangers < side) {
    refuse("{}: {} labels a column and no row; label both alike", layout.labels->place(),
           excerpt(listed.ends[side].text));
  }
  listed.ends.resize(side);
  return strangers == 0 ? by_label : end_of_column;
}

}  // namespace

std::uint32_t EndIndex::of(std::string_view name, std::size_t line) {
  const auto [entry, is_new] = index_.try_emplace(name, listed_.ends.size());
  if (is_new) listed_.ends.push_back({std::string(name), line});
  return entry->second;
}

std::uint32_t EndIndex::of(const Row& row, std::size_t column, std::string_view what) {
  if (row[column].empty()) refuse("{}: the {} is missing; give it in column {}", row.place(), what, column + 1);
  return of(row[column], row.line());
}

double rate_in(const Row& row, std::size_t column) {
  const double rate = row.number(column, "rate");
  if (rate < 0) refuse("{}: the rate {} is negative; give 0 or more", row.place(), row[column]);
  return rate;
}

ListedTraffic read_sparse_table(const TextTable& table, std::string_view rate_heading) {
  ListedTraffic listed;
  if (const auto header = find_traffic_header(table)) {
    const PairColumns columns{header->columns[0], header->columns[1], rate_column(*header, rate_heading),
                              header->row.size()};
    const RowSpan pairs = without_total(header->body);
    add_pairs(pairs, columns, listed);
    const Row& row = header->row;
    const auto is_said = [&](auto word) { return heading_key(row[columns.source]).find(word) != std::string::npos; };
    if (std::ranges::any_of(router_words, is_said)) listed.level = TrafficMatrix::Level::router;
    listed.notes.push_back(fmt::format("Read as a table of {}, from {} to {}, {}.", counted(pairs.size(), "row"),
                                       excerpt(row[columns.source]), excerpt(row[columns.destination]),
                                       columns.rate ? "at the rate " + excerpt(row[*columns.rate]) : "each at rate 1"));
    if (columns.rate && row.size() > 3) listed.notes.back() += " rate= names another column.";
    return listed;
  }
  const RowSpan rows = data_rows(table);
  const std::size_t width = rows[0].size() > 2 ? 3 : 2;
  const bool has_rates = width == 3 && heading_key(rate_heading) != "none";
  const Row* above = rows.data() == table.rows().data() ? nullptr : rows.data() - 1;
  const bool may_be_header = above != nullptr && (table.separator() != ' ' || above->line() + 1 == rows[0].line());
  if (may_be_header && above->size() == rows[0].size()) require_plain_order(*above);
  if (rows[0].size() > 3 && !rows[0][3].starts_with('#')) {
    refuse("{}: the row has {} cells and no header names them; add one with src, dst and rate", rows[0].place(),
           rows[0].size());
  }
  add_pairs(rows, {0, 1, has_rates ? std::optional<std::size_t>(2) : std::nullopt, width}, listed);
  listed.notes.push_back(fmt::format("Read as a table of {} from line {} on: source, destination{}.",
                                     counted(rows.size(), "row"), rows[0].line(),
                                     has_rates ? ", rate" : ", each at rate 1"));
  return listed;
}

bool is_dense_matrix(const TextTable& table) {
  if (find_traffic_header(table)) return false;
  if (pivot_layout(table.rows())) return true;
  const DenseLayout layout = dense_layout(table);
  const std::size_t width = layout.rows[0].size();
  // A heading such as "bytes" is no matrix's label, though it may stand in the corner.
  if (layout.labels && table.separator() != ' ' && plain_rate_column(*layout.labels).value_or(0) > 0) return false;
  if (width > 3) return true;
  if (layout.rows.size() + layout.first_column != width || width == 1) return false;
  if (layout.first_column == 1)
    return looks_numeric(layout.rows[0][1]) && layout.labels != nullptr && (*layout.labels)[0].empty();
  if (!looks_numeric(layout.rows[0][0])) return false;
  const bool could_be_pairs =
      std::ranges::all_of(layout.rows, [](const Row& row) { return parse_integer(row[0]) && parse_integer(row[1]); });
  if (!could_be_pairs) return true;
  refuse(
      "{0}: these {1} rows can be a {1}x{1} matrix or {1} pairs; add the header src,dst,rate, or give "
      "file:path={0},format=dense or format=sparse",
      table.name(), width);
}

ListedTraffic read_dense_matrix(const TextTable& table) {
  const DenseLayout layout = dense_layout(table);
  ListedTraffic listed{.side = static_cast<std::uint32_t>(layout.rows.size())};
  const auto end_of_column = label_dense_ends(layout, listed);
  // A spreadsheet may leave zeros empty; then the rows' widths prove nothing, but the widest must fit.
  const std::size_t width = listed.side + layout.first_column;
  const bool has_gaps =
      std::ranges::any_of(layout.rows, [](const Row& row) { return row[0].empty() || row[1].empty(); });
  for (std::uint32_t source = 0; source < listed.side; ++source) {
    const Row& row = layout.rows[source];
    if (row.size() > width || (row.size() < width && (!has_gaps || table.separator() == ' '))) {
      refuse(
          "{}: the row has {} cells, and a matrix of {} needs {}; check that the file is whole, or if it lists "
          "pairs, add a header with src, dst and rate",
          row.place(), row.size(), counted(listed.side, "row"), width);
    }
    for (std::size_t column = layout.first_column; column < row.size(); ++column) {
      const double rate = row[column].empty() || row[column] == "-" ? 0 : rate_in(row, column);
      if (rate > 0) listed.entries.push_back({source, end_of_column[column - layout.first_column], rate});
    }
  }
  listed.notes.push_back(fmt::format("Read as a dense {0}x{0} matrix from line {1} on; a row is a sender.", listed.side,
                                     layout.rows[0].line()));
  return listed;
}

}  // namespace loadline::traffic
