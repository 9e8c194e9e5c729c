"""Lays the sources of land cover over one another, in the order of the settings."""

import numpy as np

from scenery_build.airports.pavements import boundary_outlines
from scenery_build.geometry.grid import Box, turns_toward
from scenery_build.geometry.shapes import moved_east
from scenery_build.model.cover import Cover
from scenery_build.model.inputs import Inputs
from scenery_build.model.scene import DEFAULT_MATERIAL, Appearance, Label
from scenery_build.scene.canvas import Canvas
from scenery_build.settings.landcover import CoverSource
from scenery_build.simplify.airfields import AIRFIELD_MATERIAL
from scenery_build.simplify.mapped_cover import polygon_cover
from scenery_build.simplify.raster_cover import BEACH

# What is left showing of a region is a speck under this share of `landcover_min_area_m2`. What was drawn with care
# may be smaller, and a beach is narrow.
_SPECK_SHARE, _MAPPED_SPECK_SHARE, _BEACH_SPECK_SHARE = 0.125, 0.04, 0.005


def draw_land(canvas: Canvas, inputs: Inputs, box: Box, covers: list[Cover]) -> None:
    """On an empty canvas. Airports' own boundaries join OpenStreetMap's airfields here."""
    settings = inputs.settings.landcover

    def label(source: str, material: str) -> Label:
        share = _SPECK_SHARE if source in list(CoverSource) else _MAPPED_SPECK_SHARE
        share = 0 if source == CoverSource.DRAWN_POLYGONS else _BEACH_SPECK_SHARE if material == BEACH else share
        appearance = Appearance(settings.materials.get(material, material))
        return Label(appearance, is_cover=True, min_area_m2=share * inputs.settings.quality.landcover_min_area_m2)

    canvas.labels[0] = label(CoverSource.LAND_USE, DEFAULT_MATERIAL)
    if CoverSource.AIRFIELDS in settings.order:
        covers = covers + _airport_boundaries(inputs, box)
    for cover in sorted(covers, key=lambda cover: -settings.order.index(cover.source)):
        labels = [label(cover.source, material) for material in cover.materials]
        canvas.add(labels, cover.segments, cover.sides[:, 0], cover.sides[:, 1], draped=True)


def _airport_boundaries(inputs: Inputs, box: Box) -> list[Cover]:
    fields = [
        moved_east(outline, turns_toward(airport.lon, box.west))
        for airport in inputs.airports(box.grown_m(1))
        for outline in boundary_outlines(airport)
    ]
    classes = [(0, AIRFIELD_MATERIAL)] * len(fields)
    return [polygon_cover(CoverSource.AIRFIELDS, np.array(fields), 1.0, classes)] if fields else []
