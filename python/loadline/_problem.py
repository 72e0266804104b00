"""A throughput problem that can be changed and solved again."""
from __future__ import annotations

import copy
import math
import os
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._call import TrafficLike, call
from ._core import InputError
from ._demand import demand_on
from ._network import Network, TopologyLike

ChannelLike = Union[int, "np.integer[Any]", tuple[Hashable, Hashable]]


@dataclass(frozen=True, eq=False)
class Solution:
    """One answer of a `ThroughputProblem`. The attributes mean what those of `loadline.throughput`'s result do."""

    throughput: float
    fabric_throughput: float | None
    upper_bound: float | None
    limited_by: str
    termination: str
    stopped: bool
    sampled: bool
    solver: str
    iterations: int
    mean_hops: float
    minimal_fraction: float
    notes: list[str]
    loads: NDArray[np.float64] = field(repr=False)
    prices: NDArray[np.float64] = field(repr=False)
    bottlenecks: list[int] = field(repr=False)  # Positions in `network.channels`, highest price first.


class ThroughputProblem:
    """Keeps its paths and its last solution, so that a solve after a small change starts warm.

    A channel is a position in `network.channels`, or a pair of nodes (from, to). Positions stay the same when links
    fail. The keywords are those of `loadline.throughput`; `fabric_only` ignores the terminals' limit.

    >>> problem = ThroughputProblem("torus:8", traffic="shift:by=3", routing="optimal", gap=0)
    >>> round(problem.solve().throughput, 3)
    0.533
    >>> problem.fail((0, 1))
    >>> round(problem.solve().throughput, 3)
    0.333
    """

    def __init__(self, topology: TopologyLike, traffic: TrafficLike = "uniform", *, routing: str | None = None,
                 minimal: str | os.PathLike[str] | None = None, model: int | str | None = None,
                 gap: float | None = None, solver: str | None = None, fewest_hops: bool = False,
                 fabric_only: bool = False, seed: int | None = None) -> None:
        self.network = Network(topology, seed=seed)
        self._traffic_options = {"routing": routing, "minimal": minimal, "seed": seed}
        options: dict[str, object] = {**self._traffic_options, "model": model, "gap": gap, "solver": solver,
                                      "fewest-hops": "true" if fewest_hops else None}
        texts = {name: str(value) for name, value in options.items() if value is not None}
        self._problem = _core.ThroughputProblem(self.network._topology, self._demand(traffic, self.network), texts,
                                                fabric_only)
        self._lock = threading.Lock()  # A solve runs without the GIL.
        self._positions: dict[tuple[Hashable, Hashable], list[int]] = {}

    def copy(self) -> ThroughputProblem:
        """An independent problem that starts from the same solution. Copies can be solved in different threads."""
        with self._lock:
            other = copy.copy(self)
            other._problem, other._lock = self._problem.copy(), threading.Lock()
        return other

    def present_network(self) -> Network:
        """The network with the present capacities, and without the failed links."""
        with self._lock:
            present = Network._of(self._problem.network())
        present._graph_routers, present._has_host_nodes = self.network._graph_routers, self.network._has_host_nodes
        return present

    def capacity(self, channel: ChannelLike) -> float:
        with self._lock:
            return self._problem.capacity(self._position(channel))

    def set_capacity(self, channel: ChannelLike, capacity: float) -> None:
        """Changes one direction of a link. The paths stay as they are."""
        with self._lock:
            self._problem.set_capacity(self._position(channel), capacity)

    def fail(self, *channels: ChannelLike) -> None:
        """Fails the links of these channels, in both directions."""
        with self._lock:
            self._problem.fail([self._position(channel) for channel in channels])

    def fail_router(self, node: Hashable) -> None:
        """Fails every link of a router. If that cuts traffic off, call `set_traffic` with `cut-off=drop`."""
        router = self.network._names.index(self.network._name(node, "`node`"))
        with self._lock:
            self._problem.fail_router(router)

    def restore(self, *channels: ChannelLike) -> None:
        """Restores the links of these channels, or with no argument every link."""
        with self._lock:
            if channels:
                self._problem.restore([self._position(channel) for channel in channels])
            else:
                self._problem.restore_all()

    def set_traffic(self, traffic: TrafficLike) -> None:
        """A pattern is built for the network as it is now."""
        demand = self._demand(traffic, self.present_network())
        with self._lock:
            self._problem.set_demand(demand)

    def solve(self, *, gap: float | None = None, stop_if_above: float = math.inf, stop_if_below: float = 0,
              threads: int = 0, time_limit: float = math.inf) -> Solution:
        """It ends early, with the termination "threshold", once the fabric's throughput is proved to be past either."""
        with self._lock:
            values = self._problem.solve(gap, stop_if_above, stop_if_below, threads, time_limit)
        scale = values["throughput"] if math.isfinite(values["throughput"]) else 0
        values["loads"] = np.frombuffer(values["loads"]) * scale
        values["prices"] = np.frombuffer(values["prices"]).copy()
        return Solution(**values)

    def bound(self, prices: ArrayLike) -> float:
        """The upper bound on the fabric's throughput that a price for each channel proves, without a solve."""
        with self._lock:
            return self._problem.bound(np.asarray(prices, dtype=float).ravel().tolist())

    def _demand(self, traffic: TrafficLike, network: Network) -> _core.Demand:
        if not isinstance(traffic, (str, os.PathLike)):
            return demand_on(self.network, traffic, "`traffic`")
        return call("traffic", {"topology": network, "traffic": traffic, **self._traffic_options}).demand._matrix

    def _position(self, channel: ChannelLike) -> int:
        channels = self.network.channels
        if isinstance(channel, (int, np.integer)) and 0 <= channel < len(channels):
            return int(channel)
        if not self._positions:
            for position, ends in enumerate(channels):
                self._positions.setdefault(ends, []).append(position)
        found = self._positions.get(channel, []) if isinstance(channel, tuple) else []
        if len(found) > 1:
            raise InputError(f"{channel!r} names {len(found)} parallel channels; give one of the positions {found}")
        if not found:
            raise InputError(f"{channel!r} is no channel; give two linked nodes, or a position below {len(channels)}")
        return found[0]
