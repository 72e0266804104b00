#pragma once

#include <functional>
#include <iosfwd>
#include <unordered_map>

#include "topology/formats/drawing.hpp"

// What the parsers of InfiniBand's tools share. Each lists a fabric as its file does, and `ListedFabric` assembles it.
namespace loadline::topology {

/// The device id of SHARP's aggregation node.
inline constexpr std::uint64_t aggregation_device = 0xcf09;

/// The hexadecimal number in "0x2c9", "S-00a1" or "b01(b01)"; 0 if there is none.
std::uint64_t hexadecimal(std::string_view text);
/// The decimal LID, or 0 for what is no LID, as where no subnet manager has run.
std::uint16_t lid_number(std::string_view text);
/// Descriptions may hold any character, so they run from the first quote to the last.
std::string_view outermost_quoted(std::string_view text, char quote);
/// The speed of a link of a width such as "4x" and a rate such as "EDR" or "25.78125". If the rate is unknown, the
/// result is the number of lanes with an unknown unit, and that number is 0 if the width is unknown too.
Speed link_speed(std::string_view width, std::string_view rate);

/// The nodes and cables of a dump, in the order in which the tool happened to discover them.
class ListedFabric {
 public:
  /// `tool` names the program that writes such files.
  ListedFabric(const ReadOptions& options, std::string_view tool) : listed(options), tool_(tool) {}

  /// Calls `read` with each line that is not blank, trimmed, and keeps `line` up to date.
  void read_lines(std::string_view text, const std::function<void(std::string_view)>& read);
  std::uint32_t port_number(std::optional<std::string_view> text) const;
  [[noreturn]] void refuse_cut_line() const;

  /// Adds a node that may be described many times, and the address of one of its ports.
  NodeIndex describe(const DrawnNode& node, std::uint32_t port, Subnet::Address address);
  /// Adds a cable as one of its ends lists it.
  void add_cable(NodeIndex from, std::uint32_t from_port, NodeIndex to, std::uint32_t to_port, Speed speed);

  /// Checks that the dump is whole, settles the speeds, and copies the fabric to `drawing` with its nodes in the
  /// natural order of their names, then by GUID, and their cables by port.
  void assemble(Drawing& drawing);

  Drawing listed;
  std::size_t line = 0;
  /// How many ports each switch has, with or without a cable.
  std::unordered_map<NodeIndex, std::uint32_t> switch_ports;

 private:
  void pair_ends();
  void settle_unknown_rates(Drawing& drawing);
  std::vector<NodeIndex> natural_order() const;

  std::string_view tool_;
  std::unordered_map<std::uint64_t, std::size_t> line_of_port_;
};

/// Returns what the format loses. Throws InputError if the network cannot be an InfiniBand fabric.
std::vector<std::string> write_ibnetdiscover(const Topology& network, std::ostream& out);

// Whether a line in lower case can only be of that tool.
bool is_ibnetdiscover_line(std::string_view line);
bool is_iblinkinfo_line(std::string_view line);
bool is_subnet_list_line(std::string_view line);

}  // namespace loadline::topology
