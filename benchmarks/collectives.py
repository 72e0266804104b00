"""Collective times beside the flit-level replay and SimGrid, million-rank trees, GPU clusters, and planned routes."""
import argparse
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import Run, loadline, print_header, print_row, timed, unit_y

REPLAY_NETWORKS = ["torus:8x8", "torus:5x5", "fattree:k=4,n=3", "leafspine:leaves=8,spines=2,p=8",
                   "dragonfly:p=2,a=4,h=2"]
# The bytes that make the smallest message 256 flits on 64 ranks or so.
REPLAY_CALLS = [("allreduce", "recursive-doubling", 1), ("allreduce", "rabenseifner", 64), ("allreduce", "ring", 72),
                ("alltoall", "pairwise", 1), ("allgather", "bruck", 1), ("bcast", "binomial", 1),
                ("allreduce", "tree", 1)]

# The sides are odd because SimGrid sends a message that could go either way round one way, where we split it.
SIMGRID_NETWORKS = [("torus:7x7", 49, "TORUS", "7,7"), ("torus:5x5x5", 125, "TORUS", "5,5,5"),
                    ("fattree:k=4,n=3", 64, "FAT_TREE", "3;4,4,4;1,4,4;1,1,1"),
                    ("leafspine:leaves=16,spines=4,p=16", 256, "FAT_TREE", "2;16,16;1,4;1,1")]
# Our operation and algorithm, SimGrid's name for it, the bytes, and the call in SimGrid's trace.
SIMGRID_CALLS = [("allreduce", "recursive-doubling", "rdb", 1 << 20, "{0} 0"),
                 ("allgather", "ring", "NTSLR", 1 << 16, "{0} {0}"),
                 ("allgather", "bruck", "bruck", 1 << 16, "{0} {0}"),
                 ("alltoall", "pairwise", "ring", 1 << 16, "{0} {0}"),
                 ("bcast", "binomial", "binomial_tree", 1 << 20, "{0}")]
# Plain latency and bandwidth, with none of the corrections that SimGrid fitted to TCP and to MPI libraries.
SIMGRID_SETTINGS = ["network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "network/weight-S:0",
                    "smpi/send-is-detached-thresh:0", "smpi/simulate-computation:no"]


def replay(routing: str, placement: str, method: str, flits: int) -> None:
    print_header(f"Model / replay - 1, {routing}, {placement}", *(f"{op} {name}" for op, name, _ in REPLAY_CALLS))
    errors = []
    for network in REPLAY_NETWORKS:
        row = [loadline(f"collective time {network} --op {op} --algorithm {name} --bytes {64 * flits * factor} "
                        f"--routing {routing} --placement {placement} --method {method} --simulate").result["error"]
               for op, name, factor in REPLAY_CALLS]
        print_row(f"`{network}`", *(f"{error:+.1%}" for error in row))
        errors += [abs(error) for error in row]
    print(f"\nMean {statistics.mean(errors):.1%}, worst {max(errors):.1%}, "
          f"{sum(error <= 0.1 for error in errors)} of {len(errors)} within 10%")


def smpirun(hosts: int, shape: str, parameters: str, op: str, algorithm: str, call: str) -> tuple[float, Run]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "platform.xml").write_text(
            '<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f'<platform version="4.1"><cluster id="c" prefix="h" suffix="" radical="0-{hosts - 1}" speed="1Gf" '
            f'bw="100Gbps" lat="100ns" sharing_policy="SPLITDUPLEX" topology="{shape}" topo_parameters="{parameters}" '
            'loopback_bw="1000TBps" loopback_lat="0s"/></platform>\n')
        (folder / "hosts").write_text("".join(f"h{rank}\n" for rank in range(hosts)))
        (folder / "trace").write_text(
            "".join(f"{rank} init\n{rank} {op} {call}\n{rank} finalize\n" for rank in range(hosts)))
        (folder / "traces").write_text(f"{folder}/trace\n")
        run = timed(["smpirun", "-np", str(hosts), "-platform", f"{folder}/platform.xml",
                     "-hostfile", f"{folder}/hosts", "-replay", f"{folder}/traces", f"--log=root.app:file:{folder}/log",
                     "--log=root.fmt:%.12r:%m%n", f"--cfg=smpi/{op}:{algorithm}",
                     *(f"--cfg={setting}" for setting in SIMGRID_SETTINGS)])
        log = (folder / "log").read_text()
    found = re.search(r"([0-9.]+):Simulation time", log)
    if run.status != 0 or not found:
        sys.exit(f"SimGrid failed on {op} {algorithm}: {log}")
    return float(found[1]), run


