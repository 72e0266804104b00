#include "commands/explain/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/tables/lines.hpp"
#include "throughput/names.hpp"

namespace loadline::commands {
namespace {

constexpr std::size_t rows_told = 8;

std::string trial_status(const analysis::Trial& trial) {
  return !trial.refusal.empty() ? "refused" : trial.stopped ? "stopped" : "solved";
}

std::string freedom_of(const analysis::Rung& rung) {
  const routing::Algorithm algorithm = Routing(rung.routing).algorithm();
  if (!rung.model) return algorithm.summary;
  if (algorithm.needs_draw()) {
    return fmt::format("the best of {} drawn minimal and {} drawn Valiant paths", algorithm.candidates.minimal,
                       algorithm.candidates.detours);
  }
  return std::string(std::ranges::find(throughput::model_choices, *rung.model, &Choice<Model>::value)->help);
}

}  // namespace

Cell Narrator::throughput_of(const analysis::Trial& trial) const {
  return trial.fabric_throughput ? Cell(std::min(*trial.fabric_throughput, terminal.throughput)) : Cell();
}

void Narrator::tell_channels() const {
  if (fabric.bottlenecks.empty()) return;
  Table channels{
      "bottlenecks",
      "The full channels that set the limit, highest price first",
      {{"channel", "channel"}, {"class", "class"}, {"capacity", "capacity"}, {"demand", "flits per cycle at load 1"}}};
  for (const ChannelId id : fabric.bottlenecks) {
    const Channel& channel = topology.channels()[id];
    channels.rows.push_back({topology.channel_name(id), topology.parts().link_classes[channel.link_class],
                             channel.capacity, fabric.loads[id]});
  }
  report.field("bottleneck_count", "", fabric.bottlenecks.size());
  report.table(head_of(std::move(channels), rows_told));

  const ChannelId highest_priced = fabric.bottlenecks.front();
  const std::string name = topology.channel_name(highest_priced);
  const double capacity = topology.channels()[highest_priced].capacity;
  report.note(fmt::format(
      "At load 1, channel {} would carry {:.4g} flits per cycle. It holds {:.4g}, so it is full at load {:.4g}.", name,
      fabric.loads[highest_priced], capacity, capacity / fabric.loads[highest_priced]));
  if (!fabric.splits) return;
  Table flows{
      "fillers",
      "The flows that fill channel " + name,
      {{"from", "from router"}, {"to", "to router"}, {"load", "flits per cycle"}, {"share", "share of the channel"}}};
  for (const Flow& flow : analysis::flows_through(fabric, highest_priced)) {
    flows.rows.push_back(
        {topology.router_name(flow.source), topology.router_name(flow.destination), flow.rate, flow.rate / capacity});
  }
  report.table(head_of(std::move(flows), rows_told));
}

void Narrator::tell_proof() const {
  const analysis::Proof proof = analysis::proof_of(topology, fabric);
  const bool ranges =
      std::ranges::any_of(proof.bands, [](const analysis::Proof::Band& band) { return band.most - band.least > 1e-4; });
  Table table{"tolls", "Dual prices that prove the limit, scaled so that the highest is 1"};
  for (const analysis::Proof::Band& band : proof.bands) {
    add_row(table, {{"class", "class", topology.parts().link_classes[topology.channels()[band.example].link_class]},
                    {"example", "such as", topology.channel_name(band.example)},
                    {"channels", "channels", band.channels},
                    {"least", ranges ? "least price" : "", band.least},
                    {"most", ranges ? "most" : "price", band.most},
                    {"income", "price times capacity", band.capacity_value}});
  }
  report.table(std::move(table))
      .field("toll_income", "", proof.capacity_value)
      .field("toll_bill", "", proof.traffic_cost)
      .field("cut_share", "", proof.cut_share);
  const std::string value = cell_text(proof.capacity_value);
  const std::string cost = cell_text(proof.traffic_cost);
  const char* paths =
      options.routing.algorithm().is_oblivious() ? "on this routing's paths" : "on its cheapest allowed paths";
  if (proof.all_equal) {
    report
        .note(fmt::format("The {} can carry {} flits per cycle in all.",
                          counted(proof.priced_channels, "priced channel"), value))
        .note(fmt::format("At load 1 the traffic, {}, puts {} on them.", paths, cost));
  } else {
    report
        .note(fmt::format(
            "Let each flit pay the price of every channel that it crosses. Full channels collect {} per cycle.", value))
        .note(fmt::format("At load 1 the traffic, {}, pays {} per cycle.", paths, cost));
  }
  report.note(fmt::format("So the load cannot pass {} / {} = {:.4g}.", value, cost, *fabric.upper_bound));
  if (proof.priced_channels == topology.channels().size()) {
    report.note(
        "Every channel has a price: the limit is the whole network's capacity against the length of the paths.");
  } else if (proof.cut_share > 0.0) {
    report.note(
        fmt::format("The priced channels are a cut: without them, {:.3g}% of the traffic between routers has no path.",
                    100 * *proof.cut_share));
  } else if (proof.cut_share) {
    report.note(
        "The priced channels are not a cut: every flow has a way round them, but not all flows can take it under this "
        "routing.");
  }
}

void Narrator::tell_flow(std::size_t flow) const {
  const std::string from = topology.router_name(fabric.splits->flows()[flow].source);
  const std::string to = topology.router_name(fabric.splits->flows()[flow].destination);
  Table table{"bundles",
              fmt::format("How the flow from router {} to router {} splits", from, to),
              {{"bundle", "paths"}, {"minimal"}, {"share", "share"}, {"hops", "hops"}, {"toll", "cost of a flit"}}};
  const std::vector<analysis::BundleUse> uses = analysis::split_of_flow(topology, fabric, flow);
  double minimal = 0;
  for (const analysis::BundleUse& use : uses) {
    table.rows.push_back({use.label, use.minimal, use.share, use.hops, use.cost});
    minimal += use.minimal ? use.share : 0;
  }
  report.field("flow", "", from + "," + to);
  report.table(head_of(std::move(table), rows_told));
  if (options.routing.algorithm().forwarding) {
    report.note("Each pair of terminals has one route, however full the channels are.");
  } else if (options.routing.algorithm().is_oblivious()) {
    report.note("An oblivious routing has no choice: it draws each path by chance, however full the channels are.");
  } else {
    const bool draws = options.routing.algorithm().has_model() && options.model == Model::draw;
    report
        .note(fmt::format("{:.3g}% of the flow from {} to {} goes minimally. {}", 100 * minimal, from, to,
                          draws ? "A packet takes the cheapest path that it drew, which may not be the flow's cheapest."
                                : "A best split uses only the cheapest choices."))
        .note("This is one routing among those with the fewest hops at this throughput.");
  }
}

void Narrator::tell_upgrades(std::span<const analysis::Upgrade> upgrades) const {
  Table table{"upgrades", "What more capacity gains"};
  for (const analysis::Upgrade& upgrade : upgrades) {
    const analysis::Trial& solved = upgrade.solved;
    std::optional<double> gain;
    if (solved.fabric_throughput && !solved.stopped) {
      // More capacity never loses, so a fall is only the gap of the two solves.
      gain = std::max(0.0, std::round(1000 * (*solved.fabric_throughput / *fabric.fabric_throughput - 1)) / 10);
    }
    add_row(table, {{"what", "widen", upgrade.what},
                    {"channels", "channels", upgrade.channels},
                    {"factor", "times", upgrade.factor},
                    {"ceiling", "prices allow at most", upgrade.ceiling},
                    {"fabric_throughput", "solved again", solved.fabric_throughput},
                    {"gain_percent", "gain, %", gain},
                    {"throughput", "", throughput_of(solved)},
                    {"status", "", trial_status(solved)}});
  }
  report.table(std::move(table))
      .note(
          "Upgrades are for the fabric alone. Where one falls short of what the prices allow, other channels fill "
          "first.");
}

void Narrator::tell_ladder(std::span<const analysis::Rung> rungs) const {
  Table table{"ladder", "The same traffic under each routing"};
  const analysis::Trial& best = rungs.back().solved;
  for (const analysis::Rung& rung : rungs) {
    const analysis::Trial& solved = rung.solved;
    const bool compares = solved.fabric_throughput && best.fabric_throughput && !solved.stopped && !best.stopped;
    const double percent = compares ? std::round(100 * *solved.fabric_throughput / *best.fabric_throughput) : 0;
    add_row(table, {{"routing", "routing", rung.routing},
                    {"model", "model", rung.model ? Cell(name_of(throughput::model_choices, *rung.model)) : Cell()},
                    {"throughput", "throughput", throughput_of(solved)},
                    {"fabric_throughput", "fabric", solved.fabric_throughput},
                    {"upper_bound", "", solved.upper_bound},
                    {"percent_of_optimal", "% of optimal", compares ? Cell(percent) : Cell()},
                    {"sampled", "", solved.sampled},
                    {"status", "", trial_status(solved)},
                    {"paths", "a flow takes", freedom_of(rung)}});
  }
  report.table(std::move(table));
  for (const analysis::Rung& rung : rungs) {
    const std::string name =
        rung.model ? "Model " + name_of(throughput::model_choices, *rung.model) : "Routing " + rung.routing;
    if (!rung.solved.refusal.empty()) report.note(fmt::format("{} is left out: {}.", name, rung.solved.refusal));
    if (rung.solved.sampled) report.note(name + " used a seeded sample of the candidate pairs.");
  }
}

}  // namespace loadline::commands
