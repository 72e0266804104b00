#pragma once

#include <any>

#include "loadline/cost.hpp"
#include "routing/path_sets.hpp"

// What a router does with a routing's paths: the rule by which it chooses one, and the VCs that it then takes.
namespace loadline::routing {

class Paths;
struct Route;

/// What an engine shows a rule of the network's state, in any unit that the rule's bias shares.
class Congestion {
 public:
  virtual ~Congestion() = default;
  /// What waits for these channels, each in the router before it.
  virtual double queued(std::span<const ChannelId> channels) const = 0;
  /// What has been switched to the channel and not yet been credited back. An engine with no credits shows its queue.
  virtual double credits_in_use(ChannelId channel) const { return queued({&channel, 1}); }
  /// The same two readings of the first channel of a route that starts after `hops` hops, for only the class of VCs
  /// that the route would take. An engine with no VCs shows the whole channel.
  virtual double class_queued(const Route& route, std::uint32_t hops) const;
  virtual double class_credits_in_use(const Route& route, std::uint32_t hops) const;
};

/// What a rule reads, and when. The simulator keeps only the counts that the rule needs.
struct Sight {
  bool queues = false;
  bool class_queues = false;
  bool other_routers = false;
  std::uint32_t delay = 0;  ///< The most cycles by which its view of other routers is out of date.
  /// It decides when a head reaches the front of its buffer, and not when it arrives. A queue then holds only the flits
  /// that have crossed the switch, as the ways of the others are not known yet.
  bool at_front = false;
};

/// A packet at a router that must decide for it, which is not its destination unless it has passed through there.
struct Head {
  RouterId router = 0;
  RouterId destination = 0;
  std::uint32_t hops = 0;              ///< So far.
  std::span<const ChannelId> planned;  ///< If not empty, a minimal path onward that has already been drawn.
  TerminalId sender = 0;               ///< Known at the first router only.
  TerminalId receiver = 0;
};

/// A decision, with room to make the next one in. For one thread.
struct Route {
  Path channels;
  std::uint32_t first_leg = 0;  ///< Its hops.
  bool minimal = true;
  bool provisional = false;  ///< The next router decides again.
  Path spare;
  std::any scratch;  ///< Whatever else one rule keeps between its decisions.
};

/// Safe to share between threads.
class Rule {
 public:
  virtual ~Rule() = default;
  /// Replaces `route` with the way on from the head's router.
  virtual void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const = 0;
  /// At least the hops of any packet.
  virtual std::uint32_t longest() const = 0;
  virtual Sight sight() const { return {.queues = true, .other_routers = true}; }
  /// The same rule with another cost for its candidates, or null if it has no cost to replace.
  virtual std::unique_ptr<const Rule> with_cost(const CostFunction& /*cost*/) const { return nullptr; }
};

/// UGAL's choice, the one that every engine uses: it draws the algorithm's candidates and takes the path with the
/// fewest flits queued along it. A detour must save more than `bias`. With one candidate, it is oblivious.
class CandidateRule final : public Rule {
 public:
  CandidateRule(const Paths& paths, double bias);

  void choose(const Head& head, const Congestion& congestion, Random& random, Route& route) const override;
  std::uint32_t longest() const override;

 private:
  std::shared_ptr<const MinimalPaths> minimal_;
  std::shared_ptr<const Detours> detours_;
  std::uint32_t minimal_draws_;
  std::uint32_t detour_draws_;
  double bias_;
};

std::unique_ptr<const Rule> candidate_rule(const Paths& paths, double bias);

/// Gives each hop a class of VCs, so that no packets can wait for each other in a circle. Safe to share between
/// threads.
class VcPlan {
 public:
  virtual ~VcPlan() = default;
  /// The classes among which the channel's VCs are divided.
  virtual std::uint32_t classes(ChannelId channel) const = 0;
  /// The class of VC `vc` of the channel's `vcs`. Unless replaced, the classes take turns, lowest first.
  virtual std::uint32_t class_of(ChannelId channel, std::uint32_t vc, std::uint32_t /*vcs*/) const {
    return vc % classes(channel);
  }
  /// Writes a class for each hop of a route that was chosen after `hops` hops.
  virtual void assign(const Route& route, std::uint32_t hops, std::uint16_t* classes) const = 0;
};

/// The plan with the fewest classes that is known to suit the paths: for minimal and Valiant paths, a family's own or
/// one found by search, once for each leg; for any others, `hop_plan`.
std::unique_ptr<const VcPlan> leg_plan(const Paths& paths);
/// A class for each hop, which suits any paths of at most `longest` hops.
std::unique_ptr<const VcPlan> hop_plan(std::uint32_t longest);
/// One class for everything, which is safe only where the paths themselves are.
std::unique_ptr<const VcPlan> single_class_plan();

}  // namespace loadline::routing
