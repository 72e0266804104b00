// The headers of NetBench's edge lists.
#include "topology/formats/lists.hpp"

namespace loadline::topology {
namespace {

/// Which nodes are in "incl_range(FIRST,LAST)" or "set(A,B,...)".
std::vector<bool> members(const NetBenchHeaders& headers, const std::string& key, const Drawing& drawing) {
  std::vector<bool> is_member(drawing.nodes.size());
  if (!headers.contains(key)) return is_member;
  const auto& [text, line] = headers.at(key);
  const Match set = R"(incl_range\( *(\d{1,9}) *, *(\d{1,9}) *\)|set\(([\d, ]*)\))"_re.match(text);
  if (!set)
    drawing.refuse_at(line, "{} is no set of nodes; write incl_range(FIRST,LAST) or set(A,B,...)", excerpt(text));
  const auto add = [&, at = line](std::string_view id) {
    const auto node = drawing.find(id);
    if (!node) drawing.refuse_at(at, "no link names the node {}; check that the file is whole", excerpt(id));
    is_member[*node] = true;
  };
  for (const Match& id : R"(\d+)"_re.search_all(set[3])) add(id[0]);
  for (auto id = parse_integer(set[1]).value_or(0); id <= parse_integer(set[2]); ++id) add(std::to_string(id));
  return is_member;
}

}  // namespace

NetBenchHeaders netbench_headers(std::string_view text, Drawing& drawing) {
  NetBenchHeaders headers;
  if (text.find('=') == text.npos) return headers;
  drawing.read_lines(text, [&](std::string_view line) {
    const Match header = R"((\|[ve]\||tors|servers|switches)\s*=([^#]*).*)"_re.match(line);
    if (header && !headers.try_emplace(lower_case(header[1]), trimmed(header[2]), drawing.line).second)
      drawing.reject("{} is given twice; keep one", excerpt(header[1]));
  });
  return headers;
}

void apply_netbench(const NetBenchHeaders& headers, Drawing& drawing) {
  for (const auto& [key, found, noun] :
       {std::tuple("|e|", std::ssize(drawing.edges), "edges"), {"|v|", std::ssize(drawing.nodes), "nodes"}}) {
    if (!headers.contains(key)) continue;
    const auto& [stated, line] = headers.at(key);
    if (parse_integer(stated) != found)
      drawing.refuse_at(line, "the header states {} {} and the file has {}; check that it is whole", excerpt(stated),
                        noun, found);
  }
  const auto is_tor = members(headers, "tors", drawing);
  const auto is_server = members(headers, "servers", drawing);
  const bool has_servers = std::ranges::count(is_server, true) > 0;
  const bool has_tors = std::ranges::count(is_tor, true) > 0;
  if (!has_servers && !has_tors) return;
  // Servers that are their own top-of-rack switches stand for p terminals each.
  for (NodeIndex id = 0; DrawnNode & node : drawing.nodes) {
    node.host = has_tors && is_server[id] && !is_tor[id];
    node.takes_p = !node.host && (has_servers ? is_server : is_tor)[id];
    node.terminals = 0;
    ++id;
  }
  drawing.note("Only NetBench's {} carry traffic.", has_servers ? "Servers" : "ToRs");
}

}  // namespace loadline::topology
