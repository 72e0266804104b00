// What a user most likely meant by a name that does not exist. core/text.hpp declares it.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/text.hpp"

namespace loadline {
namespace {

/// A name, and what papers and other tools call it. These are only suggested, and only where the name is a choice.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"min", "minimal shortest shortest-path dor dimension-order xy e-cube"},
    {"valiant", "vlb"},
    {"min-adaptive", "minimal-adaptive"},
    {"par", "progressive"},
    {"optimal", "mcf max-flow ideal"},
    {"static", "d-mod-k ftree minhop"},
    {"tables", "lft lfts fdbs"},
    {"dragonfly+", "megafly dragonfly-plus df+ dfp"},
    {"dragonfly", "df dfly"},
    {"slimfly", "sf mms"},
    {"hyperx", "flattened-butterfly flatfly fbfly hamming"},
    {"torus", "ring k-ary-n-cube kncube"},
    {"mesh", "grid line"},
    {"fattree", "k-ary-n-tree ft"},
    {"leafspine", "spine-leaf"},
    {"jellyfish", "random-regular rrg"},
    {"uniform", "random ur"},
    {"permutation", "random-permutation randperm"},
    {"nearest-neighbor", "nn neighbour nearest-neighbour"},
    {"many-to-one", "incast"},
    {"all-to-all", "a2a"},
    {"stencil", "halo"},
    {"worst-case", "wc"},
};

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string without_separators(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return letters;
}

/// From the strongest evidence to the weakest.
enum class Likeness { same, one_slip, shortened, two_slips, lengthened, part, none };

Likeness likeness(std::string_view given, std::string_view name, std::size_t slips) {
  if (slips == 0) return Likeness::same;
  if (slips == 1 && name.size() >= 4) return Likeness::one_slip;
  if (given.size() >= 2 && name.starts_with(given)) return Likeness::shortened;
  if (slips == 2 && name.size() >= 5) return Likeness::two_slips;
  if (name.size() >= 3 && given.starts_with(name)) return Likeness::lengthened;
  const bool overlaps = name.find(given) != name.npos || given.find(name) != given.npos;
  return overlaps && std::min(given.size(), name.size()) >= 4 ? Likeness::part : Likeness::none;
}

/// Less is nearer. A choice's own name comes before a synonym that is as like.
std::tuple<Likeness, bool, std::size_t> remoteness(const std::string& given, const std::string& choice) {
  const auto from = [&](std::string_view name, bool is_synonym) {
    const std::string letters = without_separators(name);
    const std::size_t slips = edit_distance(given, letters);
    return std::tuple(likeness(given, letters, slips), is_synonym, slips);
  };
  auto nearest = from(choice, false);
  for (const auto& [name, others] : synonyms) {
    if (name != choice) continue;
    for (const std::string_view other : split(others, ' ')) nearest = std::min(nearest, from(other, true));
  }
  return nearest;
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view given, std::span<const std::string> choices) {
  constexpr std::size_t longest_shown = 80;
  given = given.substr(0, longest_shown);
  if (choices.empty()) return fmt::format("unknown {} '{}'; none is allowed here", kind, given);
  const std::string letters = without_separators(given);
  const auto nearest =
      std::ranges::min_element(choices, {}, [&](const std::string& choice) { return remoteness(letters, choice); });
  return fmt::format("unknown {} '{}'; the nearest is '{}', and the choices are {}", kind, given, *nearest,
                     joined(choices));
}

}  // namespace loadline
