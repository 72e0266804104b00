#include "sim/options.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"
#include "routing/paths.hpp"
#include "sim/limits.hpp"
#include "topology/cost.hpp"
#include "topology/unknowns.hpp"

namespace loadline::sim {
namespace {

std::vector<LinkLatency> parse_link_latencies(const std::string& text, const std::string& place) {
  std::vector<LinkLatency> latencies;
  for (const std::string_view piece : split(text, ',')) {
    const std::size_t equals = piece.find('=');
    const bool named = equals != std::string_view::npos;
    const std::string_view value = trimmed(named ? piece.substr(equals + 1) : piece);
    const bool by_length = value.ends_with("/m");
    const auto number = parse_number(value.substr(0, value.size() - (by_length ? 2 : 0)));
    if (!(number > 0) || *number > most_link_latency || (!by_length && *number != std::floor(*number))) {
      refuse(
          "{} has '{}'; give cycles from 1 to the limit of {}, as in 4, local=10,global=100 or, for each metre, 2.5/m",
          place, piece, most_link_latency);
    }
    latencies.push_back({named ? lower_case(trimmed(piece.substr(0, equals))) : "",
                         by_length ? 0 : std::uint32_t(*number), by_length ? *number : 0});
  }
  return latencies;
}

double parse_load(std::string_view text, std::string_view place) {
  const auto load = parse_number(trimmed(text));
  if (!load || *load <= 0 || *load > most_load) {
    refuse("{} has '{}'; give flits per cycle above 0 and up to {:g}, as in 0.3, 0.1,0.2,0.5 or 0.1:0.9:0.1", place,
           text, most_load);
  }
  return *load;
}

}  // namespace

std::vector<Parameter> router_parameters(const std::string& default_router) {
  return {
      among(names_of(router_choices),
            {"router", "PRESET",
             "ideal (1-flit packets, 8 VCs of 64 flits, speed-up 4), wormhole (16-flit packets, 4 VCs of 4 flits) or "
             "sst (SST's merlin, with output buffers)",
             default_router}),
      whole_number(1, most_packet_flits, {"packet-flits", "N", "flits in a packet, in place of the preset's"}),
      whole_number(1, most_vcs, {"vcs", "N", "virtual channels of a channel, in place of the preset's"}),
      whole_number(1, most_buffer_flits,
                   {"buffer-flits", "N", "flits that one virtual channel holds, in place of the preset's"}),
      real_number(1, most_speedup, {"speedup", "X", "router steps in one cycle of a link, in place of the preset's"}),
      {"link-latency", "CYCLES",
       "for every link, or by class as in local=10,global=100, or by length as in 2.5/m; otherwise a file's own, or "
       "the preset's"},
  };
}

std::vector<Parameter> simulation_parameters() {
  return router_parameters() +
         std::vector<Parameter>{
             whole_number(
                 0, most_buffer_flits,
                 {"output-buffer-flits", "N",
                  "flits that each virtual channel holds after the switch, in place of the preset's; 0 for none"}),
             real_number(-1e9, 1e9,
                         {"bias", "FLITS", "added to the detour's side when a routing compares queues", "0"}),
             {"no-vc-classes", "", "let any packet take any virtual channel, so that deadlock can be shown"},
             whole_number(
                 0, most_cycles,
                 {"warmup-cycles", "N", "cycles before the measurement; by default, as many as the run needs"}),
             whole_number(1, most_cycles, {"cycles", "N", "cycles to measure; by default, as many as the run needs"}),
         };
}

SimulationOptions simulation_options_from(const Settings& settings) {
  SimulationOptions options;
  const auto has = [&](std::string_view key) { return settings.declares(key); };
  const auto given = [&](std::string_view key) { return has(key) && settings.given(key); };
  if (settings.declares("routing")) options.routing = settings.as<Routing>("routing");
  if (settings.declares("minimal")) options.minimal = settings.as<MinimalSet>("minimal");
  if (has("seed")) options.seed = settings.integer("seed", 0, std::numeric_limits<std::int64_t>::max());
  if (has("router")) options.router = settings.choice("router", router_choices);
  if (given("packet-flits")) options.packet_flits = settings.integer("packet-flits");
  if (given("vcs")) options.vcs = settings.integer("vcs");
  if (given("buffer-flits")) options.buffer_flits = settings.integer("buffer-flits");
  if (given("output-buffer-flits")) options.output_buffer_flits = settings.integer("output-buffer-flits");
  if (given("speedup")) options.speedup = settings.number("speedup");
  if (given("link-latency")) {
    options.link_latencies = parse_link_latencies(settings.text("link-latency"), settings.place("link-latency"));
  }
  if (given("bias")) options.bias = settings.number("bias");
  if (has("no-vc-classes")) options.vc_classes = !settings.flag("no-vc-classes");
  if (given("warmup-cycles")) options.warmup_cycles = settings.integer("warmup-cycles");
  if (given("cycles")) options.cycles = settings.integer("cycles");
  return options;
}

std::vector<double> parse_loads(std::string_view text, std::string_view place) {
  std::vector<double> loads;
  for (const std::string_view piece : split(text, ',')) {
    const auto range = split(piece, ':');
    if (range.size() == 1) {
      loads.push_back(parse_load(piece, place));
      continue;
    }
    if (range.size() != 3) refuse("{} has '{}'; write a range as first:last:step, as in 0.1:0.9:0.1", place, piece);
    const double first = parse_load(range[0], place);
    const double step = parse_load(range[2], place);
    const double steps = std::floor((parse_load(range[1], place) - first) / step + 1e-9);
    if (steps < 0) refuse("{} has '{}', which ends before it starts; write first:last:step", place, piece);
    for (int index = 0; index <= steps && loads.size() <= most_loads; ++index) {
      // Twelve digits turn 0.1 + 2 * 0.1 into the 0.3 that was meant.
      loads.push_back(*parse_number(fmt::format("{:.12g}", first + index * step)));
    }
  }
  if (loads.size() > most_loads)
    refuse("{} has more loads than the limit of {}; take a larger step", place, most_loads);
  return loads;
}

std::vector<std::uint32_t> channel_latencies(const Topology& topology, const SimulationOptions& options) {
  topology::require_known(topology, topology::Need::speeds);
  std::vector<std::string> classes = topology.parts().link_classes;
  std::ranges::transform(classes, classes.begin(), lower_case);
  std::vector<const LinkLatency*> of_class(classes.size());
  const LinkLatency* of_the_rest = nullptr;
  std::vector<double> metres;
  for (const LinkLatency& given : options.link_latencies) {
    const auto& [name, cycles, per_metre] = given;
    if (!(per_metre >= 0 && cycles + per_metre > 0)) refuse("‹link-latency› is 0; a link takes at least 1 cycle");
    const auto found = std::ranges::find(classes, lower_case(name));
    if (!name.empty() && found == classes.end())
      refuse("‹link-latency›: {}", unknown_name("link class", name, classes));
    (name.empty() ? of_the_rest : of_class[found - classes.begin()]) = &given;
    if (per_metre > 0 && metres.empty()) metres = topology::cable_lengths(topology);
  }
  const std::uint32_t of_preset = options.router == RouterPreset::sst ? 10 : 1;
  std::vector<std::uint32_t> latencies;
  for (const Channel& channel : topology.channels()) {
    if (const LinkLatency* chosen =
            of_class[channel.link_class] != nullptr ? of_class[channel.link_class] : of_the_rest) {
      const double on_the_way = metres.empty() ? 0 : chosen->cycles_per_metre * metres[latencies.size()];
      latencies.push_back(std::min<double>(chosen->cycles + std::ceil(on_the_way * (1 - 1e-12)), UINT32_MAX));
    } else {
      topology::require_known(topology, topology::Need::latencies);
      latencies.push_back(channel.latency != 0 ? channel.latency : of_preset);
    }
    if (latencies.back() > most_link_latency) {
      refuse("channel {} takes {} cycles, past the limit of {}; set ‹link-latency›",
             topology.channel_name(latencies.size() - 1), latencies.back(), most_link_latency);
    }
  }
  return latencies;
}

}  // namespace loadline::sim
