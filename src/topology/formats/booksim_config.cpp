// A BookSim 2 configuration: "key = value;" statements, of which the last for a key counts.
#include <cmath>

#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

class BookSimConfig {
 public:
  static constexpr std::int64_t most_count = 1 << 24;

  BookSimConfig(std::string_view text, Drawing& drawing) : drawing_(drawing) {
    std::string plain(text);
    for (const Match& comment : R"((//|#)[^\n]*|/\*.*?(\*/|\Z))"_re.search_all(text)) {
      const auto start = plain.begin() + (comment[0].data() - text.data());
      std::replace_if(
          start, start + comment[0].size(), [](char letter) { return letter != '\n'; }, ' ');
    }
    std::uint32_t line = 1;
    for (const std::string_view piece : split(plain, ';')) {
      // The first statement may stand below a title.
      const Regex& form = stated_.empty() ? R"((?:[^=]*\s)?(\w+)\s*=([^=]*))"_re : R"(\s*(\w+)\s*=([^=]*))"_re;
      const Match statement = form.match(piece);
      const std::string_view key = statement ? statement[1] : R"([^\s=]+)"_re.search(piece)[0];
      if (!key.empty()) drawing.line = line + std::count(piece.data(), key.data(), '\n');
      line += std::ranges::count(piece, '\n');
      if (key.empty()) continue;
      if (!statement || piece.data() + piece.size() == plain.data() + plain.size())
        drawing.reject("{} does not start a whole 'key = value;'; check its semicolon, and that the file is whole",
                       excerpt(key));
      stated_[lower_case(key)] = {R"([\s"])"_re.replace(statement[2], ""), drawing.line};
    }
    if (stated_.empty()) drawing.reject("the file has no 'key = value;'; check that it is a BookSim configuration");
  }

  /// Makes the setting's line the drawing's. `fallback` is BookSim's own default.
  std::string text(const std::string& key, const std::string& fallback) {
    const auto statement = stated_.extract(key);
    const auto [value, line] = statement ? statement.mapped() : std::pair(fallback, 0U);
    used_.push_back(fmt::format("{}={}{}", key, value, statement ? "" : " (BookSim's default)"));
    drawing_.line = line;
    return value;
  }

  std::int64_t count(const std::string& key, std::int64_t fallback, std::int64_t most = most_count,
                     std::int64_t least = 1) {
    const std::string value = text(key, std::to_string(fallback));
    if (parse_integer(value) >= least && parse_integer(value) <= most) return *parse_integer(value);
    drawing_.reject("{} is {}; give a whole number from {} to the limit of {}", key, excerpt(value), least, most);
  }

  /// For the settings that few files give: `fallback`, with no mention, where this one does not.
  std::int64_t optional_count(const std::string& key, std::int64_t fallback, std::int64_t least) {
    return stated_.contains(key) ? count(key, fallback, most_count, least) : fallback;
  }

  void add_notes() const {
    std::vector<std::string> ignored;
    ignored.reserve(stated_.size());
    for (const auto& statement : stated_) ignored.push_back(statement.first);
    drawing_.note("Settings used: {}.", joined(used_));
    if (!ignored.empty())
      drawing_.note("Settings ignored, as the command's options give the routing, traffic and router: {}.",
                    joined(ignored));
  }

 private:
  Drawing& drawing_;
  std::map<std::string, std::pair<std::string, std::uint32_t>>
      stated_;  ///< Each value that is not used yet, and its line.
  std::vector<std::string> used_;
};

void set_latencies(Drawing& drawing, std::string_view how, const std::function<std::uint32_t(const Channel&)>& cycles) {
  if (drawing.key("latency") == "none") return;
  for (Channel& channel : drawing.parts.channels) channel.latency = cycles(channel);
  drawing.note("As in BookSim, {}, unless a simulation is given other latencies.", how);
}

