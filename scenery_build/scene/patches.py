"""Users' patches, which are applied after everything else."""

from dataclasses import replace

import numpy as np

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.influence import Precedence
from scenery_build.flatten.patch_surfaces import rim_heights, sloping_surface, smooth_surface
from scenery_build.flatten.shaping import Zone
from scenery_build.geometry.grid import Box
from scenery_build.geometry.segments import outlines
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import SEA_MATERIAL, STILL_WATER
from scenery_build.model.scene import Appearance, Label
from scenery_build.scene.canvas import Canvas

PATCH_BLEND_M = 50.0


def patches_around(inputs: Inputs, box: Box) -> Features:
    """Those that can shape the ground in the box, the winner last."""
    patches = inputs.features([Layer.PATCH], box.grown_m(2 * PATCH_BLEND_M))
    return patches[np.argsort(patches.rank, kind="stable")]


def patch_zones(patches: Features, elevation: DemMosaic) -> list[Zone]:
    """For those that shape the ground, and for water, which has to be level whether it is given a height or not."""
    zones = []
    for row, (polygon, material) in enumerate(zip(patches.geometry, patches.material, strict=True)):
        height_m, slope_pct, smooth = float(patches.height_m[row]), float(patches.slope_pct[row]), patches.smooth[row]
        if np.isnan(height_m) and material == SEA_MATERIAL:
            height_m = 0.0
        elif np.isnan(height_m) and (smooth or slope_pct or material in STILL_WATER):
            rim_lonlat, rim_m = rim_heights(polygon, elevation.heights_m)
            height_m = float(np.median(rim_m)) if len(rim_m) else np.nan
        if np.isnan(height_m):
            continue
        zone = Zone.of(Precedence.PATCH, outlines(np.array([polygon]))[0], PATCH_BLEND_M)
        surface, reach = None, zone.reach.grown_m(1)
        if smooth:
            surface = smooth_surface(reach, polygon.centroid, rim_lonlat, rim_m)
        elif slope_pct:
            surface = sloping_surface(reach, polygon.centroid, height_m, slope_pct, float(patches.uphill_deg[row]))
        zones.append(replace(zone, level_m=height_m, surface=surface))
    return zones


def draw_patches(canvas: Canvas, patches: Features, zones: list[Zone]) -> None:
    """Their materials, and a fold in the ground round each of their zones."""
    painted = patches[patches.material != ""]
    canvas.add_polygons([Label(Appearance(material)) for material in painted.material], painted.geometry, draped=True)
    for zone in zones:
        canvas.add_fold(zone.edges, draped=zone.surface is not None)
