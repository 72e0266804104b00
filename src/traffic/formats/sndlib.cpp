// SNDlib's demands: "id ( source target ) routing_unit value max_path_length" in a DEMANDS section, or the same in XML.
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <pugixml.hpp>

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

bool is_xml(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  return start != text.npos && text[start] == '<' && text.find("</") != text.npos;
}

class Demands {
 public:
  explicit Demands(std::string path) : path_(std::move(path)) {}

  ListedTraffic read_native(std::string_view text) {
    std::string spaced(text);
    boost::replace_all(spaced, "(", " ( ");
    boost::replace_all(spaced, ")", " ) ");
    bool inside = false;
    for (Lines lines(spaced); lines.next();) {
      const auto cells = words(lines.text().substr(0, lines.text().find('#')));
      if (cells.empty()) continue;
      if (!inside) {
        inside = cells.size() == 2 && lower_case(cells[0]) == "demands" && cells[1] == "(";
      } else if (cells[0] == ")") {
        return finish();
      } else if (cells.size() == 8 && cells[1] == "(" && cells[4] == ")") {
        add(cells[2], cells[3], cells[5], cells[6], lines.number());
      } else {
        refuse("{}:{}: this is no demand; write 'id ( source target ) routing_unit value max_path_length'", path_,
               lines.number());
      }
    }
    refuse("{}: there is no whole section 'DEMANDS ( ... )'; give an SNDlib network with its demands", path_);
  }

  ListedTraffic read_xml(std::string_view text) {
    std::size_t line = 1;
    std::size_t counted_to = 0;
    const auto line_at = [&](std::size_t offset) {
      for (; counted_to < std::min(offset, text.size()); ++counted_to) line += text[counted_to] == '\n' ? 1 : 0;
      return line;
    };
    pugi::xml_document document;
    const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata);
    if (parsed.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!parsed) {
      refuse("{}:{}: the XML is broken ({}); correct it, or check that the file is whole", path_,
             line_at(parsed.offset), parsed.description());
    }
    const pugi::xml_node demands = document.document_element().child("demands");
    if (!demands) refuse("{}: this XML has no <demands>; give an SNDlib network with its demands", path_);
    for (const pugi::xml_node demand : demands.children("demand")) {
      add(demand.child_value("source"), demand.child_value("target"), demand.child("routingUnit").text().as_string("1"),
          demand.child_value("demandValue"), line_at(demand.offset_debug()));
    }
    return finish();
  }

 private:
  void add(std::string_view source, std::string_view target, std::string_view unit, std::string_view value,
           std::size_t line) {
    const double each = parse_number(unit).value_or(-1);
    const double units = parse_number(value).value_or(-1);
    if (source.empty() || target.empty())
      refuse("{}:{}: the demand lacks its source or target; give both", path_, line);
    if (each <= 0 || units < 0 || !std::isfinite(each * units)) {
      refuse("{}:{}: the demand is {} units of {}; give 0 or more, of a unit above 0", path_, line, excerpt(value),
             excerpt(unit));
    }
    listed_.entries.push_back({ends_.of(source, line), ends_.of(target, line), each * units});
  }

  ListedTraffic finish() {
    // Bare numbers would otherwise be taken for terminals.
    if (std::ranges::all_of(listed_.ends, [](const auto& end) { return parse_integer(end.text).has_value(); })) {
      listed_.level = TrafficMatrix::Level::router;
    }
    listed_.notes.push_back(fmt::format(
        "Read as {} of SNDlib, each from its source to its target; for an undirected model, give both-ways=true.",
        counted(listed_.entries.size(), "demand")));
    return std::move(listed_);
  }

  std::string path_;
  ListedTraffic listed_;
  EndIndex ends_{listed_};
};

}  // namespace

bool is_sndlib(std::string_view text) {
  return text.find("?SNDlib native format") != text.npos || text.find("\nDEMANDS (") != text.npos ||
         text.starts_with("DEMANDS (") || is_xml(text);
}

ListedTraffic read_sndlib(std::string_view text, const std::string& path) {
  return is_xml(text) ? Demands(path).read_xml(text) : Demands(path).read_native(text);
}

}  // namespace loadline::traffic
