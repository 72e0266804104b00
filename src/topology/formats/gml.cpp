// GML: nested lists of "key value", of which graph [ node [...] edge [...] ] describe the network.
#include <pugixml.hpp>
#include <utility>

#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// Takes the next word, bracket or quoted string off `rest`. It is empty at the end.
std::string_view take_gml_token(std::string_view& rest, Drawing& drawing) {
  const auto take = [&](std::size_t length) {
    const std::string_view taken = rest.substr(0, length);
    drawing.line += std::ranges::count(taken, '\n');
    rest.remove_prefix(taken.size());
    return taken;
  };
  const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
  take(std::ranges::find_if_not(rest, is_blank) - rest.begin());
  while (rest.starts_with('#') || rest.starts_with("//")) take(rest.find_first_not_of(" \t\n", rest.find('\n')));
  if (rest.starts_with('"')) {
    if (rest.find('"', 1) == rest.npos)
      drawing.reject("a string opens here and never closes; close it, or check that the file is whole");
    return take(rest.find('"', 1) + 1);
  }
  const auto end = std::ranges::find_if(
      rest, [&](char letter) { return is_blank(letter) || letter == '[' || letter == ']' || letter == '"'; });
  return take(std::max<std::size_t>(end - rest.begin(), 1));
}

/// GML writes letters outside ASCII as XML does: "Z&#252;rich".
std::string without_entities(const std::string& text) {
  pugi::xml_document document;
  const bool decoded = text.find('&') != std::string::npos && text.find('<') == std::string::npos &&
                       document.load_string(("<a>" + text + "</a>").c_str());
  return decoded ? document.child_value("a") : text;
}

struct GmlList {
  std::string key;
  std::uint32_t line = 0;
  Attributes attributes;
};

void add_gml_record(const GmlList& record, Drawing& drawing, EdgeDescriber& describer) {
  const std::uint32_t last_line = std::exchange(drawing.line, record.line);
  const auto required = [&](std::string_view key) {
    const std::string_view value = value_of(record.attributes, key);
    if (value.empty()) drawing.reject("this {} has no {}; give it one", record.key, key);
    return value;
  };
  if (record.key == "node") {
    const NodeIndex node = drawing.declare(required("id"));
    describe_node(drawing, node, record.attributes);
    drawing.nodes[node].label = without_entities(drawing.nodes[node].label);
  } else if (record.key == "edge") {
    const NodeIndex from = drawing.node(required("source"));
    describer.add(from, drawing.node(required("target")), record.attributes);
  }
  drawing.line = last_line;
}

}  // namespace

void read_gml(std::string_view text, Drawing& drawing) {
  // Whatever stands before the graph, such as its creator or a title, says nothing about the network.
  const Match opening = R"(^(?:[^#\n]*\s)?graph\s*\[)"_re.search(text);
  if (!opening) drawing.reject("the file has no 'graph ['; check that it is GML");
  std::string_view rest = text.substr(opening[0].data() + opening[0].size() - text.data());
  drawing.line = 1 + std::count(text.data(), rest.data(), '\n');
  drawing.arrows = Arrows::declared;
  EdgeDescriber describer(drawing);
  std::vector<GmlList> open = {{"graph", drawing.line}};
  while (true) {
    const std::string_view key = take_gml_token(rest, drawing);
    if (key == "]") {
      if (open.size() == 1) break;
      if (open.size() == 2 && drawing.nodes.empty()) describe_graph(drawing, open[0].attributes);
      if (open.size() == 2) add_gml_record(open.back(), drawing, describer);
      open.pop_back();
      continue;
    }
    const std::string_view value = take_gml_token(rest, drawing);
    if (value.empty())
      drawing.reject("the file ends inside the list that opens on line {}; check that it is whole", open.back().line);
    if (key == "[" || key[0] == '"' || value == "]")
      drawing.reject("{} is not a key followed by its value; correct it", excerpt(key));
    if (value == "[") {
      open.push_back({lower_case(key), drawing.line});
    } else {
      open.back().attributes.push_back({key, value[0] == '"' ? value.substr(1, value.size() - 2) : value});
    }
  }
  while (!rest.empty()) {
    const std::string_view token = take_gml_token(rest, drawing);
    if (token == "[" || token == "]")
      drawing.reject("the graph has already closed; keep one graph a file, and check the brackets");
  }
  const bool directed = value_of(open[0].attributes, "directed") == "1";
  for (DrawnEdge& edge : drawing.edges) edge.arrow = directed;
  drawing.require_declared();
  describer.finish();
}

}  // namespace loadline::topology
