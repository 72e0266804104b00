#pragma once

#include "loadline/commands.hpp"

// What the command line adds to the library's records. Help, the manual page and completion all come from these.
namespace loadline::cli {

using commands::Command;

/// The `Spelling` of the command line.
std::string as_flag(std::string_view name, std::string_view value = {});
/// A parameter's help, with its default.
std::string help_of(const Parameter& parameter);
/// The options that every command takes.
std::vector<Parameter> common_parameters();
/// Whole command lines.
std::vector<std::string> examples_of(const Command& command);

}  // namespace loadline::cli
