"""The island's town: a grid of streets, with houses along them and larger buildings toward the middle."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import shapely

from scenery_build.demo import island
from scenery_build.demo.island import Mapped

_BLOCK_M = 170
_BLOCKS = island.TOWN_RADIUS_M // _BLOCK_M
_AXES = np.array([(0.97, 0.24), (-0.24, 0.97)])
_CENTRE_M, _INNER_M = 260, 520
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_ROOFS = "gabled", "gabled", "hipped", "pyramidal"


def streets() -> Iterator[Mapped]:
    """The two through the middle are main roads, and those near it are lit."""
    town, reach_m = _outline(), island.TOWN_RADIUS_M
    for step in range(-_BLOCKS, _BLOCKS + 1):
        for along, across in (_AXES, _AXES[::-1]):
            middle = island.TOWN + step * _BLOCK_M * across
            street = shapely.LineString([middle - reach_m * along, middle + reach_m * along]).intersection(town)
            if not street.is_empty:
                lit = {"lit": "yes"} if 0 < abs(step) <= 3 else {}
                yield street, {"highway": "residential" if step else "secondary", **lit}


def buildings(in_the_way: shapely.Geometry) -> Iterator[Mapped]:
    """Those that fit in the town, clear of roads and water."""
    room = _outline().difference(in_the_way)
    shapely.prepare(room)
    random = np.random.default_rng(3)
    for block in product(range(-_BLOCKS, _BLOCKS), repeat=2):
        middle_m = (np.array(block) + 0.5) * _BLOCK_M
        for offset_m, size_m, tags in _lots(float(np.hypot(*middle_m)), random):
            outline = shapely.Polygon(island.TOWN + (middle_m + offset_m + _SQUARE * size_m) @ _AXES)
            if room.contains(outline):
                yield outline, tags


def _lots(
    from_middle_m: float, random: np.random.Generator
) -> Iterator[tuple[tuple[int, int], list[int], dict[str, str]]]:
    """Each building of a block: its middle from the block's, its size, and its tags."""
    if from_middle_m < _INNER_M:
        kind, most_levels = ("office", 18) if from_middle_m < _CENTRE_M else ("apartments", 6)
        for x, y in product((-52, 0, 52), (-50, 50)):
            levels = str(random.integers(3, most_levels + 1))
            yield (x, y), random.integers(18, 42, 2).tolist(), {"building": kind, "building:levels": levels}
    else:
        for x, y in product(range(-60, 61, 30), (-64, 64)):
            tags = {"building": "house", "roof:shape": _ROOFS[random.integers(len(_ROOFS))]}
            yield (x, y), random.integers(9, 16, 2).tolist(), tags


def _outline() -> shapely.Geometry:
    return shapely.Point(island.TOWN).buffer(island.TOWN_RADIUS_M).intersection(island.land()[0].buffer(-120))
