#include "core/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <ostream>
#include <thread>

#include "core/error.hpp"
#include "core/text.hpp"

namespace loadline {
namespace {

namespace fs = std::filesystem;

void require_done(bool worked, const std::string& path) {
  if (!worked)
    refuse("{}: cannot be written ({}); check the path, its permissions and the free space", path,
           std::strerror(errno));
}

class DescriptorBuffer : public std::streambuf {
 public:
  explicit DescriptorBuffer(int descriptor) : descriptor_(descriptor) { setp(bytes_, std::end(bytes_)); }
  int failure = 0;

 private:
  int sync() override {
    for (const char* next = pbase(); next < pptr() && failure == 0;) {
      const auto count = ::write(descriptor_, next, pptr() - next);
      if (count >= 0) next += count;
      if (count < 0 && errno != EINTR) failure = errno;
    }
    setp(bytes_, std::end(bytes_));
    return failure == 0 ? 0 : -1;
  }
  int overflow(int next) override { return sync() == 0 ? sputc(static_cast<char>(next)) : traits_type::eof(); }

  int descriptor_;
  char bytes_[1 << 14];
};

/// Closes the descriptor, which is negative if it could not be opened.
void write_and_close(int descriptor, const std::string& path, const std::function<void(std::ostream&)>& write) {
  require_done(descriptor >= 0, path);
  DescriptorBuffer buffer(descriptor);
  std::ostream out(&buffer);
  try {
    write(out);
  } catch (...) {
    close(descriptor);
    throw;
  }
  buffer.pubsync();
  if (close(descriptor) != 0 && buffer.failure == 0) buffer.failure = errno;
  errno = buffer.failure;
  require_done(buffer.failure == 0, path);
}

/// The descriptor through which this process already writes to `path`: standard output or error, one that appends, or
/// the one that the path names, as /dev/fd/3 does. Otherwise -1.
int held_descriptor(const fs::path& path) {
  struct stat named {};
  if (stat(path.c_str(), &named) != 0) return -1;
  std::error_code unlisted;
  for (const auto& entry : fs::directory_iterator("/dev/fd", unlisted)) {
    const int descriptor = static_cast<int>(parse_integer(entry.path().filename().string()).value_or(-1));
    const int flags = fcntl(descriptor, F_GETFL);
    struct stat held {};
    if (fstat(descriptor, &held) != 0 || held.st_dev != named.st_dev || held.st_ino != named.st_ino) continue;
    if ((flags & O_ACCMODE) == O_RDONLY || descriptor == STDIN_FILENO) continue;
    if (descriptor <= STDERR_FILENO || (flags & O_APPEND) != 0 || entry.path().filename() == path.filename())
      return descriptor;
  }
  return -1;
}

/// Where the links lead, even if nothing is there yet.
fs::path final_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int link = 0; link < most_links && fs::is_symlink(path, error); ++link) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

}  // namespace

void require_writable_file(const std::string& path) {
  std::error_code missing;
  if (path.empty() || path.ends_with('/') || fs::is_directory(path, missing))
    refuse("'{}' cannot be written, as it is no file's name; name a file", path);
  if (held_descriptor(path) >= 0) return;
  require_done(access(path.c_str(), W_OK) == 0 || errno == ENOENT, path);
  if (fs::is_other(path, missing)) return;
  // The superuser passes `access`, but means the same by a mode.
  constexpr auto write_bits = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((fs::status(path, missing).permissions() & write_bits) == fs::perms::none) {
    refuse("{}: cannot be written, as it is read-only; name another file, or allow writing", path);
  }
  require_done(access(final_target(path).parent_path().c_str(), W_OK) == 0, path);
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return !fs::is_other(one, missing) &&
         (fs::equivalent(one, other, missing) || final_target(one) == final_target(other));
}

bool is_standard_output(const std::string& path) {
  return path != "/dev/null" && held_descriptor(path) == STDOUT_FILENO;
}

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  if (const int held = held_descriptor(path); held >= 0) return write_and_close(dup(held), path, write);
  require_writable_file(path);
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), path, write);

  const fs::path target = final_target(path);
  // The host tells apart the shards of a study that share a folder.
  char host[64] = {};
  gethostname(host, sizeof host - 1);
  const std::size_t writer = std::hash<std::thread::id>()(std::this_thread::get_id()) ^ std::hash<std::string>()(path);
  const fs::path draft = target.parent_path() / fmt::format(".loadline-{}-{}-{}.part", host, getpid(), writer);
  unlink(draft.c_str());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
  if (exists) {
    // Only some users may give a file away, and only some file systems keep modes.
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0) std::ignore = fchown(descriptor, -1, old.st_gid);
    fchmod(descriptor, old.st_mode & 07777);
  }
  try {
    write_and_close(descriptor, path, write);
    require_done(rename(draft.c_str(), target.c_str()) == 0, path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace loadline
