"""The level of still water, from DEM samples within it and along its shore.

What spoils a sample, such as a bank, a tree or a bridge, stands above the water. So the level is taken from the low
samples, the more so the narrower the water is against the DEM's posts.
"""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.mosaic import RawMosaic
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints, offsets_of, row_and_place
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box
from scenery_build.geometry.segments import outlines
from scenery_build.geometry.thinning import lengths_m

# Trees and buildings stand no higher than this in a surface model.
CANOPY_M = 30.0
# Nearer than this, two waters would share the vertices that set their levels.
TOUCHING_M = 2.5
# Water this many posts from its middle to its shore, on average, has posts that see no bank.
WIDE_POSTS = 1.5
_MOST_ACROSS, _MOST_ACROSS_IF_THIN, _MOST_ON_SHORE = 9, 32, 32
# A DEM that has depths shows a bowl at least this far below the lowest shore.
_BED_BELOW_SHORE_M = 10.0


class WaterSamples(NamedTuple):
    """A row for each sample that the DEM has a height for."""

    body: Ints
    height_m: Floats
    weight: Floats  # the square metres that it stands for; or, on the shore, the metres
    on_shore: Bools
    post_m: Floats  # the spacing of the DEM that gave it


class LevelEstimates(NamedTuple):
    """A row for each body. Heights and spacings are NaN where there is no DEM."""

    level_m: Floats
    area_m2: Floats
    half_width_m: Floats  # its area over its shore
    may_fall: Bools  # whether its samples leave room for more than one level
    post_m: Floats  # the spacing of the DEM under it; the coarsest, if there are several


def touching_deg(box: Box) -> float:
    """At least TOUCHING_M both ways, anywhere in the box."""
    return box.grown_m(TOUCHING_M).east - box.east


def level_tolerance_m(post_m: Floats | float) -> Floats:
    """By how much two readings of one level may differ in a DEM of this spacing."""
    return np.asarray(np.maximum(3.0, post_m / 200))


def sample_water(polygons: Geometries, dem: RawMosaic, finest_post_m: float, cut_to: Box) -> WaterSamples:
    """Each polygon is a body. Its edges along the box that it was cut to are no shore."""
    inner, inner_body, area_m2 = _points_inside(polygons, finest_post_m)
    shore, shore_body, length_m = _points_on_shore(polygons, finest_post_m, cut_to)
    points = np.concatenate([inner, shore])
    height_m = dem.heights_m(*points.T)
    known = ~np.isnan(height_m)
    on_shore = np.arange(len(height_m)) >= len(inner)
    body, weight = np.append(inner_body, shore_body), np.append(area_m2, length_m)
    return WaterSamples(body[known], height_m[known], weight[known], on_shore[known], dem.spacings_m(*points[known].T))


def estimate_levels(samples: WaterSamples, bodies: int) -> LevelEstimates:
    """Levels are in metres, to the centimetre."""
    post_m = np.zeros(bodies)
    np.maximum.at(post_m, samples.body, samples.post_m)
    post_m[post_m == 0] = np.nan
    inside, shore = (_Quantiles(samples, rows, bodies) for rows in (~samples.on_shore, samples.on_shore))
    half_width_m = inside.total / np.maximum(shore.total, 1e-3)
    is_wide = half_width_m > WIDE_POSTS * post_m
    level_m = inside.at(np.interp(half_width_m / post_m, [0.5, 4], [0.1, 0.5]))

    middle_m, lowest_shore_m = inside.at(0.5), shore.at(0.1)
    depth_m = lowest_shore_m - middle_m
    # Flat water among trees lies below its shore too, but it is no bowl.
    is_bed = (depth_m > _BED_BELOW_SHORE_M) & (middle_m - inside.at(0.1) > 0.3 * np.minimum(depth_m, CANOPY_M))
    is_bed &= is_wide | (post_m > 500)
    level_m = np.where(is_bed | np.isnan(level_m), lowest_shore_m, level_m)

    is_uneven = inside.at(0.85) - inside.at(0.15) > level_tolerance_m(post_m)
    has_high_arm = shore.at(0.9) - level_m > CANOPY_M
    is_thin = shore.total > 40 * half_width_m
    may_fall = (shore.total > 16 * post_m) & ~is_bed & ((is_uneven & (is_wide | is_thin)) | (has_high_arm & is_thin))
    # Water too short to be a river has two levels only if a high step parts them.
    may_fall &= (shore.total > 30 * post_m) | (inside.at(0.95) - inside.at(0.05) > CANOPY_M / 2) | has_high_arm
    return LevelEstimates(level_m.round(2), inside.total, half_width_m, may_fall, post_m)


