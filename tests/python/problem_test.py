"""A problem that is changed and solved again gives what a new command gives."""
import networkx as nx
import numpy as np
import pytest

import loadline


def test_changes_give_the_answers_of_the_changed_network() -> None:
    spec = "dragonfly:p=2,a=4,h=2"
    problem = loadline.ThroughputProblem(spec, "permutation", model=3, gap=0, seed=2)
    intact = problem.solve()
    cold = loadline.throughput(spec, traffic="permutation", model=3, gap=0, seed=2)
    assert intact.throughput == pytest.approx(cold.throughput)
    assert intact.loads[intact.bottlenecks] == pytest.approx(1)
    assert problem.bound(intact.prices) == pytest.approx(intact.upper_bound)

    problem.fail((0, 1))
    damaged = problem.solve()
    cold = loadline.throughput(spec + ",remove-links=0-1", traffic="permutation", model=3, gap=0, seed=2)
    assert damaged.throughput == pytest.approx(cold.throughput)
    assert damaged.loads[problem.network.channels.index((1, 0))] == 0
    assert problem.present_network().channels == cold.network.channels

    wider = problem.copy()
    wider.restore()
    for channel in range(len(wider.network.channels)):
        wider.set_capacity(channel, 1.25 * wider.capacity(channel))
    assert wider.solve().fabric_throughput == pytest.approx(1.25 * intact.throughput)
    assert problem.solve().throughput == pytest.approx(damaged.throughput)


def test_graphs_matrices_thresholds_and_failed_routers() -> None:
    ring = nx.relabel_nodes(nx.cycle_graph(8), dict(enumerate("abcdefgh")))
    problem = loadline.ThroughputProblem(ring, np.roll(np.eye(8), 3, axis=1), routing="optimal", fabric_only=True)
    assert problem.solve(stop_if_above=0.4).termination == "threshold"
    assert problem.solve(gap=0).throughput == pytest.approx(1 / 3 + 1 / 5)
    problem.fail_router("c")
    with pytest.raises(loadline.InputError, match="not connected"):
        problem.solve()
    problem.set_traffic("shift:by=1,cut-off=drop")
    assert problem.solve().throughput == pytest.approx(1)
    for channel in (("a", "e"), -1, "a"):
        with pytest.raises(loadline.InputError, match="is no channel"):
            problem.fail(channel)  # type: ignore[arg-type]
    with pytest.raises(loadline.InputError, match="model"):
        loadline.ThroughputProblem(ring, model=9)
