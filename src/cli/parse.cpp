#include "cli/parse.hpp"

#include <CLI/CLI.hpp>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace loadline::cli {
namespace {

void write_overview(std::ostream& out, const std::string& group) {
  out << "Loadline says at what load an interconnection network saturates, and proves it.\n\n"
         "Usage: loadline COMMAND [OPTIONS]\n\nCommands:\n";
  std::string examples;
  for (const Command& command : commands::all()) {
    if (!command.name.starts_with(group)) continue;
    out << fmt::format("  {:<20}{}\n", command.name, command.summary);
    examples += "  " + examples_of(command).at(0) + "\n";
  }
  out << "\nExamples:\n" << examples << "\n`loadline COMMAND --help` shows a command's options.\n";
}

bool asks_for_help(std::span<const std::string> rest) {
  return rest.empty() || rest[0] == "--help" || rest[0] == "-h" || rest[0] == "help";
}

void refuse_unknown_options(const Command& command, const std::vector<Parameter>& options,
                            const std::vector<std::string>& extras) {
  if (extras.empty()) return;
  const std::string& extra = extras.front();
  if (!extra.starts_with('-')) {
    refuse("{}: '{}' is one argument too many; see `loadline {} --help`", command.name, extra, command.name);
  }
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Parameter& option : options) names.push_back("--" + option.name);
  refuse("{}: {}", command.name, unknown_name("option", extra.substr(0, extra.find('=')), names));
}

std::optional<Request> parse_command(const Command& command, std::span<const std::string> arguments,
                                     std::ostream& out) {
  CLI::App app(command.summary, "loadline " + command.name);
  app.allow_extras();
  app.get_formatter()->column_width(36);
  const std::vector<Parameter> options = command.options + common_parameters();
  for (const Parameter& operand : command.operands) {
    CLI::Option* added = app.add_option(operand.name)->description(help_of(operand));
    if (operand.is_list()) added->expected(1, -1)->allow_extra_args();
  }
  for (const Parameter& option : options) {
    CLI::Option* added = option.is_switch() ? app.add_flag("--" + option.name)
                                            : app.add_option("--" + option.name)->type_name(option.value_name);
    added->description(help_of(option));
    if (option.is_list()) added->take_all();
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    // Not a footer, which newer versions of CLI11 wrap, so that an example could not be copied.
    const std::string help = app.help();
    out << help.substr(0, help.find_last_not_of('\n') + 1) << "\n\nExamples:\n  "
        << joined(examples_of(command), "\n  ") << '\n';
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse("{}: {}; see `loadline {} --help`", command.name, error.what(), command.name);
  }
  refuse_unknown_options(command, options, app.remaining());

  Request request{command.name, {}, Settings("--", without(common_parameters(), {"seed"}))};
  for (const Parameter& operand : command.operands)
    request.options.set(operand.name, app.get_option(operand.name)->results());
  std::vector<std::string> printed;
  for (const Parameter& option : options) {
    std::vector<std::string> values = app.get_option("--" + option.name)->results();
    if (values.empty()) continue;
    if (option.is_switch()) values.resize(1);
    const bool names_file = option.output == Parameter::Output::file;
    if (names_file && (values[0] == "-" || is_standard_output(values[0])))
      printed.push_back(as_flag(option.name, values[0]));
    if (request.common.declares(option.name)) {
      request.common.set(option.name, values[0]);
    } else if (names_file && values[0] == "-") {
      request.options.set(option.name, out);
      request.prints_file = true;
    } else {
      request.options.set(option.name, values);
    }
  }
  if (request.common.flag("json")) printed.emplace_back("--json");
  if (printed.size() > 1) refuse("{} and {} both need standard output; name a file instead", printed[0], printed[1]);
  return request;
}

}  // namespace

std::optional<Request> parse_arguments(std::span<const std::string> arguments, std::ostream& out) {
  if (!arguments.empty() && arguments[0] == "--version") {
    out << "loadline " << version() << '\n';
    return std::nullopt;
  }
  std::string group;
  for (; !asks_for_help(arguments); arguments = arguments.subspan(1)) {
    const std::string name = group + arguments[0];
    std::vector<std::string> choices;
    for (const Command& command : commands::all()) {
      if (command.name == name) return parse_command(command, arguments.subspan(1), out);
      if (command.name.starts_with(group)) choices.push_back(command.name);
    }
    group = name + " ";
    if (std::ranges::none_of(choices, [&](const std::string& choice) { return choice.starts_with(group); })) {
      refuse("{}", unknown_name("command", name, choices));
    }
  }
  write_overview(out, group);
  return std::nullopt;
}

}  // namespace loadline::cli
