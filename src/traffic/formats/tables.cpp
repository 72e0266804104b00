// Traffic as a table of pairs or as a dense matrix.
#include <numeric>
#include <set>

#include "core/tables/headings.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

using RowSpan = std::span<const Row>;

constexpr SideWords traffic_sides[] = {sender_and_receiver, {"s i", "d j"}, {"a u 1", "b v 2"}};

/// The headings of amounts of data, which win over those of counts and sizes.
const Regex& amount_words() {
  return "rate|bytes?|volume|demand|traffic|flit|bandwidth|bw|bps|throughput|weight|share|prob|load|value|amount|fraction"_re;
}

/// Whether a heading after the first names rates.
bool has_rate_heading(const Row& header) {
  return std::ranges::any_of(std::views::iota(std::size_t{1}, header.size()), [&](std::size_t column) {
    return amount_words().match(heading_key(header[column])).found;
  });
}

/// The first row that names a source and a destination column.
std::optional<Header> find_traffic_header(const TextTable& table) {
  auto header = table.find_header_by([](const Row& row) -> std::optional<std::vector<std::size_t>> {
    // A matrix's labels may be single letters.
    const auto ends = find_ends(row, std::span(traffic_sides, has_rate_heading(row) ? 3 : row.size() <= 3 ? 2 : 1));
    if (!ends) return std::nullopt;
    for (const std::size_t column : *ends) require_one_column(row, column);
    return std::vector(ends->begin(), ends->end());
  });
  if (!header || header->body.empty() || table.separator() != ' ') return header;
  // Between spaces, a title such as "traffic from A to B" holds the same words. A unit may follow the last heading.
  const std::size_t width = header->body[0].size();
  return width == header->row.size() || header->row[width].find_first_of("([") == 0 ? header : std::nullopt;
}

bool looks_numeric(std::string_view cell) { return R"([-+.,e% ]*\d[-+.,e% \d]*|nan|inf)"_re.match(cell).found; }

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
  const std::string wanted = chosen.empty() ? "rate" : heading_key(chosen);
  if (wanted == "none") return std::nullopt;
  if (const auto column = find_column(header.row, {wanted})) {
    require_one_column(header.row, *column);
    return column;
  }
  std::vector<std::string> with_numbers;
  std::vector<std::size_t> amounts;
  std::vector<std::size_t> counts;
  for (std::size_t column = 0; column < header.row.size(); ++column) {
    const std::string_view heading = header.row[column];
    // "demand_id" and "traffic_class" are no rates, but "bytes_per_port" is.
    const auto ends_in = [&](const Regex& noun) {
      return heading_key(heading).find("per") == heading.npos && noun.search(heading_key(heading));
    };
    if (std::ranges::count(header.columns, column) > 0 || heading.empty() || ends_in("(id|index|idx)$"_re)) continue;
    const auto has_digit = [&](const Row& row) { return row[column].find_first_of("0123456789") != heading.npos; };
    if (std::ranges::any_of(header.body, has_digit)) with_numbers.emplace_back(heading);
    if (ends_in("(time|timestamp|name|type|class|tag|port|priority|latency|delay)$"_re)) continue;
    if (amount_words().search(heading)) amounts.push_back(column);
    if ("size|packet|count|messag|msg"_re.search(heading)) counts.push_back(column);
  }
  if (!chosen.empty()) refuse("{}: {}", header.row.place(), unknown_name("column", chosen, with_numbers));
  if (const auto& best = amounts.empty() ? counts : amounts; best.size() == 1) return best[0];
  if (with_numbers.empty()) return std::nullopt;
  refuse("{}: no column is plainly the rate; name one of {} with rate=, or give rate=none to count each row as 1",
         header.row.place(), excerpt(joined(with_numbers)));
}

ListedTraffic listed_pairs(RowSpan rows, ColumnPair ends, std::optional<std::size_t> rate, std::size_t width) {
  ListedTraffic listed;
  for (const Row& row : rows) {
    if (row.size() > width && !row[width].starts_with('#'))
      refuse("{}: the row has {} cells where {} are expected; remove the rest, or put quotes round a decimal comma",
             row.place(), row.size(), width);
    const auto end_in = [&](std::size_t column, std::string_view what) {
      if (row[column].empty()) refuse("{}: the {} is missing; give it in column {}", row.place(), what, column + 1);
      return listed.end_named(row[column], row.line());
    };
    listed.rates.push_back({end_in(ends[0], "source"), end_in(ends[1], "destination"), rate ? rate_in(row, *rate) : 1});
  }
  return listed;
}

