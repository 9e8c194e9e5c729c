"""The objects stage: each kind of object gathers its sources, and builds on the bucket's finished mesh."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.grid import Bucket, Cell
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import BucketMesh
from scenery_build.model.objects import BucketObjects
from scenery_build.model.results import BucketSummary
from scenery_build.objects.buildings.build import build_buildings
from scenery_build.objects.buildings.sources import BuildingSources, gather_buildings
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.placed import (
    PlacedSources,
    build_placed,
    gather_covered,
    gather_kept_airports,
    gather_obstacle_sites,
    gather_placed,
)
from scenery_build.objects.structures.obstacles import build_roof_lights
from scenery_build.objects.structures.stage import StructureSources, build_structures, gather_structures

# Every object comes from a feature in one of these layers, no farther than this from its bucket.
_LAYERS = (
    *(Layer.ROAD, Layer.RAILWAY, Layer.BUILDING, Layer.BUILDING_PART, Layer.PIER),
    *(Layer.CABLE, Layer.OBSTACLE, Layer.MODEL, Layer.OVERHANG),
)
_REACH_M = 1_000.0


class ObjectSources(NamedTuple):
    """All that a bucket's objects depend on, but for its mesh. A kind of which the bucket has none is None."""

    kept_airports: BucketObjects | None
    buildings: BuildingSources | None = None
    placed: PlacedSources | None = None
    structures: StructureSources | None = None


def gather(inputs: Inputs, bucket: Bucket) -> ObjectSources | None:
    """Return None if nothing stands in the bucket, or objects are switched off. A kept airport stays even then."""
    if not _may_have_objects(inputs, bucket.cell):
        return None
    sources = ObjectSources(gather_kept_airports(inputs, bucket))
    if inputs.settings.with_objects:
        covered = gather_covered(inputs, bucket)
        sources = sources._replace(
            buildings=gather_buildings(inputs, bucket, covered),
            structures=gather_structures(inputs, bucket, np.append(covered, gather_obstacle_sites(inputs, bucket))),
            placed=gather_placed(inputs, bucket),
        )
    return sources if any(kind is not None for kind in sources) else None


@lru_cache(1)
def _may_have_objects(inputs: Inputs, cell: Cell) -> bool:
    """Most of a world has none, and asking each kind in each bucket would take longer than meshing it."""
    return inputs.may_have(_LAYERS, cell.box.grown_m(_REACH_M))


def build(sources: ObjectSources, mesh: BucketMesh) -> BucketObjects:
    """Return everything that stands on the mesh."""
    ground, kinds = MeshGround(mesh), list[BucketObjects]()
    if sources.buildings:
        buildings = build_buildings(sources.buildings, ground)
        kinds += buildings, build_roof_lights(buildings.obstacles, mesh.bucket)
    if sources.structures:
        kinds += build_structures(sources.structures, ground)
    if sources.placed:
        kinds.append(build_placed(sources.placed, ground))
    if sources.kept_airports:
        kinds.append(sources.kept_airports)
    return BucketObjects.merge(kinds)


def summarise(objects: BucketObjects) -> BucketSummary:
    """Return what the run's report and `status` say of them."""
    return BucketSummary(counts=objects.counts, repairs=list(objects.repairs))
