#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "core/settings.hpp"
#include "report/charts/svg.hpp"
#include "report/report.hpp"

namespace loadline::charts {

/// One HTML page that needs nothing else: the report's fields and notes, the figures, each with a button that saves it
/// as SVG, and the report's tables, which sort and filter. It shows what `write_text` shows.
void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures);

/// `--report F.html`.
Parameter report_parameter();
/// Throws InputError if the option names a file in a missing or read-only folder. For use before long work.
void require_page_folder(const Settings& settings, std::string_view key = "report");
/// Writes the page to the file that `--report` names, if it was given. Throws InputError if it cannot.
void write_requested_page(const Settings& settings, const std::string& title, const Report& report,
                          std::span<const Figure> figures);

}  // namespace loadline::charts
