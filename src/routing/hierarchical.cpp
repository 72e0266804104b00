#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/grouped.hpp"
#include "routing/minimal_sets.hpp"

namespace loadline::routing {
namespace {

class Hierarchical final : public NumberedPaths {
 public:
  explicit Hierarchical(const Topology& topology)
      : NumberedPaths(topology), size_(topology.parts().group_size), groups_(copy_routers_ / size_) {
    const std::size_t needed = std::size_t{copy_routers_} * (size_ - 1) + std::size_t{groups_} * (groups_ - 1);
    if (copy_routers_ % size_ != 0 || topology.channels().size() < needed || !index_locals(topology) ||
        !index_globals(topology)) {
      refuse(
          "{}: hierarchical paths need groups that are cliques, and a link between every two groups; use "
          "‹minimal=shortest›",
          topology.parts().name);
    }
  }

  Traits traits() const override { return {.form = form_if_alone(Traits::Form::hierarchical), .quick_to_list = true}; }

  [[gnu::flatten]] void sample(RouterId source, RouterId destination, Random& random, Path& path) const override {
    const auto links = between(source / size_, destination / size_);
    if (links.empty()) return append_local(source, destination, path);
    append_through(source, links[links.size() == 1 ? 0 : random.below(links.size())], destination, path);
  }

  std::uint32_t numbers(RouterId source, RouterId destination) const override {
    if (!share_a_copy(source, destination)) return source == destination ? 1 : 0;
    return std::max<std::size_t>(1, between(source / size_, destination / size_).size());
  }

  void append(RouterId source, RouterId destination, std::uint32_t number, Path& path) const override {
    const auto links = between(source / size_, destination / size_);
    if (links.empty()) return append_local(source, destination, path);
    append_through(source, links[number], destination, path);
  }

  void toward(RouterId destination, PathDag& dag) const override {
    dag.states = routers_;
    dag.arcs.clear();
    if (!share_a_copy(destination, destination)) return;
    const std::uint32_t home = destination / size_;
    add_funnel(home, destination, dag);
    for (std::uint32_t first = home / groups_ * groups_, group = first; group < first + groups_; ++group) {
      if (group == home) continue;
      const auto links = between(group, home);
      if (links.front().from == links.back().from) {
        add_exits(links.front().from, links, links.size(), dag);
        add_funnel(group, links.front().from, dag);
      } else {
        add_choice_of_gateways(group, links, dag);
      }
    }
  }

  std::uint32_t longest() const override { return (groups_ > 1 ? 1 : 0) + (size_ > 1 ? std::min(groups_, 2U) : 0); }

 private:
  struct Global {
    RouterId from;
    RouterId to;
    ChannelId channel;
  };
  using Globals = std::span<const Global>;

  // For groups of one copy.
  std::size_t group_pair(std::uint32_t from, std::uint32_t to) const { return std::size_t{to} * groups_ + from; }
  // By ascending source router; empty inside one group.
  Globals between(std::uint32_t from, std::uint32_t to) const { return globals_[group_pair(from, to)]; }
  const ChannelId& local(RouterId from, RouterId to) const { return locals_[std::size_t{from} * size_ + to % size_]; }

  bool index_locals(const Topology& topology) {
    locals_.assign(std::size_t{routers_} * size_, no_channel);
    std::size_t found = 0;
    for (ChannelId id = 0; id < topology.channels().size(); ++id) {
      const Channel& channel = topology.channels()[id];
      if (channel.from / size_ != channel.to / size_) continue;
      if (std::exchange(locals_[std::size_t{channel.from} * size_ + channel.to % size_], id) != no_channel) {
        return false;
      }
      ++found;
    }
    return found == std::size_t{copies_} * copy_routers_ * (size_ - 1);
  }

  bool index_globals(const Topology& topology) {
    const std::size_t pairs = group_pair(routers_ / size_, routers_ / size_) + 1;
    globals_ = {pairs, [&](const auto& add) {
                  for (ChannelId id = 0; const Channel& link : topology.channels()) {
                    if (link.from / size_ != link.to / size_)
                      add(group_pair(link.from / size_, link.to / size_), Global{link.from, link.to, id});
                    ++id;
                  }
                }};
    const auto is_joined = [&](std::size_t pair) { return !globals_[pair].empty(); };
    return std::ranges::count_if(std::views::iota(std::size_t{0}, pairs), is_joined) ==
           std::int64_t{copies_} * groups_ * (groups_ - 1);
  }

  void append_local(RouterId from, RouterId to, Path& path) const {
    if (from != to) path.push_back(local(from, to));
  }

  void append_through(RouterId source, const Global& link, RouterId destination, Path& path) const {
    append_local(source, link.from, path);
    path.push_back(link.channel);
    append_local(link.to, destination, path);
  }

  void add_funnel(std::uint32_t group, RouterId target, PathDag& dag) const {
    for (RouterId router = group * size_; router < (group + 1) * size_; ++router) {
      if (router != target) dag.arcs.push_back({router, target, local(router, target), 1});
    }
  }

  static void add_exits(std::uint32_t state, Globals links, std::size_t out_of, PathDag& dag) {
    for (const Global& link : links)
      dag.arcs.push_back({state, link.to, link.channel, 1 / static_cast<double>(out_of)});
  }

  template <class Visit>
  static void for_each_gateway(Globals links, const Visit& visit) {
    for (std::size_t begin = 0, end = 0; begin < links.size(); begin = end) {
      while (end < links.size() && links[end].from == links[begin].from) ++end;
      visit(links[begin].from, links.subspan(begin, end - begin));
    }
  }

  // A packet that has hopped to a gateway must leave by it, so each gateway gets a second state.
  void add_choice_of_gateways(std::uint32_t group, Globals links, PathDag& dag) const {
    const std::uint32_t first_state = dag.states;
    for_each_gateway(links, [&](RouterId, Globals own) { add_exits(dag.states++, own, own.size(), dag); });
    for (RouterId router = group * size_; router < (group + 1) * size_; ++router) {
      std::uint32_t state = first_state;
      for_each_gateway(links, [&](RouterId gateway, Globals own) {
        if (gateway == router) {
          add_exits(router, own, links.size(), dag);
        } else {
          const double chance = static_cast<double>(own.size()) / static_cast<double>(links.size());
          dag.arcs.push_back({router, state, local(router, gateway), chance});
        }
        ++state;
      });
    }
  }

  std::uint32_t size_;
  std::uint32_t groups_;
  std::vector<ChannelId> locals_;
  Grouped<Global> globals_;
};

}  // namespace

std::unique_ptr<const NumberedPaths> hierarchical_paths(const Topology& topology) {
  return std::make_unique<Hierarchical>(topology);
}

}  // namespace loadline::routing
