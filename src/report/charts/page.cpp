#include "report/charts/page.hpp"

#include <fmt/core.h>

#include <ostream>

namespace loadline::charts {
namespace {

/// Browsers take many seconds to lay out more.
constexpr std::size_t most_rows_on_page = 10'000;
/// A short table is the answer, and comes first. A long one is for looking things up.
constexpr std::size_t most_rows_above_figures = 16;

constexpr std::string_view page_head = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1a1a1a; background: #fff; margin: 2em auto; padding: 0 1.5em;
       max-width: 78em; }
h1 { font-size: 1.5em; overflow-wrap: anywhere; }
h2 { font-size: 1.1em; margin-top: 2em; }
dl { display: grid; grid-template-columns: max-content auto; gap: .15em 1.5em; }
dt, figcaption, output { color: #555; }
dd { margin: 0; }
p, dd { white-space: pre-wrap; }
figure { margin: 1.5em 0; }
figure svg { display: block; max-width: 100%; height: auto; }
figcaption { font-size: .9em; }
.rows { overflow: auto; max-height: 80vh; margin-top: .5em; }
table { border-collapse: collapse; font-size: .9em; font-variant-numeric: tabular-nums; }
th, td { padding: .25em .7em; border-bottom: 1px solid #e3e3e3; text-align: left; white-space: nowrap; }
td[data-number] { text-align: right; }
th { position: sticky; top: 0; background: #f2f2f2; }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid #0072b2; }
th[aria-sort=ascending]::after { content: " \25b2"; }
th[aria-sort=descending]::after { content: " \25bc"; }
input { width: 24em; max-width: 60%; }
</style>
)html";

constexpr std::string_view page_script = R"html(<script>
const collator = new Intl.Collator("en", {numeric: true});

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = heading.closest("table").tBodies[0];
  const keyed = Array.from(body.rows, row => {
    const cell = row.cells[heading.cellIndex];
    return {row, number: Number(cell.dataset.number), text: cell.textContent, none: cell.textContent === "-"};
  });
  keyed.sort((a, b) => a.none - b.none || sign * (a.number - b.number || collator.compare(a.text, b.text)));
  body.replaceChildren();
  for (const {row} of keyed) body.append(row);
}

function filter(section) {
  const words = section.querySelector("input").value.toLowerCase().split(/\s+/);
  const rows = Array.from(section.querySelector("tbody").rows);
  for (const row of rows) {
    const text = Array.from(row.cells, cell => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every(word => text.includes(word));
  }
  section.querySelector("output").value = `${rows.filter(row => !row.hidden).length} of ${rows.length} rows`;
}

function save(figure) {
  const picture = new XMLSerializer().serializeToString(figure.querySelector("svg"));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([picture], {type: "image/svg+xml"}));
  link.download = figure.dataset.title.toLowerCase().replace(/\W+/g, "-").replace(/^-|-$/g, "") + ".svg";
  link.click();
}

for (const heading of document.querySelectorAll("th")) heading.onclick = () => sortBy(heading);
for (const section of document.querySelectorAll("section")) section.oninput = () => filter(section);
for (const button of document.querySelectorAll("figcaption button")) button.onclick = () => save(button.closest("figure"));
</script>
</html>
)html";

std::size_t rows_shown(const Table& table) { return std::min(table.rows.size(), table.rows_shown); }

void write_page_cell(std::ostream& out, const Cell& cell) {
  out << "<td";
  if (const auto* whole = std::get_if<std::int64_t>(&cell.value)) out << " data-number=\"" << *whole << '"';
  if (const auto* number = std::get_if<double>(&cell.value)) out << fmt::format(" data-number=\"{}\"", *number);
  out << '>' << escaped(cell_text(cell)) << "</td>";
}

void write_page_table(std::ostream& out, const Table& table) {
  out << "<section><h2>" << escaped(table.title) << "</h2>\n"
      << R"(<input type="search" placeholder="Keep the rows with these words" aria-label="Filter"> <output></output>)"
      << "\n<div class=\"rows\"><table><thead><tr>";
  for (const Column& column : table.columns) {
    if (!column.heading.empty()) out << "<th><button>" << escaped(column.heading) << "</button></th>";
  }
  out << "</tr></thead><tbody>\n";
  for (const auto& row : std::span(table.rows).first(std::min(rows_shown(table), most_rows_on_page))) {
    out << "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!table.columns[column].heading.empty()) write_page_cell(out, row[column]);
    }
    out << "</tr>\n";
  }
  out << "</tbody></table></div>\n";
  if (rows_shown(table) > most_rows_on_page) {
    out << fmt::format("<p>These are the first {} of {} rows.</p>\n", most_rows_on_page, table.rows.size());
  }
  out << "</section>\n";
}

void write_page_tables(std::ostream& out, const Report& report, std::size_t least_rows, std::size_t most_rows) {
  for (const auto& item : report.items()) {
    const auto* table = std::get_if<Table>(&item);
    if (table == nullptr || table->title.empty()) continue;
    if (rows_shown(*table) >= least_rows && rows_shown(*table) <= most_rows) write_page_table(out, *table);
  }
}

void write_page_summary(std::ostream& out, const Report& report) {
  out << "<dl>\n";
  for (const auto& item : report.items()) {
    const auto* field = std::get_if<Field>(&item);
    if (field == nullptr || field->label.empty()) continue;
    const bool has_unit = !field->unit.empty() && !field->value.is_none();
    out << "<dt>" << escaped(field->label) << "</dt><dd>"
        << escaped(cell_text(field->value) + (has_unit ? " " + field->unit : "")) << "</dd>\n";
  }
  out << "</dl>\n";
  for (const std::string& note : report.notes()) out << "<p>" << escaped(note) << "</p>\n";
}

}  // namespace

void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures) {
  out << page_head << "<title>" << escaped(title) << "</title>\n<h1>" << escaped(title) << "</h1>\n";
  write_page_summary(out, report);
  write_page_tables(out, report, 1, most_rows_above_figures);
  for (const Figure& figure : figures) {
    out << "<figure data-title=\"" << escaped(figure.title) << "\">\n"
        << figure.svg << "<figcaption><button>Save as SVG</button> " << escaped(figure.caption)
        << "</figcaption></figure>\n";
  }
  write_page_tables(out, report, most_rows_above_figures + 1, SIZE_MAX);
  out << page_script;
}

}  // namespace loadline::charts
