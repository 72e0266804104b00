#include "collective/schedule/options.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/tables/table.hpp"
#include "core/text.hpp"
#include "topology/hosts.hpp"

namespace loadline::collective {
namespace {

constexpr Choice<Operation> operations[] = {
    {"bcast", Operation::bcast},         {"reduce", Operation::reduce},     {"allreduce", Operation::allreduce},
    {"allgather", Operation::allgather}, {"alltoall", Operation::alltoall}, {"barrier", Operation::barrier},
};

/// Each with the operations that it does.
constexpr Choice<Algorithm> algorithms[] = {
    {"linear", Algorithm::linear, "bcast reduce allreduce allgather alltoall barrier"},
    {"chain", Algorithm::chain, "bcast reduce allreduce barrier"},
    {"pipeline", Algorithm::pipeline, "bcast reduce allreduce"},
    {"binary", Algorithm::binary, "bcast reduce allreduce barrier"},
    {"split-binary", Algorithm::split_binary, "bcast"},
    {"binomial", Algorithm::binomial, "bcast reduce allreduce barrier"},
    {"tree", Algorithm::tree, "bcast reduce allreduce barrier"},
    {"recursive-doubling", Algorithm::recursive_doubling, "allreduce allgather barrier"},
    {"rabenseifner", Algorithm::rabenseifner, "reduce allreduce"},
    {"ring", Algorithm::ring, "allreduce allgather"},
    {"bruck", Algorithm::bruck, "allgather alltoall barrier"},
    {"pairwise", Algorithm::pairwise, "allgather alltoall"},
    {"rings", Algorithm::rings, "bcast reduce allreduce allgather"},
};

/// Open MPI's names and other usual ones, as `normalised` leaves them.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"broadcast", "bcast"},     {"basiclinear", "linear"},          {"binarytree", "binary"},
    {"dissemination", "bruck"}, {"splitbinarytree", "splitbinary"}, {"binomialtree", "binomial"},
};

std::string normalised(std::string_view name) {
  std::string letters = heading_key(name);
  for (const auto& [other, ours] : synonyms) {
    if (letters == other) return std::string(ours);
  }
  return letters;
}

template <class Value, std::size_t N>
Value named(const Choice<Value> (&choices)[N], const char* kind, std::string_view name, const std::string& place) {
  for (const auto& choice : choices) {
    if (normalised(choice.name) == normalised(name)) return choice.value;
  }
  refuse("{}: {}", place, unknown_name(kind, name, names_of(choices)));
}

std::vector<Algorithm> algorithms_from(const Settings& settings, Operation operation, bool has_nodes) {
  const std::string text = settings.text("algorithm");
  std::vector<Algorithm> chosen;
  if (normalised(text) == "all") {
    chosen = algorithms_for(operation);
    if (!has_nodes) std::erase(chosen, Algorithm::rings);  // It would repeat `ring` or `pipeline`.
    return chosen;
  }
  for (const std::string_view name : split(text, ',')) {
    const Algorithm algorithm = named(algorithms, "algorithm", name, settings.place("algorithm"));
    require_offered(operation, algorithm);
    if (std::ranges::find(chosen, algorithm) == chosen.end()) chosen.push_back(algorithm);
  }
  return chosen;
}

Rank ranks_from(const Settings& settings, const Topology& topology) {
  const std::size_t terminals = topology.terminals().size();
  if (!settings.given("ranks")) return terminals;
  const Rank ranks = settings.integer("ranks", 1, ~Rank{0});
  if (ranks > terminals) {
    refuse("{}: {} ranks are more than the {} terminals of {}; give at most {}, or use a network with more terminals",
           settings.place("ranks"), ranks, terminals, topology.parts().name, terminals);
  }
  return ranks;
}

/// Where `tree` is among the algorithms, the degrees are its alone.
std::vector<Call> variants_from(const Settings& settings, Call call, bool has_nodes) {
  const std::vector<Algorithm> chosen = algorithms_from(settings, call.operation, has_nodes);
  const bool has_tree = std::ranges::count(chosen, Algorithm::tree) > 0;
  std::vector<std::uint64_t> degrees{0};
  if (settings.given("degree")) {
    degrees = settings.sizes("degree", 1, ~Rank{0});
    if (std::ranges::none_of(chosen, takes_degree)) {
      refuse("{} applies only to the algorithms tree, chain and pipeline; leave it out", settings.place("degree"));
    }
  }
  std::vector<Call> variants;
  for (const Algorithm algorithm : chosen) {
    const bool sweeps = has_tree ? algorithm == Algorithm::tree : takes_degree(algorithm);
    call.algorithm = algorithm;
    for (const std::uint64_t degree : sweeps ? degrees : std::vector<std::uint64_t>{0}) {
      call.degree = degree;
      variants.push_back(call);
    }
  }
  return variants;
}

}  // namespace

