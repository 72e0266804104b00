#include "routing/forwarding/table_reader.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "core/warning.hpp"

namespace loadline::routing {
namespace {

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

/// dump_fts and ibroute write their range as [0x0-0x40], and leave out its top LID if that is a multiple of 64.
std::uint32_t skipped_lid_of(std::string_view heading) {
  constexpr std::uint32_t lids_in_block = 64;
  std::string_view top = after_keyword(after_keyword(heading, "lids"), "-");
  const std::uint64_t lid = starts_hexadecimal(top) ? take_number(top, 16).value_or(0) : 0;
  return lid % lids_in_block == 0 && lid < first_multicast_lid ? lid : 0;
}

}  // namespace

TableReader::TableReader(const Topology& fabric)
    : fabric_(fabric), subnet_(*fabric.parts().subnet), lids_(first_multicast_lid), tables_(fabric) {
  for (RouterId router = 0; router < fabric.routers(); ++router)
    switches_.emplace(subnet_.switches[router].guid, router);
  for (TerminalId terminal = 0; terminal < subnet_.terminals.size(); ++terminal) {
    const Subnet::Address& address = subnet_.terminals[terminal].address;
    if (!address.lmc && tables_.knows(address.lid)) terminals_without_lmc_.emplace(address.guid, terminal);
    for (std::uint32_t lid = address.lid; lid < address.lid + address.lids() && tables_.knows(lid); ++lid) {
      if (const auto other = lids_[lid].owner) {
        warn(Damage::shared_lid, fmt::format("The dump gives LID {} to both {} and {}.", lid,
                                             fabric.terminal_name(*other), fabric.terminal_name(terminal)));
      } else {
        lids_[lid].owner = terminal;
      }
      highest_lid_ = std::max(highest_lid_, lid);
    }
  }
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
    } else if (!open_.place.empty()) {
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
    end_table(!open_.has_footer);
    open_ = {place(), take_number(guid, 16).value_or(0), is_listing, is_listing ? skipped_lid_of(text) : 0};
  } else if (after_keyword(text, "lids").starts_with("dumped")) {
    end_table(true);
  } else if (is_listing || after_keyword(text, "multicast").starts_with("mlids")) {
    end_table(!open_.has_footer);
    if (is_listing) warn(Damage::bad_line, fmt::format("{}: the heading names no switch's GUID.", place()));
  } else if (std::string_view number = after_keyword(text, "plft_num"); take_number(number, 10).value_or(0) > 0) {
    open_.number = 0;  // A private table is one more table for the same switch, and must agree with the first.
  }
}

void TableReader::begin_table() {
  open_.number = ++tables_begun_;
  if (const auto found = switches_.find(open_.guid); found != switches_.end()) {
    open_.router = found->second;
    open_.label = "switch " + fabric_.router_name(found->second);
    PortTables::Source& source = tables_.sources[found->second];
    if (source.place.empty()) source = {.place = open_.place, .skipped_lid = open_.skipped_lid};
    return;
  }
  open_.label = fmt::format("switch 0x{:016x}", open_.guid);
  const std::string sign = fmt::format("{} holds a table for {}, which is not in the dump", open_.place, open_.label);
  if (tables_.foreign_switch.empty()) tables_.foreign_switch = sign;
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
  std::string_view rest = line;
  const std::uint64_t lid = take_number(rest, 16).value_or(no_number);
  if (lid >= first_multicast_lid && lid <= 0xffffU) return;
  if (open_.number == 0) begin_table();
  rest = from_next_word(rest);
  if (!open_.router || (may_be_cut && rest.size() < 3)) return;
  std::uint64_t port = starts_hexadecimal(rest) ? no_number : take_number(rest, 10).value_or(no_number);
  if (port == no_number && lower_case(rest).starts_with("unr")) port = PortTables::no_port;
  if (lid >= first_multicast_lid || port > PortTables::no_port) {
    return warn(Damage::bad_line, fmt::format("{}: {} in the table of {} is no LID and port, and is left out.", place(),
                                              excerpt(line), open_.label));
  }
  open_.last_lid = lid;
  if (!may_be_cut) check_owner(lid, rest);
  store_entry(lid, port);
}

void TableReader::store_entry(std::uint16_t lid, std::uint8_t port) {
  const RouterId router = open_.router.value();
  const bool is_repeated = std::exchange(lids_[lid].last_table, open_.number) == open_.number;
  if (is_repeated && !std::exchange(open_.has_repeats, true)) {
    warn(Damage::repeated_lid,
         fmt::format("{}: LID {} (0x{:04x}) is repeated in the table of {}.", place(), lid, lid, open_.label));
  }
  if (!tables_.knows(lid)) return;
  if (is_stated_.size() < tables_.entries()) is_stated_.resize(tables_.entries());
  if (auto is_stated = is_stated_[tables_.index(router, lid)]; !is_stated) {
    is_stated = true;
    tables_.set_port(router, lid, port);
  } else if (tables_.port(router, lid) != port) {
    contradict(
        Damage::conflict,
        fmt::format("{} has two different tables: {} sends LID {} (0x{:04x}) to port {}, and the table at {} "
                    "sends it to port {}",
                    open_.label, place(), lid, lid, port, tables_.sources[router].place, tables_.port(router, lid)),
        "give one table for each switch, all dumped at the same time");
  }
}

void TableReader::check_owner(std::uint32_t lid, std::string_view comment) {
  constexpr std::string_view keyword = "portguid";
  constexpr std::uint32_t most_lids_of_port = 128;
  const auto found = std::ranges::search(comment, keyword, {}, [](char letter) { return letter | 32; });
  if (found.empty()) return;
  std::string_view digits = from_next_word(comment.substr(found.end() - comment.begin()));
  const std::uint64_t stated = take_number(digits, 16).value_or(0);
  if (stated == 0) return;
  if (const auto owner = lids_[lid].owner) {
    const std::uint64_t dumped = subnet_.terminals[*owner].address.guid;
    if (dumped == 0 || stated == dumped) return;
    contradict(Damage::foreign_host,
               fmt::format("{} gives LID {} (0x{:04x}) to the port with GUID 0x{:016x}, but the dump gives it to {}, "
                           "with GUID 0x{:016x}",
                           place(), lid, lid, stated, fabric_.terminal_name(*owner), dumped),
               "give the tables of this fabric, dumped at the same time");
  } else if (const auto host = terminals_without_lmc_.find(stated); host != terminals_without_lmc_.end()) {
    const std::uint32_t offset = lid - subnet_.terminals[host->second].address.lid;
    if (offset >= most_lids_of_port) return;
    tables_.add_lid(lid);
    lids_[lid].owner = host->second;
    tables_.terminal_lids[host->second] = std::max(tables_.terminal_lids[host->second], offset + 1);
  }
}

std::string TableReader::place() const { return fmt::format("{}:{}", name_, line_); }

void TableReader::warn(Damage damage, const std::string& sentence) {
  if (++damage_[damage] <= warnings_of_a_kind) tables_.warnings.push_back(sentence);
}

void TableReader::contradict(Damage damage, const std::string& cause, std::string_view fix) {
  if (tables_.contradiction.empty()) tables_.contradiction = fmt::format("{}; {}", cause, fix);
  warn(damage, cause + ". Only `paths` reads such tables, and it uses the first entry for each LID.");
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
