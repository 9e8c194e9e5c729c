"""Where our scenery meets the other scenery that it is laid over."""

from typing import NamedTuple

import msgspec
import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.sides import SharedSide

# Under an airport of theirs that reaches into our bucket.
UNDERLAY_MATERIAL = "Grass"


class Join(NamedTuple):
    """Their vertices along one side that a bucket of ours shares with one of theirs, from its start to its stop."""

    ours: Bucket
    theirs: Bucket
    vertices: Floats  # (n, 3): longitude, latitude and metres
    materials: list[str]  # of the n - 1 edges

    @property
    def side(self) -> SharedSide:
        """As our bucket sees it."""
        return SharedSide.between(self.ours, self.theirs)

    @property
    def along_m(self) -> Floats:
        """Of each vertex."""
        return self.side.along_m(self.vertices[:, 0], self.vertices[:, 1])

    def encode(self) -> bytes:
        """The JSON that the store keeps."""
        return msgspec.json.encode([self.ours.number, self.theirs.number, self.vertices.tolist(), self.materials])

    @classmethod
    def decode(cls, content: bytes) -> "Join":
        """The inverse of `encode`."""
        ours, theirs, vertices, materials = msgspec.json.decode(content)
        return cls(Bucket.from_index(ours), Bucket.from_index(theirs), np.array(vertices), materials)


def join_key(ours: Bucket, theirs: Bucket) -> str:
    """Of its row in the store."""
    return f"{ours.number}/{theirs.number}"


class RimVertices(NamedTuple):
    """The other scenery's vertices on one bucket's border. Along `spans` the border has these and no others."""

    points: Floats  # on the bucket's snapping grid
    vertices: Floats  # exactly: longitude, latitude and metres
    spans: Floats  # west, south, east and north on the grid
    beyond: tuple[Bucket, ...]  # their buckets across the spans
