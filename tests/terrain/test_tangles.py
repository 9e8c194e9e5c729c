"""Random tangles of roads, lakes and coast at the corners of buckets always give a closed mesh.

SCENERY_TANGLES sets the number of cases.
"""

import os
from collections import Counter

import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.ground import BucketGround
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import moved_east, polygons_in
from scenery_build.mesh.bucket import mesh_bucket
from scenery_build.mesh.snap import snap_round
from scenery_build.mesh.snap_grid import SIDE
from scenery_build.model.features import Features, Layer
from scenery_build.model.mesh import STILL_WATER
from scenery_build.model.rasters import Lattice, Level, Sheet
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import Source, SourceKind
from scenery_build.scene.sector import sector_scene
from scenery_build.settings.build import BuildSettings
from scenery_build.settings.project import Project
from scenery_build.settings.quality import QualityOverrides

CASES = int(os.environ.get("SCENERY_TANGLES", 150))
# Of buckets; of cells; where the width changes, at a wide bucket's corner and in mid-side; on the antimeridian.
CORNERS = [(10.25, 45.125), (-3.5, -0.25), (11, 45), (0, 0), (10.25, 22), (10.125, 22), (7.25, -62), (180, -16.5)]
QUALITY = QualityOverrides().resolved()


class Tangle:
    """The stages' inputs, held in memory."""

    settings = BuildSettings.of(Project())
    LEVEL = Level(0, Lattice(120, 120, 0.0))

    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.corner = np.array(CORNERS[seed % len(CORNERS)], float)
        self._side = 1 + 7 * (seed // len(CORNERS) % 2)
        self._results, size_deg = {}, 10 ** random.uniform(-5.5, -2)

        def points(most):
            offsets = random.normal(0, size_deg, (random.integers(3, most), 2))
            # Many land exactly on a border, or within a step or two of it.
            offsets *= np.where(random.random(offsets.shape) < 0.25, random.choice([0, 1e-6 / size_deg]), 1)
            return (self.corner + offsets).round(7)

        def polygons(count):
            drawn = [shapely.Polygon(points(9)) for _ in range(count)]
            return polygons_in(shapely.make_valid(np.array(drawn, object), method="structure"))

        # An islet in each bucket, so that all are built.
        islets = self.corner + np.array([(-0.05, -0.05), (0.05, -0.05), (-0.05, 0.05), (0.05, 0.05)])
        land = [*polygons(random.integers(1, 4)), *shapely.box(*islets.T, *(islets + 1e-3).T)]
        degrees = [shapely.box(x, y, x + 1, y + 1) for x, y in np.unique(np.floor(islets), axis=0)]
        parts = [
            Features.of(polygons_in(shapely.intersection(np.array(land)[:, None], degrees).ravel()), layer=Layer.LAND),
            Features.of(polygons(random.integers(0, 3)), layer=Layer.LAKE, material="Lake"),
            Features.of(polygons(random.integers(0, 2)), layer=Layer.LANDUSE, material="Town"),
        ]
        for layer, material, most in (
            (Layer.ROAD, "Road", 6),
            (Layer.ROAD, "Freeway", 2),
            (Layer.WATERWAY, "Stream", 3),
        ):
            lines = [shapely.LineString(points(8)) for _ in range(random.integers(0, most))]
            widths = random.choice([0.3, 4, 12], len(lines))
            parts.append(Features.of(lines, layer=layer, material=material, width_m=widths, rank=len(material)))
        self._features = Features.joined(parts)
        self._features.key[:] = [f"{number:03d}" for number in range(len(self._features))]
        self.buckets = list(Box(*self.corner, *self.corner).grown(1e-4, 1e-4).buckets())

    def features(self, layers, box):
        chosen = self._features[np.isin(self._features.layer, [str(layer) for layer in layers])]
        chosen.geometry[:] = moved_east(chosen.geometry, 360 * round((box.west - self.corner[0]) / 360))
        return chosen[shapely.intersects(shapely.envelope(chosen.geometry), shapely.box(*box))]

    def levels(self, kind, box):
        return [self.LEVEL] if kind == SourceKind.DEM else []

    def finest_per_degree(self, kind):
        return 120

    def water_squares_across(self, cell):
        return 1

    def sheets(self, kind, priority, window):
        column, row = (
            np.arange(window.column, window.column + window.columns),
            np.arange(window.row, window.row + window.rows),
        )
        heights = (column % 120 * 7 % 13 + row[:, None] * 5 % 11 * 3).astype(np.float32) + 20
        return [Sheet(Source(kind, "made up", ""), heights, np.zeros(heights.shape, bool))]

    def airports(self, box):
        return []

    navaids = airports

    def may_have(self, layers, box):
        return True

    def result(self, make, cell):
        if (make, cell) not in self._results:
            self._results[make, cell] = make(self, cell)
        return self._results[make, cell]

    def meshes(self):
        elevation = DemMosaic(self)
        for bucket in self.buckets:
            sector = next(s for s in Sector.all_of(bucket.cell, self._side) if s.holds(bucket))
            scene = self.result(sector_scene, sector)
            yield mesh_bucket(scene.of_bucket(bucket), BucketGround(elevation, scene.shaping, bucket.box), QUALITY)


def check_closed(seed):
    tangle, edges = Tangle(seed), Counter()
    place_of = {}
    for mesh in tangle.meshes():
        (part,) = mesh.parts
        lon, lat, height = to_geodetic(part.positions_m)
        plan = np.column_stack([(lon - tangle.corner[0] + 180) % 360 - 180, lat - tangle.corner[1]])
        a, b, c = (plan[part.triangles[:, k]] for k in range(3))
        doubled = (b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]
        assert doubled.min() > 0, seed
        assert abs(doubled.sum() / 2 / (mesh.bucket.width_deg / 8) - 1) < 1e-3, seed
        # Exact to the 12 cm grid in plan, and to the millimetre in height.
        keys = list(map(tuple, np.rint(plan * 921_600).astype(int).tolist()))
        for key, metres in zip(keys, height.tolist(), strict=True):
            assert abs(place_of.setdefault(key, metres) - metres) < 1e-3, seed
        edges.update((keys[i], keys[j]) for i, j in part.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist())
        for material, start, stop in part.bins:
            if material in STILL_WATER:
                assert np.ptp(height[part.triangles[start:stop]], axis=1).max() < 0.01, seed
    assert max(edges.values()) == 1, seed
    unpaired = np.array([edge for edge in edges if edge[::-1] not in edges])
    # Only the outer rim of the buckets may be open, and that is a whole bucket's height from the corner.
    assert abs(unpaired).max(axis=2).min() > 0.9 * SIDE, seed


def test_tangles_give_a_closed_mesh():
    for seed in range(CASES):
        check_closed(seed)


near_the_corner = st.integers(0, 12).map(float)


@settings(max_examples=300)
@given(st.lists(st.tuples(*[near_the_corner] * 4), min_size=1, max_size=12))
def test_snapped_segments_meet_only_at_their_ends(drawn):
    segments = np.array(drawn)
    pieces, _ = snap_round(segments, SIDE)
    lines = shapely.linestrings(pieces[(pieces[:, :2] != pieces[:, 2:]).any(axis=1)].reshape(-1, 2, 2))
    assert not shapely.crosses(lines[:, None], lines).any()
    points = shapely.points(pieces.reshape(-1, 2))
    apart = shapely.distance(lines[:, None], points)
    assert ((apart >= 0.49) | (shapely.distance(shapely.boundary(lines)[:, None], points) == 0)).all()
    on_border = {tuple(point) for point in pieces.reshape(-1, 2).tolist() if 0 in point}
    assert on_border <= set(map(tuple, segments.reshape(-1, 2).tolist()))
