// opensm-subnet.lst, which lists each cable from both ends, and ibdiagnet's .lst, which lists it once:
// { SW Ports:08 NodeGUID:a1 PortGUID:a1 DevID:0000 ... {description} LID:0002 PN:01 } { CA ... } PHY=4x LOG=ACT SPD=10
#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/infiniband/fabric.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// The rest of the word that starts with `key`, or nothing.
std::string_view field_of(std::string_view text, std::string_view key) {
  for (const std::string_view word : words(text)) {
    if (word.starts_with(key)) return word.substr(key.size());
  }
  return {};
}

/// Reads the braces at the front of `text`, which then loses them. Returns the node and its port.
std::pair<NodeIndex, std::uint32_t> take_listed_end(std::string_view& text, ListedFabric& fabric) {
  const std::string lower = lower_case(text);
  const std::size_t opening = lower.find('{');
  const std::size_t label = lower.find('{', opening + 1);
  const std::size_t label_end = lower.rfind('}', lower.find("lid:", label));
  const std::size_t closing = lower.find('}', label_end + 1);
  if (label == lower.npos || label_end < label || closing == lower.npos || label_end == lower.npos)
    fabric.refuse_cut_line();
  const std::string_view before = std::string_view(lower).substr(opening + 1, label - opening - 1);
  const std::string_view after = std::string_view(lower).substr(label_end + 1, closing - label_end - 1);
  const std::uint64_t guid = hexadecimal(field_of(before, "nodeguid:"));
  const auto port = static_cast<std::uint32_t>(hexadecimal(field_of(after, "pn:")));
  if (guid == 0 || port == 0) fabric.refuse_cut_line();

  DrawnNode node{.label = std::string(trimmed(text.substr(label + 1, label_end - label - 1))),
                 .host = !trimmed(before).starts_with("sw")};
  node.id = fmt::format("{}-{:016x}", node.host ? 'H' : 'S', guid);
  if (trimmed(before).starts_with("rt")) node.service = Service::subnet_router;
  if (node.host && hexadecimal(field_of(before, "devid:").substr(0, 4)) == aggregation_device)
    node.service = Service::aggregation_node;
  const NodeIndex index = fabric.describe(node, port,
                                          {node.host ? hexadecimal(field_of(before, "portguid:")) : guid,
                                           static_cast<std::uint16_t>(hexadecimal(field_of(after, "lid:")))});
  if (!node.host) fabric.switch_ports[index] = hexadecimal(field_of(before, "ports:"));
  text.remove_prefix(closing + 1);
  return {index, port};
}

}  // namespace

bool is_subnet_list_line(std::string_view line) { return line.starts_with('{') && line.find("nodeguid:") != line.npos; }

void read_subnet_list(std::string_view text, Drawing& drawing) {
  ListedFabric fabric(drawing.options, "OpenSM");
  fabric.read_lines(text, [&](std::string_view line) {
    if (!line.starts_with('{')) return;
    const auto [from, from_port] = take_listed_end(line, fabric);
    const auto [to, to_port] = take_listed_end(line, fabric);
    const std::string link = lower_case(line);
    if (field_of(link, "spd=").empty()) fabric.refuse_cut_line();
    fabric.add_cable(from, from_port, to, to_port, link_speed(field_of(link, "phy="), field_of(link, "spd=")));
  });
  if (std::ranges::count(find_twins(fabric.listed), no_twin) == std::ssize(fabric.listed.edges)) {
    for (const DrawnEdge& edge : std::vector(fabric.listed.edges)) {
      fabric.line = edge.line;
      fabric.add_cable(edge.to, edge.to_port, edge.from, edge.from_port, edge.speed);
    }
  }
  fabric.assemble(drawing);
}

}  // namespace loadline::topology
