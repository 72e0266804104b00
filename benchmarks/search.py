"""Times saturation searches under UGAL-L, and a cost expression beside the built-in rule. Run it on an idle machine.

Usage: search.py [OTHER_LOADLINE]

With the path of another build, its searches are timed too.
"""
import shlex
import sys

from harness import loadline, print_header, print_row, timed

LONG_LINKS = "dragonfly:p=4,a=8,h=4 --link-latency local=10,global=100"
SEARCHES = [LONG_LINKS, f"{LONG_LINKS} --packet-flits 8 --buffer-flits 256 --speedup 2",
            "slimfly:q=9,p=7 --link-latency 50 --vcs 6 --speedup 2", "slimfly:q=19"]
RULES = {"ugal-l": "(queue*hops)", "ugal-l-vch": "((shared ? vc_queue : queue)*hops)"}


def main(others: list[str]) -> None:
    print_header("Search", "Saturation", "Million flit-hops", "Seconds", "CPU seconds",
                 *(f"`{other}`, seconds" for other in others))
    for case in SEARCHES:
        command = f"simulate {case} --traffic permutation --routing ugal-l"
        run = loadline(command)
        peers = (timed([other, *shlex.split(command)]).seconds for other in others)
        print_row(f"`{case}`", run.result["saturation"], run.result["flit_hops"] / 1e6, run.seconds, run.cpu_seconds,
                  *peers)
    print()
    print_header("Rule", "CPU seconds, built in", "As an expression", "Ratio")
    command = "simulate dragonfly:p=4,a=8,h=4 --load 0.4 --warmup-cycles 1000 --cycles 5000 --threads 1"
    for name, cost in RULES.items():
        built_in = loadline(f"{command} --routing {name}")
        written = loadline(f"{command} --routing 'ugal-l:cost={cost}'")
        if written.result["latency"] != built_in.result["latency"]:
            sys.exit(f"{name} and its expression give different results")
        print_row(f"`{name}`", built_in.cpu_seconds, written.cpu_seconds, written.cpu_seconds / built_in.cpu_seconds)


if __name__ == "__main__":
    main(sys.argv[1:])
