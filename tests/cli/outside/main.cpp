#include <boost/graph/adjacency_list.hpp>
#include <iostream>
#include <loadline/graph.hpp>
#include <loadline/throughput.hpp>

int main() {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> ring;
  std::vector<loadline::Rate> matrix;
  for (unsigned router = 0; router < 8; ++router) {
    add_edge(router, (router + 1) % 8, ring);
    matrix.push_back({.source = router, .destination = (router + 3) % 8, .rate = 1});
  }
  const loadline::Topology network = loadline::topology_from(ring);
  const loadline::Demand traffic(8, matrix);
  for (const auto& routing : {loadline::Routing::min, loadline::Routing::optimal}) {
    std::cout << loadline::solve_throughput(network, traffic, {.routing = routing, .gap = 0}).throughput << '\n';
  }
}
