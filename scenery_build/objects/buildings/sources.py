"""Which buildings a bucket carries, with their parts. Each stands whole in one bucket, and may overhang it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.frame import AirportFrame
from scenery_build.airports.runways import strips_of
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import Box, Bucket, Cell, turns_toward
from scenery_build.geometry.nearness import is_within
from scenery_build.geometry.shapes import moved_east
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.objects import LONGEST_OBJECT_M
from scenery_build.model.sources import Repair
from scenery_build.objects.leave_out import is_left_out
from scenery_build.settings.buildings import BuildingTable, building_table

LAYERS = (Layer.BUILDING, Layer.BUILDING_PART)
# Nearly every building that overhangs its bucket lies within this of it, so one read of the store is enough.
_USUAL_OVERHANG_M = 150.0


class BuildingSources(NamedTuple):
    """All that a bucket's buildings depend on, but for its ground."""

    features: Features
    building: Ints  # the row of the building that each is part of; its own row if it is part of none
    table: BuildingTable
    max_buildings: int
    max_mesh_triangles: int
    counts: dict[str, int]  # of those that are left out by design
    repairs: list[Repair]


def gather_buildings(inputs: Inputs, bucket: Bucket, giving_way: Geometries | None = None) -> BuildingSources | None:
    """Return None if the bucket has no building. One that touches `giving_way`, in degrees, is left out."""
    box = bucket.box.grown_m(_USUAL_OVERHANG_M)
    features, building, extent = _carried(inputs.features(LAYERS, box), bucket)
    if extent is None:
        return None
    # An outline that reaches farther is absurd, and is left out later.
    farthest = bucket.box.grown_m(LONGEST_OBJECT_M)
    extent = Box(*map(max, extent[:2], farthest[:2]), *map(min, extent[2:], farthest[2:]))
    if (wider := Box(*map(min, extent[:2], box[:2]), *map(max, extent[2:], box[2:]))) != box:
        features, building, _ = _carried(inputs.features(LAYERS, wider), bucket)

    settings = inputs.settings.object_rules
    keep, counts = np.ones(len(features), bool), {}
    for name, is_unwanted in (
        ("buildings left out on request", is_left_out(settings, features.key, features.geometry)),
        ("buildings under the ground", features.underground),
        ("buildings replaced by models", _touching(features, giving_way)),
    ):
        counts[name] = int(np.count_nonzero(keep & is_unwanted & (building == np.arange(len(building)))))
        keep &= ~(is_unwanted | is_unwanted[building])
    on_runway = keep & _touching(features, _runways(inputs, bucket.cell))
    repairs = [Repair("building-on-runway", key, "it is left out") for key in features.key[on_runway]]
    keep &= ~(on_runway | on_runway[building])
    budget = settings.max_buildings, settings.max_mesh_triangles
    return BuildingSources(*_chosen(features, building, keep), building_table(settings), *budget, counts, repairs)


def _carried(features: Features, bucket: Bucket) -> tuple[Features, Ints, Box | None]:
    """The buildings whose inner point lies in the bucket, with their parts; and their extent, if there are any."""
    if not len(features):
        return features, np.empty(0, np.int64), None
    bounds = shapely.bounds(features.geometry)
    # Finding an inner point is slow, and a corner does as well for a building that lies wholly in the bucket.
    lonlat, is_part = bounds[:, :2].copy(), features.layer == Layer.BUILDING_PART
    doubtful = is_part | ~(is_within(lonlat, bucket.box) & is_within(bounds[:, 2:], bucket.box))
    lonlat[doubtful] = shapely.get_coordinates(shapely.point_on_surface(features.geometry[doubtful]))
    building = _buildings_around(features, is_part, lonlat)
    if not (keep := is_within(lonlat, bucket.box)[building]).any():
        return features[keep], building[keep], None
    extent = Box.around(bounds[keep].reshape(-1, 2))
    return *_chosen(features, building, keep), extent


def _buildings_around(features: Features, is_part: Bools, lonlat: Floats) -> Ints:
    """For a part, the smallest building that holds its inner point. For all else, its own row."""
    building = np.arange(len(features))
    if len(parts := np.flatnonzero(is_part)):
        wholes = np.flatnonzero(~is_part)
        points = shapely.points(lonlat[parts])
        part, whole = shapely.STRtree(features.geometry[wholes]).query(points, "intersects")
        order = np.lexsort((whole, shapely.area(features.geometry[wholes[whole]])))
        housed, first = np.unique(part[order], return_index=True)
        building[parts[housed]] = wholes[whole[order[first]]]
    return building


def _chosen(features: Features, building: Ints, keep: Bools) -> tuple[Features, Ints]:
    if keep.all():
        return features, building
    return features[keep], (np.cumsum(keep) - 1)[building[keep]]


@lru_cache(1)
def _runways(inputs: Inputs, cell: Cell) -> Geometries:
    """The outlines of all that a building of the cell may touch."""
    box, outlines = cell.box.grown_m(LONGEST_OBJECT_M), []
    for airport in inputs.airports(box):
        frame = AirportFrame(airport.lon, airport.lat)
        strips = np.array([strip.outline() for strip in strips_of(airport, frame)], object)
        outlines += list(moved_east(frame.shapes_in_degrees(strips), turns_toward(airport.lon, box.west)))
    return np.array(outlines, object)


def _touching(features: Features, others: Geometries | None) -> Bools:
    touches = np.zeros(len(features), bool)
    if others is not None and len(others):
        touches[shapely.STRtree(features.geometry).query(others, "intersects")[1]] = True
    return touches
