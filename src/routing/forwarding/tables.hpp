#pragma once

#include "routing/forwarding/forwarding.hpp"
#include "routing/forwarding/port_tables.hpp"

namespace loadline::routing {

/// `path` itself or, if it is a folder, its files by name.
std::vector<std::string> files_at(const std::string& path);

/// Reads opensm-lfts.dump, the output of ibroute and dump_fts, and .fdbs files, from a file or a folder of them. Damage
/// becomes warnings, and what makes the tables untrustworthy becomes their `contradiction`. `fabric` must have a
/// subnet. Throws InputError only if there is no table at all.
PortTables read_tables(const Topology& fabric, const std::string& path);

/// The routes that a fabric's tables give.
std::shared_ptr<const Forwarding> table_forwarding(const Topology& fabric, std::shared_ptr<const PortTables> tables);

}  // namespace loadline::routing
