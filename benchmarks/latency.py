"""The queueing model against the simulator, at 10% to 70% of the simulated saturation.

Usage: latency.py [extensions|adaptive]   (Duato's routing on tori; other routers and oblivious routings; UGAL)
"""
import statistics
import sys
from dataclasses import dataclass

from harness import LOADLINE, loadline, print_header, print_row, timed

MEAN_TARGET = 0.05
WORST_TARGET = 0.10
TIME_TARGET = 0.01
REPEATS = 7

# Network, digit-reversal fraction, VCs, flits.
DUATO = [
    ("8x8", 0, 4, 16),
    ("8x8", 0.6, 3, 48),
    ("10x10", 1, 5, 32),
    ("4x4", 0.2, 6, 64),
    ("8x8,directed=true", 0.2, 3, 32),
    ("6x6,directed=true", 1, 4, 64),
    ("10x10,directed=true", 0.5, 6, 16),
    ("4x4x4", 0.8, 6, 32),
    ("5x5x5", 0, 3, 64),
    ("8x8x8", 0.4, 4, 16),
    ("3x3x3,directed=true", 1, 3, 16),
    ("5x5x5,directed=true", 0, 5, 48),
]
EXTENSIONS = [
    "torus:6x6 --traffic tornado --routing duato --router wormhole",
    "mesh:6x6 --traffic transpose --routing duato --router wormhole",
    "torus:6x6 --routing duato --router wormhole --buffer-flits 16",
    "torus:6x6 --routing duato --router wormhole --link-latency 4",
    "torus:6x6 --routing duato --router wormhole --packet-flits 4",
    "torus:6x6 --routing min --router wormhole",
    "slimfly:q=5,p=2 --traffic permutation --routing min --router wormhole",
    "fattree:k=4,n=2 --routing min --router wormhole",
    "torus:6x6 --traffic tornado --routing valiant --router wormhole",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --routing valiant --router wormhole",
    "torus:6x6 --routing min",
    "torus:6x6 --routing min --packet-flits 16",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --routing valiant",
]
ADAPTIVE = [
    "dragonfly:p=2,a=4,h=2",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial",
    "dragonfly:p=4,a=8,h=4 --traffic adversarial",
    "dragonfly:p=3,a=6,h=3,g=7 --traffic adversarial",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --bias 30",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --link-latency local=10,global=30",
    "torus:8x8 --traffic tornado",
    "torus:6x6,fail-links=10% --traffic transpose",
    "slimfly:q=5 --traffic adversarial",
    "polarfly:q=5 --traffic permutation",
    "hyperx:4x4,p=4 --traffic adversarial",
    "fattree:k=4,n=2 --traffic permutation",
    "dragonfly:p=2,a=4,h=2 --router wormhole",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --router wormhole",
    "torus:6x6 --traffic tornado --router wormhole",
    "slimfly:q=5,p=2 --traffic permutation --router wormhole",
    "mesh:6x6 --traffic transpose --routing min-adaptive",
    "torus:6x6 --routing min-adaptive --router wormhole",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --speedup 1",
    "dragonfly:p=2,a=4,h=2 --traffic adversarial --router wormhole --bias 8",
    "dragonfly:p=2,a=4,h=2 --packet-flits 8",
    "torus:8x8 --traffic tornado --packet-flits 16",
]
TABLES = {"extensions": EXTENSIONS, "adaptive": ADAPTIVE}


@dataclass
class Comparison:
    saturation: float
    errors: list[float]
    model_seconds: float
    simulator_seconds: float


def compare(case: str, tenths: range) -> Comparison:
    saturation = loadline(f"simulate {case}").result["saturation"]
    curve = f"{case} --threads 1 --load " + ",".join(f"{saturation * tenth / 10:.4g}" for tenth in tenths)
    simulated = loadline(f"simulate {curve}")
    modelled = min((loadline(f"latency {curve}") for _ in range(REPEATS)), key=lambda run: run.cpu_seconds)
    pairs = zip(modelled.result["loads"], simulated.result["loads"])
    errors = [(point["latency"] or float("inf")) / run["latency"] - 1 for point, run in pairs]
    return Comparison(saturation, errors, modelled.cpu_seconds, simulated.cpu_seconds)


def mean_and_worst(errors: list[float]) -> tuple[float, float]:
    return statistics.mean(abs(error) for error in errors), max(errors, key=lambda error: abs(error))


def error_cells(errors: list[float]) -> tuple[str, str]:
    mean, worst = mean_and_worst(errors)
    return f"{mean:.1%}", f"{worst:+.1%}"


def duato() -> bool:
    print_header("Torus", "Reversed", "VCs", "Flits", "Saturation", "Mean error", "Worst error",
                 "Model (ms)", "Of the simulator's", "Less start-up")
    errors = []
    slowest = 0.0
    for torus, fraction, vcs, flits in DUATO:
        result = compare(f"torus:{torus} --traffic digit-reversal:fraction={fraction} --routing duato "
                         f"--router wormhole --vcs {vcs} --packet-flits {flits}", range(1, 8))
        start_up = min(timed([LOADLINE, "--version"]).cpu_seconds for _ in range(REPEATS))
        whole = result.model_seconds / result.simulator_seconds
        work = (result.model_seconds - start_up) / (result.simulator_seconds - start_up)
        print_row(f"`{torus}`", fraction, vcs, flits, result.saturation, *error_cells(result.errors),
                  round(result.model_seconds * 1000), f"{whole:.2%}", f"{work:.2%}")
        errors += result.errors
        slowest = max(slowest, work)
    print_row("All", "", "", "", "", *error_cells(errors), "", "", "")
    mean, worst = mean_and_worst(errors)
    return mean <= MEAN_TARGET and abs(worst) <= WORST_TARGET and slowest < TIME_TARGET


def by_load(cases: list[str]) -> None:
    print_header("Case", "Saturation", "Error at 10%", "30%", "50%", "70%")
    for case in cases:
        result = compare(case, range(1, 8, 2))
        print_row(f"`{case}`", result.saturation, *(f"{error:+.1%}" for error in result.errors))


def main() -> int:
    if len(sys.argv) == 2 and sys.argv[1] in TABLES:
        by_load(TABLES[sys.argv[1]])
        return 0
    if sys.argv[1:]:
        sys.exit(__doc__)
    return 0 if duato() else 1


if __name__ == "__main__":
    sys.exit(main())
