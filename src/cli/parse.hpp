#pragma once

#include <optional>
#include <span>

#include "cli/front.hpp"
#include "core/settings.hpp"

namespace loadline::cli {

struct Request {
  std::string command;
  Options options;
  Settings common;           ///< json, threads and time-limit.
  bool prints_file = false;  ///< An output was given as "-".
};

/// Empty if the arguments asked for help or the version, which is then written to `out`, as any output named "-" will
/// be. Throws InputError.
std::optional<Request> parse_arguments(std::span<const std::string> arguments, std::ostream& out);

}  // namespace loadline::cli
