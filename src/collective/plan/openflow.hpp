#pragma once

#include <string>
#include <vector>

#include "collective/plan/plan.hpp"

namespace loadline::collective {

/// What one port of a switch leads to. A switch's terminals take its first ports, from 1, and its channels the rest.
struct Port {
  RouterId router = 0;
  std::uint32_t number = 0;
  std::optional<TerminalId> terminal;
  ChannelId channel = no_channel;
};

/// Turns a plan into rules in the syntax of `ovs-ofctl add-flows`.
class OpenFlowExport {
 public:
  /// Terminal t has the IPv4 address `first_address` plus t. Throws InputError if that is no address, or the rules
  /// would be past the size limit.
  OpenFlowExport(const Job& job, const std::string& first_address);

  /// By switch, then number.
  const std::vector<Port>& ports() const { return ports_; }
  std::string address(TerminalId terminal) const;
  /// Writes `folder`/switch-N.flows for each router N, and returns the number of rules. Planned pairs are matched by
  /// both addresses; other traffic between the ranks, and ARP, take the static routes. Throws InputError if it cannot.
  std::uint64_t write(const Plan& plan, const std::string& folder) const;

 private:
  std::uint32_t output(ChannelId channel, TerminalId destination) const;

  const Job& job_;
  std::uint32_t first_address_ = 0;
  std::vector<Port> ports_;
  std::vector<std::uint32_t> terminal_ports_;
  std::vector<std::uint32_t> channel_ports_;
};

/// Where `OpenFlowExport::write` puts a switch's rules.
std::string flows_file(const std::string& folder, RouterId router);

}  // namespace loadline::collective
