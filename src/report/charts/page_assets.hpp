#pragma once

namespace loadline::charts {

/// page.css and page.js, which the build embeds.
extern const char* const page_style;
extern const char* const page_script;

}  // namespace loadline::charts
