#include "core/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/error.hpp"

namespace loadline {
namespace {

void write_directly(const std::string& path, const std::string& shown,
                    const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path, std::ios::binary);
  if (out) write(out);
  if (out) out.close();
  if (!out) refuse("{}: cannot be written ({}); check the folder and its free space", shown, std::strerror(errno));
}

}  // namespace

void write_file(const std::string& path, const std::function<void(std::ostream&)>& write) {
  std::error_code error;
  // A device or a pipe must be written to, never replaced.
  if (std::filesystem::is_other(path, error)) return write_directly(path, path, write);
  const std::string target = std::filesystem::weakly_canonical(path, error).string();
  const std::string draft = fmt::format("{}.{}.part", error ? path : target, gettid());
  try {
    write_directly(draft, path, write);
    std::filesystem::rename(draft, error ? path : target, error);
    if (error) refuse("{}: cannot be written ({}); name a file in a writable folder", path, error.message());
  } catch (...) {
    std::filesystem::remove(draft, error);
    throw;
  }
}

}  // namespace loadline
