#pragma once

#include <string>

namespace loadline {

/// Tells the log of the running command, if there is one, of something in its input that may be a mistake. Any thread
/// may call it, and a sentence is told once however often its file is read.
void warn_once(const std::string& sentence);

}  // namespace loadline
