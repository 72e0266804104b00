// Messages name an option as ‹name› or ‹name=value›. This file writes those marks as the running command spells them.
#include <algorithm>

#include "core/ambient.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

constexpr std::string_view mark_opening = "‹";
constexpr std::string_view mark_closing = "›";

template <class Write>
std::string with_marks_replaced(std::string_view text, const Write& write) {
  std::string result;
  while (true) {
    const std::size_t begin = text.find(mark_opening);
    const std::size_t end = text.find(mark_closing, begin);
    if (end == text.npos) return result.append(text);
    const std::string_view option = text.substr(0, end).substr(begin + mark_opening.size());
    const std::string_view name = option.substr(0, option.find('='));
    result.append(text.substr(0, begin)).append(write(name, option.substr(std::min(name.size() + 1, option.size()))));
    text.remove_prefix(end + mark_closing.size());
  }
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
  bool all_offered = true;
  with_marks_replaced(advice, [&](std::string_view name, std::string_view /*value*/) {
    all_offered = all_offered && is_offered(name);
    return "";
  });
  return all_offered || advice.find('`') != advice.npos;
}

/// A piece of a sentence, and the separator that stood before it.
struct Phrase {
  std::string_view separator;
  std::string_view text;
};

std::vector<Phrase> phrases_of(std::string_view text, std::initializer_list<std::string_view> separators) {
  std::vector<Phrase> phrases{{"", text}};
  while (true) {
    const std::string_view rest = phrases.back().text;
    const std::string_view next = std::ranges::min(separators, {}, [&](auto one) { return rest.find(one); });
    const std::size_t at = rest.find(next);
    if (at == rest.npos) return phrases;
    phrases.back().text = rest.substr(0, at);
    phrases.push_back({next, rest.substr(at + next.size())});
  }
}

/// "use ‹model=3›, or fewer paths" becomes "use fewer paths" in a command that has no such option.
std::string usable_advice(std::string_view clause) {
  if (can_be_followed(clause)) return std::string(clause);
  const std::string_view verb = clause.substr(0, clause.find(' ') + 1);
  std::string kept;
  for (const auto& [separator, text] : phrases_of(clause, {", or ", " and "})) {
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
  for (const auto& [separator, clause] : phrases_of(text.substr(0, text.size() - has_full_stop), {"; ", ". "})) {
    const std::string usable = separator.empty() ? std::string(clause) : usable_advice(clause);
    if (!usable.empty() || clause.empty()) kept.append(separator).append(usable);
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
  if (text.find(mark_opening) == text.npos) return std::string(text);
  const bool names_a_command = text.find('`') != text.npos;
  return with_marks_replaced(without_foreign_advice(text), [&](std::string_view name, std::string_view value) {
    if (is_among(ambient.file_keys, name) && !is_among(ambient.options, name)) return as_file_key(name, value);
    if (!is_offered(name) && !names_a_command) return fmt::format("{}{}{}", name, value.empty() ? "" : " ", value);
    if (ambient.spelling != nullptr) return ambient.spelling(name, value);
    return fmt::format("‹{}{}{}›", name, value.empty() ? "" : "=", value);
  });
}

}  // namespace loadline