/// A spreadsheet's last row may hold its sums, with a word where the others have their number.
RowSpan without_total(RowSpan rows) {
  const bool has_total =
      rows.size() > 1 && parse_number(rows[0][0]) && "(grand)?total|sum"_re.match(heading_key(rows.back()[0]));
  return rows.first(rows.size() - (has_total ? 1 : 0));
}

/// A dense matrix's rows, and the labels above and beside them.
struct DenseLayout {
  RowSpan rows;
  const Row* labels = nullptr;
  std::size_t first_column = 0;
};

/// The same for the labels 1 and 1.0.
std::string label_key(std::string_view label) {
  const auto number = parse_number(label);
  return number ? fmt::format("{}", *number) : std::string(label);
}

/// A matrix with the same labels above and beside it, in any order. R writes no corner cell, and a pivot table leaves
/// its zeros empty.
std::optional<DenseLayout> labelled_layout(RowSpan rows) {
  constexpr std::size_t most_titles = 20;
  for (std::size_t at = 0; at <= most_titles && at + 2 < rows.size(); ++at) {
    const Row& labels = rows[at];
    const RowSpan body = rows.subspan(at + 1);
    if (labels.size() == body.size() ? body[0].size() != body.size() + 1
                                     : labels.size() != body.size() + 1 || looks_numeric(labels[0]))
      continue;
    std::set<std::string> above;
    std::set<std::string> beside;
    for (std::size_t row = 0; row < body.size(); ++row) {
      above.insert(label_key(labels[labels.size() - 1 - row]));
      beside.insert(label_key(body[row][0]));
    }
    if (above == beside && above.size() == body.size()) return DenseLayout{body, &labels, 1};
    const auto stranger =
        std::ranges::find_if(above, [&](const std::string& label) { return !beside.contains(label); });
    const auto is_shared = [&](const std::string& label) { return beside.contains(label); };
    if (labels[0].empty() && stranger != above.end() && std::ranges::any_of(above, is_shared)) {
      refuse("{}: {} labels a column and no row; label both alike", labels.place(), excerpt(*stranger));
    }
  }
  return std::nullopt;
}

/// Where the labels above and beside a matrix differ, or it has only one kind, its columns are in the rows' order.
DenseLayout dense_layout(const TextTable& table) {
  if (const auto labelled = labelled_layout(table.rows())) return *labelled;
  RowSpan rows = data_rows(table);
  // pandas heads the columns 0, 1, 2 and so on.
  const std::size_t margin = rows[0][0].empty() ? 1 : 0;
  bool counts_columns = rows.size() + margin == rows[0].size() + 1 && rows.size() > 2;
  for (std::size_t column = margin + 1; counts_columns && column < rows[0].size(); ++column) {
    counts_columns = parse_integer(rows[0][column]) == parse_integer(rows[0][column - 1]).value_or(-2) + 1;
  }
  if (counts_columns) rows = rows.subspan(1);
  const Row* above = rows.data() == table.rows().data() ? nullptr : rows.data() - 1;
  const bool is_headed = above != nullptr && (above->size() == rows.size() || above->size() == rows.size() + 1);
  if (rows.back().size() == rows.size() + 1 && (is_headed || !looks_numeric(rows[0][0]))) return {rows, nullptr, 1};
  return {rows, is_headed && above->size() == rows.size() ? above : nullptr, 0};
}

/// Adds the labels to `listed.ends`, and returns each column's end.
std::vector<std::uint32_t> label_dense_ends(const DenseLayout& layout, ListedTraffic& listed) {
  const std::size_t side = layout.rows.size();
  std::vector<std::uint32_t> end_of_column(side);
  std::iota(end_of_column.begin(), end_of_column.end(), 0);
  for (std::size_t at = 0; at < side && (layout.first_column == 1 || layout.labels != nullptr); ++at) {
    const Row& row = layout.first_column == 1 ? layout.rows[at] : *layout.labels;
    const std::string_view label = row[layout.first_column == 1 ? 0 : at];
    listed.ends.push_back({std::string(label), row.line()});
    if (listed.places.try_emplace(label_key(label), at).second) continue;
    refuse("{}: the label {} stands twice; keep one, write 0 for no traffic, or start a title with #", row.place(),
           excerpt(label));
  }
  for (std::size_t column = 0; column < side && layout.labels != nullptr; ++column) {
    end_of_column[column] = listed.places.at(label_key((*layout.labels)[layout.labels->size() - side + column]));
  }
  return end_of_column;
}

}  // namespace

