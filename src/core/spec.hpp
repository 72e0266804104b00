#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace loadline {

/// The lower-case name before the colon of `name:key=value,...`.
std::string spec_name(std::string_view spec);

/// The values after the colon. A leading value with no key, as in `torus:8x8`, goes to the first parameter.
Settings spec_settings(std::string_view spec, std::vector<Parameter> parameters);

/// Splits `text` at each `separator` that is outside parentheses. Keeps empty pieces.
std::vector<std::string_view> split_spec(std::string_view text, char separator);
/// The specs of a comma-separated list. A piece that starts with `key=` continues the spec before it.
std::vector<std::string> split_spec_list(std::string_view list);

}  // namespace loadline
