"""Results as HTML for a notebook. Pictures and pages are kept apart from it, so that no style leaks either way."""
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby
from typing import Any

from . import _core

MOST_ROWS = 60


def is_svg(text: str) -> bool:
    return text.startswith(("<svg", "<?xml")) and text.rstrip().endswith("</svg>")


def table_html(title: str, columns: Sequence[tuple[str, str]], rows: Sequence[Sequence[Any]], rows_shown: int) -> str:
    shown = [at for at, (_, heading) in enumerate(columns) if heading]
    lines = ["".join(f"<th>{escape(columns[at][1])}</th>" for at in shown)]
    lines += ["".join(f"<td>{escape(_core.cell_text(row[at]))}</td>" for at in shown)
              for row in rows[:min(rows_shown, MOST_ROWS)]]
    if min(rows_shown, len(rows)) > MOST_ROWS:
        lines.append(f'<td colspan="{len(shown)}">and {len(rows) - MOST_ROWS} more rows</td>')
    return f"<table><caption>{escape(title)}</caption>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _field_html(label: str, value: Any, unit: str, is_listing: bool) -> str:
    text = escape(_core.cell_text(value) + (f" {unit}" if unit and value is not None else ""))
    cell = f"<pre>{text}</pre>" if is_listing else text
    return f'<tr><th>{escape(label)}</th><td style="text-align: left">{cell}</td></tr>' if label or is_listing else ""


def result_html(items: Sequence[Any], files: Iterable[str]) -> str:
    parts = []
    for text in files:
        if text.startswith("<!DOCTYPE html>"):
            return (f'<iframe title="Loadline" sandbox="allow-scripts allow-downloads" srcdoc="{escape(text)}" '
                    'style="width: 100%; height: 40em; border: 0"></iframe>')
        if is_svg(text):
            parts.append(f'<img alt="A figure of the result" style="max-width: 100%" '
                         f'src="data:image/svg+xml;base64,{b64encode(text.encode()).decode()}">')
    for kind, run in groupby(items, type):
        if kind is tuple:
            parts.append(f"<table>{''.join(_field_html(*field[1:]) for field in run)}</table>")
        elif kind is list:
            parts += [table_html(*table[1:]) for table in run if table[1] and table[3]]
        else:
            parts += [f"<p>{escape(note)}</p>" for note in run]
    return f"<div>{''.join(parts)}</div>"
