"""The library's records of its commands, from which the functions, their help and their conversions are made."""
import keyword
from dataclasses import dataclass

from . import _core


def python_name(name: str) -> str:
    name = name.replace("-", "_").replace(" ", "_")
    return name + "_" if keyword.iskeyword(name) else name


@dataclass(frozen=True)
class Parameter:
    name: str
    value_name: str
    help: str
    default: str
    is_switch: bool
    is_list: bool
    is_number: bool
    writes_file: bool

    @property
    def takes_network(self) -> bool:
        return self.name in ("topology", "topologies")

    @property
    def takes_matrix(self) -> bool:
        return self.value_name.startswith("PATTERN")


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    operands: dict[str, Parameter]  # By keyword.
    options: dict[str, Parameter]


def _by_keyword(parameters: list[Parameter]) -> dict[str, Parameter]:
    return {python_name(parameter.name): parameter for parameter in parameters}


COMMANDS = {name: Command(name, summary, *(_by_keyword([Parameter(**one) for one in part]) for part in parts))
            for name, summary, *parts in _core.commands()}
