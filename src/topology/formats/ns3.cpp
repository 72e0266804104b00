// The topology files of the RDMA simulators built on ns-3, and of SimAI: a line of counts, the switches' numbers, and
// then "a b rate delay error" for each link. Every other node is a host.
#include "topology/formats/readers.hpp"

namespace loadline::topology {

void read_ns3(std::string_view text, Drawing& drawing) {
  // "NODES SWITCHES LINKS", or SimAI's "NODES GPUS_A_SERVER NVSWITCHES SWITCHES LINKS [GPU_TYPE]".
  const Match counts = R"(^[ \t]*(\d+)(?:[ \t]+\d+[ \t]+(\d+))?[ \t]+(\d+)[ \t]+(\d+)(?=\s))"_re.search(text);
  if (!counts) drawing.reject("the file does not start with 'NODES SWITCHES LINKS' or SimAI's counts; add them");
  const auto count = [&](std::size_t group) -> std::size_t { return parse_integer(counts[group]).value_or(0); };
  const std::size_t nodes = count(1);
  const std::size_t switches = count(2) + count(3);
  const std::size_t links = count(4);
  const std::size_t counts_line = 1 + std::count(text.data(), counts[0].data(), '\n');
  const auto node_name = [&](std::string_view word) {
    const std::size_t number = parse_integer(word).value_or(-1);
    if (number < nodes) return std::to_string(number);
    drawing.reject("{} is not one of the {} that line {} states; number them from 0", excerpt(word),
                   counted(nodes, "node"), counts_line);
  };
  const auto require_count = [&](std::size_t found, std::size_t stated, std::string_view what) {
    if (found == stated) return;
    drawing.refuse_at(counts_line,
                      "the count of {} is {} and the file lists {}; correct one, or check that it is whole", what,
                      stated, found);
  };
  std::size_t first_left_out = 0;
  drawing.read_lines(text, [&](std::string_view line) {
    if (drawing.line <= counts_line || comment_text(line)) return;
    const Match link =
        R"((\d+)\s+(\d+)\s+(?=\S+bps\s|\S+\s+\S+s\s)(\S+)\s+(\S+)\s+[\d.e+-]+\s*(?:#.*)?)"_re.match(line);
    if (drawing.edges.empty() && drawing.nodes.size() < switches && !link) {
      for (const std::string_view word : words(line.substr(0, line.find('#')))) drawing.declare(node_name(word));
      return;
    }
    if (drawing.edges.empty()) require_count(drawing.nodes.size(), switches, "switches");
    // The simulators stop at the stated number of links, so published files go on with old links or a description.
    if (drawing.edges.size() == links && link && first_left_out == 0) first_left_out = drawing.line;
    if (drawing.edges.size() == links) return;
    // A bare rate is in bits per second, and a bare delay in seconds.
    const auto speed = parse_physical_speed(std::string(link[3]) + (parse_number(link[3]) ? "bps" : ""));
    const auto delay = parse_nanoseconds(std::string(link[4]) + (parse_number(link[4]) ? "s" : ""));
    if (!speed || !delay) drawing.reject("a link is 'a b rate delay error', as in '0 4 100Gbps 1us 0'; correct it");
    const NodeIndex from = drawing.node(node_name(link[1]));
    DrawnEdge& edge = drawing.add_edge(from, drawing.node(node_name(link[2])));
    edge.arrow = false;
    edge.speed = *speed;
    drawing.set_delay(edge, *delay);
  });
  require_count(drawing.edges.size(), links, "links");
  for (DrawnNode& node : drawing.nodes) node.host = switches > 0 && !node.declared;
  if (first_left_out > 0)
    drawing.note("The links from line {} on are past the count, so they were left out, as ns-3 does.", first_left_out);
  drawing.note("The links' error rates were not used.");
  if (drawing.nodes.size() < nodes)
    drawing.note("Left out {} with no link.", counted(nodes - drawing.nodes.size(), "host"));
  if (count(2) > 0)
    drawing.note(
        "Each GPU is one host with a port for each cable; relay=true lets traffic change rail inside a server.");
}

}  // namespace loadline::topology
