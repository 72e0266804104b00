// The output of iblinkinfo: a heading for each node and a line for each port, or with -l, the lines alone.
#include <map>
#include <tuple>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/infiniband/fabric.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// A port's line does not give its peer's GUID, so the two ends of a cable are matched by all that they do give.
struct LinkEnd {
  std::uint16_t lid = 0;
  std::uint32_t port = 0;
  std::string label;

  auto operator<=>(const LinkEnd&) const = default;
};

class LinkInfoParser {
 public:
  explicit LinkInfoParser(ListedFabric& fabric) : fabric_(fabric) {}

  void read_line(std::string_view text) {
    if (text.find("==(") != text.npos) return read_port(text);
    const auto parts = words(text);
    const std::string kind = lower_case(parts[0].substr(0, parts[0].find(':')));
    if (parts.size() < 2 || (kind != "switch" && kind != "ca" && kind != "router")) return;  // A warning, or a prompt.
    if (text.ends_with(':')) text.remove_suffix(1);
    const std::string_view before_label = parts[kind == "switch" ? 1 : 0];
    const std::size_t label = std::min<std::size_t>(before_label.end() - text.begin(), text.size());
    heading_ = {.id = kind == "switch" ? lower_case(parts[1]) : "",
                .label = std::string(trimmed(text.substr(label))),
                .host = kind != "switch",
                .service = kind == "router" ? Service::subnet_router : Service::none};
  }

  void join_cables() {
    for (const auto& [ends, own] : cables_) {
      fabric_.line = own.line;
      const auto peer = cables_.find({ends.second, ends.first});
      if (peer == cables_.end()) {
        fabric_.listed.refuse_at(own.line,
                                 "the cable to port {} of {} is not listed from that end; save iblinkinfo's whole "
                                 "output, with no option that selects nodes or ports",
                                 ends.second.port, excerpt(ends.second.label));
      }
      fabric_.add_cable(own.node, ends.first.port, peer->second.node, ends.second.port, own.speed);
    }
  }

 private:
  /// [GUID ["description"]] LID PORT[ ] ==( 4X 10.0 Gbps Active/ LinkUp)==> [GUID] LID PORT[ ] "description" ( )
  void read_port(std::string_view text) {
    const std::size_t opening = text.find("==(");
    const std::size_t closing = text.find(")==>", opening);
    if (closing == text.npos) fabric_.refuse_cut_line();
    const std::string_view near = text.substr(0, opening);
    const std::string_view far = text.substr(closing + 4);
    const std::string state = lower_case(text.substr(opening + 3, closing - opening - 3));

    DrawnNode node = heading_;
    if (lower_case(near).starts_with("0x")) node.id = lower_case(words(near)[0]);
    if (node.id.empty()) fabric_.refuse_cut_line();
    if (near.find('"') != near.npos) {
      // With -l no line gives a node's kind. An adapter has a GUID for each port, and a switch one for all.
      node.label = outermost_quoted(near, '"');
      node.host = !fabric_.listed.find(node.id);
    }
    const LinkEnd own = end_in(near.substr(0, near.rfind('[')), node.label);
    const NodeIndex index = fabric_.describe(node, own.port, {hexadecimal(node.id), own.lid});
    ++fabric_.switch_ports[index];
    if (state.find("down/") != state.npos) return;

    const auto rate = words(state);
    if (rate.size() < 2 || !far.ends_with(')')) fabric_.refuse_cut_line();
    const LinkEnd peer = end_in(far.substr(0, far.find('[')), outermost_quoted(far, '"'));
    const Speed speed = link_speed(rate[0], state.find("fdr10") == state.npos ? rate[1] : "fdr10");
    if (const auto [earlier, is_new] = cables_.try_emplace({own, peer}, Listing{index, speed, fabric_.line}); !is_new) {
      fabric_.listed.refuse_at(fabric_.line,
                               "this cable has the LIDs, ports and names of the one on line {}; keep one, or give the "
                               "output of ibnetdiscover if they are two",
                               earlier->second.line);
    }
  }

  /// From text that ends in a LID and a port.
  LinkEnd end_in(std::string_view text, std::string_view label) const {
    const auto parts = words(text);
    if (parts.size() < 2) fabric_.refuse_cut_line();
    return {lid_number(parts.end()[-2]), fabric_.port_number(parts.back()), std::string(label)};
  }

  struct Listing {
    NodeIndex node = 0;
    Speed speed;
    std::size_t line = 0;
  };

  ListedFabric& fabric_;
  DrawnNode heading_;
  std::map<std::pair<LinkEnd, LinkEnd>, Listing> cables_;
};

}  // namespace

bool is_iblinkinfo_line(std::string_view line) {
  return line.find("==(") < line.find(")==>") && line.find(")==>") != line.npos;
}

void read_iblinkinfo(std::string_view text, Drawing& drawing) {
  ListedFabric fabric(drawing.options, "iblinkinfo");
  LinkInfoParser parser(fabric);
  fabric.read_lines(text, [&](std::string_view line) { parser.read_line(line); });
  parser.join_cables();
  fabric.assemble(drawing);
}

}  // namespace loadline::topology
