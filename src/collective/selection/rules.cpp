#include "collective/selection/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <ostream>
#include <set>

#include "collective/selection/select.hpp"
#include "core/text.hpp"

namespace loadline::selection {
namespace {

using Counts = std::set<std::int64_t>;

constexpr std::int64_t every_count_up_to = 256;
/// Open MPI's own choice can use the algorithms that the rules may not, as it sees each call's arguments. Where it was
/// not timed, it is taken to beat an admitted algorithm that is this many times slower than an excluded one.
constexpr double most_forced_slowdown = 2;

/// The first value of `field` past each method's measurements, where the choice may have to change.
Counts past_the_measurements(const Model& model, const Collective& collective, std::int64_t Point::*field) {
  Counts values;
  for (const Fitted& fit : model.fits) {
    if (fit.method.collective == &collective) values.insert(std::ranges::max(fit.points, {}, field).*field + 1);
  }
  return values;
}

/// The values of `field` that were measured, and four values per doubling between them.
Counts grid(const Model& model, const Collective& collective, std::int64_t Point::*field) {
  Counts values;
  for (const Fitted& fit : model.fits) {
    if (fit.method.collective != &collective || fit.method.algorithm->is_default()) continue;
    for (const Point& point : fit.points) values.insert(point.*field);
  }
  const std::int64_t least = *values.begin();
  const std::int64_t most = *values.rbegin();
  for (std::int64_t octave = 2; octave < most; octave *= 2) {
    for (int quarters = 4; quarters < 8; ++quarters) values.insert(std::clamp(octave * quarters / 4, least, most));
  }
  return values;
}

Counts measured_rank_counts(const Model& model, const Collective& collective) {
  Counts counts = grid(model, collective, &Point::ranks);
  const std::int64_t most = *counts.rbegin();
  for (std::int64_t ranks = 2; ranks <= std::min(most, every_count_up_to); ++ranks) counts.insert(ranks);
  // What is best on a power of two is often poor just past it.
  for (std::int64_t power = every_count_up_to; power < most; power *= 2) counts.insert(power + 1);
  return counts;
}

void keep_worse(Slowdown& worst, const Slowdown& other) {
  if (other.factor > worst.factor) worst = other;
}

/// Decides one collective's rules for one rank count.
class BlockMaker {
 public:
  BlockMaker(const Model& model, std::int64_t ranks, Assumptions assumed, CollectiveRules& rules)
      : selector_(model, *rules.collective, ranks), ranks_(ranks), assumed_(assumed), rules_(rules) {}

  RuleBlock block(const Counts& sizes) {
    // Open MPI ignores the whole file unless each block starts at 0 bytes.
    RuleBlock block{ranks_, {Rule{}}};
    if (!selector_.can_select()) return block;
    if (!rules_.collective->ranks_agree_on_size()) return {ranks_, {{0, one_for_all(sizes)}}};
    for (const std::int64_t bytes : sizes) {
      const Fitted* fit = fastest(bytes);
      if (bytes == 0) block.rules.clear();
      if (bytes == 0 || block.rules.back().fit != fit) block.rules.push_back({bytes, fit});
    }
    return block;
  }

 private:
  struct Candidates {
    /// By time. Open MPI's own choice is among them, with no `fit`, if it was timed.
    std::vector<Prediction> admitted;
    double least_excluded_microseconds = std::numeric_limits<double>::infinity();
  };

  /// The methods that were measured around this call. Records what the assumptions cost there.
  Candidates candidates(std::int64_t bytes) {
    const Selection selection = selector_.select(bytes);
    Candidates found;
    if (selection.library_default) found.admitted.push_back({nullptr, selection.library_default->microseconds});
    Assumptions needed;
    for (const Prediction& one : selection.candidates) {
      if (one.extrapolated()) continue;
      if (assumed_.cover(assumptions_of(one.fit->method))) {
        found.admitted.push_back(one);
      } else if (one.microseconds < found.least_excluded_microseconds) {
        found.least_excluded_microseconds = one.microseconds;
        needed = assumptions_of(one.fit->method);
      }
    }
    std::ranges::stable_sort(found.admitted, {}, &Prediction::microseconds);
    const double loss = found.admitted.empty() ? 0 : found.admitted[0].microseconds / found.least_excluded_microseconds;
    if (!assumed_.cover(needed) && (found.admitted.empty() || loss > 1)) rules_.missing = needed;
    keep_worse(rules_.against_excluded, {loss, ranks_, bytes});
    return found;
  }

  const Fitted* fastest(std::int64_t bytes) {
    const auto [admitted, least_excluded_microseconds] = candidates(bytes);
    if (admitted.empty()) return nullptr;
    const bool default_was_timed = std::ranges::count(admitted, nullptr, &Prediction::fit) > 0;
    const bool is_slow = admitted.front().microseconds > most_forced_slowdown * least_excluded_microseconds;
    return is_slow && !default_was_timed ? nullptr : admitted.front().fit;
  }

