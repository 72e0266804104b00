#include "report/charts/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>
#include <sstream>

#include "core/error.hpp"
#include "core/text.hpp"
#include "report/charts/page_assets.hpp"

namespace loadline::charts {
namespace {

/// Browsers take many seconds to lay out more.
constexpr std::size_t most_rows_on_page = 10'000;
/// A short table is part of the answer, and comes before the figures. A long one is for looking things up.
constexpr std::size_t most_rows_above_figures = 16;
constexpr std::size_t longest_unbroken = 14;  ///< Letters of a cell.
/// A table with more is printed on its side.
constexpr std::size_t most_upright_columns = 12;

constexpr std::string_view page_head = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
)html";

/// A table, or the report's fields, with the notes that follow.
struct Section {
  const Table* table = nullptr;
  std::vector<std::string> notes;
};

std::size_t rows_shown(const Table& table) { return std::min(table.rows.size(), most_rows_on_page); }

/// The first holds no table.
std::vector<Section> sections_of(const Report& report, const Finding& finding) {
  std::vector<Section> sections(1);
  for (const auto& item : report.items()) {
    const auto* table = std::get_if<Table>(&item);
    if (table != nullptr && !table->title.empty() && rows_shown(*table) > 0) sections.push_back({table});
    const auto* note = std::get_if<std::string>(&item);
    if (note != nullptr && std::ranges::count(finding.more, *note) == 0) sections.back().notes.push_back(*note);
  }
  return sections;
}

/// The line of a CSV file that holds `row`, or with none, the header.
std::string csv_line(const Table& table, const std::vector<Cell>* row) {
  std::ostringstream text;
  write_csv(text, row != nullptr ? Table{.rows = {*row}} : Table{.columns = table.columns});
  return text.str().substr(row != nullptr ? 1 : 0);
}

/// Escaped, with what stands between backticks as code.
std::string with_code(std::string_view note) {
  const std::vector<std::string_view> pieces = split(note, '`');
  if (pieces.size() % 2 == 0) return escaped(note);
  std::string html;
  for (std::size_t at = 0; at < pieces.size(); ++at)
    html += at % 2 == 0 ? escaped(pieces[at]) : "<code>" + escaped(pieces[at]) + "</code>";
  return html;
}

class PageWriter {
 public:
  PageWriter(std::ostream& out, std::span<const Figure> figures, const Finding& finding)
      : out_(out), figures_(figures), finding_(finding) {}

  void write(const Report& report) {
    const std::vector<Section> sections = sections_of(report, finding_);
    const auto write_tables = [&](const auto& is_wanted) {
      for (const Section& section : std::span(sections).subspan(1)) {
        if (is_wanted(*section.table)) write_section(section);
      }
    };
    const auto leads = [&](const Table& table) { return table.key == finding_.table; };
    const bool has_lead =
        std::ranges::any_of(sections, [&](const Section& each) { return each.table && leads(*each.table); });
    const auto is_short = [&](const Table& table) {
      return (!has_lead && rows_shown(table) <= most_rows_above_figures) ||
             std::ranges::count(figures_, table.key, &Figure::beside) > 0;
    };
    std::vector<std::string> opening{finding_.answer};
    if (report.outcome == Outcome::stopped) opening[0] += " The run stopped early, so this is not the whole result.";
    opening.insert(opening.end(), finding_.more.begin(), finding_.more.end());
    write_notes(opening, "finding");
    write_tables(leads);
    write_fields(report);
    write_notes(sections.front().notes, "notes");
    write_tables([&](const Table& table) { return !leads(table) && is_short(table); });
    write_figures([&](const Figure& figure) {
      return std::ranges::none_of(sections,
                                  [&](const Section& each) { return each.table && each.table->key == figure.beside; });
    });
    write_tables([&](const Table& table) { return !leads(table) && !is_short(table); });
    for (const auto& item : report.items()) {
      const auto* field = std::get_if<Field>(&item);
      if (field != nullptr && field->is_listing)
        out_ << "<h2>" << escaped(field->label) << "</h2><pre>" << escaped(field->value.text()) << "</pre>\n";
    }
  }

 private:
  void write_notes(const std::vector<std::string>& notes, std::string_view kind) {
    if (notes.empty()) return;
    out_ << "<div class=\"" << kind << "\">";
    for (const std::string& note : notes) out_ << "<p>" << with_code(note) << "</p>\n";
    out_ << "</div>\n";
  }

