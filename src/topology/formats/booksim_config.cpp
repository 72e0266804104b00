// A BookSim 2 configuration: "key = value;" statements, of which the last for a key counts.
#include <algorithm>
#include <cmath>
#include <map>

#include "core/tables/lines.hpp"
#include "core/text.hpp"
#include "topology/formats/lexer.hpp"
#include "topology/formats/readers.hpp"

namespace loadline::topology {
namespace {

class BookSimConfig {
 public:
  BookSimConfig(std::string_view text, std::string path) : path_(std::move(path)) {
    Lexer lexer(text, path_, {.marks = "=;"});
    for (Token key = lexer.next(); key.kind != Token::Kind::end;) {
      Token next = lexer.next();
      const bool is_title = stated_.empty() && !next.is('=');
      if (!key.is(';') && !is_title) next = read_statement(key, next, lexer);
      key = next;
    }
    if (stated_.empty()) refuse("{}: the file has no 'key = value;'; check that it is a BookSim configuration", path_);
  }

  /// `fallback` is BookSim's own default.
  std::string text(const std::string& key, std::string_view fallback) {
    const auto found = stated_.find(key);
    std::string value = found == stated_.end() ? std::string(fallback) : found->second.value;
    used_.push_back(fmt::format("{}={}{}", key, value, found == stated_.end() ? " (BookSim's default)" : ""));
    if (found != stated_.end()) found->second.used = true;
    return value;
  }

  std::int64_t count(const std::string& key, std::string_view fallback, std::int64_t most, std::int64_t least = 1) {
    const std::string value = text(key, fallback);
    const auto number = parse_integer(value);
    if (!number || *number < least || *number > most) {
      refuse("{}: {} is {}; give a whole number from {} to the limit of {}", place(key), key, excerpt(value), least,
             most);
    }
    return *number;
  }

  bool states(const std::string& key) const { return stated_.contains(key); }

  /// For the settings that few files give: `fallback`, with no mention, where this one does not.
  std::int64_t optional_count(const std::string& key, std::int64_t fallback, std::int64_t least) {
    constexpr std::int64_t most = 1 << 24;
    return states(key) ? count(key, "", most, least) : fallback;
  }

  std::string place(const std::string& key) const {
    return stated_.contains(key) ? fmt::format("{}:{}", path_, stated_.at(key).line) : path_;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> ignored;
    for (const auto& [key, statement] : stated_) {
      if (!statement.used) ignored.push_back(key);
    }
    std::vector<std::string> notes = {fmt::format("Settings used: {}.", joined(used_))};
    if (!ignored.empty()) {
      notes.push_back(fmt::format(
          "Settings ignored, as the command's options give the routing, traffic and router: {}.", joined(ignored)));
    }
    return notes;
  }

 private:
  struct Statement {
    std::string value;
    std::size_t line = 0;
    bool used = false;
  };

  /// Returns the token after the value.
  Token read_statement(const Token& key, const Token& equals, Lexer& lexer) {
    Statement statement{.line = key.line};
    Token token = lexer.next();
    for (; token.is_value(); token = lexer.next()) statement.value += token.text;
    if (!key.is_value() || !equals.is('=') || !token.is(';')) {
      refuse("{}:{}: {} does not start a whole 'key = value;'; check its semicolon, and that the file is whole", path_,
             key.line, excerpt(key.text));
    }
    stated_[lower_case(key.text)] = std::move(statement);
    return token;
  }

