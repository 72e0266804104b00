#include "topology/formats/list_ends.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/tables/lines.hpp"

namespace loadline::topology {
namespace {

/// Where the colon before a port is. A name may hold colons, as a MAC address does, and so may a port: "et-0/0/1:2".
std::optional<std::size_t> port_colon(std::string_view end) {
  const auto colon = end.rfind(':', end.find('/', end.find(':')));
  return colon == end.npos || colon == 0 || colon + 1 == end.size() ? std::nullopt : std::optional(colon);
}

bool has_port(const ListedLink& link) { return port_colon(link.from) || port_colon(link.to); }

/// The names that have more than one neighbour.
std::unordered_set<std::string_view> junctions(std::span<const ListedLink> links) {
  std::unordered_map<std::string_view, std::string_view> neighbour;
  std::unordered_set<std::string_view> found;
  for (const ListedLink& link : links) {
    if (neighbour.try_emplace(link.from, link.to).first->second != link.to) found.insert(link.from);
    if (neighbour.try_emplace(link.to, link.from).first->second != link.from) found.insert(link.to);
  }
  return found;
}

bool ends_are_ports(std::span<const ListedLink> links) {
  constexpr std::ptrdiff_t most_links_for_each_island = 3;
  if (std::ranges::none_of(links, has_port)) return false;
  const auto shared = junctions(links);
  const auto islands = std::ranges::count_if(links, [&](const ListedLink& link) {
    return has_port(link) && !shared.contains(link.from) && !shared.contains(link.to);
  });
  if (islands < 2) return false;
  for (const ListedLink& link : links) {
    for (const std::string* end : {&link.from, &link.to}) {
      if (!port_colon(*end) || !shared.contains(*end)) continue;
      if (most_links_for_each_island * islands < std::ssize(links)) return false;
      refuse(
          "{}: the ends look like name:port, but {} has two cables; correct it, or give ports=true to read them so, or "
          "ports=false if the colon is part of a name",
          link.row->place(), excerpt(*end));
    }
  }
  return true;
}

std::uint32_t take_port(std::string& end, PortNumbers& numbers) {
  std::erase(end, '"');  // As in "leaf1":"swp2".
  const auto colon = port_colon(end);
  if (!colon) return 0;
  const std::uint32_t number = numbers.of(std::string_view(end).substr(*colon + 1));
  end.resize(*colon);
  return number;
}

/// The two ends of "a b,note", split at the comma, or of "0 1,5", split at the blank.
std::optional<std::pair<std::string_view, std::string_view>> ends_before_comma(const ListedLink& link) {
  if (const auto pieces = words(link.from); pieces.size() > 1) return std::pair(pieces[0], pieces[1]);
  const auto comma = link.to.find(',');
  if (comma == link.to.npos || link.from.find(',') != link.from.npos) return std::nullopt;
  return std::pair(std::string_view(link.from), std::string_view(link.to).substr(0, comma));
}

}  // namespace

void split_ports(std::span<ListedLink> links, Drawing& drawing) {
  if (!(drawing.options.ports ? *drawing.options.ports : ends_are_ports(links))) return;
  PortNumbers numbers;
  for (ListedLink& link : links) {
    link.from_port = take_port(link.from, numbers);
    link.to_port = take_port(link.to, numbers);
  }
  drawing.arrows = Arrows::both_ends;
  drawing.notes.emplace_back("Each end is name:port; ports=false keeps the colon as part of a name.");
}

void require_one_separator(std::span<const ListedLink> links) {
  std::unordered_set<std::string_view> starts;
  std::unordered_set<std::string_view> first_ends;
  std::vector<std::string_view> second_ends;
  for (const ListedLink& link : links) {
    const auto ends = ends_before_comma(link);
    if (!ends) return;
    starts.insert(link.from);
    first_ends.insert(ends->first);
    second_ends.push_back(ends->second);
  }
  // It is so if the links meet only when read that way.
  if (std::ranges::any_of(links, [&](const ListedLink& link) { return starts.contains(link.to); })) return;
  if (std::ranges::none_of(second_ends, [&](std::string_view end) { return first_ends.contains(end); })) return;
  refuse(
      "{}: a blank parts the link's ends and another separator parts off a further column; use one separator, or give "
      "columns=1+2 if the ends are {} and {}",
      links[0].row->place(), excerpt(links[0].from), excerpt(links[0].to));
}

}  // namespace loadline::topology
