"""What a map of a small area shows on top of the ground: objects, paint, runway markings and lamps."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from scenery_build.formats.glb import Primitive
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.preview.airfield import lamp_primitives, paint_primitives
from scenery_build.preview.pictures import INK
from scenery_build.preview.selection import Selection
from scenery_build.query import Tile
from scenery_build.settings.materials import Colour

# With larger pixels than this, the details would only be noise.
MAX_PIXEL_M = 8.0
# Pillow has no smoothing, so each square of the map that holds anything is drawn this much larger, and reduced.
_ENLARGEMENT, _SQUARE_PX = 4, 256
_LAMP_RADIUS_M = 1.6
_LAMP_RADII_PX = 0.5, 4.0


class _Marks(NamedTuple):
    """A primitive as seen from above."""

    material: str
    colour: Colour
    corners_px: Floats  # (n, corners, 2)


def draw_details(picture: Image.Image, grid: PixelGrid, selection: Selection) -> dict[Colour, list[str]]:
    """Draws on the picture if its pixels are small enough. Returns the materials that show, by colour."""
    if grid.pixel_m > MAX_PIXEL_M:
        return {}
    radius_px = float(np.clip(_LAMP_RADIUS_M / grid.pixel_m, *_LAMP_RADII_PX))
    tiles = [(selection.scenery.tile(bucket), shift_deg) for bucket, shift_deg in selection.buckets_in(grid.box)]
    # Each layer is finished in all buckets before the next, since paint and lamps may overhang their own.
    all_marks = [
        _from_above(primitive, tile, shift_deg, grid, radius_px)
        for layer in (paint_primitives, lamp_primitives)
        for tile, shift_deg in tiles
        for primitive in layer(tile)
    ]
    extents = [
        (marks.corners_px.min(axis=1) - radius_px, marks.corners_px.max(axis=1) + radius_px) for marks in all_marks
    ]
    shown: dict[Colour, list[str]] = defaultdict(list)
    for top in range(0, grid.rows, _SQUARE_PX):
        for left in range(0, grid.columns, _SQUARE_PX):
            right, bottom = min(left + _SQUARE_PX, grid.columns), min(top + _SQUARE_PX, grid.rows)
            inside = [
                marks._replace(corners_px=(marks.corners_px[meets] - (left, top)) * _ENLARGEMENT)
                for marks, (least, most) in zip(all_marks, extents, strict=True)
                if (meets := ((most > (left, top)) & (least < (right, bottom))).all(axis=1)).any()
            ]
            if inside:
                square = _render(inside, right - left, bottom - top, radius_px)
                picture.paste(square, (left, top), square)
            for marks in inside:
                shown[marks.colour].append(marks.material)
    return shown


def _from_above(primitive: Primitive, tile: Tile, shift_deg: float, grid: PixelGrid, radius_px: float) -> _Marks:
    lon, lat, _ = tile.geodetic(primitive.positions_m)
    points_px = np.column_stack(grid.pixels(lon + shift_deg, lat))
    if primitive.elements.shape[1] == 1 and primitive.normals is not None:
        # Each lamp moves a little along its beam, so that both colours of a two-way light show.
        points_px += primitive.normals[:, :2] * (1, -1) * radius_px / 2
    return _Marks(primitive.material, primitive.colour, points_px[primitive.elements])


def _render(all_marks: list[_Marks], columns: int, rows: int, radius_px: float) -> Image.Image:
    layer = Image.new("RGBA", (columns * _ENLARGEMENT, rows * _ENLARGEMENT))
    draw = ImageDraw.Draw(layer)
    # A dark rim tells a white lamp from white paint, once it is large enough to have one.
    rim_px = int(radius_px * _ENLARGEMENT / 4)
    for _, colour, corners_px in all_marks:
        for corners in corners_px.reshape(len(corners_px), -1).tolist():
            if len(corners) == 2:
                draw.circle(corners, radius_px * _ENLARGEMENT, colour, INK, rim_px)
            else:
                draw.polygon(corners, colour)
    return layer.reduce(_ENLARGEMENT)
