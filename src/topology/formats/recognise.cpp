#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// DOT and GML both start with "graph", and differ in the bracket that follows.
std::optional<Reader> graph_language(std::string_view onward) {
  constexpr std::size_t letters_searched = 1000;
  const std::string text = lower_case(onward.substr(0, letters_searched));
  const std::string_view keyword = std::string_view(text).substr(0, text.find_first_of(" \t\r\n{[\""));
  if (keyword != "graph" && keyword != "digraph" && keyword != "strict") return std::nullopt;
  const std::string_view rest = trimmed(std::string_view(text).substr(keyword.size()));
  if (keyword == "graph" && rest.starts_with('[')) return read_gml;
  const auto brace = rest.find('{');
  const bool is_dictionary = brace != rest.npos && (rest.substr(brace, 2) == "{'" || rest.substr(brace, 2) == "{}");
  if (keyword == "digraph" || (brace != rest.npos && !is_dictionary)) return read_dot;
  return std::nullopt;
}

/// The format in which alone this lower-case line could stand.
std::optional<Reader> format_of_line(std::string_view line) {
  const auto parts = words(line);
  const auto is_number = [&](std::size_t at) { return at < parts.size() && parse_integer(parts[at]); };
  const auto is_one_of = [](std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, word) != choices.end();
  };
  const std::string_view key = line.find('=') == line.npos ? "" : trimmed(line.substr(0, line.find('=')));
  if (is_one_of(key, {"switchname", "blockname", "blocksizes", "ringname"}) || line.find(" switchname=") != line.npos ||
      line.find(" ringname=") != line.npos) {
    return read_slurm;
  }
  if (const auto format = infiniband_format(line)) return format;
  if (is_one_of(parts[0], {"router", "node"}) && is_number(1) && is_number(3) &&
      is_one_of(parts[2], {"router", "node"})) {
    return read_anynet;
  }
  if (key == "topology" || (words(key).size() == 1 && line.find(';') != line.npos)) return booksim_configuration;
  return std::nullopt;
}

}  // namespace

bool is_shell_prompt(std::string_view line) {
  return line.starts_with('[') && line.find('@') < line.find_first_of("]\"{");
}

Reader recognise_format(std::string_view text, const ReadOptions& options) {
  constexpr std::size_t lines_searched = 200;
  constexpr std::size_t letters_searched = 300;
  refuse_foreign_file(options.path, text);
  if (!options.columns.empty()) return read_edge_list;
  if (trimmed(text).starts_with('<')) return read_graphml;
  std::size_t searched = 0;
  std::size_t includes = 0;
  bool in_comment = false;
  for (Lines lines(text); searched < lines_searched && lines.next();) {
    std::string_view line = trimmed(lines.text());
    if (line.starts_with("# loadline-edges")) return read_edge_list;
    if (in_comment || line.starts_with("/*")) {
      in_comment = line.find("*/") == line.npos;
      line = in_comment ? "" : trimmed(line.substr(line.find("*/") + 2));
    }
    if (line.empty() || comment_text(line)) continue;
    if (const auto format = graph_language(text.substr(line.data() - text.data()))) return *format;
    if (const auto format = format_of_line(lower_case(line.substr(0, letters_searched)))) return *format;
    if (line.starts_with("Creator") && line.find("graph") != line.npos && line.find('[') != line.npos) {
      return read_gml;
    }
    includes += slurm_include(line) ? 1 : 0;
    if (searched++ == 0 &&
        (line.starts_with('{') || (line.starts_with('[') && !is_shell_prompt(line)) || line == "---")) {
      refuse("{}: JSON and YAML are not read; export the network as GraphML, GML, DOT or an edge list", options.path);
    }
  }
  if (includes > 0 && includes == searched) return read_slurm;
  if (is_ns3_topology(text)) return read_ns3;
  const TextTable table(options.path, text);
  const std::vector<ListRow> rows = list_rows(table);
  if (is_multiline_list(rows)) return read_multiline_list;
  return is_adjacency_list(rows) ? read_adjacency_list : read_edge_list;
}

}  // namespace loadline::topology
