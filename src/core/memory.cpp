#include "core/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "core/error.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double first_number(const std::string& path, double otherwise) {
  double value = 0;
  return std::ifstream(path) >> value ? value : otherwise;
}

/// The number after the word `key`.
double keyed_number(const std::string& path, std::string_view key, double otherwise) {
  std::ifstream table(path);
  double value = 0;
  for (std::string word; table >> word;) {
    if (word == key && table >> value) return value;
  }
  return otherwise;
}

double free_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<double>(limit.rlim_cur) - first_number("/proc/self/statm", 0) * getpagesize();
}

}  // namespace

double free_in_control_groups(const std::string& root) {
  double free = unlimited;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(memberships, id, ':') &&
                                           std::getline(memberships, controllers, ':') &&
                                           std::getline(memberships, group);) {
    const bool is_v2 = controllers.empty();
    if (!is_v2 && std::ranges::count(split(controllers, ','), "memory") == 0) continue;
    for (std::filesystem::path level = group;; level = level.parent_path()) {
      const std::string folder = fmt::format("{}/sys/fs/cgroup/{}{}/memory.", root, controllers, level.string());
      // Cached files count as used too, but the kernel gives them up.
      const double used = keyed_number(folder + "stat", is_v2 ? "anon" : "total_rss", 0);
      free = std::min(free, first_number(folder + (is_v2 ? "max" : "limit_in_bytes"), unlimited) - used);
      if (!level.has_relative_path()) break;
    }
  }
  return std::max(free, 0.0);
}

double available_memory() {
  const double on_machine = 1024 * keyed_number("/proc/meminfo", "MemAvailable:", unlimited);
  // This binds where addresses have 32 bits, as in a browser.
  constexpr auto addressable = static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max());
  return std::min({on_machine, free_in_control_groups(), free_address_space(), addressable});
}

void require_memory(double bytes, std::string_view what, std::string_view advice) {
  constexpr double not_worth_asking = 16e6;
  if (bytes < not_worth_asking) return;
  const double available = available_memory();
  if (bytes > available) {
    throw MemoryRefusal(fmt::format("{} needs about {:.3g} GB of memory, past the limit of {:.3g} GB available; {}",
                                    what, bytes / 1e9, available / 1e9, spelled(advice)));
  }
}

}  // namespace loadline
