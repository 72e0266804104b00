#include "routing/forwarding/tables.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/error.hpp"

namespace loadline::routing {
namespace {

/// One command may ask many engines, and a large fabric's tables take seconds to read.
std::shared_ptr<const PortTables> shared_tables(const Topology& fabric, const std::string& path) {
  static std::mutex mutex;
  static std::map<std::pair<const Subnet*, std::string>, std::weak_ptr<const PortTables>> in_use;
  const std::pair key(fabric.parts().subnet.get(), path);
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
    if (auto tables = in_use[key].lock()) return tables;
  }
  auto tables = std::make_shared<const PortTables>(read_tables(fabric, path));
  const std::scoped_lock lock(mutex);
  in_use[key] = tables;
  return tables;
}

class TableForwarding final : public Forwarding {
 public:
  TableForwarding(const Topology& fabric, std::shared_ptr<const PortTables> tables)
      : Forwarding(fabric, {}),
        subnet_(*fabric.parts().subnet),
        tables_(std::move(tables)),
        cables_(fabric.routers() * ports, no_channel) {
    for (ChannelId id = 0; id < fabric.channels().size(); ++id) {
      const std::uint32_t port = subnet_.ports(fabric, id).from;
      if (port > 0 && port < PortTables::no_port) cables_[fabric.channels()[id].from * ports + port] = id;
    }
    for (const Subnet::Endpoint& end : subnet_.services) adapters_[{end.router, end.switch_port}] = std::nullopt;
    for (TerminalId id = 0; const Subnet::Endpoint& end : subnet_.terminals)
      adapters_[{end.router, end.switch_port}] = id++;
  }

  ChannelId next(RouterId router, TerminalId /*source*/, TerminalId destination, std::uint32_t way) const override {
    return cables_[router * ports + tables_->port(router, lid_of(destination, way))];
  }

  std::uint32_t ways(TerminalId destination) const override { return tables_->terminal_lids[destination]; }

  Loss loss_at(RouterId router, TerminalId destination, std::uint32_t way) const override {
    const std::uint16_t lid = lid_of(destination, way);
    const std::uint8_t port = tables_->port(router, lid);
    const Subnet::Endpoint& end = subnet_.terminals[destination];
    if (port == PortTables::no_port) {
      if (!tables_->knows(end.address.lid)) return Loss::no_lid;
      if (tables_->sources[router].place.empty()) return Loss::no_table;
      return tables_->sources[router].skipped_lid == lid ? Loss::not_dumped : Loss::no_entry;
    }
    if (router == end.router && port == end.switch_port) return Loss::none;
    return port == 0 || adapters_.contains({router, port}) ? Loss::wrong_port : Loss::no_cable;
  }

  std::string describe(Ending ending, TerminalId destination) const override {
    const std::string host = topology().terminal_name(destination);
    if (ending.loss == Loss::no_lid)
      return fmt::format("the dump gives {} no LID; dump the fabric again once its subnet manager has run", host);
    const std::uint16_t lid = lid_of(destination, ending.way);
    const std::string target = fmt::format("LID {} (0x{:04x}, {})", lid, lid, host);
    const PortTables::Source& source = tables_->sources[ending.router];
    if (ending.loss == Loss::not_dumped) {
      return fmt::format(
          "the table at {} lacks {}, because dump_fts and ibroute leave out the top LID when it is a multiple of 64; "
          "the fabric may well be sound, so give OpenSM's own opensm-lfts.dump or an .fdbs file",
          source.place, target);
    }
    const std::string subject = "switch " + topology().router_name(ending.router) + " " + fault_at(ending, lid, target);
    if (ending.loss == Loss::no_entry && source.is_cut_off)
      return fmt::format("{}, as its table at {} is cut off; dump that table again", subject, source.place);
    if (!tables_->foreign_switch.empty()) {
      return fmt::format("{}, and {}; give the tables of this fabric, not of another, dumped at the same time", subject,
                         tables_->foreign_switch);
    }
    if (ending.loss == Loss::no_table) return subject + "; give the tables of all the switches";
    if (ending.loss == Loss::no_cable && topology().parts().intact)
      return subject + "; tables do not go round a failure, but ‹routing=static› does, as a subnet manager would";
    return fmt::format("{}, in its table at {}; dump the fabric and its tables at the same time, or reroute it",
                       subject, source.place);
  }

  const PortTables* tables() const override { return tables_.get(); }

 private:
  static constexpr std::size_t ports = 256;

  std::uint16_t lid_of(TerminalId destination, std::uint32_t way) const {
    return subnet_.terminals[destination].address.lid + way;
  }

  std::string fault_at(Ending ending, std::uint16_t lid, const std::string& target) const {
    if (ending.loss == Loss::no_table) return "has no table, and so no entry for " + target;
    if (ending.loss == Loss::no_entry) return "has no entry for " + target;
    const std::uint32_t port = tables_->port(ending.router, lid);
    const std::string sends = fmt::format("sends {} to port {}, ", target, port);
    if (ending.loss == Loss::loop) return sends + "from where it comes back in a loop";
    if (ending.loss == Loss::no_cable) return sends + "which has no working cable";
    if (port == 0) return sends + "which is the switch itself";
    const std::optional<TerminalId> other = adapters_.at({ending.router, port});
    return sends + "which leads to " + (other ? topology().terminal_name(*other) : "no host");
  }

  const Subnet& subnet_;
  std::shared_ptr<const PortTables> tables_;
  std::vector<ChannelId> cables_;  ///< By router and port.
  std::map<std::pair<RouterId, std::uint32_t>, std::optional<TerminalId>> adapters_;
};

}  // namespace

std::shared_ptr<const Forwarding> table_forwarding(const Topology& fabric, std::shared_ptr<const PortTables> tables) {
  return std::make_shared<TableForwarding>(fabric, std::move(tables));
}

Definition tables_routing() {
  const auto make = [](const Settings& keys) {
    const std::string path = keys.optional_text("path");
    Algorithm algorithm{.forwarding = [path](const Paths& paths) {
      if (path.empty()) refuse("‹routing=tables›: it names no file; write tables:path=FILE, or a folder's path");
      return table_forwarding(paths.topology(), shared_tables(paths.topology(), path));
    }};
    if (!path.empty()) algorithm.files = {path};
    return algorithm;
  };
  return {
      .name = "tables",
      .summary = "the fabric's own forwarding tables",
      .keys = {{"path", "FILE", "opensm-lfts.dump, an .fdbs file, the output of dump_fts, or a folder of ibroute's"}},
      .networks = {[](const TopologyParts& network) { return network.subnet != nullptr; }, "an InfiniBand dump"},
      .make = make,
      .is_textbook = false};
}

}  // namespace loadline::routing
