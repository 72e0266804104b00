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

    def __init__(self, matrix: _core.Demand) -> None:
        self._matrix = matrix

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
        return matrix

    def to_scipy(self) -> Any:
        """The same as a `scipy.sparse.csr_array`."""
        import scipy.sparse
        pieces: list[Any] = [self._listed()]
        for senders, receivers, rate in self._matrix.blocks():
            rows, columns = np.mgrid[senders, receivers].reshape(2, -1)
            pieces.append((rows, columns, np.full(rows.size, rate)))
        rows, columns, rates = map(np.concatenate, zip(*pieces))
        return scipy.sparse.csr_array((rates, (rows, columns)), shape=(self._matrix.terminals(),) * 2)

    def __repr__(self) -> str:
        return f"<loadline.Demand of {self._matrix.terminals()} terminals>"


def entries_of(matrix: Any, place: str) -> tuple[int, NDArray[Any], NDArray[Any], NDArray[np.float64]]:
    """The side of a dense or sparse square matrix, and the row, column and value of each entry that is not zero."""
    if isinstance(matrix, Demand):
        matrix = matrix.to_numpy()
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


def _in_node_order(frame: Any, network: Network, place: str) -> Any:
    if any(len(labels) != len(network.nodes) or set(labels) != set(network.nodes) for labels in frame.axes):
        raise InputError(f"{place}: the table's rows and columns are not labelled with the network's nodes; label them "
                         "so, or give its to_numpy()")
    positions = [{label: at for at, label in enumerate(labels)} for labels in frame.axes]
    return frame.to_numpy()[np.ix_(*([position[node] for node in network.nodes] for position in positions))]


def demand_on(network: Network, matrix: Any, place: str) -> _core.Demand:
    """A matrix has a row for each node or for each terminal. Where those are as many, a graph's has the first."""
    if isinstance(matrix, Demand):
        return matrix._matrix
    is_labelled = hasattr(matrix, "columns") and any(type(labels).__name__ != "RangeIndex" for labels in matrix.axes)
    side, rows, columns, rates = entries_of(_in_node_order(matrix, network, place) if is_labelled else matrix, place)
    counts = network._counts
    routers, terminals = len(counts), int(counts.sum())
    if side not in (routers, terminals):
        sizes = f"{routers} nodes" + ("" if terminals == routers else f", or for each of its {terminals} terminals")
        raise InputError(f"{place} has {side} rows; give one for each of the network's {sizes}")
    between_routers = side == routers and (is_labelled or side != terminals or network._graph_nodes is not None)
    if between_routers and not counts.all():
        ends = np.concatenate((rows, columns))
        for router in ends[counts[ends] == 0][:1]:
            raise InputError(f"{place} has a row for each node, and traffic at {network.nodes[router]!r}, which has no "
                             "terminal; make its row and its column zero")
    return _core.Demand(network._topology, between_routers, rows.astype(np.uint32).tobytes(),
                        columns.astype(np.uint32).tobytes(), rates.tobytes())
