"""Turns a function's arguments into the library's options, and runs the command."""
from __future__ import annotations

import io
import numbers
import os
import re
import reprlib
import tempfile
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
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
        self.folder: tempfile.TemporaryDirectory[str] | None = None
        self.labels: dict[str, str] = {}  # What the user calls each temporary file.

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
                options["topology"] = self.network._topology
            report, files, warned = _core.run(self.name, options)
        except InputError as error:
            raise InputError(self.relabelled(str(error))) from None
        finally:
            if self.folder is not None:
                self.folder.cleanup()
        for line in warned:
            warnings.warn(self.relabelled(line), stacklevel=4)
        for name, stream in self.streams.items():
            if text := files.pop(name):
                stream.write(text.encode() if isinstance(stream, (io.RawIOBase, io.BufferedIOBase)) else text)
        result = Result(report, files and {python_name(name): text for name, text in files.items()}, self.network)
        if self.labels:
            result._items = self.relabelled(result._items)
        return result

    def convert(self, parameter: Parameter, value: Any, place: str) -> Any:
        if type(value) is int and parameter.is_number:
            return [b"%d" % value]
        if _is_text(value):
            return [os.fsencode(value)]
        if parameter.name == "topology":
            return self.built_network()._topology
        if parameter.writes_file and (value is True or hasattr(value, "write")):
            if value is not True:
                self.streams[parameter.name] = value
            return None
        if parameter.takes_network:
            return [self.network_file(one, at) for at, one in enumerate(self.operand_list(value))]
        if parameter.takes_matrix and not parameter.is_list:
            return demand_on(self.built_network(), value, place)
        if parameter.takes_matrix:
            is_one = not isinstance(value, (list, tuple)) or all(
                isinstance(row, (list, tuple)) and row and np.isscalar(row[0]) for row in _listed(value, place))
            return [self.matrix_file(one, at, place) for at, one in enumerate([value] if is_one else value)]
        if parameter.name == "minimal" and "topology" in COMMANDS[self.name].operands:
            return [self.path_file(value)]
        if parameter.name == "flow":
            return [self.built_network()._name(node, place).encode() for node in _listed(value, place)]
        if parameter.name == "placement":
            return [self.stored("placement", b"\n".join(_text(one, place) for one in _listed(value, place)))]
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

    def temporary(self, label: str, suffix: str) -> Path:
        """For what the library takes only as a file. It has the user's name for it in messages and results."""
        self.folder = self.folder or tempfile.TemporaryDirectory(prefix="loadline-")
        path = Path(self.folder.name, f"{len(self.labels)}{suffix}")
        self.labels[str(path)] = label
        return path

    def stored(self, label: str, content: bytes, suffix: str = ".txt") -> bytes:
        path = self.temporary(label, suffix)
        path.write_bytes(content + b"\n")
        return os.fsencode(path)

    def relabelled(self, value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return type(value)(map(self.relabelled, value))
        if isinstance(value, str):
            for path, label in self.labels.items():
                if path in value:
                    # A list's items are the lines of its file.
                    value = re.sub(re.escape(path) + r"(?::(\d+))?",
                                   lambda found: f"{label}[{int(found[1]) - 1}]" if found[1] else label, value)
        return value

    def network_file(self, topology: Any, position: int) -> bytes:
        if _is_text(topology):
            return os.fsencode(topology)
        network = Network(topology)
        label = network._topology.name()
        if label == "graph" or label in self.labels.values():
            label += f" {position + 1}"
        path = os.fsencode(self.temporary(label, ".graphml"))
        _core.run("topology", {"topology": network._for_file(), "out": [path]})
        return path

    def matrix_file(self, matrix: Any, position: int, place: str) -> bytes:
        if _is_text(matrix):
            return os.fsencode(matrix)
        # A job's matrix is over its own ranks.
        if place == "`traffic`" and "topology" in self.arguments:
            matrix = Demand(demand_on(self.built_network(), matrix, place))
        side, rows, columns, rates = entries_of(matrix, place)
        lines = ["%%MatrixMarket matrix coordinate real general", f"{side} {side} {len(rates)}"]
        lines += map("{} {} {!r}".format, (rows + 1).tolist(), (columns + 1).tolist(), rates.tolist())
        return self.stored(f"matrix {position + 1}", "\n".join(lines).encode(), ".mtx")

    def path_file(self, paths: Any) -> bytes:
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
        return self.stored("`minimal`", "\n".join(lines).encode())


def call(name: str, arguments: dict[str, Any]) -> Result:
    given = {keyword: value for keyword, value in arguments.items() if value is not None}
    # A picture with nowhere to go is for the notebook.
    if name == "picture":
        given.setdefault("out", True)
    return _Call(name, given).run()
