#pragma once

#include <string_view>

namespace loadline {

/// Throws InputError, saying what to bring instead, if the text is a file of another tool that no reader knows. Its
/// lines could otherwise pass for a list of links or of traffic.
void refuse_foreign_file(std::string_view name, std::string_view text);

}  // namespace loadline
