#include <ostream>

#include "core/deadline.hpp"
#include "traffic/formats/readers.hpp"

namespace loadline::traffic {
namespace {

/// Calls `visit` with each pair once, by source and then destination, until `out` fails.
template <class Visit>
void for_each_pair(const Demand& demand, const std::ostream& out, const Visit& visit) {
  std::vector<Block> waiting(demand.blocks().begin(), demand.blocks().end());
  std::ranges::stable_sort(waiting, std::greater(), &Block::first_source);
  std::vector<Block> sending;
  std::vector<Rate> row;
  auto listed = demand.rates().begin();
  for (TerminalId source = 0; source < demand.terminals() && out; ++source) {
    check_stop();
    for (; !waiting.empty() && waiting.back().first_source == source; waiting.pop_back())
      sending.push_back(waiting.back());
    std::erase_if(sending, [&](const Block& block) { return source > block.senders().last(); });
    row.clear();
    for (; listed != demand.rates().end() && listed->source == source; ++listed) row.push_back(*listed);
    for (const Block& block : sending) {
      if (!block.senders().contains(source)) continue;
      for (TerminalId at = 0; at < block.destinations; ++at) row.push_back({source, block.receivers()[at], block.rate});
    }
    std::ranges::stable_sort(row, {}, &Rate::destination);
    for (auto next = row.begin(); next != row.end();) {
      Rate pair = *next;
      while (++next != row.end() && next->destination == pair.destination) pair.rate += next->rate;
      visit(pair);
    }
  }
}

}  // namespace

std::vector<std::string> written_traffic_formats() { return {"csv", "mtx"}; }

void print_traffic(const Demand& demand, std::ostream& out, std::string_view format) {
  constexpr double most_pairs = 25e6;  // At up to 36 bytes a row, they fit the largest file that can be read.
  auto listed = static_cast<double>(demand.rates().size());
  for (const Block& block : demand.blocks()) listed += static_cast<double>(block.sources) * block.destinations;
  if (listed > most_pairs)
    refuse("the matrix has {:.0f} pairs, past the limit of {:.0f} that are written; name the pattern itself instead",
           listed, most_pairs);
  if (traffic_format("‹format›", format) == "csv") {
    out << "src,dst,rate\n";
    return for_each_pair(demand, out, [&](const Rate& pair) {
      out << fmt::format("{},{},{}\n", pair.source, pair.destination, pair.rate);
    });
  }
  std::uint64_t pairs = 0;
  for_each_pair(demand, out, [&](const Rate&) { ++pairs; });
  out << fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", demand.terminals(), pairs);
  for_each_pair(demand, out, [&](const Rate& pair) {
    out << fmt::format("{} {} {}\n", pair.source + 1, pair.destination + 1, pair.rate);
  });
}

std::string traffic_format(const std::string& path, std::string_view format) {
  const std::string given(format.empty() ? R"(\.([^./]*)$)"_re.search(path)[1] : format);
  if ("|csv|txt"_re.match(given)) return "csv";
  if ("mtx|mm"_re.match(given)) return "mtx";
  refuse("{}: {}", path, unknown_name("format", given, written_traffic_formats()));
}

}  // namespace loadline::traffic
