#pragma once

#include "routing/forwarding/forwarding.hpp"

namespace loadline::routing {

/// `path` itself or, if it is a folder, its files by name.
std::vector<std::string> files_at(const std::string& path);

/// A fabric's own routes, from a file of forwarding tables or a folder of them. While the result lives, another call
/// for the same dump and path reads nothing. Throws InputError if there is no table at all.
std::shared_ptr<const Forwarding> table_forwarding(const Topology& fabric, const std::string& path);
std::shared_ptr<const Forwarding> table_forwarding(const Topology& fabric, std::shared_ptr<const PortTables> tables);

}  // namespace loadline::routing
