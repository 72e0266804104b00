"""Sets the LP beside the simulator, and rewrites the tables of docs/accuracy.md.

Usage: accuracy.py [models | keys | sizes [MOST_TERMINALS]]   (with no word, all three)

  models  every UGAL model against three routers, on small networks
  keys    draw under each routing key and kind of minimal set
  sizes   draw on networks of 1,000 to 16,000 terminals, intact and damaged

The exit status is 1 if draw is more than 3% off in a row of keys or sizes.
"""
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from harness import loadline

PAGE = Path(__file__).resolve().parent.parent / "docs" / "accuracy.md"
MODELS = ["0", "1", "2", "3", "4", "5", "draw"]
ROUTERS = {"UGAL-G, ideal": "--routing ugal", "UGAL-L, ideal": "--routing ugal-l",
           "UGAL-G, wormhole": "--routing ugal --router wormhole"}
# Each network, with a shift that its terminals could not carry at full rate.
NETWORKS = {
    "torus:8x8": "shift:by=19",
    "torus:5x5,p=2": "shift:routers=1",
    "torus:3x3x3,p=3": "shift:routers=4",
    "dragonfly:p=2,a=4,h=2": "shift:routers=3",
    "dragonfly:p=3,a=4,h=2,g=5": "shift:routers=3",
    "dragonfly:p=3,a=6,h=3,g=10": "shift:routers=4",
    "slimfly:q=3": "shift:routers=1",
    "slimfly:q=4": "shift:routers=5",
    "slimfly:q=5": "shift:routers=7",
}
PATTERNS = ["permutation:seed=1", "permutation:seed=2", "adversarial"]
DRAW_TOLERANCE = 0.03
PARALLEL = "dragonfly:p=3,a=4,h=3,g=5"
# The paths of a ring of 8 to three routers ahead: three times in four the short way, and else the long way.
RING_PATHS = "".join(f"{weight}: " + " ".join(str((start + way * hop) % 8) for hop in range(hops + 1)) + "\n"
                     for start in range(8) for weight, way, hops in [(3, 1, 3), (1, -1, 5)])
# Network, traffic, routing and minimal set.
KEYED = [
    (PARALLEL, "adversarial", "ugal:via=groups", "auto"),
    (PARALLEL, "permutation", "ugal:via=groups", "auto"),
    (PARALLEL, "adversarial", "valiant:via=groups", "auto"),
    ("slimfly:q=3", "adversarial", "ugal:via=neighbors", "auto"),
    ("torus:5x5,p=2", "permutation", "ugal:via=neighbors", "auto"),
    (PARALLEL, "adversarial", "ugal:max-hops=4.5", "auto"),
    ("slimfly:q=3", "permutation", "ugal:max-hops=3", "auto"),
    ("torus:5x5,p=2,fail-links=10%", "permutation", "ugal:max-hops=5", "auto"),
    (PARALLEL, "permutation", "ugal:minimal=2", "auto"),
    ("torus:5x5,p=2", "permutation", "ugal:valiant=4", "auto"),
    ("torus:5x5,p=2", "permutation", "ugal:minimal=3,valiant=0", "shortest"),
    (PARALLEL, "permutation", "ugal:via=groups,max-hops=4,minimal=2,valiant=2", "auto"),
    ("slimfly:q=3", "permutation", "min", "ksp:k=4"),
    ("jellyfish:routers=20,degree=4,p=3", "permutation", "ugal", "ksp:k=3"),
    ("torus:8", "tornado", "min", "ring.paths"),
    ("torus:8", "tornado", "ugal", "ring.paths"),
]
# Terminals, network and traffic, cheapest first.
SIZES = [
    (1056, "dragonfly:p=4,a=8,h=4", "permutation"),
    (1056, "dragonfly:p=4,a=8,h=4", "adversarial"),
    (1056, "dragonfly:p=4,a=8,h=4,fail-links=5%", "permutation"),
    (1134, "slimfly:q=9,p=7", "permutation"),
    (1134, "slimfly:q=9,p=7,fail-links=10%", "permutation"),
    (5256, "dragonfly:p=6,a=12,h=6", "permutation"),
    (5256, "dragonfly:p=6,a=12,h=6,fail-links=2%", "permutation"),
    (16512, "dragonfly:p=8,a=16,h=8", "permutation"),
]


@dataclass
class Case:
    network: str
    traffic: str
    models: dict[str, float]
    routers: dict[str, float]
    sampled: bool
    cpu_seconds: float

    def error(self, model: str, router: str) -> float:
        return self.models[model] / self.routers[router] - 1


