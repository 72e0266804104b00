// From a traffic argument to a `Demand`: its parts are made over their own ranks, placed, and added up.
#include "traffic/specs.hpp"

#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/spec.hpp"
#include "core/text.hpp"
#include "topology/cluster.hpp"
#include "topology/failures.hpp"
#include "topology/slots.hpp"
#include "traffic/cut_off.hpp"
#include "traffic/formats/formats.hpp"
#include "traffic/jobs.hpp"
#include "traffic/ranges.hpp"

namespace loadline::traffic {
namespace {

const topology::Catalogue& traffic_catalogue() {
  static const topology::Catalogue catalogue = [] {
    topology::Catalogue made{.kind = "traffic pattern", .presets = traffic_presets()};
    for (const Pattern& pattern : patterns()) made.forms.push_back({pattern.name, pattern.parameters});
    made.forms.push_back({"file", traffic_file_parameters()});
    for (topology::Catalogue::Form& form : made.forms) form.parameters = form.parameters + common_traffic_parameters();
    return made;
  }();
  return catalogue;
}

/// Whether a plus sign between these starts a new part of a mix. A path may hold one, and so may a number.
bool starts_part(std::string_view before, std::string_view after) {
  if (traffic_catalogue().names(after)) return true;
  const bool in_path = !traffic_catalogue().names(before) || spec_name(before) == "file";
  return !in_path && !before.ends_with('=') && !(before.ends_with('e') && parse_integer(split(after, ',')[0]));
}

std::vector<topology::Catalogue::Match> parts_of_mix(std::string_view spec) {
  std::vector<std::string> texts;
  for (const std::string_view piece : split(spec, '+')) {
    if (texts.empty() || starts_part(texts.back(), piece)) {
      texts.emplace_back(piece);
    } else {
      texts.back().append("+").append(piece);
    }
  }
  std::vector<topology::Catalogue::Match> parts;
  parts.reserve(texts.size());
  for (const std::string& text : texts) parts.push_back(traffic_catalogue().match(text));
  return parts;
}

/// Whether the pattern is between places in the network, and not between numbered ranks.
bool needs_shape(const Pattern& pattern, const Settings& settings) {
  if (!settings.declares("ranks")) return !pattern.has_own_size;
  const auto counts = [&](std::string_view key) { return settings.declares(key) && settings.given(key); };
  return !settings.given("ranks") && (counts("routers") || counts("groups"));
}

/// A pattern over its own ranks.
Job unplaced_job(const topology::Catalogue::Match& part, const Topology& topology, std::uint64_t seed) {
  const auto& [form, settings] = part;
  auto ranks = static_cast<std::uint32_t>(topology.terminals().size());
  if (settings.declares("ranks") && settings.given("ranks")) ranks = settings.integer("ranks", 1, ranks);
  const Pattern& pattern = patterns()[form];
  const Topology& shape = topology::one_copy(topology::undamaged(topology));
  const std::optional<Copies>& copies = topology.parts().copies;
  if (!copies || !needs_shape(pattern, settings))
    return diluted(pattern.build({shape, settings, ranks, seed}), settings);
  if (copies->host_at.empty()) {
    refuse(
        "{}: it follows the shape of the network, which under rails=only is one rail; give rails=true, or a pattern "
        "such as shift:by=N",
        pattern.name);
  }
  return diluted(seated(pattern.build({shape, settings, ranks, seed}), copies->host_at, ranks), settings);
}

/// Adds `rate` from each source to each destination, in blocks as far as the terminals are evenly spaced.
void add_between(Job& job, std::span<const TerminalId> sources, std::span<const TerminalId> destinations, double rate) {
  const std::vector<TerminalRange> rows = as_ranges({sources.begin(), sources.end()});
  const std::vector<TerminalRange> columns = as_ranges({destinations.begin(), destinations.end()});
  const std::size_t needed = job.blocks.size() + rows.size() * columns.size();
  if (needed > job.blocks.capacity()) {
    require_memory(4.0 * needed * sizeof(Block), "listing the placed job pair by pair", "try ‹placement=linear›");
  }
  for (const TerminalRange from : rows) {
    check_stop();
    for (const TerminalRange to : columns) add_block(Block::between(from, to, rate), job.rates, job.blocks);
  }
}

/// Each rank's seat, with a note of how they were chosen.
std::vector<std::uint32_t> seats_for(Job& job, Seat seat, const Topology& topology, const TrafficOptions& options) {
  const std::size_t room = all_seats(topology, seat).size();
  const std::string_view seats = seat == Seat::terminal ? "terminals" : "routers with terminals";
  if (job.ranks < room && options.placement.empty()) {
    refuse(
        "the traffic has {} ranks, but the network has {} {}; say where they run with ‹placement=linear›, random or "
        "FILE",
        job.ranks, room, seats);
  }
  if (!options.placement.empty()) {
    job.notes.push_back(fmt::format("The job runs on {} of the {} {}; placement: {}.", job.ranks, room, seats,
                                    options.placement.spec()));
  }
  return place(topology, job.ranks, options.placement, options.seed, seat);
}

/// Spreads each pair of routers' rate evenly over their terminals.
Job from_router_matrix(TrafficMatrix matrix, const Topology& topology, const TrafficOptions& options) {
  const topology::Slots slots(topology);
  Job job{matrix.ranks, {}, {}, std::move(matrix.notes)};
  std::vector<RouterId> seats;
  if (!matrix.placed && (matrix.ranks != topology.routers() || !options.placement.empty())) {
    seats = seats_for(job, Seat::router, topology, options);
  }
  const auto terminals_of = [&](std::uint32_t id) {
    const auto terminals = slots.on(seats.empty() ? id : seats[id]);
    if (!terminals.empty()) return terminals;
    refuse("the traffic file gives router {} traffic, but it has no terminal; leave it out", topology.router_name(id));
  };
  for (const Rate& rate : matrix.rates) {
    const auto sources = terminals_of(rate.source);
    const auto destinations = terminals_of(rate.destination);
    add_between(job, sources, destinations, rate.rate / sources.size() / destinations.size());
  }
  job.ranks = topology.terminals().size();
  return job;
}

/// One part of a mix. A job beside others gets no placement here, and its file is read as if it had one.
OwnTraffic made_part(const topology::Catalogue::Match& part, const Topology& topology, const TrafficOptions& options,
                     bool is_job) {
  const Settings& settings = part.settings;
  const bool drops = drops_cut_off(settings);
  if (part.form < patterns().size()) return {unplaced_job(part, topology, options.seed), false, drops};
  TrafficMatrix matrix = read_traffic(settings, topology, is_job || !options.placement.empty());
  const bool is_placed = matrix.placed;
  if (is_placed && !options.placement.empty())
    matrix.notes.emplace_back("The file names its own places, so the placement is not used.");
  if (matrix.level == Seat::router) {
    if (is_job && !is_placed)
      refuse("job {}: it is traffic between routers; give it between ranks, or name the routers",
             settings.text("path"));
    return {diluted(from_router_matrix(std::move(matrix), topology, options), settings), true, drops};
  }
  if (matrix.ranks > topology.terminals().size())
    refuse("{}: it has {} ranks, but the network has {} terminals; choose a larger network", settings.text("path"),
           matrix.ranks, topology.terminals().size());
  return {diluted(std::move(static_cast<Job&>(matrix)), settings), is_placed, drops};
}

/// Adds `weight` times the part, once that is scaled so that its busiest sender offers 1.
void add_scaled(Job& sum, Job part, double weight) {
  const Demand scaled(part.ranks, std::move(part.rates), std::move(part.blocks));
  for (const Rate& rate : scaled.rates()) sum.rates.emplace_back(rate).rate *= weight;
  for (const Block& block : scaled.blocks()) sum.blocks.emplace_back(block).rate *= weight;
  sum.notes.insert(sum.notes.end(), part.notes.begin(), part.notes.end());
}

}  // namespace

std::vector<Parameter> common_traffic_parameters() {
  return {
      {"fraction", "F", "this much of the pattern, and the rest uniform", "1"},
      {"weight", "W", "its weight in a mix, as in tornado:weight=3+uniform", "1"},
      {"cut-off", "HOW", "refuse pairs that are not connected, or drop them and say so", "refuse"},
  };
}

bool drops_cut_off(const Settings& settings) {
  constexpr Choice<bool> choices[] = {{"refuse", false}, {"drop", true}};
  return settings.choice("cut-off", choices);
}

Job seated(Job job, std::span<const TerminalId> seats, std::uint32_t terminals) {
  const auto seats_of = [&](TerminalRange ranks) {
    std::vector<TerminalId> taken(ranks.count);
    for (TerminalId i = 0; i < ranks.count; ++i) taken[i] = seats[ranks[i]];
    return taken;
  };
  for (Rate& rate : job.rates) rate = {seats[rate.source], seats[rate.destination], rate.rate};
  for (const Block& block : std::exchange(job.blocks, {})) {
    add_between(job, seats_of(block.senders()), seats_of(block.receivers()), block.rate);
  }
  job.ranks = terminals;
  return job;
}

Job diluted(Job job, const Settings& settings) {
  const double fraction = settings.number("fraction", 0, 1);
  if (fraction == 1) return job;
  Job sum{job.ranks, {}, {{0, job.ranks, 0, job.ranks, (1 - fraction) / job.ranks}}};
  add_scaled(sum, std::move(job), fraction);
  return sum;
}

OwnTraffic own_traffic(const Topology& topology, std::string_view spec, std::uint64_t seed) {
  const std::vector<topology::Catalogue::Match> parts = parts_of_mix(spec);
  if (parts.size() > 1) refuse("job {}: it mixes patterns; give each as a ‹job› of its own, or use fraction=F", spec);
  const auto& [form, settings] = parts.front();
  if (form < patterns().size() && !settings.declares("ranks") && !patterns()[form].has_own_size) {
    refuse("job {}: the pattern needs the whole network's shape; use one that takes ranks=N, a stencil or a file",
           spec);
  }
  return made_part(parts.front(), topology, {.seed = seed}, true);
}

bool mix_drops_cut_off(std::string_view spec) {
  return std::ranges::any_of(parts_of_mix(spec), [](const auto& part) { return drops_cut_off(part.settings); });
}

topology::SpecFacts inspect_traffic(std::string_view spec) {
  topology::SpecFacts facts;
  for (const auto& [form, settings] : parts_of_mix(spec)) {
    facts.uses_seed |= settings.declares("seed") && !settings.given("seed");
    if (form != patterns().size()) continue;
    for (const std::string& file : traffic_files(settings.text("path"))) facts.files.push_back(file);
  }
  return facts;
}

}  // namespace loadline::traffic

