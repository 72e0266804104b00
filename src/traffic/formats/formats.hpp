#pragma once

#include <iosfwd>

#include "traffic/patterns/pattern.hpp"
#include "traffic/placement.hpp"

namespace loadline::traffic {

/// A file's traffic, before it is placed on the network. It has at least one positive rate, and pairs may repeat. Its
/// ranks are the side of a matrix; for a table, its highest id plus one.
struct TrafficMatrix : Job {
  Seat level = Seat::terminal;
  /// Whether the ids are already the network's own terminal or router ids, so that nothing is left to place.
  bool placed = false;
};

/// The keys of `file:path=F,...`; `path` comes first.
std::vector<Parameter> traffic_file_parameters();

/// The files that `path` stands for: itself, or else Open MPI's `.prof` files in that folder, or those that fit it as a
/// pattern or a prefix. They are sorted.
std::vector<std::string> traffic_files(const std::string& path);

/// Reads the file that `settings` names. Names are looked up in `topology`, and give a placed matrix. A table of
/// numbers states no size, so it is a job only if the user `gave_placement`; otherwise its ids are checked against the
/// network and it is placed. Throws InputError, naming the file and the line, if it is wrong or ambiguous.
TrafficMatrix read_traffic(const Settings& settings, const Topology& topology, bool gave_placement);

/// The formats that `print_traffic` knows.
std::vector<std::string> written_traffic_formats();

/// `format`, or if that is empty the one that the extension of `path` names. Throws InputError if it is unknown.
std::string traffic_format(const std::string& path, std::string_view format = {});

/// Writes every pair's rate, by terminal number. Throws InputError if it could not be read back for its size.
void print_traffic(const Demand& demand, std::ostream& out, std::string_view format = "csv");

}  // namespace loadline::traffic
