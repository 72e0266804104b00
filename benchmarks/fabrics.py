#!/usr/bin/env python3
"""Forwarding tables and jobs at scale. It writes a k-ary 3-tree as a dump and an .fdbs file, and removes both."""
import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import loadline, print_header, print_row, unit_y

LEVELS = 3
SWITCH_GUIDS = 0x200000
HOST_GUIDS = 0x100000


class Tree:
    """Ports 1 .. k lead down and k + 1 .. 2k up. The hosts have the first LIDs."""

    def __init__(self, k: int) -> None:
        self.k = k
        self.width = k * k
        self.hosts = k * self.width

    def digit(self, number: int, place: int) -> int:
        return int(number // self.k**place % self.k)

    def neighbour(self, level: int, w: int, place: int, digit: int) -> str:
        other = w + (digit - self.digit(w, place)) * self.k**place
        return f'"S-{SWITCH_GUIDS + level * self.width + other:016x}"'

    def dump(self) -> Iterator[str]:
        k = self.k
        for router in range(LEVELS * self.width):
            level, w = divmod(router, self.width)
            lid = self.hosts + 1 + router
            yield f'Switch\t{2 * k} "S-{SWITCH_GUIDS + router:016x}"\t# "sw{router}" base port 0 lid {lid} lmc 0\n'
            for d in range(k):
                if level == 0:
                    yield f'[{d + 1}]\t"H-{HOST_GUIDS + w * k + d:016x}"[1]\t# 4xHDR\n'
                else:
                    below = self.neighbour(level - 1, w, level - 1, d)
                    yield f"[{d + 1}]\t{below}[{k + 1 + self.digit(w, level - 1)}]\t# 4xHDR\n"
            for d in range(k if level + 1 < LEVELS else 0):
                yield f"[{k + 1 + d}]\t{self.neighbour(level + 1, w, level, d)}[{self.digit(w, level) + 1}]\t# 4xHDR\n"
        for host in range(self.hosts):
            guid, leaf = HOST_GUIDS + host, SWITCH_GUIDS + host // k
            yield f'Ca\t1 "H-{guid:016x}"\t# "node{host}"\n'
            yield f'[1]({guid:x})\t"S-{leaf:016x}"[{host % k + 1}]\t# lid {host + 1} lmc 0 "leaf" 4xHDR\n'

    def tables(self) -> Iterator[str]:
        """D-mod-k, so that the throughput must be that of `--routing static`."""
        k = self.k

        def entries(level: int, first_port: int) -> list[str]:
            return [f"0x{host + 1:04X} : {first_port + self.digit(host, level):03}  : 03   : yes\n"
                    for host in range(self.hosts)]

        switches = "".join(f"0x{self.hosts + 1 + router:04X} : UNREACHABLE\n" for router in range(LEVELS * self.width))
        for level in range(LEVELS):
            up, down, below = entries(level, k + 1), entries(level, 1), k ** (level + 1)
            for w in range(self.width):
                first = w * k // below * below
                yield f"osm_ucast_mgr_dump_ucast_routes: Switch 0x{SWITCH_GUIDS + level * self.width + w:016x}\n"
                yield "LID    : Port : Hops : Optimal\n"
                yield "".join(up[:first] + down[first:first + below] + up[first + below:]) + switches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--k", type=int, default=22)
    parser.add_argument("--y", type=float, metavar="SECONDS", help="take this for Y in place of timing HiGHS")
    options = parser.parse_args()
    y = options.y or unit_y()
    tree = Tree(options.k)

    def row(name: str, arguments: str, target: int, *keys: str) -> None:
        run = loadline(arguments)
        result = run.result["jobs"][0] if "jobs" in run.result else run.result
        answer = ", ".join(f"{key} {result[key]}" for key in keys)
        print_row(name, answer, run.seconds, run.cpu_seconds, run.seconds / y, target, round(run.megabytes))

    with tempfile.TemporaryDirectory() as folder:
        dump, tables = Path(folder) / "tree.ibnetdiscover", Path(folder) / "tree.fdbs"
        dump.write_text("".join(tree.dump()))
        with tables.open("w") as out:
            out.writelines(tree.tables())
        print(f"Y is {y:.3g} s. {tree.hosts} hosts; the tables take {tables.stat().st_size / 2**30:.2f} GiB.")
        print_header("Case", "Answer", "Seconds", "CPU seconds", "Y", "Target", "MB")
        fabric = f"{dump} --routing tables:path={tables}"
        row("paths", f"paths {fabric}", 1, "pairs", "delivered", "credit_loop")
        row("throughput", f"throughput {fabric}", 1, "fabric_throughput")
        row("the same by `static`", f"throughput fattree:k={tree.k},n=3 --routing static", 1, "fabric_throughput")
        row("rates", f"rates {fabric} --traffic permutation --seeds 100", 1, "mean")
    jobs = " --job permutation:ranks=2064" * 8
    row("eight jobs", f"rates dragonfly:p=8,a=16,h=8{jobs} --placement random --routing ugal --gap 0.01", 10,
        "throughput", "alone")


if __name__ == "__main__":
    main()
