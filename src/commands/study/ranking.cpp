#include "commands/study/ranking.hpp"

#include <fmt/core.h>

#include <limits>

#include "report/pictures/pictures.hpp"
#include "routing/names.hpp"
#include "topology/failures.hpp"

namespace loadline::commands {

std::vector<Parameter> ranking_parameters(const std::string& default_seeds) {
  const std::vector<Parameter> own{
      {"model", "NAME", "the UGAL model that ranks: draw, or 0 to 5, whose bias differs by family", "draw"},
      {"gap", "G", "stop once upper_bound / lower_bound - 1 is at most this; closer figures tie", "0.01"},
      whole_number(1, 10'000,
                   {"seeds", "N", "how many seeds whatever is random runs over, from ‹seed› up", default_seeds}),
  };
  return own + analysis::cost_parameters() + topology::failure_parameters() + std::vector{report_parameter()};
}

analysis::CompareOptions ranking_options(const Settings& settings) {
  Settings solver("", analysis::solver_parameters());
  for (const char* key : {"model", "gap"}) solver.set(key, settings.text(key));
  const ThroughputOptions options = analysis::scenario_from(solver).options;
  return {.model = options.model,
          .gap = options.gap,
          .seed = static_cast<std::uint64_t>(settings.integer("seed", 0, std::numeric_limits<std::int64_t>::max())),
          .seeds = static_cast<std::uint32_t>(settings.integer("seeds")),
          .cost = analysis::cost_model_from(settings)};
}

std::string failure_keys(const Settings& settings) {
  std::string keys;
  for (const Parameter& failure : topology::failure_parameters()) {
    if (settings.given(failure.name)) keys += fmt::format(",{}={}", failure.name, settings.text(failure.name));
  }
  return keys;
}

std::string cost_note(const analysis::CostModel& cost) {
  return fmt::format("Cost is {} a router, {} a router port in use and {} a cable between routers.", cost.router,
                     cost.port, cost.cable);
}

void add_network_picture(Figures& figures, const analysis::Score& score) {
  constexpr std::size_t most_figures = 24;
  if (!score.with_first_seed || figures.size() >= most_figures) return;
  const auto& [topology, loads] = *score.with_first_seed;
  const std::string subject = fmt::format("{}, {} traffic, {} routing, at saturation", topology.parts().name,
                                          score.traffic, name_of(routing::routing_choices, score.routing));
  figures.push_back(pictures::draw_network(topology, loads, subject));
  figures.back().title = subject;
}

}  // namespace loadline::commands
