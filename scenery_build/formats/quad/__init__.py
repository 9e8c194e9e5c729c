"""The quad file, which docs/quad-format.md specifies byte for byte."""

from scenery_build.formats.quad.objects import objects_chunk
from scenery_build.formats.quad.reader import stored_buckets
from scenery_build.formats.quad.writer import write_quad
from scenery_build.model.mesh import BucketMesh
from scenery_build.model.objects import BucketObjects

__all__ = ["encode_bucket", "stored_buckets", "write_quad"]


def encode_bucket(mesh: BucketMesh, objects: BucketObjects | None = None) -> bytes:
    """What `write_quad` takes for this bucket. It depends on nothing but the mesh and its objects."""
    from scenery_build.formats.quad.encoder import bucket_chunks  # Readers should not wait for numba.

    return bucket_chunks(mesh) + (objects_chunk(mesh.bucket, objects) if objects else b"")
