// Slurm's topology.conf for topology/tree: SwitchName=S [Switches=LIST] [Nodes=LIST] [LinkSpeed=N], and Include FILE.
#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/readers.hpp"
#include "topology/host_lists.hpp"

namespace loadline::topology {
namespace {

/// A line's KEY=VALUE pairs, by lower-case key. Blanks may stand round the equals sign and after a comma.
std::map<std::string, std::string> slurm_pairs(std::string_view text, std::size_t line, const Drawing& drawing) {
  std::vector<std::string> items;
  for (const std::string_view word : words(text)) {
    const bool continues = !items.empty() && (word.starts_with('=') || items.back().ends_with('=') ||
                                              (items.back().ends_with(',') && word.find('=') == word.npos));
    (continues ? items.back() : items.emplace_back()) += word;
  }
  std::map<std::string, std::string> pairs;
  for (std::string& item : items) {
    std::erase(item, '"');
    const auto equals = item.find('=');
    if (equals == item.npos || equals + 1 == item.size() ||
        !pairs.emplace(lower_case(item.substr(0, equals)), item.substr(equals + 1)).second) {
      drawing.refuse_at(line, "{} is not a new KEY=VALUE; correct it, or check that the file is whole", excerpt(item));
    }
  }
  return pairs;
}

class SlurmReader {
 public:
  explicit SlurmReader(Drawing& drawing) : drawing_(drawing) {}

  /// The lines of all the files are numbered as one run, which the drawing turns back into places.
  void read_file(std::string_view text, const std::string& path) {
    const std::size_t before = lines_;
    for (Lines lines(text); lines.next();) ++lines_;
    std::string whole;
    std::size_t first_line = 0;
    for (Lines lines(text); lines.next();) {
      if (whole.empty()) first_line = before + lines.number();
      whole += trimmed(lines.text().substr(0, lines.text().find('#')));
      if (whole.ends_with('\\')) {
        whole.back() = ' ';
        continue;
      }
      if (const auto name = slurm_include(whole)) {
        include(std::string(*name), path, first_line);
      } else {
        read_line(whole, first_line);
      }
      whole.clear();
    }
    if (!whole.empty())
      drawing_.refuse_at(first_line, "the file ends in the middle of this line; check that it is whole");
  }

  void finish() {
    for (const Switch& listed : switches_) add_switch(listed);
    drawing_.require_declared("switch");
    if (saw_speed_) drawing_.notes.emplace_back("LinkSpeed was not used, as Slurm does not use it.");
    const auto parent = std::ranges::find_if(switches_, [](const Switch& listed) { return !listed.switches.empty(); });
    if (drawing_.options.uplinks || parent == switches_.end()) return;
    drawing_.leave_open(
        &Unknowns::links, parent->line,
        "a Slurm file says which switches are joined, but not by how many cables; give the number between a "
        "switch and each of its parents, as in {},uplinks=2",
        drawing_.options.path);
  }

 private:
  struct Switch {
    std::string name;
    std::string switches;
    std::string nodes;
    std::size_t line = 0;
  };

  void include(std::string name, const std::string& from, std::size_t line) {
    constexpr std::size_t most_files = 1000;
    std::erase(name, '"');
    const auto file = drawing_.options.open_named ? drawing_.options.open_named(name, from) : std::nullopt;
    if (!file)
      drawing_.refuse_at(line, "the Include names {}, which is not there; put it beside this file", excerpt(name));
    if (!included_.insert(std::filesystem::path(file->path).lexically_normal()).second) {
      drawing_.refuse_at(line, "{} is included twice, or includes itself; keep one Include", excerpt(name));
    }
    if (included_.size() > most_files) {
      drawing_.refuse_at(line, "this is past the limit of {} included files; join some", most_files);
    }
    drawing_.add_file(file->path, lines_);
    read_file(file->text, file->path);
  }

  void read_line(std::string_view text, std::size_t line) {
    const bool is_title = switches_.empty() && text.find('=') == text.npos;
    if (text.empty() || is_title) return;
    auto pairs = slurm_pairs(text, line, drawing_);
    check_keys(pairs, line);
    // "scontrol show topology" adds each switch's level, and lists all the nodes below it, however far.
    if (pairs.contains("level") && pairs["level"] != "0") {
      if (!pairs.contains("switches")) drawing_.refuse_at(line, "a switch above level 0 needs Switches=; add it");
      pairs.erase("nodes");
    }
    std::erase_if(pairs, [](const auto& pair) { return pair.second == "(null)"; });
    lists_.check(pairs["switches"], drawing_.place(line));
    lists_.check(pairs["nodes"], drawing_.place(line));
    switches_.push_back({pairs["switchname"], pairs["switches"], pairs["nodes"], line});
    saw_speed_ = saw_speed_ || pairs.contains("linkspeed");
  }

  void add_switch(const Switch& listed) {
    const NodeIndex parent = drawing_.declare(listed.name, listed.line);
    for (const std::string& name : HostLists::expand(listed.switches)) {
      drawing_.add_edge(parent, drawing_.node(name, listed.line), listed.line);
    }
    // Switches and nodes are named apart, and may share a name.
    for (std::string& name : HostLists::expand(listed.nodes)) {
      const NodeIndex host = drawing_.node("node " + name, listed.line);
      drawing_.nodes[host].label = std::move(name);
      drawing_.nodes[host].host = drawing_.nodes[host].declared = true;
      drawing_.add_edge(parent, host, listed.line);
    }
  }

  void check_keys(const std::map<std::string, std::string>& pairs, std::size_t line) const {
    const bool is_ring = pairs.contains("ringname");
    if (is_ring || pairs.contains("blockname") || pairs.contains("blocksizes")) {
      drawing_.refuse_at(line,
                         "this is Slurm's topology/{} syntax, which groups nodes and describes no switches or links; "
                         "give a topology/tree file (SwitchName=) or ibnetdiscover's output",
                         is_ring ? "ring" : "block");
    }
    const std::vector<std::string> known = {"switchname", "switches", "nodes", "linkspeed", "level"};
    for (const auto& pair : pairs) {
      if (std::ranges::find(known, pair.first) != known.end()) continue;
      drawing_.refuse_at(line, "{}", unknown_name("key", pair.first, known));
    }
    if (!pairs.contains("switchname")) {
      drawing_.refuse_at(line, "a line needs SwitchName=; add it");
    }
  }

  Drawing& drawing_;
  HostLists lists_;
  std::vector<Switch> switches_;
  std::set<std::filesystem::path> included_;
  std::size_t lines_ = 0;
  bool saw_speed_ = false;
};

}  // namespace

std::optional<std::string_view> slurm_include(std::string_view line) {
  const auto parts = words(line.substr(0, line.find('#')));
  return parts.size() == 2 && lower_case(parts[0]) == "include" ? std::optional(parts[1]) : std::nullopt;
}

void read_slurm(std::string_view text, Drawing& drawing) {
  drawing.arrows = Arrows::both_ends;
  drawing.options.parallel = drawing.options.parallel.value_or(false);
  SlurmReader reader(drawing);
  reader.read_file(text, drawing.options.path);
  reader.finish();
}

}  // namespace loadline::topology
