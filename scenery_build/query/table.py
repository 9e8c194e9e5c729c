"""Rows as a table of aligned text."""

import math
from collections.abc import Callable, Mapping
from typing import Any

Row = dict[str, Any]
# How each column is shown: a format for numbers, a function that gives text, or "" for text.
Columns = Mapping[str, str | Callable[[Any], str]]


def table_text(rows: list[Row], columns: Columns) -> str:
    """Return a line of headings and a line for each row. A missing value shows as "-"."""
    padded = []
    for name, shown_as in columns.items():
        cells = [name, *(_cell(row[name], shown_as) for row in rows)]
        width, pad = max(map(len, cells)), str.rjust if isinstance(shown_as, str) and shown_as else str.ljust
        padded.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*padded, strict=True))


def _cell(value: Any, shown_as: str | Callable[[Any], str]) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    text = format(value, shown_as) if isinstance(shown_as, str) else shown_as(value)
    # A name must not break its row, or drive the terminal.
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
