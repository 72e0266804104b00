#include "core/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>

#include "core/ambient.hpp"
#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"

namespace loadline {

struct ReadScope::Shared {
  std::mutex mutex;
  std::map<std::string, std::string> pipes;
};

ReadScope::ReadScope(Observer on_read)
    : on_read_(std::move(on_read)),
      outer_(std::exchange(ambient.reads, this)),
      shared_(outer_ != nullptr ? outer_->shared_ : std::make_shared<Shared>()) {}

ReadScope::~ReadScope() { ambient.reads = outer_; }

std::string read_own_file(const std::string& path) {
  constexpr std::size_t size_limit = std::size_t{1} << 30;
  constexpr int milliseconds_between_checks = 100;
  const auto require = [&](bool worked) {
    if (!worked) refuse("{}: cannot be read ({}); check the path", path, std::strerror(errno));
  };
  // Without blocking, so that a silent pipe cannot outlast a deadline.
  pollfd file{.fd = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), .events = POLLIN};
  require(file.fd >= 0);
  const std::shared_ptr<void> closer(nullptr, [&](void* /*none*/) { close(file.fd); });
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  bool too_long = size > size_limit && !no_size;
  std::string bytes;
  if (size <= size_limit) bytes.reserve(size);
  for (char piece[1 << 16]; !too_long; too_long = bytes.size() > size_limit) {
    check_stop();
    if (poll(&file, 1, milliseconds_between_checks) <= 0) continue;
    const auto count = read(file.fd, piece, sizeof piece);
    if (count == 0) break;
    require(count > 0 || errno == EAGAIN);
    if (count > 0) bytes.append(piece, count);
  }
  if (too_long) refuse("{}: the file is past the limit of 1 GiB; give a smaller one", path);
  return bytes;
}

std::string read_encoded_file(const std::string& path, const std::string& encoding) {
  if (ambient.reads == nullptr) return decoded(read_own_file(path), encoding);
  std::error_code missing;
  const bool is_pipe = std::filesystem::is_other(path, missing);
  std::string bytes = is_pipe ? "" : read_own_file(path);
  auto& [mutex, pipes] = *ambient.reads->shared_;
  const std::scoped_lock lock(mutex);
  if (is_pipe) bytes = pipes.contains(path) ? pipes[path] : pipes.emplace(path, read_own_file(path)).first->second;
  // An editor that adds UTF-8's byte-order mark has not changed the file.
  const auto content = std::string_view(bytes).substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (const ReadScope* scope = ambient.reads; scope != nullptr; scope = scope->outer_) {
    if (scope->on_read_) scope->on_read_(path, content);
  }
  return decoded(std::move(bytes), encoding);
}

}  // namespace loadline
