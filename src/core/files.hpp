#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "core/input.hpp"

namespace loadline {

/// Writes beside `path` and then renames, so that `path` is either whole or untouched. Throws InputError if it cannot.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

}  // namespace loadline
