// The files in which OpenSM and the InfiniBand tools dump forwarding tables.
#include <charconv>
#include <filesystem>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/input.hpp"
#include "core/regex/regex.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "core/warning.hpp"
#include "routing/forwarding/tables.hpp"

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

class TableReader {
 public:
  explicit TableReader(const Topology& fabric)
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

  /// Returns whether the text holds any unicast table.
  bool read(const std::string& name, std::string_view text) {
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

  PortTables finish() && {
    std::size_t more = 0;
    for (const auto& [damage, count] : damage_) more += count - std::min(count, warnings_of_a_kind);
    if (more > 0)
      tables_.warnings.push_back(fmt::format("The tables have {} of these kinds.", counted(more, "more fault")));
    std::ranges::for_each(tables_.warnings, warn_once);
    return std::move(tables_);
  }

 private:
  enum class Damage { shared_lid, foreign_switch, foreign_host, repeated_lid, conflict, cut_off, bad_line };
  /// The table that is being read. It counts only from its first unicast entry, because multicast tables and logs
  /// have the same headings.
  struct Open {
    std::string place;  ///< Empty between tables.
    std::uint64_t guid = 0;
    bool has_footer = false;
    std::uint32_t skipped_lid = 0;
    std::uint32_t number = 0;  ///< From 1; 0 until the first entry.
    std::string label;
    std::optional<RouterId> router;
    std::uint32_t last_lid = 0;
    bool has_repeats = false;
  };

  void read_heading(std::string_view line) {
    constexpr std::uint32_t lids_in_block = 64;
    const bool is_listing = R"(unicast\W+lids)"_re.search(line).found;
    if (std::string_view guid = (is_listing ? R"(guid\W*(0x\w+))"_re : R"(switch\W*(0x\w+))"_re).search(line)[1];
        !guid.empty()) {
      end_table(!open_.has_footer);
      // dump_fts and ibroute write their range as [0x0-0x40], and leave out its top LID if that is a multiple of 64.
      std::string_view top = R"(unicast\W+lids[^-]*-(0x\w+))"_re.search(line)[1];
      const std::uint64_t lid = take_number(top, 16).value_or(0);
      open_ = {place(), take_number(guid, 16).value_or(0), is_listing};
      if (lid % lids_in_block == 0 && lid < first_multicast_lid) open_.skipped_lid = lid;
    } else if (R"(lids\W+dumped)"_re.search(line)) {
      end_table(true);
    } else if (is_listing || R"(multicast\W+mlids)"_re.search(line)) {
      end_table(!open_.has_footer);
      if (is_listing) warn(Damage::bad_line, fmt::format("{}: the heading names no switch's GUID.", place()));
    } else if (R"(plft_num\W*0*[1-9])"_re.search(line)) {
      open_.number = 0;  // A private table is one more table for the same switch, and must agree with the first.
    }
  }

  void begin_table() {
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

  void end_table(bool is_whole) {
    if (open_.router && !is_whole) {
      tables_.sources[*open_.router].is_cut_off = true;
      warn(Damage::cut_off, fmt::format("{}: the table of {} is cut off: its end is missing after LID {} (0x{:04x}).",
                                        place(), open_.label, open_.last_lid, open_.last_lid));
    }
    open_ = {};
  }

  // "0xLID PORT ..." or "0xLID : PORT : ...", with three digits for the port.
  void read_entry(std::string_view line, bool may_be_cut) {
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
      return warn(Damage::bad_line, fmt::format("{}: {} in the table of {} is no LID and port, and is left out.",
                                                place(), excerpt(line), open_.label));
    }
    open_.last_lid = lid;
    if (!may_be_cut) check_owner(lid, rest);
    store_entry(lid, port);
  }

  void store_entry(std::uint16_t lid, std::uint8_t port) {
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

  void check_owner(std::uint32_t lid, std::string_view comment) {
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

  std::string place() const { return fmt::format("{}:{}", name_, line_); }

  void warn(Damage damage, const std::string& sentence) {
    if (++damage_[damage] <= warnings_of_a_kind) tables_.warnings.push_back(sentence);
  }

  void contradict(Damage damage, const std::string& cause, std::string_view fix) {
    if (tables_.contradiction.empty()) tables_.contradiction = fmt::format("{}; {}", cause, fix);
    warn(damage, cause + ". Only `paths` reads such tables, and it uses the first entry for each LID.");
  }

  const Topology& fabric_;
  const Subnet& subnet_;
  std::unordered_map<std::uint64_t, RouterId> switches_;
  std::unordered_map<std::uint64_t, TerminalId> terminals_without_lmc_;
  struct Lid {
    std::optional<TerminalId> owner;
    std::uint32_t last_table = 0;
  };
  std::vector<Lid> lids_;
  std::uint32_t highest_lid_ = 0;
  PortTables tables_;
  std::vector<bool> is_stated_;  ///< For each entry, since "no route" may be stated too.
  std::map<Damage, std::size_t> damage_;

  std::string name_;
  std::size_t line_ = 0;
  std::uint32_t tables_begun_ = 0;
  Open open_;
};

}  // namespace

std::vector<std::string> files_at(const std::string& path) {
  std::error_code failure;
  if (!std::filesystem::is_directory(path, failure)) return {path};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, failure)) {
    std::error_code broken_link;
    if (entry.is_regular_file(broken_link) && !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path());
  }
  if (failure) refuse("{}: the folder cannot be read ({}); check the path", path, failure.message());
  std::ranges::sort(files);
  return files;
}

PortTables read_tables(const Topology& fabric, const std::string& path) {
  TableReader reader(fabric);
  bool has_any = false;
  for (const std::string& file : files_at(path)) {
    const std::string text = read_file(file);
    // A folder may hold other things beside the tables.
    if (file == path) require_text(file, text);
    has_any |= reader.read(file, text);
  }
  if (!has_any) {
    refuse(
        "{}: it holds no forwarding table for unicast LIDs; give opensm-lfts.dump, an .fdbs file (not .mcfdbs, which "
        "is for multicast), or the output of dump_fts or ibroute",
        path);
  }
  return std::move(reader).finish();
}

}  // namespace loadline::routing
