"""What the benchmarks share: timing a whole process, the unit Y, and Markdown tables."""
import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LOADLINE = os.environ.get("LOADLINE", str(Path(__file__).resolve().parent.parent / "build" / "loadline"))
REFERENCE_CASE = "throughput dragonfly:p=4,a=8,h=4 --traffic permutation"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    status: int
    output: str

    @property
    def result(self) -> Any:
        return json.loads(self.output)


def timed(command: Sequence[str]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Run(seconds, cpu_seconds, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), output)


def loadline(arguments: str, allowed: Sequence[int] = (0,)) -> Run:
    run = timed([LOADLINE, *shlex.split(arguments), "--json"])
    if run.status not in allowed:
        sys.exit(f"loadline {arguments} ended with status {run.status}")
    return run


@dataclass
class Outcome:
    run: Run
    finished: bool
    answer: str


def limited(arguments: str, seconds: float) -> Outcome:
    """A run that may be refused or reach its time limit, which a table shows in place of ending there."""
    run = loadline(f"{arguments} --time-limit {seconds}", allowed=(0, 2, 3, 4))
    if run.status == 2:
        return Outcome(run, False, "refused")
    lower, upper = run.result.get("lower_bound"), run.result.get("upper_bound")
    answer = f"{lower:.4f} to {upper:.4f}" if lower and upper else ""
    if run.status == 3:
        return Outcome(run, False, f"stopped at {answer}" if answer else "stopped")
    return Outcome(run, True, answer)


def add_limit_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="for each case; by its target unless given")
    parser.add_argument("--y", type=float, metavar="SECONDS", help="take this for Y in place of timing HiGHS")


def highs(lp: Path, settings: str = "solver = ipm") -> Run:
    program = shutil.which(os.environ.get("HIGHS", "highs"))
    if not program:
        sys.exit("HiGHS is needed: install conda-forge's `highs`, and put it on the PATH or name it in $HIGHS")
    options = lp.with_name("highs.options")
    options.write_text(f"log_file = {lp.with_name('highs.log')}\n{settings}\n")
    return timed([program, "--options_file", str(options), str(lp)])


def unit_y() -> float:
    """Y: HiGHS's interior-point seconds on the written LP of the reference case under model 3."""
    with tempfile.TemporaryDirectory() as folder:
        lp = Path(folder) / "reference.mps"
        loadline(f"{REFERENCE_CASE} --model 3 --write-lp {lp}")
        return highs(lp).seconds


def print_row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def print_header(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|" + "---|" * len(headings))
