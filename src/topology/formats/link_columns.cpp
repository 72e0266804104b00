#include "topology/formats/link_columns.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/link_headings.hpp"
#include "topology/formats/list_rows.hpp"

namespace loadline::topology {
namespace {

using Columns = std::vector<std::size_t>;
using HeadingKind = LinkHeading::Kind;

/// A row that may be the header of a table of links, or else a title or a link.
class HeaderRow {
 public:
  HeaderRow(const TextTable& table, const Row& row)
      : row_(row),
        blanks_(table.separator() == ' '),
        above_(table.rows().begin(), std::ranges::lower_bound(table.rows(), row.line(), {}, &Row::line)),
        below_(std::ranges::upper_bound(table.rows(), row.line(), {}, &Row::line), table.rows().end()),
        is_comment_(above_.size() + below_.size() == table.rows().size()) {
    for (std::size_t column = 0; column < row.size(); ++column) headings_.push_back(link_heading(row[column]));
    if (has_empty_corner()) headings_[0].kind = HeadingKind::index;
  }

  /// For a header that names both ends. `is_sure` is the user's word that the table has a header.
  std::optional<LinkColumns> by_named_ends(bool is_sure) const {
    const auto ends = named_ends();
    if (!ends || (blanks_ && !below_.empty() && below_[0].size() <= std::ranges::max(*ends))) return std::nullopt;
    if (headings_[(*ends)[0]].usual && headings_[(*ends)[1]].usual) {
      if (!is_sure && is_link(*ends)) return std::nullopt;
      for (const std::size_t column : *ends) require_one_column(row_, column);
      return columns(*ends, true);
    }
    const bool is_told = !is_comment_ || !columns_of({HeadingKind::measure}).empty();
    const Columns both = {(*ends)[0], (*ends)[1]};
    // "a b weight" is no link, even where a and b are routers.
    const bool names_numbers = !columns_of({HeadingKind::capacity, HeadingKind::measure}).empty();
    const bool stays_plain = is_plain(*ends) && !(names_numbers && recurs(both, below_));
    if (!is_told || stays_plain || !heads_the_rows(names_numbers ? Columns() : both)) return std::nullopt;
    return columns(*ends, false);
  }

  /// For a header that says what its other columns are, such as "id,left side,right side,latency".
  std::optional<LinkColumns> by_other_columns() const {
    Columns open = columns_of({HeadingKind::unknown, HeadingKind::end, HeadingKind::device});
    const Columns named = columns_of({HeadingKind::end, HeadingKind::device});
    // Between blanks, a title's words would pass for headings.
    const bool may_be_title = blanks_ && named.size() < open.size();
    if (is_comment_ || may_be_title || open.empty() || open.size() == row_.size() || named_ends() ||
        !heads_the_rows(open)) {
      return std::nullopt;
    }
    if (named.size() == 2 && row_[named[0]] == row_[named[1]]) open = named;
    if (open.size() == 1) {
      const bool index_is_end = headings_[0].kind == HeadingKind::index && !row_[0].empty() &&
                                (headings_[open[0]].kind != HeadingKind::end || headings_[open[0]].side == 1);
      if (named.empty() || index_is_end) return std::nullopt;
      return doubt(fmt::format("the header has {} and no {} column; add one, or give header=true,columns=1+2",
                               excerpt(row_[open[0]]), headings_[open[0]].side == 0 ? "target" : "source"));
    }
    const ColumnPair ends{open[0], open[1]};
    if (open.size() > 2) {
      if (ends == ColumnPair{0, 1}) return std::nullopt;
      return doubt(
          fmt::format("the header does not say which columns are a link's ends; head them source and target, or give "
                      "columns={}+{}, and capacity= with the number of any column of speeds",
                      ends[0] + 1, ends[1] + 1));
    }
    if (is_plain(ends) || (headings_[0].kind == HeadingKind::index && !first_cells_differ())) return std::nullopt;
    return columns(ends, false);
  }

  /// pandas and R write no heading over the rows' own names.
  bool has_empty_corner() const {
    return row_.size() > 0 && row_[0].empty() && !below_.empty() && !below_[0][0].empty();
  }

