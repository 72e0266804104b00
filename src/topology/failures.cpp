#include "topology/failures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"
#include "topology/links.hpp"

namespace loadline::topology {
namespace {

/// The share that `key` gives, as 0.02 or 2%.
double failed_share(const Settings& settings, const std::string& key) {
  if (!settings.given(key)) return 0;
  const std::string text = settings.text(key);
  const bool percent = text.ends_with('%');
  const double share = parse_number(text.substr(0, text.size() - (percent ? 1 : 0))).value_or(-1) / (percent ? 100 : 1);
  if (share < 0 || share >= 1) {
    refuse("{} is '{}'; give a share from 0 to below 1, such as 0.02 or 2%, or give names to remove{}",
           settings.place(key), text, key.substr(key.find('-')));
  }
  return share;
}

/// The nearest whole number to `share` of 0 .. count - 1.
std::vector<std::uint32_t> drawn_share(std::uint32_t count, double share, Random random) {
  std::vector<std::uint32_t> drawn(share > 0 ? count : 0);
  std::iota(drawn.begin(), drawn.end(), 0);
  random.shuffle(drawn);
  drawn.resize(std::lround(share * count));
  return drawn;
}

/// The first few of `ids` by name.
template <class Name>
std::string few_names(const std::vector<std::uint32_t>& ids, const Name& name) {
  constexpr std::size_t shown = 8;
  std::vector<std::string> names(std::min(ids.size(), shown));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = name(ids[i]);
  return joined(names) + (ids.size() > shown ? ", ..." : "");
}

/// Finds the routers and links that a user names.
class NameFinder {
 public:
  NameFinder(const Topology& topology, std::string place) : topology_(topology), place_(std::move(place)) {
    for (RouterId router = 0; router < topology.routers(); ++router) {
      check_stop();
      ids_.emplace(topology.router_name(router), router);
    }
  }

  RouterId router(std::string_view name) const {
    const auto found = ids_.find(std::string(name));
    if (found == ids_.end()) refuse("{}: no router is called '{}'; {}", place_, name, known_names());
    return found->second;
  }

  /// "A-B" or "A->B", and "A-B#2" for the second of parallel links. Names may hold hyphens themselves.
  ChannelId channel(std::string_view name) const {
    const std::size_t hash = name.rfind('#');
    const auto twin = hash == std::string_view::npos ? std::nullopt : parse_integer(name.substr(hash + 1));
    const auto [from, to] = ends(twin ? name.substr(0, hash) : name);
    std::int64_t seen = 0;
    for (const ChannelId id : topology_.channels_from(from)) {
      if (topology_.channels()[id].to == to && ++seen == twin.value_or(1)) return id;
    }
    const auto leaving = topology_.channels_from(from);
    refuse("{}: there is no link '{}'; router {} has {}", place_, name, topology_.router_name(from),
           few_names({leaving.begin(), leaving.end()}, [&](ChannelId id) { return topology_.channel_name(id); }));
  }

 private:
  std::string known_names() const {
    return fmt::format("the routers run from '{}' to '{}'", topology_.router_name(0),
                       topology_.router_name(topology_.routers() - 1));
  }

  std::pair<RouterId, RouterId> ends(std::string_view name) const {
    std::vector<std::pair<RouterId, RouterId>> readings;
    for (auto dash = name.find('-'); dash != std::string_view::npos; dash = name.find('-', dash + 1)) {
      const auto from = ids_.find(std::string(name.substr(0, dash)));
      const auto to = ids_.find(std::string(name.substr(dash + (name.substr(dash).starts_with("->") ? 2 : 1))));
      if (from != ids_.end() && to != ids_.end()) readings.emplace_back(from->second, to->second);
    }
    if (readings.empty()) refuse("{}: '{}' is not two routers joined by '-'; {}", place_, name, known_names());
    if (readings.size() > 1) refuse("{}: '{}' can be split in two ways; join the routers by '->'", place_, name);
    return readings[0];
  }

