"""NetworkX, NumPy, SciPy, pandas and notebooks, against closed forms."""
import base64
import random
import re
import xml.dom.minidom
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas
import pytest
import scipy.sparse

import loadline


def fabric(topology: Any, **keywords: Any) -> float:
    return float(loadline.throughput(topology, gap=0, **keywords).fabric_throughput)


def one_flow(side: int, source: int, destination: int) -> Any:
    matrix = np.zeros((side, side))
    matrix[source, destination] = 1
    return matrix


def shuffled_path() -> Any:
    """0 - 1 - 2 with the capacities 2 and 5, and the nodes in the order 2, 0, 1."""
    graph = nx.Graph()
    graph.add_nodes_from([2, 0, 1])
    graph.add_edges_from([(0, 1, {"capacity": 2}), (1, 2, {"capacity": 5})])
    return graph


@pytest.mark.parametrize("routing", ["min", "ugal", "optimal"])
def test_nodes_added_out_of_order_give_the_answer_of_the_relabelled_twin(routing: str) -> None:
    chance = random.Random(1)
    ordered = nx.Graph()
    ordered.add_nodes_from(range(10))
    ordered.add_edges_from((a, b, {"capacity": chance.randint(1, 4)}) for a, b in nx.petersen_graph().edges)
    order = chance.sample(range(10), 10)
    shuffled = nx.Graph()
    shuffled.add_nodes_from(order)
    shuffled.add_edges_from(chance.sample(list(ordered.edges(data=True)), 15))
    matrix = np.random.default_rng(1).random((10, 10)) ** 4
    expected = pytest.approx(fabric(ordered, traffic=matrix, routing=routing))
    for twin in shuffled, nx.convert_node_labels_to_integers(shuffled), nx.relabel_nodes(shuffled, lambda n: (n, "x")):
        assert fabric(twin, traffic=matrix[np.ix_(order, order)], routing=routing) == expected
    assert fabric(shuffled, traffic=matrix, routing=routing) != expected


def test_rows_follow_the_nodes_in_every_form_of_matrix() -> None:
    graph, matrix = shuffled_path(), one_flow(3, 0, 2)  # From node 2 to node 1.
    labelled = pandas.DataFrame(one_flow(3, 2, 1), index=[0, 1, 2], columns=[0, 1, 2])
    for form in (matrix, matrix.tolist(), matrix.astype(bool), matrix.view(np.matrix), scipy.sparse.csr_matrix(matrix),
                 scipy.sparse.lil_array(matrix), pandas.DataFrame(one_flow(3, 2, 1)), labelled,
                 labelled.iloc[::-1], labelled.loc[[2], [1]]):
        assert fabric(graph, traffic=form, routing="min") == pytest.approx(5)


def test_commands_that_take_several_networks_or_patterns_take_graphs_and_matrices() -> None:
    graph, matrix = shuffled_path(), one_flow(3, 0, 2)
    rows = loadline.table(graph, traffic=[matrix, one_flow(3, 1, 2)], routing="min").results
    assert {row["traffic"]: row["fabric_throughput"] for row in rows} == pytest.approx({"matrix 1": 5, "matrix 2": 2})
    nx.set_edge_attributes(graph, {(0, 1): 0.2, (1, 2): 0.5}, "capacity")
    ranking = loadline.compare(graph, "mesh:3", traffic=matrix, routing="min")
    found = {row["topology"]: row["throughput"] for row in ranking.results}
    assert found == pytest.approx({"graph 1": 0.5, "mesh:3": 1})
    ring = nx.cycle_graph(6)
    damaged = loadline.compare(ring, "torus:6", traffic="shift:by=1", routing="min", remove_links="0-1").results
    assert [row["throughput"] for row in damaged] == pytest.approx([1, 1])
    assert damaged[0]["topology"] == "graph 1,remove-links=0-1"


def test_a_placement_is_a_list_of_terminals() -> None:
    # Both ranks of each pair cross the middle of the line, or neither does.
    def carried(placement: list[int]) -> Any:
        return fabric("mesh:4", traffic="all-to-all:size=2", routing="min", placement=placement)
    assert carried([0, 1, 2, 3]) == pytest.approx(2 * carried([0, 2, 1, 3]))
    with pytest.raises(loadline.InputError, match=re.escape("`placement`[2]")):
        carried([0, 1, 9, 3])


def test_a_demand_keeps_the_order_of_the_graph() -> None:
    graph, matrix = shuffled_path(), one_flow(3, 0, 2)
    demand = loadline.traffic(graph, traffic=matrix).demand
    assert (demand.to_numpy() == matrix).all() and (demand.to_scipy().toarray() == matrix).all()


