// Where the links of an edge list start, and which columns hold their ends.
#include <unordered_set>

#include "topology/formats/lists.hpp"

namespace loadline::topology {
namespace {

constexpr SideWords link_sides[] = {sender_and_receiver,
                                    {"start", "end"},
                                    {" local child", "remote peer neighbor neighbour parent"},
                                    {"left", "right"},
                                    {"a u i", "b z v j"},
                                    {"1 v1 n1 x1", "2 v2 n2 x2"},
                                    {"", ""}};

bool is_value(std::string_view cell) {
  return cell.starts_with('{') || cell.find_first_of("0123456789") <= 1 || parse_physical_speed(cell);
}

/// The same for "leaf1" and "leaf22", and for any two single letters.
std::string name_stem(std::string_view name) {
  return name.size() == 1 && !is_value(name) ? "a" : std::string(name.substr(0, name.find_first_of("0123456789")));
}

struct ColumnFinder {
  const TextTable& table;
  ListRows all;
  const Drawing& drawing;
  const std::string columns = drawing.key("columns");
  const std::optional<bool> has_header = drawing.flag("header");
  LinkColumns found;

  LinkColumns find() {
    constexpr std::size_t most_titles = 20;
    const auto given = split(columns, '+');
    if (!columns.empty() && (given.size() != 2 || given[0] == given[1])) {
      drawing.refuse_at(0, "columns is {}; give two different headings, or numbers from 1, as in columns=2+3",
                        excerpt(columns));
    }
    const bool are_numbered = parse_integer(given.front()) > 0 && parse_integer(given.back()) > 0;
    if (are_numbered) found.ends = {std::stoul(std::string(given[0])) - 1, std::stoul(std::string(given[1])) - 1};
    if (!has_header.value_or(true) || all.empty()) return found;
    if (!are_numbered && table.find_header_by([&](const Row& row) { return take_if_header(row, given); })) return found;
    if (!are_numbered && !columns.empty()) {
      drawing.refuse_at(0, "no row has the headings {}; correct columns=", excerpt(columns));
    }
    std::size_t above = 0;
    while (above < most_titles && above + 1 < all.size() && is_title(all.subspan(above))) ++above;
    if (columns.empty() && holds_counts(all.subspan(above))) return {.header_line = all[above].line()};
    if (above == 0 && !has_header) return found;
    const ListRow& last = all[std::max<std::size_t>(above, 1) - 1];
    found.header_line = last.line();
    const bool is_phrase = table.separator() == ' ' && last.size() == 2 && edge_key(last[1]).kind != EdgeKey::speed;
    if (!is_phrase && &last != &all.back() && last.size() == (&last + 1)->size()) found.headings = last.cells;
    if (!found.headings.empty() && !are_numbered) take_columns_left_over();
    return found;
  }

  /// Whether a row that is no repeat of this one has either name.
  bool recurs(const ListRow& row, ColumnPair ends) const {
    const auto router_in = [](std::string_view cell) { return composed(cell.substr(0, cell.find(':'))); };
    std::unordered_set<std::string> names = {router_in(row[ends[0]]), router_in(row[ends[1]])};
    names.erase("");
    return std::ranges::any_of(all, [&](const ListRow& other) {
      if (other.cells == row.cells) return false;
      return std::ranges::any_of(other.cells, [&](const std::string& cell) { return names.contains(router_in(cell)); });
    });
  }

  /// For a row that could be either, which only the user can settle.
  bool take_as_header(const ListRow& row) const {
    if (has_header) return true;
    drawing.refuse_at(row.line(),
                      "{} can be a title or a link; give header=true for a title or header, or header=false",
                      excerpt(joined(row.cells, " ")));
  }

  /// For a row that reads as headings. Routers may be called switch1 and switch2, or src and dst.
  bool is_link(const ListRow& row, ColumnPair ends) const {
    const auto is_known = [](const std::string& heading) { return edge_key(heading).kind != EdgeKey::unknown; };
    if (std::ranges::any_of(row.cells, is_known) || (has_header && &row == all.data())) return false;
    const auto is_numbered = [](const ListRow& above) {
      return above.size() > 1 && parse_number(above[0]) && parse_number(above[1]);
    };
    if (recurs(row, ends) || std::any_of(all.data(), &row, is_numbered)) return true;
    if (&row == &all.back()) return !find_ends(*row.row, std::span(link_sides, 1));
    if (name_stem((*(&row + 1))[ends[0]]) != name_stem(row[ends[0]])) return false;
    return is_value(row[2]) || !take_as_header(row);
  }

