// Slurm's topology.conf for topology/tree: SwitchName=S [Switches=LIST] [Nodes=LIST] [LinkSpeed=N], and Include FILE.
#include <set>

#include "topology/formats/readers.hpp"
#include "topology/host_lists.hpp"

namespace loadline::topology {
namespace {

/// A line's KEY=VALUE pairs, by lower-case key. Blanks may stand round the equals sign and after a comma.
std::map<std::string, std::string> slurm_pairs(std::string_view line, const Drawing& drawing) {
  const std::vector<std::string> known = {"switchname", "switches", "nodes", "linkspeed", "level"};
  const auto has = [&](std::string_view part) { return line.find(part) != line.npos; };
  const bool is_loose = std::ranges::any_of(std::array{"\"", " =", "= ", ", ", "\t=", "=\t", ",\t"}, has);
  const std::string packed =
      is_loose ? R"("|(?<!\s)\s+(=)\s*|(=)\s+|(,)\s+(?![^\s=,]+\s*=))"_re.replace(line, "$1$2$3") : std::string(line);
  std::map<std::string, std::string> pairs;
  for (const std::string_view item : words(packed)) {
    const Match pair = "([^=]+)=(.+)"_re.match(item);
    const std::string key = lower_case(pair[1]);
    if (!pair || !pairs.emplace(key, pair[2] == "(null)" ? "" : pair[2]).second)
      drawing.reject("{} is not a new KEY=VALUE; correct it, or check that the file is whole", excerpt(item));
    if (const Match other = "(ring|block)(?:name|sizes)"_re.match(key)) {
      drawing.reject(
          "this is Slurm's topology/{} syntax, which groups nodes and describes no switches or links; give a "
          "topology/tree file (SwitchName=) or ibnetdiscover's output",
          other[1]);
    }
    if (std::ranges::count(known, key) == 0) drawing.reject("{}", unknown_name("key", key, known));
  }
  if (!pairs.contains("switchname")) drawing.reject("a line needs SwitchName=; add it");
  // "scontrol show topology" adds each switch's level, and lists all the nodes below it, however far.
  if (pairs.contains("level") && pairs["level"] != "0") {
    if (!pairs.contains("switches")) drawing.reject("a switch above level 0 needs Switches=; add it");
    pairs.erase("nodes");
  }
  return pairs;
}

struct SlurmReader {
  Drawing& drawing;
  HostLists lists;
  std::set<std::string> included;
  std::map<NodeIndex, std::string> children;  ///< Where each was first named.
  bool saw_speed = false;

  void read_file(std::string_view text) {
    std::string whole;
    drawing.read_lines(text, [&](std::string_view line) {
      whole += trimmed(line.substr(0, line.find('#')));
      if (whole.ends_with('\\')) {
        whole.back() = ' ';
        return;
      }
      const bool is_title = drawing.nodes.empty() && whole.find('=') == whole.npos;
      if (const Match name = R"re(include\s+"?([^\s"]+)"?)re"_re.match(whole)) {
        include(name[1]);
      } else if (!whole.empty() && !is_title) {
        add_switch(whole);
      }
      whole.clear();
    });
    if (!whole.empty()) drawing.reject("the file ends in the middle of this line; check that it is whole");
  }

  void include(std::string_view name) {
    constexpr std::size_t most_files = 1000;
    const std::string outer = drawing.path;
    const std::string place = drawing.place(drawing.line);
    const std::string text = open_named_file(name, "the Include", drawing);
    if (!included.insert(drawing.path).second)
      refuse("{}: {} is included twice, or includes itself; keep one Include", place, excerpt(name));
    if (included.size() > most_files)
      refuse("{}: this is past the limit of {} included files; join some", place, most_files);
    read_file(text);
    drawing.path = outer;
  }

  void add_switch(std::string_view line) {
    if (!is_decoded(line)) drawing.reject("the line does not decode; give the file's encoding, as in encoding=gbk");
    auto pairs = slurm_pairs(line, drawing);
    saw_speed = saw_speed || pairs.contains("linkspeed");
    const std::string place = drawing.place(drawing.line);
    const NodeIndex parent = drawing.declare(pairs["switchname"]);
    for (const std::string& name : lists.expand(pairs["switches"], place))
      children.try_emplace(drawing.add_edge(parent, drawing.node(name)).to, place);
    // Switches and nodes are named apart, and may share a name.
    for (std::string& name : lists.expand(pairs["nodes"], place)) {
      DrawnNode& host = drawing.nodes[drawing.add_edge(parent, drawing.node("node " + name)).to];
      host.label = std::move(name);
      host.host = true;
    }
    if (children.empty() || drawing.keys.given("uplinks")) return;
    drawing.leave_open(&Unknowns::links, drawing.line,
                       "a Slurm file says which switches are joined, but not by how many cables; give the number "
                       "between a switch and each of its parents, as in {},uplinks=2",
                       drawing.keys.text("path"));
  }
};

}  // namespace

void read_slurm(std::string_view text, Drawing& drawing) {
  drawing.arrows = Arrows::both_ends;
  drawing.assume("parallel", "false");
  SlurmReader reader{drawing};
  reader.read_file(text);
  for (const auto& [child, place] : reader.children) {
    if (drawing.nodes[child].declared) continue;
    refuse("{}: the switch {} is named here but never described; add it, or check that the file is whole", place,
           excerpt(drawing.nodes[child].id));
  }
  if (reader.saw_speed) drawing.note("LinkSpeed was not used, as Slurm does not use it.");
}

}  // namespace loadline::topology
