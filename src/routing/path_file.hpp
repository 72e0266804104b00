#pragma once

#include <functional>
#include <string_view>

#include "routing/listed.hpp"

// A file of paths, one on each line: `[weight:] router router ...`.
namespace loadline::routing {

/// The most paths that a file may stand for.
inline constexpr double most_file_paths = 1e7;

/// By destination. Throws InputError, naming the file and the line, for anything but paths of this network.
std::vector<PathsInto> parse_paths(const std::string& file, std::string_view text, const Topology& topology);

/// Throws InputError if a file could not hold that many.
void require_writable_paths(double paths);

/// Writes `paths_of(0)` to `paths_of(pairs - 1)`.
void write_path_file(std::ostream& out, const Topology& topology, std::size_t pairs,
                     const std::function<std::vector<ChancePath>(std::size_t)>& paths_of);

}  // namespace loadline::routing
