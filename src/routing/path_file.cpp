#include "routing/path_file.hpp"

#include <algorithm>
#include <ostream>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "core/warning.hpp"
#include "topology/names.hpp"

namespace loadline::routing {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view blanks_and_marks = " \t,;|";

class PathReader {
 public:
  PathReader(const std::string& file, const Topology& topology)
      : file_(file),
        topology_(topology),
        routers_(topology::NameIndex::of_routers(topology)),
        into_(topology.routers()) {}

  std::vector<PathsInto> read(std::string_view text) && {
    require_text(file_, text);
    for (Lines lines(text); lines.next();) {
      line_ = lines.number();
      if (line_ % 4096 == 0) check_stop();
      const std::string_view line = trimmed(lines.text());
      if (!line.starts_with('#') && !line.starts_with("```")) read_line(line);
    }
    if (paths_ == 0) {
      refuse(
          "{}: it has no path in this network's names, such as '{}'; write one on each line as [weight:] router router "
          "...",
          file_, topology_.router_name(0));
    }
    for (PathsInto& by_source : into_) {
      for (auto& [source, paths] : by_source) {
        double total = 0;
        for (const ChancePath& path : paths) total += path.chance;
        for (ChancePath& path : paths) path.chance /= total;
      }
    }
    return std::move(into_);
  }

 private:
  /// A router, and which of the parallel channels leads to it, from 1; 0 for all.
  struct Stop {
    RouterId router = 0;
    std::int64_t twin = 0;
  };

  std::string place() const { return fmt::format("{}:{}", file_, line_); }

  void read_line(std::string_view line) {
    const std::size_t whole_length = line.size();
    const double weight = take_weight(line);
    std::vector<std::string> names = names_in(line, blanks);
    const auto is_known = [&](const std::string& name) { return stop_named(name).has_value(); };
    // A router's own name may hold a comma, so those part names only where blanks alone do not do.
    if (!std::ranges::all_of(names, is_known)) names = names_in(line, blanks_and_marks);
    std::erase_if(names, [&](const std::string& name) { return name == "->" && !is_known(name); });
    if (names.empty()) return;
    if (!std::ranges::all_of(names, is_decoded))
      refuse("{}: the line is not UTF-8 text; save the file as UTF-8", place());
    const bool starts_as_path = line.size() < whole_length || is_known(names[0]) || parse_number(names[0]);
    if (paths_ == 0 && !starts_as_path && 2 * std::ranges::count_if(names, is_known) < std::ssize(names)) {
      return warn_once(
          fmt::format("{}: {} was taken as a title, as most of its words name no router.", place(), excerpt(line)));
    }
    std::vector<Stop> stops;
    for (const std::string& name : names) {
      const std::optional<Stop> stop = stop_named(name);
      if (!stop) refuse("{}: {}", place(), routers_.why_not(name, "router"));
      stops.push_back(*stop);
    }
    if (stops.front().router == stops.back().router)
      refuse("{}: the path ends where it starts; a path joins two different routers", place());
    add_path(stops, weight);
  }

  double take_weight(std::string_view& line) const {
    const std::size_t colon = line.find(':');
    const std::string_view first_word = line.substr(0, line.find_first_of(blanks));
    if (colon == std::string_view::npos || (colon < first_word.size() && stop_named(first_word))) return 1;
    std::string text(trimmed(line.substr(0, colon)));
    std::erase(text, '"');
    std::ranges::replace(text, ',', '.');
    const std::optional<double> weight = parse_number(text);
    if (!weight) return 1;
    if (*weight < 0 || *weight > 1e100) refuse("{}: the weight is {}; give one from 0 to 1e100", place(), text);
    line.remove_prefix(colon + (line.starts_with('"') && line.substr(colon).starts_with(":\"") ? 2 : 1));
    return *weight;
  }

  /// A comment starts at a word that starts with # or //, unless that word is a router or a link's number.
  std::vector<std::string> names_in(std::string_view line, std::string_view separators) const {
    std::vector<std::string> names(1);
    bool quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const bool may_comment =
          !quoted && names.back().empty() && (line[at] == '#' || line.substr(at).starts_with("//"));
      if (may_comment && !stop_named(line.substr(at, line.find_first_of(blanks, at) - at)) &&
          !parse_integer(line.substr(at + 1)))
        break;
      if (line[at] == '"' && !(quoted && line.substr(at).starts_with("\"\""))) {
        quoted = !quoted;
      } else if (quoted || separators.find(line[at]) == std::string_view::npos) {
        names.back() += line[at];
        at += line[at] == '"' ? 1 : 0;
      } else if (!names.back().empty()) {
        names.emplace_back();
      }
    }
    if (quoted) refuse("{}: a quote is never closed; close it, and double a quote inside a name", place());
    if (names.back().empty()) names.pop_back();
    return names;
  }