  LinkColumns columns(ColumnPair ends, bool usual) const {
    LinkColumns found{.header = row_, .ends = ends};
    if (Columns ports = columns_of({HeadingKind::port}); ports.size() == 2) {
      std::ranges::stable_sort(ports, {}, [&](std::size_t column) { return headings_[column].side; });
      found.ports = ColumnPair{ports[0], ports[1]};
    }
    found.only_for_links =
        usual || !columns_of({HeadingKind::port, HeadingKind::capacity, HeadingKind::measure}).empty();
    return found;
  }

 private:
  Columns columns_of(std::initializer_list<HeadingKind> kinds) const {
    Columns found;
    for (std::size_t column = 0; column < row_.size(); ++column) {
      if (!row_[column].empty() && std::ranges::count(kinds, headings_[column].kind) > 0) found.push_back(column);
    }
    return found;
  }

  /// Against "peer" or "remote", a bare "device" or "id" is the near end.
  std::optional<ColumnPair> named_ends() const {
    const auto best = [&](LinkHeading::Pairing pairing, std::size_t side) -> std::optional<std::size_t> {
      Columns fitting = columns_of({HeadingKind::end, HeadingKind::device, HeadingKind::index});
      std::erase_if(fitting, [&](auto at) { return headings_[at].pairing != pairing || headings_[at].side != side; });
      if (fitting.empty()) return std::nullopt;
      return std::ranges::min(fitting, {}, [&](std::size_t column) { return headings_[column].rank; });
    };
    using enum LinkHeading::Pairing;
    for (const auto pairing : {source_target, start_end, local_remote, left_right, letters, numbers}) {
      const auto from = best(pairing, 0);
      const auto to = best(pairing, 1);
      if (from && to) return has_third(*to) ? std::nullopt : std::optional(ColumnPair{*from, *to});
    }
    return std::nullopt;
  }

  /// "node1 node2 node3" are a router's neighbours, or their headings.
  bool has_third(std::size_t second) const {
    const std::string key = heading_key(row_[second]);
    return key.ends_with('2') && find_column(row_, {key.substr(0, key.size() - 1) + "3"});
  }

  bool is_plain(ColumnPair ends) const {
    if (ends != ColumnPair{0, 1} || row_.size() > 3) return false;
    return row_.size() == 2 || headings_[2].kind == HeadingKind::unknown || headings_[2].kind == HeadingKind::capacity;
  }

  /// Whether one of these cells is also in one of `rows` that is no repeat of this row.
  bool recurs(const Columns& columns, std::span<const Row> rows) const {
    std::unordered_set<std::string_view> cells;
    for (const std::size_t column : columns) {
      if (!parse_number(row_[column])) cells.insert(row_[column]);
    }
    return std::ranges::any_of(rows, [&](const Row& other) {
      if (other[0] == row_[0] && other[1] == row_[1]) return false;
      for (std::size_t column = 0; column < other.size(); ++column) {
        if (cells.contains(other[column])) return true;
      }
      return false;
    });
  }

  /// Routers may be called switch1 and switch2, or further down a list, src and dst.
  bool is_link(ColumnPair ends) const {
    using enum LinkHeading::Kind;
    if (is_comment_ || !columns_of({port, index, capacity, measure, remark}).empty()) return false;
    const std::string key = heading_key(row_[ends[0]]);
    const bool is_numbered = key.ends_with('1') || key.ends_with('a');
    return recurs({ends[0], ends[1]}, above_) || (is_numbered && recurs({ends[0], ends[1]}, below_));
  }

  /// Whether this row is as wide as the table, and holds neither numbers nor the names of its routers.
  bool heads_the_rows(const Columns& ends) const {
    if (below_.empty()) return !blanks_ && !is_comment_;
    if (blanks_ ? row_.size() != below_[0].size() : row_.size() < below_[0].size()) return false;
    // The rows above a comment are not its titles.
    if (is_comment_ && std::ranges::count(above_, row_.size(), &Row::size) > 0) return false;
    for (std::size_t column = 0; column < row_.size() && !has_empty_corner(); ++column) {
      if (parse_number(row_[column]) || parse_physical_speed(row_[column]).has_value()) return false;
    }
    return !recurs(ends, above_) && !recurs(ends, below_);
  }

  bool first_cells_differ() const {
    std::unordered_set<std::string_view> seen;
    return has_empty_corner() ||
           std::ranges::all_of(below_, [&](const Row& row) { return seen.insert(row[0]).second; });
  }

  LinkColumns doubt(const std::string& cause) const { return {.header = row_, .doubt = row_.place() + ": " + cause}; }

