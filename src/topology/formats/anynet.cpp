// BookSim's anynet: "router R" or "node N", then what it joins, each with an optional latency in cycles.
#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/assemble.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

class AnynetReader {
 public:
  explicit AnynetReader(Drawing& drawing) : drawing_(drawing) {}

  void read_line(std::string_view text, std::size_t line) {
    words_ = words(text);
    at_ = 0;
    line_ = line;
    const NodeIndex head = take_end();
    drawing_.nodes[head].declared = true;
    while (at_ < words_.size()) {
      const NodeIndex other = take_end();
      join(head, other, take_latency());
    }
  }

 private:
  NodeIndex take_end() {
    const std::string kind = lower_case(words_[at_++]);
    if (kind != "router" && kind != "node") {
      drawing_.refuse_at(line_, "found {} where 'router' or 'node' belongs; correct it", excerpt(kind));
    }
    const auto number = at_ < words_.size() ? parse_integer(words_[at_++]) : std::nullopt;
    if (!number || *number < 0) {
      drawing_.refuse_at(line_, "'{}' lacks its number; give one from 0 up, or check that the file is whole", kind);
    }
    const std::string name = std::to_string(*number);
    const NodeIndex index = drawing_.node(kind + " " + name, line_);
    drawing_.nodes[index].label = name;
    drawing_.nodes[index].host = kind == "node";
    return index;
  }

  std::uint32_t take_latency() {
    constexpr std::int64_t longest = 1'000'000;
    const auto cycles = at_ < words_.size() ? parse_integer(words_[at_]) : std::nullopt;
    if (!cycles) return 0;
    if (*cycles < 0 || *cycles > longest) {
      drawing_.refuse_at(line_, "the latency is {}; give a number of cycles up to the limit of {}", *cycles, longest);
    }
    ++at_;
    return *cycles;
  }

  void join(NodeIndex head, NodeIndex other, std::uint32_t latency) {
    if (drawing_.nodes[head].host) std::swap(head, other);
    if (drawing_.nodes[head].host) drawing_.refuse_at(line_, "a node is joined to a node; join each to a router");
    if (drawing_.nodes[other].host) {
      if (latency > 1 && drawing_.options.latency != "none") {
        drawing_.leave_open(&Unknowns::latencies, line_,
                            "the link of {} takes {} cycles, and a terminal's own link has no latency of its own here; "
                            "remove that number, or ignore the file's latencies with latency=none",
                            drawing_.nodes[other].id, latency);
      }
      const auto [entry, is_new] = router_of_.try_emplace(other, head);
      if (entry->second != head) {
        drawing_.refuse_at(line_, "{} is joined to both {} and {}; keep one", drawing_.nodes[other].id,
                           drawing_.nodes[entry->second].id, drawing_.nodes[head].id);
      }
      if (!is_new) return;
    }
    DrawnEdge& edge = drawing_.add_edge(head, other, line_);
    edge.latency = drawing_.options.latency == "none" ? 0 : latency;
    edge.arrow = !drawing_.nodes[other].host;
  }

  Drawing& drawing_;
  std::unordered_map<NodeIndex, NodeIndex> router_of_;
  std::vector<std::string_view> words_;
  std::size_t at_ = 0;
  std::size_t line_ = 0;
};

/// A title may speak of routers and nodes, but does not number them.
bool numbers_an_end(std::string_view line) {
  const std::string lower = lower_case(line);
  for (const std::string_view kind : {"router", "node"}) {
    const auto at = lower.find(kind);
    if (at == std::string::npos) continue;
    const auto next = std::find_if(lower.begin() + at + kind.size(), lower.end(),
                                   [](unsigned char letter) { return std::isalnum(letter) != 0; });
    if (next != lower.end() && *next <= '9') return true;
  }
  return false;
}

/// Where the routers' lines list every link from both ends, a router with no line shows that the file was cut short.
void require_every_line(const Drawing& drawing) {
  constexpr std::size_t least_evidence = 6;
  const auto twins = find_twins(drawing);
  if (twins.size() - std::ranges::count(twins, no_twin) < least_evidence) return;
  for (std::size_t at = 0; at < twins.size(); ++at) {
    const DrawnEdge& edge = drawing.edges[at];
    if (!edge.arrow || twins[at] != no_twin || drawing.nodes[edge.to].declared) continue;
    drawing.refuse_at(edge.line,
                      "{} has no line of its own, though other links are listed from both ends; check that the file is "
                      "whole, or give links=both-ways to read it as it is",
                      drawing.nodes[edge.to].id);
  }
}

}  // namespace

void read_anynet(std::string_view text, Drawing& drawing) {
  drawing.arrows = Arrows::both_ends;
  drawing.one_way_latencies = true;
  // BookSim keeps one link between two routers, however often it is named.
  drawing.options.parallel = drawing.options.parallel.value_or(false);
  AnynetReader reader(drawing);
  for (Lines lines(text); lines.next();) {
    const std::string_view line = trimmed(lines.text().substr(0, lines.text().find_first_of("#/")));
    if (line.empty() || comment_text(line)) continue;
    if (!drawing.nodes.empty() || numbers_an_end(line)) reader.read_line(line, lines.number());
  }
  if (!drawing.options.links) require_every_line(drawing);
  if (std::ranges::any_of(drawing.edges, [](const DrawnEdge& edge) { return edge.arrow && edge.latency > 0; })) {
    drawing.notes.emplace_back("The number after a neighbour is that channel's latency in cycles, not a capacity.");
  }
}

}  // namespace loadline::topology
