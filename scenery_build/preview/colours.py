"""Turns drawn ground into colours: plain for textures, and shaded for maps."""

import math
from collections.abc import Callable

import numpy as np

from scenery_build.geometry.arrays import Array
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.preview.ground import NO_TILE, SAMPLES, GroundImage
from scenery_build.settings.materials import Colour, material_colour

# The light of a relief map comes from the north-west, 45 degrees up.
_LIGHT_EAST, _LIGHT_NORTH, _LIGHT_UP = -0.5, 0.5, math.sqrt(0.5)
_AMBIENT_SHARE = 0.42
# Slopes flatten as pixels grow, so heights are stretched by a power of the pixel's size over this.
_TRUE_SLOPE_PIXEL_M = 20.0
_STRETCH_POWER = 0.5


def ground_colour(material: str) -> Colour:
    """A material's colour, or the sea's for NO_TILE, since FlightGear draws sea there."""
    return material_colour(SEA_MATERIAL if material == NO_TILE else material)


def plain_rgba(ground: GroundImage, is_opaque: Callable[[str], bool]) -> Array:
    """Bytes [row, column, channel], each the mean of its pixel's samples."""
    table = np.array([(*ground_colour(name), 255 * is_opaque(name)) for name in ground.materials], np.uint16)
    # As one 64-bit number, all four channels are looked up and added at once.
    packed = table.view(np.uint64).ravel()
    total = np.zeros((ground.grid.rows, ground.grid.columns), np.uint64)
    for down, across in np.ndindex(SAMPLES, SAMPLES):
        total += packed[ground.material[down::SAMPLES, across::SAMPLES]]
    return (total.view(np.uint16) // SAMPLES**2).astype(np.uint8).reshape(*total.shape, 4)


def shaded_rgba(ground: GroundImage) -> Array:
    """Bytes [row, column, channel] with hill shading. Where there is no tile, alpha is 0 over the sea's colour."""
    rgba = plain_rgba(ground, lambda name: name != NO_TILE)
    light = _hill_shading(ground)
    for channel in range(3):
        rgba[..., channel] = np.minimum(rgba[..., channel] * light + 0.5, 255)
    return rgba


def _hill_shading(ground: GroundImage) -> Array:
    """What to multiply each pixel by: 1 on level ground."""
    grid = ground.grid
    stretch = max(1.0, grid.pixel_m / _TRUE_SLOPE_PIXEL_M) ** _STRETCH_POWER
    # Toward a pole, a column's true width would turn every rounding into a cliff.
    across_deg = np.maximum(grid.step_deg[0] * lon_scales(grid.centres()[1]), grid.step_deg[1] * 0.7)
    across_m = (across_deg * METRES_PER_DEGREE).astype(np.float32)[:, None]
    padded = np.pad(ground.height_m, 1, mode="edge")
    east = (padded[1:-1, 2:] - padded[1:-1, :-2]) * (stretch / 2 / across_m)
    north = (padded[:-2, 1:-1] - padded[2:, 1:-1]) * (stretch / 2 / grid.pixel_m)
    facing = (_LIGHT_UP - _LIGHT_EAST * east - _LIGHT_NORTH * north) / np.sqrt(1 + east * east + north * north)
    light: Array = _AMBIENT_SHARE + np.maximum(facing, 0) * ((1 - _AMBIENT_SHARE) / _LIGHT_UP)
    light[np.isnan(light)] = 1
    return light
