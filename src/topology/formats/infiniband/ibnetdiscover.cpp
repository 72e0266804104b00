// The output of InfiniBand's ibnetdiscover: records of nodes and their ports, or with -p, one line for each port.
#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/infiniband/fabric.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

constexpr auto absent = std::string_view::npos;

/// The text between `open` and the next `close`; `rest` moves past it.
std::optional<std::string_view> take_between(std::string_view& rest, char open, char close) {
  const auto start = rest.find(open);
  const auto end = start == absent ? absent : rest.find(close, start + 1);
  if (end == absent) return std::nullopt;
  const std::string_view inside = rest.substr(start + 1, end - start - 1);
  rest.remove_prefix(end + 1);
  return inside;
}

/// A word such as "4xQDR" or "4x???" after the last description. Old versions print none.
Speed speed_in_comment(std::string_view comment) {
  comment = comment.substr(comment.rfind('"') + 1);
  for (const std::string_view word : words(comment.substr(comment.find('#') + 1))) {
    const std::size_t times = word.find_first_of("xX");
    if (word.starts_with('?')) return link_speed("", "");
    if (times != absent && parse_integer(word.substr(0, times)) > 0) return link_speed(word, word.substr(times + 1));
  }
  return {};
}

/// From words that hold "lid 8 lmc 1".
Subnet::Address address_in(std::string_view text, std::uint64_t guid) {
  constexpr std::uint16_t largest_lmc = 7;
  Subnet::Address address{guid};
  const auto parts = words(text);
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const std::string key = lower_case(parts[at - 1]);
    if (key == "lid") address.lid = lid_number(parts[at]);
    if (key == "lmc") address.lmc = std::min(lid_number(parts[at]), largest_lmc);
  }
  return address;
}

struct RecordHead {
  std::string kind;
  std::string_view ports;
};

/// `Switch 36 "ID"`, or where a terminal's log has dropped the tab, `Switch36 "ID"`.
std::optional<RecordHead> record_head(std::string_view line) {
  const std::string_view head = trimmed(line.substr(0, line.find('"')));
  const auto digits = std::min(head.find_first_of("0123456789"), head.size());
  RecordHead found{lower_case(trimmed(head.substr(0, digits))), head.substr(digits)};
  const bool is_kind = found.kind == "switch" || found.kind == "ca" || found.kind == "hca" || found.kind == "rt";
  return is_kind && parse_integer(found.ports) ? std::optional(found) : std::nullopt;
}

class DiscoveryParser {
 public:
  explicit DiscoveryParser(ListedFabric& fabric) : fabric_(fabric), listed_(fabric.listed) {}

  void read_line(std::string_view text) {
    if (text.starts_with('[') && !is_shell_prompt(text)) return read_port(text);
    if (const auto head = record_head(text)) return read_record(text, *head);
    const auto parts = words(text);
    const std::string kind = lower_case(parts[0]);
    const std::string_view value = std::string_view(kind).substr(kind.find('=') + 1);
    if (kind.starts_with("devid=")) device_ = hexadecimal(value);
    if (kind.starts_with("switchguid=")) switch_guid_ = hexadecimal(value);
    if (parts.size() < 2 || !parse_integer(parts[1])) return;  // Progress, warnings and chassis headings.
    if (kind == "sw" || kind == "ca" || kind == "rt") read_port_line(text, parts);
  }

 private:
  /// Switch 36 "S-GUID" # "description" ...
  void read_record(std::string_view text, const RecordHead& head) {
    const auto id = take_between(text, '"', '"');
    if (!id) fabric_.refuse_cut_line();
    record_ = listed_.declare(*id, fabric_.line);
    DrawnNode& node = listed_.nodes[record_];
    node.host = head.kind != "switch";
    node.label = outermost_quoted(text, '"');
    if (head.kind == "rt") node.service = Service::subnet_router;
    if (node.host && device_ == aggregation_device) node.service = Service::aggregation_node;
    if (!node.host) {
      const std::uint64_t guid = switch_guid_ != 0 ? switch_guid_ : hexadecimal(*id);
      listed_.addresses[port_key(record_, 0)] = address_in(text.substr(text.rfind('"') + 1), guid);
    }
    device_ = switch_guid_ = 0;
    if (!node.host) fabric_.switch_ports[record_] = fabric_.port_number(head.ports);
  }

