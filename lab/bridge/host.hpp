#pragma once

namespace loadline::lab {

/// What the page's worker does for the library.
struct Host {
  void (*send)(const char* json) = nullptr;      ///< Passes on a reply, or news of a call that is still running.
  char* (*compose)(const char* text) = nullptr;  ///< Unicode's form NFKC, in memory from `malloc`.
};

inline Host host;

}  // namespace loadline::lab
