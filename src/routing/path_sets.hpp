#pragma once

#include <memory>
#include <optional>

#include "core/random.hpp"
#include "routing/dag.hpp"

namespace loadline::routing {

using loadline::ChancePath;

/// The most paths that are listed for one pair.
inline constexpr double most_listed_paths = 5e6;
/// Throws InputError if a pair has more than that.
void require_listable(double paths, RouterId source, RouterId destination);
/// One of `paths`, by their chances.
const Path& drawn_from(std::span<const ChancePath> paths, Random& random);

/// The maps of an intact torus or HyperX that turn a set's paths into each other.
enum class Symmetry { none, shifts_and_mirrors, also_swapped_dimensions };

/// For each pair of routers, some paths and their chances. Safe to share between threads.
class PathSet {
 public:
  virtual ~PathSet() = default;
  /// Replaces `paths` with all of the pair's. Throws InputError if they are too many.
  virtual void list(RouterId source, RouterId destination, std::vector<ChancePath>& paths) const = 0;
  /// How many `list` would give, or a few times more.
  virtual double count(RouterId source, RouterId destination) const;
  /// At least the hops of any path.
  virtual std::uint32_t longest() const = 0;
  virtual Symmetry symmetry() const { return Symmetry::none; }
};

/// A minimal set. A router reaches itself by the empty path.
class MinimalPaths : public PathSet {
 public:
  /// What fast kernels and short cuts may rely on.
  struct Traits {
    enum class Form { general, dimension_order, hierarchical };
    Form form = Form::general;   ///< The last two are exactly a family's own paths, on the intact network.
    bool searched = false;       ///< Found for a destination at a time, and perhaps too many to list.
    bool all_shortest = false;   ///< No path of the network is shorter.
    bool quick_to_list = false;  ///< Listing a pair takes no time for the rest of the network.
  };

  virtual Traits traits() const = 0;
  /// Appends a drawn path. The pair must be connected.
  virtual void sample(RouterId source, RouterId destination, Random& random, Path& path) const = 0;
  /// Replaces `dag`.
  virtual void toward(RouterId destination, PathDag& dag) const = 0;
  /// Replaces `chances` with that of each number of hops, up to the most. The pair must be connected.
  virtual void lengths(RouterId source, RouterId destination, std::vector<double>& chances) const;
};

/// The paths that a routing has beside or in place of the minimal ones. Only `list` and `longest` must be written; the
/// rest follows from them, and is replaced where listing is too slow.
class Detours : public PathSet {
 public:
  struct Drawn {
    std::uint32_t first_leg = 0;  ///< Its hops; all of them if the path has one leg.
    bool minimal = false;
  };

  explicit Detours(std::shared_ptr<const MinimalPaths> minimal) : minimal_(std::move(minimal)) {}

  /// Whether results count the pair's paths of so many hops as minimal: unless replaced, if some minimal path is as
  /// long.
  virtual bool counts_as_minimal(RouterId source, RouterId destination, double hops) const;
  /// Appends a drawn path between two different routers.
  virtual Drawn draw(RouterId source, RouterId destination, Random& random, Path& path) const;
  /// Adds the flow's mean flits per cycle to each channel's load, and returns the share that counts as minimal.
  virtual double add_load(const Flow& flow, std::span<double> loads) const;

 protected:
  const MinimalPaths& minimal() const { return *minimal_; }

 private:
  std::shared_ptr<const MinimalPaths> minimal_;
};

}  // namespace loadline::routing
