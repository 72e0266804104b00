#include "collective/selection/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "collective/selection/select.hpp"

namespace loadline::selection {
namespace {

using Counts = std::set<std::int64_t>;

constexpr std::int64_t every_count_up_to = 256;

/// The values of `field` that were measured, and four values an octave up to the largest of them.
Counts grid(const Model& model, const Collective& collective, std::int64_t Point::*field) {
  Counts values;
  for (const Fitted& fit : model.fits) {
    if (fit.method.collective != &collective || fit.method.algorithm->is_default()) continue;
    for (const Point& point : fit.points) values.insert(point.*field);
  }
  const std::int64_t most = *values.rbegin();
  for (std::int64_t octave = 2; octave < most; octave *= 2) {
    for (int quarters = 4; quarters < 8; ++quarters) values.insert(std::min(most, octave * quarters / 4));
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

/// The one method for all `sizes`. What it gives up is added to `rules`.
const Fitted* compromise(const Selector& selector, std::int64_t ranks, const Counts& sizes, CollectiveRules& rules) {
  struct Record {
    std::size_t far_guesses = 0;
    Slowdown against_best;
    Slowdown against_default;
  };
  std::map<const Fitted*, Record> records;
  for (const std::int64_t bytes : sizes) {
    const auto [candidates, library_default] = selector.select(bytes);
    for (const Prediction& one : candidates) {
      Record& record = records[one.fit];
      record.far_guesses += one.eligible ? 0 : 1;
      keep_worse(record.against_best, {one.microseconds / candidates.front().microseconds, ranks, bytes});
      if (!library_default) continue;
      keep_worse(record.against_default, {one.microseconds / library_default->microseconds, ranks, bytes});
    }
  }
  const auto& [fit, record] = *std::ranges::min_element(records, {}, [](const auto& entry) {
    return std::pair(entry.second.far_guesses, entry.second.against_best.factor);
  });
  keep_worse(rules.against_best, record.against_best);
  keep_worse(rules.against_default, record.against_default);
  return fit;
}

RuleBlock block_for(const Model& model, std::int64_t ranks, const Counts& sizes, CollectiveRules& rules) {
  const Selector selector(model, *rules.collective, ranks);
  if (!selector.can_select()) return {ranks, {Rule{}}};
  if (!rules.collective->ranks_agree_on_size()) return {ranks, {{0, compromise(selector, ranks, sizes, rules)}}};
  RuleBlock block{ranks};
  for (const std::int64_t bytes : sizes) {
    const Fitted* fit = selector.select(bytes).candidates.front().fit;
    // Open MPI ignores the whole file unless each block starts at 0 bytes.
    if (block.rules.empty() || block.rules.back().fit != fit)
      block.rules.push_back({block.rules.empty() ? 0 : bytes, fit});
  }
  return block;
}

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
  const auto told = [](const Slowdown& worst, std::string_view other) {
    return fmt::format("up to {:.2f} times as long as {} ({} ranks, {} bytes)", worst.factor, other, worst.ranks,
                       worst.bytes);
  };
  std::string note = fmt::format(
      "{} has one rule for all message sizes, as a threshold could make its ranks pick different algorithms. ",
      rules.collective->name);
  note += rules.against_best.factor > 1 ? "It takes " + told(rules.against_best, "the best algorithm")
                                        : "It is the best at every size";
  if (rules.against_default.factor > 1) note += ", and " + told(rules.against_default, "Open MPI's own choice");
  return note + ".";
}

bool needs_commutative_operation(const Method& method) {
  const std::string_view name = method.algorithm->name;
  if (method.collective->name == "allreduce") return name.ends_with("ring");
  return method.collective->name == "reduce" &&
         (name == "chain" || name == "pipeline" || name == "binary" || name == "binomial");
}

/// Each rank cuts the message by its own count of elements. A reduction's ranks must all give the same.
bool needs_equal_counts(const Method& method) {
  const std::string_view name = method.algorithm->name;
  if (method.collective->name == "gather") return name == "linear_sync" && method.segment_bytes > 0;
  return method.collective->name == "bcast" && name != "basic_linear" &&
         (method.segment_bytes > 0 || name == "split_binary_tree" || name.starts_with("scatter"));
}

bool some_rule(const CollectiveRules& rules, bool (*holds)(const Method&)) {
  return std::ranges::any_of(rules.blocks, [&](const RuleBlock& block) {
    return std::ranges::any_of(block.rules, [&](const Rule& rule) { return rule.fit && holds(rule.fit->method); });
  });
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

std::vector<CollectiveRules> make_rules(const Model& model, std::span<const std::int64_t> rank_counts) {
  std::vector<CollectiveRules> all;
  for (const Collective* collective : model.selectable()) {
    Counts counts =
        rank_counts.empty() ? measured_rank_counts(model, *collective) : Counts(rank_counts.begin(), rank_counts.end());
    // A block for 2 ranks may name `two_proc`, which fails on more.
    if (counts.contains(2)) counts.insert(3);
    const Counts sizes = grid(model, *collective, &Point::bytes);
    CollectiveRules& rules = all.emplace_back(CollectiveRules{collective});
    std::vector<RuleBlock>& blocks = rules.blocks;
    for (const std::int64_t ranks : counts) {
      RuleBlock block = block_for(model, ranks, sizes, rules);
      if (blocks.empty() || !same_rules(*collective, blocks.back(), block)) blocks.push_back(std::move(block));
    }
  }
  return all;
}

std::vector<std::string> rules_notes(std::span<const CollectiveRules> rules) {
  std::vector<std::string> notes = {
      "Run with: mpirun --mca coll_tuned_priority 100 --mca coll_tuned_use_dynamic_rules 1 "
      "--mca coll_tuned_dynamic_rules_filename FILE"};
  for (const CollectiveRules& one : rules) {
    const auto caution = [&](std::string_view need) {
      notes.push_back(fmt::format("The rules for {0} need {1}; for other programs, fit a model without {0}.",
                                  one.collective->name, need));
    };
    if (!one.collective->ranks_agree_on_size()) notes.push_back(single_rule_note(one));
    if (some_rule(one, needs_commutative_operation)) caution("commutative operations, as all of MPI's own are");
    if (some_rule(one, needs_equal_counts)) caution("the same count and datatype on every rank of a call");
  }
  return notes;
}

void write_rules(std::ostream& out, std::span<const CollectiveRules> rules) {
  out << "# Open MPI dynamic rules, written by `loadline collective rules`.\n";
  for (const std::string& note : rules_notes(rules)) out << "# " << note << '\n';
  out << "# A rule reads: from bytes, algorithm, fan-out, segment bytes.\n" << rules.size() << " # collectives\n";
  for (const CollectiveRules& one : rules) {
    const Collective* collective = one.collective;
    out << fmt::format("{} # {}{}\n{} # communicator sizes\n", collective->id, collective->name,
                       collective->rules_count_total ? ", by the bytes of all ranks together" : "", one.blocks.size());
    for (const RuleBlock& block : one.blocks) write_block(out, *collective, block);
  }
}

}  // namespace loadline::selection
