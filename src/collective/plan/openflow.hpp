#pragma once

#include "collective/plan/plan.hpp"

namespace loadline::collective {

/// Turns a plan into rules in the syntax of `ovs-ofctl add-flows`.
class OpenFlowExport {
 public:
  /// Terminal t has the IPv4 address `first_address` plus t. Throws InputError if that is no address, or the rules
  /// would be past the size limit.
  OpenFlowExport(const Job& job, const std::string& first_address);

  std::string address(TerminalId terminal) const;
  /// Writes `folder`/switch-N.flows for each router N, and returns the number of rules. Planned pairs are matched by
  /// both addresses; other traffic between the ranks, and ARP, take the static routes. Throws InputError if it cannot.
  std::uint64_t write(const Plan& plan, const std::string& folder) const;

  /// The number of each one's port. A switch's terminals take its first ports, from 1, and its channels the rest.
  std::vector<std::uint32_t> terminal_ports, channel_ports;

 private:
  const Job& job_;
  std::uint32_t first_address_ = 0;
};

/// Where `OpenFlowExport::write` puts a switch's rules.
std::string flows_file(const std::string& folder, RouterId router);

}  // namespace loadline::collective
