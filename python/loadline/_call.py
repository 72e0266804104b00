"""Turns a function's arguments into the library's options, and runs the command."""
from __future__ import annotations

import io
import numbers
import os
import re
import reprlib
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import IO, Any, Protocol, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._demand import Demand, demand_on, entries_of
from ._network import Network
from ._records import COMMANDS, Parameter, python_name
from ._result import Result


class SparseMatrix(Protocol):
    def tocoo(self) -> Any: ...


Number = Union[float, "np.number[Any]"]
Scalar = Union[str, Number, "os.PathLike[str]"]
Value = Union[Scalar, Iterable[Scalar]]
TrafficLike = Union[str, "os.PathLike[str]", Demand, SparseMatrix, ArrayLike]
PathsLike = Union[Scalar, Iterable[Sequence[Hashable]], Mapping[Any, float]]
Output = Union[str, "os.PathLike[str]", bool, IO[str], IO[bytes]]


def _is_text(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def _text(value: Any, place: str) -> bytes:
    if _is_text(value):
        return os.fsencode(value)
    if isinstance(value, (bool, np.bool_)):
        return b"true" if value else b"false"
    if isinstance(value, (int, np.integer)):
        return b"%d" % int(value)
    if isinstance(value, numbers.Real):
        return repr(float(value)).removesuffix(".0").encode()
    raise InputError(f"{place} is a {type(value).__name__}; give text, a number, or a list of those")


def _listed(value: Any, place: str) -> list[Any]:
    if _is_text(value) or isinstance(value, Mapping) or not np.iterable(value):
        return [value]
    if not (values := list(value)):
        raise InputError(f"{place} is empty; give at least one value, or leave it out")
    return values


class _Call:
    def __init__(self, name: str, arguments: dict[str, Any]) -> None:
        self.name = name
        self.arguments = arguments
        self.network: Network | None = None
        self.streams: dict[str, Any] = {}

    def run(self) -> Result:
        command = COMMANDS[self.name]
        options: dict[str, Any] = {}
        try:
            for keyword, value in self.arguments.items():
                parameter = command.options.get(keyword) or command.operands[keyword]
                if type(value) is str:
                    options[parameter.name] = [value.encode(errors="surrogateescape")]
                elif value is not False or not (parameter.is_switch or parameter.writes_file):
                    options[parameter.name] = self.convert(parameter, value, f"`{keyword}`")
            if self.network is not None and "topology" in options:
                options["topology"] = [self.network._topology]
            report, files, warned = _core.run(self.name, options)
        except InputError as error:
            # Listed paths are counted from 1, like the lines of a file.
            message = re.sub(r"`minimal`:(\d+)", lambda found: f"`minimal`[{int(found[1]) - 1}]", str(error))
            raise InputError(message) from None
        for line in warned:
            warnings.warn(line, stacklevel=4)
        for name, stream in self.streams.items():
            if text := files.pop(name):
                stream.write(text.encode() if isinstance(stream, (io.RawIOBase, io.BufferedIOBase)) else text)
        return Result(report, files and {python_name(name): text for name, text in files.items()}, self.network)

    def convert(self, parameter: Parameter, value: Any, place: str) -> Any:
        if type(value) is int and parameter.is_number:
            return [b"%d" % value]
        if _is_text(value):
            return [os.fsencode(value)]
        if parameter.name == "topology":
            return [self.built_network()._topology]
        if parameter.writes_file and (value is True or hasattr(value, "write")):
            if value is not True:
                self.streams[parameter.name] = value
            return None
        if parameter.takes_network:
            return [os.fsencode(one) if _is_text(one) else self.compared(one) for one in self.operand_list(value)]
        if parameter.takes_matrix and not parameter.is_list:
            return [demand_on(self.built_network(), value, place)]
        if parameter.takes_matrix:
            is_one = not isinstance(value, (list, tuple)) or all(
                isinstance(row, (list, tuple)) and row and np.isscalar(row[0]) for row in _listed(value, place))
            return [self.listed_matrix(one, place) for one in ([value] if is_one else value)]
        if parameter.name == "minimal" and "topology" in COMMANDS[self.name].operands:
            return [self.listed_paths(value)]
        if parameter.name == "flow":
            return [self.built_network()._name(node, place).encode() for node in _listed(value, place)]
        if parameter.name in ("placement", "hosts"):
            return [_core.Placement([_text(one, place) for one in _listed(value, place)])]
        if parameter.name == "load" and self.name == "simulate" and np.iterable(value):
            loads = [_text(one, place) for one in _listed(value, place)]
            # A list gives a table however short it is, and so does a range.
            return [b"%s:%s:1" % (loads[0], loads[0])] if len(loads) == 1 and b":" not in loads[0] else loads
        is_operand = parameter.name in COMMANDS[self.name].operands
        return [_text(one, place) for one in (self.operand_list(value) if is_operand else _listed(value, place))]

    @staticmethod
    def operand_list(value: Any) -> list[Any]:
        """`compare(a, b)` and `compare([a, b])` are the same."""
        given = value if isinstance(value, tuple) else (value,)
        return [one for part in given for one in (part if isinstance(part, (list, tuple)) else [part])]

    def built_network(self) -> Network:
        if self.network is None:
            if "topology" not in self.arguments:
                raise InputError(f"{python_name(self.name)}: give a `topology`")
            given, seed = self.arguments["topology"], self.arguments.get("seed")
            self.network = given if isinstance(given, Network) else Network(
                given, seed=None if seed is None else _text(seed, "`seed`").decode())
        return self.network

    def compared(self, topology: Any) -> _core.Topology:
        """A matrix without labels serves every network, so a graph's terminals are numbered as its rows are."""
        patterns = self.operand_list(self.arguments.get("traffic", ""))
        is_placed = all(_is_text(one) or isinstance(one, Demand) or hasattr(one, "columns") for one in patterns)
        return (Network(topology) if is_placed else Network(topology)._in_node_order())._topology

    def listed_matrix(self, matrix: Any, place: str) -> bytes | _core.Demand:
        if _is_text(matrix):
            return os.fsencode(matrix)
        if place == "`traffic`" and "topology" in self.arguments:
            return demand_on(self.built_network(), matrix, place)
        if isinstance(matrix, Demand):
            return matrix._matrix
        # A job's matrix is over its own ranks, and that of a comparison serves several networks.
        side, rows, columns, rates = entries_of(matrix, place)
        sources, destinations = (ends.astype(np.uint32).tobytes() for ends in (rows, columns))
        return _core.Demand(side, sources, destinations, rates.tobytes())

    def listed_paths(self, paths: Any) -> _core.MinimalSet:
        weighted = paths.items() if isinstance(paths, Mapping) else [(one, 1) for one in _listed(paths, "`minimal`")]
        lines = []
        for at, (path, weight) in enumerate(weighted):
            place = f"`minimal`[{at}]"
            if _is_text(path) or not np.iterable(path) or len(nodes := list(path)) < 2:
                raise InputError(f"{place} is {path!r}; give each path as a list of two or more nodes")
            if not isinstance(weight, numbers.Real) or not 0 <= float(weight) < 1e100:
                raise InputError(f"{place} has the weight {reprlib.repr(weight)}; give a number from 0 up")
            names = (self.built_network()._name(node, place).replace('"', '""') for node in nodes)
            lines.append(f"{float(weight)!r}: " + " ".join(f'"{name}"' for name in names))
        return _core.MinimalSet("`minimal`", "\n".join(lines))


def call(name: str, arguments: dict[str, Any]) -> Result:
    given = {keyword: value for keyword, value in arguments.items() if value is not None}
    # A picture with nowhere to go is for the notebook.
    if name == "picture":
        given.setdefault("out", True)
    return _Call(name, given).run()
