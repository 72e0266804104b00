"""Networks, from and to NetworkX."""
from __future__ import annotations

import math
import numbers
import os
import re
from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, Protocol, Union

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError


class Graph(Protocol):
    """A NetworkX graph of any of the four kinds."""

    def is_directed(self) -> bool: ...

    def is_multigraph(self) -> bool: ...


class Network:
    """Routers, directed channels and terminals, which never change. Build one to use it in many calls.

    `topology` is a spec, a preset, a file's path or a NetworkX graph. In a graph, routers are numbered in the order of
    the nodes. An edge may have a `capacity` and a node a count of `terminals`; both default to 1. An undirected edge is
    a channel each way. `seed` seeds a spec that names no seed of its own.
    """

    _topology: _core.Topology
    _graph_nodes: list[Hashable] | None = None
    _edge_keys: list[Hashable] | None = None  # A multigraph's, for each channel.

    def __init__(self, topology: TopologyLike, *, seed: int | str | None = None) -> None:
        if isinstance(topology, Network):
            self.__dict__.update(topology.__dict__)
        elif isinstance(topology, (str, os.PathLike)):
            self._topology = _core.Topology(os.fsencode(topology), b"" if seed is None else str(seed).encode())
        elif hasattr(topology, "is_multigraph"):
            self._take_graph(topology)
        else:
            raise InputError(f"`topology` is a {type(topology).__name__}; give a spec, a path or a NetworkX graph "
                             "(networkx.from_numpy_array makes one from an adjacency matrix)")

    @classmethod
    def _of(cls, topology: _core.Topology) -> Network:
        network = cls.__new__(cls)
        network._topology = topology
        return network

    def _take_graph(self, graph: Any) -> None:
        self._graph_nodes = nodes = list(graph)
        number = {node: router for router, node in enumerate(nodes)}
        counts = [_terminal_count(node, count) for node, count in graph.nodes(data="terminals", default=1)]
        if not any(counts):
            raise InputError("`topology`: the graph has no terminal; give it nodes whose `terminals` is not 0")
        is_multigraph, is_directed = graph.is_multigraph(), graph.is_directed()
        channels: list[tuple[int, int, float, Hashable]] = []
        loops = 0
        for edge in graph.edges(data="capacity", default=1, **({"keys": True} if is_multigraph else {})):
            start, end, capacity = number[edge[0]], number[edge[1]], edge[-1]
            if start == end:
                loops += 1
                continue
            if type(capacity) not in (int, float) or not 0 < capacity < 1e300:
                capacity = _capacity(edge[:2], capacity)
            channels.append((start, end, capacity, edge[2]))
            if not is_directed:
                channels.append((end, start, capacity, edge[2]))
        # The order in which the edges were added must not change an answer.
        channels.sort(key=lambda channel: channel[:3])
        if is_multigraph:
            self._edge_keys = [channel[3] for channel in channels]
        names = _distinct_names(nodes)
        notes = [f"Left out {loops} edge{'s' * (loops > 1)} from a node to itself."] if loops else []
        self._topology = _core.Topology(str(graph.name) or "graph", [channel[:3] for channel in channels], counts,
                                        names, _terminal_names(names, counts), notes)

    @cached_property
    def nodes(self) -> list[Any]:
        """Each router: a graph's node, or else its name in a file, or else its number."""
        if self._graph_nodes is not None:
            return self._graph_nodes
        return [int(name) for name in self._names] if _are_integers(self._names) else list(self._names)

    @cached_property
    def channels(self) -> list[tuple[Any, Any]]:
        """Each channel's two nodes, from and to, in the order of a result's `loads` and `prices`."""
        starts, ends = (np.frombuffer(ids, np.uint32).tolist() for ids in self._topology.channels()[:2])
        return [(self.nodes[start], self.nodes[end]) for start, end in zip(starts, ends)]

    @property
    def capacities(self) -> NDArray[np.float64]:
        """Each channel's flits per cycle."""
        return np.frombuffer(self._topology.channels()[2]).copy()

    @property
    def terminals(self) -> list[Any]:
        """Each terminal's node, in the order of a traffic matrix's rows."""
        return [self.nodes[router] for router in np.frombuffer(self._topology.terminals(), np.uint32).tolist()]

    def to_networkx(self, **channel_values: NDArray[np.float64]) -> Any:
        """A DiGraph with an edge for each channel; a MultiDiGraph if it came from a multigraph or has parallel links.

        Nodes have `terminals`. Edges have `capacity`, `link_class`, and each array that is given, under its keyword.
        """
        import networkx
        is_multigraph = self._edge_keys is not None or len(set(self.channels)) < len(self.channels)
        graph = (networkx.MultiDiGraph if is_multigraph else networkx.DiGraph)(name=self._topology.name())
        graph.add_nodes_from((node, {"terminals": count}) for node, count in zip(self.nodes, self._counts.tolist()))
        classes = self._topology.link_classes()
        columns = {"capacity": self.capacities.tolist(),
                   "link_class": [classes[at] for at in np.frombuffer(self._topology.channels()[3], np.uint16)]}
        for name, values in channel_values.items():
            if len(values) != len(self.channels):
                raise InputError(f"`{name}` has {len(values)} values; give one for each channel")
            columns[name] = np.asarray(values).tolist()
        for channel, ends in enumerate(self.channels):
            key = {} if self._edge_keys is None else {"key": self._edge_keys[channel]}
            graph.add_edge(*ends, **key, **{name: column[channel] for name, column in columns.items()})
        return graph

    def __repr__(self) -> str:
        return f"<loadline.Network {self._topology.name()}: {self._topology.routers()} routers>"

    @cached_property
    def _names(self) -> list[str]:
        """What the library calls each router."""
        return self._topology.router_names() or [str(router) for router in range(self._topology.routers())]

    @cached_property
    def _name_of(self) -> Mapping[Hashable, str]:
        return dict(zip(self.nodes, self._names))

    def _name(self, node: Any, place: str) -> str:
        try:
            return self._name_of[node]
        except (KeyError, TypeError):
            raise InputError(f"{place}: {node!r} is no node of the network, whose nodes run from {self.nodes[0]!r} to "
                             f"{self.nodes[-1]!r}") from None

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        """Each router's terminals."""
        return np.bincount(np.frombuffer(self._topology.terminals(), np.uint32), minlength=self._topology.routers())

    def _for_file(self) -> _core.Topology:
        """A file's routers are numbered by their names if those are all integers, which would lose the nodes' order."""
        if _are_integers(self._names) and self._names != sorted(self._names, key=int):
            return self._topology.renamed([f"n{name}" for name in self._names])
        return self._topology


