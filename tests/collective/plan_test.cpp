#include "collective/plan/plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "collective/plan/exchange.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "support/optional.hpp"
#include "support/support.hpp"

using namespace loadline;
using namespace loadline::collective;

namespace {

Job shuffled_job(const std::string& spec, Rank ranks, std::uint64_t seed) {
  Job job(make_topology(spec), {});
  job.terminals.resize(job.topology.terminals().size());
  std::iota(job.terminals.begin(), job.terminals.end(), 0);
  Random(seed).shuffle(job.terminals);
  job.terminals.resize(ranks);
  return job;
}

Call allreduce(const Job& job, Algorithm algorithm = Algorithm::recursive_doubling) {
  return {Operation::allreduce, algorithm, static_cast<Rank>(job.terminals.size()), 1 << 20};
}

bool joins_its_pairs(const Job& job, const Plan& plan, const FixedRoutes& routes) {
  return std::ranges::all_of(plan.pairs, [&](Pair pair) {
    RouterId router = job.router(pair.source);
    for (const ChannelId channel : plan.path(routes, pair)) {
      if (job.topology.channels()[channel].from != router) return false;
      router = job.topology.channels()[channel].to;
    }
    return router == job.router(pair.destination);
  });
}

/// Counted afresh from the paths.
int most_flows_on_a_channel(const Job& job, const Plan& plan, const FixedRoutes& routes) {
  const Schedule schedule(plan.call);
  std::vector<Message> messages;
  int most = 0;
  for (const Schedule::Run& run : schedule.runs()) {
    schedule.step(run.first, messages);
    std::map<ChannelId, int> flows;
    for (const Message& message : messages) {
      for (const ChannelId id : plan.path(routes, {job.terminals[message.source], job.terminals[message.destination]}))
        most = std::max(most, ++flows[id]);
    }
  }
  return most;
}

/// The switches of an export, as Open vSwitch reads their rules and ports.csv wires them.
class Switches {
 public:
  Switches(const std::string& folder, RouterId count) : rules_(count) {
    for (RouterId id = 0; id < count; ++id) {
      const test::Ran parsed =
          test::shell("ovs-ofctl parse-flows " + folder + "/switch-" + std::to_string(id) + ".flows");
      INFO(parsed.err);
      REQUIRE(parsed.exit == 0);
      for (const std::string_view line : split(parsed.out, '\n')) {
        const auto match = line.find("ADD ");
        const auto action = line.find(" actions=output:");
        if (match == line.npos) continue;
        rules_[id][std::string(line.substr(match + 4, action - match - 4))] = line.substr(action + 16);
      }
    }
    const std::string ports = read_file(folder + "/ports.csv");
    for (const std::string_view line : split(trimmed(ports), '\n')) {
      const auto cells = split(trimmed(line), ',');
      ports_[std::string(cells[0]) + ":" + std::string(cells[2])] = {cells.begin(), cells.end()};
    }
  }

  /// The names of the channels that a packet crosses, and then the address of the terminal that gets it.
  std::vector<std::string> follow(RouterId first, const std::string& source, const std::string& destination) const {
    const std::string by_pair = "priority=200,ip,nw_src=" + source + ",nw_dst=" + destination;
    std::vector<std::string> trail;
    for (std::string at = std::to_string(first); trail.size() <= rules_.size();) {
      const auto& rules = rules_[std::stoi(at)];
      const auto& port =
          ports_.at(at + ":" + rules.at(rules.contains(by_pair) ? by_pair : "priority=100,ip,nw_dst=" + destination));
      trail.push_back(port[4] + port[6]);
      at = port[5];
      if (at.empty()) break;
    }
    return trail;
  }

 private:
  std::vector<std::map<std::string, std::string>> rules_;
  std::map<std::string, std::vector<std::string>> ports_;
};

}  // namespace

TEST_CASE("planned routes reach the bound on a full fat-tree, wherever the ranks are") {
  const std::pair<const char*, Rank> trees[] = {{"fattree:k=2,n=5", 32},
                                                {"fattree:k=3,n=3", 27},
                                                {"fattree:k=4,n=3", 50},
                                                {"fattree:k=8,n=3", 512},
                                                {"leafspine:leaves=8,spines=2,p=4,links=2", 32}};
  std::uint64_t seed = 0;
  for (const auto& [spec, ranks] : trees) {
    for (const Algorithm algorithm : {Algorithm::recursive_doubling, Algorithm::rabenseifner, Algorithm::ring}) {
      const std::string name = std::string(spec) + ", seed " + std::to_string(++seed);
      INFO(name);
      const Job job = shuffled_job(spec, ranks, seed);
      const Plan plan = plan_routes(job, allreduce(job, algorithm), {});
      CHECK(joins_its_pairs(job, plan, plan.planned()));
      CHECK(most_flows_on_a_channel(job, plan, plan.planned()) == 1);
      CHECK(most_flows_on_a_channel(job, plan, plan.routes.front()) == plan.routes.front().max_link_flows);
      CHECK(plan.planned().seconds / plan.bound_seconds == doctest::Approx(1).epsilon(1e-9));
    }
  }
}

