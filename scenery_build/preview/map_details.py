"""What a map of a small area shows on top of the ground: paint, runway markings, objects and lamps."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw

from scenery_build.formats.glb import Primitive
from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.geometry.tables import rows_of
from scenery_build.preview.airfield import lamp_primitives, paint_primitives
from scenery_build.preview.objects import OBSTACLE_COLOUR, bare_obstacles, building_primitives, solid_primitives, upness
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
_OBSTACLE_RADIUS_PX = 3.5
_WALL_UPNESS = 0.1  # a face that is steeper is seen edge on, and is drawn as a dark outline
_WALL_SHADE = 0.55


class _Marks(NamedTuple):
    """Triangles or dots of one colour, as seen from above."""

    material: str  # "" to keep them out of the legend
    colour: Colour
    corners_px: Floats  # (n, 3 or 1, 2)
    heights_m: Floats  # the highest is drawn last
    radius_px: float = 0.0  # of a dot


def draw_details(picture: Image.Image, grid: PixelGrid, selection: Selection) -> dict[Colour, list[str]]:
    """Draws on the picture if its pixels are small enough. Returns the materials that show, by colour."""
    if grid.pixel_m > MAX_PIXEL_M:
        return {}
    all_marks = [
        marks
        for bucket, shift_deg in selection.buckets_in(grid.box)
        for marks in _tile_marks(selection.scenery.tile(bucket), grid._replace(box=grid.box.shifted(-shift_deg)))
    ]
    extents = [(one.corners_px.min(1) - one.radius_px, one.corners_px.max(1) + one.radius_px) for one in all_marks]
    shown: dict[Colour, list[str]] = defaultdict(list)
    for top in range(0, grid.rows, _SQUARE_PX):
        for left in range(0, grid.columns, _SQUARE_PX):
            right, bottom = min(left + _SQUARE_PX, grid.columns), min(top + _SQUARE_PX, grid.rows)
            inside = []
            for marks, (least, most) in zip(all_marks, extents, strict=True):
                meets = (most[:, 0] > left) & (most[:, 1] > top) & (least[:, 0] < right) & (least[:, 1] < bottom)
                if meets.any():
                    corners_px = marks.corners_px[meets] - (left, top)
                    inside.append(marks._replace(corners_px=corners_px, heights_m=marks.heights_m[meets]))
                    if marks.material:
                        shown[marks.colour].append(marks.material)
            if inside:
                square = _render(inside, right - left, bottom - top)
                picture.paste(square, (left, top), square)
    return shown


def _tile_marks(tile: Tile, grid: PixelGrid) -> Iterator[_Marks]:
    def from_above(primitive: Primitive) -> _Marks:
        lon, lat, height_m = tile.geodetic(primitive.positions_m)
        corners_px = np.column_stack(grid.pixels(lon, lat))[primitive.elements]
        return _Marks(primitive.material, primitive.colour, corners_px, height_m[primitive.elements].max(axis=1))

    yield from map(from_above, paint_primitives(tile))

    footprints = tile.footprints()
    in_view = rows_of(footprints, shapely.intersects(footprints.outline, shapely.box(*grid.box)))
    for primitive in (*building_primitives(tile, in_view), *solid_primitives(tile)):
        marks, facing = from_above(primitive), upness(primitive.positions_m[primitive.elements])
        is_top, is_wall = facing >= _WALL_UPNESS, np.abs(facing) < _WALL_UPNESS
        yield marks._replace(corners_px=marks.corners_px[is_top], heights_m=marks.heights_m[is_top])
        red, green, blue = (round(channel * _WALL_SHADE) for channel in marks.colour)
        yield _Marks("", (red, green, blue), marks.corners_px[is_wall], marks.heights_m[is_wall] + 0.1)

    radius_px = float(np.clip(_LAMP_RADIUS_M / grid.pixel_m, *_LAMP_RADII_PX))
    for primitive in lamp_primitives(tile):
        marks = from_above(primitive)
        # Each lamp moves a little along its beam, so that both colours of a two-way light show.
        beams_px = np.asarray(primitive.normals)[:, None, :2] * (1, -1) * radius_px / 2
        yield marks._replace(corners_px=marks.corners_px + beams_px, heights_m=marks.heights_m + 5, radius_px=radius_px)

    obstacles = bare_obstacles(tile)
    places_px = np.column_stack(grid.pixels(obstacles.lon, obstacles.lat))[:, None]
    yield _Marks("Obstacles", OBSTACLE_COLOUR, places_px, obstacles.top_m, _OBSTACLE_RADIUS_PX)


def _render(all_marks: list[_Marks], columns: int, rows: int) -> Image.Image:
    layer = Image.new("RGBA", (columns * _ENLARGEMENT, rows * _ENLARGEMENT))
    draw = ImageDraw.Draw(layer)
    shapes = [
        (corners, marks.colour, marks.radius_px * _ENLARGEMENT)
        for marks in all_marks
        for corners in (marks.corners_px * _ENLARGEMENT).reshape(len(marks.corners_px), -1).tolist()
    ]
    for row in np.argsort(np.concatenate([marks.heights_m for marks in all_marks]), kind="stable").tolist():
        corners, colour, radius_px = shapes[row]
        if radius_px:
            # A dark rim tells a white lamp from white paint, once it is large enough to have one.
            draw.circle(corners, radius_px, colour, INK, int(radius_px / 6))
        else:
            draw.polygon(corners, colour)
    return layer.reduce(_ENLARGEMENT)
