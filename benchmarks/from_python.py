"""Usage: from_python.py [COUNT]. What a solve costs from Python over the library's own time, and what two threads gain.

First: ninja -C build python-package benchmarks/solves. Run it with PYTHONPATH=build/python.
"""
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import loadline
from harness import LOADLINE, print_header, print_row

CASES = [("torus:8x8", "tornado"), ("torus:8x8", "permutation"), ("jellyfish:routers=64,degree=4,p=2", "permutation")]


def cpu_seconds(count: int, topology: Any, traffic: Any) -> float:
    start = time.process_time()
    for _ in range(count):
        assert loadline.throughput(topology, traffic=traffic, threads=1).throughput > 0
    return time.process_time() - start


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    program = Path(LOADLINE).parent / "benchmarks" / "solves"
    print_header("Network", "Traffic", "Library's command, s", "Solver alone, s", "Specs / command",
                 "Built objects / solver", "Graph and array / solver")
    for topology, traffic in CASES:
        command, solver = map(float, subprocess.check_output([str(program), str(count), topology, traffic]).split())
        built = loadline.traffic(topology, traffic=traffic)
        # A graph has no coordinates, so a torus would be another LP.
        converted = "-" if topology.startswith("torus") else cpu_seconds(
            count, built.to_networkx(), built.demand.to_numpy()) / solver
        print_row(topology, traffic, command, solver, cpu_seconds(count, topology, traffic) / command,
                  cpu_seconds(count, built.network, built.demand) / solver, converted)

    print_header("Python threads", "Wall seconds for two solves", "Cores busy")
    for threads in 1, 2:
        wall, cpu = time.perf_counter(), time.process_time()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: cpu_seconds(1, "dragonfly:p=6,a=12,h=6", "permutation"), range(2)))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print_row(threads, wall, cpu / wall)


if __name__ == "__main__":
    main()