def measure(network: str, traffic: str) -> Case:
    case = f"{network} --traffic {traffic} --threads 1"
    solved = {model: loadline(f"throughput {case} --model {model} --gap 0.002") for model in MODELS}
    simulated = {router: loadline(f"simulate {case} {options}") for router, options in ROUTERS.items()}
    return Case(network, traffic,
                {model: run.result["throughput"] for model, run in solved.items()},
                {router: run.result["saturation"] for router, run in simulated.items()},
                solved["draw"].result.get("sampled", False),
                sum(run.cpu_seconds for run in [*solved.values(), *simulated.values()]))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |\n" for row in [headings, *rows]]
    return "".join([lines[0], "|" + "---|" * len(headings) + "\n", *lines[1:]])


def errors_text(errors: Sequence[float]) -> str:
    return f"{mean(abs(error) for error in errors):.1%} ({min(errors):+.1%} to {max(errors):+.1%})"


def tables(cases: Sequence[Case]) -> dict[str, str]:
    families = list(dict.fromkeys(case.network.split(":")[0] for case in cases))
    reference = next(iter(ROUTERS))

    def errors(model: str, router: str, family: str = "") -> str:
        return errors_text([case.error(model, router) for case in cases if case.network.startswith(family)])

    def row(case: Case) -> list[str]:
        figures = [f"{value:.3f}" for value in [*case.models.values(), *case.routers.values()]]
        figures[MODELS.index("draw")] += "\\*" if case.sampled else ""
        return [f"`{case.network}`", f"`{case.traffic}`", *figures]

    return {
        "routers": table(["Model", *ROUTERS],
                         ([model, *(errors(model, name) for name in ROUTERS)] for model in MODELS)),
        "families": table(["Model", *families],
                          ([model, *(errors(model, reference, name) for name in families)] for model in MODELS)),
        "cases": table(["Network", "Traffic", *MODELS, *ROUTERS], map(row, cases)),
    }


def measure_keyed(case: tuple[str, str, str, str], folder: Path) -> tuple[float, float]:
    network, traffic, routing, minimal = case
    if minimal.endswith(".paths"):
        minimal = str(folder / minimal)
    options = f"{network} --traffic {traffic} --routing {routing} --minimal {minimal} --threads 1"
    return (loadline(f"throughput {options} --model draw --gap 0.002").result["throughput"],
            loadline(f"simulate {options}").result["saturation"])


def rewrite(texts: dict[str, str]) -> None:
    """Prints the tables, and puts into the page those that it has a place for."""
    page = PAGE.read_text()
    for name, text in texts.items():
        print(text)
        page = re.sub(rf"(<!-- table: {name} -->\n)(\|.*\n)*", lambda found: found[1] + text, page)
    PAGE.write_text(page)


def keys_agree(pool: ThreadPoolExecutor) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "ring.paths").write_text(RING_PATHS)
        figures = list(pool.map(lambda case: measure_keyed(case, Path(folder)), KEYED))
    rows = ([*(f"`{text}`" for text in case), f"{solved:.3f}", f"{simulated:.3f}", f"{solved / simulated - 1:+.1%}"]
            for case, (solved, simulated) in zip(KEYED, figures))
    rewrite({"keys": table(["Network", "Traffic", "Routing", "Minimal set", "draw", "Simulated", "Error"], rows)})
    return all(abs(solved / simulated - 1) <= DRAW_TOLERANCE for solved, simulated in figures)


def sizes_agree(most_terminals: float) -> bool:
    rows: list[list[str]] = []
    errors: list[float] = []
    for terminals, network, traffic in SIZES:
        if terminals > most_terminals:
            break
        solved = loadline(f"throughput {network} --traffic {traffic} --model draw").result["throughput"]
        simulated = loadline(f"simulate {network} --traffic {traffic}").result["saturation"]
        errors.append(solved / simulated - 1)
        rows.append([f"`{network}`", f"{terminals:,}", f"`{traffic}`", f"{solved:.3f}", f"{simulated:.3f}",
                     f"{errors[-1]:+.1%}"])
        print(*rows[-1], file=sys.stderr, flush=True)
    rewrite({"sizes": table(["Network", "Terminals", "Traffic", "`draw`", "Simulated", "Error"], rows)})
    return all(abs(error) <= DRAW_TOLERANCE for error in errors)


def main() -> int:
    words = sys.argv[1:]
    most_terminals = float(words.pop()) if len(words) == 2 and words[0] == "sizes" and words[1].isdigit() else math.inf
    if words not in ([], ["models"], ["keys"], ["sizes"]):
        sys.exit(__doc__)
    parts = words or ["models", "keys", "sizes"]
    agrees = True
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if "models" in parts:
            pairs = [(network, traffic) for network, shift in NETWORKS.items() for traffic in [*PATTERNS, shift]]
            cases = list(pool.map(lambda pair: measure(*pair), pairs))
            rewrite(tables(cases))
            print(f"{len(cases)} cases in {sum(case.cpu_seconds for case in cases):.0f} CPU seconds")
        if "keys" in parts:
            agrees &= keys_agree(pool)
    if "sizes" in parts:
        agrees &= sizes_agree(most_terminals)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