class _Quantiles:
    """Of each body's samples, by weight."""

    def __init__(self, samples: WaterSamples, rows: Bools, bodies: int) -> None:
        body, height_m, weight = samples.body[rows], samples.height_m[rows], samples.weight[rows]
        order = np.lexsort([height_m, body])
        self.total: Floats = np.bincount(body, weight, bodies).astype(np.float64)
        self._offsets = offsets_of(np.bincount(body, minlength=bodies))
        self._height_m = np.append(height_m[order], np.nan)
        self._shares = np.cumsum((weight / self.total[body])[order])
        self._before = np.append(0, self._shares)[self._offsets[:-1]]

    def at(self, share: Floats | float) -> Floats:
        # The hair keeps a share that falls between two samples from turning on the sums' last bits.
        row = np.searchsorted(self._shares, self._before + share - 1e-7)
        return np.where(self.total > 0, self._height_m[np.minimum(row, self._offsets[1:] - 1)], np.nan)


def _points_inside(polygons: Geometries, post_m: float) -> tuple[Floats, Ints, Floats]:
    """A grid over each polygon, and one point sure to lie in it; with the polygon and the square metres of each."""
    bounds, area_deg2 = shapely.bounds(polygons).reshape(-1, 4), shapely.area(polygons)
    size_deg = bounds[:, 2:] - bounds[:, :2]
    area_m2 = area_deg2 * lon_scales(bounds[:, 1]) * METRES_PER_DEGREE**2 + 1e-6
    wanted = np.clip(3 * np.sqrt(area_m2) / post_m, 2, _MOST_ACROSS)
    thinness = np.sqrt(size_deg.prod(axis=1) / np.maximum(area_deg2, 1e-20))
    side = np.clip(wanted * thinness, 1, _MOST_ACROSS_IF_THIN).astype(np.int64)
    body, place = row_and_place(side**2)
    squares = np.column_stack(np.divmod(place, side[body]))
    points = bounds[body, :2] + (squares + 0.5) / side[body, None] * size_deg[body]
    shapely.prepare(polygons)
    inside = shapely.intersects_xy(polygons[body], *points.T)
    shapely.destroy_prepared(polygons)
    points = np.concatenate([points[inside], shapely.get_coordinates(shapely.point_on_surface(polygons))])
    body = np.append(body[inside], np.arange(len(polygons)))
    return points, body, (area_m2 / np.bincount(body))[body]


def _points_on_shore(polygons: Geometries, post_m: float, cut_to: Box) -> tuple[Floats, Ints, Floats]:
    """Evenly spaced along each polygon's shore; with the polygon and the metres of each."""
    edges, owner = outlines(polygons)
    is_shore = ~((edges[:, :2] == edges[:, 2:]) & ((edges[:, :2] == cut_to[:2]) | (edges[:, :2] == cut_to[2:]))).any(1)
    edges, owner = edges[is_shore], owner[is_shore]
    length_m = lengths_m(edges)
    shore_m = np.bincount(owner, length_m, len(polygons))
    count = np.where(shore_m > 0, np.clip(shore_m / post_m, 4, _MOST_ON_SHORE), 0).astype(np.int64)
    body, place = row_and_place(count)
    spacing_m, ends_m = shore_m[body] / count[body], np.cumsum(length_m)
    along_m = (np.cumsum(shore_m) - shore_m)[body] + (place + 0.5) * spacing_m
    edge = np.minimum(np.searchsorted(ends_m, along_m), len(edges) - 1)
    share = (ends_m[edge] - along_m) / np.maximum(length_m[edge], 1e-9)
    return edges[edge, 2:] + (edges[edge, :2] - edges[edge, 2:]) * share[:, None], body, spacing_m
