// What InfiniBand's tools print. Each lists the cables in the order in which it happened to discover them.
#include <charconv>

#include "topology/formats/assemble.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// The number in "0x2c9", "S-00a1" or "b01(b01)"; 0 if there is none.
std::uint64_t hexadecimal(std::string_view text) {
  if (text.size() > 2 && (text[1] == '-' || text[1] == 'x' || text[1] == 'X')) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return end == text.data() + text.size() || *end == '(' ? value : 0;
}

/// A port or a LID; 0 for what is none, as where no subnet manager has run.
std::uint16_t decimal(std::string_view text) {
  const auto number = parse_integer(text).value_or(0);
  return number > 0 && number <= 0xffff ? number : 0;
}

/// Descriptions may hold any character, so they run from the first quote to the last.
std::string outermost_quoted(std::string_view text, char quote) {
  const auto start = text.find(quote);
  const auto end = text.rfind(quote);
  return std::string(start == end ? "" : trimmed(text.substr(start + 1, end - start - 1)));
}

/// From a width such as "4x" and a rate such as "EDR" or "25.78125".
Speed link_speed(std::string_view width, std::string_view rate) {
  // The whole gigabaud of a lane, as iblinkinfo and OpenSM write them.
  constexpr std::pair<std::string_view, std::string_view> signalling[] = {
      {"2", "sdr"},  {"5", "ddr"},   {"10", "qdr"},  {"14", "fdr"},  {"25", "edr"}, {"50", "hdr"},
      {"53", "hdr"}, {"100", "ndr"}, {"106", "ndr"}, {"200", "xdr"}, {"212", "xdr"}};
  for (const auto& [gigabaud, name] : signalling) rate = rate.substr(0, rate.find('.')) == gigabaud ? name : rate;
  const std::uint16_t lanes = decimal(width.substr(0, width.find_first_of("xX")));
  return parse_physical_speed(fmt::format("{}x{}", lanes, rate)).value_or(Speed{1.0 * lanes, Speed::Unit::unknown});
}

/// A node of a kind such as "SW", "Switch", "CA", "Rt" or "Router".
DrawnNode fabric_node(std::string_view kind, std::string_view id, std::string_view label, std::uint64_t device = 0) {
  constexpr std::uint64_t aggregation_device = 0xcf09;  // SHARP's aggregation node.
  DrawnNode node{.id = std::string(id), .label = std::string(trimmed(label)), .declared = true};
  node.host = !lower_case(kind).starts_with("sw");
  if (lower_case(kind).starts_with('r')) node.service = Service::subnet_router;
  if (node.host && device == aggregation_device) node.service = Service::aggregation_node;
  return node;
}

struct DumpReader {
  Drawing& drawing;
  std::string_view tool;
  std::unordered_map<NodeIndex, std::uint32_t> switch_ports;  ///< With or without a cable.
  std::unordered_map<std::uint64_t, std::size_t> line_of_port;

  void read_lines(std::string_view text, const std::function<void(std::string_view)>& read) {
    constexpr std::size_t longest_line = 2000;
    drawing.read_lines(with_plain_spaces(text), [&](std::string_view line) { read(line.substr(0, longest_line)); });
  }

  Match whole(const Match& match) const {
    if (!match) drawing.reject("this is not a whole line of {}'s output; check that the file is whole", tool);
    return match;
  }

  /// Adds a node that may be described many times, and the address of one of its ports.
  NodeIndex describe(DrawnNode node, std::uint32_t port, Subnet::Address address) {
    const NodeIndex index = drawing.node(node.id);
    drawing.addresses[port_key(index, node.host ? port : 0)] = address;
    node.line = drawing.nodes[index].line;
    drawing.nodes[index] = std::move(node);
    return index;
  }

  /// Adds a cable as one of its ends lists it.
  void add_cable(NodeIndex from, std::uint32_t from_port, NodeIndex to, std::uint32_t to_port, Speed speed) {
    if (const auto [earlier, is_new] = line_of_port.try_emplace(port_key(from, from_port), drawing.line); !is_new)
      drawing.reject("port {} of {} already has a cable, on line {}; keep one", from_port,
                     excerpt(drawing.nodes[from].id), earlier->second);
    drawing.edges.push_back({from, to, drawing.line, speed, from_port, to_port});
  }

  void finish() {
    for (const DrawnEdge& edge : drawing.edges) switch_ports[edge.from] -= switch_ports[edge.from] > 0 ? 1 : 0;
    for (const auto& [node, free_ports] : switch_ports) drawing.parts.unused_ports += free_ports;
    settle_fabric(drawing, tool);
  }
};

/// From words that hold "lid 8 lmc 1".
Subnet::Address address_in(std::string_view text, std::uint64_t guid) {
  constexpr std::uint16_t largest_lmc = 7;
  const Match found = R"(\blid\s+(\S+)(?:\s+lmc\s+(\S+))?)"_re.search(text);
  Subnet::Address address{guid, decimal(found[1])};
  if (!found[2].empty()) address.lmc = std::min(decimal(found[2]), largest_lmc);
  return address;
}

