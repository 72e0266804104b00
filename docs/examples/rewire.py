"""Usage: rewire.py [PLOT]. Moves a network's cables where the channel prices point, and plots the gain."""
import itertools
import sys
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx

import loadline


def solve(graph: Any) -> loadline.Result:
    return loadline.throughput(graph, traffic="uniform", routing="optimal", gap=0.01)


def promising_swaps(graph: Any, result: loadline.Result) -> list[tuple[int, int, int, int]]:
    """Ways to replace the cables a-b and c-d by a-c and b-d, which keeps every router's ports, the best first.

    A cable is worth the cheapest price between its ends: what traffic pays to get across today.
    """
    price: dict[int, dict[int, float]] = dict(nx.all_pairs_dijkstra_path_length(result.to_networkx(), weight="price"))
    swaps = [(a, b, c, d) for (a, b), other in itertools.combinations(graph.edges, 2) for c, d in (other, other[::-1])
             if len({a, b, c, d}) == 4 and not graph.has_edge(a, c) and not graph.has_edge(b, d)]
    return sorted(swaps, key=lambda s: price[s[0]][s[1]] + price[s[2]][s[3]] - price[s[0]][s[2]] - price[s[1]][s[3]])


def swapped(graph: Any, a: int, b: int, c: int, d: int) -> Any:
    trial = graph.copy()
    trial.remove_edges_from([(a, b), (c, d)])
    trial.add_edges_from([(a, c), (b, d)])
    return trial


def main() -> None:
    graph = nx.circulant_graph(20, [1, 2])  # A ring in which each router also reaches the next but one.
    nx.set_node_attributes(graph, 4, "terminals")
    steps = [(graph, solve(graph))]
    for _ in range(15):
        graph, result = steps[-1]
        trials = [swapped(graph, *swap) for swap in promising_swaps(graph, result)[:4]]
        solved = [(trial, solve(trial)) for trial in trials if nx.is_connected(trial)]
        steps.append(max(solved, key=lambda step: float(step[1].throughput)))
    gains = [result.throughput for _, result in steps]
    print(f"throughput {gains[0]:.3f} -> {gains[-1]:.3f} in {len(steps) - 1} swaps")

    figure, (before, curve, after) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
    for axes, title, (network, _) in (before, "Before", steps[0]), (after, "After", steps[-1]):
        nx.draw_circular(network, ax=axes, node_size=60)
        axes.set(title=title, aspect="equal")
    curve.plot(gains, marker="o")
    curve.set(xlabel="swaps", ylabel="throughput (flits per cycle)", ylim=0, xticks=range(len(gains)))
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "rewire.png")


if __name__ == "__main__":
    main()
