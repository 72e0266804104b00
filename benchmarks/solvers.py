#!/usr/bin/env python3
"""Loadline beside HiGHS on the written LP of the reference case, under the default model and under model 3."""
import argparse
import re
import tempfile
from pathlib import Path

from harness import REFERENCE_CASE, Run, highs, loadline, print_header, print_row

# HiGHS's first-order method, at about the accuracy of Loadline's default gap.
FIRST_ORDER = "solver = hipdlp\nkkt_tolerance = 1e-3"


def median_run(arguments: str) -> Run:
    return sorted((loadline(arguments) for _ in range(5)), key=lambda run: run.seconds)[2]


def throughput_of(run: Run) -> str:
    found = re.search(r"Objective value\s*:\s*(-[0-9.e+-]+)", run.output)
    return f"{-float(found[1]):.5f}" if found and "Time limit reached" not in run.output else "stopped"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=120, metavar="SECONDS", help="for each run of HiGHS")
    limit = f"\ntime_limit = {parser.parse_args().time_limit}"
    print_header("Model", "Accuracy", "Loadline's throughput", "Seconds", "HiGHS's throughput", "Seconds", "Ratio")
    for model, accuracy, gap, settings in [("draw", "0.1%", 0.001, FIRST_ORDER), ("3", "0.1%", 0.001, FIRST_ORDER),
                                           ("3", "exact", 0, "solver = ipm")]:
        case = f"{REFERENCE_CASE} --model {model} --gap {gap}"
        with tempfile.TemporaryDirectory() as folder:
            lp = Path(folder) / "reference.mps"
            loadline(f"{case} --write-lp {lp}")
            peer = highs(lp, settings + limit)
        own = median_run(case)
        print_row(model, accuracy, f"{own.result['lower_bound']:.5f}", own.seconds, throughput_of(peer), peer.seconds,
                  peer.seconds / own.seconds)


if __name__ == "__main__":
    main()
