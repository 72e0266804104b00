#include "collective/selection/timings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <set>

#include "collective/selection/headings.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/regex/regex.hpp"
#include "core/tables/lines.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"

namespace loadline::selection {
namespace {

/// How a run was set up, as far as a table's other columns say: values by `heading_key`.
using Setup = std::map<std::string, std::string>;

/// The column that numbers the tables of a benchmark's output, in each file from 1.
constexpr const char* run_column = "run";

/// One row as its file has it. Whatever it does not state is empty.
struct Entry {
  std::size_t line = 0;
  std::string_view collective;
  std::string_view algorithm;
  std::optional<std::int64_t> ranks;
  std::optional<std::int64_t> bytes;
  std::optional<std::int64_t> segment_bytes;
  std::optional<double> microseconds;
  std::string_view time_text;
  std::string_view variant;  ///< What the benchmark timed, if not MPI's blocking collective.
  Setup setup;
};

/// Turns one file's entries into timings, and keeps account of those that it cannot use.
class Collector {
 public:
  Collector(const TimingFile& file, Timings& timings) : file_(file), timings_(timings) {
    for (const std::string_view test : split(file.where, '+')) {
      if (test.empty()) continue;
      const std::size_t equals = test.find('=');
      if (equals == test.npos) refuse("{}: {} names no value; write ‹where=COLUMN=VALUE›", file.path, excerpt(test));
      wanted_[heading_key(test.substr(0, equals))] = lower_case(trimmed(test.substr(equals + 1)));
    }
    for (const std::string_view column : split(file.merge, '+')) merged_.insert(heading_key(column));
  }

  const TimingFile& file() const { return file_; }
  bool selects_by(const std::string& column) const { return wanted_.contains(column); }
  void note(std::string_view sentence) { timings_.notes.push_back(fmt::format("{}: {}", file_.path, sentence)); }

  void add(const Entry& entry) {
    if (!is_wanted(entry.setup)) return;
    if (!entry.variant.empty()) {
      return skip(entry.line,
                  fmt::format("it times {} calls, and rules choose for MPI's blocking ones", entry.variant));
    }
    const std::string_view collective_name = entry.collective.empty() ? file_.collective : entry.collective;
    const std::string_view algorithm_name = entry.algorithm.empty() ? file_.algorithm : entry.algorithm;
    const auto ranks = entry.ranks ? entry.ranks : file_.ranks;
    if (!entry.microseconds) return skip(entry.line, no_time(entry.time_text));
    const Collective* collective = find_collective(collective_name);
    if (!collective && !collective_name.empty()) return skip(entry.line, unknown_collective(collective_name));
    require_stated(entry.line, collective != nullptr, !algorithm_name.empty(), ranks.has_value());
    const Algorithm* algorithm = find_algorithm(*collective, algorithm_name);
    if (!algorithm) return skip(entry.line, unknown_algorithm(*collective, algorithm_name));
    if (collective->has_size() && !entry.bytes) return skip(entry.line, "no message size");
    if (collective->has_size() && entry.bytes == 0) return count_empty_message();
    if (*ranks == 1) return skip(entry.line, "one rank sends nothing");
    if (!algorithm->runs_on(*ranks)) return skip(entry.line, "two_proc runs on 2 ranks only");
    if (*entry.microseconds < least_microseconds || *entry.microseconds > most_microseconds) {
      return skip(entry.line, "the time is not above 0 and below 1e12 microseconds");
    }
    const std::int64_t segment_bytes = algorithm->is_default() ? 0 : entry.segment_bytes.value_or(file_.segment_bytes);
    timings_.rows.push_back({{collective, algorithm, segment_bytes},
                             {*ranks, collective->has_size() ? *entry.bytes : 0, *entry.microseconds}});
    require_one_setup(timings_.rows.back(), entry);
    ++kept_;
  }

  void finish() {
    if (kept_ == 0) {
      std::string reasons = wanted_.empty() ? "" : fmt::format(", or check ‹where={}›", file_.where);
      for (const Skipped& skipped : skipped_) reasons += "\n  " + skipped.sentence();
      refuse("{}: no usable timing; give rows of a known algorithm with their times{}", file_.path, reasons);
    }
    timings_.skipped.insert(timings_.skipped.end(), skipped_.begin(), skipped_.end());
    if (repeats_ > 0) note(fmt::format("a call's time is the median of its repeats ({}).", counted(repeats_, "row")));
    for (const std::string& column : varying_) {
      note(fmt::format("rows that differ in {0} are fitted together; ‹where={0}=VALUE› reads some alone.", column));
    }
    if (empty_messages_ == 0) return;
    note(fmt::format("the fit ignores {} of 0 bytes, for which MPI returns at once.",
                     counted(empty_messages_, "timing")));
  }

