#!/usr/bin/env python3
"""The default answer on large, damaged and densely loaded networks, and the commands around it, beside targets."""
import argparse

from harness import add_limit_options, limited, print_header, print_row, unit_y

RANDOM = "--traffic permutation"
DRAGONFLY = "dragonfly:p=8,a=16,h=8"
MOST_MEGABYTES = 4096

# Each case by name, with its command and the most that it may take, in Y.
CASES: dict[str, tuple[str, float]] = {
    "reference": (f"throughput dragonfly:p=4,a=8,h=4 {RANDOM}", 0.01),
    "slimfly": (f"throughput slimfly:q=19 {RANDOM}", 0.15),
    "dragonfly": (f"throughput {DRAGONFLY} {RANDOM}", 0.15),
    "adversarial": (f"throughput {DRAGONFLY} --traffic adversarial", 0.3),
    "torus": (f"throughput torus:16x16x16 {RANDOM}", 0.6),
    "jellyfish": (f"throughput jellyfish:routers=1000,degree=16,p=8 {RANDOM}", 0.7),
    "dragonfly-plus": (f"throughput dragonfly+:p=10,leaves=10,h=10 {RANDOM}", 1),
    "fattree": (f"throughput fattree:k=47,n=3 {RANDOM}", 1),
    "frontier": (f"throughput frontier-like {RANDOM} --gap 0.01", 1),
    "damaged": (f"throughput {DRAGONFLY},fail-links=0.01 {RANDOM}", 1.5),
    "half-permutation": (f"throughput {DRAGONFLY} {RANDOM}:fraction=0.5 --gap 0.01", 8),
    "large": (f"throughput dragonfly:p=13,a=26,h=13 {RANDOM} --gap 0.01", 2),
    "million": (f"throughput dragonfly:p=23,a=46,h=23 {RANDOM} --gap 0.01", 30),
    "compare": ("compare dragonfly:p=7,a=14,h=7 slimfly:q=19 clos:radix=36,terminals=10000", 5),
    "compare-damaged": ("compare clos:radix=24,terminals=1000,fail-links=2%", 1),
    "design": ("design --terminals 1000 --radix 32", 4),
    "table": ("table polarfly:q=27", 3),
    "worst-case": ("throughput fattree:k=22,n=3 --routing min --traffic worst-case", 0.3),
    "plan": ("collective plan hyperx:10x10x10,p=10 --placement random", 2),
    "ksp": (f"throughput jellyfish:routers=2500,degree=12,p=4 {RANDOM} --minimal ksp:k=4 --gap 0.01", 5),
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
