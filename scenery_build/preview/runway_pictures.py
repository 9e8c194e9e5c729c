"""The markings on FlightGear's runway textures, as polygons of our own.

A picture is one unit square: u runs from the landing pilot's left to right, and v in the landing direction.
"""

import functools
import re
from collections.abc import Iterable

import numpy as np
import shapely
from shapely.affinity import affine_transform

# Strokes one unit wide, through points written as two digits: x from 0 to 3, then y from 0 to 6.
_GLYPHS = {
    "0": "00 30 36 06 00",
    "1": "20 26 16",
    "2": "05 06 36 34 02 00 30",
    "3": "06 36 34 23 32 30 00, 13 23",
    "4": "16 02 32, 24 20",
    "5": "36 06 04 34 30 00",
    "6": "26 04 00 30 33 03",
    "7": "06 36 35 10",
    "8": "00 30 36 06 00, 03 33",
    "9": "10 32 36 06 03 33",
    "L": "06 00 30",
    "C": "35 36 06 00 30 31",
    "R": "00 06 36 33 03, 23 31 30",
    "H": "00 06, 30 36, 03 33",
}
_SIDE_STRIPE = 0.02  # of the runway's width
_GLYPH_WIDTH = 0.14
_ONE_DASH, _TWO_DASHES = [(0.2, 0.8)], [(0.1, 0.4), (0.6, 0.9)]
_TOUCHDOWN_BARS = {"one": 1, "two": 2, "three": 3}


@functools.cache
def runway_picture(material: str) -> shapely.Geometry | None:
    """The painted part of a material's texture; None for a material with no markings."""
    match = re.fullmatch(r"p[ac]_(.+)", material)
    name = match[1] if match else ""
    if name == "heli":
        return shapely.union(
            _glyph("H", 0.35, 0.3, 0.28, 0.44), _strokes(0.04, shapely.box(0.1, 0.1, 0.9, 0.9).exterior)
        )
    if name == "stopway":
        return _strokes(0.07, shapely.LineString([(0.06, 0.06), (0.5, 0.9), (0.94, 0.06)]))
    # Each of a pair of digits has half the runway's width to itself.
    if re.fullmatch(r"\dl", name):
        return shapely.union(
            _glyph(name[0], 0.9 - 2 * _GLYPH_WIDTH, 2 * _GLYPH_WIDTH), shapely.box(0, 0, 2 * _SIDE_STRIPE, 1)
        )
    if re.fullmatch(r"\dr", name):
        return shapely.union(_glyph(name[0], 0.1, 2 * _GLYPH_WIDTH), shapely.box(1 - 2 * _SIDE_STRIPE, 0, 1, 1))
    marks = _marks_between_stripes(name)
    return shapely.union_all([*marks, *_both_sides(0, _SIDE_STRIPE, 0, 1)]) if marks else None


def _marks_between_stripes(name: str) -> list[shapely.Geometry]:
    bar = shapely.box(0, 0, 1, 0.05)
    if re.fullmatch(r"\dc|[LCR]", name):
        return [_glyph(name[0], 0.5 - _GLYPH_WIDTH / 2, _GLYPH_WIDTH)]
    match name.split("_"):
        case ["11"]:
            return [_glyph("1", left, _GLYPH_WIDTH) for left in (0.31, 0.55)]
        case ["threshold"]:
            return [bar, *(box for k in range(6) for box in _both_sides(0.05 + 0.073 * k, 0.038, 0.15, 0.9))]
        case ["no", "threshold"]:
            return [bar]
        case ["rest" | "centerline"]:
            return _dashes(_ONE_DASH)
        case ["aim"]:
            return [*_dashes(_TWO_DASHES), *_both_sides(0.1, 0.2, 0.2, 0.55)]
        case ["aim", "uk"]:
            blocks = (0.24, 0.02), (0.16, 0.28), (0.24, 0.54)
            return [*_dashes(_TWO_DASHES), *(box for u, v in blocks for box in _both_sides(u, 0.08, v, v + 0.26))]
        case ["tz", count, *variant] if count in _TOUCHDOWN_BARS:
            # The sections that end in "b" are half as long as the others.
            dashes, span = (_ONE_DASH, (0.32, 0.7)) if variant == ["b"] else (_TWO_DASHES, (0.4, 0.6))
            lefts = [0.23 - 0.073 * k for k in range(_TOUCHDOWN_BARS[count])]
            return [*_dashes(dashes), *(box for left in lefts for box in _both_sides(left, 0.04, *span))]
        case ["dspl", "thresh"]:
            return [*_dashes([(0.35, 0.75)]), _arrowhead(0.5, 0.72, 0.94)]
        case ["dspl", "arrows"]:
            return [_arrowhead(u, 0.3, 0.8) for u in (0.2, 0.4, 0.6, 0.8)]
    return []


def _glyph(letter: str, left: float, width: float, bottom: float = 0.12, height: float = 0.76) -> shapely.Geometry:
    paths = [np.array([list(point) for point in path.split()], float) for path in _GLYPHS[letter].split(",")]
    lattice = shapely.box(-0.5, -0.5, 3.5, 6.5)
    drawn = shapely.intersection(_strokes(1, *map(shapely.LineString, paths)), lattice)
    return affine_transform(drawn, [width / 4, 0, 0, height / 7, left + width / 8, bottom + height / 14])


def _strokes(width: float, *paths: shapely.Geometry) -> shapely.Geometry:
    return shapely.union_all(shapely.buffer(paths, width / 2, cap_style="square", join_style="mitre"))


def _both_sides(left: float, width: float, start: float, stop: float) -> list[shapely.Geometry]:
    return [shapely.box(u, start, u + width, stop) for u in (left, 1 - left - width)]


def _dashes(spans: Iterable[tuple[float, float]]) -> list[shapely.Geometry]:
    return [shapely.box(0.488, start, 0.512, stop) for start, stop in spans]


def _arrowhead(u: float, start: float, tip: float) -> shapely.Geometry:
    notch = (start + tip) / 2
    return shapely.Polygon(
        [(u - 0.06, start), (u, tip), (u + 0.06, start), (u + 0.035, start), (u, notch), (u - 0.035, start)]
    )
