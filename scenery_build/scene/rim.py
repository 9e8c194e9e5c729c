"""Fits a bucket to the other scenery around it: its ground is bent, and its outlines end at a margin."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.rim_blend import BLEND_M, RimProfile, pull_of_rim
from scenery_build.flatten.underlay import HALO_M, Underlay
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.geometry.geodesy import lon_scales
from scenery_build.geometry.grid import METRES_PER_DEGREE, Box, Bucket, wrapped_lon
from scenery_build.geometry.segments import outlines
from scenery_build.mesh.cut import edges_of
from scenery_build.mesh.snap_grid import SnapGrid
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.joins import UNDERLAY_MATERIAL, Join
from scenery_build.model.layout import HeightsAt
from scenery_build.model.mesh import STILL_WATER
from scenery_build.model.rasters import Lattice
from scenery_build.model.scene import DEFAULT_MATERIAL, Appearance, BucketScene, Edges, Heights, Label, ShapedGround
from scenery_build.scene.canvas import Canvas
from scenery_build.scene.margin import Margin
from scenery_build.settings.materials import known_materials

# It looks like a lake, but need not be level.
_SLOPING_WATER = "Watercourse"
_SHADING_REACH_M = 30.0


@dataclass(frozen=True)
class Rim:
    """What the other scenery asks of one bucket."""

    joins: list[Join]  # of other buckets' joins, only the two ends
    profiles: list[RimProfile]  # one for each join
    underlays: list[Underlay]


def gather_rim(inputs: Inputs, bucket: Bucket, natural_m: HeightsAt) -> Rim | None:
    """None for a bucket that is not near the rim, as for all when nothing is matched."""
    stored = inputs.features([Layer.JOIN], bucket.box.grown_m(BLEND_M))
    airports = inputs.features([Layer.OVERHANG], bucket.box.grown_m(2 * HALO_M))
    if not (len(stored) or len(airports)):
        return None
    joins = sorted(map(Join.decode, stored.content), key=lambda join: (join.ours, join.theirs))
    ends = [
        join._replace(vertices=join.vertices[[0, -1]], materials=join.materials[:1] + join.materials[-1:])
        for join in joins
    ]
    return Rim(
        [join if join.ours == bucket else brief for join, brief in zip(joins, ends, strict=True)],
        [RimProfile.of(join, bucket.box, natural_m) for join in joins],
        list(map(Underlay, airports.name, airports.geometry, airports.content)),
    )


def lifts_by_rim_m(inputs: Inputs, bucket: Bucket, lonlat: Floats) -> Floats:
    """Return how far the blend raises the roads at places (n, 2) in or just outside a bucket; 0 away from the rim."""
    rim = gather_rim(inputs, bucket, DemMosaic(inputs).heights_m)
    return pull_of_rim(rim.profiles if rim else [], *lonlat.T).lift_m.round(3)


class MatchedGround:
    """Implements model.scene.ShapedGround: the shaped ground, bent to meet the other scenery."""

    def __init__(self, bucket: Bucket, ground: ShapedGround, rim: Rim) -> None:
        self._ground, self._rim = ground, rim
        self.margin = Margin(bucket, rim.joins, rim.profiles, self._with_underlays)

    @property
    def lattices(self) -> list[Lattice]:
        return self._ground.lattices

    def extent(self, lattice: Lattice) -> Box:
        return self._ground.extent(lattice)

    def is_post(self, lattice: Lattice, lon: Floats, lat: Floats, tolerance_m: Floats) -> Bools:
        return self._ground.is_post(lattice, lon, lat, tolerance_m)

    def natural_m(self, lon: Floats, lat: Floats) -> Floats:
        """Their land in our margin may lie over our sea, where no DEM is needed."""
        natural_m = self._ground.natural_m(lon, lat)
        in_margin = self.margin.shares_across(lon, lat, pull_of_rim(self._rim.profiles, lon, lat).distance_m) < 1
        return np.where(in_margin, np.nan_to_num(natural_m), natural_m)

    def slopes(self, lon: Floats, lat: Floats) -> Floats:
        step_deg = _SHADING_REACH_M / METRES_PER_DEGREE
        rises_m = [
            pull_of_rim(self._rim.profiles, lon + east, lat + north).lift_m
            - pull_of_rim(self._rim.profiles, lon - east, lat - north).lift_m
            for east, north in ((step_deg / lon_scales(lat), 0.0), (0.0, step_deg))
        ]
        return self._ground.slopes(lon, lat) + np.column_stack(rises_m) / (2 * _SHADING_REACH_M)

    def at(self, lon: Floats, lat: Floats) -> Heights:
        heights, pull = self._with_underlays(lon, lat), pull_of_rim(self._rim.profiles, lon, lat)
        rows = np.flatnonzero((pull.distance_m < BLEND_M) & (heights.levelled > 0))
        across = self.margin.shares_across(lon[rows], lat[rows], pull.distance_m[rows])
        # Water and airports keep their levels outside the margin; so do their banks, where there is room.
        kept = np.where(heights.levelled == 1, 1.0, heights.levelled * pull.room_for(heights.height_m))
        kept[rows] *= across
        heights.tolerance_m[rows[across < 1]] = np.inf
        # Rounded, since two neighbours sum the gap along the rim from different starts.
        heights.height_m[:] += ((pull.bend(heights.height_m) - heights.height_m) * (1 - kept)).round(4)
        return heights

    def _with_underlays(self, lon: Floats, lat: Floats) -> Heights:
        heights = self._ground.at(lon, lat)
        for underlay in self._rim.underlays:
            underlay.lay(lon, lat, heights)
        return heights


def fit_to_rim(scene: BucketScene, ground: ShapedGround, rim: Rim) -> tuple[BucketScene, ShapedGround]:
    """The scene and the ground to mesh in their place."""
    matched = MatchedGround(scene.bucket, ground, rim)
    margin, canvas = matched.margin, Canvas(scene.bucket.box)
    for underlay in rim.underlays:
        scene = _without_airport(scene, underlay)
        canvas.add_polygons([Label(Appearance(UNDERLAY_MATERIAL))], np.array([underlay.outline]), draped=False)
        canvas.add_fold(outlines(np.array([underlay.inset()]))[0])
    covers = {label.appearance for label in scene.labels if label.is_cover}
    appearances = [Appearance(_margin_material(material)) for material in margin.materials]
    canvas.add_polygons([Label(each, is_cover=each in covers) for each in appearances], margin.polygons(), draped=True)

    edges, labels, winding = edges_of(SnapGrid.of(scene.bucket), canvas.edges(), canvas.labels)
    sides = np.where(edges.sides < 0, edges.sides, edges.sides + len(scene.labels)).astype(np.int32)
    lon, lat = np.array([(placement.lon, placement.lat) for placement in scene.placements]).reshape(-1, 2).T.copy()
    lon = wrapped_lon(lon, scene.bucket.west)
    rises_m = np.nan_to_num(matched.at(lon, lat).height_m - ground.at(lon, lat).height_m).tolist()
    fitted = replace(
        scene,
        labels=scene.labels + labels,
        edges=Edges(
            np.concatenate([scene.edges.ends, edges.ends]),
            np.concatenate([scene.edges.sides, sides]),
            np.concatenate([scene.edges.draped, edges.draped]),
        ),
        winding=np.concatenate([scene.winding, winding]),
        landless=[bucket for bucket in scene.landless if bucket not in margin.rim.beyond],
        placements=[
            each._replace(height_m=each.height_m + rise_m)
            for each, rise_m in zip(scene.placements, rises_m, strict=True)
        ],
        rim=margin.rim,
    )
    return fitted, matched


def _margin_material(theirs: str) -> str:
    if theirs in STILL_WATER:
        return _SLOPING_WATER
    # Pavement alone has an underscore in its name, and needs texture coordinates of its own.
    return DEFAULT_MATERIAL if theirs not in known_materials() else "Asphalt" if "_" in theirs else theirs


def _without_airport(scene: BucketScene, underlay: Underlay) -> BucketScene:
    """Their airport shows in place of ours, so our pavement, lights and signs there go."""
    grass = Appearance(UNDERLAY_MATERIAL)
    return replace(
        scene,
        labels=[Label(grass) if label.appearance.airport == underlay.ident else label for label in scene.labels],
        anchors=np.concatenate([scene.anchors, underlay.anchors()]),
        furniture=[(ident, furniture) for ident, furniture in scene.furniture if ident != underlay.ident],
        placements=[each for each in scene.placements if not shapely.contains_xy(underlay.outline, each.lon, each.lat)],
    )