TEST_CASE("planned routes lie between the bound and every other way, on any network") {
  for (const char* spec : {"leafspine:leaves=4,spines=2,p=7", "clos:radix=6,terminals=40,taper=2", "torus:5x5",
                           "dragonfly:p=2,a=4,h=1", "slimfly:q=3,p=2"}) {
    for (const Rank ranks : {8, 13, 24}) {
      INFO(std::string(spec), ", ranks ", ranks);
      const Job job = shuffled_job(spec, ranks, ranks);
      const Plan plan = plan_routes(job, allreduce(job), {{.routing = {.gap = 0.01}}});
      REQUIRE(plan.routes.size() == 4);
      for (const FixedRoutes& routes : plan.routes) {
        CHECK(joins_its_pairs(job, plan, routes));
        CHECK(plan.planned().seconds <= routes.seconds);
      }
      CHECK(plan.bound_seconds <= plan.planned().seconds * (1 + 1e-9));
    }
  }
}

TEST_CASE("the bound splits a leaf's seven flows over its two uplinks, and a plan cannot") {
  const test::Ran ran = test::run(
      "collective plan leafspine:leaves=2,spines=2,p=7 --op alltoall --algorithm pairwise --bytes 1000 --gap 0 "
      "--bandwidth-gbps 8 --hop-latency-ns 0 --overhead-ns 0 --json");
  // A shift by d takes min(d, 14 - d) flows off each leaf.
  CHECK(ran.number("bound_seconds") * 1e6 == doctest::Approx(2 * (1 + 1 + 1.5 + 2 + 2.5 + 3) + 3.5));
  CHECK(ran.number("seconds") * 1e6 == doctest::Approx(2 * (1 + 1 + 2 + 2 + 3 + 3) + 4));
  CHECK(ran.text("reaches_bound") == "false");
}

TEST_CASE("static routes are d-mod-k, which suits ranks in order") {
  for (const char* spec : {"fattree:k=4,n=3", "leafspine:leaves=8,spines=2,p=4,links=2"}) {
    const test::Ran ran = test::run(std::string("collective plan --json ") + spec);
    CHECK(ran.number("routes/0/max_link_flows") == 1);
    CHECK(ran.number("routes/1/max_link_flows") > 1);
  }
}

TEST_CASE("the greedy method avoids the channels that earlier steps reserved") {
  const Job wide{make_topology("leafspine:leaves=3,spines=2,p=1"), {0, 1, 2}};
  const Exchange exchange(wide, Schedule({Operation::bcast, Algorithm::binomial, 3, 8}));
  const std::vector<routing::Path> paths = *greedy_paths(wide, exchange, Deadline({}));
  CHECK(paths[0].front() != paths[1].front());
}

TEST_CASE("each greedy path is a cheapest one, by Bellman and Ford") {
  for (const char* spec : {"torus:5x4,directed=true", "jellyfish:routers=30,degree=4,p=1", "torus:2x2x5"}) {
    const Job job = shuffled_job(spec, 20, 3);
    const Exchange exchange(job, Schedule({Operation::alltoall, Algorithm::pairwise, 20, 8}));
    const std::vector<routing::Path> paths = *greedy_paths(job, exchange, Deadline({}));
    const auto channels = job.topology.channels();
    std::vector<int> costs(channels.size(), 1);
    for (const std::uint32_t index : exchange.by_appearance) {
      std::vector<int> distances(job.topology.routers(), 1 << 30);
      distances[job.router(exchange.pairs[index].source)] = 0;
      for (std::size_t turn = 0; turn < distances.size() * channels.size(); ++turn) {
        const Channel& channel = channels[turn % channels.size()];
        distances[channel.to] =
            std::min(distances[channel.to], distances[channel.from] + costs[turn % channels.size()]);
      }
      int cost = 0;
      for (const ChannelId channel : paths[index]) cost += costs[channel]++;
      CHECK(cost == distances[job.router(exchange.pairs[index].destination)]);
    }
  }
}

