#!/usr/bin/env python3
"""Every family at two sizes, intact and damaged, under each kind of traffic and routing. Lists the slowest cells."""
import argparse
import itertools
import sys

from harness import add_limit_options, limited, print_header, print_row, unit_y

# About 1,000 and 10,000 terminals; grids with one terminal a router have 512 and 4,096 routers.
FAMILIES = {
    "torus": ("torus:8x8x8", "torus:16x16x16"),
    "mesh": ("mesh:8x8x8", "mesh:16x16x16"),
    "hypercube": ("hypercube:n=9", "hypercube:n=12"),
    "hyperx": ("hyperx:6x6x5,p=6", "hyperx:10x10x10,p=10"),
    "dragonfly": ("dragonfly:p=4,a=8,h=4", "dragonfly:p=7,a=14,h=7"),
    "dragonfly+": ("dragonfly+:p=6,leaves=6,h=5", "dragonfly+:p=10,leaves=10,h=10"),
    "slimfly": ("slimfly:q=9", "slimfly:q=19"),
    "polarfly": ("polarfly:q=13", "polarfly:q=27"),
    "jellyfish": ("jellyfish:routers=200,degree=10,p=5", "jellyfish:routers=1250,degree=16,p=8"),
    "fattree": ("fattree:k=10,n=3", "fattree:k=22,n=3"),
    "clos": ("clos:radix=18,terminals=1000", "clos:radix=36,terminals=10000"),
    "leafspine": ("leafspine:leaves=44,spines=23,p=23", "leafspine:leaves=140,spines=72,p=72"),
}
SIZES = ["small", "large"]
DAMAGE = {"intact": "", "damaged": ",fail-links=0.01"}
TRAFFIC = ["uniform", "permutation", "adversarial", "permutation:fraction=0.5"]
ROUTINGS = ["min", "valiant", "ugal"]


def target_of(family: str, size: str, traffic: str) -> float:
    """The most that a cell may take, in Y."""
    has_4096_routers = size == "large" and family in ("torus", "mesh", "hypercube")
    is_dense = traffic == "uniform" or "fraction" in traffic
    return 20 if has_4096_routers and is_dense else 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    axes = {"families": list(FAMILIES), "sizes": SIZES, "damage": list(DAMAGE), "traffic": TRAFFIC,
            "routings": ROUTINGS}
    for name, values in axes.items():
        parser.add_argument(f"--{name}", nargs="+", choices=values, default=values)
    parser.add_argument("--slowest", type=int, default=20, help="how many cells to list, beside all that miss")
    add_limit_options(parser)
    options = parser.parse_args()
    y = options.y or unit_y()
    cells = []
    for family, size, damage, traffic, routing in itertools.product(*(getattr(options, name) for name in axes)):
        case = f"{FAMILIES[family][SIZES.index(size)]}{DAMAGE[damage]} --traffic {traffic} --routing {routing}"
        target = target_of(family, size, traffic)
        outcome = limited(f"throughput {case} --gap 0.01", options.time_limit or target * y)
        print(f"{outcome.run.seconds:8.2f} s {outcome.run.cpu_seconds:8.2f} CPU s  {case}", file=sys.stderr)
        cells.append((case, outcome, target, outcome.finished and outcome.run.seconds <= target * y))

    cells.sort(key=lambda cell: (cell[3], -cell[1].run.seconds))
    missed = sum(not met for *_, met in cells)
    print(f"Y = {y:.3g} s. Cells over their target: {missed} of {len(cells)}.")
    print_header("`loadline throughput ... --gap 0.01`", "Answer", "Seconds", "Y", "CPU, Y", "MB", "Target, Y")
    for case, outcome, target, met in cells[:max(options.slowest, missed)]:
        run = outcome.run
        print_row(f"`{case}`", outcome.answer, run.seconds, run.seconds / y, run.cpu_seconds / y,
                  round(run.megabytes), f"{target}" if met else f"{target}, missed")


if __name__ == "__main__":
    main()
