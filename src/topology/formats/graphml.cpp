// pugixml skips a document type declaration, so no entity is ever fetched or expanded.
#include <pugixml.hpp>

#include <algorithm>
#include <unordered_map>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

constexpr std::size_t most_default_values = 256;
constexpr int deepest_graph = 100;

/// An element's name in lower case, without its namespace prefix.
std::string tag_of(pugi::xml_node element) {
  const std::string_view name = element.name();
  return lower_case(name.substr(name.find(':') + 1));
}

pugi::xml_node child_tagged(pugi::xml_node parent, std::string_view tag) {
  return parent.find_child([&](pugi::xml_node child) { return tag_of(child) == tag; });
}

class GraphmlReader {
 public:
  GraphmlReader(std::string_view text, Drawing& drawing) : text_(text), drawing_(drawing), describer_(drawing) {}

  void read() {
    pugi::xml_document document;
    // Text that was decoded no longer has the encoding that its first line declares.
    const auto encoding = drawing_.options.encoding.empty() ? pugi::encoding_auto : pugi::encoding_utf8;
    if (const auto parsed = document.load_buffer(text_.data(), text_.size(), pugi::parse_default, encoding); !parsed) {
      if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
      drawing_.refuse_at(line_at(parsed.offset), "the XML is broken ({}); correct it, or check that the file is whole",
                         parsed.description());
    }
    const pugi::xml_node root = document.document_element();
    const pugi::xml_node graph = child_tagged(root, "graph");
    if (tag_of(root) != "graphml" || !graph) {
      drawing_.refuse_at(0, "this XML is {} and holds no <graphml><graph>; export the network as GraphML",
                         excerpt(root.name()));
    }
    for (const pugi::xml_node child : root.children()) {
      if (tag_of(child) == "key") read_key(child);
      if (tag_of(child) == "graph" && child != graph) {
        drawing_.refuse_at(line_of(child), "a second graph starts here; keep one graph a file");
      }
    }
    describe_graph(drawing_, attributes_of(graph, {}));
    read_graph(graph, 1);
    drawing_.require_declared("node");
    describer_.finish();
  }

 private:
  /// Elements are visited in order, so counting on from the last one takes linear time in all.
  std::size_t line_at(std::ptrdiff_t offset) {
    const std::size_t end = std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(text_));
    if (end > counted_to_) line_ += std::count(text_.begin() + counted_to_, text_.begin() + end, '\n');
    counted_to_ = std::max(counted_to_, end);
    return line_;
  }
  std::size_t line_of(pugi::xml_node element) { return line_at(element.offset_debug()); }

  void read_key(pugi::xml_node key) {
    const std::string_view id = key.attribute("id").value();
    const std::string_view name = key.attribute("attr.name").as_string(id.data());
    key_names_[id] = name;
    const std::string_view fallback = child_tagged(key, "default").text().get();
    const std::string_view owner = key.attribute("for").as_string("all");
    if (fallback.empty()) return;
    if (owner == "node" || owner == "all") node_defaults_.push_back({name, fallback});
    if (owner == "edge" || owner == "all") edge_defaults_.push_back({name, fallback});
    if (node_defaults_.size() + edge_defaults_.size() > most_default_values) {
      drawing_.refuse_at(line_of(key), "the keys are past the limit of {} defaults; remove some", most_default_values);
    }
  }

  Attributes attributes_of(pugi::xml_node element, Attributes attributes) const {
    for (const pugi::xml_node data : element.children()) {
      if (tag_of(data) != "data") continue;
      const std::string_view key = data.attribute("key").value();
      const auto name = key_names_.find(key);
      attributes.push_back({name == key_names_.end() ? key : name->second, data.text().get()});
      // yEd keeps a node's name inside its drawing.
      const pugi::xml_node label = child_tagged(data.first_child(), "nodelabel");
      if (label) attributes.push_back({"label", label.text().get()});
    }
    return attributes;
  }

  void read_edge(pugi::xml_node element, bool directed) {
    const std::size_t line = line_of(element);
    if (!element.attribute("source") || !element.attribute("target")) {
      drawing_.refuse_at(line, "this edge lacks its source or its target; give both");
    }
    const NodeIndex from = drawing_.node(element.attribute("source").value(), line);
    DrawnEdge& edge = drawing_.add_edge(from, drawing_.node(element.attribute("target").value(), line), line);
    edge.arrow = element.attribute("directed").as_bool(directed);
    describer_.describe(edge, attributes_of(element, edge_defaults_));
  }

  void read_graph(pugi::xml_node graph, int depth) {
    if (depth > deepest_graph) {
      drawing_.refuse_at(line_of(graph), "graphs are nested past the limit of {}; flatten them", deepest_graph);
    }
    const bool directed = std::string_view(graph.attribute("edgedefault").value()) == "directed";
    for (const pugi::xml_node child : graph.children()) {
      const std::string tag = tag_of(child);
      if (tag == "hyperedge") drawing_.refuse_at(line_of(child), "a hyperedge is not a link; draw it as a router");
      if (tag == "edge") read_edge(child, directed);
      if (tag != "node") continue;
      // A node that holds a graph is a frame round a rack or a pod, not a router.
      if (const pugi::xml_node inner = child_tagged(child, "graph")) {
        read_graph(inner, depth + 1);
      } else {
        const NodeIndex node = drawing_.declare(child.attribute("id").value(), line_of(child));
        describe_node(drawing_, node, attributes_of(child, node_defaults_));
      }
    }
  }

  std::string_view text_;
  Drawing& drawing_;
  EdgeDescriber describer_;
  std::unordered_map<std::string_view, std::string_view> key_names_;
  Attributes node_defaults_;
  Attributes edge_defaults_;
  std::size_t counted_to_ = 0;
  std::size_t line_ = 1;
};

}  // namespace

void read_graphml(std::string_view text, Drawing& drawing) {
  drawing.arrows = Arrows::declared;
  GraphmlReader(text, drawing).read();
}

}  // namespace loadline::topology
