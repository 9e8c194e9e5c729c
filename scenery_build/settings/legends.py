"""Legends: which FlightGear material each land cover class is."""

import re
from pathlib import Path
from typing import TypeAlias

from scenery_build.errors import SettingsError
from scenery_build.runtime.files import shipped
from scenery_build.settings.rules import material_named

BUILT_IN = ("nlcd", "glcc", "worldcover", "corine", "igbp")
DEFAULT = "nlcd"
MAX_CLASS = 65_000
MAX_FILE_BYTES = 4 * 2**20

Legend: TypeAlias = dict[int, str]  # "" where a class means no data or open sea

_SEPARATORS = "\\s,;|:=\"'"
# A spreadsheet may write 11 as 11.0 or 11,00.
_ROW = re.compile(rf"[{_SEPARATORS}]*(?P<value>[-+]?\d+)(?:[.,]0+)?(?:[{_SEPARATORS}]+(?P<rest>.*))?")
_FILE_NAMES = {
    "nlcd": "nlcd",
    "worldcover": "world_?cover",
    "corine": r"corine|(^|[^a-z])clc_?\d",
    "igbp": "igbp|mcd12",
    "glcc": r"glcc|^gusgs\d",
}
_HEADER = re.compile(r"\bmaterial\b", re.IGNORECASE)


def legend_implied_by(file_name: str) -> str | None:
    """The built-in legend of the product whose downloads are named so."""
    return next((name for name, pattern in _FILE_NAMES.items() if re.search(pattern, file_name, re.IGNORECASE)), None)


def load_legend(name: str) -> Legend:
    """By a built-in name or a file's path. A row is a value and a material; titles and headers may come first."""
    path = shipped(f"configs/legends/{name.lower()}.txt") if name.lower() in BUILT_IN else Path(name)
    legend: Legend = {}
    texts = (line.partition("#")[0].strip() for line in _lines(path))
    lines = [(number, text) for number, text in enumerate(texts, 1) if re.search(r"\w", text)]
    # A title may start with a year, so whatever lies above the header is passed over.
    header = next((number for number, text in lines if _HEADER.search(text) and not _ROW.fullmatch(text)), 0)
    for number, text in lines:
        row = _ROW.fullmatch(text)
        if number <= header or not (row or header or legend):
            continue
        try:
            if not (row and row["rest"]):
                raise ValueError(f"{text[:60]!r} is not a whole number and then a material, such as `41 MixedForest`")
            value, material = _entry(row["value"], re.split(f"[{_SEPARATORS}]", row["rest"])[0])
            if legend.setdefault(value, material) != material:
                raise ValueError(f"class {value} is already {legend[value] or 'none'}")
        except ValueError as error:
            raise SettingsError(f"{path}, line {number}: {error}.") from None
    if not legend:
        raise SettingsError(f"{path} has no row of a whole number and then a material, such as `41 MixedForest`.")
    return legend


def _entry(value: str, material: str) -> tuple[int, str]:
    if len(value) > 20 or not 0 <= int(value) <= MAX_CLASS:
        raise ValueError(f"classes run from 0 to {MAX_CLASS:,}, and {value[:20]} is not one")
    return int(value), "" if material.lower() == "none" else material_named(material)


def _lines(path: Path) -> list[str]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SettingsError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large for a legend.")
        # Only comments can hold letters that are not ASCII.
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise SettingsError(
            f"cannot read the legend {path}: {error.strerror}. The built-in legends are {', '.join(BUILT_IN)}."
        ) from None
    if "\0" in text:
        raise SettingsError(f"{path} is not UTF-8 text. Save it as plain text or CSV, in UTF-8.")
    return text.splitlines()
