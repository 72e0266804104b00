// The output of InfiniBand's ibnetdiscover: records of nodes and their ports, or with -p, one line for each port.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <tuple>
#include <unordered_map>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"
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

/// Descriptions may hold any character, so they run from the first quote to the last.
std::string_view outermost_quoted(std::string_view text, char quote) {
  const auto start = text.find(quote);
  const auto end = text.rfind(quote);
  return start == end ? std::string_view() : trimmed(text.substr(start + 1, end - start - 1));
}

/// A word such as "4xQDR" after the last description.
Speed speed_in_comment(std::string_view comment) {
  for (const std::string_view word : words(comment.substr(comment.rfind('"') + 1))) {
    if (const auto speed = word.find_first_of("xX") == absent ? std::nullopt : parse_physical_speed(word))
      return *speed;
  }
  return {};
}

/// The hexadecimal number in "0x2c9", "S-00a1" or "b01(b01)"; 0 if there is none.
std::uint64_t hexadecimal(std::string_view text) {
  if (text.size() > 2 && (text[1] == '-' || text[1] == 'x' || text[1] == 'X')) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return end == text.data() + text.size() || *end == '(' ? value : 0;
}

/// 0 for what is no LID, as where no subnet manager has run.
std::uint16_t lid_number(std::string_view text) {
  const auto number = parse_integer(text).value_or(0);
  return number > 0 && number <= 0xffff ? number : 0;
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

class FabricReader {
 public:
  explicit FabricReader(Drawing& drawing) : drawing_(drawing) {}

  void read_line(std::string_view text, std::size_t line) {
    line_ = line;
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

  void finish() {
    drawing_.require_declared("node");
    const auto twins = find_twins(drawing_);
    for (std::size_t at = 0; at < twins.size(); ++at) {
      DrawnEdge& edge = drawing_.edges[at];
      if (edge.from == edge.to) continue;
      if (twins[at] == no_twin) {
        drawing_.refuse_at(edge.line,
                           "the cable from {} is not listed from its other end; check that the file is whole",
                           drawing_.ends(edge));
      }
      const Speed& other = drawing_.edges[twins[at]].speed;
      if (edge.speed.unit == Speed::Unit::unstated) edge.speed = other;
      if (other.unit != Speed::Unit::unstated) edge.speed.value = std::min(edge.speed.value, other.value);
    }
    line_up_parallel_cables(twins);
    if (drawing_.nodes.empty())
      drawing_.refuse_at(0, "the file describes no switch; save ibnetdiscover's whole output");
  }

 private:
  /// A link is the nth channel one way and the nth back, so both switches must list their cables in the same order.
  void line_up_parallel_cables(const std::vector<std::uint32_t>& twins) {
    const std::vector<DrawnEdge> listed = drawing_.edges;
    std::vector<std::uint32_t> places;
    for (std::uint32_t at = 0; at < listed.size(); ++at) {
      const auto [from, to] = std::pair(listed[at].from, listed[at].to);
      if (from > to && !drawing_.nodes[from].host && !drawing_.nodes[to].host) places.push_back(at);
    }
    std::vector<std::uint32_t> cables = places;
    std::ranges::sort(places, {}, [&](auto at) { return std::tuple(listed[at].from, listed[at].to, at); });
    std::ranges::sort(cables, {}, [&](auto at) { return std::tuple(listed[at].from, listed[at].to, twins[at]); });
    for (std::size_t at = 0; at < places.size(); ++at) drawing_.edges[places[at]] = listed[cables[at]];
  }

  std::uint32_t port_number(std::optional<std::string_view> text) const {
    const auto number = text ? parse_integer(*text) : std::nullopt;
    if (!number || *number < 0 || *number > 65535) refuse_cut_line();
    return *number;
  }

  [[noreturn]] void refuse_cut_line() const {
    drawing_.refuse_at(line_, "this is not a whole line of ibnetdiscover's output; check that the file is whole");
  }

  void add_cable(NodeIndex from, std::uint32_t from_port, NodeIndex to, std::uint32_t to_port, Speed speed) {
    if (const auto [earlier, is_new] = line_of_port_.try_emplace(port_key(from, from_port), line_); !is_new) {
      drawing_.refuse_at(line_, "port {} of {} already has a cable, on line {}; keep one", from_port,
                         excerpt(drawing_.nodes[from].id), earlier->second);
    }
    DrawnEdge& edge = drawing_.add_edge(from, to, line_);
    edge.from_port = from_port;
    edge.to_port = to_port;
    edge.speed = speed;
  }

  /// Switch 36 "S-GUID" # "description" ...
  void read_record(std::string_view text, const RecordHead& head) {
    constexpr std::uint64_t aggregation_device = 0xcf09;
    const auto id = take_between(text, '"', '"');
    if (!id) refuse_cut_line();
    record_ = drawing_.declare(*id, line_);
    DrawnNode& node = drawing_.nodes[record_];
    node.host = head.kind != "switch";
    node.label = outermost_quoted(text, '"');
    if (head.kind == "rt") node.service = Service::subnet_router;
    if (node.host && device_ == aggregation_device) node.service = Service::aggregation_node;
    if (!node.host) {
      const std::uint64_t guid = switch_guid_ != 0 ? switch_guid_ : hexadecimal(*id);
      drawing_.addresses[port_key(record_, 0)] = address_in(text.substr(text.rfind('"') + 1), guid);
    }
    device_ = switch_guid_ = 0;
    free_ports_ = node.host ? 0 : port_number(head.ports);
    drawing_.unused_ports += free_ports_;
  }

  /// [PORT](GUID) "PEER"[PORT](GUID) # "description" lid 9 4xQDR, where an adapter's own LID follows the #.
  void read_port(std::string_view text) {
    if (drawing_.nodes.empty())
      drawing_.refuse_at(line_, "a port comes before any Switch or Ca line; check that the file is whole");
    const std::uint32_t port = port_number(take_between(text, '[', ']'));
    std::string_view own = text.substr(0, text.find('"'));
    const auto peer = take_between(text, '"', '"');
    if (!peer) refuse_cut_line();
    const std::uint32_t peer_port = port_number(take_between(text, '[', ']'));
    add_cable(record_, port, drawing_.node(*peer, line_), peer_port, speed_in_comment(text));
    if (drawing_.nodes[record_].host) {
      const std::string_view comment = text.substr(text.find('#') + 1);
      drawing_.addresses[port_key(record_, port)] =
          address_in(comment.substr(0, comment.find('"')), hexadecimal(take_between(own, '(', ')').value_or("")));
    }
    if (free_ports_ == 0) return;
    --free_ports_;
    --drawing_.unused_ports;
  }

  /// SW LID PORT GUID 4x QDR - CA LID PORT GUID ( 'description' - 'description' ), or with no peer, 'description'.
  void read_port_line(std::string_view text, const std::vector<std::string_view>& parts) {
    if (parts.size() < 7) refuse_cut_line();
    const NodeIndex own = drawing_.node(lower_case(parts[3]), line_);
    DrawnNode& node = drawing_.nodes[own];
    node.declared = true;
    node.host = lower_case(parts[0]) != "sw";
    if (lower_case(parts[0]) == "rt") node.service = Service::subnet_router;
    drawing_.addresses[port_key(own, node.host ? port_number(parts[2]) : 0)] = {hexadecimal(parts[3]),
                                                                                lid_number(parts[1])};
    const std::string_view descriptions =
        text.substr(0, text.find("' - '") == absent ? absent : text.find("' - '") + 1);
    node.label = outermost_quoted(descriptions, '\'');
    const auto dash = std::ranges::find_if(parts, [](auto part) { return part == "-" || part.starts_with('\''); });
    if (dash == parts.end() || *dash != "-") {
      drawing_.unused_ports += node.host ? 0 : 1;
      return;
    }
    if (parts.end() - dash < 5 || !text.ends_with(')')) refuse_cut_line();
    const auto speed = parse_physical_speed(std::string(parts[4]).append(parts[5]));
    add_cable(own, port_number(parts[2]), drawing_.node(lower_case(dash[4]), line_), port_number(dash[3]),
              speed.value_or(Speed{}));
  }

  Drawing& drawing_;
  std::unordered_map<std::uint64_t, std::size_t> line_of_port_;
  std::size_t line_ = 0;
  NodeIndex record_ = 0;  // The node whose ports are being listed.
  std::uint32_t free_ports_ = 0;
  std::uint64_t device_ = 0;  // These two stand above the record that they describe.
  std::uint64_t switch_guid_ = 0;
};

}  // namespace

bool is_ibnetdiscover_line(std::string_view line) {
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
  drawing.arrows = Arrows::both_ends;
  FabricReader reader(drawing);
  // Mail and web pages turn a dump's blanks into no-break spaces.
  const std::string plain = boost::replace_all_copy(std::string(text), "\xC2\xA0", " ");
  for (Lines lines(plain); lines.next();) {
    if (const auto line = trimmed(lines.text()); !line.empty()) reader.read_line(line, lines.number());
  }
  reader.finish();
}

}  // namespace loadline::topology
