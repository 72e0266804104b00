#include "throughput/bundle_program.hpp"

#include <algorithm>
#include <numeric>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "throughput/kernels/kernel_maker.hpp"
#include "throughput/path_search.hpp"

namespace loadline::throughput {
namespace {

using Grain = Bundling::Grain;

std::vector<double> rates_of(std::span<const Flow> flows) {
  std::vector<double> rates(flows.size());
  std::ranges::transform(flows, rates.begin(), &Flow::rate);
  return rates;
}

class BundleProgram final : public FlowProgram {
 public:
  BundleProgram(KernelMaker& kernels, std::vector<Flow>&& all, const Bundling& bundling, KernelChoice kernel)
      : FlowProgram(kernels.legs().paths().topology(), all, rates_of(all)), legs_(kernels.legs()), bundling_(bundling) {
    all = {};
    const routing::Paths& paths = legs_.paths();
    const bool by_path = bundling.any_path || (bundling.detours == Grain::each_path && can_search_detours(paths));
    if (by_path ||
        (bundling.minimal == Grain::each_path && bundling.detours != Grain::each_path && has_many_minimal_paths())) {
      search_ = make_path_search(legs_.paths(), flows(), bundling);
    }
    if (bundling.detours == Grain::by_hops || bundling.detours == Grain::all_in_one) make_kernel(kernels, kernel);
    lists_detours_ = bundling.detours != Grain::none && !by_path && !kernel_;
    list_columns();
  }

  void price(std::span<const float> weights, std::span<float> costs) override { price_all(weights, costs, by_slot_); }
  void price(std::span<const double> weights, std::span<double> costs) override {
    std::vector<double> by_slot(by_slot_.size());
    price_all(weights, costs, by_slot);
  }
  void load(std::span<const float> amounts, std::span<float> loads) override {
    load_all(amounts, loads, amounts_by_slot_);
  }
  void load(std::span<const double> amounts, std::span<double> loads) override {
    std::vector<double> by_slot(by_slot_.size());
    load_all(amounts, loads, by_slot);
  }

  std::vector<lp::Column> expand(std::size_t group) const override {
    std::vector<lp::Column> expanded = FlowProgram::expand(group);
    const Flow& flow = flows()[group];
    HopBundles detours;
    for (std::size_t at = 0; at < expanded.size(); ++at) {
      if (!expanded[at].empty()) continue;
      const Bundle& bundle = bundles()[first()[group] + at];
      if (bundle.kind == PathKind::minimal) {
        expanded[at] = std::move(legs_.minimal(flow.source, flow.destination).bundles(true)[0].second);
        continue;
      }
      if (detours.empty()) detours = legs_.detours(flow, slots_per_bundle_ > 1);
      const auto own = slots_per_bundle_ > 1 ? detours.begin()
                                             : std::ranges::find(detours, bundle.hops, &HopBundles::value_type::first);
      ensure(own != detours.end(), "a kernel has a bundle with no path");
      expanded[at] = std::move(own->second);
    }
    return expanded;
  }

  double expanded_size() const override {
    const double each = std::min<double>(legs_.paths().topology().routers() * slots_ / 2.0, rows() * slots_ / 2.0);
    return FlowProgram::expanded_size() + static_cast<double>(groups()) * each;
  }

  bool generates() const override { return search_ != nullptr; }

  std::vector<double> least_costs(std::span<const double> weights) override {
    std::vector<double> least = FlowProgram::least_costs(weights);
    if (!search_) return least;
    const auto found = search_->cheapest(weights);
    for (std::size_t flow = 0; flow < groups(); ++flow) least[flow] = std::min(least[flow], found[flow].cost);
    return least;
  }

