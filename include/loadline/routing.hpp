#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace loadline {

namespace routing {
struct Algorithm;
}

/// A routing algorithm with its keys. It is immutable and cheap to copy.
class Routing {
 public:
  /// Parses a spec such as "ugal:via=groups". Throws InputError if a name, a key or a value is wrong.
  Routing(std::string_view spec);
  Routing(const char* spec) : Routing(std::string_view(spec)) {}
  Routing(const std::string& spec) : Routing(std::string_view(spec)) {}

  /// `optimal` exists only in the LP; `ugal_l`, `par` and `duato` exist only in the simulator and the latency model.
  static const Routing min, valiant, romm, rlb, min_adaptive, ugal, optimal, ugal_l, par, duato;

  /// The name, followed by the keys that differ from their defaults.
  const std::string& spec() const;
  /// This routing if an LP describes it, and otherwise the nearest routing that has an LP.
  Routing for_lp() const;
  bool operator==(const Routing& other) const { return spec() == other.spec(); }

  /// For the library's own engines. The reference is valid while this value or a copy of it lives.
  const routing::Algorithm& algorithm() const { return parsed_ ? *parsed_ : constant_(); }

 private:
  using Constant = const routing::Algorithm& (*)();
  constexpr explicit Routing(Constant constant) : constant_(constant) {}

  std::shared_ptr<const routing::Algorithm> parsed_;
  Constant constant_ = nullptr;  ///< A constant is parsed on first use, so that static initialisers may name it.
};

/// Which paths of a pair of routers count as minimal.
class MinimalSet {
 public:
  enum class Kind { automatic, dor, hierarchical, shortest, k_shortest, file, listed };

  /// Parses "auto", "dor", "hierarchical", "shortest", "ksp:k=N" or the name of a file of paths, which is not read
  /// yet. Throws InputError for anything else.
  MinimalSet(std::string_view spec);
  MinimalSet(const char* spec) : MinimalSet(std::string_view(spec)) {}
  MinimalSet(const std::string& spec) : MinimalSet(std::string_view(spec)) {}

  /// The paths in `text`, which is written like a file of paths. Messages call it `name`.
  static MinimalSet listed(std::string name, std::string text);

  /// `automatic` is the default of the network and the routing.
  static const MinimalSet automatic, dor, hierarchical, shortest;

  Kind kind() const { return kind_; }
  /// The number of paths for each pair, under `Kind::k_shortest`.
  std::uint32_t k() const { return k_; }
  /// Empty unless the kind is `Kind::file`.
  std::string file() const;
  /// Empty unless the kind is `Kind::listed`.
  std::string_view text() const { return source_ ? std::string_view(source_->text) : std::string_view(); }
  std::string spec() const;
  bool operator==(const MinimalSet& other) const { return spec() == other.spec() && text() == other.text(); }

 private:
  struct Source {
    std::string name;
    std::string text;
  };
  constexpr explicit MinimalSet(Kind kind) : kind_(kind) {}

  Kind kind_ = Kind::file;
  std::uint32_t k_ = 0;
  std::shared_ptr<const Source> source_;
};

}  // namespace loadline
