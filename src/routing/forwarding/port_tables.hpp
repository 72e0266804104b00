#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "topology/subnet.hpp"

namespace loadline::routing {

inline constexpr std::uint32_t first_multicast_lid = 0xc000;

/// The port out of each switch of an InfiniBand fabric for each LID in use. Port 0 is the switch itself.
class PortTables {
 public:
  static constexpr std::uint8_t no_port = 255;

  /// Empty tables for the LIDs that the fabric's dump names.
  explicit PortTables(const Topology& fabric);

  bool knows(std::uint32_t lid) const { return lid < first_multicast_lid && rows_[lid] != 0; }
  /// Does nothing if the LID is known or is not a unicast LID.
  void add_lid(std::uint32_t lid);
  /// Where the entry is in a list of `entries()`. All unknown LIDs share entries that are never set.
  std::size_t index(RouterId router, std::uint16_t lid) const { return rows_[lid] * sources.size() + router; }
  std::size_t entries() const { return ports_.size(); }
  std::uint8_t port(RouterId router, std::uint16_t lid) const { return ports_[index(router, lid)]; }
  /// The LID must be known.
  void set_port(RouterId router, std::uint16_t lid, std::uint8_t port) { ports_[index(router, lid)] = port; }

  /// Where a switch's table was found.
  struct Source {
    std::string place;  ///< Empty if it has none.
    bool is_cut_off = false;
    std::uint32_t skipped_lid = 0;  ///< The top LID, if the tool that dumped the table leaves it out.
  };
  std::vector<Source> sources;               ///< By router.
  std::vector<std::uint32_t> terminal_lids;  ///< How many LIDs each terminal has. Without an LMC, the tables tell.
  std::string foreign_switch;                ///< A sentence on the first table for a switch that is not in the dump.
  std::string contradiction;                 ///< "cause; fix", if no result can be trusted.
  std::vector<std::string> warnings;

 private:
  std::vector<std::size_t> rows_;
  std::vector<std::uint8_t> ports_;
};

/// Writes the form that `opensm -R file -U FILE` loads.
void write_tables(const PortTables& tables, const Subnet& subnet, std::ostream& out);

}  // namespace loadline::routing