  /// Of the methods that were measured at the most sizes, the one whose worst slowdown is least.
  const Fitted* one_for_all(const Counts& sizes) {
    struct Record {
      std::size_t sizes_measured = 0;
      Slowdown against_best;
      Slowdown against_default;
    };
    std::map<const Fitted*, Record> records;
    for (const std::int64_t bytes : sizes) {
      const std::vector<Prediction> admitted = candidates(bytes).admitted;
      const auto library = std::ranges::find(admitted, nullptr, &Prediction::fit);
      for (const Prediction& one : admitted) {
        Record& record = records[one.fit];
        record.sizes_measured = one.fit ? record.sizes_measured + 1 : sizes.size();
        keep_worse(record.against_best, {one.microseconds / admitted.front().microseconds, ranks_, bytes});
        if (library == admitted.end()) continue;
        keep_worse(record.against_default, {one.microseconds / library->microseconds, ranks_, bytes});
      }
    }
    std::size_t most_measured = 0;
    for (const auto& [fit, record] : records) most_measured = std::max(most_measured, fit ? record.sizes_measured : 0);
    std::erase_if(records, [&](const auto& entry) { return entry.second.sizes_measured < most_measured; });
    if (records.empty()) return nullptr;
    const auto& [fit, record] =
        *std::ranges::min_element(records, {}, [](const auto& entry) { return entry.second.against_best.factor; });
    keep_worse(rules_.against_best, record.against_best);
    keep_worse(rules_.against_default, record.against_default);
    return fit;
  }

