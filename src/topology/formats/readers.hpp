#pragma once

#include "topology/formats/drawing.hpp"

// Each reader adds what a file's text lists to `drawing`, and throws InputError, with the line, if it cannot. Every
// line of the text ends in LF.
namespace loadline::topology {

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
/// Draws an anynet file. For any other topology it fills `drawing.parts` from a family, and draws nothing.
void read_booksim_config(std::string_view text, Drawing& drawing);

/// "edges", "adjacency" or "multiline", for a list of names or numbers.
std::string_view kind_of_list(std::string_view text, const Drawing& drawing);

/// The text of the file that the current line names, which becomes `drawing.path`. `what` introduces the name in
/// errors.
std::string open_named_file(std::string_view name, std::string_view what, Drawing& drawing);

}  // namespace loadline::topology