 private:
  static std::string no_time(std::string_view text) {
    return text.empty() ? "no time" : excerpt(text) + " in place of a time";
  }

  bool is_wanted(const Setup& setup) const {
    return std::ranges::all_of(wanted_, [&](const auto& test) {
      if (setup.contains(test.first)) return setup.at(test.first) == test.second;
      refuse("{}: ‹where› names {}, which is not among the file's extra columns; name one that is", file_.path,
             excerpt(test.first));
    });
  }

  void require_one_setup(const Timing& timing, const Entry& entry) {
    const auto& [method, point] = timing;
    const auto [call, is_new] =
        timings_.setups.try_emplace({method.algorithm, {method.segment_bytes, point.ranks, point.bytes}});
    repeats_ += is_new ? 0 : 1;
    for (const auto& [column, value] : entry.setup) {
      if (merged_.contains(column) || selects_by(column)) continue;
      if (first_values_.try_emplace(column, value).first->second != value) varying_.insert(column);
      const Timings::Stated now{value, file_.path, entry.line};
      Timings::Stated& first = call->second.try_emplace(column, now).first->second;
      if (column == run_column && first.path != now.path) first = now;
      if (first.value == value) continue;
      refuse(
          "{0}:{1}: this call was timed at {2}:{3} too, where {4} is {5} and not {6}; read one with ‹where={4}={7}›, "
          "or give ‹merge={4}› if they are repeats",
          now.path, now.line, first.path, first.line, column, excerpt(first.value), excerpt(value),
          first.value.find_first_of(" ,+'\"") == std::string::npos ? first.value : "VALUE");
    }
  }

  void count_empty_message() { ++empty_messages_; }

  void skip(std::size_t line, std::string reason) {
    constexpr std::size_t most_reasons = 20;
    const auto find = [&] { return std::ranges::find(skipped_, reason, &Skipped::reason); };
    if (find() == skipped_.end() && skipped_.size() >= most_reasons) reason = "other reasons";
    if (find() == skipped_.end()) skipped_.push_back({file_.path, reason});
    find()->lines.push_back(line);
  }

  void require_stated(std::size_t line, bool collective, bool algorithm, bool ranks) const {
    if (collective && algorithm && ranks) return;
    std::vector<std::string> missing;
    std::vector<std::string> flags;
    const auto need = [&](bool stated, const char* what, const char* flag) {
      if (stated) return;
      missing.emplace_back(what);
      flags.emplace_back(flag);
    };
    need(collective, "the collective", "‹op=NAME›");
    need(ranks, "the rank count", "‹ranks=N›");
    need(algorithm, "the algorithm", "‹algorithm=NAME›");
    refuse("{}:{}: the file does not state {}; give {}", file_.path, line, joined(missing, " or "),
           joined(flags, " and "));
  }

