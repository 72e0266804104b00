#include <algorithm>
#include <ostream>

#include "core/deadline.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "traffic/formats/formats.hpp"

namespace loadline::traffic {
namespace {

/// At up to 36 bytes a row, this many stay within the largest file that can be read.
constexpr double most_written_pairs = 25e6;

void require_writable(const Demand& demand) {
  auto pairs = static_cast<double>(demand.rates().size());
  for (const Block& block : demand.blocks()) pairs += static_cast<double>(block.sources) * block.destinations;
  if (pairs > most_written_pairs) {
    refuse("the matrix has {:.0f} pairs, past the limit of {:.0f} that are written; name the pattern itself instead",
           pairs, most_written_pairs);
  }
}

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

std::string checked_format(std::string_view format, std::string_view place) {
  std::string lower = lower_case(format);
  const auto known = written_traffic_formats();
  if (std::ranges::find(known, lower) == known.end()) refuse("{}: {}", place, unknown_name("format", format, known));
  return lower;
}

}  // namespace

std::vector<std::string> written_traffic_formats() { return {"csv", "mtx"}; }

void print_traffic(const Demand& demand, std::ostream& out, std::string_view format) {
  require_writable(demand);
  if (checked_format(format, "‹format›") == "csv") {
    out << "src,dst,rate\n";
    for_each_pair(demand, out, [&](const Rate& pair) {
      out << fmt::format("{},{},{}\n", pair.source, pair.destination, pair.rate);
    });
    return;
  }
  std::uint64_t pairs = 0;
  for_each_pair(demand, out, [&](const Rate&) { ++pairs; });
  out << fmt::format("%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", demand.terminals(), pairs);
  for_each_pair(demand, out, [&](const Rate& pair) {
    out << fmt::format("{} {} {}\n", pair.source + 1, pair.destination + 1, pair.rate);
  });
}

std::string traffic_format(const std::string& path, std::string_view format) {
  const std::string name = lower_case(path.substr(path.rfind('/') + 1));
  const std::string extension = name.find('.') == name.npos ? "csv" : name.substr(name.rfind('.') + 1);
  return checked_format(!format.empty()      ? format
                        : extension == "mm"  ? "mtx"
                        : extension == "txt" ? "csv"
                                             : std::string_view(extension),
                        path);
}

}  // namespace loadline::traffic
