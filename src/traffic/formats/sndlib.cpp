// SNDlib's demands: "id ( source target ) routing_unit value max_path_length" in a DEMANDS section, or the same in XML.
#include <cmath>

#include "topology/formats/xml.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {

ListedTraffic read_sndlib(std::string_view text, const std::string& path) {
  ListedTraffic listed;
  const auto add = [&](std::string_view source, std::string_view target, std::string_view unit, std::string_view value,
                       std::size_t line) {
    const double each = parse_number(unit).value_or(-1);
    const double units = parse_number(value).value_or(-1);
    if (source.empty() || target.empty()) refuse("{}:{}: the demand lacks its source or target; give both", path, line);
    if (each <= 0 || units < 0 || !std::isfinite(each * units))
      refuse("{}:{}: the demand is {} units of {}; give 0 or more, of a unit above 0", path, line, excerpt(value),
             excerpt(unit));
    listed.rates.push_back({listed.end_named(source, line), listed.end_named(target, line), each * units});
  };
  if (trimmed(text).starts_with('<')) {
    topology::XmlFile file(text, path);
    if (!file.root().child("demands"))
      refuse("{}: this XML has no <demands>; give an SNDlib network with its demands", path);
    for (const pugi::xml_node demand : file.root().child("demands").children("demand")) {
      add(demand.child_value("source"), demand.child_value("target"), demand.child("routingUnit").text().as_string("1"),
          demand.child_value("demandValue"), file.line_of(demand));
    }
  } else {
    Lines lines(text);
    const auto next_line = [&] {
      if (!lines.next())
        refuse("{}: there is no whole section 'DEMANDS ( ... )'; give an SNDlib network with its demands", path);
      return trimmed(lines.text().substr(0, lines.text().find('#')));
    };
    while (!R"(demands\s*\()"_re.match(next_line())) continue;
    for (std::string_view line; !(line = next_line()).starts_with(')');) {
      if (line.empty()) continue;
      const Match demand = R"([^\s(]+\s*\(\s*(\S+)\s+([^\s)]+)\s*\)\s*(\S+)\s+(\S+)\s+\S+)"_re.match(line);
      if (!demand)
        refuse("{}:{}: this is no demand; write 'id ( source target ) routing_unit value max_path_length'", path,
               lines.number());
      add(demand[1], demand[2], demand[3], demand[4], lines.number());
    }
  }
  // Bare numbers would otherwise be taken for terminals.
  listed.level = Seat::router;
  listed.states_level =
      std::ranges::all_of(listed.ends, [](const auto& end) { return parse_integer(end.text).has_value(); });
  listed.notes.push_back(fmt::format(
      "Read as {} of SNDlib, each from its source to its target; for an undirected model, give both-ways=true.",
      counted(listed.rates.size(), "demand")));
  return listed;
}

}  // namespace loadline::traffic
