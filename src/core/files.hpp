#pragma once

#include <functional>
#include <iosfwd>
#include <string>

#include "core/input.hpp"

namespace loadline {

/// The one way to write a file. A plain file is written beside its place and then renamed, so it is whole or untouched,
/// and keeps its mode. A device, a pipe or a file that the shell opened for this process is added to, never replaced.
/// Throws InputError if it cannot.
void write_file(const std::string& path, const std::function<void(std::ostream&)>& write);

/// Throws InputError if `write_file` would not be allowed to. For use before long work.
void require_writable_file(const std::string& path);

/// Whether both lead to one plain file, which need not exist yet, through any links.
bool is_same_file(const std::string& one, const std::string& other);

/// Whether `write_file` would write to standard output.
bool is_standard_output(const std::string& path);

}  // namespace loadline
