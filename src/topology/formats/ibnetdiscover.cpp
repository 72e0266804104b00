// The output of InfiniBand's ibnetdiscover: records of nodes and their ports, or with -p, one line for each port.
#include <algorithm>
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

class FabricReader {
 public:
  explicit FabricReader(Drawing& drawing) : drawing_(drawing) {}

  void read_line(std::string_view text, std::size_t line) {
    line_ = line;
    if (text.starts_with('[')) return read_port(text);
    const auto parts = words(text);
    const std::string kind = lower_case(parts[0]);
    if (parts.size() < 2 || !parse_integer(parts[1])) return;  // GUIDs, progress, warnings and chassis headings.
    const bool one_line_a_port = kind == "sw" || (parts.size() > 2 && parse_integer(parts[2]));
    if (one_line_a_port && (kind == "sw" || kind == "ca" || kind == "rt")) return read_port_line(text, parts);
    if (kind == "switch" || kind == "ca" || kind == "hca" || kind == "rt") read_record(text, kind, parts[1]);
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
    if (drawing_.nodes.empty())
      drawing_.refuse_at(0, "the file describes no switch; save ibnetdiscover's whole output");
  }

 private:
  std::uint32_t port_number(std::optional<std::string_view> text) const {
    const auto number = text ? parse_integer(*text) : std::nullopt;
    if (!number || *number < 0 || *number > 65535) refuse_cut_line();
    return *number;
  }

  [[noreturn]] void refuse_cut_line() const {
    drawing_.refuse_at(line_, "this is not a whole line of ibnetdiscover's output; check that the file is whole");
  }

  void add_cable(NodeIndex from, std::uint32_t from_port, NodeIndex to, std::uint32_t to_port, Speed speed) {
    if (const auto [earlier, is_new] = line_of_port_.try_emplace(std::uint64_t{from} << 32 | from_port, line_);
        !is_new) {
      drawing_.refuse_at(line_, "port {} of {} already has a cable, on line {}; keep one", from_port,
                         excerpt(drawing_.nodes[from].id), earlier->second);
    }
    DrawnEdge& edge = drawing_.add_edge(from, to, line_);
    edge.from_port = from_port;
    edge.to_port = to_port;
    edge.speed = speed;
  }

  /// Switch 36 "S-GUID" # "description" ...
  void read_record(std::string_view text, std::string_view kind, std::string_view ports) {
    const auto id = take_between(text, '"', '"');
    if (!id) refuse_cut_line();
    record_ = drawing_.declare(*id, line_);
    DrawnNode& node = drawing_.nodes[record_];
    node.host = kind != "switch";
    node.label = outermost_quoted(text, '"');
    free_ports_ = node.host ? 0 : port_number(ports);
    drawing_.unused_ports += free_ports_;
  }

  /// [PORT](GUID) "PEER"[PORT](GUID) # "description" lid 9 4xQDR
  void read_port(std::string_view text) {
    if (drawing_.nodes.empty())
      drawing_.refuse_at(line_, "a port comes before any Switch or Ca line; check that the file is whole");
    const std::uint32_t port = port_number(take_between(text, '[', ']'));
    const auto peer = take_between(text, '"', '"');
    if (!peer) refuse_cut_line();
    const std::uint32_t peer_port = port_number(take_between(text, '[', ']'));
    add_cable(record_, port, drawing_.node(*peer, line_), peer_port, speed_in_comment(text));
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
};

}  // namespace

void read_ibnetdiscover(std::string_view text, Drawing& drawing) {
  drawing.arrows = Arrows::both_ends;
  FabricReader reader(drawing);
  for (Lines lines(text); lines.next();) {
    if (const auto line = trimmed(lines.text()); !line.empty()) reader.read_line(line, lines.number());
  }
  reader.finish();
}

}  // namespace loadline::topology
