#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"
#include "topology/formats/xml.hpp"

namespace loadline::topology {
namespace {

/// An element's name in lower case, without its namespace prefix.
std::string tag_of(pugi::xml_node element) {
  const std::string_view name = element.name();
  return lower_case(name.substr(name.find(':') + 1));
}

pugi::xml_node child_tagged(pugi::xml_node parent, std::string_view tag) {
  return parent.find_child([&](pugi::xml_node child) { return tag_of(child) == tag; });
}

struct GraphmlReader {
  Drawing& drawing;
  XmlFile file;
  EdgeDescriber describer{drawing};
  std::unordered_map<std::string_view, std::string_view> key_names;
  Attributes node_defaults;
  Attributes edge_defaults;

  void read_key(pugi::xml_node key) {
    constexpr std::size_t most_defaults = 256;
    const std::string_view id = key.attribute("id").value();
    const std::string_view name = key_names[id] = key.attribute("attr.name").as_string(id.data());
    const std::string_view fallback = child_tagged(key, "default").text().get();
    const std::string_view owner = key.attribute("for").as_string("all");
    if (fallback.empty()) return;
    if (owner == "node" || owner == "all") node_defaults.push_back({name, fallback});
    if (owner == "edge" || owner == "all") edge_defaults.push_back({name, fallback});
    if (node_defaults.size() + edge_defaults.size() > most_defaults)
      drawing.refuse_at(file.line_of(key), "the keys are past the limit of {} defaults; remove some", most_defaults);
  }

  Attributes attributes_of(pugi::xml_node element, Attributes attributes) const {
    for (const pugi::xml_node data : element.children()) {
      if (tag_of(data) != "data") continue;
      const std::string_view key = data.attribute("key").value();
      const auto name = key_names.find(key);
      attributes.push_back({name == key_names.end() ? key : name->second, data.text().get()});
      // yEd keeps a node's name inside its drawing.
      if (const auto label = child_tagged(data.first_child(), "nodelabel"))
        attributes.push_back({"label", label.text().get()});
    }
    return attributes;
  }

  void read_graph(pugi::xml_node graph, int depth) {
    constexpr int deepest = 100;
    if (depth > deepest) drawing.reject("graphs are nested past the limit of {}; flatten them", deepest);
    const bool directed = std::string_view(graph.attribute("edgedefault").value()) == "directed";
    for (const pugi::xml_node child : graph.children()) {
      const std::string tag = tag_of(child);
      drawing.line = file.line_of(child);
      if (tag == "hyperedge") drawing.reject("a hyperedge is not a link; draw it as a router");
      if (tag == "edge") {
        if (!child.attribute("source") || !child.attribute("target"))
          drawing.reject("this edge lacks its source or its target; give both");
        const NodeIndex from = drawing.node(child.attribute("source").value());
        const NodeIndex to = drawing.node(child.attribute("target").value());
        describer.add(from, to, attributes_of(child, edge_defaults)).arrow =
            child.attribute("directed").as_bool(directed);
      } else if (const pugi::xml_node inner = child_tagged(child, "graph"); tag == "node" && inner) {
        read_graph(inner, depth + 1);  // A node that holds a graph is a frame round a rack or a pod, not a router.
      } else if (tag == "node") {
        describe_node(drawing, drawing.declare(child.attribute("id").value()), attributes_of(child, node_defaults));
      }
    }
  }
};

}  // namespace

void read_graphml(std::string_view text, Drawing& drawing) {
  GraphmlReader reader{drawing, {text, drawing.path, drawing.keys.given("encoding")}};
  const pugi::xml_node root = reader.file.root();
  const pugi::xml_node graph = child_tagged(root, "graph");
  if (tag_of(root) != "graphml" || !graph)
    drawing.reject("this XML is {} and holds no <graphml><graph>; export the network as GraphML", excerpt(root.name()));
  for (const pugi::xml_node child : root.children()) {
    if (tag_of(child) == "key") reader.read_key(child);
    if (tag_of(child) == "graph" && child != graph)
      drawing.refuse_at(reader.file.line_of(child), "a second graph starts here; keep one graph a file");
  }
  drawing.arrows = Arrows::declared;
  describe_graph(drawing, reader.attributes_of(graph, {}));
  reader.read_graph(graph, 1);
  drawing.require_declared();
  reader.describer.finish();
}

}  // namespace loadline::topology
