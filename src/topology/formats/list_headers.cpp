#include "topology/formats/list_headers.hpp"

#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline::topology {
namespace {

constexpr std::string_view netbench_keys[] = {"|v|", "|e|", "tors", "servers", "switches"};

std::uint32_t terminal_count(std::string_view text, std::size_t line, const Drawing& drawing) {
  const auto count = parse_integer(text);
  if (!count || *count < 0 || *count > most_terminals_stated) {
    drawing.refuse_at(line, "{} is no count of terminals; give a whole number up to {}", excerpt(text),
                      most_terminals_stated);
  }
  return *count;
}

/// "# loadline-edges VERSION [links=L] [p=N] [gbps=G]", and after it any "# router NAME TERMINALS".
void apply_our_comment(std::string_view comment, std::size_t line, Drawing& drawing) {
  const auto parts = words(comment);
  if (drawing.ours && parts.size() == 4 && parts[1] == "router") {
    drawing.nodes[drawing.declare(parts[2], line)].terminals = terminal_count(parts[3], line, drawing);
  }
  if (parts.size() < 3 || parts[1] != "loadline-edges") return;
  drawing.require_known_version(parts[2], line);
  drawing.ours = true;
  ReadOptions& options = drawing.options;
  for (const std::string_view part : parts) {
    if (part.starts_with("p=") && !options.terminals_each) {
      options.terminals_each = terminal_count(part.substr(2), line, drawing);
    }
    if (part.starts_with("gbps=") && parse_number(part.substr(5)) > 0) drawing.gbps = parse_number(part.substr(5));
    for (const auto& listing : listings) {
      if (!options.links && part == fmt::format("links={}", listing.name)) options.links = listing.value;
    }
  }
}

}  // namespace

ListHeaders::ListHeaders(std::string_view text, Drawing& drawing) {
  for (Lines lines(text); lines.next();) {
    const std::string_view line = trimmed(lines.text());
    if (line.starts_with('#')) apply_our_comment(line, lines.number(), drawing);
    const auto equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string key = lower_case(trimmed(line.substr(0, equals)));
    // Programs built on NetBench add keys of their own below |V|.
    const bool is_added = netbench_.contains("|v|") && key.find_first_of("# \t") == std::string::npos;
    if (!is_added && std::ranges::find(netbench_keys, key) == std::end(netbench_keys)) continue;
    lines_.push_back(lines.number());
    const std::string_view value = line.substr(equals + 1);
    if (!netbench_.try_emplace(key, Value{lower_case(trimmed(value.substr(0, value.find('#')))), lines.number()})
             .second) {
      drawing.refuse_at(lines.number(), "{} is given twice; keep one", excerpt(line.substr(0, equals)));
    }
  }
}

bool ListHeaders::holds_line(std::size_t line) const { return std::ranges::binary_search(lines_, line); }

/// Which nodes are in "incl_range(FIRST,LAST)" or "set(A,B,...)".
std::vector<bool> ListHeaders::members(const std::string& key, const Drawing& drawing) const {
  std::vector<bool> is_member(drawing.nodes.size());
  if (!netbench_.contains(key)) return is_member;
  const Value& value = netbench_.at(key);
  const std::string_view text = value.text;
  const bool is_range = text.starts_with("incl_range(");
  const auto listed = text.substr(text.find('(') + 1, text.size() - text.find('(') - 2);
  const auto items = trimmed(listed).empty() ? std::vector<std::string_view>() : split(listed, ',');
  if (!text.ends_with(')') || (is_range ? items.size() != 2 : !text.starts_with("set("))) {
    drawing.refuse_at(value.line, "{} is no set of nodes; write incl_range(FIRST,LAST) or set(A,B,...)", excerpt(text));
  }
  const auto node = [&](std::string_view id) {
    const auto found = parse_integer(id) ? drawing.find(id) : std::nullopt;
    if (!found) drawing.refuse_at(value.line, "no link names the node {}; check that the file is whole", excerpt(id));
    return *found;
  };
  for (const std::string_view item : items) is_member[node(trimmed(item))] = true;
  if (!is_range) return is_member;
  const std::int64_t last = *parse_integer(trimmed(items[1]));
  for (auto id = *parse_integer(trimmed(items[0])); id < last; ++id) is_member[node(std::to_string(id))] = true;
  return is_member;
}

void ListHeaders::apply_netbench(Drawing& drawing) const {
  const auto check_count = [&](const std::string& key, std::size_t found, std::string_view noun) {
    const auto stated = netbench_.find(key);
    if (stated == netbench_.end() || parse_integer(stated->second.text) == static_cast<std::int64_t>(found)) return;
    drawing.refuse_at(stated->second.line, "the header states {} {}s and the file has {}; check that it is whole",
                      excerpt(stated->second.text), noun, found);
  };
  check_count("|e|", drawing.edges.size(), "edge");
  check_count("|v|", drawing.nodes.size(), "node");
  const auto is_tor = members("tors", drawing);
  const auto is_server = members("servers", drawing);
  if (std::ranges::count(is_tor, true) + std::ranges::count(is_server, true) == 0) return;
  // Servers that are their own top-of-rack switches stand for p terminals each.
  const bool has_servers = std::ranges::count(is_server, true) > 0;
  const bool has_tors = std::ranges::count(is_tor, true) > 0;
  const std::uint32_t each = drawing.options.terminals_each.value_or(1);
  bool has_hosts = false;
  for (NodeIndex node = 0; node < drawing.nodes.size(); ++node) {
    const bool is_host = has_tors && is_server[node] && !is_tor[node];
    drawing.nodes[node].host = is_host;
    drawing.nodes[node].terminals = !is_host && (has_servers ? is_server[node] : is_tor[node]) ? each : 0;
    has_hosts = has_hosts || is_host;
  }
  if (!has_hosts) drawing.options.terminals_each.reset();
  drawing.notes.push_back(has_hosts ? "NetBench's Servers are the terminals."
                                    : fmt::format("Only NetBench's ToRs have terminals, p={} each.", each));
}

}  // namespace loadline::topology
