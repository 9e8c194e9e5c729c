"""The `paths` stage: a bucket's centre lines, for maps."""

from scenery_build.geometry.grid import Bucket
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import Paths
from scenery_build.scene.paths import Strands, clipped_paths
from scenery_build.scene.sector import sector_scene


def gather(inputs: Inputs, bucket: Bucket) -> tuple[Strands, Bucket] | None:
    """The segments that reach the bucket; None if there are none."""
    strands = inputs.result(sector_scene, inputs.sector_of(bucket)).paths.within(bucket.box)
    return (strands, bucket) if strands else None


def build(sources: tuple[Strands, Bucket]) -> tuple[Paths, ...]:
    """The lines cut to the bucket, in degrees."""
    return clipped_paths(*sources)