  double generate_columns(std::span<const double> weights, std::span<std::vector<double>* const> shares,
                          bool prune) override {
    constexpr double most_unused_cost = 1.1;  // As a multiple of the flow's cheapest.
    std::vector<double> costs(columns());
    price(weights, costs);
    const auto found = search_->cheapest(weights);
    double least_cost = fixed_cost(weights);
    Columns next;
    std::vector<std::vector<double>> next_shares(shares.size());
    auto unlisted = unlisted_.begin();
    for (std::size_t flow = 0; flow < groups(); ++flow) {
      const double present = cheapest_present(flow, costs);
      for (std::size_t at = first()[flow]; at < first()[flow + 1]; ++at) {
        const bool used = std::ranges::any_of(shares, [&](const auto* own) { return (*own)[at] > 0; });
        if (prune && bundles()[at].is_path && !used && costs[at] > present * most_unused_cost) continue;
        if (!bundles()[at].is_path) (unlisted++)->column = next.bundles.size();
        next.sparse.add_path(sparse().rows_of(at));
        next.bundles.push_back(bundles()[at]);
        for (std::size_t index = 0; index < shares.size(); ++index) next_shares[index].push_back((*shares[index])[at]);
      }
      least_cost += rates()[flow] * std::min(found[flow].cost, present);
      if (found[flow].cost < present * (1 - 1e-10)) {
        next.add_path(found[flow].channels, found[flow].kind);
        for (auto& own : next_shares) own.push_back(0);
      }
      next.sparse.end_group();
    }
    for (std::size_t index = 0; index < shares.size(); ++index) *shares[index] = std::move(next_shares[index]);
    set_columns(std::move(next.sparse));
    set_bundles(std::move(next.bundles));
    return least_cost;
  }

 private:
  /// A bundle that the kernel computes, scaled to carry one flit. Its stored column has no entries.
  struct Unlisted {
    std::uint32_t column = 0;
    std::uint32_t slot = 0;
    double scale = 0;
  };

  struct Columns {
    lp::SparseColumns sparse;
    std::vector<Bundle> bundles;
    std::vector<Unlisted> unlisted, unlisted_minimal;

    void add_path(const routing::Path& path, PathKind kind) {
      sparse.add_path(path);
      bundles.push_back({kind, true, static_cast<std::uint16_t>(path.size())});
    }
    void add_unlisted(std::size_t slot, std::size_t hops, double chance) {
      unlisted.push_back({static_cast<std::uint32_t>(bundles.size()), static_cast<std::uint32_t>(slot), 1 / chance});
      sparse.add_path({});
      bundles.push_back({PathKind::valiant, false, static_cast<std::uint16_t>(hops), routing::Side::detours});
    }
  };

  /// For listing flows in order, on one thread.
  struct Scratch {
    std::vector<routing::ChancePath> listed;
    routing::Path path;
    Legs::Reading reading{.is_one_pass = true};
  };

  bool has_many_minimal_paths() const {
    constexpr double worth_listing = 32;
    return std::ranges::any_of(flows(), [&](const Flow& flow) {
      return legs_.paths().minimal().count(flow.source, flow.destination) > worth_listing;
    });
  }

  void make_kernel(KernelMaker& kernels, KernelChoice choice) {
    // Listing each flow's changed paths would then take more time and memory than the general kernel.
    const Topology& network = legs_.paths().topology();
    const bool is_dense_and_damaged = network.parts().intact && groups() > std::size_t{50} * network.routers();
    kernel_ = choice == KernelChoice::general ? kernels.general(flows()) : kernels.best(flows(), is_dense_and_damaged);
    if (!kernel_) return;
    slots_ = kernel_->slots();
    slots_per_bundle_ = bundling_.detours == Grain::all_in_one ? slots_ : 1;
    const double bytes_per_slot = slots_per_bundle_ == 1 ? 100 : 24;
    require_memory(bytes_per_slot * slots_ * groups(), "the LP",
                   slots_per_bundle_ == 1 ? "use ‹model=5›, fewer flows or a smaller network"
                                          : "use fewer flows or a smaller network");
    for (std::size_t hops = 0; hops < slots_; ++hops)
      hop_weights_.push_back(legs_.paths().valiant()->keys().weight(hops));
    by_slot_.resize(slots_ * groups());
    amounts_by_slot_.resize(by_slot_.size());
  }

