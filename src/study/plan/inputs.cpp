#include "study/plan/inputs.hpp"

#include <unistd.h>

#include <boost/crc.hpp>

#include "analysis/scenario.hpp"
#include "core/error.hpp"

namespace loadline::study {
namespace {

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::vector<std::string> files_named(std::string_view key, const std::string& value) {
  try {
    if (key == "topology") return topology::inspect_topology(value).files;
    if (key == "traffic") return analysis::inspect_demand(value).files;
    return key == "placement" ? analysis::inspect_demand("uniform", value).files : std::vector<std::string>();
  } catch (const InputError&) {
    // An unknown name may yet be that of a file beside the study. If not, building it says what is wrong.
    return {value.substr(0, value.find(','))};
  }
}

/// Where `path` stands in `spec` as a whole value.
std::size_t place_of(const std::string& path, const std::string& spec) {
  std::size_t at = spec.find(path);
  while (at != 0 && at != std::string::npos && spec.find_first_of(":=+ ", at - 1) != at - 1)
    at = spec.find(path, at + 1);
  return at;
}

}  // namespace

std::string locate(std::string_view key, std::string value, const std::string& folder) {
  for (const std::string& written : files_named(key, value)) {
    const std::size_t at = place_of(written, value);
    if (!written.starts_with('/') && at != std::string::npos && exists(folder + written)) value.insert(at, folder);
  }
  return value;
}

std::string digest_of(std::string_view bytes) {
  boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~0ULL, ~0ULL, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("crc64:{:016x}", crc.checksum());
}

Settings settings_of(const Case& subject, const std::string& folder, const TextMap& places) {
  Settings settings("", case_parameters());
  std::string failures;
  for (const auto& [key, value] : subject.chosen()) {
    if (is_failure_key(key)) failures += fmt::format(",{}={}", key, value);
    settings.set(key, locate(key, value, folder), places.contains(key) ? places.at(key) : key);
  }
  settings.set("topology", settings.text("topology") + failures);
  return settings;
}

}  // namespace loadline::study
