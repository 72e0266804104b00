// GML: nested lists of "key value", of which graph [ node [...] edge [...] ] describe the network.
#include <pugixml.hpp>

#include <algorithm>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/attributes.hpp"
#include "topology/formats/lexer.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

/// GML writes letters outside ASCII as XML does: "Z&#252;rich".
std::string without_entities(const std::string& text) {
  pugi::xml_document document;
  const bool decoded = text.find('&') != std::string::npos && text.find('<') == std::string::npos &&
                       document.load_string(("<a>" + text + "</a>").c_str());
  return decoded ? document.child_value("a") : text;
}

class GmlReader {
 public:
  GmlReader(std::string_view text, Drawing& drawing)
      : lexer_(text, drawing.options.path, {.marks = "[]"}), drawing_(drawing), describer_(drawing) {}

  void read() {
    // Whatever stands before the graph, such as its creator or a title, says nothing about the network.
    Token before;
    Token token = lexer_.next();
    for (; !(token.is('[') && lower_case(before.text) == "graph"); token = lexer_.next()) {
      if (token.kind == Token::Kind::end) drawing_.refuse_at(0, "the file has no 'graph ['; check that it is GML");
      before = token;
    }
    read_graph(token.line);
    for (token = lexer_.next(); token.kind != Token::Kind::end; token = lexer_.next()) {
      if (token.is('[') || token.is(']')) {
        drawing_.refuse_at(token.line, "the graph has already closed; keep one graph a file, and check the brackets");
      }
    }
  }

 private:
  /// Reads the list that opened on `line`; `on_list` must read any list inside it.
  template <class OnList>
  Attributes read_list(std::size_t line, const OnList& on_list) {
    Attributes attributes;
    for (Token key = next_inside(line); !key.is(']'); key = next_inside(line)) {
      const Token value = next_inside(line);
      if (key.kind != Token::Kind::word || value.is(']')) {
        drawing_.refuse_at(key.line, "{} is not a key followed by its value; correct it", excerpt(key.text));
      }
      if (value.is('[')) {
        on_list(key, attributes);
      } else {
        attributes.push_back({key.text, value.text});
      }
    }
    return attributes;
  }

  Token next_inside(std::size_t line) {
    const Token token = lexer_.next();
    if (token.kind == Token::Kind::end) {
      drawing_.refuse_at(token.line, "the file ends inside the list that opens on line {}; check that it is whole",
                         line);
    }
    return token;
  }

  /// Without recursion, so that no depth of nesting can exhaust the stack.
  void skip_list(std::size_t line) {
    for (std::size_t depth = 1; depth > 0;) {
      const Token token = next_inside(line);
      if (token.is('[')) ++depth;
      if (token.is(']')) --depth;
    }
  }

  Attributes read_record(std::size_t line) {
    return read_list(line, [&](const Token& key, const Attributes& /*before*/) { skip_list(key.line); });
  }

  static const KeyValue* find_key(const Attributes& attributes, std::string_view key) {
    const auto found =
        std::ranges::find_if(attributes, [&](const KeyValue& one) { return lower_case(one.key) == key; });
    return found == attributes.end() ? nullptr : &*found;
  }

  std::string_view required(const Attributes& attributes, std::string_view key, const Token& record) const {
    const KeyValue* found = find_key(attributes, key);
    if (found == nullptr) drawing_.refuse_at(record.line, "this {} has no {}; give it one", record.text, key);
    return found->value;
  }

  void read_node(const Token& record) {
    const Attributes attributes = read_record(record.line);
    const NodeIndex node = drawing_.declare(required(attributes, "id", record), record.line);
    describe_node(drawing_, node, attributes);
    drawing_.nodes[node].label = without_entities(drawing_.nodes[node].label);
  }

  void read_edge(const Token& record) {
    const Attributes attributes = read_record(record.line);
    const NodeIndex from = drawing_.node(required(attributes, "source", record), record.line);
    const NodeIndex to = drawing_.node(required(attributes, "target", record), record.line);
    describer_.describe(drawing_.add_edge(from, to, record.line), attributes);
  }

  void read_graph(std::size_t line) {
    const Attributes attributes = read_list(line, [&](const Token& key, const Attributes& before) {
      const std::string kind = lower_case(key.text);
      if (kind == "node" && drawing_.nodes.empty()) describe_graph(drawing_, before);
      if (kind == "node") return read_node(key);
      if (kind == "edge") return read_edge(key);
      skip_list(key.line);
    });
    const KeyValue* directed = find_key(attributes, "directed");
    for (DrawnEdge& edge : drawing_.edges) edge.arrow = directed != nullptr && directed->value == "1";
    drawing_.require_declared("node");
    describer_.finish();
  }

  Lexer lexer_;
  Drawing& drawing_;
  EdgeDescriber describer_;
};

}  // namespace

void read_gml(std::string_view text, Drawing& drawing) {
  drawing.arrows = Arrows::declared;
  GmlReader(text, drawing).read();
}

}  // namespace loadline::topology
