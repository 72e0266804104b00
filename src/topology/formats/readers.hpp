#pragma once

#include <string_view>

#include "topology/formats/drawing.hpp"

namespace loadline::topology {

// Each reader adds what a file's text lists to `drawing`, and throws InputError, with the line, if it cannot.

void read_edge_list(std::string_view text, Drawing& drawing);
void read_adjacency_list(std::string_view text, Drawing& drawing);
void read_anynet(std::string_view text, Drawing& drawing);
void read_graphml(std::string_view text, Drawing& drawing);
void read_gml(std::string_view text, Drawing& drawing);
void read_dot(std::string_view text, Drawing& drawing);
void read_ibnetdiscover(std::string_view text, Drawing& drawing);
void read_slurm(std::string_view text, Drawing& drawing);

/// Whether a list of names or numbers holds each router's neighbours, rather than one link a line.
bool is_adjacency_list(std::string_view text, const std::string& path);

/// What a BookSim configuration asks for: a family's spec, or else an anynet file.
struct BookSimNetwork {
  std::string spec;
  std::string anynet_path;
  std::string place;  ///< Where the file says so.
  std::vector<std::string> notes;
};

BookSimNetwork read_booksim_config(std::string_view text, const std::string& path);

enum class TopologyFormat { edges, adjacency, anynet, booksim, graphml, gml, dot, ibnetdiscover, slurm };

/// The format, by the text alone: published files have every extension and none.
TopologyFormat recognise_format(std::string_view text, const std::string& path);

}  // namespace loadline::topology
