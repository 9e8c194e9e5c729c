"""The objects stage: each kind of object gathers its sources, and builds on the bucket's finished mesh."""

from typing import NamedTuple

from scenery_build.geometry.grid import Bucket
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import BucketMesh
from scenery_build.model.objects import BucketObjects
from scenery_build.model.results import BucketSummary
from scenery_build.objects.buildings.build import build_buildings
from scenery_build.objects.buildings.sources import BuildingSources, gather_buildings
from scenery_build.objects.ground import MeshGround


class ObjectSources(NamedTuple):
    """All that a bucket's objects depend on, but for its mesh. A kind of which the bucket has none is None."""

    buildings: BuildingSources | None


def gather(inputs: Inputs, bucket: Bucket) -> ObjectSources | None:
    """Return None if nothing stands in the bucket, or objects are switched off."""
    if not inputs.settings.with_objects:
        return None
    sources = ObjectSources(
        buildings=gather_buildings(inputs, bucket),
    )
    return sources if any(kind is not None for kind in sources) else None


def build(sources: ObjectSources, mesh: BucketMesh) -> BucketObjects:
    """Return everything that stands on the mesh."""
    ground, kinds = MeshGround(mesh), []
    if sources.buildings:
        kinds.append(build_buildings(sources.buildings, ground))
    return BucketObjects.merge(kinds)


def summarise(objects: BucketObjects) -> BucketSummary:
    """Return what the run's report and `status` say of them."""
    return BucketSummary(counts=objects.counts, repairs=list(objects.repairs))