TEST_CASE("a large plan's bound needs no LP") {
  // On some router, all 198 ranks send to other routers over its 99 links, in each of 19,799 steps.
  const test::Ran ran = test::run(
      "collective plan hyperx:100,p=198 --op allgather --algorithm ring --placement random --bytes 1000 --json "
      "--bandwidth-gbps 8 --hop-latency-ns 0 --overhead-ns 0");
  CHECK(test::contains(ran.out, "only counts hops"));
  CHECK(ran.number("bound_seconds") * 1e6 == doctest::Approx(198.0 / 99 * 19799));
}

TEST_CASE("the replay on planned routes takes the planned time") {
  const test::Ran ran = test::run("collective plan fattree:k=4,n=2 --placement random --bytes 32K --simulate --json");
  CHECK(ran.number("routes/3/simulated_seconds") / ran.number("seconds") == doctest::Approx(1).epsilon(0.05));
  CHECK(ran.number("routes/0/simulated_seconds") > 1.2 * ran.number("routes/3/simulated_seconds"));
}

TEST_CASE("Open vSwitch accepts the rules, and they take every packet along its planned path" *
          doctest::skip(!test::has_program("ovs-ofctl"))) {
  for (const char* spec :
       {"leafspine:leaves=4,spines=2,p=7", "fattree:k=2,n=3", "leafspine:leaves=4,spines=1,p=2,links=2"}) {
    const test::Scratch scratch;
    const Job job = shuffled_job(spec, 8, 5);
    std::string placement;
    for (const TerminalId terminal : job.terminals) placement += std::to_string(terminal) + "\n";
    const test::Ran ran =
        test::run(std::string("collective plan ") + spec + " --ranks 8 --first-address 10.1.0.250 --out " +
                  scratch.path("rules") + " --placement " + scratch.write("hosts.txt", placement));
    INFO(ran.err);
    REQUIRE(ran.exit == 0);
    const Switches switches(scratch.path("rules"), job.topology.routers());
    const Plan plan = plan_routes(job, allreduce(job), {});
    const auto address = [&](TerminalId terminal) {
      const TerminalId host = 250 + terminal;
      return "10.1." + std::to_string(host / 256) + "." + std::to_string(host % 256);
    };
    for (Rank index = 0; index < 64; ++index) {
      const Pair pair{job.terminals[index / 8], job.terminals[index % 8]};
      const auto trail = switches.follow(job.router(pair.source), address(pair.source), address(pair.destination));
      CHECK(trail.back() == address(pair.destination));
      if (!std::ranges::binary_search(plan.pairs, pair)) continue;
      std::vector<std::string> planned;
      for (const ChannelId channel : plan.path(plan.planned(), pair))
        planned.push_back(job.topology.channel_name(channel));
      planned.push_back(address(pair.destination));
      CHECK(trail == planned);
    }
  }
}

TEST_CASE("the rules keep to format 1") {
  const test::Scratch scratch;
  REQUIRE(test::run("collective plan mesh:2 --out " + scratch.path("rules")).exit == 0);
  CHECK(read_file(scratch.path("rules/switch-0.flows")) ==
        "# Loadline routes, format 1, for switch 0. ports.csv says where each port leads.\n"
        "priority=200,ip,nw_src=10.0.0.1,nw_dst=10.0.0.2,actions=output:2\n"
        "priority=100,ip,nw_dst=10.0.0.1,actions=output:1\n"
        "priority=100,arp,arp_tpa=10.0.0.1,actions=output:1\n"
        "priority=100,ip,nw_dst=10.0.0.2,actions=output:2\n"
        "priority=100,arp,arp_tpa=10.0.0.2,actions=output:2\n");
  CHECK(read_file(scratch.path("rules/ports.csv")) ==
        "switch,switch_name,port,terminal,address,next_switch,channel\n"
        "0,0,1,0,10.0.0.1,,\n0,0,2,,,1,0->1\n1,1,1,1,10.0.0.2,,\n1,1,2,,,0,1->0\n");
}

TEST_CASE("a plan that is stopped or refused says so") {
  const test::Ran stopped = test::run("collective plan fattree:k=4,n=2 --placement random --time-limit 0 --json");
  CHECK(stopped.exit == 3);
  CHECK(stopped.number("bound_seconds") <= stopped.number("seconds"));
  const test::Scratch scratch;
  const std::string plan = "collective plan fattree:k=2,n=2 ";
  CHECK(test::contains(test::run(plan + "--first-address 10.0.0 --out " + scratch.path("rules")).err, "IPv4"));
  CHECK(test::contains(test::run(plan + "--out " + scratch.write("file", "")).err, "folder cannot be made"));
  CHECK(test::contains(test::run(plan + "--bytes 8,16").err, "one value of each"));
}
