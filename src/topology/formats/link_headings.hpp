#pragma once

#include <string_view>

#include "core/tables/table.hpp"

namespace loadline::topology {

/// What a heading says about its column in a table of links.
struct LinkHeading {
  enum class Kind {
    unknown,
    end,       ///< "source", "StartDevice", "node_b"
    device,    ///< An end that does not say which: "switch".
    port,      ///< "StartPort", "interface"
    index,     ///< The row's own number or name.
    capacity,  ///< "speed"
    measure,   ///< A number that is no capacity: "latency".
    remark,    ///< "comment"
  };
  /// Two ends go together only within one of these, so that a title's "start to end" is no header.
  enum class Pairing { source_target, start_end, local_remote, left_right, letters, numbers };

  Kind kind = Kind::unknown;
  Pairing pairing = Pairing::local_remote;
  std::size_t side = 0;  ///< 0 for where a link starts, 1 for where it ends.
  std::size_t rank = 0;  ///< Of two headings for one end, the lower wins.
  bool usual = false;    ///< Whether it makes a header of any row, whatever the rows round it are like.
};

LinkHeading link_heading(std::string_view cell);

/// The names of a column of link speeds, the best first.
const Headings& capacity_headings();

}  // namespace loadline::topology
