#include "topology/formats/attributes.hpp"

#include <strings.h>

#include <cmath>

#include "core/tables/headings.hpp"
#include "topology/cost.hpp"

namespace loadline::topology {
namespace {

constexpr std::string_view speed_words[] = {"capacity", "cap",      "bandwidth", "bw", "speedraw",
                                            "speed",    "datarate", "rate",      ""};

bool same_word(std::string_view one, std::string_view other) {
  return one.size() == other.size() && strncasecmp(one.data(), other.data(), one.size()) == 0;
}

std::optional<std::uint32_t> whole_value(const Drawing& drawing, const Attributes& attributes, std::string_view key,
                                         std::uint32_t most) {
  const std::string text = without_numpy_types(value_of(attributes, key));
  if (text.empty()) return std::nullopt;
  const auto value = parse_number(text);
  if (!value || *value < 0 || *value > most || *value != std::floor(*value)) {
    drawing.reject("{} is {}; give a whole number from 0 to {}", key, excerpt(text), most);
  }
  return static_cast<std::uint32_t>(*value);
}

}  // namespace

std::string_view value_of(const Attributes& attributes, std::string_view key) {
  const auto found = std::find_if(attributes.rbegin(), attributes.rend(),
                                  [&](const KeyValue& attribute) { return same_word(attribute.key, key); });
  if (found == attributes.rend()) return {};
  std::size_t size = std::min(found->value.size(), longest_name);
  while (size > 0 && size < found->value.size() && (found->value[size] & 0xC0) == 0x80) --size;  // Inside a letter.
  return trimmed(found->value.substr(0, size));
}

std::string without_numpy_types(std::string_view text) {
  return text.find('(') == text.npos ? std::string(text) : R"(np\.\w*\(([^()]*)\))"_re.replace(text, "$1");
}

void describe_graph(Drawing& drawing, const Attributes& attributes) {
  TopologyParts& parts = drawing.parts;
  if (const std::string text = without_numpy_types(value_of(attributes, "gbps")); !text.empty()) {
    parts.gbps = parse_number(text);
    if (!(parts.gbps > 0))
      drawing.reject("gbps is {}; give the speed of capacity 1 as a positive number", excerpt(text));
  }
  if (value_of(attributes, "loadline_format").empty()) return;
  drawing.set_version(value_of(attributes, "loadline_format"));
  for (const KeyValue& attribute : attributes) drawing.structure[lower_case(attribute.key)] = attribute.value;
  parts.relay = same_word(value_of(attributes, "relay"), "true");
  parts.unused_ports = whole_value(drawing, attributes, "unused_ports", ~0U).value_or(0);
  const auto classes = split(value_of(attributes, "link_classes"), ',');
  if (!classes[0].empty()) parts.link_classes.assign(classes.begin(), classes.end());
  if (value_of(attributes, "links") == "directed") drawing.assume("links", "directed");
}

void describe_node(Drawing& drawing, NodeIndex index, const Attributes& attributes) {
  DrawnNode& node = drawing.nodes[index];
  node.label = value_of(attributes, "label");
  if (node.label.empty()) node.label = value_of(attributes, "name");
  const auto is_role = [&](const KeyValue& attribute) {
    return "typ|kind|role|function|(node_?|device_)?type"_re.match(attribute.key) &&
           "host|server|terminal|endpoint|compute|h?ca|nic|gpu"_re.match(value_of(attributes, attribute.key));
  };
  // InfiniBand's tools name an adapter "H-" and its GUID.
  node.host = std::ranges::any_of(attributes, is_role) || (!drawing.ours && R"(H-[\da-f]{16})"_re.match(node.id));
  node.terminals = whole_value(drawing, attributes, "terminals", most_terminals_stated);
  if (!drawing.ours) return;
  node.level = whole_value(drawing, attributes, "level", 255);
  node.server = whole_value(drawing, attributes, "node", most_nodes_in_file);
}

EdgeKey edge_key(std::string_view name) {
  if (is_index_heading(name)) return {EdgeKey::unused};
  std::string key = heading_key(name);
  if (key.starts_with("link")) key.erase(0, 4);
  const std::string_view bracketed = R"([(\[]([^)\]]*))"_re.search(name)[1];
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
  if (const Match time = "(?:latency|delay)(.*)"_re.match(key))
    return {EdgeKey::latency, 0, lower_case(time[1].empty() ? bracketed : time[1])};
  if (const Match length = "(?:cable)?length(?:in(?=.))?(.*)"_re.match(key))
    return {EdgeKey::length, 0, lower_case(length[1].empty() ? bracketed : length[1])};
  const auto has_at_an_end = [&](const Regex& words) {
    return std::ranges::any_of(words.search_all(key),
                               [&](const Match& word) { return key.starts_with(word[0]) || key.ends_with(word[0]); });
  };
  if (key.find("port") != key.npos || has_at_an_end("interface|intf"_re)) return {EdgeKey::port};
  if (has_at_an_end("comment|note|description|label|type|status"_re)) return {EdgeKey::remark};
  return {has_at_an_end("length|distance|cost|metric|key|rtt|error|rack|slot|vlan|mtu"_re) ? EdgeKey::unused
                                                                                           : EdgeKey::unknown};
}

const EdgeKey& EdgeDescriber::meaning(std::string_view name) {
  const auto [entry, is_new] = meanings_.try_emplace(std::string(name.substr(0, longest_name)));
  if (!is_new) return entry->second;
  EdgeKey& key = entry->second = edge_key(entry->first);
  const auto is_chosen = [&](const std::string& chosen) {
    return !chosen.empty() &&
           (same_word(name, chosen) || (!heading_key(name).empty() && heading_key(name) == heading_key(chosen)));
  };
  if (is_chosen(drawing_.key("capacity"))) {
    if (key.kind != EdgeKey::speed) key = {EdgeKey::speed};
  } else if (is_chosen(drawing_.key("latency"))) {
    if (key.kind != EdgeKey::latency || key.unit.empty()) key = {EdgeKey::latency, 0, "cycles"};
  } else if (key.kind == EdgeKey::length) {
    if (drawing_.keys.given("length")) key.kind = EdgeKey::unused;
  } else if (drawing_.keys.given(key.kind == EdgeKey::latency ? "latency" : "capacity")) {
    key.kind = EdgeKey::unused;
  } else if (key.kind == EdgeKey::weight && is_table_) {
    key.kind = EdgeKey::speed;
  }
  return key;
}

DrawnEdge& EdgeDescriber::add(NodeIndex from, NodeIndex to, const Attributes& attributes) {
  DrawnEdge& edge = drawing_.add_edge(from, to);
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
    if (key.kind == EdgeKey::length) read_length(edge, attribute);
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
  const std::vector<std::string>& classes = drawing_.parts.link_classes;
  if (drawing_.ours)
    edge.link_class =
        (std::ranges::find(classes, value_of(attributes, "link_class")) - classes.begin()) % classes.size();
  return edge;
}

DrawnEdge& EdgeDescriber::add_with_dictionary(NodeIndex from, NodeIndex to, std::string text) {
  is_table_ = false;
  std::erase_if(text, [](char letter) { return letter == '{' || letter == '}' || letter == '\'' || letter == '"'; });
  Attributes attributes;
  for (const std::string_view item : split(text, ',')) {
    const auto colon = item.find(':');
    if (colon != std::string_view::npos) attributes.push_back({trimmed(item.substr(0, colon)), item.substr(colon + 1)});
  }
  return add(from, to, attributes);
}

void EdgeDescriber::read_speed(DrawnEdge& edge, const KeyValue& attribute) {
  const EdgeKey& key = meaning(attribute.key);
  const std::string text = without_numpy_types(trimmed(attribute.value.substr(0, longest_name)));
  const auto number = attribute.row != nullptr ? attribute.row->try_number(attribute.column) : parse_number(text);
  const auto physical = number && key.unit.empty()
                            ? std::nullopt
                            : parse_physical_speed(number ? fmt::format("{}{}", *number, key.unit) : text);
  if (!physical && number.value_or(0) <= 0) {
    constexpr std::string_view row_advice =
        ". Put quotes round a name with spaces, or give format=adjacency if a row is a router and its neighbours";
    drawing_.reject(
        "the {} is {} on the link from {}; give a positive number or a speed such as 10Gbps, or ignore "
        "speeds with capacity=none{}",
        attribute.key, excerpt(text), drawing_.ends(edge), is_table_ ? row_advice : "");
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
    if (drawing_.parts.unknown.latencies.empty()) drawing_.parts.unknown.latencies = error.what();
  }
  latency_key_ = attribute.key;
  if (const auto nanoseconds = parse_nanoseconds(number ? fmt::format("{}{}", *number, unit) : text)) {
    drawing_.set_delay(edge, *nanoseconds);
  } else if (number && unit == "cycles" && *number >= 0 && *number <= UINT32_MAX && *number == std::floor(*number)) {
    edge.latency = static_cast<std::uint32_t>(*number);
  } else if (number != 0 && drawing_.parts.unknown.latencies.empty()) {
    drawing_.leave_open(&Unknowns::latencies, edge.line,
                        "the {0} of {1} is {2}, which is not plainly a time or a whole number of cycles; give "
                        "latency={0} or rename it latency_cycles if it is in cycles, add a unit such as ns, or ignore "
                        "it with latency=none",
                        attribute.key, drawing_.ends(edge), excerpt(text));
  }
}

void EdgeDescriber::read_length(DrawnEdge& edge, const KeyValue& attribute) try {
  const std::string text = without_numpy_types(trimmed(attribute.value.substr(0, longest_name)));
  const auto number = attribute.row != nullptr ? attribute.row->try_number(attribute.column) : parse_number(text);
  edge.length =
      parse_metres(number ? fmt::format("{}{}", *number, meaning(attribute.key).unit) : text).value_or(unclear_length);
} catch (const InputError&) {
  edge.length = unclear_length;
}

void EdgeDescriber::finish() {
  if (const std::string wanted = drawing_.key("latency"); !wanted.empty() && wanted != "none" && latency_key_.empty()) {
    drawing_.refuse_at(0, "no link has a value for {}; correct latency=", excerpt(wanted));
  }
  const std::string chosen = drawing_.key("capacity");
  const std::string_view noun = is_table_ ? "column" : "attribute";
  if (!speed_key_.empty()) {
    drawing_.note("Link speeds are from the {} {}.", noun, excerpt(speed_key_));
    if (!is_listed(heading_key(possible_speed_key_), "count links cables quantity qty")) return;
    drawing_.leave_open(&Unknowns::links, possible_speed_line_,
                        "the column {} may count parallel links, but each row is one link; repeat the rows, or give "
                        "capacity={} to ignore it",
                        excerpt(possible_speed_key_), heading_key(speed_key_));
  } else if (!chosen.empty() && chosen != "none") {
    drawing_.refuse_at(0, "no link has a value in the {} {}; correct capacity=", noun, excerpt(chosen));
  } else if (!possible_speed_key_.empty()) {
    const bool is_plain = possible_speed_key_.find_first_of(" ,=()") == std::string::npos;
    drawing_.leave_open(&Unknowns::speeds, possible_speed_line_,
                        "the {} {} may hold the links' capacities, or something else; give capacity={} to use it, or "
                        "capacity=none to give every link capacity 1",
                        noun, excerpt(possible_speed_key_),
                        is_plain ? possible_speed_key_ : heading_key(possible_speed_key_));
  }
}

}  // namespace loadline::topology