  std::optional<std::vector<std::size_t>> take_if_header(const Row& row, std::span<const std::string_view> given) {
    std::optional<ColumnPair> ends = columns.empty() ? find_ends(row, link_sides) : std::nullopt;
    const auto from = find_column(row, {heading_key(given.front())});
    const auto to = find_column(row, {heading_key(given.back())});
    if (!columns.empty() && from && to) ends = {*from, *to};
    if (!ends) return std::nullopt;
    std::vector<std::string> headings;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool is_unit =
          table.separator() == ' ' && column > std::ranges::max(*ends) && row[column].find_first_of("([") == 0;
      (is_unit ? headings.back() : headings.emplace_back()) += row[column];
    }
    const auto next = std::ranges::upper_bound(all, row.line(), {}, &ListRow::line);
    const auto is_as_wide = [&](const ListRow& below) { return below.size() >= headings.size(); };
    // Between spaces, a title's words would pass for headings.
    if (table.separator() == ' ' && std::none_of(next, all.end(), is_as_wide)) return std::nullopt;
    const bool is_comment = next == all.begin() || (next - 1)->line() != row.line();
    if (columns.empty() && !is_comment && is_link(*(next - 1), *ends)) return std::nullopt;
    if (heading_key(row[(*ends)[0]]) != heading_key(row[(*ends)[1]])) {
      for (const std::size_t column : *ends) require_one_column(row, column);
    }
    found = {std::move(headings), row.line(), *ends};
    return std::vector<std::size_t>();
  }

  bool is_title(ListRows rows) const {
    const std::size_t from = found.ends[0];
    const std::size_t to = found.ends[1];
    const auto is_numbered = [&](const ListRow& row) { return parse_number(row[from]) && parse_number(row[to]); };
    const ListRow& row = rows[0];
    if (row[0].empty() && !rows[1][0].empty()) return true;
    if (is_numbered(row) || (row.size() == 1 && parse_integer(row[0]))) return false;
    const auto stems = [&](const ListRow& one) { return std::pair(name_stem(one[from]), name_stem(one[to])); };
    if (row.size() == rows[1].size() && stems(row) == stems(rows[1])) return false;
    const bool above_numbers =
        is_numbered(rows.back()) && std::all_of(std::ranges::find_if(rows, is_numbered), rows.end(), is_numbered);
    const bool is_named_again = recurs(row, found.ends);
    if (is_named_again && !above_numbers) return false;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool is_word = column != from && column != to && !row[column].empty() && !is_value(row[column]);
      if (is_word && (rows.back()[column].empty() || is_value(rows.back()[column]))) return true;
    }
    const auto has_digit = [](std::string_view name) { return name.find_first_of("0123456789") != name.npos; };
    const bool is_prose = !has_digit(joined(row.cells)) && has_digit(rows.back()[from]) && has_digit(rows.back()[to]);
    return row[to].empty() || ((above_numbers || is_prose) && !is_named_again) || take_as_header(row);
  }

  /// Whether the first row is "ROUTERS", "LINKS" or "ROUTERS LINKS".
  bool holds_counts(ListRows rows) const {
    const auto routers = parse_integer(rows[0][0]);
    const auto links = parse_integer(rows[0][1]);
    if (rows.size() < 3 || !routers || rows[0].size() != (links ? 2U : 1U)) return false;
    std::unordered_set<std::string_view> names;
    for (const ListRow& row : rows.subspan(1)) names.insert({row[0], row[1]});
    if (!links) return routers == std::ssize(names) || routers == std::ssize(rows) - 1;
    const bool are_right = routers == std::ssize(names) && links == std::ssize(rows) - 1;
    if (are_right && (routers == links || !names.contains(rows[0][1]))) return true;
    const auto is_counted = [&](std::string_view name) {
      return parse_integer(name).value_or(*routers + 1) <= *routers;
    };
    const bool may_be_cut =
        links >= std::max<std::int64_t>(*routers, std::ssize(rows) - 1) && !names.contains(rows[0][1]);
    if (!are_right && !(may_be_cut && std::ranges::all_of(names, is_counted))) return false;
    if (has_header) return true;
    drawing.refuse_at(rows[0].line(),
                      "{} {} can be a link, or counts of the {} and {} below; check that the file is whole, and give "
                      "header=false for a link or header=true for counts",
                      *routers, *links, counted(names.size(), "router"), counted(rows.size() - 1, "link"));
  }

  /// Under a header that does not name the ends, they are the two columns that have no other meaning.
  void take_columns_left_over() {
    std::vector<std::size_t> left;
    for (std::size_t column = 0; column < found.headings.size(); ++column) {
      if (edge_key(found.headings[column]).kind == EdgeKey::unknown) left.push_back(column);
    }
    if (left.size() == 2 || (has_header && left.size() > 2)) {
      found.ends = {left[0], left[1]};
      return;
    }
    const std::size_t first = left.empty() ? 1 : left[0] + 1;
    drawing.refuse_at(found.header_line,
                      "the header {} does not say which columns are a link's source and target; head them so, or give "
                      "their numbers, as in columns={}+{},capacity={}. If it is a title, start it with #",
                      excerpt(joined(found.headings)), first, first + 1, first + 2);
  }
};

}  // namespace

LinkColumns find_link_columns(const TextTable& table, ListRows rows, const Drawing& drawing) {
  return ColumnFinder{table, rows, drawing}.find();
}

}  // namespace loadline::topology