TopologyLike = Union[str, "os.PathLike[str]", Network, Graph]


def _are_integers(names: list[str]) -> bool:
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)


def _capacity(ends: tuple[Hashable, Hashable], capacity: Any) -> float:
    try:
        if 0 < float(capacity) < math.inf:
            return float(capacity)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"`topology`: the edge {ends!r} has the capacity {capacity!r}; give a finite number above 0")


def _terminal_count(node: Hashable, count: Any) -> int:
    most = 1 << 24
    if isinstance(count, str) and count.isdecimal():
        count = int(count)
    if not isinstance(count, (int, numbers.Real)) or not 0 <= float(min(count, most + 1)) <= most or count % 1:
        raise InputError(f"`topology`: the node {node!r} has {count!r} terminals; give a whole number from 0 to {most}")
    return int(float(count))


def _distinct_names(nodes: list[Hashable]) -> list[str]:
    """One line of text for each node, or none if they are 0, 1, 2 and so on. The nodes 1 and "1" get different ones."""
    names = [" ".join(str(node).split()) or "_" for node in nodes]
    if names == [str(router) for router in range(len(nodes))]:
        return []
    while len(uses := Counter(names)) < len(names):
        names = [name if uses[name] == 1 else f"{name} ({router})" for router, name in enumerate(names)]
    return names


def _terminal_names(names: list[str], counts: list[int]) -> list[str]:
    """As in a file's network, so that traffic and placement files can name the nodes."""
    if not names or sum(counts) > 1 << 24 or (max(counts) > 1 and _are_integers(names)):
        return []
    return [name if count == 1 else f"{name}/{slot}" for name, count in zip(names, counts) for slot in range(count)]
