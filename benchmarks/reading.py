#!/usr/bin/env python3
"""Reading time and memory for each format, on a fabric of 100,000 hosts and one a quarter of that size."""
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from harness import Run, loadline, print_header, print_row

HOSTS = 100_000
PORTS_DOWN = 32
Lines = Iterator[str]


@dataclass
class Fabric:
    """Leaves with 32 hosts and 32 uplinks, under half as many spines. Nodes are numbered hosts, leaves, spines."""

    hosts: int

    @property
    def leaves(self) -> int:
        return self.hosts // PORTS_DOWN

    @property
    def nodes(self) -> range:
        return range(self.hosts + self.leaves + self.leaves // 2)

    def is_host(self, node: int) -> bool:
        return node < self.hosts

    def name(self, node: int) -> str:
        return f"{'host' if self.is_host(node) else 'switch'}{node}"

    def links(self) -> Iterator[tuple[int, int]]:
        for host in range(self.hosts):
            leaf, port = divmod(host, PORTS_DOWN)
            yield host, self.hosts + leaf
            yield self.hosts + leaf, self.hosts + self.leaves + (leaf + port) % (self.leaves // 2)

    def neighbours(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in self.nodes]
        for lower, upper in self.links():
            found[lower].append(upper)
            found[upper].append(lower)
        return found


def edges(fabric: Fabric) -> Lines:
    return (f"{fabric.name(a)} {fabric.name(b)} 100Gbps" for a, b in fabric.links())


def adjacency(fabric: Fabric) -> Lines:
    for node, others in enumerate(fabric.neighbours()):
        yield f"{fabric.name(node)}: " + " ".join(map(fabric.name, others))


def anynet(fabric: Fabric) -> Lines:
    def end(node: int) -> str:
        return f"node {node}" if fabric.is_host(node) else f"router {node - fabric.hosts}"

    for node, others in list(enumerate(fabric.neighbours()))[fabric.hosts:]:
        yield " ".join(map(end, [node, *others]))


def graphml(fabric: Fabric) -> Lines:
    yield '<graphml><graph edgedefault="undirected">'
    yield from (f'<node id="{fabric.name(node)}"/>' for node in fabric.nodes)
    yield from (f'<edge source="{fabric.name(a)}" target="{fabric.name(b)}"/>' for a, b in fabric.links())
    yield "</graph></graphml>"


def gml(fabric: Fabric) -> Lines:
    yield "graph ["
    yield from (f'node [ id {node} label "{fabric.name(node)}" ]' for node in fabric.nodes)
    yield from (f"edge [ source {a} target {b} ]" for a, b in fabric.links())
    yield "]"


def dot(fabric: Fabric) -> Lines:
    yield "graph {"
    yield from (f"{fabric.name(a)} -- {fabric.name(b)};" for a, b in fabric.links())
    yield "}"


def ibnetdiscover(fabric: Fabric) -> Lines:
    neighbours = fabric.neighbours()
    for node, others in enumerate(neighbours):
        yield f'{"Ca" if fabric.is_host(node) else "Switch"} {len(others)} "{node:016x}" # "{fabric.name(node)}"'
        for port, other in enumerate(others, 1):
            yield f'[{port}] "{other:016x}"[{neighbours[other].index(node) + 1}] # "{fabric.name(other)}" lid 1 4xEDR'


def slurm(fabric: Fabric) -> Lines:
    for node, others in list(enumerate(fabric.neighbours()))[fabric.hosts:]:
        below = [other for other in others if other < node]
        key = "Nodes" if fabric.is_host(below[0]) else "Switches"
        yield f"SwitchName={fabric.name(node)} {key}=" + ",".join(map(fabric.name, below))


def pairs(fabric: Fabric) -> Iterator[tuple[int, int]]:
    return ((host, (host + 10**step) % fabric.hosts) for host in range(fabric.hosts) for step in range(4))


def table(fabric: Fabric) -> Lines:
    yield "src,dst,rate"
    yield from (f"{a},{b},0.25" for a, b in pairs(fabric))


def matrix_market(fabric: Fabric) -> Lines:
    yield f"%%MatrixMarket matrix coordinate real general\n{fabric.hosts} {fabric.hosts} {4 * fabric.hosts}"
    yield from (f"{a + 1} {b + 1} 0.25" for a, b in pairs(fabric))


def save(write: Callable[[Fabric], Lines], fabric: Fabric, path: Path) -> None:
    with path.open("w") as file:
        file.writelines(line + "\n" for line in write(fabric))


def measure(write: Callable[[Fabric], Lines], fabric: Fabric, path: Path) -> tuple[Run, float]:
    """The quickest of three readings, and the file's megabytes. `traffic` does little but read."""
    # A child's peak memory starts at its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(save, write, fabric, path).result()
    is_traffic = write in (table, matrix_market)
    operands = f"torus:4,p={fabric.hosts // 4} --traffic {path}" if is_traffic else f"{path},hosts=host"
    if write is anynet:
        operands = str(path)
    if write is slurm:
        operands += ",uplinks=1"
    run = min((loadline(f"traffic {operands}") for _ in range(3)), key=lambda one: one.cpu_seconds)
    if run.result["senders"] != fabric.hosts:
        sys.exit(f"{write.__name__}: read {run.result['senders']} of {fabric.hosts} hosts")
    return run, path.stat().st_size / 2**20


def main() -> None:
    small, large = Fabric(HOSTS // 4 // PORTS_DOWN * PORTS_DOWN), Fabric(HOSTS)
    print_header("Format", "File, MiB", "CPU s", "Peak MiB", "File grew", "Time grew", "Memory grew")
    with tempfile.TemporaryDirectory() as folder:
        for write in (edges, adjacency, anynet, graphml, gml, dot, ibnetdiscover, slurm, table, matrix_market):
            before, size_before = measure(write, small, Path(folder) / "input")
            run, size = measure(write, large, Path(folder) / "input")
            print_row(write.__name__, size, run.cpu_seconds, run.megabytes, size / size_before,
                      run.cpu_seconds / before.cpu_seconds, run.megabytes / before.megabytes)


if __name__ == "__main__":
    main()