  /// [PORT](GUID) "PEER"[PORT](GUID) # "description" lid 9 4xQDR, where an adapter's own LID follows the #.
  void read_port(std::string_view text) {
    if (listed_.nodes.empty())
      listed_.refuse_at(fabric_.line, "a port comes before any Switch or Ca line; check that the file is whole");
    const std::uint32_t port = fabric_.port_number(take_between(text, '[', ']'));
    std::string_view own = text.substr(0, text.find('"'));
    const auto peer = take_between(text, '"', '"');
    if (!peer) fabric_.refuse_cut_line();
    const std::uint32_t peer_port = fabric_.port_number(take_between(text, '[', ']'));
    fabric_.add_cable(record_, port, listed_.node(*peer, fabric_.line), peer_port, speed_in_comment(text));
    if (listed_.nodes[record_].host) {
      const std::string_view comment = text.substr(text.find('#') + 1);
      listed_.addresses[port_key(record_, port)] =
          address_in(comment.substr(0, comment.find('"')), hexadecimal(take_between(own, '(', ')').value_or("")));
    }
  }

  /// SW LID PORT GUID 4x QDR - CA LID PORT GUID ( 'description' - 'description' ), or with no peer, 'description'.
  void read_port_line(std::string_view text, const std::vector<std::string_view>& parts) {
    if (parts.size() < 7) fabric_.refuse_cut_line();
    const std::string kind = lower_case(parts[0]);
    const std::string_view descriptions =
        text.substr(0, text.find("' - '") == absent ? absent : text.find("' - '") + 1);
    const std::uint32_t port = fabric_.port_number(parts[2]);
    const NodeIndex own = fabric_.describe({.id = lower_case(parts[3]),
                                            .label = std::string(outermost_quoted(descriptions, '\'')),
                                            .host = kind != "sw",
                                            .service = kind == "rt" ? Service::subnet_router : Service::none},
                                           port, {hexadecimal(parts[3]), lid_number(parts[1])});
    if (kind == "sw") ++fabric_.switch_ports[own];
    const auto dash = std::ranges::find_if(parts, [](auto part) { return part == "-" || part.starts_with('\''); });
    if (dash == parts.end() || *dash != "-") return;
    if (parts.end() - dash < 5 || !text.ends_with(')')) fabric_.refuse_cut_line();
    fabric_.add_cable(own, port, listed_.node(lower_case(dash[4]), fabric_.line), fabric_.port_number(dash[3]),
                      link_speed(parts[4], parts[5]));
  }

  ListedFabric& fabric_;
  Drawing& listed_;
  NodeIndex record_ = 0;      // The node whose ports are being listed.
  std::uint64_t device_ = 0;  // These two stand above the record that they describe.
  std::uint64_t switch_guid_ = 0;
};

}  // namespace

bool is_ibnetdiscover_line(std::string_view line) {
  const std::string_view key = line.find('=') == absent ? "" : trimmed(line.substr(0, line.find('=')));
  if (key == "vendid" || key == "switchguid" || key == "caguid" || line.starts_with("dr path ")) return true;
  const auto parts = words(line);
  if (parts.size() > 3 && (parts[0] == "sw" || parts[0] == "ca") && parse_integer(parts[1]) &&
      parts[3].starts_with("0x")) {
    return true;
  }
  const auto head = record_head(line);
  const auto id = take_between(line, '"', '"');
  // A list may link switch1 to a name in quotes, but hardly to "S-" and 16 digits.
  return head && id && (parts[0] == head->kind || (id->size() == 18 && hexadecimal(*id) != 0));
}

void read_ibnetdiscover(std::string_view text, Drawing& drawing) {
  ListedFabric fabric(drawing.options, "ibnetdiscover");
  DiscoveryParser parser(fabric);
  fabric.read_lines(text, [&](std::string_view line) { parser.read_line(line); });
  fabric.assemble(drawing);
}

}  // namespace loadline::topology
