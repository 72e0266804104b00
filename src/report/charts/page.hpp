#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "loadline/report.hpp"
#include "report/charts/svg.hpp"

namespace loadline::charts {

/// One HTML page that needs nothing else: the report's fields and notes, the figures, each with a button that saves it
/// as SVG, and the report's tables, which sort and filter. It shows what `write_text` shows.
void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures);

}  // namespace loadline::charts
