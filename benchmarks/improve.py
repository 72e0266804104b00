#!/usr/bin/env python3
"""`improve routes` beside OpenSM's engines on a simulated fabric, `improve placement` beside Scotch, new links beside
random ones, and the times of the searches.

It needs Debian's opensm, ibsim-utils, infiniband-diags and scotch.
"""
import argparse
import csv
import random
import subprocess
import tempfile
from pathlib import Path

from harness import loadline, print_header, print_row

ROUTE = Path(__file__).resolve().parent.parent / "tests" / "fabric" / "opensm" / "route"
ENGINES = ["minhop", "dfsssp", "nue"]
FABRICS = ["leafspine:leaves=12,spines=6,p=10,fail-links=0.06", "fattree:k=5,n=3,fail-links=0.04", "slimfly:q=5,p=3",
           "torus:4x4x4,p=2,fail-links=0.04"]
MACHINES = ["dragonfly:p=3,a=6,h=3", "torus:8x8,p=5", "hyperx:6x6,p=8", "fattree:k=7,n=3,fail-links=0.3"]
STENCIL, RANKS = "stencil:6x6x6", 216
SPARSE = ["jellyfish:routers=40,degree=4,p=2", "mesh:6x6,p=2", "torus:6x6,p=2,fail-links=0.1"]
NEW_LINKS = 4
TIMED = ["improve routes fattree:k=22,n=3,fail-links=0.01",
         "improve placement dragonfly:p=8,a=16,h=8 --traffic stencil:32x32x16 --routing min",
         "improve worst-case torus:8x8", "improve worst-case slimfly:q=5", "improve worst-case mesh:8x8",
         "improve worst-case dragonfly:p=2,a=4,h=2", "failures dragonfly:p=4,a=8,h=4 --traffic permutation"]


def graded(dump: Path, tables: Path) -> str:
    """The uniform throughput, and the mean rate under random permutations."""
    routed = f"{dump} --routing tables:path={tables}"
    if loadline(f"paths {routed}").result["credit_loop"]:
        return "credit loop"
    throughput = loadline(f"throughput {routed}").result["fabric_throughput"]
    mean = loadline(f"rates {routed} --traffic permutation --seeds 100").result["mean"]
    return f"{throughput:.3f}, {mean:.3f}"


def routes(folder: Path) -> None:
    print_header("Network: throughput, mean rate", *ENGINES, "improve routes", "Upper bound", "CPU seconds")
    design, tables = folder / "design.ibnetdiscover", folder / "improved.lfts"
    for index, network in enumerate(FABRICS):
        loadline(f"topology {network} --out {design}")
        cells = []
        for engine in ENGINES:
            dumps = folder / f"{engine}{index}"
            subprocess.run([ROUTE, design, dumps, "-R", engine, "--nue_max_num_vls", "1"], check=True)
            succeeded = f"{engine} tables configured" in (dumps / "opensm.log").read_text()
            cells.append(graded(dumps / "fabric.ibnetdiscover", dumps / "opensm-lfts.dump") if succeeded else "failed")
        run = loadline(f"improve routes {design} --out {tables}")
        print_row(network, *cells, graded(design, tables), run.result["upper_bound"], run.cpu_seconds)


def write_scotch_graph(path: Path, vertices: int, edges: set[tuple[int, int]]) -> None:
    neighbours: list[list[int]] = [[] for _ in range(vertices)]
    for one, other in sorted(edges):
        neighbours[one].append(other)
    lines = [" ".join(map(str, [len(own), *own])) for own in neighbours]
    path.write_text("\n".join(["0", f"{vertices} {len(edges)}", "0 000", *lines, ""]))


def scotch_placement(network: str, hosts: list[int], folder: Path) -> list[int]:
    """Maps the stencil onto the hosts, in the graph of the network's routers and terminals."""
    loadline(f"topology {network} --out {folder}/network.anynet")
    routers = loadline(f"topology {network}").result["routers"]
    edges: set[tuple[int, int]] = set()
    for line in (folder / "network.anynet").read_text().splitlines():
        words = line.split()
        ends = [int(number) + (routers if kind == "node" else 0)
                for kind, number in zip(words, words[1:]) if kind in ("router", "node")]
        edges.update(pair for end in ends[1:] for pair in ((ends[0], end), (end, ends[0])))
    write_scotch_graph(folder / "network.grf", max(max(edges)) + 1, edges)
    loadline(f"traffic torus:{RANKS} --traffic {STENCIL} --out {folder}/job.csv")
    with (folder / "job.csv").open() as rows:
        pairs = {(int(row["src"]), int(row["dst"])) for row in csv.DictReader(rows)}
    write_scotch_graph(folder / "job.grf", RANKS, pairs)
    (folder / "hosts.lst").write_text(" ".join(map(str, [len(hosts), *(routers + host for host in hosts)])))
    for command in ("amk_grf -lhosts.lst network.grf network.tgt", "scotch_gmap -b0 -cq job.grf network.tgt job.map"):
        subprocess.run(command.split(), cwd=folder, check=True)
    words = (folder / "job.map").read_text().split()[1:]
    mapped = dict(zip(map(int, words[::2]), map(int, words[1::2])))
    return [mapped[rank] - routers for rank in range(RANKS)]


def placements(folder: Path) -> None:
    print_header("Network", "Routing", "In order", "Scotch", "improve placement", "CPU seconds")
    for network in MACHINES:
        hosts = sorted(random.Random(1).sample(range(loadline(f"topology {network}").result["terminals"]), RANKS))
        for name, listed in (("hosts", hosts), ("scotch", scotch_placement(network, hosts, folder))):
            (folder / name).write_text("".join(f"{host}\n" for host in listed))
        for routing in ("min", "ugal"):
            question = f"{network} --traffic {STENCIL} --routing {routing}"
            scotch = loadline(f"throughput {question} --placement {folder}/scotch").result["fabric_throughput"]
            run = loadline(f"improve placement {question} --hosts {folder}/hosts")
            print_row(network, routing, run.result["before"], scotch, run.result["after"], run.cpu_seconds)


def links(folder: Path) -> None:
    print_header("Network", "Routing", "Before", "Best of 100 random choices", "improve links", "CPU seconds")
    given, extended = folder / "given.edges", folder / "extended.edges"
    for network in SPARSE:
        routers = loadline(f"topology {network} --out {given}").result["routers"]
        for routing in ("min", "ugal", "optimal"):
            question, chance, best = f"--traffic permutation --routing {routing}", random.Random(1), 0.0
            for _ in range(100):
                added = ["{} {}\n".format(*chance.sample(range(routers), 2)) for _ in range(NEW_LINKS)]
                extended.write_text(given.read_text() + "".join(added))
                best = max(best, loadline(f"throughput {extended} {question}").result["fabric_throughput"])
            run = loadline(f"improve links {given} {question} --add {NEW_LINKS}")
            print_row(network, routing, run.result["before"], best, run.result["after"], run.cpu_seconds)


def times(_: Path) -> None:
    print_header("Command, on one thread", "Before", "After", "Upper bound", "CPU seconds", "MB")
    for case in TIMED:
        run = loadline(f"{case} --threads 1")
        result = {"before": run.result.get("intact"), "after": run.result.get("fabric_throughput"), **run.result}
        print_row(case, *(result.get(key) or "" for key in ("before", "after", "upper_bound")), run.cpu_seconds,
                  round(run.megabytes))


def main() -> None:
    parts = {"routes": routes, "placements": placements, "links": links, "times": times}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder:
        for name in [only] if only else parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
