// Permutations of the terminals' numbers.
#include <bit>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"
#include "topology/building.hpp"
#include "topology/slots.hpp"
#include "traffic/patterns/pattern.hpp"

namespace loadline::traffic {
namespace {

Job random_permutation_job(const PatternInput& input) {
  constexpr std::uint64_t stream = 0x7e51;
  std::vector<TerminalId> partners(input.ranks);
  std::iota(partners.begin(), partners.end(), 0);
  Random(topology::seed_setting(input.settings, "seed", input.seed), stream).shuffle(partners);
  return one_partner_each(input.ranks, [&](TerminalId rank) { return partners[rank]; });
}

Job shift_job(const PatternInput& input) {
  const Settings& settings = input.settings;
  if (int{settings.given("by")} + int{settings.given("routers")} + int{settings.given("groups")} != 1) {
    refuse("shift: give exactly one of by, routers and groups, as in shift:by=1");
  }
  const std::string key = settings.given("by") ? "by" : settings.given("routers") ? "routers" : "groups";
  std::uint64_t unit = 1;
  if (key == "routers") unit = topology::Slots(input.topology).most();
  if (key == "groups") unit = terminals_in_group(input.topology);
  if (unit == 0) refuse("shift: {} has no groups, as a dragonfly has; give by or routers", input.topology.parts().name);
  const std::uint64_t ahead = unit * offset_setting(settings, key, input.ranks);
  Job job = one_partner_each(input.ranks, [&](TerminalId rank) { return (rank + ahead) % input.ranks; });
  if (input.ranks % unit != 0)
    job.notes.push_back(fmt::format("The shift counts {} terminals for each of its {}.", unit, key));
  return job;
}

int address_bits(std::uint32_t ranks, std::string_view pattern) {
  if (std::has_single_bit(ranks)) return std::countr_zero(ranks);
  refuse("{0}: it needs a power of two of terminals, and there are {1}; use a network of {2} or {3}, or {0}:ranks={2}",
         pattern, ranks, std::bit_floor(ranks), std::bit_ceil(ranks));
}

Job bit_complement_job(const PatternInput& input) {
  return one_partner_each(input.ranks, [&](TerminalId rank) { return input.ranks - 1 - rank; });
}

Job bit_reversal_job(const PatternInput& input) {
  const int bits = address_bits(input.ranks, "bit-reversal");
  return one_partner_each(input.ranks, [&](TerminalId rank) {
    TerminalId reversed = 0;
    for (int bit = 0; bit < bits; ++bit) reversed = (reversed << 1) | ((rank >> bit) & 1);
    return reversed;
  });
}

Job shuffle_job(const PatternInput& input) {
  const int bits = address_bits(input.ranks, "shuffle");
  return one_partner_each(input.ranks, [&](TerminalId rank) { return (2 * rank % input.ranks) | (2 * rank >> bits); });
}

Job transpose_job(const PatternInput& input) {
  const auto side = static_cast<std::uint32_t>(std::sqrt(input.ranks));
  if (side * side != input.ranks) {
    refuse(
        "transpose: it needs a square number of terminals, and there are {0}; use a network of {1} or {2}, or "
        "transpose:ranks={1}",
        input.ranks, side * side, (side + 1) * (side + 1));
  }
  return one_partner_each(input.ranks, [&](TerminalId rank) { return rank % side * side + rank / side; });
}

}  // namespace

std::vector<Pattern> permutation_patterns() {
  return {
      {"permutation",
       "a random permutation",
       {{"seed", "N", "the run's seed unless given"}, ranks_parameter()},
       {"permutation", "permutation:seed=7"},
       random_permutation_job},
      {"shift",
       "a fixed distance ahead, round the end",
       {{"by", "N", "terminals ahead"},
        {"routers", "N", "routers' worth of terminals ahead"},
        {"groups", "N", "groups' worth of terminals ahead, on a dragonfly"},
        ranks_parameter()},
       {"shift:by=1", "shift:routers=2"},
       shift_job},
      {"bit-complement", "t sends to N-1-t", {ranks_parameter()}, {"bit-complement"}, bit_complement_job},
      {"bit-reversal", "to t's bits reversed", {ranks_parameter()}, {"bit-reversal"}, bit_reversal_job},
      {"shuffle", "to t's bits rotated left by one", {ranks_parameter()}, {"shuffle"}, shuffle_job},
      {"transpose", "to t's two base-sqrt(N) digits swapped", {ranks_parameter()}, {"transpose"}, transpose_job},
  };
}

}  // namespace loadline::traffic
