#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/error.hpp"
#include "core/sorting.hpp"
#include "loadline/traffic.hpp"

namespace loadline {
namespace {

auto ends_of(const Rate& rate) { return std::pair(rate.source, rate.destination); }
auto ends_of(const Block& block) {
  return std::tuple(block.first_source, block.first_destination, block.sources, block.destinations, block.source_stride,
                    block.destination_stride);
}

void validate_entry(TerminalId terminals, const Block& block) {
  const auto fits = [&](TerminalRange range) {
    return range.first + (range.count - std::uint64_t{1}) * range.stride < terminals;
  };
  if (block.source_stride == 0 || block.destination_stride == 0) {
    refuse("traffic from terminal {} to {}: a stride is 0; give 1 or more", block.first_source,
           block.first_destination);
  }
  if (!fits(block.senders()) || !fits(block.receivers())) {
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

void Demand::Data::add_up(TerminalId terminals, double unit) {
  tidy(rates, unit);
  tidy(blocks, unit);
  sent.assign(terminals, 0);
  received.assign(terminals, 0);
  for (const Rate& rate : rates) {
    sent[rate.source] += rate.rate;
    received[rate.destination] += rate.rate;
  }
  for (const Block& block : blocks) {
    check_stop();
    for (TerminalId i = 0; i < block.sources; ++i) sent[block.senders()[i]] += block.rate * block.destinations;
    for (TerminalId i = 0; i < block.destinations; ++i) received[block.receivers()[i]] += block.rate * block.sources;
  }
}

Demand::Demand(TerminalId terminals, std::vector<Rate> rates, std::vector<Block> blocks,
               std::vector<std::string> notes) {
  std::erase_if(blocks, [](const Block& block) { return block.sources == 0 || block.destinations == 0; });
  double largest = 0;
  for (const Rate& rate : rates) {
    validate_entry(terminals, {rate.source, 1, rate.destination, 1, rate.rate});
    largest = std::max(largest, rate.rate);
  }
  for (const Block& block : blocks) {
    validate_entry(terminals, block);
    largest = std::max(largest, block.rate);
  }
  if (largest == 0) refuse("the traffic is all zeros; give at least one positive rate");
  Data data{std::move(rates), std::move(blocks), std::move(notes)};
  // In units of the largest entry, no sum can overflow.
  data.add_up(terminals, largest);

  const double busiest = std::ranges::max(data.sent);
  tidy(data.rates, busiest);
  tidy(data.blocks, busiest);
  for (double& sum : data.sent) sum /= busiest;
  for (double& sum : data.received) sum /= busiest;
  data.total = std::accumulate(data.sent.begin(), data.sent.end(), 0.0);
  data_ = std::make_shared<Data>(std::move(data));
}

Demand Demand::restated(TerminalId ports, std::vector<Rate> rates, std::vector<Block> blocks) const {
  for (const Rate& rate : rates) validate_entry(ports, {rate.source, 1, rate.destination, 1, rate.rate});
  for (const Block& block : blocks) validate_entry(ports, block);
  Data data{.rates = std::move(rates), .blocks = std::move(blocks), .notes = data_->notes, .total = total()};
  data.add_up(ports, 1);
  Demand between_ports = *this;
  between_ports.data_ = std::make_shared<Data>(std::move(data));
  return between_ports;
}

}  // namespace loadline
