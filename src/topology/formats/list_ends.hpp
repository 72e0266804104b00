#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "topology/formats/list_rows.hpp"

// What only a whole list shows about the names at its links' ends.
namespace loadline::topology {

/// Numbers the names of ports from 1; no name is 0.
class PortNumbers {
 public:
  std::uint32_t of(std::string_view name) {
    return name.empty() ? 0 : numbers_.try_emplace(std::string(name), numbers_.size() + 1).first->second;
  }

 private:
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

/// Takes "leaf1:swp2" as a port of leaf1 if no such name has two neighbours, so that as routers they would be islands.
/// Throws InputError if most links are like that and some are not.
void split_ports(std::span<ListedLink> links, Drawing& drawing);

/// Throws InputError if blanks part the ends and a comma parts off another column, which would become part of a name.
void require_one_separator(std::span<const ListedLink> links);

}  // namespace loadline::topology
