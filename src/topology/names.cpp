#include "topology/names.hpp"

#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline::topology {
namespace {

std::string loose_spelling(std::string_view name) { return lower_case(composed(name)); }

}  // namespace

NameIndex::NameIndex(std::vector<std::string> names) : names_(std::move(names)) {
  for (std::uint32_t id = 0; id < names_.size(); ++id) {
    const std::string_view name = names_[id];
    exact_.emplace(name, id);
    if (parse_integer(name)) {
      has_numbers_ = true;
      continue;
    }
    const auto add_loose = [&](std::string_view part) {
      loose_.try_emplace(loose_spelling(part), Fits{id}).first->second.last = id;
    };
    add_loose(name);
    if (name.find(' ') != name.npos) add_loose(name.substr(0, name.find(' ')));
    if (const auto open = name.rfind(" ("); open != name.npos && name.ends_with(')')) {
      add_loose(name.substr(open + 2, name.size() - open - 3));
    }
  }
}

NameIndex NameIndex::of_routers(const Topology& topology) {
  std::vector<std::string> names(topology.routers());
  for (RouterId id = 0; id < names.size(); ++id) names[id] = topology.router_name(id);
  return NameIndex(std::move(names));
}

NameIndex NameIndex::of_terminals(const Topology& topology) {
  std::vector<std::string> names(topology.terminals().size());
  for (TerminalId id = 0; id < names.size(); ++id) names[id] = topology.terminal_name(id);
  return NameIndex(std::move(names));
}

std::optional<std::uint32_t> NameIndex::find(std::string_view name) const {
  if (const auto found = exact_.find(std::string(name)); found != exact_.end()) return found->second;
  if (const auto number = parse_number(name)) {
    const auto found = exact_.find(fmt::format("{}", *number));
    return found == exact_.end() ? std::nullopt : std::optional(found->second);
  }
  const auto found = loose_.find(loose_spelling(name));
  if (found == loose_.end() || found->second.first != found->second.last) return std::nullopt;
  return found->second.first;
}

std::string NameIndex::why_not(std::string_view name, std::string_view noun) const {
  if (const auto found = loose_.find(loose_spelling(name));
      found != loose_.end() && found->second.first != found->second.last) {
    return fmt::format("{} could be {} or {}; give the whole name", excerpt(name), excerpt(names_[found->second.first]),
                       excerpt(names_[found->second.last]));
  }
  if (names_.empty()) return fmt::format("the network has no {}s", noun);
  return fmt::format("no {} is called {}; this network's run from {} to {}", noun, excerpt(name),
                     excerpt(names_.front()), excerpt(names_.back()));
}

}  // namespace loadline::topology
