#include "core/spec.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

/// Like `find`, but it skips what is in parentheses. One that is never closed, as in a file's name, is plain text.
std::size_t find_outside_parentheses(std::string_view text, char wanted) {
  std::size_t depth = 0;
  std::size_t first_inside = text.npos;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted && depth == 0) return at;
    if (text[at] == wanted) first_inside = std::min(first_inside, at);
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && depth > 0 && --depth == 0) first_inside = text.npos;
  }
  return first_inside;
}

}  // namespace

std::vector<std::string_view> split_spec(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = find_outside_parentheses(text, separator);
    pieces.push_back(text.substr(0, end));
    if (end == text.npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> split_spec_list(std::string_view list) {
  std::vector<std::string> specs;
  for (const std::string_view piece : split_spec(list, ',')) {
    if (!specs.empty() && find_outside_parentheses(piece, '=') < find_outside_parentheses(piece, ':')) {
      specs.back().append(",").append(trimmed(piece));
    } else if (!trimmed(piece).empty()) {
      specs.emplace_back(trimmed(piece));
    }
  }
  return specs;
}

std::string spec_name(std::string_view spec) { return lower_case(trimmed(spec.substr(0, spec.find(':')))); }

Settings spec_settings(std::string_view spec, std::vector<Parameter> parameters) {
  const std::string name = spec_name(spec);
  Settings settings(name + ": ", std::move(parameters));
  const auto colon = spec.find(':');
  if (colon == std::string_view::npos) return settings;
  bool leading = true;
  for (const std::string_view item : split_spec(spec.substr(colon + 1), ',')) {
    if (trimmed(item).empty()) continue;
    const auto equals = find_outside_parentheses(item, '=');
    const bool keyless = equals == std::string_view::npos;
    if (keyless && (!leading || settings.parameters().empty())) {
      refuse("{}: '{}' has no key; write key=value", name, trimmed(item));
    }
    const std::string key = keyless ? settings.parameters()[0].name : lower_case(trimmed(item.substr(0, equals)));
    if (settings.declares(key) && settings.given(key)) refuse("{}: {} is given twice; keep one", name, key);
    settings.set(key, std::string(trimmed(keyless ? item : item.substr(equals + 1))));
    leading = false;
  }
  return settings;
}

}  // namespace loadline
