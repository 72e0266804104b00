#!/usr/bin/env python3
"""The commands that take a network, from the shell and from Python, at about 100, 1,000 and 10,000 terminals."""
import argparse
import json
import sys
import tempfile
from typing import Any

from harness import limited, print_header, print_row, timed

NETWORKS = {
    100: "hyperx:5x4,p=5",
    1000: "polarfly:q=13,p=6,fail-links=0.01",
    10000: "hyperx:22x20,p=22",
}
FOLDER = tempfile.TemporaryDirectory()
RANDOM: dict[str, Any] = {"traffic": "permutation"}
ALLREDUCE: dict[str, Any] = {"op": "allreduce", "algorithm": "ring", "bytes": 1048576}
COMMANDS: dict[str, dict[str, Any]] = {
    "topology": {},
    "traffic": RANDOM,
    "throughput": RANDOM,
    "explain": RANDOM,
    "picture": {**RANDOM, "out": f"{FOLDER.name}/loads.svg"},
    "paths": {"routing": "static"},
    "rates": RANDOM,
    "latency": {**RANDOM, "routing": "min", "load": 0.05},
    "simulate": {**RANDOM, "load": 0.2},
    "check": RANDOM,
    "table": {},
    "compare": {},
    "failures": {**RANDOM, "routing": "min"},
    "improve routes": {},
    "improve placement": {**RANDOM, "routing": "min"},
    "improve links": {**RANDOM, "target": 0.7},
    "collective time": ALLREDUCE,
    "collective plan": {},
}
IN_PYTHON = """
import json, sys, time
import loadline
name, network, keywords = json.loads(sys.argv[1])
start = time.perf_counter()
getattr(loadline, name)([network] if name == "compare" else network, **keywords)
print(time.perf_counter() - start)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="The package must be on the PYTHONPATH.")
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS), metavar="COMMAND")
    parser.add_argument("--sizes", nargs="+", type=int, choices=NETWORKS, default=list(NETWORKS))
    parser.add_argument("--time-limit", type=float, default=30, metavar="SECONDS", help="for each run")
    options = parser.parse_args()
    print_header("Command", "Network", "Shell, seconds", "MB", "Python, seconds", "Python / shell")
    for size in options.sizes:
        for command in options.commands:
            network, keywords = NETWORKS[size], COMMANDS[command]
            flags = " ".join(f"--{name} {value}" for name, value in keywords.items())
            outcome = limited(f"{command} {network} {flags}", options.time_limit)
            shell = outcome.run
            if not outcome.finished:
                print_row(f"`{command}`", f"`{network}`", outcome.answer, round(shell.megabytes), "", "")
                continue
            call = json.dumps([command.replace(" ", "_"), network, keywords])
            seconds = float(timed([sys.executable, "-W", "ignore", "-c", IN_PYTHON, call]).output)
            print_row(f"`{command}`", f"`{network}`", shell.seconds, round(shell.megabytes), seconds,
                      seconds / shell.seconds)


if __name__ == "__main__":
    main()
