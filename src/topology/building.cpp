#include "topology/building.hpp"

#include <limits>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"

namespace loadline::topology {

TopologyParts sized_parts(std::string_view family, const NetworkSize& size) {
  const auto within = [&](double count, std::uint32_t limit, std::string_view what) {
    if (count <= limit) return;
    refuse("{}: {:.10g} {} are past the limit of {}; choose a smaller network", family, count, what, limit);
  };
  within(size.routers, most_routers, "routers");
  within(size.terminals, most_terminals, "terminals");
  within(size.channels, most_channels, "channels");
  // Sorting the channels takes half as much again, and the graph two words for each.
  require_memory(size.channels * (1.5 * sizeof(Channel) + 2 * sizeof(RouterId)) + size.terminals * sizeof(Terminal),
                 fmt::format("this {}", family), "choose a smaller network");
  TopologyParts parts;
  parts.routers = static_cast<RouterId>(size.routers);
  parts.channels.reserve(static_cast<std::size_t>(size.channels));
  parts.terminals.reserve(static_cast<std::size_t>(size.terminals));
  return parts;
}

std::uint32_t count_setting(const Settings& settings, std::string_view key) {
  return settings.integer(key, 1, most_routers);
}

std::uint32_t count_setting(const Settings& settings, std::string_view key, std::uint64_t otherwise) {
  return settings.given(key) ? count_setting(settings, key) : std::min<std::uint64_t>(otherwise, most_channels);
}

std::uint64_t seed_setting(const Settings& settings, std::string_view key, std::uint64_t run_seed) {
  return settings.given(key) ? settings.integer(key, 0, std::numeric_limits<std::int64_t>::max()) : run_seed;
}

std::vector<std::uint32_t> sizes_setting(const Settings& settings, std::string_view key) {
  constexpr std::size_t most_dimensions = 24;
  const std::string text = lower_case(settings.text(key));
  std::vector<std::uint32_t> sizes;
  for (const std::string_view piece : split(text, 'x')) {
    const auto size = parse_integer(trimmed(piece));
    if (!size || *size < 1 || *size > most_routers) {
      refuse("{} is '{}'; give whole numbers from 1 to the limit of {}, joined by x, such as 8x8x4",
             settings.place(key), text, most_routers);
    }
    sizes.push_back(*size);
  }
  if (sizes.size() > most_dimensions) {
    refuse("{} has {} dimensions; the limit is {}", settings.place(key), sizes.size(), most_dimensions);
  }
  return sizes;
}

void add_link(TopologyParts& parts, RouterId one, RouterId other, std::uint16_t link_class, double capacity) {
  if (parts.channels.size() % 4096 < 2) check_stop();
  parts.channels.push_back({one, other, capacity, link_class});
  parts.channels.push_back({other, one, capacity, link_class});
}

void add_terminals(TopologyParts& parts, RouterId routers, std::uint32_t each) {
  for (RouterId router = 0; router < routers; ++router) parts.terminals.insert(parts.terminals.end(), each, {router});
}

void set_levels(TopologyParts& parts, const std::vector<RouterId>& widths) {
  if (widths.size() > 1) parts.link_classes.clear();
  for (std::size_t level = 0; level < widths.size(); ++level) {
    parts.levels.insert(parts.levels.end(), widths[level], level);
    if (level > 0) parts.link_classes.push_back(fmt::format("levels {}-{}", level - 1, level));
  }
}

}  // namespace loadline::topology
