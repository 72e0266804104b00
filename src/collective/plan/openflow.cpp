#include "collective/plan/openflow.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <set>

#include "collective/plan/exchange.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

namespace loadline::collective {
namespace {

constexpr double most_static_routes = 1 << 23;
constexpr std::uint32_t most_ports = 0xfeff;  // OpenFlow 1.0 reserves the rest.

}  // namespace

OpenFlowExport::OpenFlowExport(const Job& job, const std::string& first_address) : job_(job) {
  const Topology& topology = job.topology;
  in_addr parsed{};
  const bool is_address = inet_pton(AF_INET, first_address.c_str(), &parsed) == 1;
  first_address_ = ntohl(parsed.s_addr);
  if (!is_address || first_address_ + topology.terminals().size() > ~std::uint32_t{0}) {
    refuse("the first address is '{}'; give an IPv4 address, such as 10.0.0.1, with room for {} terminals",
           first_address, topology.terminals().size());
  }
  if (static_cast<double>(topology.routers()) * job.terminals.size() > most_static_routes) {
    refuse("OpenFlow rules for {} switches and {} ranks: their product is past the limit of {:.0f}; use fewer ranks",
           topology.routers(), job.terminals.size(), most_static_routes);
  }
  std::vector<std::uint32_t> used(topology.routers());
  for (const Terminal& terminal : topology.terminals()) terminal_ports.push_back(++used[terminal.router]);
  for (const Channel& channel : topology.channels()) channel_ports.push_back(++used[channel.from]);
  if (std::ranges::max(used) > most_ports) {
    refuse("{}: a switch has {} ports, past OpenFlow's limit of {}; use smaller switches", topology.parts().name,
           std::ranges::max(used), most_ports);
  }
}

std::string OpenFlowExport::address(TerminalId terminal) const {
  const std::uint32_t bits = first_address_ + terminal;
  return fmt::format("{}.{}.{}.{}", bits >> 24, bits >> 16 & 255, bits >> 8 & 255, bits & 255);
}

std::uint64_t OpenFlowExport::write(const Plan& plan, const std::string& folder) const {
  const Topology& topology = job_.topology;
  std::vector<std::vector<std::pair<Pair, std::uint32_t>>> pair_rules(topology.routers());
  for (const Pair pair : plan.pairs) {
    for (const ChannelId channel : plan.path(plan.planned(), pair)) {
      pair_rules[topology.channels()[channel].from].emplace_back(pair, channel_ports[channel]);
    }
  }
  const auto static_routes = routing::digit_forwarding(topology);
  std::vector<std::vector<std::pair<TerminalId, std::uint32_t>>> static_rules(topology.routers());
  // A host's further ports need routes only if the plan uses them.
  std::set<TerminalId> ends(job_.terminals.begin(), job_.terminals.end());
  for (const Pair pair : plan.pairs) ends.insert({pair.source, pair.destination});
  for (const TerminalId terminal : ends) {
    for (RouterId router = 0; router < topology.routers(); ++router) {
      const ChannelId channel = static_routes->next(router, terminal, terminal, 0);
      if (channel == no_channel && router != topology.terminals()[terminal].router) continue;
      static_rules[router].emplace_back(terminal,
                                        channel == no_channel ? terminal_ports[terminal] : channel_ports[channel]);
    }
  }

  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) refuse("{}: the folder cannot be made ({}); name another", folder, failure.message());
  std::uint64_t rules = 0;
  for (RouterId router = 0; router < topology.routers(); ++router) {
    write_file(flows_file(folder, router), [&](std::ostream& out) {
      out << fmt::format("# Loadline routes, format 1, for switch {}. ports.csv says where each port leads.\n", router);
      for (const auto& [pair, port] : pair_rules[router]) {
        out << fmt::format("priority=200,ip,nw_src={},nw_dst={},actions=output:{}\n", address(pair.source),
                           address(pair.destination), port);
      }
      for (const auto& [terminal, port] : static_rules[router]) {
        out << fmt::format(
            "priority=100,ip,nw_dst={0},actions=output:{1}\npriority=100,arp,arp_tpa={0},actions=output:{1}\n",
            address(terminal), port);
      }
    });
    rules += pair_rules[router].size() + 2 * static_rules[router].size();
  }
  return rules;
}

std::string flows_file(const std::string& folder, RouterId router) {
  return fmt::format("{}/switch-{}.flows", folder, router);
}

}  // namespace loadline::collective
