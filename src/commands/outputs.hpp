#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <set>
#include <string>

namespace loadline::commands {

/// The files of one command, kept apart: no output may be an input or another output. Each call throws InputError as
/// soon as that is known.
class Outputs {
 public:
  /// `key` is the option that asks for the output. Several files of a folder have one key.
  void add_file(const std::string& key, const std::string& path);
  void add_stream(const std::string& key, std::ostream& stream);
  void add_input(const std::string& path);

  /// Writes to the key's stream, or else to `path`.
  void write(const std::string& key, const std::string& path, const std::function<void(std::ostream&)>& content) const;

 private:
  std::multimap<std::string, std::string> files_;
  std::map<std::string, std::ostream*> streams_;
  std::set<std::string> inputs_;
};

}  // namespace loadline::commands
