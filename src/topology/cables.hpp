#pragma once

#include "topology/names.hpp"

namespace loadline::topology {

/// "a[3]->b[7]", with the switches' port numbers, where a dump gives them. Otherwise the channel's name.
std::string cable_name(const Topology& topology, ChannelId channel);

/// Finds a channel by any name that Loadline prints for it: "a->b", "a->b#2" for the second of parallel channels, or
/// "a[3]->b[7]". A hyphen will do for the arrow, and "a[3]" alone names the cable in that port.
class CableFinder {
 public:
  explicit CableFinder(const Topology& topology) : topology_(topology), routers_(NameIndex::of_routers(topology)) {}

  /// `why_not` gets the cause and the fix if there is no such channel.
  std::optional<ChannelId> find(std::string_view name, std::string& why_not) const;

 private:
  const Topology& topology_;
  NameIndex routers_;
};

/// The first few of `ids` by name, for a message.
template <class Name>
std::string few_names(const std::vector<std::uint32_t>& ids, const Name& name) {
  constexpr std::size_t shown = 8;
  std::string names;
  for (std::size_t i = 0; i < ids.size() && i < shown; ++i) names += (i > 0 ? ", " : "") + name(ids[i]);
  return names + (ids.size() > shown ? ", ..." : "");
}

}  // namespace loadline::topology
