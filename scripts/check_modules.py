#!/usr/bin/env python3
"""Fails if a file includes a header of a module that its own module may not use.

Usage: check_modules.py ROOT STAMP MODULE=USED,USED...
The build runs it with the table in src/meson.build. It writes STAMP, and STAMP.d to say which files it read.
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
PUBLIC_HEADER_MODULES = {"cost": "routing", "run": "core", "graph": "topology", "simulate": "sim", "parameter": "core",
                         "options": "commands", "splits": "routing", "placement": "traffic",
                         "throughput_problem": "throughput"}


def module_of(path: Path) -> str:
    """The module of a path that is relative to src/ or include/."""
    return PUBLIC_HEADER_MODULES.get(path.stem, path.stem) if path.parts[0] == "loadline" else path.parts[0]


def reachable(module: str, uses: dict[str, list[str]]) -> set[str]:
    return {module}.union(*(reachable(used, uses) for used in uses[module]))


def faults(file: Path, folder: Path, uses: dict[str, list[str]]) -> Iterator[str]:
    module = module_of(file.relative_to(folder))
    if module not in uses:
        yield f"{file}: its module, {module}, is not in the table in src/meson.build"
        return
    allowed = reachable(module, uses)
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = Path(match[1])
        used = module_of(header)
        if used == "..":
            yield f"{file}:{number}: name the header from the top of src/ or include/"
        elif len(header.parts) > 1 and used in uses:
            if used not in allowed:
                yield f"{file}:{number}: {module} may not use {used}; see the table in src/meson.build"
            elif folder.name == "include" and header.parts[0] != "loadline":
                yield f"{file}:{number}: a public header may not include one that is not installed"


def main(root: str, stamp: str, *table: str) -> int:
    uses = {module: used.split(",") if used else [] for module, used in (row.split("=") for row in table)}
    folders = [Path(root, "src"), Path(root, "include")]
    files = [(file, folder) for folder in folders for file in sorted(folder.rglob("*.[ch]pp"))]
    found = [fault for file, folder in files for fault in faults(file, folder, uses)]
    if found:
        print("\n".join(found), file=sys.stderr)
        return 1
    Path(stamp + ".d").write_text(f"{stamp}: " + " ".join(str(file).replace(" ", "\\ ") for file, _ in files) + "\n")
    Path(stamp).write_text("")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
