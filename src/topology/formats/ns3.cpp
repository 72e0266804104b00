// The topology files of the RDMA simulators built on ns-3, and of SimAI: a line of counts, the switches' numbers, and
// then "a b rate delay error" for each link. Every other node is a host.
#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

using Words = std::vector<std::string_view>;

/// The words of the next line that has any; none at the end.
Words next_words(Lines& lines) {
  while (lines.next()) {
    Words found = comment_text(lines.text()) ? Words() : words(lines.text().substr(0, lines.text().find('#')));
    if (!found.empty()) return found;
  }
  return {};
}

bool is_count(std::string_view word) { return parse_integer(word).value_or(-1) >= 0; }

struct Ns3Counts {
  std::uint64_t nodes = 0;
  std::uint64_t nvswitches = 0;
  std::uint64_t switches = 0;  // NVSwitches included.
  std::uint64_t links = 0;
};

/// "NODES SWITCHES LINKS", or SimAI's "NODES GPUS_A_SERVER NVSWITCHES SWITCHES LINKS [GPU_TYPE]".
std::optional<Ns3Counts> ns3_counts(const Words& line) {
  const auto at = [&](std::size_t column) -> std::uint64_t { return parse_integer(line[column]).value_or(0); };
  const auto numbers = std::ranges::find_if_not(line, is_count) - line.begin();
  if (numbers == 3 && line.size() == 3) return Ns3Counts{at(0), 0, at(1), at(2)};
  if (numbers >= 5) return Ns3Counts{at(0), at(2), at(2) + at(3), at(4)};
  return std::nullopt;
}

/// Moves past any title to the counts.
std::optional<Ns3Counts> find_ns3_counts(Lines& lines) {
  for (std::size_t titles = 0; titles <= most_titles; ++titles) {
    const Words line = next_words(lines);
    if (line.size() > 1 && is_count(line[0]) && is_count(line[1])) return ns3_counts(line);
  }
  return std::nullopt;
}

bool is_ns3_link(const Words& line) {
  if (line.size() != 5 || !is_count(line[0]) || !is_count(line[1]) || !parse_number(line[4])) return false;
  const std::string delay = lower_case(line[3]);
  // A unit on the rate or on the delay tells the line from a list of neighbours.
  return (delay.ends_with('s') || lower_case(line[2]).ends_with("bps")) &&
         parse_number(delay.substr(0, delay.find_first_of("mnups")));
}

class Ns3Reader {
 public:
  Ns3Reader(std::string_view text, Drawing& drawing) : lines_(text), drawing_(drawing) {}

  void read() {
    const auto counts = find_ns3_counts(lines_);
    if (!counts)
      drawing_.refuse_at(0, "the file does not start with 'NODES SWITCHES LINKS' or SimAI's counts; add them");
    counts_ = *counts;
    counts_line_ = lines_.number();
    if (counts_.nodes > most_nodes_in_file) {
      drawing_.refuse_at(counts_line_, "the file is past the limit of {} nodes; give a smaller network",
                         most_nodes_in_file);
    }
    read_switches();
    read_links();
    for (DrawnNode& node : drawing_.nodes) node.host = counts_.switches > 0 && !node.declared;
    drawing_.notes.emplace_back("The links' error rates were not used.");
    if (drawing_.nodes.size() < counts_.nodes) {
      drawing_.notes.push_back(
          fmt::format("Left out {} with no link.", counted(counts_.nodes - drawing_.nodes.size(), "host")));
    }
    if (counts_.nvswitches > 0) {
      drawing_.notes.emplace_back(
          "Each GPU is one host with a port for each cable; relay=true lets traffic change rail inside a server.");
    }
  }

 private:
  std::string node_name(std::string_view word) const {
    const auto number = parse_integer(word).value_or(-1);
    if (number < 0 || static_cast<std::uint64_t>(number) >= counts_.nodes) {
      drawing_.refuse_at(lines_.number(), "{} is not one of the {} that line {} states; number them from 0",
                         excerpt(word), counted(counts_.nodes, "node"), counts_line_);
    }
    return std::to_string(number);
  }

  void read_switches() {
    while (drawing_.nodes.size() < counts_.switches) {
      const Words line = next_words(lines_);
      if (line.empty() || is_ns3_link(line)) break;
      for (const std::string_view word : line) drawing_.declare(node_name(word), lines_.number());
    }
    if (drawing_.nodes.size() == counts_.switches) return;
    drawing_.refuse_at(counts_line_, "the count of switches is {} and the file lists {}; correct one", counts_.switches,
                       drawing_.nodes.size());
  }

  /// The simulators stop at the stated number of links, so published files go on with old links or a description.
  void read_links() {
    for (Words line = next_words(lines_); !line.empty(); line = next_words(lines_)) {
      if (drawing_.edges.size() == counts_.links) {
        if (!is_ns3_link(line)) break;
        drawing_.notes.push_back(fmt::format(
            "The links from line {} on are past the count, so they were left out, as ns-3 does.", lines_.number()));
        break;
      }
      if (!is_ns3_link(line)) {
        drawing_.refuse_at(lines_.number(), "a link is 'a b rate delay error', as in '0 4 100Gbps 1us 0'; correct it");
      }
      const NodeIndex from = drawing_.node(node_name(line[0]), lines_.number());
      const NodeIndex to = drawing_.node(node_name(line[1]), lines_.number());
      DrawnEdge& edge = drawing_.add_edge(from, to, lines_.number());
      edge.arrow = false;
      // A bare rate is in bits a second.
      const auto speed = parse_physical_speed(std::string(line[2]) + (parse_number(line[2]) ? "bps" : ""));
      if (!speed) drawing_.refuse_at(lines_.number(), "the rate is {}; give one such as 100Gbps", excerpt(line[2]));
      edge.speed = *speed;
      // A bare delay is in seconds.
      const auto delay = parse_nanoseconds(std::string(line[3]) + (parse_number(line[3]) ? "s" : ""));
      if (!delay) drawing_.refuse_at(lines_.number(), "the delay is {}; give one such as 1us", excerpt(line[3]));
      drawing_.set_delay(edge, *delay);
    }
    if (drawing_.edges.size() == counts_.links) return;
    drawing_.refuse_at(counts_line_,
                       "the count of links is {} and the file lists {}; correct one, or check that it is whole",
                       counts_.links, drawing_.edges.size());
  }

  Lines lines_;
  Drawing& drawing_;
  Ns3Counts counts_;
  std::size_t counts_line_ = 0;
};

}  // namespace

bool is_ns3_topology(std::string_view text) {
  Lines lines(text);
  if (!find_ns3_counts(lines)) return false;
  Words line = next_words(lines);
  while (!line.empty() && std::ranges::all_of(line, is_count)) line = next_words(lines);
  return is_ns3_link(line);
}

void read_ns3(std::string_view text, Drawing& drawing) { Ns3Reader(text, drawing).read(); }

}  // namespace loadline::topology
