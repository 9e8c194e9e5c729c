"""Georeferenced ground textures: land classes, roads and water in plain colours, with water clear."""

import logging
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from scenery_build.errors import InputError
from scenery_build.geometry.pixel_grid import PixelGrid
from scenery_build.model.mesh import WATER
from scenery_build.preview.colours import plain_rgba
from scenery_build.preview.ground import NO_TILE, GroundRenderer
from scenery_build.preview.pictures import png_bytes
from scenery_build.preview.selection import Selection
from scenery_build.runtime.files import write_atomically

log = logging.getLogger(__name__)

# Every graphics card takes a texture of this size.
MAX_SIDE_PX = 8192
MAX_FILES = 4096
_STRIP_PIXELS = 1 << 21
# A PNG has no place for its coordinate system; GDAL and QGIS look for it in this file.
_SIDECAR = b'<PAMDataset><SRS dataAxisToSRSAxisMapping="2,1">EPSG:4326</SRS></PAMDataset>\n'


def write_textures(selection: Selection, path: Path, pixel_m: float) -> Iterator[Path]:
    """Writes and yields `path`; or, if that would be too large, NAME-ROW-COLUMN.png for each piece with scenery."""
    whole = PixelGrid.of(selection.box, pixel_m)
    rows, columns = range(0, whole.rows, MAX_SIDE_PX), range(0, whole.columns, MAX_SIDE_PX)
    if len(rows) * len(columns) > MAX_FILES:
        raise InputError(
            f"{pixel_m:g} m a pixel makes this area {whole.columns:,} by {whole.rows:,} pixels, which is more than"
            f" {MAX_FILES:,} files. Give --texture more metres, or a smaller area with --bounds."
        )
    renderer = GroundRenderer(selection)
    for row in rows:
        for column in columns:
            grid = whole.part(column, row, min(MAX_SIDE_PX, whole.columns - column), min(MAX_SIDE_PX, whole.rows - row))
            if selection.buckets_in(grid.box):
                place = f"-{row // MAX_SIDE_PX}-{column // MAX_SIDE_PX}" if len(rows) * len(columns) > 1 else ""
                piece = path.with_stem(path.stem + place)
                write_atomically(piece, png_bytes(_texture(renderer, grid), selection.credit, quick=True))
                write_atomically(piece.with_suffix(".pgw"), _world_file(grid))
                write_atomically(piece.with_name(f"{piece.name}.aux.xml"), _SIDECAR)
                if place:
                    log.info("Wrote %s", piece)
                yield piece


def _texture(renderer: GroundRenderer, grid: PixelGrid) -> Image.Image:
    picture = Image.new("RGBA", (grid.columns, grid.rows))
    strip_rows = _STRIP_PIXELS // grid.columns
    for row in range(0, grid.rows, strip_rows):
        strip = grid.part(0, row, grid.columns, min(strip_rows, grid.rows - row))
        ground = renderer.render(strip, heights=False, sharp=True)
        picture.paste(Image.fromarray(plain_rgba(ground, lambda name: name != NO_TILE and name not in WATER)), (0, row))
    return picture


def _world_file(grid: PixelGrid) -> bytes:
    """The pixel's size, two rotations, and the centre of the north-west pixel."""
    (across, down), (lon, lat) = grid.step_deg, grid.centres()
    return "".join(f"{number:.15f}\n" for number in (across, 0, 0, -down, lon[0], lat[0])).encode()
