"""A shaded map with its title, degrees, scale, airports, legend and credits."""

import math
import textwrap

import numpy as np
from PIL import Image, ImageDraw

from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import Box, wrapped_lon
from scenery_build.geometry.pixel_grid import PixelGrid, extent_m
from scenery_build.preview.colours import shaded_rgba
from scenery_build.preview.ground import GroundImage, GroundRenderer
from scenery_build.preview.labels import material_label
from scenery_build.preview.legend import LegendEntry, MaterialAreas, legend_picture
from scenery_build.preview.map_details import draw_details
from scenery_build.preview.pictures import FAINT_INK, INK, PAPER, font, latin_line, png_bytes
from scenery_build.preview.selection import Selection

_WHITE = (255, 255, 255)
_MAX_TITLE_LETTERS = 120
_MAX_AIRPORT_LABELS = 40
_MAX_SPAN_WITH_AIRPORTS_DEG = 20
_LEAST_SCALE_RATIO = 0.7  # of the shortest parallel to the longest
_TICK_STEPS_DEG = (*(step * 10.0**power for power in range(-5, 1) for step in (1, 2, 5)), 10, 20, 30, 60)


def map_png(selection: Selection, size_px: int, title: str) -> bytes:
    """The PNG file. `size_px` is the longer side of the map itself; the margins and the legend are extra."""
    grid = PixelGrid.fitted(selection.box, size_px)
    ground = GroundRenderer(selection).render(grid)
    picture = Image.fromarray(shaded_rgba(ground)).convert("RGB")
    details = draw_details(picture, grid, selection)
    em = max(11, round(size_px / 90))
    if grid.box.north - grid.box.south <= _MAX_SPAN_WITH_AIRPORTS_DEG:
        _draw_airports(picture, grid, selection, em)
    if _has_one_scale(grid.box):
        _draw_scale(picture, grid, em)

    left, top = 6 * em, 4 * em
    body_px = max(grid.rows, 24 * em)
    areas = MaterialAreas()
    areas.add(ground)
    detail_entries = sorted(LegendEntry(material_label(*names), colour, 0) for colour, names in details.items())
    legend = legend_picture([*areas.entries(), *detail_entries], em, body_px)
    title, title_font = latin_line(title)[:_MAX_TITLE_LETTERS], font(round(1.7 * em))
    width_px = left + max(grid.columns + legend.width, round(title_font.getlength(title))) + 2 * em
    small = round(em * 0.85)
    letters = int((width_px - left) / (0.55 * small))
    notes = [*textwrap.wrap(_heights_note(ground), letters), *textwrap.wrap(latin_line(selection.credit), letters)]
    notes_top = top + max(grid.rows, legend.height) + 3 * em
    sheet = Image.new("RGB", (width_px, notes_top + round(1.3 * em * len(notes)) + em), PAPER)
    sheet.paste(picture, (left, top))
    sheet.paste(legend, (left + grid.columns + em, top))
    draw = ImageDraw.Draw(sheet)
    draw.rectangle((left - 1, top - 1, left + grid.columns, top + grid.rows), outline=INK)
    draw.text((left, top - 1.2 * em), title, INK, title_font, "ls")
    _draw_degrees(draw, grid, left, top, small)
    for number, note in enumerate(notes):
        draw.text((left, notes_top + 1.3 * em * number), note, FAINT_INK, font(small))
    return png_bytes(sheet, selection.credit)


def _heights_note(ground: GroundImage) -> str:
    known = ground.height_m[~np.isnan(ground.height_m)]
    span = f"Heights drawn: {round(known.min()):,} to {round(known.max()):,} m. " if len(known) else ""
    return f"{span}Lit from the north-west. Shares are of the area that is not sea."


def _draw_degrees(draw: ImageDraw.ImageDraw, grid: PixelGrid, left: int, top: int, em: int) -> None:
    box, bottom = grid.box, top + grid.rows
    lon, lat = _ticks(box.west, box.east, grid.columns / (9 * em)), _ticks(box.south, box.north, grid.rows / (6 * em))
    across, down = grid.pixels(np.array(lon), np.array(lat))
    for degrees, x in zip(lon, across + left, strict=True):
        draw.line((x, bottom, x, bottom + em / 2), INK)
        draw.text((x, bottom + 0.8 * em), _degrees_text(wrapped_lon(degrees), "WE"), FAINT_INK, font(em), "mt")
    for degrees, y in zip(lat, down + top, strict=True):
        draw.line((left - em / 2, y, left - 1, y), INK)
        draw.text((left - 0.8 * em, y), _degrees_text(degrees, "SN"), FAINT_INK, font(em), "rm")


def _ticks(low: float, high: float, at_most: float) -> list[float]:
    step = next((step for step in _TICK_STEPS_DEG if (high - low) / step <= max(at_most, 2)), 90)
    return [count * step for count in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def _degrees_text(value: float, hemispheres: str) -> str:
    size = round(abs(value), 6)
    return f"{size:.9g}°{'' if size in (0, 180) else hemispheres[value > 0]}"


def _has_one_scale(box: Box) -> bool:
    shrinks = lon_scales(np.linspace(box.south, box.north))
    return bool(shrinks.min() >= _LEAST_SCALE_RATIO * shrinks.max())


def _draw_scale(picture: Image.Image, grid: PixelGrid, em: int) -> None:
    """True along the map's middle parallel."""
    width_m = extent_m(grid.box)[0]
    power = 10 ** math.floor(math.log10(width_m / 4))
    length_m = max(step * power for step in (1, 2, 5) if step * power <= width_m / 4)
    left, right, y = 1.5 * em, 1.5 * em + length_m / width_m * grid.columns, grid.rows - 1.5 * em
    draw = ImageDraw.Draw(picture)
    draw.rectangle((left, y - em / 4, right, y), _WHITE, INK)
    draw.rectangle((left, y - em / 4, (left + right) / 2, y), INK, _WHITE)
    _draw_label(draw, left, y - 1.2 * em, f"{length_m / 1000:g} km" if length_m >= 1000 else f"{length_m:g} m", em)


def _draw_airports(picture: Image.Image, grid: PixelGrid, selection: Selection, em: int) -> None:
    """One whose label would touch a larger airport's is left out."""
    draw = ImageDraw.Draw(picture)
    taken: list[tuple[float, float]] = []
    for airport in selection.airports():
        if not airport.runways or len(taken) == _MAX_AIRPORT_LABELS:
            break
        lon = wrapped_lon(airport.lon, grid.box.west + 180)
        x, y = map(float, grid.pixels(np.array(lon), np.array(airport.lat)))
        if all(abs(x - other_x) > 5 * em or abs(y - other_y) > 1.5 * em for other_x, other_y in taken):
            taken.append((x, y))
            draw.circle((x, y), em / 4, _WHITE, INK, max(1, em // 12))
            _draw_label(draw, x + 0.6 * em, y, latin_line(airport.ident), em)


def _draw_label(draw: ImageDraw.ImageDraw, x: float, y: float, text: str, em: int) -> None:
    margin = em / 4
    draw.rounded_rectangle((x, y - 0.6 * em, x + font(em).getlength(text) + 2 * margin, y + 0.6 * em), margin, INK)
    draw.text((x + margin, y), text, _WHITE, font(em), "lm")
