#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/error.hpp"
#include "core/sorting.hpp"
#include "loadline/traffic.hpp"

namespace loadline {
namespace {

auto ends_of(const Rate& rate) { return std::pair(rate.source, rate.destination); }
auto ends_of(const Block& block) {
  return std::tuple(block.first_source, block.first_destination, block.sources, block.destinations);
}

void validate_entry(TerminalId terminals, const Block& block) {
  const auto fits = [&](std::uint64_t first, std::uint64_t count) { return first + count <= terminals; };
  if (!fits(block.first_source, block.sources) || !fits(block.first_destination, block.destinations)) {
    refuse("traffic from terminal {} to {}: it reaches past the last terminal; number the {} terminals from 0",
           block.first_source, block.first_destination, terminals);
  }
  if (!std::isfinite(block.rate) || block.rate < 0) {
    refuse("traffic from terminal {} to {}: the rate is {}; give a finite number from 0 up", block.first_source,
           block.first_destination, block.rate);
  }
}

/// Divides by `unit`, sorts, adds up repeats and drops zeros.
template <class Entry>
void tidy(std::vector<Entry>& entries, double unit) {
  const auto ends = [](const Entry& entry) { return ends_of(entry); };
  stoppable_sort(entries, ends);
  std::size_t kept = 0;
  for (Entry entry : entries) {
    entry.rate /= unit;
    if (kept > 0 && ends(entries[kept - 1]) == ends(entry)) {
      entries[kept - 1].rate += entry.rate;
    } else if (entry.rate > 0) {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

Demand::Demand(TerminalId terminals, std::vector<Rate> rates, std::vector<Block> blocks, std::vector<std::string> notes)
    : rates_(std::move(rates)),
      blocks_(std::move(blocks)),
      sent_(terminals),
      received_(terminals),
      notes_(std::move(notes)) {
  std::erase_if(blocks_, [](const Block& block) { return block.sources == 0 || block.destinations == 0; });
  double largest = 0;
  for (const Rate& rate : rates_) {
    validate_entry(terminals, {rate.source, 1, rate.destination, 1, rate.rate});
    largest = std::max(largest, rate.rate);
  }
  for (const Block& block : blocks_) {
    validate_entry(terminals, block);
    largest = std::max(largest, block.rate);
  }
  if (largest == 0) refuse("the traffic is all zeros; give at least one positive rate");
  // In units of the largest entry, no sum can overflow.
  tidy(rates_, largest);
  tidy(blocks_, largest);

  for (const Rate& rate : rates_) {
    sent_[rate.source] += rate.rate;
    received_[rate.destination] += rate.rate;
  }
  for (const Block& block : blocks_) {
    check_stop();
    for (TerminalId i = 0; i < block.sources; ++i) sent_[block.first_source + i] += block.rate * block.destinations;
    for (TerminalId i = 0; i < block.destinations; ++i) {
      received_[block.first_destination + i] += block.rate * block.sources;
    }
  }
  const double busiest = std::ranges::max(sent_);
  tidy(rates_, busiest);
  tidy(blocks_, busiest);
  for (double& total : sent_) total /= busiest;
  for (double& total : received_) total /= busiest;
}

}  // namespace loadline
