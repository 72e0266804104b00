#pragma once

#include <string_view>

#include "core/tables/table.hpp"

// What the headings of a table of timings say.
namespace loadline::selection {

const Headings& time_headings();
const Headings& size_headings();
const Headings& segment_headings();

/// The unit that a heading such as "Size (KB)" or "time_ms" states; empty if it states none. A KB is 1,024 bytes.
/// They throw InputError, naming `place`, for a unit that does not convert, such as cycles or elements.
std::optional<double> microseconds_in(std::string_view heading, std::string_view place);
std::optional<double> bytes_in(std::string_view heading, std::string_view place);

/// Whether a column numbers the repeats of a run, or holds more of its results, rather than saying how it was set up.
bool is_bookkeeping(std::string_view heading);

}  // namespace loadline::selection
