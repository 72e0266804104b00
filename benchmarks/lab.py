#!/usr/bin/env python3
"""Times build/lab.html in Chromium against Y and against build/loadline. Run scripts/lab test first."""
import sys
from pathlib import Path

from harness import REFERENCE_CASE, loadline, print_header, print_row, timed, unit_y

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "build" / "lab.html"
REPEATS = 3


def in_page(fragment: str) -> dict[str, float]:
    """The least seconds from opening to the `first` answer and to its being `explained`, and those of the `solve`."""
    run = timed(["node", str(HERE / "lab.js"), str(PAGE), fragment, str(REPEATS)])
    if run.status != 0:
        sys.exit("the page could not be timed")
    return {key: min(times[key] for times in run.result) for key in run.result[0]}


def main() -> None:
    y = unit_y()
    opening = in_page("")
    solve = in_page("#topology=dragonfly:p=4,a=8,h=4&traffic=permutation")["solve"]
    native = min(loadline(f"{REFERENCE_CASE} --threads 1").seconds for _ in range(REPEATS))
    print_header("What", "Seconds", "Compared with", "Ratio", "Target")
    print_row("From opening to the first answer", opening["first"], f"Y, {y:.3g} s", opening["first"] / y, 0.25)
    print_row("To its explanation", opening["explained"], "Y", opening["explained"] / y, "")
    print_row("The 1,056-terminal dragonfly", solve, f"one native thread, {native:.3g} s", solve / native, 5)


if __name__ == "__main__":
    main()
