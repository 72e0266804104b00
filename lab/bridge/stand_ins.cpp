// ICU, muParser and pugixml do not come built for WebAssembly. These replace the functions that call them.
#include <cstdlib>
#include <memory>
#include <utility>

#include "bridge/host.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "report/json.hpp"
#include "routing/algorithms/cost.hpp"
#include "topology/formats/readers.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::routing {

Cost expression_cost(const std::string& /*text*/) {
  refuse(
      "cost: the lab does not evaluate expressions; choose a named rule such as ugal-l-vch, or run `loadline "
      "simulate`");
}

}  // namespace loadline::routing

namespace loadline {
namespace {

/// Null if the browser could not do it.
Json served(const Json& call) {
  const std::string request = call.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::shared_ptr<char> reply(lab::host.serve(request.c_str()), std::free);
  return Json::parse(reply.get());
}

}  // namespace

std::string decoded(std::string bytes, const std::string& encoding) {
  constexpr std::pair<std::string_view, const char*> marks[] = {
      {"\xef\xbb\xbf", "utf-8"}, {"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"}};
  std::string label = encoding;
  for (const auto& [mark, name] : marks) label = bytes.starts_with(mark) ? name : label;
  if (label.empty()) return bytes;
  const Json text = served({"decode", std::vector<std::uint8_t>(bytes.begin(), bytes.end()), label});
  if (text.is_null())
    refuse("encoding={} is not known; give a name such as windows-1252, gbk, shift_jis or utf-16le", encoding);
  return text.get<std::string>();
}

std::string composed(std::string_view name) { return served(Json::array({"compose", name})).get<std::string>(); }

}  // namespace loadline

namespace loadline::topology {

void read_graphml(std::string_view /*text*/, Drawing& drawing) {
  drawing.reject("the lab reads neither GraphML nor GML; convert it with `loadline topology FILE --out F.edges`");
}

void read_gml(std::string_view text, Drawing& drawing) { read_graphml(text, drawing); }

}  // namespace loadline::topology

namespace loadline::traffic {

ListedTraffic read_sndlib(std::string_view /*text*/, const std::string& path) {
  refuse("{}: the lab does not read SNDlib; convert it with `loadline traffic NETWORK --traffic FILE --out F.csv`",
         path);
}

}  // namespace loadline::traffic
