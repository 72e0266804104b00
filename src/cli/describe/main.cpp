// Run by the build: prints the manual page or the bash completion, from the same records as --help.
#include <fmt/core.h>

#include <iostream>
#include <map>

#include "cli/front.hpp"
#include "core/text.hpp"
#include "routing/paths.hpp"
#include "throughput/names.hpp"
#include "topology/families/family.hpp"
#include "traffic/patterns/pattern.hpp"
#include "traffic/specs.hpp"

namespace loadline::cli {
namespace {

/// One line of text that roff prints as it is.
std::string roff(std::string_view text) {
  static const std::map<char, std::string> escapes = {{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"},
                                                      {'`', "\\(ga"}, {'^', "\\(ha"}, {'"', "\\(dq"}};
  std::string escaped = "\\&";
  for (const char letter : text) escaped += escapes.contains(letter) ? escapes.at(letter) : std::string(1, letter);
  return escaped;
}

void write_entry(std::string_view term, std::string_view meaning) {
  std::cout << ".TP\n.B " << roff(term) << '\n' << roff(meaning) << '\n';
}

void write_parameters(const std::vector<Parameter>& parameters, bool are_options) {
  for (const Parameter& one : parameters) {
    write_entry(are_options ? "--" + one.name + " " + one.value_name : one.value_name, help_of(one));
  }
}

void write_manual_page() {
  std::cout << fmt::format(R"(.TH LOADLINE 1 "" "Loadline {}"
.ad l
.nh
.SH NAME
loadline \- find the load at which an interconnection network saturates
.SH SYNOPSIS
.B loadline
.I COMMAND
.RI [ OPTIONS ]
.SH COMMON OPTIONS
)",
                           version());
  write_parameters(common_parameters(), true);
  std::cout << ".SH COMMANDS\n";
  for (const Command& command : commands::all()) {
    std::string usage = "loadline " + command.name;
    for (const Parameter& operand : command.operands) usage += " " + operand.value_name;
    std::cout << ".SS " << roff(usage) << '\n' << roff(command.summary) << ".\n";
    write_parameters(command.operands, false);
    write_parameters(command.options, true);
    for (const std::string& example : examples_of(command)) std::cout << ".PP\n" << roff("$ " + example) << '\n';
  }
  std::cout << ".SH TOPOLOGIES\n";
  for (const topology::Family& family : topology::families()) write_entry(family.examples.front(), family.summary);
  std::cout << ".SH TRAFFIC\n";
  for (const traffic::Pattern& one : traffic::patterns())
    write_entry(one.examples.empty() ? one.name : one.examples[0], one.summary);
  std::cout << ".SH EXIT STATUS\n";
  write_entry("0", "done");
  write_entry("1", "an internal fault");
  write_entry("2", "bad input, or output that cannot be written");
  write_entry("3", "stopped by a limit or an interrupt; what was established is printed");
  write_entry("4", "check found a disagreement");
  std::cout << ".SH SEE ALSO\nThe full manual is in share/doc/loadline/docs, under the prefix of the installation.\n";
}

/// `Record` is `Family` or `Pattern`.
template <class Record>
std::string spec_words(const std::vector<Record>& records, const std::vector<topology::Preset>& presets) {
  std::string words;
  for (const Record& record : records) words += record.name + " ";
  for (const topology::Preset& preset : presets) words += preset.name + " ";
  return words;
}

void write_completion() {
  const std::string topologies = spec_words(topology::families(), topology::topology_presets());
  std::map<std::string, std::string> followers;  // The words that may follow "", or the first word of a command.
  std::string commands;
  for (const Command& command : commands::all()) {
    const auto words = split(command.name, ' ');
    followers[""] += fmt::format("{} ", words[0]);
    if (words.size() > 1) followers[std::string(words[0])] += fmt::format("{} ", words[1]);
    std::string switches = "--help";
    std::string valued;
    for (const Parameter& one : command.options + common_parameters()) {
      (one.is_switch() ? switches : valued) += " --" + one.name;
    }
    const std::string operand = command.operands.empty() ? "" : command.operands[0].name;
    const bool takes_topology = operand == "topology" || operand == "topologies";
    commands += fmt::format("    '{} '*) switches='{}' valued='{}' words='{}' ;;\n", command.name, switches, valued,
                            takes_topology ? topologies : "");
  }
  for (const auto& [start, words] : followers) {
    commands +=
        fmt::format("    '{} ') words='{}' switches='--help{}' ;;\n", start, words, start.empty() ? " --version" : "");
  }
  std::cout << fmt::format(R"bash(# shellcheck shell=bash
_loadline() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} switches='' valued='' words=''
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  case $previous in
    --traffic) words='{}' ;;
    --routing) words='{}' ;;
    --minimal) words='{}' ;;
    --model) words='{}' ;;
    : | =) words='' ;;
    *) [[ "$valued " != *" $previous "* ]] || words='' ;;
  esac
  [[ $word != -* ]] || words="$switches $valued"
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  # A colon and keys may follow the name of a family or a pattern.
  if [[ $words == *torus* || $previous == --traffic ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}}
complete -o default -F _loadline loadline
)bash",
                           commands, spec_words(traffic::patterns(), traffic::traffic_presets()),
                           joined(routing::routing_names(), " "), joined(names_of(routing::minimal_set_choices), " "),
                           joined(names_of(throughput::model_choices), " "));
}

}  // namespace
}  // namespace loadline::cli

int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]).ends_with(".1")) {
    loadline::cli::write_manual_page();
  } else {
    loadline::cli::write_completion();
  }
  return std::cout.flush() ? 0 : 1;
}
