"""Networks, from and to NetworkX."""
from __future__ import annotations

import decimal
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

    `topology` is a spec, a preset, a file's path or a NetworkX graph, whose attributes mean what they do in a GraphML
    file. Other keywords are the keys that may follow a file's path, such as `capacity="weight"` or `p=4`. `seed` seeds
    whatever names no seed of its own.
    """

    _topology: _core.Topology
    _graph_routers: dict[Hashable, int] | None = None  # A graph's nodes but its hosts, in its order.
    _has_host_nodes = False
    _edge_keys: dict[tuple[Hashable, Hashable], list[Hashable]] | None = None  # A multigraph's, by their ends.

    def __init__(self, topology: TopologyLike, *, seed: int | str | None = None, **keys: str | float) -> None:
        seed_text = b"" if seed is None else str(seed).encode()
        key_text = "".join(f",{key.replace('_', '-')}={value}" for key, value in keys.items())
        if isinstance(topology, Network) and not keys:
            self.__dict__.update(topology.__dict__)
        elif isinstance(topology, (str, os.PathLike)):
            self._topology = _core.Topology(os.fsencode(topology) + key_text.encode(), seed_text)
        elif hasattr(topology, "is_multigraph"):
            self._take_graph(topology, key_text, seed_text)
        else:
            raise InputError(f"`topology` is a {type(topology).__name__}; give a spec, a path or a NetworkX graph "
                             "(networkx.from_numpy_array makes one from an adjacency matrix)")

    @classmethod
    def _of(cls, topology: _core.Topology) -> Network:
        network = cls.__new__(cls)
        network._topology = topology
        return network

    def _take_graph(self, graph: Any, keys: str, seed: bytes) -> None:
        nodes = list(graph)
        position = {node: at for at, node in enumerate(nodes)}
        # networkx.read_graphml keeps a file's default values here.
        node_defaults, edge_defaults = (_texts(graph.graph.get(key, {})) for key in ("node_default", "edge_default"))
        self._topology, routers = _core.read_graph(
            str(graph.name) or "graph", graph.is_directed(), _texts(graph.graph),
            [(name, node_defaults + _texts(data)) for name, data in zip(_distinct_names(nodes), graph.nodes.values())],
            [(position[start], position[end], edge_defaults + _texts(data))
             for start, end, data in graph.edges(data=True)], keys, seed)
        numbered = {node: router for node, router in zip(nodes, routers) if router is not None}
        self._has_host_nodes = len(numbered) < len(nodes)
        # Keys such as `planes` add routers that are no nodes of the graph.
        if len(numbered) == self._topology.routers():
            self._graph_routers = numbered
        if graph.is_multigraph() and self._graph_routers is not None:
            self._edge_keys = {(start, end): list(edges) for start, ends in graph.adjacency()
                               for end, edges in ends.items()}

    @cached_property
    def nodes(self) -> list[Any]:
        """Each router: a graph's node, in the graph's order, or else its name in a file, or else its number."""
        if self._graph_routers is not None:
            return list(self._graph_routers)
        return [int(name) for name in self._names] if _are_integers(self._names) else list(self._names)

    @cached_property
    def channels(self) -> list[tuple[Any, Any]]:
        """Each channel's two nodes, from and to, in the order of a result's `loads` and `prices`."""
        starts, ends = (np.frombuffer(ids, np.uint32).tolist() for ids in self._topology.channels()[:2])
        return [(self._node_of[start], self._node_of[end]) for start, end in zip(starts, ends)]

    @property
    def capacities(self) -> NDArray[np.float64]:
        """Each channel's flits per cycle."""
        return np.frombuffer(self._topology.channels()[2]).copy()

    @property
    def terminals(self) -> list[Any]:
        """Each terminal's node, in the order of a traffic matrix's rows."""
        return [self._node_of[router] for router in self._terminal_routers[self._terminals].tolist()]

    def to_networkx(self, **channel_values: NDArray[np.float64]) -> Any:
        """A DiGraph with an edge for each channel; a MultiDiGraph if it came from a multigraph or has parallel links.

        It has the attributes of a written GraphML file. Edges also have each array that is given, under its keyword.
        """
        import networkx
        whole, routers, channels, hosts, ports = self._topology.graph()
        is_multigraph = self._edge_keys is not None or any(
            len(set(pairs)) < len(pairs) for pairs in (self.channels, [port[:2] for port in ports]))
        graph = (networkx.MultiDiGraph if is_multigraph else networkx.DiGraph)(name=self._topology.name(), **whole)
        graph.add_nodes_from((node, routers[router]) for node, router in zip(self.nodes, self._routers.tolist()))
        for name, values in channel_values.items():
            if len(values) != len(self.channels):
                raise InputError(f"`{name}` has {len(values)} values; give one for each channel")
            for attributes, value in zip(channels, np.asarray(values).tolist()):
                attributes[name] = value
        only_class = {"link_class": self._topology.link_classes()[0]}
        keys = {ends: iter(own) for ends, own in (self._edge_keys or {}).items()}
        for ends, attributes in zip(self.channels, channels):
            key = {"key": next(keys[ends], None)} if ends in keys else {}
            graph.add_edge(*ends, **key, **(only_class | attributes))
        names = self._topology.terminal_names() or [str(host) for host in range(len(hosts))]
        prefix = "terminal"
        while hosts and any(str(node).startswith(prefix) for node in self.nodes):
            prefix += "_"
        graph.add_nodes_from((f"{prefix}{host}", own | {"label": names[host]}) for host, own in enumerate(hosts))
        for host, router, speed in ports:
            graph.add_edge(f"{prefix}{host}", self._node_of[router], capacity=speed)
            graph.add_edge(self._node_of[router], f"{prefix}{host}", capacity=speed)
        return graph

    def __repr__(self) -> str:
        return f"<loadline.Network {self._topology.name()}: {self._topology.routers()} routers>"

    @cached_property
    def _names(self) -> list[str]:
        """What the library calls each router."""
        return self._topology.router_names() or [str(router) for router in range(self._topology.routers())]

    @cached_property
    def _routers(self) -> NDArray[np.intp]:
        """The library's number for each of `nodes`. It puts integers in order, as it does a file's."""
        return np.array(list(self._graph_routers.values()) if self._graph_routers else range(len(self.nodes)))

    @cached_property
    def _node_of(self) -> list[Any]:
        """Each router's node."""
        return [self.nodes[at] for at in np.argsort(self._routers).tolist()]

    @cached_property
    def _terminal_routers(self) -> NDArray[np.uint32]:
        return np.frombuffer(self._topology.terminals(), np.uint32)

    @cached_property
    def _terminals(self) -> NDArray[np.intp]:
        """The library's number for each row of a matrix. A graph's rows follow its nodes, unless it has hosts."""
        if self._graph_routers is None or self._has_host_nodes:
            return np.arange(len(self._terminal_routers))
        return np.argsort(np.argsort(self._routers)[self._terminal_routers], kind="stable")

    @cached_property
    def _name_of(self) -> Mapping[Hashable, str]:
        return dict(zip(self._node_of, self._names))

    def _name(self, node: Any, place: str) -> str:
        try:
            return self._name_of[node]
        except (KeyError, TypeError):
            raise InputError(f"{place}: {node!r} is no node of the network, whose nodes run from {self.nodes[0]!r} to "
                             f"{self.nodes[-1]!r}") from None

    @cached_property
    def _counts(self) -> NDArray[np.intp]:
        """Each router's terminals."""
        return np.bincount(self._terminal_routers, minlength=self._topology.routers())

    def _in_node_order(self) -> Network:
        """The same network with its terminals numbered as a matrix's rows are, for a matrix that serves several."""
        if (self._terminals == np.arange(len(self._terminals))).all():
            return self
        import networkx
        return Network(networkx.relabel_nodes(self.to_networkx(), lambda node: f"n{node}"))


TopologyLike = Union[str, "os.PathLike[str]", Network, Graph]


def _are_integers(names: list[str]) -> bool:
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)


def _texts(attributes: Mapping[Any, Any]) -> list[tuple[str, str]]:
    """As a file would hold them. Of a value such as a list only the type is kept, which is enough to refuse it."""
    return [(str(key), str(value) if value is None or isinstance(value, (str, int, float))
             else repr(float(value)).removesuffix(".0") if isinstance(value, (numbers.Real, decimal.Decimal))
             else f"<{type(value).__name__}>")
            for key, value in attributes.items() if key not in ("label", "name") or isinstance(value, (str, int))]


def _distinct_names(nodes: list[Hashable]) -> list[str]:
    """One line of text for each node. The nodes 1 and "1" get different ones."""
    names = [" ".join(str(node).split())[:100] or "_" for node in nodes]
    while len(uses := Counter(names)) < len(names):
        names = [name if uses[name] == 1 else f"{name} ({at})" for at, name in enumerate(names)]
    return names
