#include <fmt/core.h>

#include <map>
#include <set>

#include "collective/schedule/schedule.hpp"
#include "core/random.hpp"
#include "support/support.hpp"

using namespace loadline;
using namespace loadline::collective;

TEST_CASE("each ring visits every rank, stays on a rail between nodes, and has its own port in every node") {
  for (Rank size = 1; size <= 8; ++size) {
    for (Rank nodes = 2; nodes <= 7; ++nodes) {
      INFO(nodes, " nodes of ", size);
      const Rank ranks = nodes * size;
      std::vector<Location> locations;
      for (Rank rank = 0; rank < ranks; ++rank) locations.push_back({rank / size, rank % size});
      Random(ranks).shuffle(locations);
      const Schedule schedule({Operation::allreduce, Algorithm::rings, ranks, 1000ULL * ranks * size}, locations);
      CHECK(schedule.steps() == 2 * (ranks - 1));
      std::vector<Message> messages;
      schedule.step(0, messages);
      REQUIRE(messages.size() == ranks * size);
      std::multiset<Rank> leaving, entering;
      std::vector<std::set<Rank>> senders(size);
      Rank rail_changes = 0;
      for (std::size_t index = 0; index < messages.size(); ++index) {
        const Message& message = messages[index];
        CHECK(message.bytes == 1000);
        CHECK(message.destination == messages[(index + size) % messages.size()].source);
        senders[index % size].insert(message.source);
        if (locations[message.source].node == locations[message.destination].node) continue;
        leaving.insert(message.source);
        entering.insert(message.destination);
        rail_changes += locations[message.source].position != locations[message.destination].position;
      }
      for (const std::set<Rank>& ring : senders) CHECK(ring.size() == ranks);
      for (Rank rank = 0; rank < ranks; ++rank) CHECK((leaving.count(rank) == 1 && entering.count(rank) == 1));
      // A ring changes position in every node, which two positions cannot do an odd number of times.
      CHECK(rail_changes == (size == 2 && nodes % 2 == 1 ? size : 0));
    }
  }
}
