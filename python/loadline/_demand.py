"""Traffic matrices, from and to NumPy and SciPy."""
from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError
from ._network import Network


class Demand:
    """Rates from terminal to terminal, scaled so that the busiest sender offers 1. It may be given as `traffic`."""

    def __init__(self, matrix: _core.Demand, network: Network | None = None) -> None:
        """The rows are in the order of `network.terminals`, or else of the terminals' numbers."""
        self._matrix = matrix
        self._order = np.arange(matrix.terminals()) if network is None else network._terminals

    def _listed(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float64]]:
        sources, destinations, rates = self._matrix.rates()
        return np.frombuffer(sources, np.uint32), np.frombuffer(destinations, np.uint32), np.frombuffer(rates)

    def to_numpy(self) -> NDArray[np.float64]:
        """The whole matrix. The row is the sender."""
        matrix = np.zeros((self._matrix.terminals(),) * 2)
        sources, destinations, rates = self._listed()
        matrix[sources, destinations] = rates
        for senders, receivers, rate in self._matrix.blocks():
            matrix[senders, receivers] += rate
        return matrix.take(self._order, axis=0).take(self._order, axis=1)

    def to_scipy(self) -> Any:
        """The same as a `scipy.sparse.csr_array`."""
        import scipy.sparse
        pieces: list[Any] = [self._listed()]
        for senders, receivers, rate in self._matrix.blocks():
            rows, columns = np.mgrid[senders, receivers].reshape(2, -1)
            pieces.append((rows, columns, np.full(rows.size, rate)))
        rows, columns, rates = map(np.concatenate, zip(*pieces))
        row_of = np.argsort(self._order)
        return scipy.sparse.csr_array((rates, (row_of[rows], row_of[columns])), shape=(self._matrix.terminals(),) * 2)

    def __repr__(self) -> str:
        return f"<loadline.Demand of {self._matrix.terminals()} terminals>"


def _has_default_labels(frame: Any) -> bool:
    return all(list(labels) == list(range(len(labels))) for labels in frame.axes)


def entries_of(matrix: Any, place: str) -> tuple[int, NDArray[Any], NDArray[Any], NDArray[np.float64]]:
    """The side of a dense or sparse square matrix, and the row, column and value of each entry that is not zero."""
    if isinstance(matrix, Demand):
        matrix = matrix.to_numpy()
    if hasattr(matrix, "columns") and not _has_default_labels(matrix):
        # With no network to name them, the labels must number the rows.
        if any(set(labels) != set(range(len(labels))) for labels in matrix.axes):
            raise InputError(f"{place}: here a table's labels must be the numbers from 0; give its to_numpy() to take "
                             "the rows and columns as they stand")
        matrix = matrix.sort_index(axis=0).sort_index(axis=1)
    is_sparse = hasattr(matrix, "tocoo")
    if isinstance(matrix, np.ma.MaskedArray):
        matrix = np.where(matrix.mask, 0, matrix.data)
    try:
        matrix = matrix.tocoo() if is_sparse else np.asarray(matrix)
        if matrix.dtype.kind not in "biufO":
            raise TypeError
        matrix = matrix.astype(float, copy=False)
    except (TypeError, ValueError):
        raise InputError(f"{place} is no matrix of real numbers; give a spec, a path, a NumPy array or a SciPy sparse "
                         "matrix") from None
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{place} has the shape {matrix.shape}; give a square matrix, with the sender as the row")
    rows, columns = (matrix.row, matrix.col) if is_sparse else np.nonzero(matrix)
    rates = matrix.data if is_sparse else matrix[rows, columns]
    for at in np.flatnonzero(~np.isfinite(rates) | (rates < 0))[:1]:
        raise InputError(f"{place}: entry [{rows[at]}, {columns[at]}] is {rates[at]}; give a finite number from 0 up")
    if not rates.any():
        raise InputError(f"{place} is all zeros; give at least one positive rate")
    return matrix.shape[0], rows[rates > 0], columns[rates > 0], rates[rates > 0]


def _by_labels(frame: Any, network: Network, place: str) -> tuple[Any, bool | None]:
    """A table's values in the order of `nodes` or of `terminals`, and whether it is the first; None if by position."""
    names = network._topology.terminal_names() or [str(host) for host in range(len(network._terminals))]
    by_node = {node: at for at, node in enumerate(network.nodes)}
    by_terminal = {names[host]: at for at, host in enumerate(network._terminals.tolist())}
    is_unlabelled = _has_default_labels(frame)
    kinds: list[tuple[bool, Any, Any]] = [(True, by_node, lambda label: label), (False, by_terminal, str)]
    for between_routers, position, key in kinds:
        found = [[position.get(key(label)) for label in labels] for labels in frame.axes]
        if any(None in own or len(set(own)) < len(own) for own in found):
            continue
        # The default labels of a smaller table, or of a spec's terminals, are not meant as nodes.
        if is_unlabelled and not (between_routers and network._graph_routers and frame.shape == (len(position),) * 2):
            continue
        values = np.zeros((len(position),) * 2, frame.to_numpy().dtype)
        values[np.ix_(*found)] = frame.to_numpy()
        return values, between_routers
    if is_unlabelled:
        return frame.to_numpy(), None
    raise InputError(f"{place}: the table's rows and columns are not labelled with the network's nodes, or with its "
                     "terminals' names, each once; label them so, or give its to_numpy()")


def demand_on(network: Network, matrix: Any, place: str) -> _core.Demand:
    """A matrix has a row for each node or for each terminal. Where those are as many, a graph's has the first."""
    if isinstance(matrix, Demand):
        return matrix._matrix
    matrix, between_routers = _by_labels(matrix, network, place) if hasattr(matrix, "columns") else (matrix, None)
    side, rows, columns, rates = entries_of(matrix, place)
    counts = network._counts
    routers, terminals = len(counts), int(counts.sum())
    if side not in (routers, terminals):
        sizes = f"{routers} nodes" + ("" if terminals == routers else f", or for each of its {terminals} terminals")
        raise InputError(f"{place} has {side} rows; give one for each of the network's {sizes}")
    if between_routers is None:
        prefers_nodes = network._graph_routers is not None and not network._has_host_nodes
        between_routers = side == routers and (side != terminals or prefers_nodes)
    numbers = network._routers if between_routers else network._terminals
    rows, columns = numbers[rows], numbers[columns]
    if between_routers and not counts.all():
        ends = np.concatenate((rows, columns))
        for router in ends[counts[ends] == 0][:1]:
            raise InputError(f"{place} has a row for each node, and traffic at {network._node_of[router]!r}, which has "
                             "no terminal; make its row and its column zero")
    return _core.Demand(network._topology, between_routers, rows.astype(np.uint32).tobytes(),
                        columns.astype(np.uint32).tobytes(), rates.tobytes())