/// [PORT](GUID) "PEER"[PORT](GUID) # "description" lid 9 4xQDR, where an adapter's own LID follows the #.
void read_port_of(NodeIndex node, std::string_view line, DumpReader& dump) {
  Drawing& drawing = dump.drawing;
  if (drawing.nodes.empty()) drawing.reject("a port comes before any Switch or Ca line; check that the file is whole");
  const Match port =
      dump.whole(R"re(\[(\d{1,4})\][^"(]*\(?(\w*)[^"]*"([^"]*)"[^\[]*\[(\d{1,4})\][^#]*([^"]*).*)re"_re.match(line));
  // Old versions print no speed.
  const Match rate = R"(\s(?:\?|(\d+)x(\S*)))"_re.search(line.substr(line.rfind('"')));
  dump.add_cable(node, decimal(port[1]), drawing.node(port[3]), decimal(port[4]),
                 rate ? link_speed(rate[1], rate[2]) : Speed{});
  if (drawing.nodes[node].host)
    drawing.addresses[port_key(node, decimal(port[1]))] = address_in(port[5], hexadecimal(port[2]));
}

/// From `ibnetdiscover -p`: SW LID PORT GUID 4x QDR - CA LID PORT GUID ( 'description' - 'description' ), or with no
/// peer, SW LID PORT GUID 4x QDR 'description'.
void read_port_line(std::string_view line, DumpReader& dump) {
  const Match own =
      dump.whole(R"((\w+)\s+(\d+)\s+(\d{1,4})\s+(\S+)\s+(\S+)\s+(\S+)(\s.*?')(?: - '.*)?)"_re.match(line));
  const DrawnNode node = fabric_node(own[1], lower_case(own[4]), outermost_quoted(own[7], '\''));
  const NodeIndex index = dump.describe(node, decimal(own[3]), {hexadecimal(own[4]), decimal(own[2])});
  if (!node.host) ++dump.switch_ports[index];
  if (line.substr(0, line.find('\'')).find('-') == line.npos) return;
  const Match peer = dump.whole(R"([^-]*-\s+\S+\s+\S+\s+(\d{1,4})\s+(\S+)\s.*\))"_re.match(line));
  dump.add_cable(index, decimal(own[3]), dump.drawing.node(lower_case(peer[2])), decimal(peer[1]),
                 link_speed(own[5], own[6]));
}

}  // namespace

void read_ibnetdiscover(std::string_view text, Drawing& drawing) {
  DumpReader dump{drawing, "ibnetdiscover"};
  NodeIndex record = 0;
  std::map<std::string, std::uint64_t> above;  // The KEY=VALUE lines above a record.
  // Other lines are a shell's prompts, progress, warnings and chassis headings.
  dump.read_lines(text, [&](std::string_view line) {
    if (line[0] == '[' && line.substr(0, line.find(']')).find('@') == line.npos)
      return read_port_of(record, line, dump);
    if (const Match key = R"((devid|switchguid)=(\S*).*)"_re.match(line))
      above[lower_case(key[1])] = hexadecimal(key[2]);
    // Switch 36 "S-GUID" # "description" base port 0 lid 3 lmc 0. A terminal's log may have dropped the tabs.
    if (!R"((switch|h?ca|rt)\s*\d+\s*(".*)?)"_re.match(line)) {
      if (R"((sw|ca|rt)\s+\d+(\s.*)?)"_re.match(line)) read_port_line(line, dump);
      return;
    }
    const Match head = dump.whole(R"re(([a-z]+)\s*(\d{1,4})\s*"([^"]*)"(.*))re"_re.match(line));
    record = drawing.declare(head[3]);
    DrawnNode& node = drawing.nodes[record] =
        fabric_node(head[1], head[3], outermost_quoted(head[4], '"'), above["devid"]);
    node.line = drawing.line;
    if (!node.host) {
      const std::uint64_t guid = above["switchguid"] != 0 ? above["switchguid"] : hexadecimal(head[3]);
      drawing.addresses[port_key(record, 0)] = address_in(line.substr(line.rfind('"')), guid);
      dump.switch_ports[record] = decimal(head[2]);
    }
    above.clear();
  });
  dump.finish();
}

// A heading for each node and a line for each port, or with -l, the lines alone:
// [GUID ["description"]] LID PORT[ ] ==( 4X 10.0 Gbps Active/ LinkUp)==> [GUID] LID PORT[ ] "description" ( )
void read_iblinkinfo(std::string_view text, Drawing& drawing) {
  DumpReader dump{drawing, "iblinkinfo"};
  // A port's line does not give its peer's GUID, so the two ends of a cable are matched by LID, port and description.
  using End = std::tuple<std::uint16_t, std::uint16_t, std::string>;
  std::map<std::pair<End, End>, DrawnEdge> cables;
  DrawnNode heading;
  dump.read_lines(text, [&](std::string_view line) {
    if (line.find("==(") == line.npos) {
      if (const Match head = R"((?:(switch):?\s+(\S+?)(?=:?\s|:?$)|(ca|router):?\s)(.*?):?)"_re.match(line))
        heading = fabric_node(head[1].empty() ? head[3] : head[1], lower_case(head[2]), head[4]);
      return;
    }
    const Match own = dump.whole(
        R"re((?:(0x\w+)\s+)?(".*"\s+)?(\S+)\s+(\d{1,4})\[[^\]]*\]\s*==\(([^)]*(?:\(\w*\)[^)]*)?)\)==>(.*))re"_re.match(
            line));
    DrawnNode node = heading;
    if (!own[1].empty()) node.id = lower_case(own[1]);
    if (node.id.empty()) dump.whole({});
    // With -l no line gives a node's kind. An adapter has a GUID for each port, and a switch one for all.
    if (!own[2].empty())
      node = fabric_node(drawing.find(node.id) ? "SW" : "CA", node.id, outermost_quoted(own[2], '"'));
    const NodeIndex index = dump.describe(node, decimal(own[4]), {hexadecimal(node.id), decimal(own[3])});
    ++dump.switch_ports[index];
    if ("down/"_re.search(own[5])) return;
    const Match rate = dump.whole(R"(\s*(\S+)\s+(?:.*(fdr10)|(\S+)).*)"_re.match(own[5]));
    const Match peer = dump.whole(R"(\s*(?:0x\w+\s+)?(\S+)\s+(\d{1,4})\[(.*)\))"_re.match(own[6]));
    const auto [earlier, is_new] =
        cables.try_emplace({{decimal(own[3]), decimal(own[4]), node.label},
                            {decimal(peer[1]), decimal(peer[2]), outermost_quoted(peer[3], '"')}},
                           DrawnEdge{index, 0, drawing.line, link_speed(rate[1], rate[2].empty() ? rate[3] : rate[2]),
                                     decimal(own[4]), decimal(peer[2])});
    if (is_new) return;
    drawing.reject(
        "this cable has the LIDs, ports and names of the one on line {}; keep one, or give the output of "
        "ibnetdiscover if they are two",
        earlier->second.line);
  });
  for (const auto& [ends, cable] : cables) {
    drawing.line = cable.line;
    const auto back = cables.find({ends.second, ends.first});
    if (back == cables.end()) {
      drawing.reject(
          "the cable to port {} of {} is not listed from that end; save iblinkinfo's whole output, with no "
          "option that selects nodes or ports",
          cable.to_port, excerpt(std::get<std::string>(ends.second)));
    }
    dump.add_cable(cable.from, cable.from_port, back->second.from, cable.to_port, cable.speed);
  }
  dump.finish();
}

// opensm-subnet.lst, which lists each cable from both ends, and ibdiagnet's .lst, which lists it once:
// { SW Ports:08 NodeGUID:a1 PortGUID:a1 DevID:0000 ... {description} LID:0002 PN:01 } { CA ... } PHY=4x LOG=ACT SPD=10
void read_subnet_list(std::string_view text, Drawing& drawing) {
  DumpReader dump{drawing, "OpenSM"};
  const auto read_end = [&](std::string_view fields) {
    const Match end = dump.whole(
        R"(\s*(\S+)\s+ports:(\w+)[^{]*?nodeguid:(\w+)\s+portguid:(\w+)(?:[^{]*?devid:(\w{4}))?[^{]*\{(.*)\}\s*lid:(\w+)\s+pn:(\w+)\s*)"_re
            .match(fields));
    DrawnNode node = fabric_node(end[1], "", end[6], hexadecimal(end[5]));
    node.id = fmt::format("{}-{:016x}", node.host ? 'H' : 'S', hexadecimal(end[3]));
    const auto port = static_cast<std::uint32_t>(hexadecimal(end[8]));
    const NodeIndex index = dump.describe(
        node, port, {hexadecimal(end[node.host ? 4 : 3]), static_cast<std::uint16_t>(hexadecimal(end[7]))});
    if (!node.host) dump.switch_ports[index] = hexadecimal(end[2]);
    return std::pair(index, port);
  };
  dump.read_lines(text, [&](std::string_view line) {
    if (!line.starts_with('{')) return;
    const Match cable = dump.whole(R"(\{(.*?pn:\w+\s*)\}\s*\{(.*)\}\s*phy=(\S+)[^}]*spd=(\S+)[^}]*)"_re.match(line));
    const auto [from, from_port] = read_end(cable[1]);
    const auto [to, to_port] = read_end(cable[2]);
    dump.add_cable(from, from_port, to, to_port, link_speed(cable[3], cable[4]));
  });
  if (std::ranges::count(find_twins(drawing), no_twin) == std::ssize(drawing.edges)) {
    for (const DrawnEdge& edge : std::vector(drawing.edges)) {
      drawing.line = edge.line;
      dump.add_cable(edge.to, edge.to_port, edge.from, edge.from_port, edge.speed);
    }
  }
  dump.finish();
}

}  // namespace loadline::topology
