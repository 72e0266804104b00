#include "topology/formats/list_rows.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

using Links = std::span<const ListedLink>;

bool is_number(std::string_view name) { return parse_number(name).has_value(); }

std::ptrdiff_t open_brackets(std::string_view text) {
  return std::ranges::count(text, '(') - std::ranges::count(text, ')');
}

/// The first comma outside brackets.
std::size_t outer_comma(std::string_view text) {
  std::ptrdiff_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += open_brackets(text.substr(at, 1));
    if (depth == 0 && text[at] == ',') return at;
  }
  return text.npos;
}

void split_name_at(ListedLink& link, std::size_t at, std::size_t mark_size) {
  link.to = trimmed(std::string_view(link.from).substr(at + mark_size));
  link.from = std::string(trimmed(std::string_view(link.from).substr(0, at)));
}

void take_arrow(ListedLink& link) {
  constexpr std::string_view arrows[] = {"<-->", "<->", "-->", "->", "=>", " -- ", "--", "\xE2\x86\x92"};
  const Row& row = *link.row;
  if (row[link.rest] == "-" && link.rest + 1 < row.size()) ++link.rest;
  for (const std::string_view arrow : arrows) {
    // "--" may be part of a name, unless it stands alone or the row has no other name.
    const bool may_be_inside = arrow != "--" || row.size() == 1;
    if (const auto at = link.from.find(arrow); at != std::string::npos && may_be_inside) {
      return split_name_at(link, at, arrow.size());
    }
    if (row[link.rest].starts_with(arrow)) {
      link.to = trimmed(row[link.rest++].substr(arrow.size()));
      return;
    }
  }
}

/// Splits a row's only name, if it is "(a,b)", "(a,b,2)" or "0-1".
void split_only_name(ListedLink& link) {
  if (link.from.ends_with("),")) link.from.pop_back();
  if (link.from.starts_with('(') && link.from.ends_with(')')) {
    const std::string inside = link.from.substr(1, link.from.size() - 2);
    if (outer_comma(inside) == inside.npos) return;
    link.from = inside;
    split_name_at(link, outer_comma(inside), 1);
    const std::size_t end = std::min(outer_comma(link.to), link.to.size());
    link.in_tuple = trimmed(std::string_view(link.to).substr(std::min(end + 1, link.to.size())));
    link.to.resize(end);
  } else if (const auto ends = split(link.from, '-'); ends.size() == 2 && std::ranges::all_of(ends, is_number)) {
    split_name_at(link, ends[0].size(), 1);
  }
}

/// Whether what follows the names can be a capacity.
bool has_link_shape(const ListedLink& link) {
  const std::string_view next = (*link.row)[link.rest];
  return !link.to.empty() &&
         (next.empty() || next.starts_with('{') || next.starts_with("np.") || is_number(next.substr(0, 1)) ||
          next.starts_with('.') || next.starts_with('-') || parse_physical_speed(next));
}

bool occurs_in(Links links, std::string_view name) {
  return std::ranges::any_of(
      links, [&](const ListedLink& link) { return (link.from == name || link.to == name) && has_link_shape(link); });
}

bool names_only_numbers(Links links) {
  return std::ranges::all_of(links, [](const ListedLink& link) { return is_number(link.from) && is_number(link.to); });
}

/// Whether a row that names nothing that the rows below name is a title, and not an island of two routers.
bool is_title(const ListedLink& link, Links below) {
  if (!has_link_shape(link) || names_only_numbers(below)) return true;
  const bool has_capacity = link.rest < link.row->size();
  const Links further = below.subspan(1);
  return !has_capacity && (occurs_in(further, below[0].from) || occurs_in(further, below[0].to));
}

/// Whether the first row is "NODES [LINKS]". It could be a link if both numbers are also nodes' names.
bool starts_with_counts(Links links, Drawing& drawing) {
  if (links.size() < 3 || links[0].rest < links[0].row->size() || links[0].in_tuple) return false;
  const ListedLink& first = links[0];
  const auto nodes = parse_integer(first.from);
  const auto stated_links = parse_integer(first.to);
  const std::int64_t found_links = std::ssize(links) - 1;
  if (!nodes || *nodes < 2 || (!first.to.empty() && (!stated_links || *stated_links < found_links))) return false;
  std::unordered_set<std::string_view> names;
  for (const ListedLink& link : links.subspan(1)) names.insert({link.from, link.to});
  if (first.to.empty()) return nodes == std::ssize(names) || nodes == found_links;
  if (nodes == std::ssize(names) && stated_links == found_links) {
    if (!names.contains(first.to) && !(names.contains(first.from) && names.contains("0"))) return true;
    drawing.notes.push_back(fmt::format(
        "Line {} was taken as a link; header=true takes it as counts of nodes and links.", first.row->line()));
    return false;
  }
  const auto is_counted = [&](std::string_view name) { return parse_integer(name).value_or(*nodes) < *nodes; };
  if (stated_links >= nodes && !names.contains(first.to) && std::ranges::all_of(names, is_counted)) {
    drawing.refuse_at(first.row->line(),
                      "{} {} can be a link, or counts that the {} and {} below do not match; check that the file is "
                      "whole, or give header=false for a link and header=true for counts",
                      first.from, first.to, counted(names.size(), "router"), counted(found_links, "link"));
  }
  return false;
}

}  // namespace

std::string take_name(const Row& row, std::size_t& column) {
  constexpr std::size_t most_parts = 64;
  const std::string_view name = row[column++];
  if (!name.starts_with('(')) return std::string(name);
  std::string tuple(name);
  std::size_t next = column;
  for (auto open = open_brackets(name); open > 0; open += open_brackets(row[next++])) {
    if (next == std::min(row.size(), column + most_parts)) return std::string(name);
    tuple.append(tuple.ends_with(',') || tuple.ends_with(':') ? "" : ",").append(row[next]);
  }
  column = next;
  return without_numpy_types(tuple);
}

ListedLink split_link(const Row& row) {
  ListedLink link{&row};
  link.from = take_name(row, link.rest);
  take_arrow(link);
  if (link.to.empty()) link.to = take_name(row, link.rest);
  if (link.to.empty()) split_only_name(link);
  if (link.to.ends_with(';')) link.to.pop_back();
  return link;
}

std::string cells_from(const Row& row, std::size_t column, char separator) {
  std::string text;
  for (; column < row.size(); ++column) text.append(text.empty() ? 0 : 1, separator).append(row[column]);
  return text;
}

std::size_t count_titles(Links links) {
  std::size_t titles = 0;
  for (std::size_t at = 0; at < most_titles && at + 1 < links.size(); ++at) {
    const ListedLink& link = links[at];
    const Links below = links.subspan(at + 1);
    if (is_number(link.from) && (link.to.empty() || is_number(link.to))) break;
    if (!occurs_in(below, link.from) && !occurs_in(below, link.to)) {
      if (is_title(link, below)) titles = at + 1;
    } else if (!names_only_numbers(below)) {
      break;
    } else if (has_link_shape(link)) {
      refuse("{}: {} can be a title or a link; give header=true for a title, or header=false", link.row->place(),
             excerpt(cells_from(*link.row, 0)));
    } else {
      titles = at + 1;
    }
  }
  return titles;
}

std::size_t count_rows_above_links(Links links, Drawing& drawing) {
  const std::size_t titles = count_titles(links);
  return titles + (starts_with_counts(links.subspan(titles), drawing) ? 1 : 0);
}

}  // namespace loadline::topology