  const Topology& topology_;
  std::string place_;
  std::unordered_map<std::string, RouterId> ids_;
};

/// Adds what `key` names to `ids`, and leaves each once, in order.
void add_named(std::vector<std::uint32_t>& ids, const Topology& topology, const Settings& settings,
               std::string_view key, const std::function<std::uint32_t(const NameFinder&, std::string_view)>& find) {
  if (settings.given(key)) {
    const NameFinder finder(topology, settings.place(key));
    const std::string list = settings.text(key);
    for (const std::string_view name : split(list, '+')) {
      check_stop();
      ids.push_back(find(finder, trimmed(name)));
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace

Topology without_channels(const Topology& intact, const std::vector<bool>& failed,
                          const std::vector<std::string>& notes) {
  TopologyParts parts = intact.parts();
  parts.notes.insert(parts.notes.end(), notes.begin(), notes.end());
  if (std::ranges::find(failed, true) == failed.end()) return Topology(std::move(parts));
  parts.channels.clear();
  parts.intact_ids.clear();
  for (ChannelId id = 0; id < failed.size(); ++id) {
    if (failed[id]) continue;
    parts.channels.push_back(intact.channels()[id]);
    parts.intact_ids.push_back(id);
  }
  parts.intact = std::make_shared<Topology>(intact);
  return Topology(std::move(parts));
}

std::vector<Parameter> failure_parameters() {
  return {
      {"fail-links", "SHARE", "fail this share of the links at random, such as 0.02 or 2%"},
      {"fail-routers", "SHARE", "fail this share of the routers at random"},
      {"fail-seed", "N", "seeds the random failures; the run's seed unless given"},
      {"remove-links", "A-B+...", "fail these links; A-B#2 is the second of parallel links"},
      {"remove-routers", "A+...", "fail these routers"},
  };
}

bool failures_use_seed(const Settings& settings) {
  return !settings.given("fail-seed") &&
         failed_share(settings, "fail-links") + failed_share(settings, "fail-routers") > 0;
}

Topology with_failures(const Topology& intact, const Settings& settings, std::uint64_t seed) {
  const double link_share = failed_share(settings, "fail-links");
  const double router_share = failed_share(settings, "fail-routers");
  const bool fails_links = link_share > 0 || settings.given("remove-links");
  const bool fails_routers = router_share > 0 || settings.given("remove-routers");
  seed = seed_setting(settings, "fail-seed", seed);
  if (!fails_links && !fails_routers) return intact;

  constexpr std::uint64_t link_stream = 0xfa11;
  constexpr std::uint64_t router_stream = 0xfa12;
  std::vector<bool> failed(intact.channels().size());
  std::vector<std::string> notes;
  if (fails_links) {
    const std::vector<Link> links = links_of(intact);
    auto chosen = drawn_share(links.size(), link_share, Random(seed, link_stream));
    add_named(chosen, intact, settings, "remove-links", [&](const NameFinder& finder, std::string_view name) {
      const ChannelId id = finder.channel(name);
      return std::ranges::find_if(links, [&](Link link) { return link.forth == id || link.back == id; }) -
             links.begin();
    });
    for (const std::uint32_t link : chosen) {
      failed[links[link].forth] = true;
      if (links[link].back != no_channel) failed[links[link].back] = true;
    }
    const std::string names = few_names(chosen, [&](std::uint32_t i) { return intact.channel_name(links[i].forth); });
    notes.push_back(fmt::format("{} of {} links failed: {}", chosen.size(), links.size(),
                                chosen.empty() ? "the share rounds to none." : names));
  }
  if (fails_routers) {
    auto chosen = drawn_share(intact.routers(), router_share, Random(seed, router_stream));
    add_named(chosen, intact, settings, "remove-routers", &NameFinder::router);
    const auto is_dead = [&](RouterId router) { return std::ranges::binary_search(chosen, router); };
    for (ChannelId id = 0; id < failed.size(); ++id) {
      if (is_dead(intact.channels()[id].from) || is_dead(intact.channels()[id].to)) failed[id] = true;
    }
    const std::string names = few_names(chosen, [&](RouterId router) { return intact.router_name(router); });
    notes.push_back(fmt::format("{} of {} routers failed, and {} terminals with them: {}", chosen.size(),
                                intact.routers(), std::ranges::count_if(intact.terminals(), is_dead, &Terminal::router),
                                chosen.empty() ? "the share rounds to none." : names));
  }
  return without_channels(intact, failed, notes);
}

}  // namespace loadline::topology
