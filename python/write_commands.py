"""Usage: write_commands.py FOLDER. Prints commands.py, a typed function for each command of the package in FOLDER."""
import importlib
import sys
import textwrap
from types import ModuleType
from typing import Any

HEAD = '''"""One function for each command. The build writes this file from the library's records."""
from __future__ import annotations

from collections.abc import Sequence

from ._call import Number, Output, PathsLike, TrafficLike, Value, call
from ._network import TopologyLike
from ._result import Result
'''


def annotation(parameter: Any) -> str:
    if parameter.is_switch:
        return "bool"
    if parameter.writes_file:
        return "Output"
    if parameter.takes_network or parameter.takes_matrix:
        one = "TopologyLike" if parameter.takes_network else "TrafficLike"
        return f"{one} | Sequence[{one}]" if parameter.is_list else one
    if parameter.is_number and not parameter.is_list:
        return "Number"
    return {"minimal": "PathsLike", "flow": "str | Sequence[object]"}.get(parameter.name, "Value")


def described(keyword: str, parameter: Any) -> str:
    more = [f"The default is {parameter.default}."] if parameter.default else []
    if parameter.takes_network:
        more.append("Also a NetworkX graph or a Network.")
    elif parameter.takes_matrix:
        more.append("Also a NumPy array or a SciPy sparse matrix, with the sender as the row.")
    elif parameter.name == "minimal":
        more.append("Also a list of paths in the network's nodes, or a dict from path to weight.")
    elif parameter.writes_file:
        more.append("A path, an open file, or True to keep the text in the result's `files`.")
    text = " ".join([parameter.help.rstrip(".") + ".", *more])
    return keyword + "\n" + textwrap.indent(textwrap.fill(text, 100, break_on_hyphens=False), "    ")


def function(name: str, command: Any) -> str:
    heads = []
    for keyword, one in command.operands.items():
        heads.append(f"{'*' * one.is_list}{keyword}: {annotation(one)}" + " | None = None" * bool(one.default))
    if not any(one.is_list for one in command.operands.values()):
        heads.append("*")
    for keyword, one in command.options.items():
        heads.append(f"{keyword}: bool = False" if one.is_switch else f"{keyword}: {annotation(one)} | None = None")
    entries = [described(*entry) for entry in {**command.operands, **command.options}.items()]
    manual = "\n".join([command.summary + ".", "", "Parameters", "----------", *entries, ""])
    manual = manual.replace("\\", "\\\\").replace('"""', '\\"""')
    body = textwrap.indent(f'"""{manual}"""\nreturn call({command.name!r}, locals())', "    ")
    return f"\ndef {name}(\n" + "".join(f"    {head},\n" for head in heads) + f") -> Result:\n{body}\n"


def main() -> None:
    # The package's own __init__ imports the file that is being written.
    package = sys.modules["loadline"] = ModuleType("loadline")
    package.__path__ = [sys.argv[1]]
    records = importlib.import_module("loadline._records")
    functions = {records.python_name(name): command for name, command in records.COMMANDS.items()}
    parts = [HEAD, f"__all__ = {list(functions)!r}\n", *(function(*entry) for entry in functions.items())]
    sys.stdout.buffer.write("\n".join(parts).encode())


if __name__ == "__main__":
    main()