  void write_fields(const Report& report) {
    static constexpr std::string_view settings[] = {"topology", "traffic", "routing", "minimal", "model", "gap"};
    out_ << "<dl>\n";
    for (const bool is_setting : {false, true}) {
      for (const auto& item : report.items()) {
        const auto* field = std::get_if<Field>(&item);
        if (field == nullptr || field->label.empty() || field->is_listing) continue;
        if (is_setting != (std::ranges::count(settings, field->key) > 0)) continue;
        const bool has_unit = !field->unit.empty() && !field->value.is_none();
        const std::string text = cell_text(field->value) + (has_unit ? " " + field->unit : "");
        out_ << "<dt>" << escaped(field->label) << "</dt><dd>"
             << escaped(is_bytes(field->key, field->value) ? bytes_text(field->value.number()) : text) << "</dd>\n";
      }
    }
    out_ << "</dl>\n";
  }

  static bool is_number(const Cell& cell) {
    return std::holds_alternative<std::int64_t>(cell.value) || std::holds_alternative<double>(cell.value);
  }
  static bool is_bytes(const std::string& key, const Cell& cell) {
    return (key == "bytes" || key.ends_with("_bytes")) && is_number(cell);
  }

  std::vector<std::size_t> column_order(const Table& table) const {
    std::vector<std::size_t> order;
    for (std::size_t at = 0; at < table.columns.size(); ++at) {
      if (!table.columns[at].heading.empty()) order.push_back(at);
    }
    std::ranges::stable_sort(
        order, {}, [&](std::size_t at) { return std::ranges::find(finding_.columns, table.columns[at].key); });
    return order;
  }

  void write_table(const Table& table) {
    const std::vector<std::size_t> order = column_order(table);
    out_ << fmt::format(R"(<div class="rows"><table style="--columns:{}"><thead><tr data-csv="{}">)", order.size(),
                        escaped(csv_line(table, nullptr)));
    std::vector<bool> has_numbers(table.columns.size());
    for (const std::size_t at : order) {
      has_numbers[at] = std::ranges::any_of(table.rows, [&](const auto& row) { return is_number(row[at]); });
      out_ << (has_numbers[at] ? "<th class=\"number\">" : "<th>") << escaped(table.columns[at].heading) << "</th>";
    }
    out_ << "</tr></thead><tbody>\n";
    for (const auto& row : std::span(table.rows).first(rows_shown(table))) {
      out_ << "<tr data-csv=\"" << escaped(csv_line(table, &row)) << "\">";
      for (const std::size_t at : order) {
        const Cell& cell = row[at];
        const std::string text = is_bytes(table.columns[at].key, cell) ? bytes_text(cell.number()) : cell_text(cell);
        if (is_number(cell)) {
          out_ << fmt::format("<td data-number=\"{}\">", cell.number());
        } else {
          out_ << (has_numbers[at]                  ? "<td class=\"number\">"
                   : text.size() > longest_unbroken ? "<td class=\"long\">"
                                                    : "<td>");
        }
        out_ << escaped(text) << "</td>";
      }
      out_ << "</tr>\n";
    }
    out_ << "</tbody></table></div>\n";
  }

  void write_section(const Section& section) {
    const Table& table = *section.table;
    out_ << (column_order(table).size() > most_upright_columns ? "<section class=\"wide\"" : "<section")
         << " data-name=\"" << escaped(table.key) << "\"><header><h2>" << escaped(table.title_over(most_rows_on_page))
         << "</h2></header>\n<div class=\"beside\">";
    write_table(table);
    out_ << "<aside>";
    write_notes(section.notes, "notes");
    write_figures([&](const Figure& figure) { return figure.beside == table.key; });
    out_ << "</aside></div></section>\n";
  }

  void write_figures(const std::function<bool(const Figure&)>& is_wanted) {
    out_ << "<div class=\"figures\">";
    for (const Figure& figure : figures_) {
      if (!is_wanted(figure)) continue;
      out_ << fmt::format(R"(<figure class="{}" data-name="{}" data-csv="{}">)",
                          figure.is_picture ? "picture" : "chart", escaped(figure.name), escaped(figure.data))
           << figure.svg << figure.narrow_svg << "<figcaption>";
      if (figure.is_bare)
        out_ << "<p>" << escaped(joined(std::vector{figure.title, figure.subject, figure.caption}, "\n")) << "</p>";
      out_ << "</figcaption></figure>\n";
    }
    out_ << "</div>\n";
  }

  std::ostream& out_;
  std::span<const Figure> figures_;
  const Finding& finding_;
};

}  // namespace

std::string spoken(const Cell& number) {
  if (number.is_none()) return "an unknown amount";
  return number.number() < 1000 ? fmt::format("{:.4g}", number.number()) : fmt::format("{:.0f}", number.number());
}

void write_page(std::ostream& out, const std::string& title, const Report& report, std::span<const Figure> figures,
                const Finding& finding) {
  ensure(!finding.answer.empty(), "a page opens with its answer");
  out << page_head << "<style>\n"
      << page_style << "</style>\n<title>" << escaped(title) << "</title>\n<h1>" << escaped(title) << "</h1>\n";
  PageWriter(out, figures, finding).write(report);
  out << "<script>\n" << page_script << "</script>\n</html>\n";
}

}  // namespace loadline::charts