  const Row& row_;
  bool blanks_;
  std::span<const Row> above_;
  std::span<const Row> below_;
  bool is_comment_;
  std::vector<LinkHeading> headings_;
};

/// The first row near the top of which `read` makes columns.
std::optional<LinkColumns> first_header(const TextTable& table,
                                        const std::function<std::optional<LinkColumns>(const Row&)>& read) {
  constexpr std::size_t widest_header = 500;
  std::optional<LinkColumns> found;
  auto header = table.find_header_by([&](const Row& row) -> std::optional<Columns> {
    found = row.size() <= widest_header ? read(row) : std::nullopt;
    if (!found) return std::nullopt;
    // Routers may be named like the ends' headings, so a repeat of the header must match in every column.
    Columns all(row.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  });
  if (header && found) found->body = std::move(header->body);
  return found;
}

/// R's write.table puts each row's number first, and nothing above it, so that every heading is one column early.
bool may_lack_first_heading(const Row& header, std::span<const Row> body) {
  const auto is_numbered = [&](const Row& row) {
    return row.size() == header.size() + 1 && parse_integer(row[0]) == &row - body.data() + 1;
  };
  return std::ranges::all_of(body, is_numbered) &&
         std::ranges::any_of(body, [&](const Row& row) { return row[2] != body[0][2]; });
}

/// The columns with the given numbers, below whatever is not a link.
LinkColumns numbered_columns(const TextTable& table, ColumnPair ends, const ReadOptions& options) {
  const std::span<const Row> rows = table.rows();
  std::vector<ListedLink> links;
  for (const Row& row : rows) links.push_back({&row, std::string(row[ends[0]]), std::string(row[ends[1]]), row.size()});
  const bool has_corner = !rows.empty() && HeaderRow(table, rows[0]).has_empty_corner();
  std::size_t above = options.header.value_or(has_corner) && !rows.empty() ? 1 : 0;
  if (!options.header && !has_corner) above = count_titles(links);
  const bool is_headed = above > 0 && above < rows.size() && rows[above - 1].size() >= rows[above].size();
  LinkColumns found = is_headed ? HeaderRow(table, rows[above - 1]).columns(ends, true) : LinkColumns{.ends = ends};
  found.body.assign(rows.begin() + static_cast<std::ptrdiff_t>(above), rows.end());
  return found;
}

LinkColumns given_columns(const TextTable& table, const ReadOptions& options) {
  const auto names = split(options.columns, '+');
  if (names.size() != 2 || names[0] == names[1]) {
    refuse("{}: columns is {}; give two different headings, or numbers from 1, as in columns=2+3", table.name(),
           excerpt(options.columns));
  }
  const auto first = parse_integer(names[0]).value_or(0);
  const auto second = parse_integer(names[1]).value_or(0);
  if (first > 0 && second > 0) {
    return numbered_columns(table, {static_cast<std::size_t>(first - 1), static_cast<std::size_t>(second - 1)},
                            options);
  }
  auto found = first_header(table, [&](const Row& row) -> std::optional<LinkColumns> {
    const auto from = find_column(row, {heading_key(names[0])});
    const auto to = find_column(row, {heading_key(names[1])});
    if (!from || !to) return std::nullopt;
    return HeaderRow(table, row).columns({*from, *to}, true);
  });
  if (!found) refuse("{}: no row has the headings {}; correct columns=", table.name(), excerpt(options.columns));
  return *std::move(found);
}

}  // namespace

std::optional<LinkColumns> find_link_columns(const TextTable& table, const ReadOptions& options) {
  if (!options.columns.empty()) return given_columns(table, options);
  if (!options.header.value_or(true)) return std::nullopt;
  auto found = first_header(
      table, [&](const Row& row) { return HeaderRow(table, row).by_named_ends(options.header.has_value()); });
  if (!found) return first_header(table, [&](const Row& row) { return HeaderRow(table, row).by_other_columns(); });
  if (found->header && may_lack_first_heading(*found->header, found->body)) {
    found->doubt = fmt::format(
        "{}: each row has a cell more than the header, and the first may be the row's number; give columns={}+{} if "
        "it is, and columns={}+{} if not",
        found->header->place(), found->ends[0] + 2, found->ends[1] + 2, found->ends[0] + 1, found->ends[1] + 1);
  }
  return found;
}

}  // namespace loadline::topology