  std::string path_;
  std::map<std::string, Statement> stated_;
  std::vector<std::string> used_;
};

/// Whether BookSim makes a link as slow as it is long on a chip.
bool uses_noc_latency(BookSimConfig& config) { return config.optional_count("use_noc_latency", 1, 0) == 1; }

void set_latencies(BookSimNetwork& network, std::uint32_t first_class, std::uint32_t others, std::string_view how) {
  network.adjust = [=](TopologyParts& parts) {
    for (Channel& channel : parts.channels) channel.latency = channel.link_class == 0 ? first_class : others;
  };
  network.notes.push_back(fmt::format("As in BookSim, {}, unless a simulation is given other latencies.", how));
}

/// BookSim lays the routers out in rows of x, each over a square of xr by yr terminals, which it numbers across the
/// whole chip. A link's latency is its length in terminals.
void lay_out_flattened_butterfly(BookSimConfig& config, double routers, std::int64_t each, BookSimNetwork& network) {
  const std::int64_t row = config.optional_count("x", 8, 1);
  const std::int64_t side = config.optional_count("xr", 1, 1);
  const bool is_square = config.optional_count("yr", 1, 1) == side && side * side == each;
  const bool by_length = uses_noc_latency(config);
  if (!is_square || (side > 1 && std::fmod(routers, static_cast<double>(row)) != 0)) {
    network.notes.emplace_back(
        "BookSim needs xr = yr, c = xr*yr and whole rows of x routers to lay this network out, so its terminals are "
        "numbered router by router and its links have no latencies.");
    return;
  }
  network.adjust = [=](TopologyParts& parts) {
    for (std::int64_t terminal = 0; terminal < std::ssize(parts.terminals); ++terminal) {
      parts.terminals[terminal].router = terminal / (row * side) / side * row + terminal % (row * side) / side;
    }
    if (!by_length) return;
    for (Channel& channel : parts.channels) {
      channel.latency =
          side * (std::abs(channel.from % row - channel.to % row) + std::abs(channel.from / row - channel.to / row));
    }
  };
  if (side > 1) {
    network.notes.push_back(fmt::format(
        "As in BookSim, terminals are numbered across the chip in rows of {}, not router by router.", row * side));
  }
  if (by_length) {
    network.notes.emplace_back(
        "As in BookSim, a link between routers takes as many cycles as it is long, unless a simulation is given other "
        "latencies.");
  }
}

void choose_family(BookSimConfig& config, const std::string& topology, BookSimNetwork& network) {
  constexpr std::int64_t most_radix = 1 << 24;
  constexpr std::int64_t most_dimensions = 24;
  const std::vector<std::string> known = {"torus", "mesh", "dragonflynew", "fattree", "flatfly", "anynet"};
  if (std::ranges::find(known, topology) == known.end()) {
    refuse("{}: {}. For another network, give its links as an anynet file", config.place("topology"),
           unknown_name("topology", topology, known));
  }
  const auto k = config.count("k", "8", most_radix);
  const auto n = config.count("n", "2", topology == "dragonflynew" ? 1 : most_dimensions);
  const std::string sizes = joined(std::vector(n, std::to_string(k)), "x");
  if (topology == "dragonflynew") {
    network.spec = fmt::format("dragonfly:p={0},a={1},h={0}", k, 2 * k);
    set_latencies(network, 10, 100, "local links take 10 cycles and global links 100");
  } else if (topology == "fattree") {
    network.spec = fmt::format("fattree:k={},n={}", k, n);
  } else if (topology == "flatfly") {
    const auto each = config.count("c", "1", most_radix);
    network.spec = fmt::format("hyperx:{},p={}", sizes, each);
    lay_out_flattened_butterfly(config, std::pow(k, n), each, network);
  } else {
    network.spec = fmt::format("{}:{}", topology, sizes);
    if (topology == "torus" && uses_noc_latency(config))
      set_latencies(network, 2, 2, "the links of a torus take 2 cycles");
  }
}

}  // namespace

BookSimNetwork read_booksim_config(std::string_view text, const std::string& path) {
  BookSimConfig config(text, path);
  const std::string topology = lower_case(config.text("topology", "torus"));
  BookSimNetwork network;
  if (topology == "anynet") {
    network.anynet_path = config.text("network_file", "");
    network.place = config.place("network_file");
    if (network.anynet_path.empty()) refuse("{}: the topology anynet needs a network_file; give one", path);
  } else {
    choose_family(config, topology, network);
    network.place = config.place("topology");
  }
  network.link_failures = config.optional_count("link_failures", 0, 0);
  network.subnets = config.optional_count("subnets", 1, 1);
  const std::vector<std::string> settings = config.notes();
  network.notes.insert(network.notes.begin(), settings.begin(), settings.end());
  return network;
}

}  // namespace loadline::topology
