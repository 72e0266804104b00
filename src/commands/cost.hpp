#pragma once

#include "loadline/report.hpp"
#include "topology/cost.hpp"

namespace loadline::commands {

/// `key` is "terminal" or "throughput", say. With an empty `label` the text leaves both fields out.
inline std::vector<Field> cost_for_each(const topology::Cost& cost, double count, const std::string& key,
                                        const std::string& label) {
  const auto field = [&](const std::string& name, double total) {
    return Field{name + "_per_" + key, label.empty() ? "" : name + " per " + label, count > 0 ? total / count : Cell()};
  };
  return {field("cost", cost.price), field("watts", cost.watts)};
}

inline std::vector<Field> cost_fields(const topology::Cost& cost, bool shows_cables) {
  return {{"optical_cables", shows_cables ? "optical cables" : "", cost.optical_cables},
          {"cable_metres", shows_cables ? "cables' length" : "", cost.metres, "m"},
          {"cost", "cost", cost.price},
          {"watts", "watts", cost.watts}};
}

}  // namespace loadline::commands
