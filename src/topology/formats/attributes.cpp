#include "topology/formats/attributes.hpp"

#include <strings.h>

#include <algorithm>
#include <limits>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"

namespace loadline::topology {
namespace {

constexpr std::string_view role_keys[] = {"type",      "typ",      "kind",        "role",
                                          "node_type", "nodetype", "device_type", "function"};
constexpr std::string_view host_roles[] = {"host", "server", "terminal", "endpoint", "compute",
                                           "hca",  "ca",     "nic",      "gpu"};
constexpr std::string_view speed_keys[] = {"capacity", "bandwidth", "bw", "linkspeedraw", "link_speed", "speed"};

bool same_word(std::string_view one, std::string_view other) {
  return one.size() == other.size() && strncasecmp(one.data(), other.data(), one.size()) == 0;
}

/// The last value wins, so that a format's defaults can be listed first. It is cut short, as every node may share it.
std::string_view value_of(const Attributes& attributes, std::string_view key) {
  const auto found = std::find_if(attributes.rbegin(), attributes.rend(),
                                  [&](const KeyValue& attribute) { return same_word(attribute.key, key); });
  if (found == attributes.rend()) return {};
  std::size_t size = std::min(found->value.size(), longest_name);
  while (size > 0 && size < found->value.size() && (found->value[size] & 0xC0) == 0x80) --size;  // Inside a letter.
  return trimmed(found->value.substr(0, size));
}

std::optional<std::uint32_t> whole_value(const Drawing& drawing, std::size_t line, const Attributes& attributes,
                                         std::string_view key, std::uint32_t most) {
  const std::string text = without_numpy_types(value_of(attributes, key));
  if (text.empty()) return std::nullopt;
  const auto value = parse_integer(text);
  if (!value || *value < 0 || *value > most) {
    drawing.refuse_at(line, "{} is {}; give a whole number from 0 to {}", key, excerpt(text), most);
  }
  return *value;
}

/// InfiniBand's tools name an adapter "H-" and its GUID.
bool is_adapter_id(std::string_view id) {
  return id.size() == 18 && id.starts_with("H-") && id.find_first_not_of("0123456789abcdefABCDEF", 2) == id.npos;
}

bool has_host_role(const Attributes& attributes) {
  return std::ranges::any_of(role_keys, [&](std::string_view key) {
    const std::string_view role = value_of(attributes, key);
    return std::ranges::any_of(host_roles, [&](std::string_view host) { return same_word(role, host); });
  });
}

}  // namespace

std::string without_numpy_types(std::string_view text) {
  if (text.find('(') == text.npos) return std::string(text);
  constexpr std::string_view prefix = "np.";
  const std::string lower = lower_case(text);  // NetworkX writes GML's numbers in capitals.
  std::string plain;
  std::size_t done = 0;
  for (auto start = lower.find(prefix); start != lower.npos; start = lower.find(prefix, done)) {
    const auto open = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", start + prefix.size());
    const auto close = lower.find(')', open);
    if (close == lower.npos || lower[open] != '(') break;
    plain.append(text.substr(done, start - done)).append(text.substr(open + 1, close - open - 1));
    done = close + 1;
  }
  return plain.append(text.substr(done));
}

void describe_graph(Drawing& drawing, const Attributes& attributes) {
  const std::string_view version = value_of(attributes, "loadline_format");
  if (version.empty()) return;
  drawing.require_known_version(version, 0);
  drawing.ours = true;
  drawing.structure = {std::string(value_of(attributes, "family")), std::string(value_of(attributes, "grid")),
                       whole_value(drawing, 0, attributes, "group_size", most_routers).value_or(0)};
  drawing.unused_ports = whole_value(drawing, 0, attributes, "unused_ports", ~0U).value_or(0);
  constexpr std::size_t most_classes = 256;
  const auto classes = split(value_of(attributes, "link_classes"), ',');
  if (!classes[0].empty() && classes.size() <= most_classes)
    drawing.link_classes.assign(classes.begin(), classes.end());
  if (!drawing.options.links && value_of(attributes, "links") == "directed")
    drawing.options.links = LinkListing::directed;
}

void describe_node(Drawing& drawing, NodeIndex index, const Attributes& attributes) {
  DrawnNode& node = drawing.nodes[index];
  node.label = value_of(attributes, "label");
  if (node.label.empty()) node.label = value_of(attributes, "name");
  node.host = has_host_role(attributes) || (!drawing.ours && is_adapter_id(node.id));
  node.terminals = whole_value(drawing, node.line, attributes, "terminals", most_terminals_stated);
  if (drawing.ours) node.level = whole_value(drawing, node.line, attributes, "level", 255);
}

void EdgeDescriber::describe(DrawnEdge& edge, const Attributes& attributes) {
  if (drawing_.options.capacity != "none") read_speed(edge, attributes);
  if (!drawing_.ours) return;
  edge.latency = whole_value(drawing_, edge.line, attributes, "latency_cycles", ~0U).value_or(0);
  const auto link_class = std::ranges::find(drawing_.link_classes, value_of(attributes, "link_class"));
  if (link_class != drawing_.link_classes.end()) edge.link_class = link_class - drawing_.link_classes.begin();
}

void EdgeDescriber::describe_from_dictionary(DrawnEdge& edge, std::string text) {
  std::erase_if(text, [](char letter) { return letter == '{' || letter == '}' || letter == '\'' || letter == '"'; });
  Attributes attributes;
  for (const std::string_view item : split(text, ',')) {
    const auto colon = item.find(':');
    if (colon != std::string_view::npos) attributes.push_back({trimmed(item.substr(0, colon)), item.substr(colon + 1)});
  }
  describe(edge, attributes);
}

void EdgeDescriber::read_speed(DrawnEdge& edge, const Attributes& attributes) {
  std::string_view key = drawing_.options.capacity;
  if (key.empty()) {
    const auto found = std::ranges::find_if(speed_keys, [&](auto name) { return !value_of(attributes, name).empty(); });
    if (found == std::end(speed_keys)) {
      if (!value_of(attributes, "weight").empty()) passed_over_ = "weight";
      if (parse_physical_speed(value_of(attributes, "label"))) passed_over_ = "label";
      return;
    }
    key = *found;
  }
  const std::string text = without_numpy_types(value_of(attributes, key));
  if (text.empty()) return;
  speed_key_ = key;
  // No channel carries a thousand flits a cycle, so such a capacity is in some physical unit.
  constexpr double least_physical = 1000;
  if (const auto number = parse_number(text); number && *number > 0) {
    const bool in_flits = same_word(key, "capacity") && (drawing_.ours || *number < least_physical);
    edge.speed = {*number, in_flits ? Speed::Unit::flits : Speed::Unit::unknown};
  } else if (const auto speed = parse_physical_speed(text)) {
    edge.speed = *speed;
  } else {
    drawing_.refuse_at(edge.line,
                       "the {} of {} is {}; give a positive number or a speed such as 10Gbps, or ignore speeds with "
                       "capacity=none",
                       key, drawing_.ends(edge), excerpt(text));
  }
}

void EdgeDescriber::finish() {
  const std::string& chosen = drawing_.options.capacity;
  if (!speed_key_.empty()) {
    drawing_.notes.push_back(fmt::format("Link speeds are from the attribute {}.", excerpt(speed_key_)));
  } else if (!chosen.empty() && chosen != "none") {
    drawing_.refuse_at(0, "no edge has the attribute {}; correct capacity=", excerpt(chosen));
  } else if (!passed_over_.empty()) {
    drawing_.notes.push_back(
        fmt::format("Every link has capacity 1; capacity={0} takes the edges' {0} as their speed.", passed_over_));
  }
}

}  // namespace loadline::topology