def simgrid() -> None:
    if not shutil.which("smpirun"):
        sys.exit("SimGrid is needed: install Debian's libsimgrid-dev")
    print_header("Network", "Collective", "Flows on a link", "SimGrid (us)", "auto / SimGrid - 1",
                 "flows / SimGrid - 1", "Speed of auto", "Speed of flows")
    for network, hosts, shape, parameters in SIMGRID_NETWORKS:
        for op, algorithm, their_algorithm, size, call in SIMGRID_CALLS:
            ours = [loadline(f"collective time {network} --op {op} --algorithm {algorithm} --bytes {size} "
                             f"--routing min --overhead-ns 0 --reduce-ns-per-byte 0 --threads 1 --method {method}")
                    for method in ("auto", "flows")]
            seconds, theirs = smpirun(hosts, shape, parameters, op, their_algorithm, call.format(size))
            print_row(f"`{network}`", f"{op} {algorithm}", float(ours[0].result["max_link_flows"]),
                      f"{seconds * 1e6:.1f}", *(f"{run.result['seconds'] / seconds - 1:+.1%}" for run in ours),
                      *(f"{theirs.cpu_seconds / run.cpu_seconds:.1f}" for run in ours))


def trees(y: float) -> None:
    print_header("Network", "Ranks", "Allreduce (us)", "Seconds", f"In Y = {y:.1f} s", "MB")
    for network in ["torus:16x16x16x16x16", "dragonfly:p=23,a=46,h=23"]:
        run = loadline(f"collective time {network} --op allreduce --algorithm tree --degree 8 --bytes 8 --routing min")
        print_row(f"`{network}`", run.result["ranks"], run.result["microseconds"], run.seconds, run.seconds / y,
                  round(run.megabytes))


def large(y: float) -> None:
    print_header("Case", "Routing", "Bus bandwidth (Gb/s)", "Seconds", "Of the target", "MB")
    gpus = "time clos:radix=64,terminals=4096,node=8,rails=true,gbps=400 --overhead-ns 0 --reduce-ns-per-byte 0"
    cases = [(f"{gpus} --op allreduce --algorithm rings --bytes 1G", routing, y) for routing in ("min", "ugal")]
    cases += [(f"{gpus} --op alltoall --algorithm linear --bytes 256K", routing, y) for routing in ("min", "ugal")]
    cases.append(("plan hyperx:10x10x10,p=10 --placement random", "", 2 * y))
    for case, routing, target in cases:
        run = loadline(f"collective {case}" + (f" --routing {routing}" if routing else ""))
        print_row(f"`{case}`", routing, round(run.result["bus_gbps"]), run.seconds, run.seconds / target,
                  round(run.megabytes))


def plans(placements: int = 50) -> None:
    print_header("Speed over static routes: mean (least to most)", "ecmp", "greedy", "planned", "bound")
    published = "leafspine:leaves=4,spines=2,p=7"
    for case in [f"{published} --ranks 8", f"{published} --ranks 16", "fattree:k=4,n=3"]:
        for placement, seeds in [("linear", 1), ("random", placements)]:
            results = [loadline(f"collective plan {case} --placement {placement} --seed {seed + 1}").result["routes"]
                       for seed in range(seeds)]
            columns = [[routes[way]["speedup"] for routes in results] for way in range(1, 5)]
            print_row(f"`{case}`, {placement}",
                      *(f"{statistics.mean(gains):.2f}" + (f" ({min(gains):.2f} to {max(gains):.2f})" * (seeds > 1))
                        for gains in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["replay", "simgrid", "trees", "large", "plans"])
    parser.add_argument("--y", type=float, help="for trees and large: Y in seconds, in place of timing HiGHS")
    parser.add_argument("--routing", default="min", help="for replay")
    parser.add_argument("--placement", default="linear", help="for replay")
    parser.add_argument("--method", default="auto", help="for replay")
    parser.add_argument("--flits", type=int, default=256, help="for replay: the size of the smallest message")
    arguments = parser.parse_args()
    if arguments.table == "replay":
        replay(arguments.routing, arguments.placement, arguments.method, arguments.flits)
    elif arguments.table == "simgrid":
        simgrid()
    elif arguments.table == "trees":
        trees(arguments.y or unit_y())
    elif arguments.table == "large":
        large(arguments.y or unit_y())
    else:
        plans()


if __name__ == "__main__":
    main()
