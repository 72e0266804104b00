// A BookSim 2 configuration: "key = value;" statements, of which the last for a key counts.
#include <algorithm>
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

  std::int64_t count(const std::string& key, std::string_view fallback, std::int64_t most) {
    const std::string value = text(key, fallback);
    const auto number = parse_integer(value);
    if (!number || *number < 1 || *number > most) {
      refuse("{}: {} is {}; give a whole number from 1 to the limit of {}", place(key), key, excerpt(value), most);
    }
    return *number;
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

std::string booksim_spec(BookSimConfig& config, const std::string& topology) {
  constexpr std::int64_t most_radix = 1 << 24;
  constexpr std::int64_t most_dimensions = 24;
  const std::vector<std::string> known = {"torus", "mesh", "dragonflynew", "fattree", "flatfly", "anynet"};
  if (std::ranges::find(known, topology) == known.end()) {
    refuse("{}: {}. For another network, give its links as an anynet file", config.place("topology"),
           unknown_name("topology", topology, known));
  }
  const auto k = config.count("k", "8", most_radix);
  const auto n = config.count("n", "2", topology == "dragonflynew" ? 1 : most_dimensions);
  if (topology == "dragonflynew") return fmt::format("dragonfly:p={0},a={1},h={0}", k, 2 * k);
  if (topology == "fattree") return fmt::format("fattree:k={},n={}", k, n);
  const std::string sizes = joined(std::vector(n, std::to_string(k)), "x");
  if (topology == "flatfly") return fmt::format("hyperx:{},p={}", sizes, config.count("c", "1", most_radix));
  return fmt::format("{}:{}", topology, sizes);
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
    network.spec = booksim_spec(config, topology);
    network.place = config.place("topology");
  }
  network.notes = config.notes();
  return network;
}

}  // namespace loadline::topology