def marked_graphs() -> list[Any]:
    """One for each kind of attribute."""
    shuffled = nx.Graph([(3, 0), (1, 2), (0, 1), (2, 3), (4, 2), (4, 0)])
    speeds, some, servers = nx.cycle_graph(5), nx.path_graph(4), nx.cycle_graph(["a", "b", "c"])
    nx.set_edge_attributes(speeds, {ends: f"{10 * (1 + at % 2)}Gbps" for at, ends in enumerate(speeds.edges)}, "Speed")
    nx.set_node_attributes(some, {0: 3, 3: 2}, "terminals")
    for host, routers in {"h1": "ab", "h2": "c", "h3": "bc", "h4": "a"}.items():
        servers.add_node(host, type="host")
        servers.add_edges_from((host, router, {"capacity": 2}) for router in routers)
    return [shuffled, speeds, some, servers]


@pytest.mark.parametrize("graph", marked_graphs())
def test_a_graph_gives_the_answers_of_its_graphml_file(graph: Any, tmp_path: Path) -> None:
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    forms = graph, tmp_path / "graph.graphml", loadline.Network(graph).to_networkx()
    for routing in "min", "static", "ecmp":
        results = [loadline.throughput(form, traffic="shift:by=2", routing=routing).to_dict() for form in forms]
        assert len({(one["throughput"], one["fabric_throughput"], one.get("gbps")) for one in results}) == 1


@pytest.mark.parametrize("spec, traffic", [
    ("dragonfly:p=2,a=4,h=2", "adversarial"), ("torus:4x3", "tornado"), ("fattree:k=2,n=3", "adversarial"),
    ("dragonfly:p=2,a=4,h=2,node=2,rails=true,gbps=400", "permutation"),
])
def test_to_networkx_keeps_what_decides_the_answer(spec: str, traffic: str) -> None:
    first, second = (loadline.throughput(form, traffic=traffic, routing="min").to_dict()
                     for form in (spec, loadline.Network(spec).to_networkx()))
    for key in "fabric_throughput", "minimal", "gbps":
        assert second.get(key) == pytest.approx(first.get(key))


def test_a_weight_is_a_capacity_only_if_the_user_says_so() -> None:
    pair = nx.Graph([(0, 1, {"weight": 3})])
    assert loadline.topology(pair).routers == 2
    with pytest.raises(loadline.InputError, match="capacity=weight"):
        loadline.throughput(pair)
    assert loadline.Network(pair, capacity="weight").capacities.tolist() == [3, 3]
    assert loadline.Network(pair, capacity="none").capacities.tolist() == [1, 1]


def test_a_job_may_be_a_matrix_over_its_own_ranks() -> None:
    line = nx.path_graph(4)
    nx.set_edge_attributes(line, {(0, 1): 0.25, (1, 2): 1, (2, 3): 0.5}, "capacity")
    jobs = loadline.rates(line, job=[one_flow(2, 0, 1), one_flow(2, 1, 0)], routing="min").jobs
    assert [job["throughput"] for job in jobs] == pytest.approx([0.25, 0.5], rel=0.01)


def test_directed_and_parallel_edges() -> None:
    assert fabric(nx.cycle_graph(5, nx.DiGraph), traffic=one_flow(5, 1, 0), routing="optimal") == pytest.approx(1)
    assert fabric(nx.cycle_graph(5), traffic=one_flow(5, 1, 0), routing="optimal") == pytest.approx(2)
    multi = nx.MultiGraph([("a", "b", "thick", {"capacity": 3}), ("a", "b", "thin", {}), ("a", "a", 0, {})])
    result = loadline.throughput(multi, traffic=one_flow(2, 0, 1), routing="optimal", gap=0)
    assert result.fabric_throughput == pytest.approx(4)
    assert result.to_networkx()["a"]["b"]["thick"]["capacity"] == 3
    assert "Left out 1 edge from a node to itself." in result.notes


def test_terminals_and_matrices_between_nodes() -> None:
    star = nx.star_graph(2)
    nx.set_node_attributes(star, {0: 0, 1: 4, 2: 2}, "terminals")
    assert loadline.Network(star).terminals == [1, 1, 1, 1, 2, 2]
    assert fabric(star, traffic=one_flow(3, 1, 2), routing="min") == pytest.approx(1 / 4)  # Four share one channel.
    assert fabric(star, traffic=one_flow(6, 0, 5), routing="min") == pytest.approx(1)
    with pytest.raises(loadline.InputError, match="traffic at 0, which has no terminal"):
        loadline.throughput(star, traffic=one_flow(3, 0, 1))


