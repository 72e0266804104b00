#pragma once

#include <functional>
#include <memory>

#include "commands/invocation.hpp"
#include "report/json.hpp"

// From the page's request to a command of the library, and from its report back.
namespace loadline::lab {

/// Bad input, and the option beside which to say so.
struct FieldError : InputError {
  FieldError(std::string option, const char* message) : InputError(message), field(std::move(option)) {}
  std::string field;
};

/// Blames `field` for any bad input that `work` meets.
void blaming(const std::string& field, const std::function<void()>& work);

/// Writes the request's files where specs can name them, and checks its options one by one, so as to know which is
/// wrong. Builds the network, and throws MemoryRefusal if that is too large for a browser.
std::unique_ptr<commands::Invocation> invoke(const commands::Command& command, const Json& request);

/// Those of the options that `asked` was given which `command` has too.
Options options_for(const commands::Command& command, const commands::Invocation& asked);

/// The traffic, after a check that the routing applies and that every pair is connected.
const analysis::Workload& checked_workload(commands::Invocation& call);

RunControl page_control();
void send(const Json& message);

/// `json` as the command prints it, and the `items` that people see.
Json rendered(const Report& report);

}  // namespace loadline::lab
