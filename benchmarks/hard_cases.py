#!/usr/bin/env python3
"""The cases that leave the fast path of an intact network under a permutation, each beside its target."""
import argparse

from harness import add_limit_options, limited, print_header, print_row, unit_y

RANDOM = "--traffic permutation"
DRAGONFLY = "dragonfly:p=8,a=16,h=8"
MOST_MEGABYTES = 4096

# Each case by name, with its command and the most that it may take, in Y.
CASES: dict[str, tuple[str, float]] = {
    "small-torus-link-uniform": ("throughput torus:8x8x8,remove-links=0-1", 0.5),
    "torus-link": (f"throughput torus:16x16x16,remove-links=0-1 {RANDOM}", 3),
    "torus-link-uniform": ("throughput torus:16x16x16,remove-links=0-1 --gap 0.01", 10),
    "dragonfly-damaged": (f"throughput {DRAGONFLY},fail-links=0.01 {RANDOM}", 4),
    "dragonfly-link-uniform": (f"throughput {DRAGONFLY},remove-links=0-1 --gap 0.01", 3),
    "half-adversarial": (f"throughput {DRAGONFLY} --traffic adversarial:fraction=0.5", 2),
    "half-permutation": (f"throughput {DRAGONFLY} {RANDOM}:fraction=0.5", 4),
    "rlb": ("throughput torus:16x16x16 --routing rlb", 0.1),
    "fattree": (f"throughput fattree:k=47,n=3 {RANDOM}", 1),
    "clos": (f"throughput clos:radix=64,terminals=50000,taper=2 {RANDOM}", 1),
    "frontier": (f"throughput frontier-like {RANDOM}", 3),
    "frontier-damaged": (f"throughput frontier-like:fail-links=0.01 {RANDOM}", 6),
    "degenerate": ("throughput hyperx:8x8x8,p=8 --traffic digit-reversal --routing optimal --gap 0.01", 1),
    "jellyfish": (f"throughput jellyfish:routers=1000,degree=16,p=8 {RANDOM}", 0.4),
    "million": (f"throughput dragonfly:p=23,a=46,h=23 {RANDOM} --gap 0.01", 15),
    "compare": ("compare dragonfly:p=7,a=14,h=7 slimfly:q=19 clos:radix=36,terminals=10000", 5),
    "check": (f"check slimfly:q=19 {RANDOM}", 4),
    "reference": (f"throughput dragonfly:p=4,a=8,h=4 {RANDOM}", 0.01),
    "reference-exact": (f"throughput dragonfly:p=4,a=8,h=4 {RANDOM} --gap 0", 0.1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES), metavar="CASE",
                        help=", ".join(CASES))
    add_limit_options(parser)
    options = parser.parse_args()
    y = options.y or unit_y()
    print(f"Y = {y:.3g} s")
    print_header("`loadline ...`", "Answer", "Seconds", "Y", "CPU, Y", "MB", "Target, Y")
    for name in options.cases:
        command, target = CASES[name]
        outcome = limited(command, options.time_limit or max(2 * target, 1) * y)
        run = outcome.run
        met = outcome.finished and run.seconds <= target * y and run.megabytes <= MOST_MEGABYTES
        print_row(f"`{command}`", outcome.answer, run.seconds, run.seconds / y, run.cpu_seconds / y,
                  round(run.megabytes), f"{target}" if met else f"{target}, missed")


if __name__ == "__main__":
    main()
