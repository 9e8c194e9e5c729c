"""The key to a map's colours."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from scenery_build.geometry.geodesy import lon_scales
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.preview.colours import ground_colour
from scenery_build.preview.ground import NO_TILE, SAMPLES, GroundImage
from scenery_build.preview.labels import material_label
from scenery_build.preview.pictures import FAINT_INK, INK, PAPER, font, latin_line
from scenery_build.settings.materials import Colour

_BESIDE_LABEL_EMS = 7
_LINE_EMS = 1.6
_SWATCH_RIM = (200, 200, 200)  # so that white shows on the paper


class LegendEntry(NamedTuple):
    label: str
    colour: Colour
    share: float  # of the area that is not sea


class MaterialAreas:
    """The area of each material in the ground that has been drawn."""

    def __init__(self) -> None:
        self._areas: dict[str, float] = defaultdict(float)

    def add(self, ground: GroundImage) -> None:
        """Counts its pixels by material, each at its true area."""
        across, down = ground.grid.step_deg
        areas = np.zeros(len(ground.materials))
        for row, shrink in zip(ground.material[::SAMPLES], lon_scales(ground.grid.centres()[1]), strict=True):
            areas += np.bincount(row, minlength=len(areas)) * shrink
        for code in np.flatnonzero(areas):
            self._areas[ground.materials[code]] += areas[code] * across * down

    def entries(self) -> list[LegendEntry]:
        """One for each colour that shows, the commonest first and the sea last."""
        by_colour: dict[Colour, dict[str, float]] = defaultdict(dict)
        for name, area in self._areas.items():
            by_colour[ground_colour(name)][name] = area
        sea_colour = ground_colour(SEA_MATERIAL)
        sea = by_colour.pop(sea_colour, {})
        total = sum(sum(areas.values()) for areas in by_colour.values())
        entries = [
            LegendEntry(
                material_label(*sorted(areas, key=lambda name: -areas[name])), colour, sum(areas.values()) / total
            )
            for colour, areas in by_colour.items()
        ]
        entries.sort(key=lambda entry: (-entry.share, entry.label))
        if sea:
            entries.append(LegendEntry(SEA_MATERIAL + (", or no tile" if NO_TILE in sea else ""), sea_colour, 0))
        return entries


def legend_picture(entries: list[LegendEntry], em_px: int, max_height_px: int) -> Image.Image:
    """The entries in letters `em_px` tall, in as many columns as the height calls for."""
    line_px = round(em_px * _LINE_EMS)
    label_px = max((font(em_px).getlength(latin_line(entry.label)) for entry in entries), default=0)
    width_px = round(label_px) + em_px * _BESIDE_LABEL_EMS
    lines = max(1, min(len(entries), max_height_px // line_px))
    picture = Image.new("RGB", (max(1, -(-len(entries) // lines)) * width_px, lines * line_px), PAPER)
    draw = ImageDraw.Draw(picture)
    for number, entry in enumerate(entries):
        left, middle = number // lines * width_px + em_px // 2, (number % lines + 0.5) * line_px
        draw.rounded_rectangle(
            (left, middle - em_px / 2, left + 1.5 * em_px, middle + em_px / 2), em_px / 6, entry.colour, _SWATCH_RIM
        )
        draw.text((left + 2 * em_px, middle), latin_line(entry.label), INK, font(em_px), "lm")
        if entry.share:
            share = f"{entry.share:.1%}" if entry.share >= 0.001 else "<0.1%"
            draw.text((left + width_px - em_px, middle), share, FAINT_INK, font(round(em_px * 0.85)), "rm")
    return picture
