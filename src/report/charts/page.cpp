#include "report/charts/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/text.hpp"

namespace loadline::charts {
namespace {

/// Browsers take many seconds to lay out more.
constexpr std::size_t most_rows_on_page = 10'000;
/// A short table is part of the answer, and comes before the figures. A long one is for looking things up.
constexpr std::size_t most_rows_above_figures = 16;
constexpr std::size_t longest_unbroken = 14;  ///< Letters of a cell.
/// A table with more is printed on its side.
constexpr std::size_t most_upright_columns = 12;

/// The line of a CSV file that holds `row`, or with none, the header.
std::string csv_line(const Table& table, const std::vector<Cell>* row) {
  std::ostringstream text;
  write_csv(text, row != nullptr ? Table{.rows = {*row}} : Table{.columns = table.columns});
  return escaped(text.str().substr(row != nullptr ? 1 : 0));
}

/// What stands between backticks is code.
std::string paragraph(std::string_view note) {
  return "<p>" + "`([^`]*)`"_re.replace(escaped(note), "<code>$1</code>") + "</p>\n";
}

bool is_bytes(const std::string& key, const Cell& cell) {
  return (key == "bytes" || key.ends_with("_bytes")) && cell.is_number();
}

std::string field_html(const Field& field) {
  const std::string text = is_bytes(field.key, field.value) ? bytes_text(field.value.number()) : field.text();
  return fmt::format("<dt>{}</dt><dd>{}</dd>\n", escaped(field.label), escaped(text));
}

std::string figure_html(const Figure& figure) {
  const std::string words = joined(std::vector{figure.title, figure.subject, figure.caption}, "\n");
  return fmt::format("<figure class=\"{}\" data-name=\"{}\" data-csv=\"{}\">{}{}<figcaption>{}</figcaption></figure>\n",
                     figure.is_picture ? "picture" : "chart", escaped(figure.name), escaped(figure.data), figure.svg,
                     figure.narrow_svg, figure.is_bare ? "<p>" + escaped(words) + "</p>" : "");
}

/// A table, with the columns of the keys `first` first, and the HTML that stands beside it.
std::string section_html(const Table& table, std::span<const std::string> first, const std::string& notes,
                         const std::string& figures) {
  std::vector<std::size_t> order;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    if (!table.columns[at].heading.empty()) order.push_back(at);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t at) { return std::ranges::find(first, table.columns[at].key); });
  std::string html = fmt::format(R"(<section class="{}" data-name="{}"><header><h2>{}</h2></header>
<div class="beside"><div class="rows"><table style="--columns:{}"><thead><tr data-csv="{}">)",
                                 order.size() > most_upright_columns ? "wide" : "", escaped(table.key),
                                 escaped(table.title_over(most_rows_on_page)), order.size(), csv_line(table, nullptr));
  std::vector<bool> has_numbers(table.columns.size());
  for (const std::size_t at : order) {
    has_numbers[at] = std::ranges::any_of(table.rows, [&](const auto& row) { return row[at].is_number(); });
    html += (has_numbers[at] ? "<th class=\"number\">" : "<th>") + escaped(table.columns[at].heading) + "</th>";
  }
  html += "</tr></thead><tbody>\n";
  for (const auto& row : std::span(table.rows).first(std::min(table.rows.size(), most_rows_on_page))) {
    html += "<tr data-csv=\"" + csv_line(table, &row) + "\">";
    for (const std::size_t at : order) {
      const Cell& cell = row[at];
      const std::string text = is_bytes(table.columns[at].key, cell) ? bytes_text(cell.number()) : cell_text(cell);
      const char* kind = has_numbers[at]                  ? " class=\"number\""
                         : text.size() > longest_unbroken ? " class=\"long\""
                                                          : "";
      html += fmt::format("<td{}>{}</td>", cell.is_number() ? fmt::format(" data-number=\"{}\"", cell.number()) : kind,
                          escaped(text));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n<aside>" + notes + "<div class=\"figures\">" + figures +
         "</div></aside></div></section>\n";
}

}  // namespace

std::string spoken(const Cell& number) {
  if (number.is_none()) return "an unknown amount";
  return number.number() < 1000 ? fmt::format("{:.4g}", number.number()) : fmt::format("{:.0f}", number.number());
}

void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures,
                const Finding& finding) {
  ensure(!finding.answer.empty(), "a page opens with its answer");
  static constexpr std::string_view setting_keys[] = {"topology", "traffic", "routing", "minimal", "model", "gap"};
  const bool stopped = report.outcome == Outcome::stopped;
  std::string opening =
      paragraph(finding.answer + (stopped ? " The run stopped early, so this is not the whole result." : ""));
  for (const std::string& sentence : finding.more) opening += paragraph(sentence);

  // Notes and figures go by the key of the table that they stand beside, or else by "".
  std::map<std::string, std::string> notes, drawings;
  std::vector<const Table*> tables;
  std::string results, settings, listings;
  for (const auto& item : report.items()) {
    if (const auto* table = std::get_if<Table>(&item)) {
      if (!table->title.empty() && !table->rows.empty()) tables.push_back(table);
    } else if (const auto* note = std::get_if<std::string>(&item)) {
      if (std::ranges::count(finding.more, *note) == 0)
        notes[tables.empty() ? "" : tables.back()->key] += paragraph(*note);
    } else if (const auto& field = std::get<Field>(item); field.is_listing) {
      listings += "<h2>" + escaped(field.label) + "</h2><pre>" + escaped(field.value.text()) + "</pre>\n";
    } else if (!field.label.empty()) {
      (std::ranges::count(setting_keys, field.key) > 0 ? settings : results) += field_html(field);
    }
  }
  const auto is_shown = [&](const std::string& key) { return std::ranges::count(tables, key, &Table::key) > 0; };
  for (const Figure& figure : figures) drawings[is_shown(figure.beside) ? figure.beside : ""] += figure_html(figure);

  std::string lead, above_figures, below_figures;
  for (const Table* table : tables) {
    const bool is_short = !is_shown(finding.table) && table->rows.size() <= most_rows_above_figures;
    std::string& place = table->key == finding.table                 ? lead
                         : is_short || drawings.contains(table->key) ? above_figures
                                                                     : below_figures;
    place += section_html(*table, finding.columns, notes[table->key], drawings[table->key]);
  }
  out << page_head << "<title>" << escaped(title) << "</title>\n<h1>" << escaped(title) << "</h1>\n"
      << "<div class=\"finding\">" << opening << "</div>\n"
      << lead << "<dl>\n"
      << results << settings << "</dl>\n"
      << notes[""] << above_figures << "<div class=\"figures\">" << drawings[""] << "</div>\n"
      << below_figures << listings << page_foot;
}

}  // namespace loadline::charts
