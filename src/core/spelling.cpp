// Messages name an option as ‹name› or ‹name=value›. This file writes those marks as the running command spells them.
#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

/// Each mark, with its name in group 1 and its value in group 2.
std::vector<Match> marks_in(std::string_view text) { return "‹(.*?)(?:=(.*?))?›"_re.search_all(text); }

template <class Write>
std::string with_marks_replaced(std::string_view text, const Write& write) {
  std::string result;
  for (const Match& mark : marks_in(text)) {
    result.append(text.data(), mark[0].data()).append(write(mark[1], mark[2]));
    text.remove_prefix(mark[0].data() + mark[0].size() - text.data());
  }
  return result.append(text);
}

bool is_among(std::span<const Parameter> parameters, std::string_view name) {
  return std::ranges::count(parameters, name, &Parameter::name) > 0;
}

bool is_offered(std::string_view name) {
  const bool is_front_ends_own = name == "threads" || name == "time-limit" || name == "json";
  return ambient.options.empty() || is_front_ends_own || is_among(ambient.options, name) ||
         is_among(ambient.file_keys, name);
}

/// Advice that names another command, in backquotes, may name that command's options.
bool can_be_followed(std::string_view advice) {
  return advice.find('`') != advice.npos ||
         std::ranges::all_of(marks_in(advice), [](const Match& mark) { return is_offered(mark[1]); });
}

/// "use ‹model=3›, or fewer paths" becomes "use fewer paths" in a command that has no such option.
std::string usable_advice(std::string_view clause) {
  if (can_be_followed(clause)) return std::string(clause);
  const std::string_view verb = clause.substr(0, clause.find(' ') + 1);
  std::string kept;
  for (const Match& phrase : R"((\A|, or | and )(.*?)(?=, or | and |\Z))"_re.search_all(clause)) {
    const auto [separator, text] = std::pair(phrase[1], phrase[2]);
    if (!can_be_followed(text) || (kept.empty() && separator == " and ")) continue;
    const bool has_verb = separator.empty() || text.starts_with("use ") || text.starts_with("give ");
    kept.append(!kept.empty() ? separator : has_verb ? "" : verb).append(text);
  }
  return kept;
}

/// The first clause states the cause, and stays whole.
std::string without_foreign_advice(std::string_view text) {
  const bool has_full_stop = text.ends_with('.');
  std::string kept;
  for (const Match& clause :
       R"((\A|[;.] )(.*?)(?=[;.] |\Z))"_re.search_all(text.substr(0, text.size() - has_full_stop))) {
    const std::string usable = clause[1].empty() ? std::string(clause[2]) : usable_advice(clause[2]);
    if (!usable.empty() || clause[2].empty()) kept.append(clause[1]).append(usable);
  }
  return has_full_stop ? kept + '.' : kept;
}

std::string as_file_key(std::string_view name, std::string_view value) {
  if (value.empty()) return fmt::format("`{}`", name);
  return parse_number(value) ? fmt::format("`{} = {}`", name, value) : fmt::format("`{} = \"{}\"`", name, value);
}

}  // namespace

std::string respell(std::string_view text, Spelling spelling) {
  return spelling != nullptr ? with_marks_replaced(text, spelling) : std::string(text);
}

std::string spelled(std::string_view text) {
  if (text.find("‹") == text.npos) return std::string(text);
  const bool names_a_command = text.find('`') != text.npos;
  return with_marks_replaced(without_foreign_advice(text), [&](std::string_view name, std::string_view value) {
    if (is_among(ambient.file_keys, name) && !is_among(ambient.options, name)) return as_file_key(name, value);
    if (!is_offered(name) && !names_a_command) return fmt::format("{}{}{}", name, value.empty() ? "" : " ", value);
    if (ambient.spelling != nullptr) return ambient.spelling(name, value);
    return fmt::format("‹{}{}{}›", name, value.empty() ? "" : "=", value);
  });
}

}  // namespace loadline
