#include "commands/outputs.hpp"

#include <filesystem>
#include <ostream>

#include "core/error.hpp"
#include "core/files.hpp"

namespace loadline::commands {
namespace {

void require_not_input(const std::string& key, const std::string& path, const std::string& input) {
  if (is_same_file(path, input))
    refuse("‹{}›: writing {} would overwrite the input {}; name another place", key, path, input);
}

}  // namespace

void Outputs::add_file(const std::string& key, const std::string& path) {
  // A folder that the command will make holds nothing to protect.
  std::error_code missing;
  if (std::filesystem::exists(path, missing)) require_writable_file(path);
  for (const std::string& input : inputs_) require_not_input(key, path, input);
  for (auto other = files_.begin(); other != files_.end(); other = files_.upper_bound(other->first)) {
    if (other->first != key && is_same_file(path, other->second)) {
      refuse("‹{}› and ‹{}› would write the same file, {}; give each its own", other->first, key, path);
    }
  }
  files_.emplace(key, path);
}

void Outputs::add_stream(const std::string& key, std::ostream& stream) {
  for (const auto& [other, taken] : streams_) {
    if (taken == &stream)
      refuse("‹{}› and ‹{}› would write to the same stream; name a file for one of them", other, key);
  }
  streams_[key] = &stream;
}

void Outputs::add_input(const std::string& path) {
  if (!inputs_.insert(path).second) return;
  for (const auto& [key, file] : files_) require_not_input(key, file, path);
}

void Outputs::write(const std::string& key, const std::string& path,
                    const std::function<void(std::ostream&)>& content) const {
  if (!streams_.contains(key)) return write_file(path, content);
  content(*streams_.at(key));
  if (!streams_.at(key)->flush()) refuse("‹{}›: its stream cannot be written; check the pipe or the free space", key);
}

}  // namespace loadline::commands
