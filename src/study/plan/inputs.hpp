#pragma once

#include <string>

#include "study/case.hpp"

namespace loadline::study {

/// `value` with paths that work from the current folder. Its files are looked for beside the study, in `folder`, first.
std::string locate(std::string_view key, std::string value, const std::string& folder);

/// "crc64:" and the CRC-64/XZ.
std::string digest_of(std::string_view bytes);

/// The case's values as settings, with files located and failures made part of the topology. `places` names where
/// values came from, for messages.
Settings settings_of(const Case& subject, const std::string& folder, const TextMap& places = {});

}  // namespace loadline::study