  std::optional<Stop> stop_named(std::string_view name) const {
    if (const auto router = routers_.find(name)) return Stop{*router};
    const std::size_t mark = name.rfind('#');
    if (mark == std::string_view::npos) return std::nullopt;
    const auto router = routers_.find(name.substr(0, mark));
    const auto twin = parse_integer(name.substr(mark + 1));
    return router && twin > 0 ? std::optional(Stop{*router, *twin}) : std::nullopt;
  }

  Path channels_between(RouterId from, Stop to) const {
    Path twins;
    for (const ChannelId channel : topology_.channels_from(from)) {
      if (topology_.channels()[channel].to == to.router) twins.push_back(channel);
    }
    if (twins.empty() || to.twin > std::ssize(twins)) {
      refuse("{}: router {} has {} to router {}; correct the path, or remove its line", place(),
             topology_.router_name(from), twins.empty() ? "no channel" : "only " + counted(twins.size(), "channel"),
             topology_.router_name(to.router));
    }
    return to.twin == 0 ? twins : Path{twins[to.twin - 1]};
  }

  void add_path(std::span<const Stop> stops, double weight) {
    constexpr double most_hops = 1e8;
    std::vector<Path> hops;
    double ways = 1;
    for (std::size_t at = 1; at < stops.size(); ++at)
      ways *= static_cast<double>(hops.emplace_back(channels_between(stops[at - 1].router, stops[at])).size());
    paths_ += ways;
    hops_ += ways * static_cast<double>(hops.size());
    if (paths_ > most_file_paths || hops_ > most_hops) {
      refuse("{}: the file stands for over {:.0e} paths or {:.0e} hops; give fewer, or name parallel links as in b#2",
             place(), most_file_paths, most_hops);
    }
    if (!(weight / ways > 1e-200)) return;
    std::vector<ChancePath>& paths = into_[stops.back().router][stops.front().router];
    for (std::size_t way = 0; static_cast<double>(way) < ways; ++way) {
      paths.push_back({{}, weight / ways});
      for (std::size_t rest = way; const Path& twins : hops) {
        paths.back().channels.push_back(twins[rest % twins.size()]);
        rest /= twins.size();
      }
    }
  }

  const std::string& file_;
  const Topology& topology_;
  topology::NameIndex routers_;
  std::vector<PathsInto> into_;
  std::size_t line_ = 0;
  double paths_ = 0, hops_ = 0;
};

void append_name(const std::string& name, std::string& line) {
  const bool is_plain = name.find_first_of(" \t\"#:,;|") == std::string::npos;
  line += is_plain ? " " : " \"";
  for (const char letter : name) line.append(letter == '"' ? 2 : 1, letter);
  if (!is_plain) line += '"';
}

void write_path_lines(std::ostream& out, const Topology& topology, std::span<const ChancePath> paths) {
  const auto channels = topology.channels();
  for (const auto& [path, chance] : paths) {
    std::string line = fmt::format("{:.12g}:", chance);
    append_name(topology.router_name(channels[path[0]].from), line);
    for (const ChannelId id : path) {
      append_name(topology.router_name(channels[id].to), line);
      std::size_t twins = 0, twin = 0;
      for (const ChannelId other : topology.channels_from(channels[id].from)) {
        twins += channels[other].to == channels[id].to ? 1 : 0;
        if (other == id) twin = twins;
      }
      if (twins > 1) line += fmt::format("#{}", twin);
    }
    out << line << '\n';
  }
}

}  // namespace

std::vector<PathsInto> parse_paths(const std::string& file, std::string_view text, const Topology& topology) {
  return PathReader(file, topology).read(text);
}

void require_writable_paths(double paths) {
  constexpr double bytes_a_line = 45;
  if (paths <= most_file_paths) return;
  refuse(
      "‹write-paths›: the routing has about {:.2g} paths, {:.2g} GB, past the limit of {:.0e} paths; use fewer flows, "
      "or a routing with few paths, such as optimal or ‹model=0›",
      paths, paths * bytes_a_line / 1e9, most_file_paths);
}

void write_path_file(std::ostream& out, const Topology& topology, std::size_t pairs,
                     const std::function<std::vector<ChancePath>(std::size_t)>& paths_of) {
  out << "# Loadline paths, version 1. weight: router router ...\n";
  for (std::size_t pair = 0; pair < pairs && out; ++pair) {
    check_stop();
    write_path_lines(out, topology, paths_of(pair));
  }
}

}  // namespace loadline::routing

namespace loadline {

void write_paths(std::ostream& out, const Topology& topology, const Splits& splits) {
  const std::size_t flows = splits.flows().size();
  const std::size_t samples = std::min<std::size_t>(flows, 64);
  double paths = 0;
  for (std::size_t at = 0; at < samples; ++at)
    paths += static_cast<double>(splits.paths(at * flows / samples).size() * flows) / static_cast<double>(samples);
  routing::require_writable_paths(paths);
  routing::write_path_file(out, topology, flows, [&](std::size_t flow) { return splits.paths(flow); });
}

}  // namespace loadline
