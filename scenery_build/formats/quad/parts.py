"""What the ground and the objects share in being stored: their bins, their lights and their points."""

from collections.abc import Sequence

import numpy as np

from scenery_build.formats.quad import layout
from scenery_build.formats.quad.frame import TileFrame
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.model.mesh import PAINT_PREFIX, Part


def merged_bins(parts: Sequence[Part]) -> dict[str, Ints]:
    """The triangles of each material in order of name, indexing the parts' vertices laid end to end."""
    pieces: dict[str, list[Ints]] = {}
    first_vertex = 0
    for part in parts:
        triangles = part.triangles + first_vertex if first_vertex else part.triangles
        for material, start, stop in part.bins:
            pieces.setdefault(material, []).append(triangles[start:stop])
        first_vertex += len(part.positions_m)
    return {name: np.concatenate(found) if len(found) > 1 else found[0] for name, found in sorted(pieces.items())}


def ground_bins(parts: Sequence[Part]) -> dict[str, Ints]:
    """The same, less the painted lines."""
    return {name: triangles for name, triangles in merged_bins(parts).items() if not name.startswith(PAINT_PREFIX)}


def light_rows(parts: Sequence[Part], frame: TileFrame) -> list[tuple[str, Array]]:
    """The material of each group that has lights, and their positions and directions in the frame."""
    groups = []
    for material, positions_m, normals in (group for part in parts for group in part.lights if len(group.normals)):
        rows = np.einsum("nij,kj->nik", np.stack((positions_m - frame.origin_m, normals), axis=1), frame.axes)
        groups.append((material, rows.astype(layout.LIGHT.base)))
    return groups


def line_points(lonlat: Floats) -> Array:
    """Degrees as the whole numbers that are stored."""
    return np.rint(lonlat * layout.UNITS_PER_DEGREE).astype(layout.LINE_POINT.base)