namespace loadline {

Demand make_traffic(const Topology& topology, std::string_view spec, const TrafficOptions& options) {
  if (topology.terminals().empty()) refuse("{} has no terminals, so it can carry no traffic", topology.parts().name);
  const std::vector<topology::Catalogue::Match> parts = traffic::parts_of_mix(spec);
  traffic::Job sum{static_cast<std::uint32_t>(topology.terminals().size())};
  bool drops = false;
  for (const topology::Catalogue::Match& part : parts) {
    const double weight = part.settings.number("weight", 1e-9, 1e9);
    auto [job, is_placed, drops_own] = traffic::made_part(part, topology, options, false);
    drops |= drops_own;
    if (!is_placed && (job.ranks < sum.ranks || !options.placement.empty())) {
      const std::vector<TerminalId> seats = traffic::seats_for(job, traffic::Seat::terminal, topology, options);
      job = traffic::seated(std::move(job), seats, sum.ranks);
    }
    if (parts.size() == 1) {
      sum = std::move(job);
    } else {
      traffic::add_scaled(sum, std::move(job), weight);
    }
  }
  Demand demand(sum.ranks, std::move(sum.rates), std::move(sum.blocks), std::move(sum.notes));
  return drops ? traffic::without_cut_off(topology, demand) : demand;
}

}  // namespace loadline
