#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "core/text.hpp"
#include "loadline/topology.hpp"
#include "support/support.hpp"
#include "topology/formats/formats.hpp"
#include "topology/specs.hpp"
#include "topology/unknowns.hpp"

namespace loadline::test {

/// Each channel by its routers' names, as "a>b" or with its capacity "a>b*2", in order of name.
inline std::vector<std::string> named_channels(const Topology& network) {
  std::vector<std::string> all;
  for (const Channel& channel : network.channels()) {
    all.push_back(network.router_name(channel.from) + ">" + network.router_name(channel.to) +
                  (channel.capacity == 1 ? "" : fmt::format("*{:.4g}", channel.capacity)));
  }
  std::ranges::sort(all);
  return all;
}

/// The links as "a-b" or "a-b*2", and any channel that has no equal running back as "a>b".
inline std::string outline(const Topology& network) {
  std::vector<std::string> rest = named_channels(network);
  std::vector<std::string> shown;
  while (!rest.empty()) {
    std::string first = rest[0];
    rest.erase(rest.begin());
    const std::size_t arrow = first.find('>');
    const std::size_t star = std::min(first.find('*'), first.size());
    const std::string back =
        first.substr(arrow + 1, star - arrow - 1) + ">" + first.substr(0, arrow) + first.substr(star);
    if (const auto found = std::ranges::find(rest, back); found != rest.end()) {
      rest.erase(found);
      first[arrow] = '-';
    }
    shown.push_back(first);
  }
  return joined(shown, " ");
}

/// Each terminal as "name@router", with "*speed" unless that is 1.
inline std::string terminal_outline(const Topology& network) {
  std::vector<std::string> shown;
  for (const auto& [router, speed] : network.terminals()) {
    shown.push_back(network.terminal_name(shown.size()) + "@" + network.router_name(router) +
                    (speed == 1 ? "" : fmt::format("*{:.4g}", speed)));
  }
  return joined(shown, " ");
}

/// `keys` is empty, or such as ",p=2".
inline Topology network_in(const std::string& text, const std::string& keys = "") {
  const Scratch scratch;
  return topology::open_topology(scratch.write("input", text) + keys, 1);
}

inline bool reads_dot() {
  static const bool reads = !contains(refusal([] { network_in("graph { a -- b }"); }), "built without Graphviz");
  return reads;
}

/// Whether the text is DOT, and this build says that it cannot read that.
inline bool lacks_reader(const std::string& text) {
  return !reads_dot() && contains(refusal([&] { network_in(text); }), "built without Graphviz");
}

/// Returns what the format loses.
inline std::vector<std::string> write_topology(const Topology& network, const std::string& path,
                                               std::string_view format = {}) {
  std::vector<std::string> losses;
  write_file(path, [&](std::ostream& out) { losses = topology::print_topology(network, out, path, format); });
  return losses;
}

inline void check_links(std::initializer_list<std::string> texts, const std::string& links,
                        const std::string& keys = "") {
  for (const std::string& text : texts) {
    if (lacks_reader(text)) continue;
    INFO(text);
    std::string found;
    CHECK(refusal([&] { found = outline(network_in(text, keys)); }) == "");
    CHECK(found == links);
  }
}

/// Each text must be refused with a message that holds the words beside it.
inline void check_refused(std::initializer_list<std::pair<std::string, std::string>> cases) {
  for (const auto& one : cases) {
    if (lacks_reader(one.first)) continue;
    const std::string message = refusal([&] { network_in(one.first); });
    CHECK_MESSAGE(contains(message, one.second), one.first.substr(0, 200), " gave: ", message);
  }
}

/// Why a computation that needs this much of the network is refused, or "".
inline std::string left_open(const std::string& text, topology::Need need, const std::string& keys = "") {
  const Topology network = network_in(text, keys);
  return refusal([&] { topology::require_known(network, need); });
}

inline std::string notes_of(const Topology& network) { return joined(network.parts().notes, " "); }

/// The text as other systems and editors save it.
inline std::vector<std::string> resaved(const std::string& text) {
  const auto with_ends = [&](std::string_view end) {
    std::string changed;
    for (const char letter : text) changed += letter == '\n' ? end : std::string_view(&letter, 1);
    return changed;
  };
  return {with_ends("\r\n"), with_ends("\r"),       with_ends(" \n"),
          with_ends("\n\n"), "\xEF\xBB\xBF" + text, text.substr(0, text.size() - 1)};
}

}  // namespace loadline::test