  /// Returns whether the kernel has the flow's minimal bundle.
  bool add_minimal_of_kernel(std::size_t flow, routing::Path& only_path, Columns& to) const {
    const std::uint32_t hops = kernel_ ? kernel_->minimal_hops(flows()[flow], only_path) : 0;
    if (hops == 0) return false;
    if (!only_path.empty()) {
      to.add_path(only_path, PathKind::minimal);
      return true;
    }
    to.unlisted_minimal.push_back(
        {static_cast<std::uint32_t>(to.bundles.size()), static_cast<std::uint32_t>(flow * slots_), 1});
    to.sparse.add_path({});
    to.bundles.push_back({PathKind::minimal, false, static_cast<std::uint16_t>(hops)});
    return true;
  }

  void add_minimal(std::size_t index, Grain grain, Scratch& scratch, Columns& to) const {
    const Flow& flow = flows()[index];
    const routing::MinimalPaths& minimal = legs_.paths().minimal();
    if (search_) {
      for (const FoundPath& path : search_->first_paths(index)) to.add_path(path.channels, path.kind);
    } else if (grain != Grain::each_path && add_minimal_of_kernel(index, scratch.path, to)) {
      return;
    } else if (grain == Grain::each_path || minimal.count(flow.source, flow.destination) == 1) {
      minimal.list(flow.source, flow.destination, scratch.listed);
      for (const routing::ChancePath& path : scratch.listed) to.add_path(path.channels, PathKind::minimal);
    } else {
      for (const auto& [hops, column] :
           legs_.minimal(flow.source, flow.destination, scratch.reading).bundles(grain != Grain::by_hops)) {
        to.sparse.add_column(column);
        to.bundles.push_back({PathKind::minimal, false, static_cast<std::uint16_t>(hops)});
      }
    }
  }

  void add_listed_detours(const Flow& flow, std::vector<routing::ChancePath>& scratch, Columns& to) const {
    if (bundling_.detours == Grain::each_path) {
      list_detours(legs_.paths(), flow, scratch);
      for (const auto& [path, chance] : scratch) to.add_path(path, kind_of_detour(legs_.paths(), flow, path.size()));
      return;
    }
    for (const auto& [hops, column] : legs_.detours(flow, bundling_.detours == Grain::all_in_one)) {
      double mean_hops = 0;
      for (const lp::Entry& entry : column) mean_hops += entry.times;
      to.sparse.add_column(column);
      to.bundles.push_back({kind_of_detour(legs_.paths(), flow, mean_hops), false, static_cast<std::uint16_t>(hops),
                            routing::Side::detours});
    }
  }

  void require_room_for_detours() const {
    constexpr double bytes_an_entry = 24;
    std::vector<routing::ChancePath> scratch;
    Columns some;
    for (const std::size_t quarter : {0, 1, 2, 3}) add_listed_detours(flows()[groups() * quarter / 4], scratch, some);
    require_memory(bytes_an_entry * some.sparse.rows.size() / 4 * groups(), "listing each flow's channels",
                   "use fewer flows or a smaller network");
  }

  /// `hop_sums` holds the kernel's costs when every weight is 1, which are chance times hops.
  void add_valiant(std::size_t flow, std::span<const double> hop_sums, Columns& to) const {
    const auto own = hop_sums.subspan(flow * slots_, slots_);
    const double rounding = kernel_->rounding() * std::accumulate(own.begin(), own.end(), 0.0);
    double total = 0;
    for (std::size_t hops = 1; hops < slots_; ++hops) {
      const double chance = own[hops] > rounding ? own[hops] / static_cast<double>(hops) : 0;
      total += chance * hop_weights_[hops];
      if (chance * hop_weights_[hops] > 0 && slots_per_bundle_ == 1)
        to.add_unlisted(flow * slots_ + hops, hops, chance);
    }
    if (total > 0 && slots_per_bundle_ > 1) to.add_unlisted(flow * slots_, 0, total);
  }