double rate_in(const Row& row, std::size_t column) {
  const double rate = row.number(column, "rate");
  if (rate < 0) refuse("{}: the rate {} is negative; give 0 or more", row.place(), row[column]);
  return rate;
}

ListedTraffic read_sparse_table(const TextTable& table, std::string_view rate_heading) {
  if (const auto header = find_traffic_header(table)) {
    const Row& row = header->row;
    const ColumnPair ends = {header->columns[0], header->columns[1]};
    const std::optional<std::size_t> rate = rate_column(*header, rate_heading);
    ListedTraffic listed = listed_pairs(without_total(header->body), ends, rate, row.size());
    listed.level = Seat::router;
    listed.states_level = "router|switch|tor|rack"_re.search(row[ends[0]]).found;
    listed.notes.push_back(fmt::format("Read as a table of {}, from {} to {}, {}.", counted(listed.rates.size(), "row"),
                                       excerpt(row[ends[0]]), excerpt(row[ends[1]]),
                                       rate ? "at the rate " + excerpt(row[*rate]) : "each at rate 1"));
    if (rate && row.size() > 3) listed.notes.back() += " rate= names another column.";
    return listed;
  }
  const RowSpan rows = data_rows(table);
  const std::size_t width = rows[0].size() > 2 ? 3 : 2;
  const bool has_rates = width == 3 && heading_key(rate_heading) != "none";
  const Row* above = rows.data() == table.rows().data() ? nullptr : rows.data() - 1;
  const bool may_be_header = above != nullptr && (table.separator() != ' ' || above->line() + 1 == rows[0].line());
  if (rate_heading.empty() && may_be_header && above->size() == rows[0].size() &&
      (table.separator() != ' ' || has_rate_heading(*above) || is_index_heading((*above)[0]))) {
    refuse(
        "{}: the header does not name both ends of a pair; head their columns src and dst, or if they come first and "
        "in that order, give rate={}",
        above->place(), width == 3 ? "3" : "none");
  }
  if (rows[0].size() > 3 && !rows[0][3].starts_with('#')) {
    refuse("{}: the row has {} cells and no header names them; add one with src, dst and rate", rows[0].place(),
           rows[0].size());
  }
  ListedTraffic listed = listed_pairs(rows, {0, 1}, has_rates ? std::optional<std::size_t>(2) : std::nullopt, width);
  listed.notes.push_back(fmt::format("Read as a table of {} from line {} on: source, destination{}.",
                                     counted(rows.size(), "row"), rows[0].line(),
                                     has_rates ? ", rate" : ", each at rate 1"));
  return listed;
}

bool is_dense_matrix(const TextTable& table) {
  if (find_traffic_header(table)) return false;
  if (labelled_layout(table.rows())) return true;
  const DenseLayout layout = dense_layout(table);
  const std::size_t width = layout.rows[0].size();
  // A heading such as "bytes" is no matrix's label, though it may stand in the corner.
  if (layout.rows.data() != table.rows().data() && table.separator() != ' ' &&
      has_rate_heading(*(layout.rows.data() - 1)))
    return false;
  if (width > 3) return true;
  if (layout.rows.size() != width || width == 1 || !looks_numeric(layout.rows[0][0])) return false;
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
  ListedTraffic listed;
  listed.ranks = layout.rows.size();
  const auto end_of_column = label_dense_ends(layout, listed);
  // A spreadsheet may leave zeros empty; then the rows' widths prove nothing, but the widest must fit.
  const std::size_t width = listed.ranks + layout.first_column;
  const bool has_gaps =
      std::ranges::any_of(layout.rows, [](const Row& row) { return row[0].empty() || row[1].empty(); });
  for (std::uint32_t source = 0; source < listed.ranks; ++source) {
    const Row& row = layout.rows[source];
    if (row.size() > width || (row.size() < width && (!has_gaps || table.separator() == ' '))) {
      refuse(
          "{}: the row has {} cells, and a matrix of {} needs {}; check that the file is whole, or if it lists "
          "pairs, add a header with src, dst and rate",
          row.place(), row.size(), counted(listed.ranks, "row"), width);
    }
    for (std::size_t column = layout.first_column; column < row.size(); ++column) {
      const double rate = row[column].empty() || row[column] == "-" ? 0 : rate_in(row, column);
      if (rate > 0) listed.rates.push_back({source, end_of_column[column - layout.first_column], rate});
    }
  }
  listed.notes.push_back(fmt::format("Read as a dense {0}x{0} matrix from line {1} on; a row is a sender.",
                                     listed.ranks, layout.rows[0].line()));
  return listed;
}

}  // namespace loadline::traffic