def test_any_hashable_node_serves_in_paths_and_flows() -> None:
    nodes = [1, "1", (0, 1), 'say "x"\n#2', frozenset()]
    ring = nx.cycle_graph(nodes)
    long_way = [nodes[0], *nodes[:0:-1]]
    result = loadline.throughput(ring, traffic=one_flow(5, 0, 1), routing="min", minimal=[long_way])
    used = {ends for ends, load in zip(result.network.channels, result.loads) if load}
    assert used == set(zip(long_way, long_way[1:]))
    weighted = {tuple(long_way): 1, tuple(nodes[:2]): 3}
    assert fabric(ring, traffic=one_flow(5, 0, 1), routing="min", minimal=weighted) == pytest.approx(4 / 3)
    both_ways = [[0, 1], [0, 3, 2, 1]]
    assert fabric("torus:4", traffic=one_flow(4, 0, 1), routing="min", minimal=both_ways) == pytest.approx(2)
    assert loadline.explain(ring, flow=(nodes[2], nodes[4]), show="flow").bundles


@pytest.mark.parametrize("keywords, words", [
    ({"topology": np.eye(3)}, "`topology` is a ndarray"),
    ({"topology": nx.Graph()}, "no routers"),
    ({"topology": nx.Graph([("a", "b", {"capacity": None})])}, "the capacity is 'None' on the link from 'a' to 'b'"),
    ({"topology": nx.Graph([("a", "b", {"capacity": np.inf})])}, "the capacity is 'inf'"),
    ({"traffic": np.ones((2, 3))}, "the shape (2, 3)"),
    ({"traffic": np.ones((4, 4))}, "4 rows; give one for each of the network's 3 nodes"),
    ({"traffic": -one_flow(3, 1, 2)}, "entry [1, 2] is -1.0"),
    ({"traffic": np.full((3, 3), np.nan)}, "entry [0, 0] is nan"),
    ({"traffic": np.zeros((3, 3))}, "all zeros"),
    ({"traffic": [[1, 2], [3]]}, "no matrix of real numbers"),
    ({"minimal": [[0, 1], [0, 7]]}, "`minimal`[1]: 7 is no node"),
    ({"minimal": [[0, 1], [0, 2]]}, "`minimal`[1]: router 0 has no channel"),
    ({"minimal": [0, 1]}, "give each path as a list"),
])
def test_bad_objects_are_named(keywords: dict[str, Any], words: str) -> None:
    with pytest.raises(loadline.InputError, match=re.escape(words)):
        loadline.throughput(**{"topology": nx.path_graph(3), **keywords})


def test_loads_and_prices_are_a_certificate() -> None:
    graph = nx.grid_2d_graph(3, 3)
    nx.set_node_attributes(graph, 3, "terminals")
    result = loadline.throughput(graph, routing="optimal", gap=0)
    assert result.loads.shape == result.prices.shape == (24,)
    loaded = result.to_networkx()
    assert list(loaded) == list(graph)
    assert max(use for _, _, use in loaded.edges(data="utilisation")) == pytest.approx(1)
    # Every pair of routers exchanges 3 * 3 / 27, and pays the cheapest toll.
    bill = sum(sum(tolls.values()) for _, tolls in nx.all_pairs_dijkstra_path_length(loaded, weight="price")) / 3
    assert result.prices @ result.network.capacities / bill == pytest.approx(result.throughput)


def test_networks_and_demands_go_round(tmp_path: Path) -> None:
    worst = loadline.traffic("torus:9", traffic="worst-case", routing="min")
    for traffic in worst.demand, worst.demand.to_numpy(), worst.demand.to_scipy():
        assert fabric(worst.network, traffic=traffic, routing="min") == pytest.approx(1 / 4)
    uniform = loadline.traffic("torus:4").demand
    assert (uniform.to_numpy() == 1 / 4).all() and (uniform.to_scipy().toarray() == 1 / 4).all()
    assert nx.is_isomorphic(loadline.Network("hypercube:n=3").to_networkx(), nx.hypercube_graph(3).to_directed())
    (tmp_path / "pair.edges").write_text("a b 2\n")
    assert loadline.Network(tmp_path / "pair.edges").channels == [("a", "b"), ("b", "a")]


def test_a_notebook_shows_results_and_pictures_with_names_as_text() -> None:
    graph = nx.cycle_graph(["<b>", "x&y", "z"])
    result = loadline.throughput(graph, traffic="shift:by=1", routing="min")
    for shown in result._repr_html_(), result.bottlenecks._repr_html_():
        assert "&lt;b&gt;" in shown and not xml.dom.minidom.parseString(shown).getElementsByTagName("b")
    picture = loadline.picture(graph)
    assert xml.dom.minidom.parseString(picture._repr_svg_() or "").getElementsByTagName("circle")
    assert base64.b64encode(picture.files["out"].encode()).decode() in picture._repr_html_()
    assert loadline.explain(graph, report=True)._repr_html_().startswith("<iframe")
