"""Draws a result on a Matplotlib axis, with artists that the caller can go on to restyle."""
from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ._core import InputError

if TYPE_CHECKING:
    from ._result import Result

Rows = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Chart:
    """Which columns of which table to draw. Text along x gives bars, and numbers give lines, or else dots."""

    table: str
    x: str
    y: str
    series: tuple[str, ...] = ()
    joined: bool = True


# The first whose table and columns a result has is its usual chart.
USUAL_CHARTS = [
    Chart("loads", "offered", "latency", ("routing",)),
    Chart("probes", "offered", "accepted", ("routing",)),
    Chart("finalists", "cost", "typical", ("family",), joined=False),
    Chart("results", "topology", "throughput", ("traffic", "routing")),
    Chart("results", "traffic", "fabric_throughput", ("routing",)),
    Chart("results", "load", "latency", ("topology", "traffic", "routing")),
    Chart("cases", "bytes", "microseconds", ("algorithm", "degree")),
    Chart("choices", "bytes", "microseconds", ("ranks",)),
    Chart("candidates", "algorithm", "microseconds"),
    Chart("curve", "stretch", "fabric_throughput"),
    Chart("jobs", "pattern", "throughput"),
    Chart("ladder", "routing", "fabric_throughput", ("model",)),
    Chart("senders", "sender", "rate"),
    Chart("hops", "hops", "routes"),
    Chart("fullest_channels", "channel", "utilisation"),
    Chart("links", "name", "fabric_throughput"),
]
RATE = "flits per cycle"
UNITS = {"offered": RATE, "load": RATE, "accepted": RATE, "throughput": RATE, "fabric_throughput": RATE,
         "typical": RATE, "bad_case": RATE, "rate": RATE, "saturation": RATE, "latency": "cycles"}


def _label(column: str) -> str:
    return column.replace("_", " ").capitalize() + (f" ({UNITS[column]})" if column in UNITS else "")


def _number(text: str) -> float | str | None:
    try:
        return float(text)
    except ValueError:
        return text or None


def _tables(result: Result) -> dict[str, Rows]:
    values = result.to_dict()
    if isinstance(values.get("results"), str):
        with open(values["results"], newline="", encoding="utf-8") as file:
            return {"results": [{key: _number(text) for key, text in row.items()} for row in csv.DictReader(file)]}
    return {key: rows for key, rows in values.items() if isinstance(rows, list) and rows and isinstance(rows[0], dict)}


def _has(rows: Rows, *columns: str) -> bool:
    return any(all(row.get(column) is not None for column in columns) for row in rows)


def _means(rows: Rows, chart: Chart) -> dict[str, dict[Any, float]]:
    """For each series, y by x. Rows that differ only in other columns, such as the seed, are averaged."""
    series = [key for key in chart.series if len({row.get(key) for row in rows}) > 1]
    values: dict[str, dict[Any, list[float]]] = {}
    for row in rows:
        if row[chart.x] is None:
            continue
        # The latency of a saturated run only says how long the run was.
        is_unbounded = "latency" in chart.y and row.get("sim_status", row.get("status")) in ("saturated", "deadlock")
        name = ", ".join(row[key] if isinstance(row[key], str) else f"{key} {row[key]:g}"
                         for key in series if row[key] is not None)
        y = float("nan") if is_unbounded or row[chart.y] is None else row[chart.y]
        values.setdefault(name, {}).setdefault(row[chart.x], []).append(y)
    return {name: {x: sum(ys) / len(ys) for x, ys in points.items()} for name, points in values.items()}


def _draw(axis: Any, rows: Rows, chart: Chart) -> None:
    means = _means(rows, chart)
    groups = list(dict.fromkeys(x for points in means.values() for x in points))
    has_bars = any(isinstance(x, str) for x in groups)
    for place, (name, points) in enumerate(means.items()):
        if has_bars:
            height = 0.8 / len(means)
            axis.barh([groups.index(x) - 0.4 + (place + 0.5) * height for x in points], list(points.values()), height,
                      label=name)
        else:
            axis.plot(*zip(*sorted(points.items())), marker="o", linestyle="-" if chart.joined else "", label=name)
    if has_bars:
        axis.set(yticks=range(len(groups)), yticklabels=groups, ylim=(len(groups) - 0.5, -0.5), xlabel=_label(chart.y))
    else:
        axis.set(xlabel=_label(chart.x), ylabel=_label(chart.y))
    if chart.x == "bytes" and min(groups) > 0:
        axis.set(xscale="log", yscale="log")
    if len(means) > 1:
        axis.legend()


def _chosen(tables: dict[str, Rows], table: str | None, x: str | None, y: str | None) -> Chart | None:
    usual = [chart for chart in USUAL_CHARTS if table in (None, chart.table)]
    # A study with loads has throughputs too, but its curves are the point of it.
    usual.sort(key=lambda chart: chart.x != (x or "load"))
    charts = [replace(chart, x=x or chart.x, y=y or chart.y) for chart in usual]
    if x and y:
        charts += [Chart(key, x, y) for key in tables if table in (None, key)]
    return next((chart for chart in charts if _has(tables.get(chart.table, []), chart.x, chart.y)), None)


def plot(result: Result, axis: Any, table: str | None, x: str | None, y: str | None,
         series: str | Sequence[str] | None) -> Any:
    tables = _tables(result)
    chart = _chosen(tables, table, x, y)
    loads: Any = getattr(result, "loads", None) if (table, x, y) == (None, None, None) else None
    if chart is None and not hasattr(loads, "shape"):
        known = "; ".join(f"{key} has {', '.join(rows[0])}" for key, rows in tables.items())
        raise InputError(f"plot: name two columns of one table as x= and y=; {known or 'this result has no table'}")
    if chart is not None and series is not None:
        chart = replace(chart, series=(series,) if isinstance(series, str) else tuple(series))
        if unknown := [key for key in chart.series if key not in tables[chart.table][0]]:
            raise InputError(f"plot: series: the table {chart.table} has no column {unknown[0]!r}")
    if axis is None:
        from matplotlib import pyplot
        axis = pyplot.gca()
    if chart is not None:
        _draw(axis, tables[chart.table], chart)
    else:
        shares = sorted(loads / result.network.capacities, reverse=True)
        axis.stairs(shares, fill=True)
        axis.set(xlabel="Channels, the fullest first", ylabel="Share of capacity in use at saturation")
    return axis
