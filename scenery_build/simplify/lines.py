"""Roads, railways and waterways, simplified whole with their junctions held."""

from dataclasses import dataclass

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import Box
from scenery_build.geometry.thinning import distances_along_m, kept_in_plan, line_ends
from scenery_build.model.features import Features

# A path also keeps its points where it crosses this world grid. What happens to it in one square then depends on
# that square alone, and not on junctions any distance away.
PINS_PER_DEGREE = 32


@dataclass(frozen=True)
class PathClass:
    layer: str
    material: str
    rank: int

    @property
    def precedence(self) -> int:
        """Positive. The higher shows where two overlap, and is given up later when triangles are short."""
        return max(self.rank, 0) + 1


@dataclass(frozen=True)
class Lines:
    """Simplified paths, in degrees."""

    lonlat: Floats  # (n, 2)
    line: Ints  # of each point, ascending
    along_m: Floats  # of each point, measured on the line as it was
    classes: list[PathClass]
    # Of each line:
    class_number: Ints
    key: list[str]
    width_m: Floats
    off_ground: Bools
    bridge: Bools
    osm_layer: Ints
    lit: list[str]

    def of_layer(self, layer: str) -> Bools:
        """Whether each line belongs to a layer."""
        return np.asarray(np.array([known.layer == layer for known in self.classes], bool)[self.class_number])


def whole_pin_squares(box: Box) -> Box:
    """Lines read from the result come out the same, within the box, whatever else is read with them."""
    west, south = np.floor(np.array(box[:2]) * PINS_PER_DEGREE) / PINS_PER_DEGREE
    east, north = np.ceil(np.array(box[2:]) * PINS_PER_DEGREE) / PINS_PER_DEGREE
    return Box(float(west), float(south), float(east), float(north))


def distinct_points(lines: Features) -> tuple[Floats, Ints]:
    """The points of lines less repeats, and the line of each."""
    lonlat, line = shapely.get_coordinates(lines.geometry, return_index=True)
    moves = np.ones(len(line), bool)
    moves[1:] = (line[1:] != line[:-1]) | (lonlat[1:, 0] != lonlat[:-1, 0]) | (lonlat[1:, 1] != lonlat[:-1, 1])
    return lonlat[moves], line[moves]


def place_keys(lonlat: Floats) -> Ints:
    """Equal for points at the same place, on either side of the antimeridian."""
    steps = np.rint(lonlat * 1e7).astype(np.int64)
    return np.asarray((steps[:, 1] << 32) + steps[:, 0] % 3_600_000_000)


def simplified_lines(features: Features, tolerance_m: float) -> tuple[Lines, Floats]:
    """Also returns the points as they were."""
    lonlat, line = distinct_points(features)
    _, place, visits = np.unique(place_keys(lonlat), return_inverse=True, return_counts=True)
    square = np.floor(lonlat * PINS_PER_DEGREE)
    crosses = (square[1:, 0] != square[:-1, 0]) | (square[1:, 1] != square[:-1, 1])
    pinned = line_ends(line) | (visits[place] > 1)
    pinned[1:] |= crosses
    pinned[:-1] |= crosses
    keep = kept_in_plan(lonlat, pinned, tolerance_m)

    class_of_line = list(zip(features.layer, features.material, features.rank.tolist(), strict=True))
    number = {known: index for index, known in enumerate(sorted(set(class_of_line)))}
    return Lines(
        lonlat[keep],
        line[keep],
        distances_along_m(lonlat, line)[keep],
        [PathClass(str(layer), material, rank) for layer, material, rank in number],
        np.array([number[known] for known in class_of_line], np.int64),
        features.key.tolist(),
        features.width_m,
        features.off_ground | features.covered,
        features.bridge,
        features.osm_layer,
        features.lit.tolist(),
    ), lonlat
