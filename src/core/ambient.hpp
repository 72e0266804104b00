#pragma once

#include <span>
#include <utility>

#include "loadline/parameter.hpp"
#include "loadline/run.hpp"

namespace loadline {

struct StopScope;
class ReadScope;

/// What work inherits from its caller without a parameter. `parallel_for` hands it to its tasks.
struct Ambient {
  StopScope* stop = nullptr;
  ReadScope* reads = nullptr;
  Spelling spelling = nullptr;
  /// The running command's options, or empty outside a command. Advice to give any other option is left out.
  std::span<const Parameter> options;
  /// The options that this command takes as keys of a TOML file.
  std::span<const Parameter> file_keys;
};

inline thread_local Ambient ambient;

/// Replaces this thread's `ambient` while it lives.
class AmbientScope {
 public:
  explicit AmbientScope(Ambient inner) : outer_(std::exchange(ambient, inner)) {}
  ~AmbientScope() { ambient = outer_; }
  AmbientScope(const AmbientScope&) = delete;
  AmbientScope& operator=(const AmbientScope&) = delete;

 private:
  Ambient outer_;
};

}  // namespace loadline
