"""The shaded ground as a pyramid of pictures, each of which Google Earth loads only when it is in view."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image

from scenery_build.formats import kml
from scenery_build.geometry.grid import Box
from scenery_build.geometry.pixel_grid import PixelGrid, extent_m
from scenery_build.preview.colours import shaded_rgba
from scenery_build.preview.ground import GroundRenderer
from scenery_build.preview.legend import MaterialAreas
from scenery_build.preview.pictures import png_bytes
from scenery_build.preview.selection import Selection
from scenery_build.query.bounds import overlapping, reach_of

_SIDE_PX = 512
_FINEST_PIXEL_M = 10.0
# The pyramid is as deep as this many pictures at its base allow: one for each bucket, within these limits.
_FEWEST_PICTURES, _MOST_PICTURES = 64, 256
_JPEG_QUALITY = 88


class OverlayPyramid:
    """Hands all its files to `add_file` as it is made. `links` lead to its top, and `areas` is for a legend."""

    def __init__(self, selection: Selection, add_file: Callable[[str, bytes], None]) -> None:
        self._renderer = GroundRenderer(selection)
        self._add_file = add_file
        self._built = np.array(list(map(reach_of, selection.quads))) if selection.is_vast else selection.boxes
        self.areas = MaterialAreas()
        # An overlay cannot cross the antimeridian.
        roots = [part for part, _ in selection.built_box.parts() if part.west < part.east]
        self._depth = self._depth_for(roots, min(max(len(selection.boxes), _FEWEST_PICTURES), _MOST_PICTURES))
        self.links = [self._write_tile(f"ground-{number}", root, 0)[1] for number, root in enumerate(roots)]

    def _depth_for(self, boxes: list[Box], allowed: int) -> int:
        """How often the boxes can be quartered before they pass the finest pixel or the allowed count."""
        depth = 0
        while max(max(extent_m(box)) for box in boxes) / _SIDE_PX > 2 * _FINEST_PIXEL_M:
            boxes = [quarter for box in boxes for quarter in self._built_quarters(box).values()]
            if len(boxes) > allowed:
                break
            depth += 1
        return depth

    def _built_quarters(self, box: Box) -> dict[tuple[int, int], Box]:
        """By column and row."""
        quarters = {
            (column, row): PixelGrid(box, 2, 2).part(column, row, 1, 1).box for row in (0, 1) for column in (0, 1)
        }
        return {place: quarter for place, quarter in quarters.items() if overlapping(self._built, [quarter]).any()}

    def _write_tile(self, name: str, box: Box, depth: int) -> tuple[Image.Image, kml.Element]:
        """Writes a box's picture, its KML and all below it. Returns the picture, and a link to the KML."""
        grid = PixelGrid.fitted(box, _SIDE_PX)
        links = []
        if depth == self._depth:
            picture = self._render(grid)
        else:
            picture = Image.new("RGBA", (2 * grid.columns, 2 * grid.rows))
            for (column, row), quarter in self._built_quarters(box).items():
                finer, link = self._write_tile(f"{name}{2 * row + column}", quarter, depth + 1)
                picture.paste(finer.resize((grid.columns, grid.rows)), (column * grid.columns, row * grid.rows))
                links.append(link)
            picture = picture.reduce(2)
        overlay = kml.ground_overlay(name, self._add_picture(name, picture), box, depth)
        self._add_file(f"{name}.kml", kml.document(name, [overlay, *links]))
        # A region's size is the square root of its area. At half its own, a picture is as sharp as its parent.
        min_px = round((grid.columns * grid.rows) ** 0.5 / 2) if depth else 0
        return picture, kml.network_link(name, f"{name}.kml", kml.Region(box, min_px))

    def _render(self, grid: PixelGrid) -> Image.Image:
        # The slope at a picture's rim needs a pixel beyond it.
        ground = self._renderer.render(grid.part(-1, -1, grid.columns + 2, grid.rows + 2))
        self.areas.add(ground)
        return Image.fromarray(shaded_rgba(ground)[1:-1, 1:-1])

    def _add_picture(self, name: str, picture: Image.Image) -> str:
        if np.asarray(picture.getchannel("A")).min() < 255:
            address, content = f"{name}.png", png_bytes(picture, quick=True)
        else:
            jpeg = io.BytesIO()
            picture.convert("RGB").save(jpeg, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
            address, content = f"{name}.jpg", jpeg.getvalue()
        self._add_file(address, content)
        return address
