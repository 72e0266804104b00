#include "topology/failures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "topology/building.hpp"
#include "topology/cables.hpp"
#include "topology/hosts.hpp"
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

/// The nearest whole number to `share` of them.
std::vector<std::uint32_t> drawn_share(std::vector<std::uint32_t> ids, double share, Random random) {
  if (share > 0) random.shuffle(ids);
  ids.resize(std::lround(share * ids.size()));
  return ids;
}

/// Leaves `ids` in ascending order.
void add_distinct(std::vector<std::uint32_t>& ids, const std::vector<std::uint32_t>& more) {
  ids.insert(ids.end(), more.begin(), more.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

using Found = std::optional<std::uint32_t>;

/// What a list of names joined by plus signs stands for. A name may hold a plus sign itself.
std::vector<std::uint32_t> ids_named(const Settings& settings, std::string_view key,
                                     const std::function<Found(std::string_view, std::string& why_not)>& find) {
  constexpr std::size_t most_pieces_of_a_name = 8;
  const std::string list = settings.text(key);
  const std::vector<std::string_view> pieces = split(list, '+');
  std::vector<std::uint32_t> ids;
  for (std::size_t next = 0; next < pieces.size();) {
    check_stop();
    std::string name(pieces[next++]);
    std::string why_not;
    Found id = find(trimmed(name), why_not);
    for (std::size_t used = 1; !id && next < pieces.size() && used < most_pieces_of_a_name; ++used) {
      std::string ignored;
      id = find(trimmed(name.append("+").append(pieces[next++])), ignored);
    }
    if (!id) refuse("{}: {}", settings.place(key), why_not);
    ids.push_back(*id);
  }
  return ids;
}

/// What can fail: the links between routers, and after them the hosts' own cables.
class Cables {
 public:
  explicit Cables(const Topology& topology)
      : topology_(topology), ports_(topology.by_port()), hosts_(topology.parts()), links_(links_of(topology)) {}

  const HostPorts& hosts() const { return hosts_; }
  std::string name(std::uint32_t cable) const {
    return cable < links_.size() ? cable_name(topology_, links_[cable].forth)
                                 : ports_.terminal_name(cable - links_.size());
  }
  void fail(std::uint32_t cable, std::vector<bool>& channels, std::vector<TerminalId>& ports) const {
    if (cable >= links_.size()) return ports.push_back(cable - links_.size());
    channels[links_[cable].forth] = true;
    if (links_[cable].back != no_channel) channels[links_[cable].back] = true;
  }

  /// Those of the classes that `fail-class` lists. Without that key, all but the hosts' own.
  std::vector<std::uint32_t> of_classes(const Settings& settings) const {
    std::vector<std::string> classes = topology_.parts().link_classes;
    for (std::string& name : classes) name = class_key(name);
    const auto number_of = [&](const std::string& name) -> std::size_t {
      if (std::ranges::count(classes, name) == 0) classes.push_back(name);
      return std::ranges::find(classes, name) - classes.begin();
    };
    const std::size_t host = number_of("host");
    const std::size_t scale_up = hosts_.nodes() > 0 ? number_of("scale-up") : host;
    std::vector<bool> wanted(classes.size(), !settings.given("fail-class"));
    wanted[host] = wanted[scale_up] = false;
    const std::string list = settings.optional_text("fail-class");
    for (const std::string_view name : list.empty() ? std::vector<std::string_view>() : split(list, '+')) {
      const auto found = std::ranges::find(classes, class_key(name));
      if (found == classes.end()) refuse("{}: {}", settings.place("fail-class"), unknown_name("class", name, classes));
      wanted[found - classes.begin()] = true;
    }
    std::vector<std::uint32_t> cables;
    for (std::uint32_t link = 0; link < links_.size(); ++link) {
      if (wanted[topology_.channels()[links_[link].forth].link_class]) cables.push_back(link);
    }
    // Where hosts are routers, their cables are among the links.
    const bool hosts_forward = host < topology_.parts().link_classes.size();
    for (TerminalId port = 0; port < hosts_.all().size() && !hosts_forward; ++port) {
      if (wanted[hosts_.is_scale_up(hosts_.port(port).router) ? scale_up : host])
        cables.push_back(links_.size() + port);
    }
    return cables;
  }

  /// Those that `remove-links` lists.
  std::vector<std::uint32_t> named(const Settings& settings) const {
    const CableFinder finder(topology_);
    const NameIndex ports = NameIndex::of_terminals(ports_);
    return ids_named(settings, "remove-links", [&](std::string_view name, std::string& why_not) -> Found {
      if (const auto id = finder.find(name, why_not)) {
        return std::ranges::find_if(links_, [&](Link link) { return link.forth == id || link.back == id; }) -
               links_.begin();
      }
      const Found port = ports.has_numbers() ? std::nullopt : ports.find(name);
      return port ? Found(links_.size() + *port) : std::nullopt;
    });
  }

 private:
  /// "levels 0-1" can be written "levels-0-1", which needs no quotes.
  static std::string class_key(std::string_view name) {
    std::string key = lower_case(trimmed(name));
    std::ranges::replace(key, ' ', '-');
    return key;
  }

  const Topology& topology_;
  Topology ports_;
  HostPorts hosts_;
  std::vector<Link> links_;
};

std::vector<RouterId> routers_named(const Topology& topology, const Settings& settings) {
  const NameIndex routers = NameIndex::of_routers(topology);
  return ids_named(settings, "remove-routers", [&](std::string_view name, std::string& why_not) {
    const Found router = routers.find(name);
    if (!router) why_not = routers.why_not(name, "router");
    return router;
  });
}

Topology without(const Topology& intact, const std::vector<bool>& failed, const std::vector<TerminalId>& ports,
                 const std::vector<std::string>& notes) {
  TopologyParts parts = intact.parts();
  parts.notes.insert(parts.notes.end(), notes.begin(), notes.end());
  add_distinct(parts.failed_ports, ports);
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

}  // namespace

const Topology& undamaged(const Topology& topology) {
  const Topology* stage = &topology;
  while (stage->parts().intact) stage = stage->parts().intact.get();
  return *stage;
}

std::vector<ChannelId> surviving_ids(const Topology& damaged) {
  std::vector<ChannelId> ids(undamaged(damaged).channels().size(), no_channel);
  for (ChannelId channel = 0; channel < damaged.channels().size(); ++channel) {
    ChannelId original = channel;
    for (const Topology* stage = &damaged; stage->parts().intact; stage = stage->parts().intact.get()) {
      original = stage->parts().intact_ids[original];
    }
    ids[original] = channel;
  }
  return ids;
}

Topology without_channels(const Topology& intact, const std::vector<bool>& failed,
                          const std::vector<std::string>& notes) {
  return without(intact, failed, {}, notes);
}

std::vector<Parameter> failure_parameters() {
  return {
      {"fail-links", "SHARE", "fail this share of the links at random, such as 0.02 or 2%"},
      {"fail-class", "A+...",
       "the classes of link that fail-links draws from, such as global, levels-1-2, host or scale-up; all but the "
       "hosts' own cables unless given"},
      {"fail-routers", "SHARE", "fail this share of the routers at random"},
      {"fail-seed", "N", "seeds the random failures; the run's seed unless given"},
      {"remove-links", "A-B+...",
       "fail these links, named as results name them; A-B#2 is the second of parallel links"},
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
  if (settings.given("fail-class") && !settings.given("fail-links")) {
    refuse("{} says which links may fail; give their share too, as in fail-links=1%", settings.place("fail-class"));
  }
  if (!fails_links && !fails_routers) return intact;

  constexpr std::uint64_t link_stream = 0xfa11;
  constexpr std::uint64_t router_stream = 0xfa12;
  const Cables cables(intact);
  std::vector<bool> failed(intact.channels().size());
  std::vector<TerminalId> failed_ports;
  std::vector<std::string> notes;
  if (fails_links) {
    const std::vector<std::uint32_t> candidates = cables.of_classes(settings);
    auto chosen = drawn_share(candidates, link_share, Random(seed, link_stream));
    add_distinct(chosen, settings.given("remove-links") ? cables.named(settings) : std::vector<std::uint32_t>());
    for (const std::uint32_t cable : chosen) cables.fail(cable, failed, failed_ports);
    const std::string names = few_names(chosen, [&](std::uint32_t cable) { return cables.name(cable); });
    notes.push_back(fmt::format("{} of {} links failed: {}", chosen.size(), candidates.size(),
                                chosen.empty() ? "the share rounds to none." : names));
  }
  if (fails_routers) {
    std::vector<RouterId> candidates;
    for (RouterId router = 0; router < intact.routers(); ++router) {
      if (!cables.hosts().is_scale_up(router)) candidates.push_back(router);
    }
    auto chosen = drawn_share(candidates, router_share, Random(seed, router_stream));
    add_distinct(chosen, settings.given("remove-routers") ? routers_named(intact, settings) : std::vector<RouterId>());
    const auto is_dead = [&](RouterId router) { return std::ranges::binary_search(chosen, router); };
    for (ChannelId id = 0; id < failed.size(); ++id) {
      if (is_dead(intact.channels()[id].from) || is_dead(intact.channels()[id].to)) failed[id] = true;
    }
    const std::span<const Port> ports = cables.hosts().all();
    for (TerminalId id = 0; id < ports.size() && intact.has_extra_ports(); ++id) {
      if (is_dead(ports[id].router)) failed_ports.push_back(id);
    }
    const std::string names = few_names(chosen, [&](RouterId router) { return intact.router_name(router); });
    notes.push_back(fmt::format("{} of {} routers failed, and {} {} with them: {}", chosen.size(), candidates.size(),
                                std::ranges::count_if(ports, is_dead, &Port::router),
                                intact.has_extra_ports() ? "hosts' ports" : "terminals",
                                chosen.empty() ? "the share rounds to none." : names));
  }
  return without(intact, failed, failed_ports, notes);
}

}  // namespace loadline::topology
