#include "routing/forwarding/table_reader.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "core/warning.hpp"

namespace loadline::routing {
namespace {

constexpr std::uint32_t first_multicast_lid = 0xc000;
constexpr std::size_t warnings_of_a_kind = 3;

/// Drops blanks, colons and the like, and the no-break spaces of mail and web pages.
std::string_view from_next_word(std::string_view text) {
  const auto starts_word = [](char letter) {
    return (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '#';
  };
  return text.substr(std::ranges::find_if(text, starts_word) - text.begin());
}

bool starts_hexadecimal(std::string_view text) { return text.size() > 1 && text[0] == '0' && (text[1] | 32) == 'x'; }

/// The number at the front of `text`, which then loses it.
std::optional<std::uint64_t> take_number(std::string_view& text, int base) {
  std::uint64_t value = 0;
  const char* const digits = text.data() + (base == 16 && starts_hexadecimal(text) ? 2 : 0);
  const auto [end, error] = std::from_chars(digits, text.data() + text.size(), value, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

/// What follows the first `keyword` in lower-case text, from its next word on. Empty if there is none.
std::string_view after_keyword(std::string_view text, std::string_view keyword) {
  const std::size_t at = text.find(keyword);
  return at == std::string_view::npos ? "" : from_next_word(text.substr(at + keyword.size()));
}

}  // namespace

TableReader::TableReader(const Topology& fabric)
    : fabric_(fabric), subnet_(*fabric.parts().subnet), lids_(first_multicast_lid) {
  for (RouterId router = 0; router < fabric.routers(); ++router)
    switches_.emplace(subnet_.switches[router].guid, router);
  std::uint32_t rows = 1;
  for (TerminalId terminal = 0; terminal < subnet_.terminals.size(); ++terminal) {
    const std::uint32_t lid = subnet_.terminals[terminal].address.lid;
    if (lid == 0 || lid >= first_multicast_lid) {
      tables_.rows.push_back(0);
      continue;
    }
    if (lids_[lid].row == 0) {
      lids_[lid] = {rows++, terminal};
    } else {
      warn(Damage::shared_lid, fmt::format("The dump gives LID {} to both {} and {}.", lid,
                                           fabric.terminal_name(lids_[lid].owner), fabric.terminal_name(terminal)));
    }
    tables_.rows.push_back(lids_[lid].row);
    highest_lid_ = std::max(highest_lid_, lid);
  }
  require_memory(1.0 * rows * fabric.routers(), "the forwarding tables", "use a smaller fabric");
  tables_.sources.resize(fabric.routers());
  tables_.ports.assign(std::size_t{rows} * fabric.routers(), PortTables::no_port);
}

bool TableReader::read(const std::string& name, std::string_view text) {
  constexpr std::size_t lines_between_checks = 1 << 16;
  name_ = name;
  const std::uint32_t before = tables_begun_;
  for (Lines lines(text); lines.next();) {
    line_ = lines.number();
    if (line_ % lines_between_checks == 0) check_stop();
    const std::string_view line = from_next_word(lines.text());
    if (!starts_hexadecimal(line)) {
      if (!line.starts_with('#')) read_heading(line);
    } else if (open_.number != 0) {
      read_entry(line, line.data() + line.size() == text.data() + text.size());
    }
  }
  // An .fdbs file marks no end, but each of its tables runs to the highest LID.
  end_table(!open_.has_footer && open_.last_lid >= highest_lid_);
  return tables_begun_ > before;
}

void TableReader::read_heading(std::string_view line) {
  const std::string text = lower_case(line);
  const bool is_listing = after_keyword(text, "unicast").starts_with("lids");
  if (std::string_view guid = after_keyword(text, is_listing ? "guid" : "switch"); starts_hexadecimal(guid)) {
    begin_table(guid, is_listing);
  } else if (after_keyword(text, "lids").starts_with("dumped")) {
    end_table(true);
  } else if (is_listing || after_keyword(text, "multicast").starts_with("mlids")) {
    end_table(!open_.has_footer);
    if (is_listing) warn(Damage::bad_line, fmt::format("{}: the heading names no switch's GUID.", place()));
  } else if (std::string_view number = after_keyword(text, "plft_num"); take_number(number, 10).value_or(0) > 0) {
    if (open_.number != 0) {
      warn(Damage::private_table,
           fmt::format("{}: {} has several tables, and only PLFT 0 is used.", place(), open_.label));
    }
    end_table(true);
  }
}

void TableReader::begin_table(std::string_view guid, bool has_footer) {
  end_table(!open_.has_footer);
  const std::uint64_t number = take_number(guid, 16).value_or(0);
  open_ = {++tables_begun_, fmt::format("switch 0x{:016x}", number), {}, has_footer};
  if (const auto found = switches_.find(number); found != switches_.end()) {
    open_.router = found->second;
    open_.label = "switch " + fabric_.router_name(found->second);
    std::string& source = tables_.sources[found->second].place;
    if (source.empty()) source = place();
    return;
  }
  const std::string sign = fmt::format("{} holds a table for {}, which is not in the dump", place(), open_.label);
  if (tables_.foreign.empty()) tables_.foreign = sign;
  warn(Damage::foreign_switch, sign + ". It may be of another fabric.");
}

void TableReader::end_table(bool is_whole) {
  if (open_.router && !is_whole) {
    tables_.sources[*open_.router].is_cut_off = true;
    warn(Damage::cut_off, fmt::format("{}: the table of {} is cut off: its end is missing after LID {} (0x{:04x}).",
                                      place(), open_.label, open_.last_lid, open_.last_lid));
  }
  open_ = {};
}

// "0xLID PORT ..." or "0xLID : PORT : ...", with three digits for the port.
void TableReader::read_entry(std::string_view line, bool may_be_cut) {
  constexpr std::uint64_t no_number = UINT64_MAX;
  if (!open_.router) return;
  std::string_view rest = line;
  const std::uint64_t lid = take_number(rest, 16).value_or(no_number);
  if (lid >= first_multicast_lid && lid <= 0xffffU) return;
  rest = from_next_word(rest);
  if (may_be_cut && rest.size() < 3) return;
  std::uint64_t port = starts_hexadecimal(rest) ? no_number : take_number(rest, 10).value_or(no_number);
  if (port == no_number && lower_case(rest).starts_with("unr")) port = PortTables::no_port;
  if (lid >= first_multicast_lid || port > PortTables::no_port) {
    return warn(Damage::bad_line, fmt::format("{}: {} in the table of {} is no LID and port, and is left out.", place(),
                                              excerpt(line), open_.label));
  }
  open_.last_lid = lid;
  Lid& known = lids_[lid];
  if (known.last_table == open_.number) {
    if (std::exchange(open_.has_repeats, true)) return;
    return warn(Damage::repeated_lid,
                fmt::format("{}: LID {} (0x{:04x}) is repeated in the table of {}. Only a LID's first entry is used.",
                            place(), lid, lid, open_.label));
  }
  if (std::exchange(known.last_table, open_.number) == 0 && known.row != 0 && !may_be_cut) check_owner(lid, rest);
  if (known.row == 0) return;
  std::uint8_t& kept = tables_.ports[std::size_t{known.row} * tables_.sources.size() + *open_.router];
  if (kept == PortTables::no_port) {
    kept = port;
  } else if (kept != port && !std::exchange(open_.has_repeats, true)) {
    warn(Damage::conflict,
         fmt::format("{}: {} has a second table, which sends LID {} (0x{:04x}) to port {}. The first, at {}, is used.",
                     place(), open_.label, lid, lid, port, tables_.sources[*open_.router].place));
  }
}

void TableReader::check_owner(std::uint32_t lid, std::string_view comment) {
  const std::string text = lower_case(comment);
  std::string_view digits = after_keyword(text, "portguid");
  const std::uint64_t stated = take_number(digits, 16).value_or(0);
  const std::uint64_t dumped = subnet_.terminals[lids_[lid].owner].address.guid;
  if (stated == 0 || dumped == 0 || stated == dumped) return;
  const std::string sign =
      fmt::format("{} gives LID {} (0x{:04x}) to port 0x{:016x} in the table of {}, but the dump gives it to {}",
                  place(), lid, lid, stated, open_.label, fabric_.terminal_name(lids_[lid].owner));
  if (tables_.foreign.empty()) tables_.foreign = sign;
  warn(Damage::foreign_host, sign + ". The table may be of another fabric, or another time.");
}

std::string TableReader::place() const { return fmt::format("{}:{}", name_, line_); }

void TableReader::warn(Damage damage, const std::string& sentence) {
  if (++damage_[damage] <= warnings_of_a_kind) tables_.warnings.push_back(sentence);
}

PortTables TableReader::finish() && {
  std::size_t more = 0;
  for (const auto& [damage, count] : damage_) more += count - std::min(count, warnings_of_a_kind);
  if (more > 0)
    tables_.warnings.push_back(fmt::format("The tables have {} of these kinds.", counted(more, "more fault")));
  std::ranges::for_each(tables_.warnings, warn_once);
  return std::move(tables_);
}

}  // namespace loadline::routing
