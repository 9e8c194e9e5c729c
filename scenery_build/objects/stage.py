"""The objects stage: each kind of object gathers its sources, and builds on the bucket's finished mesh."""

from typing import NamedTuple

from scenery_build.geometry.grid import Bucket
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import BucketMesh
from scenery_build.model.objects import BucketObjects
from scenery_build.objects.ground import MeshGround


class ObjectSources(NamedTuple):
    """All that a bucket's objects depend on, but for its mesh. A kind of which the bucket has none is None."""


def gather(inputs: Inputs, bucket: Bucket) -> ObjectSources | None:
    """None if nothing stands in the bucket."""
    sources = ObjectSources()
    return sources if any(kind is not None for kind in sources) else None


def build(sources: ObjectSources, mesh: BucketMesh) -> BucketObjects:
    """Everything that stands on the mesh."""
    ground = MeshGround(mesh)  # noqa: F841
    kinds: list[BucketObjects] = []
    return BucketObjects.merge(kinds)
