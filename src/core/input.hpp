#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace loadline {

/// The text of a file that the user gave, as `decoded` returns it. Every enclosing ReadScope sees its bytes. Throws
/// InputError if it cannot be read or is past the size limit.
std::string read_encoded_file(const std::string& path, const std::string& encoding);
inline std::string read_file(const std::string& path) { return read_encoded_file(path, {}); }

/// The bytes of a file that Loadline keeps for itself, which is no input.
std::string read_own_file(const std::string& path);

/// While it lives, `on_read` is told of each file that this thread or its parallel loops read, one call at a time, and
/// may throw. A pipe gives the same bytes at every read, until the outermost scope ends.
class ReadScope {
 public:
  using Observer = std::function<void(const std::string& path, std::string_view bytes)>;
  explicit ReadScope(Observer on_read = {});
  ~ReadScope();
  ReadScope(const ReadScope&) = delete;
  ReadScope& operator=(const ReadScope&) = delete;

 private:
  friend std::string read_encoded_file(const std::string& path, const std::string& encoding);
  struct Shared;

  Observer on_read_;
  ReadScope* outer_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace loadline
