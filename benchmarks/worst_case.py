"""The time and memory of finding worst-case traffic, and what local search takes off the known patterns."""
from harness import loadline, print_header, print_row

SIZES = [
    ("fattree:k=22,n=3", "min"),
    ("slimfly:q=19", "ugal"),
    ("slimfly:q=19", "min"),
    ("dragonfly:p=8,a=16,h=8", "valiant"),
    ("torus:32x32", "rlb"),
]
SEARCHES = ["mesh:5x5", "slimfly:q=5", "dragonfly:p=2,a=4,h=2", "dragonfly:p=3,a=6,h=3"]


def main() -> None:
    print_header("Network", "Terminals", "Routing", "CPU seconds", "MB")
    for network, routing in SIZES:
        run = loadline(f"traffic {network} --traffic worst-case --routing {routing}")
        print_row(f"`{network}`", f"{run.result['terminals']:,}", f"`{routing}`", run.cpu_seconds, round(run.megabytes))
    print_header("UGAL's throughput on", "`adversarial`", "`worst-case`", "`worst-case:search=30`")
    for network in SEARCHES:
        patterns = ["adversarial", "worst-case", "worst-case:search=30"]
        runs = [loadline(f"throughput {network} --traffic {pattern}") for pattern in patterns]
        print_row(f"`{network}`", *(run.result["throughput"] for run in runs))


if __name__ == "__main__":
    main()
