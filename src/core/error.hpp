#pragma once

#include <fmt/core.h>

#include "loadline/run.hpp"

namespace loadline {

/// `text` with each ‹name› or ‹name=value› as the running command's front end writes that option.
std::string spelled(std::string_view text);

/// Rejects bad input. The message reads "place: cause; fix".
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(spelled(fmt::format(message, std::forward<Args>(args)...)));
}

/// Guards against our own bugs, in every build.
inline void ensure(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

}  // namespace loadline
