#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/settings.hpp"

namespace loadline::topology {

/// What an entry from a to b means.
enum class LinkListing { once, both_ways, directed };

inline constexpr Choice<LinkListing> listings[] = {
    {"once", LinkListing::once, "each entry is a link of its own"},
    {"both-ways", LinkListing::both_ways, "a to b and b to a are one link"},
    {"directed", LinkListing::directed, "each entry is a one-way channel"},
};

/// What a host with several cables becomes: one terminal with several ports, a terminal for each cable, or a router.
enum class HostCables { one_host, ports, forward };

struct TextFile {
  std::string path;
  std::string text;
};

/// The user's say in how a file is read. What is empty is left to the reader.
struct ReadOptions {
  std::string path;
  std::string encoding;
  std::optional<std::uint32_t> terminals_each;
  std::optional<std::uint32_t> terminal_routers;
  std::optional<std::uint32_t> uplinks;
  std::optional<LinkListing> links;
  std::optional<bool> parallel;
  std::optional<bool> header;
  std::string capacity;
  std::string rate;
  std::string latency;
  std::optional<double> cycle_nanoseconds;
  std::string hosts;  ///< The start of their names, "leaves" or "none".
  HostCables host_cables = HostCables::one_host;
  std::string columns;
  std::optional<bool> ports;
  std::optional<bool> exact_names;
  /// Opens a file that the one at `from` names; empty if there is none.
  std::function<std::optional<TextFile>(const std::string& name, const std::string& from)> open_named;
};

}  // namespace loadline::topology
