#pragma once

#include "report/charts/figure.hpp"

namespace loadline::charts {

/// What a page opens with.
struct Finding {
  std::string answer;                ///< A whole sentence that answers the command's question. No page is without one.
  std::vector<std::string> more;     ///< Further answers, and whatever limits them, such as an extrapolation.
  std::string table;                 ///< The key of the table that holds the answer.
  std::vector<std::string> columns;  ///< The keys of those that every table shows first.

  /// The first sentence that is added is the answer.
  void add(std::string sentence) { (answer.empty() ? answer : more.emplace_back()) = std::move(sentence); }
};

/// What comes before and after a page's content. The build puts page.css and page.js in them.
extern const char* const page_head;
extern const char* const page_foot;

/// A number as it reads in a sentence, or "an unknown amount" for none.
std::string spoken(const Cell& number);

/// One HTML page that needs nothing else. It shows what `write_text` shows, but with all the rows of a table, each note
/// beside the table before it, and the figures, which must be finished. Tables sort and filter, and can be saved.
void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures,
                const Finding& finding);

}  // namespace loadline::charts
