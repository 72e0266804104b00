"""Each command is a function that gives what the command line gives. Tests run from the top of the source tree."""
import inspect
import io
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import loadline
from loadline._records import COMMANDS, python_name


def call_as_typed(words: list[str]) -> tuple[str, loadline.Result]:
    name = words[0] if words[0] in COMMANDS else " ".join(words[:2])
    operands = []
    keywords: dict[str, Any] = {}
    rest = iter(words[len(name.split()):])
    for word in rest:
        if not word.startswith("--"):
            operands.append(word)
        elif COMMANDS[name].options[python_name(word[2:])].is_switch:
            keywords[python_name(word[2:])] = True
        else:
            keywords.setdefault(python_name(word[2:]), []).append(next(rest))
    keywords = {key: value[0] if value is not True and len(value) == 1 else value for key, value in keywords.items()}
    return name, getattr(loadline, python_name(name))(*operands, **keywords)


def with_flags(text: str) -> str:
    """Respells the options that a JSON text names."""
    def as_flag(found: re.Match[str]) -> str:
        is_option = any(found[1] in command.options for command in COMMANDS.values())
        return f"--{found[1].rstrip('_').replace('_', '-')} {found[2] or ''}".rstrip() if is_option else found[0]
    return re.sub(r'`(\w+)(?:=(?:\\")?([^`]*?)(?:\\")?)?`', as_flag, text)


def test_every_result_equals_the_json_of_its_command(tmp_path: Path) -> None:
    folder = tmp_path / "out"
    promised = re.findall(r"^keys (.*)", Path("tests/cli/promises.txt").read_text(), re.MULTILINE)
    lines = [shlex.split(line.replace("TMP/", f"{folder}/")) for line in [*promised, "list", "list dragonfly"]]
    folder.mkdir()
    printed = [subprocess.check_output(["loadline", *words, "--json"], text=True) for words in lines]
    shutil.rmtree(folder)
    folder.mkdir()
    called = set()
    for words, text in zip(lines, printed):
        name, result = call_as_typed(words)
        called.add(name)
        attributes = {key: getattr(result, key) for key in json.loads(text)}
        assert json.loads(with_flags(json.dumps(attributes))) == json.loads(with_flags(text)), words
        assert result.to_dict() == attributes == {key: result[key] for key in result}
    assert called == set(COMMANDS)


def test_keywords_are_the_flags_and_each_is_described() -> None:
    for name in COMMANDS:
        function = getattr(loadline, python_name(name))
        keywords = {key for key, one in inspect.signature(function).parameters.items() if one.kind == one.KEYWORD_ONLY}
        manual = subprocess.check_output(["loadline", *name.split(), "--help"], text=True)
        flags = re.findall(r"^ {2,12}--([\w-]+)", manual, re.MULTILINE)
        assert keywords == {python_name(flag) for flag in flags} - {"json", "help"}
        assert keywords <= set(inspect.cleandoc(function.__doc__).splitlines())
        assert not re.search(r"‹|--[a-z]", function.__doc__)


def test_it_prints_as_the_command_does() -> None:
    printed = subprocess.check_output("loadline topology torus:3x4".split(), text=True)
    assert f"{loadline.topology('torus:3x4')}\n" == printed


def test_numbers_lists_and_switches() -> None:
    sweep = loadline.latency("torus:4x4", routing="min", load=np.array([0.1, 0.2]), packet_flits=np.int64(4), vcs=4.0)
    assert list(sweep.loads.to_pandas()["offered"]) == [0.1, 0.2]
    assert (sweep.packet_flits, sweep.vcs) == (4, 4)
    alone = loadline.simulate("torus:4", load=0.3, cycles=100)
    (row,) = loadline.simulate("torus:4", load=[0.3], cycles=100).loads
    assert (row["offered"], row["latency"]) == (0.3, alone.latency)
    assert loadline.throughput("torus:8x8", traffic="tornado", model=3, fewest_hops=False).model == "3"
    assert loadline.compare("torus:3x3", "mesh:3x3") == loadline.compare(["torus:3x3", "mesh:3x3"])


@pytest.mark.parametrize("keywords, words", [
    ({"gap": -1}, "`gap` is '-1'"),
    ({"time_limit": "soon"}, "`time_limit` is 'soon'"),
    ({"threads": 1.5}, "`threads` is '1.5'"),
    ({"write_lp": "/no/such/folder/f.mps"}, "cannot be written"),
    ({"routing": "mni"}, "min"),
    ({"model": {}}, "`model` is a dict"),
    ({"gap": []}, "`gap` is empty"),
    ({"traffic": np.eye(9), "placement": "random"}, "`placement`"),
    ({"traffic": np.eye(9), "seed": -1}, "`seed` is '-1'"),
])
def test_bad_input_names_the_keyword(keywords: dict[str, Any], words: str) -> None:
    with pytest.raises(loadline.InputError) as raised:
        loadline.throughput("torus:3x3", **keywords)
    assert isinstance(raised.value, ValueError)
    assert words in str(raised.value) and "--" not in str(raised.value)


def test_an_output_is_a_path_an_open_file_or_kept(tmp_path: Path) -> None:
    text, binary = io.StringIO(), io.BytesIO()
    out: Any
    for out in tmp_path / "ring.edges", text, binary:
        loadline.topology("torus:3", out=out)
    kept = loadline.topology("torus:3", out=True).files["out"]
    assert kept == text.getvalue() == binary.getvalue().decode() == (tmp_path / "ring.edges").read_text()
    assert len(kept.splitlines()) == 4


def test_a_star_import_keeps_the_builtin_list() -> None:
    names: dict[str, Any] = {}
    exec("from loadline import *", names)
    assert "throughput" in names and "list" not in names
