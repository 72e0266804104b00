#pragma once

namespace loadline::lab {

/// What the page's worker does for the library.
struct Host {
  void (*send)(const char* json) = nullptr;    ///< Passes on a reply, or news of a call that is still running.
  char* (*serve)(const char* json) = nullptr;  ///< Calls one of the `services` of worker.js. The caller frees the JSON.
};

inline Host host;

}  // namespace loadline::lab