  Selector selector_;
  std::int64_t ranks_;
  Assumptions assumed_;
  CollectiveRules& rules_;
};

std::int64_t threshold(const Collective& collective, const RuleBlock& block, const Rule& rule) {
  const std::int64_t factor = collective.rules_count_total ? block.ranks : 1;
  return std::min(rule.bytes, std::numeric_limits<std::int64_t>::max() / factor) * factor;
}

bool same_rules(const Collective& collective, const RuleBlock& first, const RuleBlock& second) {
  return std::ranges::equal(first.rules, second.rules, [&](const Rule& one, const Rule& other) {
    return one.fit == other.fit && threshold(collective, first, one) == threshold(collective, second, other);
  });
}

/// Open MPI 4.1 reads it for `chain` alone; later versions take it as the radix of Bruck's algorithm.
std::int64_t fanout_of(const Rule& rule) {
  const std::string_view name = rule.fit ? rule.fit->method.algorithm->name : "";
  if (name == "chain") return rule.fit->fanout;
  return name.ends_with("bruck") ? 2 : 0;
}

std::string single_rule_note(const CollectiveRules& rules) {
  const auto described = [](const Slowdown& worst, std::string_view other) {
    return fmt::format("up to {:.2f} times as long as {} ({} ranks, {} bytes)", worst.factor, other, worst.ranks,
                       worst.bytes);
  };
  std::string note = fmt::format(
      "{} has one rule for all message sizes, as a threshold could make its ranks pick different algorithms. ",
      rules.collective->name);
  note += rules.against_best.factor > 1 ? "It takes " + described(rules.against_best, "the best algorithm")
                                        : "It is the best at every size";
  if (rules.against_default.factor > 1) note += ", and " + described(rules.against_default, "Open MPI's own choice");
  return note + ".";
}

std::string missing_assumption_note(const CollectiveRules& rules) {
  const auto [factor, ranks, bytes] = rules.against_excluded;
  const std::string gain = factor > 1 ? fmt::format(
                                            "is up to {:.2f} times as fast as the best that is right for every "
                                            "call ({} ranks, {} bytes)",
                                            factor, ranks, bytes)
                                      : "was timed where no other was";
  return fmt::format("For {}, ‹assume={}› would admit an algorithm that {}.", rules.collective->name,
                     rules.missing.names(), gain);
}

std::string programs_note(std::span<const CollectiveRules> all) {
  Assumptions used;
  for (const CollectiveRules& rules : all) {
    for (const RuleBlock& block : rules.blocks) {
      for (const Rule& rule : block.rules) {
        const Assumptions needed = rule.fit ? assumptions_of(rule.fit->method) : Assumptions{};
        used = {used.commutative || needed.commutative, used.equal_counts || needed.equal_counts};
      }
    }
  }
  std::vector<std::string> needs;
  if (used.commutative) needs.emplace_back("whose reductions are all commutative");
  if (used.equal_counts) needs.emplace_back("whose ranks all give the same count and datatype to a call");
  if (needs.empty()) return "The rules name only algorithms that are right for every legal call.";
  return fmt::format("The rules are only for programs {}. Others can abort or get wrong data.",
                     joined(needs, ", and "));
}

void write_block(std::ostream& out, const Collective& collective, const RuleBlock& block) {
  out << fmt::format("  {} # ranks and up\n  {} # rules\n", block.ranks, block.rules.size());
  for (const Rule& rule : block.rules) {
    const Method method = rule.fit ? rule.fit->method : Method{&collective, &collective.algorithms.front()};
    out << fmt::format("    {} {} {} {} # {}\n", threshold(collective, block, rule), method.algorithm->id,
                       fanout_of(rule), method.segment_bytes, method.algorithm->name);
  }
}

}  // namespace

std::string Assumptions::names() const {
  return fmt::format("{}{}{}", commutative ? "commutative" : "", commutative && equal_counts ? "," : "",
                     equal_counts ? "equal-counts" : "");
}

// The algorithms that need equal counts are those in which each rank cuts the message by its own count of elements.
// MPI itself requires equal counts of a reduction. Rabenseifner's algorithms test the operation and fall back.
Assumptions assumptions_of(const Method& method) {
  const std::string_view collective = method.collective->name;
  const std::string_view name = method.algorithm->name;
  const bool is_segmented = method.segment_bytes > 0;
  if (collective == "allreduce") return {.commutative = name.ends_with("ring")};
  if (collective == "reduce") {
    return {.commutative = name == "chain" || name == "pipeline" || name == "binary" || name == "binomial"};
  }
  if (collective == "gather") return {.equal_counts = name == "linear_sync" && is_segmented};
  return {.equal_counts = collective == "bcast" && name != "basic_linear" &&
                          (is_segmented || name == "split_binary_tree" || name.starts_with("scatter"))};
}

std::vector<CollectiveRules> make_rules(const Model& model, Assumptions assumed,
                                        std::span<const std::int64_t> rank_counts) {
  std::vector<CollectiveRules> all;
  for (const Collective* collective : model.selectable()) {
    Counts counts =
        rank_counts.empty() ? measured_rank_counts(model, *collective) : Counts(rank_counts.begin(), rank_counts.end());
    for (const std::int64_t ranks : past_the_measurements(model, *collective, &Point::ranks)) {
      if (ranks > *counts.begin() && ranks <= most_ranks) counts.insert(ranks);
    }
    // A block for 2 ranks may name `two_proc`, which fails on more.
    if (counts.contains(2)) counts.insert(3);
    Counts sizes = grid(model, *collective, &Point::bytes);
    sizes.merge(past_the_measurements(model, *collective, &Point::bytes));
    CollectiveRules& rules = all.emplace_back(CollectiveRules{collective});
    std::vector<RuleBlock>& blocks = rules.blocks;
    // Open MPI also applies the first block to all smaller communicators.
    if (!counts.contains(2)) blocks.push_back({2, {Rule{}}});
    for (const std::int64_t ranks : counts) {
      RuleBlock block = BlockMaker(model, ranks, assumed, rules).block(sizes);
      if (blocks.empty() || !same_rules(*collective, blocks.back(), block)) blocks.push_back(std::move(block));
    }
  }
  return all;
}

std::vector<std::string> rules_notes(std::span<const CollectiveRules> rules) {
  std::vector<std::string> notes = {
      "The file is for Open MPI 4.1.x. Other versions may number the algorithms or read the rules differently.",
      "Run with: mpirun --mca coll_tuned_priority 100 --mca coll_tuned_use_dynamic_rules 1 "
      "--mca coll_tuned_dynamic_rules_filename FILE",
      programs_note(rules)};
  for (const CollectiveRules& one : rules) {
    if (!one.collective->ranks_agree_on_size()) notes.push_back(single_rule_note(one));
    if (!one.missing.names().empty()) notes.push_back(missing_assumption_note(one));
  }
  return notes;
}

void write_rules(std::ostream& out, std::span<const CollectiveRules> rules) {
  out << "# Open MPI dynamic rules, written by `loadline collective rules`.\n";
  for (const std::string& note : rules_notes(rules)) out << "# " << note << '\n';
  out << "# A rule reads: from bytes, algorithm, fan-out, segment bytes. Algorithm 0 leaves the choice to Open MPI.\n"
      << rules.size() << " # collectives\n";
  for (const CollectiveRules& one : rules) {
    const Collective* collective = one.collective;
    out << fmt::format("{} # {}{}\n{} # communicator sizes\n", collective->id, collective->name,
                       collective->rules_count_total ? ", by the bytes of all ranks together" : "", one.blocks.size());
    for (const RuleBlock& block : one.blocks) write_block(out, *collective, block);
  }
}

}  // namespace loadline::selection
