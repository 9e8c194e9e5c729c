"""What one of FlightGear's models covers, seen from above."""

import math
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import shapely

from scenery_build.errors import InputError
from scenery_build.formats.ac3d import Ac3dModel, decode_ac3d
from scenery_build.formats.model_files import normal_path
from scenery_build.geometry.arrays import Floats, row_of_each
from scenery_build.geometry.shapes import mended

# Lower faces are aprons, lawns and the like; smaller ones are trim.
_LOWEST_ROOF_M, _SMALLEST_ROOF_M2 = 2.0, 2.0
_GRID_M = 0.1
_DEEPEST_NESTING = 8


def roof_outline(
    model: Path, contents: Mapping[Path, bytes], roots: tuple[Path, ...], depth: int = 0
) -> shapely.Geometry:
    """Its roofs in metres south and east of its origin, at heading 0. Empty unless it is made of AC3D files.

    `contents` holds the model's files, as `read_model_files` gives them.
    """
    if model.suffix.lower() == ".ac":
        try:
            return _roofs(decode_ac3d(contents[model], str(model)))
        except InputError:  # FlightGear's own reader forgives more, so the model may well show
            return shapely.Polygon()
    if model.suffix.lower() != ".xml" or depth > _DEEPEST_NESTING:
        return shapely.Polygon()

    def of_element(element: ElementTree.Element) -> shapely.Geometry:
        name = (element.findtext("path") or "").strip()
        places = (normal_path(folder / name) for folder in (model.parent, *roots))
        found = next(filter(contents.__contains__, places), None)
        own = roof_outline(found, contents, roots, depth + 1) if found else shapely.Polygon()
        *shift_m, turn_deg = (_offset(element, name) for name in ("x-m", "y-m", "heading-deg"))
        whole = shapely.union_all([own, *map(of_element, element.findall("model"))], grid_size=_GRID_M)
        return shapely.transform(whole, lambda points: turn_counter_clockwise(points, turn_deg) + np.array(shift_m))

    return of_element(ElementTree.fromstring(contents[model]))


def turn_counter_clockwise(points: Floats, degrees: float) -> Floats:
    """Points (n, 2) turned about the origin, as an STG line's heading turns a model."""
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    return np.column_stack([points[:, 0] * cos - points[:, 1] * sin, points[:, 0] * sin + points[:, 1] * cos])


def _offset(element: ElementTree.Element, name: str) -> float:
    try:
        value = float(element.findtext(f"offsets/{name}") or 0)
    except ValueError:
        return 0.0
    return value if math.isfinite(value) else 0.0


def _roofs(model: Ac3dModel) -> shapely.Geometry:
    points_m, offsets, _ = model
    if not len(points_m):
        return shapely.Polygon()
    faces = shapely.polygons(shapely.linearrings(points_m[:, :2], indices=row_of_each(offsets)))
    is_high = np.minimum.reduceat(points_m[:, 2], offsets[:-1]) >= _LOWEST_ROOF_M
    return shapely.union_all(mended(faces[is_high & (shapely.area(faces) >= _SMALLEST_ROOF_M2)]), grid_size=_GRID_M)
