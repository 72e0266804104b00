#pragma once

#include <string_view>

#include "topology/formats/drawing.hpp"
#include "topology/formats/list_rows.hpp"

namespace loadline::topology {

inline constexpr std::size_t most_titles = 20;  ///< Rows above a list.

// Each reader adds what a file's text lists to `drawing`, and throws InputError, with the line, if it cannot.

void read_edge_list(std::string_view text, Drawing& drawing);
void read_adjacency_list(std::string_view text, Drawing& drawing);
void read_multiline_list(std::string_view text, Drawing& drawing);
void read_ns3(std::string_view text, Drawing& drawing);
void read_anynet(std::string_view text, Drawing& drawing);
void read_graphml(std::string_view text, Drawing& drawing);
void read_gml(std::string_view text, Drawing& drawing);
void read_dot(std::string_view text, Drawing& drawing);
void read_ibnetdiscover(std::string_view text, Drawing& drawing);
void read_iblinkinfo(std::string_view text, Drawing& drawing);
void read_subnet_list(std::string_view text, Drawing& drawing);
void read_slurm(std::string_view text, Drawing& drawing);

/// Whether a list of names or numbers holds each router's neighbours, rather than one link a line.
bool is_adjacency_list(ListRows rows);
bool is_multiline_list(ListRows rows);
bool is_ns3_topology(std::string_view text);
/// "[root@login ~]# ibnetdiscover", as a terminal's log has round a program's output.
bool is_shell_prompt(std::string_view line);
/// The file that a line "Include FILE" names.
std::optional<std::string_view> slurm_include(std::string_view line);

/// What a BookSim configuration asks for: a family's spec, or else an anynet file.
struct BookSimNetwork {
  std::string spec;
  std::string anynet_path;
  std::string place;  ///< Where the file says so.
  std::int64_t link_failures = 0;
  std::int64_t subnets = 1;
  std::vector<std::string> notes;
  /// Gives the spec's network the latencies and the terminals' numbers that BookSim does.
  std::function<void(TopologyParts&)> adjust = [](TopologyParts& /*parts*/) {};
};

BookSimNetwork read_booksim_config(std::string_view text, const std::string& path);

using Reader = void (*)(std::string_view text, Drawing& drawing);
/// A BookSim configuration only names a network, so it has nothing to draw.
inline constexpr Reader booksim_configuration = nullptr;

/// The reader for the InfiniBand tool that alone could have written this lower-case line, if there is one.
std::optional<Reader> infiniband_format(std::string_view line);
/// The format's reader, by the text alone: published files have every extension and none.
Reader recognise_format(std::string_view text, const ReadOptions& options);

}  // namespace loadline::topology
