#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "topology/subnet.hpp"

namespace loadline::routing {

/// The port out of each switch of a fabric for each of its terminals, as far as some files give it.
struct PortTables {
  static constexpr std::uint8_t no_port = 255;

  std::uint8_t port(RouterId router, TerminalId destination) const {
    return ports[std::size_t{rows[destination]} * sources.size() + router];
  }

  /// Where a switch's table was found.
  struct Source {
    std::string place;  ///< Empty if it has none.
    bool is_cut_off = false;
  };
  std::vector<Source> sources;      ///< By router.
  std::vector<std::uint32_t> rows;  ///< By terminal. Those that share a LID share a row, and row 0 is for no LID.
  std::vector<std::uint8_t> ports;
  std::string foreign;  ///< The first sign that the files describe another fabric, if there is any.
  std::vector<std::string> warnings;
};

/// Reads opensm-lfts.dump, the output of ibroute and dump_fts, and .fdbs files. Damage only makes warnings.
class TableReader {
 public:
  /// `fabric` must have a subnet, and outlive this.
  explicit TableReader(const Topology& fabric);

  /// Returns whether the text holds any table.
  bool read(const std::string& name, std::string_view text);
  PortTables finish() &&;

 private:
  enum class Damage {
    shared_lid,
    foreign_switch,
    foreign_host,
    repeated_lid,
    conflict,
    cut_off,
    bad_line,
    private_table
  };
  /// The table that is being read.
  struct Open {
    std::uint32_t number = 0;  ///< From 1; 0 between tables.
    std::string label;
    std::optional<RouterId> router;
    bool has_footer = false;
    std::uint32_t last_lid = 0;
    bool has_repeats = false;
  };

  void read_heading(std::string_view line);
  void read_entry(std::string_view line, bool may_be_cut);
  void check_owner(std::uint32_t lid, std::string_view comment);
  void begin_table(std::string_view guid, bool has_footer);
  void end_table(bool is_whole);
  std::string place() const;
  void warn(Damage damage, const std::string& sentence);

  const Topology& fabric_;
  const Subnet& subnet_;
  std::unordered_map<std::uint64_t, RouterId> switches_;
  struct Lid {
    std::uint32_t row = 0;
    TerminalId owner = 0;
    std::uint32_t last_table = 0;
  };
  std::vector<Lid> lids_;
  std::uint32_t highest_lid_ = 0;
  PortTables tables_;
  std::map<Damage, std::size_t> damage_;

  std::string name_;
  std::size_t line_ = 0;
  std::uint32_t tables_begun_ = 0;
  Open open_;
};

}  // namespace loadline::routing
