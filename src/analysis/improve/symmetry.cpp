// Graph automorphisms by individualisation and colour refinement.
#include "analysis/improve/symmetry.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/deadline.hpp"
#include "core/random.hpp"

namespace loadline::analysis {
namespace {

using Colours = std::vector<std::uint64_t>;

/// The indices of `values`, by ascending value.
template <class Values>
std::vector<std::uint32_t> order_of(const Values& values) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t at) { return values[at]; });
  return order;
}

class SymmetrySearch {
 public:
  SymmetrySearch(RouterId routers, std::span<const std::uint64_t> labels, std::span<const Arc> arcs)
      : routers_(routers), labels_(labels), arcs_(arcs), arc_order_(order_of(arcs)) {}

  /// Fixes one router after another. Before each, it finds symmetries that take it to the others of its colour.
  std::vector<Symmetry> generators() {
    std::vector<Symmetry> found;
    Colours colours = refined({labels_.begin(), labels_.end()});
    while (const std::optional<RouterId> fixed = ambiguous_router(colours)) {
      const Colours next = singled_out(colours, *fixed);
      const auto earlier = static_cast<std::ptrdiff_t>(found.size());
      Orbits reached;
      // The last goes first: among interchangeable routers, `mapping` then finds a cycle through them all.
      for (RouterId other = routers_; other-- > 0;) {
        if (other == *fixed || colours[other] != colours[*fixed]) continue;
        if (!reached.items.empty() && reached.items[other].orbit == reached.items[*fixed].orbit) continue;
        if (std::optional<Symmetry> symmetry = mapping(next, singled_out(colours, other))) {
          found.push_back(std::move(*symmetry));
          reached = Orbits(routers_, std::span(found).subspan(earlier),
                           [](const Symmetry& one, RouterId router) { return one.routers[router]; });
        }
        if (work_ > most_work) return found;
      }
      colours = next;
    }
    return found;
  }

  /// The symmetry that maps the routers so, if it is one.
  std::optional<Symmetry> verified(std::vector<RouterId> routers, bool reverses) {
    work_ += 20 * arcs_.size();
    std::vector<Arc> images(arcs_.begin(), arcs_.end());
    for (Arc& arc : images)
      arc = {routers[reverses ? arc.to : arc.from], routers[reverses ? arc.from : arc.to], arc.label};
    const std::vector<std::uint32_t> order = order_of(images);
    std::vector<ChannelId> channels(order.size());
    for (std::size_t at = 0; at < order.size(); ++at) {
      if (images[order[at]] != arcs_[arc_order_[at]]) return std::nullopt;
      channels[order[at]] = arc_order_[at];
    }
    return Symmetry{std::move(routers), std::move(channels), reverses};
  }

 private:
  static constexpr std::size_t most_work = 200'000'000;  ///< Visits of an arc.

  /// Splits colours by those of the neighbours, until none splits. Colours do not depend on the routers' numbers.
  Colours refined(Colours colours) {
    for (std::size_t distinct = 0, before = 1; distinct != before;) {
      check_stop();
      work_ += arcs_.size() + 20 * colours.size();
      Colours next = colours;
      for (const auto& [from, to, label] : arcs_) {
        const std::uint64_t kind = mixed(std::bit_cast<std::uint64_t>(label.first) + label.second);
        next[from] += mixed(colours[to] + kind);
        next[to] += mixed(colours[from] - kind);
      }
      std::ranges::transform(next, colours.begin(), mixed);
      std::ranges::sort(next);
      before = std::exchange(distinct, std::unique(next.begin(), next.end()) - next.begin());
    }
    return colours;
  }

  Colours singled_out(Colours colours, RouterId router) {
    ++colours[router];
    return refined(std::move(colours));
  }

  std::optional<RouterId> ambiguous_router(const Colours& colours) const {
    const std::vector<RouterId> order = order_of(std::span(colours).first(routers_));
    const auto found = std::ranges::adjacent_find(order, {}, [&](RouterId router) { return colours[router]; });
    return found == order.end() ? std::nullopt : std::optional(*found);
  }

  /// A symmetry that takes one colouring to the other. Pairing the routers of each colour in order often gives one.
  std::optional<Symmetry> mapping(const Colours& from, const Colours& to) {
    const std::vector<RouterId> sources = order_of(from), images = order_of(to);
    std::vector<RouterId> routers(from.size());
    for (std::size_t at = 0; at < from.size(); ++at) {
      if (from[sources[at]] != to[images[at]]) return std::nullopt;
      routers[sources[at]] = images[at];
    }
    std::optional<Symmetry> found = verified(std::move(routers), false);
    const std::optional<RouterId> fixed = ambiguous_router(from);
    if (found || !fixed) return found;
    const Colours next = singled_out(from, *fixed);
    for (RouterId other = 0; other < routers_ && !found && work_ <= most_work; ++other) {
      if (to[other] == from[*fixed]) found = mapping(next, singled_out(to, other));
    }
    return found;
  }

  RouterId routers_;
  std::span<const std::uint64_t> labels_;
  std::span<const Arc> arcs_;
  std::vector<std::uint32_t> arc_order_;
  std::size_t work_ = 0;
};

/// A few random products nearly always have the same orbits as many generators, and make them quicker to find.
std::vector<Symmetry> few_products(std::vector<Symmetry> generators) {
  constexpr std::size_t few = 20;
  if (generators.size() <= few) return generators;
  Random random(1);
  for (std::size_t at = 0; at < few; ++at) {
    for (std::size_t by = at + 1; by < generators.size(); ++by) {
      if (random.below(2) == 0) continue;
      for (RouterId& image : generators[at].routers) image = generators[by].routers[image];
      for (ChannelId& image : generators[at].channels) image = generators[by].channels[image];
    }
  }
  generators.resize(few);
  return generators;
}

}  // namespace

std::vector<Symmetry> find_symmetries(RouterId routers, std::span<const std::uint64_t> labels,
                                      std::span<const Arc> arcs, bool with_reversal) {
  SymmetrySearch search(routers, labels, arcs);
  std::vector<Symmetry> found = few_products(search.generators());
  std::vector<RouterId> identity(labels.size());
  std::iota(identity.begin(), identity.end(), 0);
  if (auto reversal = with_reversal ? search.verified(identity, true) : std::nullopt) found.push_back(*reversal);
  return found;
}

Orbits::Orbits(std::size_t count, std::span<const Symmetry> symmetries,
               const std::function<std::size_t(const Symmetry&, std::uint32_t)>& image)
    : items(count) {
  for (std::uint32_t first = 0; first < count; ++first) {
    if (items[first].orbit != UINT32_MAX) continue;
    check_stop();
    const std::uint32_t orbit = items[first].orbit = firsts.size();
    std::vector<std::uint32_t> members = {first};
    for (std::size_t done = 0; done < members.size(); ++done) {
      for (std::uint32_t by = 0; by < symmetries.size(); ++by) {
        const std::size_t next = image(symmetries[by], members[done]);
        if (items[next].orbit == orbit) continue;
        items[next] = {orbit, members[done], by};
        members.push_back(next);
      }
    }
    firsts.push_back(first);
    sizes.push_back(members.size());
  }
}

}  // namespace loadline::analysis
