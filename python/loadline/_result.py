"""What a command returns."""
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _display, _plot
from ._core import InputError
from ._demand import Demand
from ._network import Network


class Table(list[dict[str, Any]]):
    """A list of rows, each a dict as in the JSON."""

    def __init__(self, rows: Iterable[dict[str, Any]] = (), columns: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.columns = list(columns)

    def to_pandas(self) -> Any:
        """The rows as a `pandas.DataFrame`."""
        import pandas
        return pandas.DataFrame(list(self), columns=self.columns)

    def _repr_html_(self) -> str:
        rows = [[row.get(key) for key in self.columns] for row in self]
        return _display.table_html("", [(key, key) for key in self.columns], rows, len(rows))


class Result:
    """A command's result. Each key of its JSON is an attribute and an item, and it prints as the command does.

    `loads` and `prices` are arrays over `network.channels`, after a command that solved one LP: the flits per cycle at
    saturation, and the dual prices. Where the JSON has a key of that name, as a sweep's has `loads`, it is that.
    `files` holds the text of each output that was given as True.
    """

    def __init__(self, report: _core.Report, files: dict[str, str], network: Network | None = None) -> None:
        # Nothing is converted until it is asked for, which keeps a small solve cheap.
        self._report = report
        self.files = files
        if network is not None:
            self.__dict__["network"] = network

    @cached_property
    def outcome(self) -> str:
        """"done"; "stopped" by the time limit, with what was established; or "disagreement", from `check`."""
        return ("done", "stopped", "disagreement")[self._report.outcome()]

    @cached_property
    def network(self) -> Network:
        """The network, after a command about one."""
        topology = self._report.network() if self._report else None
        if topology is None:
            raise AttributeError("network")
        return Network._of(topology)

    @cached_property
    def demand(self) -> Demand:
        """The traffic, after a command about one matrix."""
        matrix = self._report.demand() if self._report else None
        if matrix is None:
            raise AttributeError("demand")
        return Demand(matrix, getattr(self, "network", None))

    def to_dict(self) -> dict[str, Any]:
        """What `json.loads` makes of the command's JSON."""
        return {key: [dict(row) for row in value] if isinstance(value, Table) else value
                for key, value in self._values.items()}

    def to_networkx(self) -> Any:
        """`network.to_networkx()`. After a solve, the edges also have `load`, `utilisation` and `price`."""
        if not hasattr(self, "network"):
            raise InputError("this result is not about one network; use that of `topology` or `throughput`")
        arrays = {name[:-1]: values for name, values in self._arrays.items()}
        if "load" in arrays:
            arrays["utilisation"] = arrays["load"] / self.network.capacities
        return self.network.to_networkx(**arrays)

    def plot(self, ax: Any = None, *, x: str | None = None, y: str | None = None,
             series: str | Sequence[str] | None = None, table: str | None = None) -> Any:
        """Draws the result on a Matplotlib axis, by default the current one, and returns that.

        Each command has a usual chart. `x`, `y` and `series` choose other columns, and `table` another table.
        """
        return _plot.plot(self, ax, table, x, y, series)

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if "_items" not in self.__dict__ and (value := self._report.field(key)) is not None:
            return value
        if key in self._values:
            return self._values[key]
        if key in self._arrays:
            return self._arrays[key]
        raise AttributeError(f"this result has no {key!r}; it has {', '.join([*self._values, *self._arrays])}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values, *self._arrays]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._values == other._values

    def __repr__(self) -> str:
        return _core.text_of(self._items).rstrip("\n")

    def _repr_html_(self) -> str:
        return _display.result_html(self._items, self.files.values())

    def _repr_svg_(self) -> str | None:
        return next((text for text in self.files.values() if _display.is_svg(text)), None)

    def __getstate__(self) -> dict[str, Any]:
        kept = ("files", "outcome", "network", "demand", "_items", "_arrays")
        return {"_report": None, **{name: getattr(self, name) for name in kept if hasattr(self, name)}}

    @cached_property
    def _items(self) -> list[Any]:
        """In order: a note as a str, a field as a tuple, a table as a list."""
        return self._report.items()

    @cached_property
    def _values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for item in self._items:
            if isinstance(item, tuple):
                values[item[0]] = item[2]
            elif isinstance(item, list):
                columns = [key for key, _ in item[2]]
                values[item[0]] = Table((dict(zip(columns, row)) for row in item[3]), columns)
        values["notes"] = [item for item in self._items if isinstance(item, str)]
        return values

    @cached_property
    def _arrays(self) -> dict[str, NDArray[np.float64]]:
        packed = {"loads": self._report.loads(), "prices": self._report.prices()}
        return {name: np.frombuffer(values).copy() for name, values in packed.items() if values}
