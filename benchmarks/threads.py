"""One simulation of a 16,512-terminal dragonfly on one thread and on all cores. Run it on an idle machine.

Usage: threads.py [OTHER_LOADLINE]

With the path of another build, that is timed on one thread too.
"""
import os
import shlex
import sys

from harness import loadline, print_header, print_row, timed

NETWORK = "dragonfly:p=8,a=16,h=8"
CASES = ["--routing ugal --load 0.5", "--routing min --load 0.5", "--routing ugal --traffic adversarial --load 0.3"]


def main(others: list[str]) -> None:
    cores = len(os.sched_getaffinity(0))
    print_header(f"`{NETWORK}`", "Seconds on 1 thread", f"On {cores}", "Ratio",
                 *(f"`{other}` on 1" for other in others))
    for case in CASES:
        command = f"simulate {NETWORK} {case} --warmup-cycles 100 --cycles 300"
        alone = loadline(f"{command} --threads 1")
        together = loadline(f"{command} --threads {cores}")
        if together.output != alone.output:
            sys.exit(f"{command}: the result depends on the threads")
        peers = (timed([other, *shlex.split(command), "--threads", "1"]).seconds for other in others)
        print_row(f"`{case}`", alone.seconds, together.seconds, alone.seconds / together.seconds, *peers)


if __name__ == "__main__":
    main(sys.argv[1:])
