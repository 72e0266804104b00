#pragma once

#include <string>

namespace loadline {

/// A file's bytes as UTF-8. They are in the encoding of their byte-order mark, which is dropped, or else in `encoding`;
/// with neither they are returned as they are. A byte that does not decode becomes U+FFFD or U+001A. Throws InputError
/// if the encoding is unknown.
std::string decoded(std::string bytes, const std::string& encoding);

}  // namespace loadline