  const TimingFile& file_;
  Timings& timings_;
  std::vector<Skipped> skipped_;
  Setup wanted_;
  std::set<std::string> merged_;
  Setup first_values_;
  std::set<std::string> varying_;
  std::size_t kept_ = 0;
  std::size_t repeats_ = 0;
  std::size_t empty_messages_ = 0;
};

/// Whether the column holds numbers that seldom recur, as results do and settings do not.
bool holds_results(std::span<const Row> rows, std::size_t column) {
  std::set<std::string_view> values;
  for (const Row& row : rows) {
    if (row[column].find_first_not_of("0123456789.,eE+-% ") != std::string_view::npos) return false;
    values.insert(row[column]);
  }
  return 2 * values.size() > rows.size() + 1;
}

/// The columns other than the `known` ones that may say how a run was set up, by `heading_key`.
std::map<std::string, std::size_t> setup_columns(const Header& header, std::initializer_list<std::size_t> known,
                                                 const Collector& collector) {
  constexpr std::size_t most_columns = 200;
  if (header.row.size() > most_columns) {
    refuse("{}: the header is past the limit of {} columns; remove some", header.row.place(), most_columns);
  }
  std::map<std::string, std::size_t> columns;
  for (std::size_t column = 0; column < header.row.size(); ++column) {
    if (std::ranges::count(known, column) > 0) continue;
    const std::string key = heading_key(header.row[column]);
    if (collector.selects_by(key) || !(is_bookkeeping(header.row[column]) || holds_results(header.body, column))) {
      columns.emplace(key, column);
    }
  }
  return columns;
}

/// A size in units of `unit` bytes; empty if the cell is.
std::optional<std::int64_t> size_in(const Row& row, std::size_t column, double unit, std::string_view what,
                                    std::int64_t most) {
  if (row[column].empty()) return std::nullopt;
  if (unit == 1) return row.integer(column, what, 0, most);
  const double bytes = std::round(row.number(column, what) * unit);
  if (bytes >= 0 && bytes <= static_cast<double>(most)) return static_cast<std::int64_t>(bytes);
  refuse("{}: the {} is {}; give 0 to {} bytes", row.place(), what, excerpt(row[column]), most);
}

/// The header may be repeated, but another would change the columns' order or units.
void require_one_header(const TextTable& table, const Header& header) {
  for (const Row& row : table.rows()) {
    if (row.line() <= header.row.line() || parse_number(row[header.columns[0]])) continue;
    if (!find_column(row, time_headings()) || !find_column(row, size_headings())) continue;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (lower_case(row[column]) == lower_case(header.row[column])) continue;
      refuse("{}: a second table starts here, under another header; give it as a file of its own", row.place());
    }
  }
}

void read_table(const std::string& path, std::string_view text, Collector& collector) {
  const TextTable table(path, text);
  const auto header = table.find_header({time_headings()});
  if (!header) {
    refuse(
        "{}: no column of times; give CSV with the header collective,algorithm,ranks,bytes,microseconds, "
        "or the output of OSU's or Intel's MPI benchmarks",
        path);
  }
  require_one_header(table, *header);
  const auto column = [&](const Headings& names) { return find_column(header->row, names).value_or(SIZE_MAX); };
  const std::size_t time = header->columns[0];
  const std::size_t collective = column({"collective", "op", "operation"});
  const std::size_t algorithm = column({"algorithm", "algo", "alg"});
  const std::size_t ranks = column({"ranks", "processes", "procs", "nprocs", "np"});
  const std::size_t bytes = column(size_headings());
  const std::size_t segment = column(segment_headings());
  const auto setup = setup_columns(*header, {time, collective, algorithm, ranks, bytes, segment}, collector);
  auto time_unit = microseconds_in(header->row[time], header->row.place());
  if (!time_unit) time_unit = microseconds_in(collector.file().time_unit, path);
  if (!time_unit) {
    refuse("{}: the column {} states no unit; give it with ‹time-unit=us›, or ns, ms or s", header->row.place(),
           excerpt(header->row[time]));
  }
  const double size_unit = bytes_in(header->row[bytes], header->row.place()).value_or(1);
  const double segment_unit = bytes_in(header->row[segment], header->row.place()).value_or(1);
  if (size_unit > 1 || header->row[bytes].find_first_of("([") != std::string_view::npos) {
    collector.note(fmt::format("{} was read in units of {}.", excerpt(header->row[bytes]),
                               counted(std::llround(size_unit), "byte")));
  }
  for (const Row& row : header->body) {
    Entry entry{.line = row.line(), .collective = row[collective], .algorithm = row[algorithm], .time_text = row[time]};
    if (const auto value = row.try_number(time)) {
      if (row.size() > header->row.size()) {
        refuse("{}: the row has {} cells and the header {}; quote a number that holds a comma", row.place(), row.size(),
               header->row.size());
      }
      entry.microseconds = *value * *time_unit;
      if (!row[ranks].empty()) entry.ranks = row.integer(ranks, "rank count", 1, most_ranks);
      entry.bytes = size_in(row, bytes, size_unit, "message size", most_bytes);
      entry.segment_bytes = size_in(row, segment, segment_unit, "segment size", most_segment_bytes);
    }
    for (const auto& [key, at] : setup) entry.setup[key] = lower_case(row[at]);
    collector.add(entry);
  }
}

/// Where a table of OSU or IMB keeps what we need.
struct Layout {
  std::size_t time = 0;
  bool slowest_rank = false;
  std::string size_heading;  ///< Of the first column; empty if that holds no sizes.
};

/// A spreadsheet takes the comma in a tag such as "[1,0]<stdout>:" for a separator, and adds quotes and cells.
std::string_view without_cells(std::string_view line) {
  const Match end = R"("|,(?!\d))"_re.search(line);
  return trimmed(end ? line.substr(0, end[0].data() - line.data()) : line);
}

/// From "# Size  Avg Latency(us)  Min Latency(us) ..." or "#bytes #repetitions t_min[usec] t_max[usec] ...".
std::optional<Layout> layout_of(std::string_view line) {
  if (!line.starts_with('#') || !R"((^|\s)(latency\(us\)|#repetitions)(\s|$))"_re.search(line)) return std::nullopt;
  const std::string bare = R"(\([^)]*\)|\[[^\]]*\]|latency|[#_])"_re.replace(lower_case(line), "");
  const std::vector<std::string_view> names = words(bare);
  for (const std::string_view name : {"max", "tmax", "avg", "t"}) {
    const std::size_t time = std::ranges::find(names, name) - names.begin();
    if (time == names.size()) continue;
    const Match size = R"([#\s]*((size|bytes)\b\s*([(\[]\S*)?).*)"_re.match(line);
    return Layout{time, name.ends_with("max"), std::string(size[1])};
  }
  return std::nullopt;
}

