#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "routing/forwarding/port_tables.hpp"

namespace loadline::routing {

/// Reads opensm-lfts.dump, the output of ibroute and dump_fts, and .fdbs files. It never refuses: damage becomes
/// warnings, and what makes the tables untrustworthy becomes their `contradiction`.
class TableReader {
 public:
  /// `fabric` must have a subnet, and outlive this.
  explicit TableReader(const Topology& fabric);

  /// Returns whether the text holds any unicast table.
  bool read(const std::string& name, std::string_view text);
  PortTables finish() &&;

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

  void read_heading(std::string_view line);
  void read_entry(std::string_view line, bool may_be_cut);
  void store_entry(std::uint16_t lid, std::uint8_t port);
  void check_owner(std::uint32_t lid, std::string_view comment);
  void begin_table();
  void end_table(bool is_whole);
  std::string place() const;
  void warn(Damage damage, const std::string& sentence);
  void contradict(Damage damage, const std::string& cause, std::string_view fix);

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

}  // namespace loadline::routing
