#!/usr/bin/env python3
"""Time and memory on GPU clusters: throughput on 32,768 GPUs, whole and damaged, and collectives on 4,096."""
import argparse

from harness import limited, loadline, print_header, print_row

WORKLOADS = {
    "all-to-all": ("min", "spray", "ugal"),
    "ring:stride=8": ("min", "spray", "ugal", "ecmp:flows=4"),
}
COLLECTIVES = ("--op allreduce --algorithm rings --bytes 1G", "--op alltoall --algorithm linear --bytes 1M")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", type=int, default=32768, help="a multiple of 256")
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help="for each case")
    options = parser.parse_args()

    network = f"clos:radix=64,terminals={options.gpus},node=8,rails=true"
    print_header("Links down", "Traffic", "Routing", "Fabric throughput", "Seconds", "MB")
    for failed in ("0%", "1%"):
        for traffic, routings in WORKLOADS.items():
            for routing in routings:
                outcome = limited(f"throughput {network},fail-links={failed} --traffic {traffic} --routing {routing}",
                                  options.time_limit)
                print_row(failed, traffic, routing, outcome.answer, outcome.run.seconds, round(outcome.run.megabytes))

    print_header("Collective on gpu-rail-optimised", "Bus Gb/s", "Seconds", "MB")
    for collective in COLLECTIVES:
        run = loadline(f"collective time gpu-rail-optimised {collective}")
        print_row(collective, round(run.result["bus_gbps"]), run.seconds, round(run.megabytes))


if __name__ == "__main__":
    main()