  void list_columns() {
    std::vector<double> hop_sums(by_slot_.size());
    if (kernel_) kernel_->price(std::vector<double>(rows(), 1), hop_sums);
    if (lists_detours_) require_room_for_detours();
    const std::size_t piece = lists_detours_ ? 64 : 1024;
    std::vector<Columns> parts(groups() / piece + 1);
    parallel_pieces(groups(), piece, [&](std::size_t begin, std::size_t end) {
      check_stop();
      Columns& part = parts[begin / piece];
      Scratch scratch;
      for (std::size_t index = begin; index < end; ++index) {
        if (bundling_.minimal != Grain::none) add_minimal(index, bundling_.minimal, scratch, part);
        if (kernel_) add_valiant(index, hop_sums, part);
        if (lists_detours_) add_listed_detours(flows()[index], scratch.listed, part);
        // A flow with no detour takes its minimal paths instead, so it needs them even if the bundling has none.
        if (part.sparse.columns() == part.sparse.first.back()) add_minimal(index, Grain::all_in_one, scratch, part);
        part.sparse.end_group();
      }
    });
    Columns all;
    for (Columns& part : parts) {
      const auto renumber = [&](std::span<const Unlisted> own, std::vector<Unlisted>& to) {
        for (const Unlisted& bundle : own) to.emplace_back(bundle).column += all.bundles.size();
      };
      renumber(part.unlisted, unlisted_);
      renumber(part.unlisted_minimal, unlisted_minimal_);
      all.sparse.append(part.sparse);
      all.bundles.insert(all.bundles.end(), part.bundles.begin(), part.bundles.end());
      part = {};
    }
    set_columns(std::move(all.sparse));
    set_bundles(std::move(all.bundles));
  }

  template <class Real>
  void price_all(std::span<const Real> weights, std::span<Real> costs, std::vector<Real>& by_slot) {
    FlowProgram::price(weights, costs);
    if (!kernel_) return;
    kernel_->price(weights, by_slot);
    for (const Unlisted& bundle : unlisted_minimal_) costs[bundle.column] = by_slot[bundle.slot];
    parallel_pieces(unlisted_.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
      for (const Unlisted& bundle : std::span(unlisted_).subspan(begin, end - begin)) {
        const Real* const own = &by_slot[bundle.slot];
        Real sum = slots_per_bundle_ == 1 ? *own : 0;
        for (std::size_t hops = 1; hops < slots_per_bundle_; ++hops)
          sum += static_cast<Real>(hop_weights_[hops]) * own[hops];
        costs[bundle.column] = static_cast<Real>(bundle.scale) * sum;
      }
    });
  }

  template <class Real>
  void load_all(std::span<const Real> amounts, std::span<Real> loads, std::vector<Real>& by_slot) {
    FlowProgram::load(amounts, loads);
    if (!kernel_) return;
    parallel_pieces(unlisted_.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
      for (const Unlisted& bundle : std::span(unlisted_).subspan(begin, end - begin)) {
        const Real amount = static_cast<Real>(bundle.scale) * amounts[bundle.column];
        if (slots_per_bundle_ == 1) by_slot[bundle.slot] = amount;
        for (std::size_t hops = 1; hops < slots_per_bundle_; ++hops)
          by_slot[bundle.slot + hops] = static_cast<Real>(hop_weights_[hops]) * amount;
      }
    });
    for (const Unlisted& bundle : unlisted_minimal_) by_slot[bundle.slot] = amounts[bundle.column];
    kernel_->load(by_slot, loads);
  }

  double cheapest_present(std::size_t flow, std::span<const double> costs) const {
    return *std::min_element(costs.begin() + first()[flow], costs.begin() + first()[flow + 1]);
  }

  Legs legs_;
  Bundling bundling_;
  std::unique_ptr<PathSearch> search_;
  std::unique_ptr<ValiantKernel> kernel_;
  bool lists_detours_ = false;
  std::size_t slots_ = 0, slots_per_bundle_ = 0;
  std::vector<double> hop_weights_;
  std::vector<Unlisted> unlisted_, unlisted_minimal_;
  std::vector<float> by_slot_, amounts_by_slot_;
};

}  // namespace

std::shared_ptr<FlowProgram> bundle_program(const routing::Paths& paths, std::vector<Flow> flows,
                                            const Bundling& bundling, KernelChoice kernel) {
  KernelMaker kernels{Legs(paths)};
  return bundle_program(kernels, std::move(flows), bundling, kernel);
}

std::shared_ptr<FlowProgram> bundle_program(KernelMaker& kernels, std::vector<Flow> flows, const Bundling& bundling,
                                            KernelChoice kernel) {
  return std::make_shared<BundleProgram>(kernels, std::move(flows), bundling, kernel);
}

}  // namespace loadline::throughput
