#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loadline::study {

inline constexpr std::size_t most_cases = 100'000;

/// Throws InputError, naming `place` and the size, if `count` is past `most_cases`.
void require_few_cases(double count, const std::string& place);

/// What `text` stands for. `1..5` and `0.1..0.9..0.2` are ranges. `{5,7}` and `{1..5}` inside a text are replaced by
/// each of their values, in every combination. Throws InputError.
std::vector<std::string> expand_text(std::string_view text, const std::string& place);

}  // namespace loadline::study
