#pragma once

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "loadline/report.hpp"
#include "report/charts/svg.hpp"

namespace loadline::charts {

/// What a page opens with.
struct Finding {
  std::vector<std::string> sentences;
  std::string table;                 ///< The key of the table that holds the answer.
  std::vector<std::string> columns;  ///< The keys of those that every table shows first.
};

/// One HTML page that needs nothing else. It shows what `write_text` shows, each note beside the table before it, and
/// the figures, which must be finished. Tables sort and filter, and they and the figures can be saved.
void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures,
                const Finding& finding = {});

}  // namespace loadline::charts
