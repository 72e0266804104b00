#include "collective/selection/headings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/regex/regex.hpp"
#include "core/tables/headings.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"

namespace loadline::selection {
namespace {

struct Unit {
  std::string_view spellings;
  double size = 0;  ///< 0 if it does not convert.
};

constexpr Unit time_units[] = {{"us usec usecs µs μs microsecond microseconds", 1},
                               {"ms msec msecs millisecond milliseconds", 1e3},
                               {"s sec secs second seconds", 1e6},
                               {"ns nsec nsecs nanosecond nanoseconds", 1e-3},
                               {"cycles ticks clocks minutes"}};
constexpr Unit size_units[] = {{"b byte bytes", 1},
                               {"k kb kib kbyte kbytes kilobyte kilobytes kibibytes", 0x1p10},
                               {"mb mib mbyte mbytes megabyte megabytes mebibytes", 0x1p20},
                               {"gb gib gbyte gbytes gigabyte gigabytes gibibytes", 0x1p30},
                               {"bit bits kbit mbit elements elems count words ints floats doubles log"}};

/// In lower case, with blanks for digits and marks, and before the second half of "runId". A µ is a letter.
std::string spaced(std::string_view heading) {
  const std::string split = R"((?-i)([a-z]{3})([A-Z]))"_re.replace(heading, "$1 $2");
  return lower_case(R"([ -@\[-`{-~\s]|（|）|［|］)"_re.replace(split, " "));
}

/// The `plain` headings, and then each stem with each unit after it.
std::vector<std::string> with_units(std::string_view plain, std::string_view stems, std::span<const Unit> units) {
  std::vector<std::string> all;
  for (const std::string_view name : words(plain)) all.emplace_back(name);
  for (const std::string_view stem : words(stems)) {
    for (const Unit& unit : units) {
      for (const std::string_view name : words(unit.spellings))
        all.push_back(heading_key(fmt::format("{}{}", stem, name)));
    }
  }
  return all;
}

std::optional<double> unit_in(std::string_view heading, std::span<const Unit> units, std::string_view place) {
  // A unit may follow its noun directly, as in "timems", but "times" is a plural.
  const std::string text = R"(\b(time|latency|message|msg|segment|size){1,2}(?!s\b))"_re.replace(spaced(heading), "");
  std::optional<double> size;
  // The last one counts: "bytes (KB)" is in kilobytes.
  for (const std::string_view word : words(text)) {
    const auto unit = std::ranges::find_if(units, [&](const Unit& one) { return is_listed(word, one.spellings); });
    if (unit != units.end()) size = unit->size;
  }
  if (size != 0) return size;
  refuse("{}: the unit of {} does not convert to {}; convert the column, and head it so", place, excerpt(heading),
         words(units[0].spellings).back());
}

}  // namespace

const Headings& time_headings() {
  static const auto all = with_units(
      "microseconds us usec timeus latencyus latency time nanoseconds milliseconds seconds maxlatency tmax avglatency "
      "tavg",
      "latency time maxlatency avglatency", time_units);
  static const Headings headings(all.begin(), all.end());
  return headings;
}

const Headings& size_headings() {
  static const auto all = with_units("bytes size messagesize msgsize kb kib kbytes kilobytes mb mib mbytes megabytes",
                                     "size messagesize msgsize message", size_units);
  static const Headings headings(all.begin(), all.end());
  return headings;
}

const Headings& segment_headings() {
  static const auto all = with_units("segmentbytes segmentsize segsize", "segment segmentsize", size_units);
  static const Headings headings(all.begin(), all.end());
  return headings;
}

std::optional<double> microseconds_in(std::string_view heading, std::string_view place) {
  return unit_in(heading, time_units, place);
}

std::optional<double> bytes_in(std::string_view heading, std::string_view place) {
  return unit_in(heading, size_units, place);
}

bool is_bookkeeping(std::string_view heading) {
  constexpr std::string_view known =
      "run runs rep reps repeat repeats repetition repetitions replicate trial attempt round sample samples seed "
      "iter iters iteration iterations id index idx row no nr num number n unnamed job jobid slurm date timestamp "
      "min max avg average mean median std stddev stdev sd dev variance err error p t "
      "time latency lat us usec ms s bandwidth bw";
  const std::string text = spaced(heading.substr(0, heading.find_first_of("([", 1)));
  // A letter alone, such as N, is more likely a setting.
  return heading_key(heading).size() != 1 &&
         std::ranges::all_of(words(text), [&](std::string_view word) { return is_listed(word, known); });
}

}  // namespace loadline::selection
