#include "topology/formats/attributes.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

#include "core/tables/headings.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"

namespace loadline::topology {
namespace {

constexpr std::string_view role_keys[] = {"type",      "typ",      "kind",        "role",
                                          "node_type", "nodetype", "device_type", "function"};
constexpr std::string_view host_roles[] = {"host", "server", "terminal", "endpoint", "compute",
                                           "hca",  "ca",     "nic",      "gpu"};
constexpr std::string_view speed_words[] = {"capacity", "cap",      "bandwidth", "bw", "speedraw",
                                            "speed",    "datarate", "rate",      ""};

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
  const auto value = parse_number(text);
  if (!value || *value < 0 || *value > most || *value != std::floor(*value)) {
    drawing.refuse_at(line, "{} is {}; give a whole number from 0 to {}", key, excerpt(text), most);
  }
  return static_cast<std::uint32_t>(*value);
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
  if (const std::string text = without_numpy_types(value_of(attributes, "gbps")); !text.empty()) {
    drawing.gbps = parse_number(text);
    if (!(drawing.gbps > 0))
      drawing.refuse_at(0, "gbps is {}; give the speed of capacity 1 as a positive number", excerpt(text));
  }
  const std::string_view version = value_of(attributes, "loadline_format");
  if (version.empty()) return;
  drawing.require_known_version(version, 0);
  drawing.ours = true;
  drawing.structure = {std::string(value_of(attributes, "family")),
                       std::string(value_of(attributes, "grid")),
                       whole_value(drawing, 0, attributes, "group_size", most_routers).value_or(0),
                       whole_value(drawing, 0, attributes, "copy_routers", most_routers).value_or(0),
                       whole_value(drawing, 0, attributes, "planes", most_routers).value_or(1),
                       whole_value(drawing, 0, attributes, "rails", most_routers).value_or(1)};
  drawing.relay = same_word(value_of(attributes, "relay"), "true");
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
  if (!drawing.ours) return;
  node.level = whole_value(drawing, node.line, attributes, "level", 255);
  node.server = whole_value(drawing, node.line, attributes, "node", most_nodes_in_file);
  node.place = whole_value(drawing, node.line, attributes, "place", most_nodes_in_file);
}

EdgeKey edge_key(std::string_view name) {
  if (is_index_heading(name)) return {EdgeKey::unused};
  std::string key = heading_key(name);
  if (key.starts_with("link")) key.erase(0, 4);
  const auto bracket = name.find_first_of("([");
  const auto bracketed = bracket == name.npos ? "" : name.substr(bracket + 1, name.find_first_of(")]") - bracket - 1);
  for (const std::string_view& word : speed_words) {
    const std::string_view suffix = key.starts_with(word) ? std::string_view(key).substr(word.size()) : "?";
    if (key.empty() || !is_listed(suffix, " bps kbps mbps gbps tbps")) continue;
    // The Topology Zoo's LinkSpeedRaw is in bits per second. The name's own letters tell GBps from Gbps.
    const auto unit = word == "speedraw" ? "bps"
                      : suffix.empty()   ? bracketed
                                         : name.substr(name.size() - suffix.size());
    const bool is_unit = parse_physical_speed(fmt::format("1{}", unit)).has_value();
    return {EdgeKey::speed, static_cast<std::size_t>(&word - speed_words), std::string(is_unit ? unit : "")};
  }
  if (key == "weight") return {EdgeKey::weight, std::size(speed_words)};
  for (const std::string_view word : {"latency", "delay"}) {
    if (key.starts_with(word))
      return {EdgeKey::latency, 0, key == word ? lower_case(bracketed) : key.substr(word.size())};
  }
  const auto has_one_of = [&](std::string_view list) {
    return std::ranges::any_of(split(list, ' '),
                               [&](auto word) { return key.starts_with(word) || key.ends_with(word); });
  };
  if (key.find("port") != key.npos || has_one_of("interface intf")) return {EdgeKey::port};
  if (has_one_of("comment note description label type status")) return {EdgeKey::remark};
  return {has_one_of("length distance cost metric key rtt error rack slot vlan mtu") ? EdgeKey::unused
                                                                                     : EdgeKey::unknown};
}

const EdgeKey& EdgeDescriber::meaning(std::string_view name) {
  const auto [entry, is_new] = meanings_.try_emplace(std::string(name.substr(0, longest_name)));
  if (!is_new) return entry->second;
  EdgeKey& key = entry->second = edge_key(entry->first);
  const ReadOptions& options = drawing_.options;
  const auto is_chosen = [&](const std::string& chosen) {
    return !chosen.empty() &&
           (same_word(name, chosen) || (!heading_key(name).empty() && heading_key(name) == heading_key(chosen)));
  };
  if (is_chosen(options.capacity)) {
    if (key.kind != EdgeKey::speed) key = {EdgeKey::speed};
  } else if (is_chosen(options.latency)) {
    if (key.kind != EdgeKey::latency || key.unit.empty()) key = {EdgeKey::latency, 0, "cycles"};
  } else if (!(key.kind == EdgeKey::latency ? options.latency : options.capacity).empty()) {
    key.kind = EdgeKey::unused;
  } else if (key.kind == EdgeKey::weight && is_table_) {
    key.kind = EdgeKey::speed;
  }
  return key;
}

void EdgeDescriber::describe(DrawnEdge& edge, const Attributes& attributes) {
  const KeyValue* speed = nullptr;
  const KeyValue* latency = nullptr;
  for (const KeyValue& attribute : attributes) {
    const EdgeKey& key = meaning(attribute.key);
    const std::string_view value = trimmed(attribute.value.substr(0, longest_name));
    if (value.empty()) continue;
    // The last value wins, so that a format's defaults can be listed first.
    if (key.kind == EdgeKey::speed && (speed == nullptr || key.rank <= meaning(speed->key).rank)) speed = &attribute;
    if (key.kind == EdgeKey::latency &&
        (latency == nullptr || meaning(latency->key).unit != "cycles" || key.unit == "cycles"))
      latency = &attribute;
    const bool may_be_capacity = key.kind == EdgeKey::weight || (key.kind == EdgeKey::unknown && is_table_);
    if (!possible_speed_key_.empty() || !(may_be_capacity || key.kind == EdgeKey::remark)) continue;
    const bool is_number = without_numpy_types(value).find_first_not_of("0123456789+-.,eE% ") == std::string::npos;
    if (parse_physical_speed(value) ||
        (may_be_capacity && is_number && parse_number(without_numpy_types(value)) != 1)) {
      possible_speed_key_ = attribute.key;
      possible_speed_line_ = edge.line;
    }
  }
  if (speed != nullptr) read_speed(edge, *speed);
  if (latency != nullptr) read_latency(edge, *latency);
  if (!drawing_.ours) return;
  const auto link_class = std::ranges::find(drawing_.link_classes, value_of(attributes, "link_class"));
  if (link_class != drawing_.link_classes.end()) edge.link_class = link_class - drawing_.link_classes.begin();
}

void EdgeDescriber::describe_from_dictionary(DrawnEdge& edge, std::string text) {
  is_table_ = false;
  std::erase_if(text, [](char letter) { return letter == '{' || letter == '}' || letter == '\'' || letter == '"'; });
  Attributes attributes;
  for (const std::string_view item : split(text, ',')) {
    const auto colon = item.find(':');
    if (colon != std::string_view::npos) attributes.push_back({trimmed(item.substr(0, colon)), item.substr(colon + 1)});
  }
  describe(edge, attributes);
}

void EdgeDescriber::read_speed(DrawnEdge& edge, const KeyValue& attribute) {
  const EdgeKey& key = meaning(attribute.key);
  const std::string text = without_numpy_types(trimmed(attribute.value.substr(0, longest_name)));
  const auto number = attribute.row != nullptr ? attribute.row->try_number(attribute.column) : parse_number(text);
  const auto physical = parse_physical_speed(number ? fmt::format("{}{}", *number, key.unit) : text);
  if (!physical && number.value_or(0) <= 0) {
    drawing_.refuse_at(
        edge.line,
        "the {} is {} on the link from {}; give a positive number or a speed such as 10Gbps, or ignore speeds "
        "with capacity=none{}",
        attribute.key, excerpt(text), drawing_.ends(edge),
        is_table_
            ? ". Put quotes round a name with spaces, or give format=adjacency if a row is a router and its neighbours"
            : "");
  }
  // A number with no unit is a capacity, unless its key is another word for a speed.
  const bool is_capacity = key.rank == std::size(speed_words) || speed_words[key.rank].starts_with("cap");
  edge.speed = physical ? *physical : Speed{*number, is_capacity ? Speed::Unit::flits : Speed::Unit::unknown};
  speed_key_ = attribute.key;
}

void EdgeDescriber::read_latency(DrawnEdge& edge, const KeyValue& attribute) {
  const std::string& unit = meaning(attribute.key).unit;
  const std::string text = without_numpy_types(trimmed(attribute.value.substr(0, longest_name)));
  auto number = parse_number(text);
  try {
    if (attribute.row != nullptr) number = attribute.row->try_number(attribute.column);
  } catch (const InputError& error) {
    // A number that can be read in two ways matters only to a command that needs it.
    if (drawing_.unknown.latencies.empty()) drawing_.unknown.latencies = error.what();
  }
  latency_key_ = attribute.key;
  if (const auto nanoseconds = parse_nanoseconds(number ? fmt::format("{}{}", *number, unit) : text)) {
    drawing_.set_delay(edge, *nanoseconds);
  } else if (number && unit == "cycles" && *number >= 0 && *number <= UINT32_MAX && *number == std::floor(*number)) {
    edge.latency = static_cast<std::uint32_t>(*number);
  } else if (number != 0 && drawing_.unknown.latencies.empty()) {
    drawing_.leave_open(&Unknowns::latencies, edge.line,
                        "the {0} of {1} is {2}, which is not plainly a time or a whole number of cycles; give "
                        "latency={0} or rename it latency_cycles if it is in cycles, add a unit such as ns, or ignore "
                        "it with latency=none",
                        attribute.key, drawing_.ends(edge), excerpt(text));
  }
}

void EdgeDescriber::finish() {
  if (const std::string& wanted = drawing_.options.latency;
      !wanted.empty() && wanted != "none" && latency_key_.empty()) {
    drawing_.refuse_at(0, "no link has a value for {}; correct latency=", excerpt(wanted));
  }
  const std::string& chosen = drawing_.options.capacity;
  const std::string_view noun = is_table_ ? "column" : "attribute";
  if (!speed_key_.empty()) {
    drawing_.notes.push_back(fmt::format("Link speeds are from the {} {}.", noun, excerpt(speed_key_)));
    if (!is_listed(heading_key(possible_speed_key_), "count links cables quantity qty")) return;
    drawing_.leave_open(&Unknowns::links, possible_speed_line_,
                        "the column {} may count parallel links, but each row is one link; repeat the rows, or give "
                        "capacity={} to ignore it",
                        excerpt(possible_speed_key_), heading_key(speed_key_));
  } else if (!chosen.empty() && chosen != "none") {
    drawing_.refuse_at(0, "no link has a value in the {} {}; correct capacity=", noun, excerpt(chosen));
  } else if (!possible_speed_key_.empty()) {
    drawing_.leave_open(&Unknowns::speeds, possible_speed_line_,
                        "the {} {} may hold the links' capacities, or something else; give capacity={} to use it, or "
                        "capacity=none to give every link capacity 1",
                        noun, excerpt(possible_speed_key_),
                        possible_speed_key_.find_first_of(" ,=()") == std::string::npos
                            ? possible_speed_key_
                            : heading_key(possible_speed_key_));
  }
}

}  // namespace loadline::topology
