#include "topology/formats/link_headings.hpp"

#include <string>
#include <unordered_map>

#include "core/text.hpp"

namespace loadline::topology {
namespace {

/// The words for a link's two sides; the second may have several.
struct SideWords {
  LinkHeading::Pairing pairing;
  std::string_view words[2];
};

/// Each of the `nouns` as it is; and then after "link", before each of the `units`, or both.
std::vector<std::string> spelt_out(std::string_view nouns, std::string_view units) {
  const std::string endings = " " + std::string(units);
  std::vector<std::string> keys;
  for (const std::string_view unit : split(endings, ' ')) {
    for (const char* start : {"", "link"}) {
      for (const std::string_view noun : split(nouns, ' ')) keys.emplace_back(start).append(noun).append(unit);
    }
  }
  return keys;
}

class HeadingVocabulary {
 public:
  HeadingVocabulary() {
    add("source src from sourcenode fromnode fromnodeid srcnode router1 routera node1 nodea switch1 switcha sourceid "
        "srcid",
        {.kind = end, .pairing = source_target, .side = 0, .usual = true});
    add("target dst to destination dest targetnode tonode tonodeid dstnode router2 routerb node2 nodeb switch2 switchb "
        "targetid dstid",
        {.kind = end, .pairing = source_target, .side = 1, .usual = true});
    for (const SideWords& sides : {SideWords{source_target, {"source src from", "target dst to destination dest"}},
                                   SideWords{start_end, {"start", "end"}},
                                   SideWords{local_remote, {"local child", "remote peer neighbor neighbour parent"}},
                                   SideWords{left_right, {"left", "right"}}, SideWords{letters, {"a u i", "b z v j"}},
                                   SideWords{numbers, {"1", "2"}}}) {
      for (const std::size_t side : {0, 1}) {
        for (const std::string_view word : split(sides.words[side], ' ')) add_side(word, sides.pairing, side);
      }
    }
    add("v1 x1", {.kind = end, .pairing = numbers, .side = 0});
    add("v2 x2", {.kind = end, .pairing = numbers, .side = 1});
    add(devices, {.kind = device});
    add(ports, {.kind = port});
    add("id index idx no nr number row edge edgeid link linkid cable cableid unnamed0", {.kind = index});
    for (const std::string_view name : capacity_headings()) add(name, {.kind = capacity});
    for (const std::string& key :
         spelt_out("latency delay rtt length distance cost metric key", "ns us ms cycles m km"))
      add(key, {.kind = measure});
    add("comment comments note notes description label type status", {.kind = remark});
  }

  LinkHeading find(std::string_view cell) const {
    const auto found = known_.find(heading_key(cell));
    return found == known_.end() ? LinkHeading{} : found->second;
  }

 private:
  using enum LinkHeading::Kind;
  using enum LinkHeading::Pairing;
  static constexpr std::string_view devices =
      "device devicename switch switchname router node nodename hostname host system vertex endpoint name";
  static constexpr std::string_view ports = "port portname portnumber portnum interface intf";

  void add(std::string_view keys, LinkHeading heading) {
    for (const std::string_view key : split(keys, ' ')) {
      heading.rank = known_.size();
      known_.try_emplace(std::string(key), heading);
    }
  }

  /// "StartDevice", "device_a", "Side A Port", "Z-End Device".
  void add_side(std::string_view side_word, LinkHeading::Pairing pairing, std::size_t side) {
    const std::string word(side_word);
    for (const std::string& said : {word, "side" + word, word + "side", word + "end", "end" + word}) {
      for (const LinkHeading::Kind kind : {end, port}) {
        for (const std::string_view noun : split(kind == end ? devices : ports, ' ')) {
          add(said + std::string(noun), {kind, pairing, side});
          add(std::string(noun) + said, {kind, pairing, side});
        }
      }
      if (!parse_integer(said)) add(said, {end, pairing, side});
    }
  }

  std::unordered_map<std::string, LinkHeading> known_;
};

}  // namespace

LinkHeading link_heading(std::string_view cell) {
  static const HeadingVocabulary vocabulary;
  // A piece of NetworkX's "('switch1', 'switch2', {'capacity': 2})" is no heading.
  return cell.starts_with('(') || cell.starts_with('{') || cell.ends_with("':") ? LinkHeading{} : vocabulary.find(cell);
}

const Headings& capacity_headings() {
  static const auto keys = spelt_out("capacity cap bandwidth bw speed rate gbps mbps weight", "bps mbps gbps");
  static const Headings headings(keys.begin(), keys.end());
  return headings;
}

}  // namespace loadline::topology