bool is_benchmark_log(std::string_view text) {
  for (Lines lines(text); lines.next();) {
    if (lines.text().find('#') != std::string_view::npos && layout_of(without_cells(lines.text()))) return true;
  }
  return false;
}

/// Takes the collective and the rank count from a comment that states one, and returns whether a new table starts.
bool read_banner(std::string_view line, Entry& table) {
  const auto ranks = parse_integer(R"(#\s*#processes\s+=\s+(\d+))"_re.match(line)[1]);
  if (ranks >= 1 && ranks <= most_ranks) table.ranks = ranks;
  if (const Match intel = R"(#\s*benchmarking\s+(\S+))"_re.match(line)) {
    table = {.collective = intel[1]};
    return true;
  }
  // As in "# OSU MPI Allreduce Persistent Latency Test".
  const Match osu = R"(#\s*osu\s+(?:mpi\S*|(\S+))\s+(\S+).*)"_re.match(line);
  const std::string_view manner = R"(\b(persistent|non-blocking|partitioned)\b)"_re.search(line)[1];
  if (osu) table = {.collective = osu[2], .variant = osu[1].empty() ? manner : osu[1]};
  return osu.found;
}

Entry entry_in(std::span<const std::string_view> cells, const Layout& layout, double size_unit, Entry entry) {
  const auto needed = cells.first(std::min(cells.size(), layout.time + 1));
  const auto odd = std::ranges::find_if(needed, [](std::string_view cell) { return !parse_number(cell); });
  if (odd != needed.end()) entry.time_text = odd->substr(0, odd->find(';'));
  if (odd == needed.end() && cells.size() > layout.time) entry.microseconds = parse_number(cells[layout.time]);
  const double size = parse_number(cells[0]).value_or(-1) * size_unit;
  if (!layout.size_heading.empty() && size >= 0 && size <= most_bytes && size == std::floor(size))
    entry.bytes = std::llround(size);
  return entry;
}

void read_log(std::string_view text, Collector& collector) {
  Entry table;
  std::optional<Layout> layout;
  double size_unit = 1;
  bool means = false;
  // A run is a table of one collective on one number of ranks. It starts at a header, or where a size comes again.
  std::map<std::tuple<std::string_view, std::string_view, std::optional<std::int64_t>>, int> runs;
  std::set<std::optional<std::int64_t>> sizes_in_run;
  for (Lines lines(text); lines.next();) {
    const std::string_view line = without_cells(lines.text());
    if (const auto next = layout_of(line)) {
      layout = next;
      size_unit = bytes_in(next->size_heading, fmt::format("{}:{}", collector.file().path, lines.number())).value_or(1);
      means |= !next->slowest_rank && table.variant.empty();
      sizes_in_run.clear();
    } else if (line.starts_with('#')) {
      if (read_banner(line, table)) layout.reset();
    } else if (const auto cells = words(line); layout && !cells.empty() && parse_number(cells[0])) {
      Entry entry = entry_in(cells, *layout, size_unit, table);
      entry.line = lines.number();
      int& run = runs[{table.collective, table.variant, table.ranks}];
      if (entry.microseconds && sizes_in_run.contains(entry.bytes)) sizes_in_run.clear();
      if (sizes_in_run.empty()) ++run;
      sizes_in_run.insert(entry.bytes);
      entry.setup[run_column] = std::to_string(run);
      collector.add(entry);
    }
  }
  if (!means) return;
  collector.note(
      "the times are means over the ranks, which understate when a call ends; OSU prints the slowest rank's with -f.");
}

}  // namespace

std::string Skipped::sentence() const {
  constexpr std::size_t named = 10;
  const auto shown = std::span(lines).first(std::min(named, lines.size()));
  return fmt::format("{}: skipped {} ({} {}{}): {}", path, counted(lines.size(), "row"),
                     lines.size() == 1 ? "line" : "lines", fmt::join(shown, ", "), lines.size() > named ? ", ..." : "",
                     reason);
}

void read_timings(const TimingFile& file, Timings& timings) {
  const std::string output = read_file(file.path);
  require_text(file.path, output);
  // A log that was copied from a web page has no-break spaces.
  const std::string text = without_rank_labels(boost::replace_all_copy(output, "\xC2\xA0", " "));
  Collector collector(file, timings);
  is_benchmark_log(text) ? read_log(text, collector) : read_table(file.path, text, collector);
  collector.finish();
}

}  // namespace loadline::selection
