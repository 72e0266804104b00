#!/usr/bin/env python3
"""The time to proved bounds under the published models, in units of Y, and its growth with size in each family."""
import argparse

from harness import loadline, print_header, print_row, unit_y

RANDOM = "--traffic permutation"
LARGE_DRAGONFLY = "dragonfly:p=8,a=16,h=8"
LARGEST_DRAGONFLY = "dragonfly:p=13,a=26,h=13"

# Each case with the most that it may take, in Y.
TABLES: dict[str, list[tuple[str, float | None]]] = {
    "targets": [
        (f"dragonfly:p=4,a=8,h=4 {RANDOM}", 0.06),
        (f"dragonfly:p=4,a=8,h=4 {RANDOM} --gap 0", 0.2),
        (f"slimfly:q=19 {RANDOM}", 0.5),
        (f"{LARGE_DRAGONFLY} {RANDOM}", 4),
        *((f"{LARGE_DRAGONFLY} --traffic adversarial:groups={offset}", 1) for offset in (1, 8, 37, 64)),
        ("slimfly:q=23", 1),
        (f"torus:16x16x16 {RANDOM}", 10),
        (f"{LARGEST_DRAGONFLY} {RANDOM} --gap 0.01", 40),
    ],
    "models": [
        *((f"slimfly:q=19 {RANDOM} --gap 0.01 --model {model}", 10) for model in (0, 1, 2)),
        (f"slimfly:q=19 {RANDOM} --gap 0.01 --routing optimal", 10),
        *((f"{LARGEST_DRAGONFLY} {RANDOM} --gap 0.01 --model {model}", None) for model in (4, 5)),
        *((f"{LARGEST_DRAGONFLY} {RANDOM} --routing {routing}", None) for routing in ("min", "valiant")),
        (LARGEST_DRAGONFLY, None),
        (f"torus:16x16x16 {RANDOM} --routing rlb", None),
        (f"slimfly:q=13 {RANDOM}:fraction=0.5", None),
    ],
    "growth": [
        *((f"dragonfly:p={p},a={2 * p},h={p} {RANDOM}", None) for p in (3, 6, 10)),
        *((f"slimfly:q={q} {RANDOM}", None) for q in (7, 13, 29, 37)),
        *((f"torus:{k}x{k}x{k} {RANDOM}", None) for k in (4, 8, 12)),
        *((f"polarfly:q={q} {RANDOM}", None) for q in (13, 31)),
        *((f"hyperx:{k}x{k}x{k},p={k} {RANDOM}", None) for k in (6, 10)),
        *((f"jellyfish:routers={routers},degree=16,p=8 {RANDOM}", None) for routers in (250, 1000)),
    ],
    "offsets": [(f"{LARGE_DRAGONFLY} --traffic adversarial:groups={offset}", 1) for offset in range(1, 129)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["targets", "models", "growth"])
    tables = parser.parse_args().tables
    y = unit_y()
    print(f"Y = {y:.3g} s")
    for table in tables:
        print_header("`loadline throughput ...`", "Terminals", "Fabric's throughput", "Seconds", "Y", "Target", "MB")
        for case, target in TABLES[table]:
            run = loadline(f"throughput {case}" + ("" if "--model" in case else " --model 3"))
            result = run.result
            verdict = "" if target is None else f"{target}" if run.seconds <= target * y else f"{target}, missed"
            bounds = f"{result['lower_bound']:.4f} to {result['upper_bound']:.4f}"
            print_row(f"`{case}`", f"{result['terminals']:,}", bounds, run.seconds, run.seconds / y, verdict,
                      round(run.megabytes))


if __name__ == "__main__":
    main()
