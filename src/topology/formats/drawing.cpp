#include "topology/formats/drawing.hpp"

#include <cmath>

namespace loadline::topology {

std::optional<bool> Drawing::flag(std::string_view name) const {
  return keys.given(name) ? std::optional(keys.flag(name)) : std::nullopt;
}

void Drawing::assume(std::string_view name, std::string_view value) {
  if (!keys.given(name)) keys.set(name, std::string(value), fmt::format("{}: {}", place(line), name));
}

void Drawing::read_lines(std::string_view text, const std::function<void(std::string_view)>& read) {
  for (Lines lines(text); lines.next();) {
    line = lines.number();
    if (const auto content = trimmed(lines.text()); !content.empty()) read(content);
  }
}

NodeIndex Drawing::node(std::string_view id) {
  if (id.empty()) reject("a node has no name; give it one");
  if (id.size() > longest_name)
    reject("{} is past the limit of {} characters a name; shorten it", excerpt(id), longest_name);
  const auto [entry, is_new] = index_.try_emplace(key_of(id), nodes.size());
  if (is_new) nodes.push_back({.id = std::string(id), .line = line});
  if (nodes.size() > most_nodes_in_file)
    reject("the file is past the limit of {} nodes; give a smaller network", most_nodes_in_file);
  return entry->second;
}

std::optional<NodeIndex> Drawing::find(std::string_view id) const {
  const auto entry = index_.find(key_of(id));
  return entry == index_.end() ? std::nullopt : std::optional(entry->second);
}

NodeIndex Drawing::declare(std::string_view id) {
  const NodeIndex index = node(id);
  if (nodes[index].declared) reject("{} was already described on line {}; keep one", excerpt(id), nodes[index].line);
  nodes[index].declared = true;
  nodes[index].line = line;
  return index;
}

void Drawing::require_declared() const {
  const auto lost = std::ranges::find(nodes, false, &DrawnNode::declared);
  if (lost == nodes.end()) return;
  refuse_at(lost->line, "the node {} is named here but never described; add it, or check that the file is whole",
            excerpt(lost->id));
}

void Drawing::set_delay(DrawnEdge& edge, double nanoseconds) {
  if (nanoseconds == 0 || !parts.unknown.latencies.empty() || key("latency") == "none") return;
  if (keys.given("cycle-ns")) {
    edge.latency = static_cast<std::uint32_t>(std::clamp(std::round(nanoseconds / keys.number("cycle-ns")), 1.0, 4e9));
    return;
  }
  leave_open(&Unknowns::latencies, edge.line,
             "the link from {} takes {:g} ns, and the simulator counts cycles; give the length of a cycle, as in "
             "cycle-ns=1, or ignore the file's latencies with latency=none",
             ends(edge), nanoseconds);
}

void Drawing::set_version(std::string_view version) {
  // Version 2 has hosts with several ports, which a reader of version 1 would take apart. Every other network is still
  // written as version 1.
  constexpr int newest_version = 2;
  ours = true;
  if (parse_integer(version) >= 1 && parse_integer(version) <= newest_version) return;
  reject("the file has Loadline's format version {}, and this program reads up to version {}; use a newer one",
         excerpt(version), newest_version);
}

}  // namespace loadline::topology