/// BookSim lays the routers out in rows of x, each over a square of xr by yr terminals, which it numbers across the
/// whole chip. A link's latency is its length in terminals.
void lay_out_flattened_butterfly(BookSimConfig& config, std::int64_t each, Drawing& drawing) {
  const std::int64_t row = config.optional_count("x", 8, 1);
  const std::int64_t side = config.optional_count("xr", 1, 1);
  const bool is_square = config.optional_count("yr", 1, 1) == side && side * side == each;
  const bool by_length = config.optional_count("use_noc_latency", 1, 0) == 1;
  if (!is_square || (side > 1 && drawing.parts.routers % row != 0)) {
    return drawing.note(
        "BookSim needs xr = yr, c = xr*yr and whole rows of x routers to lay this network out, so its "
        "terminals are numbered router by router and its links have no latencies.");
  }
  for (std::int64_t id = 0; id < std::ssize(drawing.parts.terminals); ++id)
    drawing.parts.terminals[id].router = id / (row * side) / side * row + id % (row * side) / side;
  if (side > 1)
    drawing.note("As in BookSim, terminals are numbered across the chip in rows of {}, not router by router.",
                 row * side);
  if (!by_length) return;
  set_latencies(drawing, "a link between routers takes as many cycles as it is long", [&](const Channel& link) {
    return side * (std::abs(link.from % row - link.to % row) + std::abs(link.from / row - link.to / row));
  });
}

void build_booksim_family(BookSimConfig& config, const std::string& topology, Drawing& drawing) {
  constexpr std::int64_t most_dimensions = 24;
  const std::vector<std::string> known = {"torus", "mesh", "dragonflynew", "fattree", "flatfly", "anynet"};
  if (std::ranges::count(known, topology) == 0)
    drawing.reject("{}. For another network, give its links as an anynet file",
                   unknown_name("topology", topology, known));
  const auto k = config.count("k", 8);
  const auto n = config.count("n", 2, topology == "dragonflynew" ? 1 : most_dimensions);
  const auto each = topology == "flatfly" ? config.count("c", 1) : 1;
  const std::string sizes = joined(std::vector(n, std::to_string(k)), "x");
  const std::string spec = topology == "dragonflynew" ? fmt::format("dragonfly:p={0},a={1},h={0}", k, 2 * k)
                           : topology == "fattree"    ? fmt::format("fattree:k={},n={}", k, n)
                           : topology == "flatfly"    ? fmt::format("hyperx:{},p={}", sizes, each)
                                                      : fmt::format("{}:{}", topology, sizes);
  try {
    drawing.parts = make_topology(spec).parts();
  } catch (const InputError& error) {
    drawing.reject("{}", error.what());
  }
  drawing.note("It describes {}{}.", spec, drawing.keys.given("p") ? ", so the key p was not used" : "");
  if (topology == "flatfly") lay_out_flattened_butterfly(config, each, drawing);
  if (topology == "dragonflynew")
    set_latencies(drawing, "local links take 10 cycles and global links 100",
                  [](const Channel& link) { return link.link_class == 0 ? 10 : 100; });
  if (topology == "torus" && config.optional_count("use_noc_latency", 1, 0) == 1)
    set_latencies(drawing, "the links of a torus take 2 cycles", [](const Channel& /*link*/) { return 2; });
}

}  // namespace

void read_booksim_config(std::string_view text, Drawing& drawing) {
  BookSimConfig config(text, drawing);
  const std::string topology = lower_case(config.text("topology", "torus"));
  if (topology != "anynet") build_booksim_family(config, topology, drawing);
  // BookSim draws its failed links with its own generator, and may keep requests and replies on different subnets.
  const Settings& keys = drawing.keys;
  if (const auto failures = config.optional_count("link_failures", 0, 0);
      failures > 0 && !keys.given("fail-links") && !keys.given("remove-links")) {
    drawing.leave_open(
        &Unknowns::links, drawing.line,
        "link_failures={} does not say which links fail; give fail-links= or remove-links=, or fail-links=0 for none",
        failures);
  }
  if (const auto subnets = config.optional_count("subnets", 1, 1); subnets > 1 && !keys.given("planes")) {
    drawing.leave_open(&Unknowns::links, drawing.line,
                       "subnets={0} asks for {0} copies of the network; give planes={0} to share the traffic among "
                       "them, or planes=1 to study one",
                       subnets);
  }
  if (topology == "anynet") {
    const std::string name = config.text("network_file", "");
    if (name.empty()) drawing.reject("the topology anynet needs a network_file; give one");
    read_anynet(open_named_file(name, "the network_file", drawing), drawing);
  }
  config.add_notes();
}

}  // namespace loadline::topology