std::string operation_name(Operation operation) { return name_of(operations, operation); }
std::string algorithm_name(Algorithm algorithm) { return name_of(algorithms, algorithm); }

std::vector<Algorithm> algorithms_for(Operation operation) {
  std::vector<Algorithm> offered;
  for (const auto& [name, algorithm, its_operations] : algorithms) {
    if (std::ranges::count(split(its_operations, ' '), operation_name(operation)) > 0) offered.push_back(algorithm);
  }
  return offered;
}

std::string algorithm_label(const Call& call) {
  const std::string name = algorithm_name(call.algorithm);
  return call.algorithm == Algorithm::tree || call.degree > 1 ? fmt::format("{}, degree {}", name, call.degree) : name;
}

std::vector<Parameter> call_parameters(const std::string& operation, const std::string& algorithm,
                                       const std::string& bytes) {
  return {
      {"op", "NAME", joined(names_of(operations)), operation},
      {"algorithm", "NAME", joined(names_of(algorithms)), algorithm},
      {"bytes", "BYTES", "the vector's size, or one block's for allgather and alltoall, such as 8, 4K or 1M", bytes},
      {"degree", "N",
       fmt::format("the children of each node of tree (default: {}), or the number of chains of chain and pipeline",
                   default_tree_degree)},
      {"segment-bytes", "BYTES",
       fmt::format("the most in one message (default: no limit, but {} for pipeline)", default_pipeline_segment)},
      {"ranks", "N", "how many take part, one on a terminal (default: every terminal)"},
      {"group-size", "N", "run it at once in every group of so many ranks (default: the ranks over the stride)"},
      {"group-stride", "N", "the distance between the ranks of a group", "1"},
  };
}

std::vector<Call> calls_from(const Settings& settings, const Topology& topology) {
  Call call{.operation = named(operations, "operation", settings.text("op"), settings.place("op")),
            .ranks = ranks_from(settings, topology)};
  if (settings.given("segment-bytes")) {
    call.segment_bytes = settings.integer("segment-bytes", 0, most_bytes);
  }
  if (settings.given("group-size")) call.group_size = settings.integer("group-size", 1, call.ranks);
  call.group_stride = settings.integer("group-stride", 1, call.ranks);
  const std::vector<Call> variants = variants_from(settings, call, !topology.parts().nodes.empty());
  std::vector<std::uint64_t> sizes{0};
  if (call.operation != Operation::barrier || settings.given("bytes")) {
    sizes = settings.sizes("bytes", 0, most_bytes);
  }
  if (call.operation == Operation::barrier) sizes = {0};
  std::vector<Call> calls;
  for (const std::uint64_t bytes : sizes) {
    for (const Call& variant : variants) calls.emplace_back(variant).bytes = bytes;
  }
  return calls;
}

Call call_from(const Settings& settings, const Topology& topology) {
  const std::vector<Call> calls = calls_from(settings, topology);
  if (calls.size() > 1) {
    refuse("{}, {} and {} name {} cases; give one value of each", settings.place("algorithm"), settings.place("bytes"),
           settings.place("degree"), calls.size());
  }
  return calls.front();
}

std::vector<Location> locations_of(const Topology& topology, std::span<const TerminalId> hosts) {
  if (topology.parts().nodes.empty()) return {};
  const topology::HostPorts ports(topology.parts());
  std::vector<Location> locations;
  for (const TerminalId host : hosts) {
    const bool is_alone = ports.node(host) == no_node;
    locations.push_back(is_alone ? Location{ports.nodes() + host} : Location{ports.node(host), ports.position(host)});
  }
  return locations;
}

}  // namespace loadline::collective
