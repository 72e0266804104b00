#include "cli/explain/commands.hpp"

#include "analysis/scenario.hpp"

namespace loadline::cli {

std::vector<Parameter> model_parameters() {
  std::vector<Parameter> parameters = analysis::solver_parameters();
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "fewest-hops"; });
  return parameters;
}

std::vector<Command> explain_commands() { return {explain_command(), table_command()}; }

}  // namespace loadline::cli
