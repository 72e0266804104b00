#include "topology/formats/drawing.hpp"

#include <algorithm>
#include <cmath>

#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline::topology {

NodeIndex Drawing::node(std::string_view id, std::size_t line) {
  if (id.empty()) refuse_at(line, "a node has no name; give it one");
  if (id.size() > longest_name) {
    refuse_at(line, "{} is past the limit of {} characters a name; shorten it", excerpt(id), longest_name);
  }
  const auto [entry, is_new] = index_.try_emplace(key_of(id), nodes.size());
  if (is_new) {
    if (nodes.size() == most_nodes_in_file) {
      refuse_at(line, "the file is past the limit of {} nodes; give a smaller network", most_nodes_in_file);
    }
    nodes.push_back({.id = std::string(id), .line = static_cast<std::uint32_t>(line)});
  }
  return entry->second;
}

std::optional<NodeIndex> Drawing::find(std::string_view id) const {
  const auto entry = index_.find(key_of(id));
  return entry == index_.end() ? std::nullopt : std::optional(entry->second);
}

NodeIndex Drawing::declare(std::string_view id, std::size_t line) {
  const NodeIndex index = node(id, line);
  DrawnNode& described = nodes[index];
  if (described.declared) {
    refuse_at(line, "{} was already described {}; keep one", excerpt(id),
              added_files_.empty() ? fmt::format("on line {}", described.line) : "at " + place(described.line));
  }
  described.declared = true;
  described.line = line;
  return index;
}

void Drawing::require_declared(std::string_view kind) const {
  for (const DrawnNode& drawn : nodes) {
    if (drawn.declared) continue;
    refuse_at(drawn.line, "the {} {} is named here but never described; add it, or check that the file is whole", kind,
              excerpt(drawn.id));
  }
}

DrawnEdge& Drawing::add_edge(NodeIndex from, NodeIndex to, std::size_t line) {
  return edges.emplace_back(DrawnEdge{.from = from, .to = to, .line = static_cast<std::uint32_t>(line)});
}

void Drawing::set_delay(DrawnEdge& edge, double nanoseconds) {
  if (options.latency == "none" || nanoseconds == 0) return;
  if (options.cycle_nanoseconds) {
    edge.latency =
        static_cast<std::uint32_t>(std::clamp(std::round(nanoseconds / *options.cycle_nanoseconds), 1.0, 4e9));
  } else if (unknown.latencies.empty()) {
    leave_open(&Unknowns::latencies, edge.line,
               "the link from {} takes {:g} ns, and the simulator counts cycles; give the length of a cycle, as in "
               "cycle-ns=1, or ignore the file's latencies with latency=none",
               ends(edge), nanoseconds);
  }
}

std::string Drawing::place(std::size_t line) const {
  for (auto file = added_files_.rbegin(); file != added_files_.rend(); ++file) {
    if (line > file->first) return fmt::format("{}:{}", file->second, line - file->first);
  }
  return line == 0 ? options.path : fmt::format("{}:{}", options.path, line);
}

std::string Drawing::ends(const DrawnEdge& edge) const {
  return excerpt(nodes[edge.from].id) + " to " + excerpt(nodes[edge.to].id);
}

void Drawing::require_known_version(std::string_view version, std::size_t line) const {
  if (parse_integer(version) < 1 || parse_integer(version) > newest_version) {
    refuse_at(line,
              "the file has Loadline's format version {}, and this program reads up to version {}; use a newer one",
              excerpt(version), newest_version);
  }
}

}  // namespace loadline::topology
